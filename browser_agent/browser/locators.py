"""Playwright locators for targets: built live for `locate`, and written as code for `export`."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Locator

import highlight_js

from ..core import identity
from ..core.errors import TargetError
from ..core.targets import Element, Target
from .stage import Stage
from .tab import attempt

_IS = (
    f"(element, ref) => {highlight_js.HANDLE}('element', ref).then(known => [element, element.control].includes(known))"
)
_BY = ("label", "placeholder", "text", "title")


class Wording(str):
    """A page's text in a recipe. In a recording it may hold placeholders."""


@dataclass(frozen=True)
class Recipe:
    """A chain of locator calls that starts at a page."""

    calls: tuple[tuple[str, tuple[Any, ...], dict[str, Any]], ...] = field(default=())

    def then(self, method: str, *arguments: Any, **keywords: Any) -> Recipe:
        return Recipe((*self.calls, (method, arguments, keywords)))

    def on(self, page: Any) -> Any:
        def value(argument: Any) -> Any:
            return argument.on(page) if isinstance(argument, Recipe) else argument

        built = page
        for method, arguments, keywords in self.calls:
            member = getattr(built, method)
            built = (
                member
                if method in ("first", "last")
                else member(*map(value, arguments), **{k: value(v) for k, v in keywords.items()})
            )
        return built

    def code(self, literal: Callable[[Any], str]) -> str:
        def value(argument: Any) -> str:
            return argument.code(literal) if isinstance(argument, Recipe) else literal(argument)

        code = "page"
        for method, arguments, keywords in self.calls:
            listing = ", ".join([*map(value, arguments), *(f"{name}={value(each)}" for name, each in keywords.items())])
            code += f".{method}" if method in ("first", "last") else f".{method}({listing})"
        return code


def recipe(target: Target) -> Recipe:
    root = Recipe()
    for label in target.frame:
        attribute, _, value = label.partition("=")
        test = f"[{attribute}{'*' * (attribute == 'src')}={json.dumps(value, ensure_ascii=False)}]" if value else ""
        root = root.then("frame_locator", f"iframe{test}, frame{test}" if attribute == "name" else f"iframe{test}")
    if target.found_by.startswith("css="):
        return root.then("locator", target.found_by.removeprefix("css="))
    scope = root
    if target.within:
        scope = root.then("get_by_role", target.container) if target.container else root.then("locator", "*")
        for text in target.within:
            scope = scope.then("filter", has=root.then("get_by_text", Wording(text), exact=True))
        if not target.container:  # the innermost box that holds both the texts and the element
            scope = scope.then("filter", has=_own(root, target)).then("last")
    own = _own(scope, target)
    return (
        own.then("nth", target.ordinal[0] - 1)
        if target.ordinal
        else own.then("first")
        if target.found_by == "first"
        else own
    )


def _own(scope: Recipe, target: Target) -> Recipe:
    if target.key:
        return scope.then("locator", target.key if target.key.startswith("[") else f":is(a, button){target.key}")
    if target.found_by in _BY:
        return scope.then(f"get_by_{target.found_by}", Wording(target.name), exact=True)
    if not target.name:
        return scope.then("locator", "canvas") if target.role == "canvas" else scope.then("get_by_role", target.role)
    name = identity.lasting_name(target.role, target.name)
    return scope.then(
        "get_by_role", target.role, name=Wording(name), **({"exact": True} if name == target.name else {})
    )


async def locatable(stage: Stage, target: Target, element: Element) -> Target:
    """`target` with the first kind of locator by which Playwright finds that very element."""
    tab = stage.tabs.current
    surface = stage.elements.frames.surface_of(element.ref)
    assert surface
    keyed = [f"css={element.key}"] if element.key.startswith("[") and not target.within else []
    for found_by in dict.fromkeys([target.found_by.replace("beside", ""), "", *_BY, "first", *keyed]):
        candidate = target.model_copy(update={"found_by": found_by})
        locator: Locator = recipe(candidate).on(tab.page)
        # A styled checkbox is a hidden input, which Playwright works through its label.
        if (
            await attempt(locator.count()) == 1
            and await attempt(locator.is_visible())
            and await attempt(locator.evaluate(_IS, element.ref))
        ):
            return candidate
    return target.model_copy(update={"found_by": f"css={await surface.ask('cssPath', element.ref)}"})


async def locator_of(stage: Stage, element: Element) -> Locator:
    namesakes = await stage.elements.find(stage.tabs.current, element.name, element.role)
    live = next((each for each in namesakes if each.ref == element.ref), element)
    if stage.elements.frames.surface_of(live.ref) is None:
        raise TargetError(f"{element.target} is gone")
    locator: Locator = recipe(await locatable(stage, identity.identify(live, namesakes), live)).on(
        stage.tabs.current.page
    )
    return locator
