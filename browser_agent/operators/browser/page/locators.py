"""Playwright locators that find a live element."""

from __future__ import annotations

import itertools

from playwright.async_api import Locator

import highlight_js
from browser_agent.core import identity
from browser_agent.core.errors import TargetError
from browser_agent.core.playwright_terms import FOUND_BY, recipe
from browser_agent.core.targets import Element, Target
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.state import BrowserState

_IS = (
    f"(element, ref) => {highlight_js.HANDLE}('element', ref).then(known => [element, element.control].includes(known))"
)


async def locatable(state: BrowserState, target: Target, element: Element) -> Target:
    """`target` with the first kind of locator by which Playwright finds that very element."""
    tab = state.tabs.current
    surface = state.elements.frames.surface_of(element.ref)
    assert surface

    async def boxes(text: str) -> list[str]:
        return [f"css={each}" for each in await surface.ask("boxSelectors", element.ref, text)]

    containers = [*(await boxes(target.within[0]) if target.within and not target.container else ()), target.container]
    ways = list(
        itertools.product(
            dict.fromkeys([target.found_by.replace("beside", ""), "", *FOUND_BY, "part", "first"]), containers
        )
    )
    if element.holds and target.name and not target.within:
        ways += [("box", box) for box in await boxes(target.name)]
    if element.key.startswith("[") and not element.row_role:
        ways.append((f"css={element.key}", target.container))
    for found_by, container in ways:
        candidate = target.model_copy(update={"found_by": found_by, "container": container})
        locator: Locator = recipe(candidate).on(tab.page)
        # A styled checkbox is a hidden input, which Playwright works through its label.
        if (
            await attempt(locator.count()) == 1
            and await attempt(locator.is_visible())
            and await attempt(locator.evaluate(_IS, element.ref))
        ):
            return candidate
    return target.model_copy(update={"found_by": f"css={await surface.ask('cssPath', element.ref)}"})


async def locator_of(state: BrowserState, element: Element) -> Locator:
    namesakes = await state.elements.find(state.tabs.current, element.name, element.role)
    live = next((each for each in namesakes if each.ref == element.ref), element)
    if state.elements.frames.surface_of(live.ref) is None:
        raise TargetError(f"{element.target} is gone")
    locator: Locator = recipe(await locatable(state, identity.identify(live, namesakes), live)).on(
        state.tabs.current.page
    )
    return locator
