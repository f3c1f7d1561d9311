"""Claude through an OpenAI-compatible layer. It counts in pixels, and recent models refuse sampling fields."""

from dataclasses import replace

from .general import GENERAL

CLAUDE = replace(GENERAL, name="claude", pattern=r"claude|(^|/)(sonnet|opus|haiku)", request={})
