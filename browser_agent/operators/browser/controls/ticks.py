"""Checkboxes, switches and radio buttons."""

from __future__ import annotations

from .control import Claim, Control


async def claim_for_click(control: Control, wanted: bool | None) -> Claim | None:
    """Made before the click. With nothing `wanted`, a box must change and a radio button must be chosen."""
    element = control.element
    if wanted is None and element.role not in ("checkbox", "switch", "radio"):
        return None  # a button that states whether it is pressed may well stay so
    expected = (element.role == "radio" or not element.checked) if wanted is None else wanted
    await control.read()
    state = "unchecked" if expected else "checked"
    return Claim(control, lambda held: "" if held.checked is expected else f"it did not change, and is still {state}")
