"""Proves a set-up, from the browser to where the model's clicks land."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, replace

from browser_agent.core.actions import Click
from browser_agent.core.capabilities import reader_of
from browser_agent.core.errors import BrowserAgentError, ModelError, missing_extra
from browser_agent.core.protocols import Brief
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import Observation, View
from browser_agent.core.text import counted, quote
from browser_agent.models.api.endpoint import Unreachable
from browser_agent.models.api.faults import Refusal
from browser_agent.models.api.messages import Message
from browser_agent.models.calibration import CLOSE_ENOUGH, Sample, best_space, error_in
from browser_agent.models.factory import make_vision_model
from browser_agent.models.families import is_opaque
from browser_agent.models.images import Size, prepare
from browser_agent.models.vision import VisionModel
from browser_agent.operators.browser.operator import BrowserOperator
from browser_agent.operators.factory import AnyOperator, open_operator
from browser_agent.settings import Settings

from .easels import Drawings, Easel, Pages

# Off the diagonal, so that swapped axes show.
_PLACES = ((0.15, 0.8), (0.85, 0.2), (0.45, 0.25), (0.9, 0.7), (0.3, 0.55), (0.65, 0.9))
_WORDS = ("GARDEN", "WINTER", "ROCKET", "BANANA", "CASTLE", "PENCIL", "TURTLE", "SILVER")


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


async def examine(settings: Settings) -> AsyncIterator[Check]:
    """Stops at the first check that makes the rest pointless."""
    redactor = Redactor()
    async with contextlib.aclosing(_checks(settings, redactor)) as checks:
        async for check in checks:
            yield replace(check, detail=redactor.for_output(check.detail))


async def _checks(settings: Settings, redactor: Redactor) -> AsyncGenerator[Check, None]:
    part = "Screen" if settings.screens else "Browser"
    try:
        async with open_operator(settings.model_copy(update={"highlight": False}), None, own_tab=True) as operator:
            easel, found = await _easel_of(operator)
            yield Check(part, True, found)
            if not (settings.model or reader_of(operator)):
                yield Check("Model", False, f"None is set. {missing_extra('Following steps without one', 'ocr')}")
                return
            if not settings.model:
                yield Check("Model", True, "None is set, so the built-in model follows explicit steps.")
                return
            part = "Endpoint"
            # A name such as "tgi" hides its family. Those are UI-TARS or Doubao, which share a syntax.
            unsettled = not settings.family and is_opaque(settings.model)
            model = make_vision_model(settings.model_copy(update={"family": "ui-tars-1.5"}) if unsettled else settings)
            for credential in model.credentials:
                redactor.hide_credential(credential)
            yield Check(part, True, await _reach(model))
            part = "Key and model"
            await _ask(model, Message("user", ("Say OK.",)))
            key = "The key is accepted" if model.endpoint.api_key else "No key is needed"
            yield Check(part, True, f"{key}, and {model.name} answers.")
            part = "Images"
            yield await _check_sight(easel, model)
            part = "Pointing"
            yield await _check_pointing(easel, model, unsettled=unsettled)
    except BrowserAgentError as error:
        yield Check(part, False, str(error).replace("\n`browser-agent doctor` checks the set-up.", ""))


async def _easel_of(operator: AnyOperator) -> tuple[Easel, str]:
    """And what was found to work."""
    if isinstance(operator, BrowserOperator):
        await Pages(operator).word("")
        return Pages(operator), f"{operator.browser_name} {operator.version} starts and takes screenshots."
    shot, reader = (await operator.observe(View())).screenshot, reader_of(operator)
    assert shot
    found = f"A screenshot of {operator.address} is {shot.width}x{shot.height} pixels."
    if reader:
        found += f" {counted(len((await reader.text()).splitlines()), 'label')} can be read on it."
    return Drawings((shot.width, shot.height)), found


async def _reach(model: VisionModel) -> str:
    async with contextlib.aclosing(model.open_channel()) as channel:
        try:
            listed = (await channel.client.request("GET", "/models")).get("data")
        except Unreachable as error:
            raise model.endpoint.error("", str(error), error.fix) from None
        except Refusal:  # not every server has a list, and the next check explains a wrong key
            listed = None
    names = [str(each.get("id")) for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    others = (
        f" It lists {', '.join(map(quote, names[:8]))}, and not {model.name}."
        if names and model.name not in names
        else ""
    )
    return f"{model.endpoint.address} answers.{others}"


async def _ask(model: VisionModel, message: Message) -> str:
    async def compose() -> list[Message]:
        return [message]

    async with contextlib.aclosing(model.open_channel()) as channel:
        return (await channel.ask(compose)).text


async def _check_sight(easel: Easel, model: VisionModel) -> Check:
    word = random.choice(_WORDS)
    screenshot = (await easel.word(word)).screenshot
    assert screenshot
    image = prepare(screenshot, model.image_size(screenshot))
    said = await _ask(model, Message("user", (image, "Which word is written in this image?")))
    if word.lower() in said.lower():
        return Check("Images", True, "The model reads a word from a screenshot.")
    return Check(
        "Images",
        False,
        f"Shown the word {word}, the model said {quote(said)}. Is it a vision model, served with its image part?",
    )


async def _check_pointing(easel: Easel, model: VisionModel, *, unsettled: bool) -> Check:
    samples: list[Sample] = []
    for place in _PLACES:
        said, sent = await _point(model, await easel.button(place))
        samples.append(Sample(place, said))
        if sum(sample.said is None for sample in samples) > 1:
            break
    width, height = await easel.extent()
    error = error_in(model.coordinates, samples, sent, (width, height))
    if error <= CLOSE_ENOUGH and not unsettled:
        return Check(
            "Pointing", True, f"Clicks land within {error:.0f} px, as {model.family.name} in {model.coordinates}."
        )
    space = best_space(samples, sent, (width, height))
    if space is None:
        how = (
            f"its clicks are {error:.0f} px off, in no known space"
            if math.isfinite(error)
            else f"{sum(sample.said is None for sample in samples)} of its {len(samples)} replies hold no position"
        )
        marks = (
            "It can still be tried on numbered marks."
            if model.family.marks
            else "--family general offers it numbered marks."
        )
        return Check("Pointing", False, f"The model cannot point: {how}. {marks}")
    if space.resized_to and max(space.resized_to) > max(sent):
        return Check(
            "Pointing", False, "The server enlarges images to {}x{}. Lower its minimum size.".format(*space.resized_to)
        )
    flags = []
    if unsettled:
        in_thousandths = "doubao" if model.name.startswith("ep-") else "ui-tars-1.0"
        flags.append(f"--family {'ui-tars-1.5' if space.coordinates.startswith('pixels') else in_thousandths}")
    if space.coordinates.endswith("-yx") if unsettled else space.coordinates != model.coordinates:
        flags.append(f"--coordinates {space.coordinates}")
    found = f"The model answers in {space.coordinates.replace('-yx', ', y first')}"
    if space.resized_to:
        flags.append(f"--longest-side {space.longest_side}")
        found += " of an image that the server shrinks to about {}x{}".format(*space.resized_to)
    now = "" if unsettled else f"Clicks are {error:.0f} px off. "
    return Check("Pointing", False, f"{now}{found}, to within {space.error:.0f} px.\nUse: {' '.join(flags)}")


async def _point(model: VisionModel, observation: Observation) -> tuple[tuple[float, float] | None, Size]:
    """The numbers that the model gives for the button, even if they lie outside the picture, and the size sent."""
    task = 'Click the red "Start" button.'
    if model.family.marks:
        task += " It has no mark, so give its x and y."
    dialogue = model.begin(Brief(task, {Click}))
    try:
        await dialogue.decide(observation, ())
    finally:
        await dialogue.close()
    if dialogue.picture is None:
        raise ModelError("The model gave no reply.")
    return next(iter(dialogue.picture.numbers), None), dialogue.picture.size
