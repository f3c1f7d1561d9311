"""Finds things in screenshots by their pixels, as a model does."""

import io

from PIL import Image, ImageChops, ImageFilter

from browser_agent import Point
from browser_agent.core.actions import Click

RED, BLUE = (255, 0, 0), (0, 0, 255)
ACCENT = (29, 78, 216)


def picture(observation):
    return Image.open(io.BytesIO(observation.screenshot.data)).convert("RGB")


def box_of(image, colour, tolerance=60):
    image = image if isinstance(image, Image.Image) else picture(image)
    red, green, blue = ImageChops.difference(image, Image.new("RGB", image.size, colour)).split()
    near = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda value: 255 * (value < tolerance))
    if (rough := near.getbbox()) is None:
        return None
    left, top = rough[0] - 2, rough[1] - 2
    solid = near.crop((left, top, rough[2] + 2, rough[3] + 2)).filter(ImageFilter.MinFilter(3)).getbbox()
    return solid and (solid[0] + left, solid[1] + top, solid[2] + left, solid[3] + top)


def where(image, colour=RED, tolerance=60):
    image = image if isinstance(image, Image.Image) else picture(image)
    box = box_of(image, colour, tolerance)
    assert box, f"the screenshot shows nothing in {colour}"
    return Point(x=(box[0] + box[2]) / 2 / image.width, y=(box[1] + box[3]) / 2 / image.height)


def click_red(observation):
    return Click(at=where(observation))


def click_blue(observation):
    return Click(at=where(observation, BLUE))


def at(x, y):
    """A pixel of the default viewport."""
    return Point(x=x / 1280, y=y / 720)


def centre(locator):
    box = locator.bounding_box()
    return at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
