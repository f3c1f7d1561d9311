"""The known model families, and which one a model's name means."""

from __future__ import annotations

import re

from browser_agent.core.errors import SettingsError
from browser_agent.core.text import did_you_mean

from . import claude, doubao, gemini, general, glm, gpt, kimi, openai_computer, qwen, ui_tars
from .family import Family

# The first match wins: Doubao's "1.5" counts in thousandths, the open UI-TARS 1.5 in pixels.
_FAMILIES = [
    doubao.DOUBAO,
    ui_tars.UI_TARS_1_5,
    ui_tars.UI_TARS_1_0,
    qwen.FARA,
    qwen.GUI_OWL,
    qwen.QWEN_2_5,
    qwen.QWEN_3_5,
    qwen.QWEN_3,
    glm.GLM_V,
    kimi.KIMI,
    claude.CLAUDE,
    gemini.GEMINI,
    openai_computer.OPENAI_COMPUTER,
    gpt.GPT,
    general.GENERAL,
]
_BUILT_IN = tuple(_FAMILIES)
_UNSUPPORTED = re.compile(
    r"ui[-_]?venus|mai[-_]?ui|opencua|(?<![a-z])(holo[-_]?\d|gta1|fara(?![a-z]|[-_:]?7b))|autoglm"
    r"|gemini.*computer[-_]use|gui[-_]?owl(?![-_:]?1[._p-]5)"
)
_OPAQUE = re.compile(r"^(tgi|default|model|local-model|vllm)$|^ep-|ui[-_ ]?tars|qwen[-_]?vl")


def register_family(family: Family) -> None:
    """Adds a family, or replaces the one of that name. Its pattern is tried before the built-in ones."""
    _FAMILIES[:] = [family, *(other for other in _FAMILIES if other.name != family.name)]


def family_for(model: str, chosen: str | Family | None = None) -> Family:
    names = {family.name: family for family in _FAMILIES}
    if isinstance(chosen, Family):
        return chosen
    if chosen is not None:
        if chosen.lower() not in names:
            raise SettingsError(
                f"There is no family {chosen!r}.{did_you_mean(chosen, names)} Known: {', '.join(names)}."
            )
        return names[chosen.lower()]
    if _UNSUPPORTED.search(model.lower()) and _named(model) in (None, *_BUILT_IN):
        raise SettingsError(
            f"{model} is a GUI model with a reply format of its own, which is not supported.\n"
            "Use another model, add its format with register_family, or set family= (--family) to try a known one."
        )
    if is_opaque(model):
        raise SettingsError(
            f"The name {model!r} does not say how the model counts coordinates, and a guess would misplace clicks.\n"
            f"Set family= (--family) to one of: {', '.join(names)}. `browser-agent doctor` finds out which."
        )
    return _named(model) or names["general"]


def is_opaque(model: str) -> bool:
    return _named(model) is None and _OPAQUE.search(model.lower()) is not None


def _named(model: str) -> Family | None:
    return next((family for family in _FAMILIES if family.pattern and re.search(family.pattern, model.lower())), None)
