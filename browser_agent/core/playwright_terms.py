"""Targets and keys as Playwright names them. Plain data, which the browser operator runs and `export` prints."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import identity
from .keys import SHORTCUT_MODIFIERS, key_names
from .targets import Target

FOUND_BY = ("label", "placeholder", "text", "title")
PRIMARY = "ControlOrMeta"
MODIFIERS = (PRIMARY, "Meta", "Alt", "Shift")


def playwright_keys(words: Sequence[str]) -> list[str]:
    """In a browser, Ctrl and Cmd both mean whichever its platform uses for shortcuts."""
    return list(map(_playwright_key, key_names(words)))


def _playwright_key(name: str) -> str:
    if name in SHORTCUT_MODIFIERS:
        return PRIMARY
    if name == "Super":
        return "Meta"
    # Physical keys, so that Shift changes what they type.
    if name.islower():
        return f"Key{name.upper()}"
    return f"Digit{name}" if name.isdigit() else name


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
        operator = "*=" if attribute == "src" else "="
        test = f"[{attribute}{operator}{json.dumps(value, ensure_ascii=False)}]" if value else ""
        root = root.then("frame_locator", f"iframe{test}, frame{test}" if attribute == "name" else f"iframe{test}")
    if target.found_by.startswith("css="):
        return root.then("locator", target.found_by.removeprefix("css="))
    if target.found_by == "box":  # a widget that only the label in its box names
        return _box(root, target.model_copy(update={"within": (target.name,)})).then("get_by_role", target.role)
    scope = _box(root, target) if target.within else root
    own = _own(scope, target)
    if target.ordinal:
        return own.then("nth", target.ordinal[0] - 1)
    return own.then("first") if target.found_by == "first" else own


def _box(root: Recipe, target: Target) -> Recipe:
    first, *others = map(Wording, target.within)
    texts: dict[str, Any] = {"has": root.then("get_by_text", first, exact=True)}
    if others:
        texts["has_text"] = others[-1]
    if target.container.startswith("css="):
        return root.then("locator", target.container.removeprefix("css="), **texts)
    if target.container:
        return root.then("get_by_role", target.container).then("filter", **texts)
    # The innermost box that holds both the texts and the element.
    return root.then("locator", "*", has=_own(root, target)).then("filter", **texts).then("last")


def _own(scope: Recipe, target: Target) -> Recipe:
    if target.key:
        return scope.then("locator", target.key if target.key.startswith("[") else f":is(a, button){target.key}")
    if target.found_by in FOUND_BY:
        return scope.then(f"get_by_{target.found_by}", Wording(target.name), exact=True)
    if not target.name:
        return scope.then("locator", "canvas") if target.role == "canvas" else scope.then("get_by_role", target.role)
    name = identity.lasting_name(target.role, target.name)
    return scope.then(
        "get_by_role",
        target.role,
        name=Wording(name),
        **({"exact": True} if name == target.name and target.found_by != "part" else {}),
    )
