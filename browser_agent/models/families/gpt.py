"""GPT counts in pixels of an image whose short side its server limits to 768. Reasoning models refuse a temperature."""

from dataclasses import replace

from .general import GENERAL

GPT = replace(
    GENERAL,
    name="gpt",
    pattern=r"(?<![a-z0-9])(chat)?gpt[-\d]|(^|[/.:])o\d($|-)",
    shortest_side=768,
    max_tokens=8192,
    request={},
)
