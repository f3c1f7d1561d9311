"""Gemini counts in thousandths. Its own boxes put y first, so it is asked for a named x and y."""

from dataclasses import replace

from .general import GENERAL

# Thinking cannot be switched off, and spends the token budget.
GEMINI = replace(
    GENERAL, name="gemini", pattern="gemini", coordinates="thousandths", states_size=False, max_tokens=8192, request={}
)
