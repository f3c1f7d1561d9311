"""The one gate. Every action from every host is checked here before it happens, and redacted after."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .actions import AnswerDialog, Navigate, NewTab, Operation, Select, Type, Upload, Wait
from .addresses import origin_of, web_address
from .errors import ActionFailed, SettingsError, TargetError
from .placeholders import PLACEHOLDER, Secret, fill, names_in, placeholder
from .protocols import Aim, Operator, PageOperator, PageReader, Scope
from .redactor import Redactor
from .results import Download, Effect, Observation, Outcome, Screenshot, View
from .targets import Element, Target

T = TypeVar("T")
Confirm = Callable[[Operation, Target | None], bool | Awaitable[bool]]


async def call(callback: Callable[..., T | Awaitable[T]], *arguments: Any) -> T:
    """Calls a user's function, which may be a coroutine function."""
    value = callback(*arguments)
    return await value if inspect.isawaitable(value) else value


@dataclass
class Gate:
    operator: Operator
    scope: Scope = field(default_factory=Scope)
    secrets: Mapping[str, Secret] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    confirm: Confirm | None = None
    ready: Callable[[], Awaitable[bool]] | None = None
    """Awaited just before acting. Waits out a pause, and says whether there was one."""
    first_origin: str = ""

    def __post_init__(self) -> None:
        self.redactor = self.scope.redactor
        self.page = self.operator if isinstance(self.operator, PageOperator) else None
        self.reader: PageReader | None = self.page and RedactedReader(self.page, self.redactor)

    async def open(self) -> None:
        if self.page:
            start = await self.page.begin(self.scope)
            self.first_origin = self.first_origin or origin_of(start)
        for name, secret in self.secrets.items():
            if not (secret.origins or self.first_origin):
                raise SettingsError(
                    f"The run starts on no web page, so the secret {name} has no origin. Name one: "
                    f'Secret(value, origins=["https://example.com"]), or --secret {name}@https://example.com'
                )

    async def close(self, *, patient: bool = True) -> list[Download]:
        return await self.page.end(patient=patient) if self.page else []

    async def observe(self, view: View) -> Observation:
        return self.redactor.for_model(await self.operator.observe(view))

    async def picture(self) -> Screenshot | None:
        return await self.page.picture() if self.page else None

    async def perform(self, action: Operation) -> Outcome:
        try:
            outcome = await self.operator.execute(await self._clear(action))
        except ActionFailed as error:
            message = f"{'Failed' if error.sent else 'Not done'}: {error}."
            outcome = Outcome(message=message, ok=False, sent=error.sent, target_lost=isinstance(error, TargetError))
        return self.redactor.for_model(outcome)

    async def _clear(self, action: Operation) -> Operation:
        if type(action) not in self.operator.actions:
            raise ActionFailed(f"{action.kind} is not available here")
        filled = self._fill(action)
        aim = await self._aim(action, filled)
        waited = False
        if self.confirm and not isinstance(action, Wait):
            target = aim.element.target if aim.element else None
            if await call(self.confirm, *self.redactor.for_output((action, target))) is not True:
                raise ActionFailed("the user refused this action")
            waited = True
        if (self.ready and await self.ready()) or waited:
            await self._aim(action, filled)  # people take their time, and pages move on
        return filled

    async def _aim(self, action: Operation, filled: Operation) -> Aim:
        aim = await self.page.aim(filled) if self.page else Aim()
        if isinstance(action, Type) and isinstance(filled, Type):
            if filled.origins is not None and aim.origin not in filled.origins:
                where = f"this field belongs to {aim.origin}" if aim.origin else "no field of a web page has the focus"
                raise ActionFailed(f"this secret may be typed only on {', '.join(filled.origins)}, and {where}")
            if aim.password:
                for literal in PLACEHOLDER.split(action.text)[::2] if filled.origins else [filled.text]:
                    self.redactor.hide_password(literal)
        return aim

    def _fill(self, action: Operation) -> Operation:
        match action:
            case Type(text=template):
                used = [self.secrets[name] for name in names_in(template) if name in self.secrets]
                allowed = [set(secret.origins or [self.first_origin]) for secret in used]
                text = self._text(template, secrets=True)
                return action.model_copy(
                    update={
                        "text": text if template.endswith("\n") else text.rstrip("\r\n"),  # a value never submits
                        "origins": tuple(sorted(set.intersection(*allowed))) if used else None,
                    }
                )
            case Navigate(url=str(url)) | NewTab(url=str(url)):
                try:
                    address = self.page.absolute(self._text(url)) if self.page else self._text(url)
                    return action.model_copy(update={"url": web_address(address)})
                except ValueError as error:
                    raise ActionFailed(str(error)) from None
            case Select(option=option):
                return action.model_copy(update={"option": self._text(option)})
            case AnswerDialog(text=str(text)):
                return action.model_copy(update={"text": self._text(text)})
            case Upload(files=files):
                return action.model_copy(update={"files": tuple(map(self._text, files))})
        return action

    def _text(self, template: str, *, secrets: bool = False) -> str:
        for name in names_in(template):
            if name in self.secrets and not secrets:
                raise ActionFailed(f"{placeholder(name)} is a secret, and can only be typed into a field")
            if name not in self.secrets and name not in self.variables:
                raise ActionFailed(f"{placeholder(name)} is not a declared name (write \\{{{{ for literal braces)")
        return fill(template, {**self.variables, **{name: secret.value for name, secret in self.secrets.items()}})


@dataclass
class RedactedReader:
    page: PageReader
    redactor: Redactor

    async def find(self, text: str = "", role: str = "") -> list[Element]:
        return self.redactor.for_model(await self.page.find(text, role))

    async def resolve(self, target: Target) -> Element:
        return self.redactor.for_model(await self.page.resolve(target))

    async def text(self, *, entries: bool = True) -> str:
        return self.redactor.for_model(await self.page.text(entries=entries))

    async def survey(self, limit: int) -> list[Screenshot]:
        return await self.page.survey(limit)  # the operator masks pixels, with the same redactor

    async def effect(self) -> Effect:
        return self.redactor.for_model(await self.page.effect())

    async def wait_for_change(self, seconds: float) -> None:
        await self.page.wait_for_change(seconds)
