"""A report's pictures. In a long run, one that is much like an earlier one is kept as the parts that differ."""

from __future__ import annotations

import base64
import io
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from PIL import Image, ImageChops

from .record import Line, Record

_WHOLE_UP_TO_BYTES = 2_000_000
_BAND = 64
_BLOCK = 16
"""JPEG codes blocks of this side apart, so those that show the same come out the same."""
_MOST_CHANGED = 0.4
Box = tuple[int, int, int, int]


@dataclass
class Pictures:
    files: dict[bytes, int] = field(default_factory=dict)
    _places: dict[bytes, dict[str, Any]] = field(default_factory=dict)
    _wholes: deque[tuple[Image.Image, int]] = field(default_factory=lambda: deque(maxlen=4))
    _bytes: int = 0

    def numbered(self, record: Record) -> list[Line]:
        """The events, each with the numbers of its picture's files where it named one."""
        lines = []
        for line in record.events:
            data = record.image(line) if "image" in line else None
            if data and data not in self._places:
                self._places[data] = self._add(data)
            lines.append({**line, "image": {**line["image"], "file": None, **self._places[data]} if data else None})
        return lines

    def data_urls(self) -> list[str]:
        kinds = ("png" if file.startswith(b"\x89PNG") else "jpeg" for file in self.files)
        return [
            f"data:image/{kind};base64,{base64.b64encode(file).decode()}"
            for kind, file in zip(kinds, self.files, strict=True)
        ]

    def _add(self, data: bytes) -> dict[str, Any]:
        self._bytes += len(data)
        if self._bytes <= _WHOLE_UP_TO_BYTES:  # comparing takes time that a short run need not spend
            return {"index": self._number(data)}
        try:
            image = Image.open(io.BytesIO(data)).convert("RGB")
        except OSError:  # the run was killed while it was being written
            return {"index": self._number(data)}
        for whole, index in self._wholes:
            if whole.size == image.size and (boxes := _differences(whole, image)) is not None:
                return {"index": index, "patches": [[*box, self._number(_cut(image, box))] for box in boxes]}
        self._wholes.appendleft((image, self._number(data)))
        return {"index": self._number(data)}

    def _number(self, file: bytes) -> int:
        return self.files.setdefault(file, len(self.files))


def _differences(one: Image.Image, other: Image.Image) -> list[Box] | None:
    """None if too much differs."""
    difference, (width, height) = ImageChops.difference(one, other), one.size
    boxes = []
    for top in range(0, height, _BAND):
        bottom = min(height, top + _BAND)
        if box := difference.crop((0, top, width, bottom)).getbbox():
            left, right = box[0] - box[0] % _BLOCK, min(width, box[2] + -box[2] % _BLOCK)
            boxes.append((left, top + box[1] - box[1] % _BLOCK, right, min(bottom, top + box[3] + -box[3] % _BLOCK)))
    changed = sum((right - left) * (bottom - top) for left, top, right, bottom in boxes)
    return boxes if changed <= _MOST_CHANGED * width * height else None


def _cut(image: Image.Image, box: Box) -> bytes:
    file = io.BytesIO()
    image.crop(box).save(file, "JPEG", quality=85, optimize=True)
    return file.getvalue()
