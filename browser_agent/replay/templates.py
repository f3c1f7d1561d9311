"""Keeps a recording free of one run's values: variables, hosts, dates and generated numbers."""

from __future__ import annotations

import copy
import hashlib
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from urllib.parse import unquote, urlsplit

from browser_agent.core.identity import is_alluded_to
from browser_agent.core.placeholders import PLACEHOLDER, escape, fill, names_in, placeholder
from browser_agent.core.targets import Target
from browser_agent.core.text import fold, mentions, whole_words

_ORIGIN = re.compile(r"https?://(?![^\s/]*@)[\w.\-\[\]:]*[\w\]]", re.IGNORECASE)
SHORTEST_TELLING_VALUE = 3  # a shorter value may be in a page's text by chance
# An id has a digit or is long, which tells /orders/17 from /orders/failed.
_WILDCARDS = {"*": "[^/?#]*", "<id>": r"(?:[^/?#]*\d[^/?#]*|[^/?#]*[A-Z][^/?#]*|\w{16,})"}


class NotRecordable(Exception):
    """The message says why, and what to change."""


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


class Values:
    """A run's variables, and the sites that its task names."""

    def __init__(self, task: str, variables: Mapping[str, str], secrets: Sequence[str] = ()) -> None:
        self.variables = dict(variables)
        self.used = {name: variables[name] for name in names_in(task) if name in variables}
        self.as_recorded = True
        """Whether the variables have the values that the recording was made with."""
        self.results: dict[str, str] = {}
        """The variables that tools have set."""
        self._secrets = secrets
        self._sites = {
            origin: f"<site {number}>" for number, origin in enumerate(dict.fromkeys(_ORIGIN.findall(task)), 1)
        }
        self._own_words = PLACEHOLDER.sub(" ", task)
        self.task = self.without_sites(task).strip()

    @property
    def fingerprint(self) -> str:
        return digest(*(part for pair in sorted(self.given.items()) for part in pair)) if self.given else ""

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in self.used.items() if name not in self.results}

    def learn(self, results: Mapping[str, str]) -> None:
        """A short value, or one that another variable has too, could stand on a page by chance."""
        counts = Counter([*self.given.values(), *results.values()])
        telling = {name: value for name, value in results.items() if len(value) >= SHORTEST_TELLING_VALUE}
        self.results, self.variables = {**self.results, **results}, {**self.variables, **results}
        self.used = {name: value for name, value in self.used.items() if name not in results}
        self.used |= {name: value for name, value in telling.items() if counts[value] == 1}

    def without(self, names: Collection[str]) -> Values:
        fewer = copy.copy(self)
        fewer.used = {name: value for name, value in self.used.items() if name not in names}
        return fewer

    def without_sites(self, text: str) -> str:
        return _ORIGIN.sub(lambda found: self._sites.get(found[0], found[0]), text)

    def with_sites(self, text: str) -> str:
        for origin, name in self._sites.items():
            text = text.replace(name, origin)
        return text

    def lift(self, text: str, *, from_page: bool = True) -> str:
        """`text` with placeholders for the values in it. A page's own braces are escaped; a model's are already."""
        if from_page:
            text = escape(text)
            for name in self._secrets:  # put there by the redactor
                text = text.replace("\\" + placeholder(name), placeholder(name))
        if mentions(self._own_words, text):  # the task spells it out, so it is no variable
            return text
        candidates = {name: value for name, value in self.used.items() if value.strip()}
        same = fold if from_page else str
        if whole := [name for name, value in candidates.items() if same(value) == same(text.rstrip("\n"))]:
            return self._one_of(whole) + text[len(text.rstrip("\n")) :]
        inside = sorted(
            (value for value in candidates.values() if len(value) >= SHORTEST_TELLING_VALUE), key=len, reverse=True
        )
        if not inside:
            return text

        def replace(found: re.Match[str]) -> str:
            names = [name for name, value in candidates.items() if same(value) == same(found[0])]
            return self._one_of(names) if names else found[0]

        return re.sub(
            "|".join([PLACEHOLDER.pattern, *(whole_words(value).pattern for value in inside)]),
            replace,
            text,
            flags=re.I,
        )

    def lift_target(self, target: Target) -> Target:
        within = tuple(map(self.lift, target.within))
        name = self.lift(target.name)
        update: dict[str, object] = {"name": name, "within": within, "ref": None}
        if any(map(self.varies, (name, *within))):
            # Another value means another row, so keep only the texts that follow the value or stand in the task.
            keys = [text for text in within if PLACEHOLDER.fullmatch(text)] or list(filter(self.varies, within))
            update["within"] = tuple(
                text for text in within if (text in keys and text != name) or self.task_alludes_to(text)
            )
            update |= {
                "container": target.container if update["within"] or target.found_by == "box" else "",
                "key": target.key if not name else "",
                "found_by": "" if "css=" in target.found_by else target.found_by,
            }
        return target.model_copy(update=update)

    def task_alludes_to(self, text: str) -> bool:
        return not self.varies(text) and (mentions(self._own_words, text) or is_alluded_to(text, self._own_words))

    def task_says(self, text: str) -> bool:
        return mentions(self._own_words, text) or fold(text) in map(fold, self.used.values())

    def fill(self, text: str) -> str:
        return fill(text, self.variables)

    def fill_target(self, target: Target) -> Target:
        return target.model_copy(
            update={"name": self.fill(target.name), "within": tuple(map(self.fill, target.within)), "lasting": True}
        )

    def varies(self, template: str) -> bool:
        return any(name in self.variables for name in names_in(template))

    def path_pattern(self, url: str, *, last_varies: bool) -> str:
        slugs = [slug for value in self.used.values() if len(slug := _letters(value)) >= SHORTEST_TELLING_VALUE]
        parts = path_of(url).split("/")
        for index, part in enumerate(parts):
            if (
                re.search(r"\d|\{\{", part)
                or any(slug in _letters(part) for slug in slugs)
                or (last_varies and index == len(parts) - 1 and part)
            ):
                parts[index] = "*"
            if re.search(r"\d", part) and parts[index] == "*" and not any(slug in _letters(part) for slug in slugs):
                parts[index] = "<id>"
        return "/".join(parts)

    @staticmethod
    def _one_of(names: Sequence[str]) -> str:
        if len(names) > 1:
            raise NotRecordable(f"{' and '.join(names)} have the same value, so it cannot be told which a step used")
        return placeholder(names[0])


def path_of(url: str) -> str:
    """With the route of an app that keeps it after the #."""
    parts = urlsplit(url)
    route = "#" + parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
    return unquote(parts.path.partition(";")[0] + route) or "/"


def path_expression(pattern: str) -> str:
    return "/".join(_WILDCARDS.get(part) or re.escape(part) for part in pattern.split("/"))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))
