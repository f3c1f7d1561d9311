"""Doubao and Seed: UI-TARS's calls, with point tags, in thousandths."""

from browser_agent.core import actions

from .family import Family
from .ui_tars import parse, prompt_with, signatures

_CALLS = signatures(
    "start_point='<point>x1 y1</point>'", "end_point='<point>x2 y2</point>'", "point='<point>x1 y1</point>'"
)
_CALLS[actions.KeyDown] = "press(key='shift') # Holds the key down until release."
_CALLS[actions.KeyUp] = "release(key='shift')"

DOUBAO = Family(
    name="doubao",
    pattern=r"doubao|(^|/)seed-?\d",
    coordinates="thousandths",
    prompt=lambda prompting: prompt_with(_CALLS, prompting),
    parse=parse,
    system_role=False,
    request={"temperature": 0, "thinking": {"type": "disabled"}},
)
