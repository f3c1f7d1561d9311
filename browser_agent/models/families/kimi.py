"""Kimi points in fractions or in pixels, refuses a set temperature, and wants its reasoning back."""

import functools
from dataclasses import replace

from .general import GENERAL, parse

KIMI = replace(
    GENERAL,
    name="kimi",
    pattern=r"kimi[-_]?k(2[._p-][5-9]|[3-9])",
    parse=functools.partial(parse, takes_fractions=True),
    max_tokens=8192,
    request={},
    keeps_reasoning=True,
)
