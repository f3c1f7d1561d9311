"""The one gate. Every action from every host is checked here before it happens, and redacted after."""

from __future__ import annotations

import asyncio
import inspect
import time
from collections import ChainMap
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from .actions import AnswerDialog, CallTool, Find, Navigate, NewTab, Note, Operation, Read, Select, Type, Upload, Wait
from .addresses import origin_of, web_address
from .capabilities import Addressing, Aim, Aiming, Downloading, Lifecycle, Outlining, PageReader, Picturing, Scope
from .errors import ActionFailed, SettingsError, TargetError
from .outline import MOST_CHARACTERS, Line, Outline
from .placeholders import PLACEHOLDER, Secret, fill, names_in, placeholder
from .protocols import Operator
from .redactor import Redactor, map_text
from .results import Download, Observation, Outcome, Screenshot, View
from .targets import Element, Target
from .text import quote
from .toolbox import Toolbox, ToolSet

T = TypeVar("T")
PART_CHARACTERS = 8000
NOTES_CHARACTERS = 20_000
_CODE_SECONDS = 3
Confirm = Callable[[Operation, Target | None], bool | Awaitable[bool]]


async def call(callback: Callable[..., T | Awaitable[T]], *arguments: Any) -> T:
    """Calls a user's function, which may be a coroutine function."""
    value = callback(*arguments)
    return await value if inspect.isawaitable(value) else value


class Gate:
    def __init__(
        self,
        operator: Operator,
        scope: Scope,
        *,
        secrets: Mapping[str, Secret],
        variables: Mapping[str, str],
        tools: Sequence[ToolSet] = (),
        confirm: Confirm | None = None,
        ready: Callable[[], Awaitable[bool]] | None = None,
    ) -> None:
        """`ready` is awaited just before acting. It waits out a pause, and says whether there was one."""
        self.operator = operator
        self.scope = scope
        self.secrets = secrets
        self.given_variables = variables
        self.toolbox = Toolbox(tools, scope.redactor)
        self.variables: Mapping[str, str] = ChainMap(dict(variables), self.toolbox.variables)
        self.redactor = scope.redactor
        self.reader = RedactedReader(operator, scope.redactor) if isinstance(operator, PageReader) else None
        self._aiming = operator if isinstance(operator, Aiming) else None
        self._confirm = confirm
        self._ready = ready
        self._first_origin = ""
        self.notes: list[str] = []

    async def begin(self) -> None:
        """Tells the operator of the scope. A run calls `open`, which also checks its secrets."""
        if isinstance(self.operator, Lifecycle):
            start = await self.operator.begin(self.scope)
            self.redactor.hide_sign_in(start)
            self._first_origin = self._first_origin or origin_of(start)

    async def open(self) -> None:
        await self.begin()
        for name, secret in self.secrets.items():
            if not (secret.origins or self._first_origin):
                raise SettingsError(
                    f"The run starts on no web page, so the secret {name} has no origin. Name one: "
                    f'Secret(value, origins=["https://example.com"]), or --secret {name}@https://example.com'
                )
        await self.toolbox.open()

    async def close(self, *, patient: bool = True) -> list[Download]:
        await self.toolbox.close()
        return await self.operator.end(patient=patient) if isinstance(self.operator, Lifecycle) else []

    async def observe(self, view: View) -> Observation:
        return self.redactor.for_model(await self.operator.observe(view))

    async def picture(self) -> Screenshot | None:
        return await self.operator.picture() if isinstance(self.operator, Picturing) else None

    async def survey(self, limit: int) -> list[Screenshot]:
        """The whole page if the operator can picture it, else what is in view. The operator masks the pixels."""
        if isinstance(self.operator, Picturing):
            return await self.operator.survey(limit)
        screenshot = (await self.observe(View())).screenshot
        return [screenshot] if screenshot else []

    async def aim(self, action: Operation) -> Aim:
        return await self._aiming.aim(action) if self._aiming else Aim()

    async def perform(self, action: Operation) -> Outcome:
        try:
            if isinstance(action, Note):
                return self._note(action)
            if isinstance(action, Read) and Read in self.operator.actions:
                return await self._read(action)
            if isinstance(action, CallTool):
                return self.redactor.for_model(await self._call_tool(action))
            filled, aim = await self._clear(action)
            outcome = await (aim.carry_out() if aim.carry_out else self.operator.execute(filled))
            if isinstance(filled, Type) and filled.origins:
                self.redactor.hide_as_rewritten(filled.text, outcome.effect.value or "")
            if self.toolbox.sets and outcome.effect.download:
                outcome = outcome.model_copy(update={"kept": self.toolbox.keep_download(outcome.effect.download)})
        except ActionFailed as error:
            message = f"{'Failed' if error.sent else 'Not done'}: {error}."
            outcome = Outcome(message=message, ok=False, sent=error.sent, target_lost=isinstance(error, TargetError))
        return self.redactor.for_model(outcome)

    async def outline(self) -> Outline:
        if isinstance(self.operator, Outlining):
            return (await self.operator.outline()).redacted(self.redactor.for_model)
        return Outline([Line(text) for text in (await self.reader.text() if self.reader else "").splitlines()])

    async def _call_tool(self, action: CallTool) -> Outcome:
        self.toolbox.named(action.name)
        if action.keep_as in (*self.secrets, *self.given_variables):
            raise ActionFailed(f"{action.keep_as} is declared already, so the result cannot be kept as that")
        filled = action.model_copy(update=map_text({"arguments": action.arguments}, self._text))
        if self.redactor.holds_private_text(filled):
            raise ActionFailed("a tool is never given a secret")
        await self._ask_permission(filled, Aim())
        if isinstance(self.operator, Downloading):
            await self.operator.await_downloads()
        if self._ready:
            await self._ready()
        return await self.toolbox.call(filled)

    def _note(self, action: Note) -> Outcome:
        if sum(map(len, (*self.notes, action.text))) > NOTES_CHARACTERS:
            raise ActionFailed(f"notes may hold {NOTES_CHARACTERS} characters in all")
        self.notes.append(action.text)
        return Outcome(message=f"Noted {quote(action.text)}.", sent=False)

    async def _read(self, action: Read) -> Outcome:
        outline = await self.outline()
        parts = outline.parts(PART_CHARACTERS)
        if action.part > len(parts):
            raise ActionFailed(f"the page's last part is {len(parts)}")
        said = f"Read part {action.part} of {len(parts)}."
        said += " The page goes on beyond what can be read." * (outline.size > MOST_CHARACTERS)
        said += " A list holds only the rows near its view; scroll it for more." * outline.has_undrawn_rows
        return Outcome(message=said, sent=False, page_text=parts[action.part - 1].text)

    async def _clear(self, action: Operation) -> tuple[Operation, Aim]:
        if type(action) not in self.operator.actions:
            raise ActionFailed(f"{action.kind} is not available here")
        await self._await_lasting_code(action)
        filled = self._fill(action)
        aim = await self._aim_safely(action, filled)
        asked = await self._ask_permission(action, aim)
        paused = self._ready is not None and await self._ready()
        if asked or paused:
            filled = self._fill(action)  # people take their time, and pages and one-time codes move on
            aim = await self._aim_safely(action, filled)
        return filled, aim

    async def _await_lasting_code(self, action: Operation) -> None:
        """A one-time code must still be good when its form is sent."""
        for name in names_in(action.text) if isinstance(action, Type) else ():
            if (secret := self.secrets.get(name)) and secret.totp:
                left = -time.time() % secret.codes().interval
                await asyncio.sleep(left if left < _CODE_SECONDS else 0)

    async def _ask_permission(self, action: Operation, aim: Aim) -> bool:
        """Whether anyone was asked."""
        if self._confirm is None or isinstance(action, Wait):
            return False
        target = aim.element.target if aim.element else None
        if await call(self._confirm, *self.redactor.for_output((action, target))) is not True:
            raise ActionFailed("the user refused this action")
        return True

    async def _aim_safely(self, action: Operation, filled: Operation) -> Aim:
        aim = await self.aim(filled)
        if isinstance(action, Type) and isinstance(filled, Type):
            if filled.origins is not None:
                self._check_origin(aim, filled.origins)
            if aim.password:
                for literal in PLACEHOLDER.split(action.text)[::2] if filled.origins else [filled.text]:
                    self.redactor.hide_password(literal)
        return aim

    def _check_origin(self, aim: Aim, origins: Sequence[str]) -> None:
        if self._aiming is None:
            raise ActionFailed("this operator cannot say where typed text will go, so it is given no secret")
        if aim.origin not in origins:
            where = f"this field belongs to {aim.origin}" if aim.origin else "no field of a web page has the focus"
            raise ActionFailed(f"this secret may be typed only on {', '.join(origins)}, and {where}")

    def _fill(self, action: Operation) -> Operation:
        match action:
            case Type(text=template):
                used = [self.secrets[name] for name in names_in(template) if name in self.secrets]
                allowed = [set(secret.origins or [self._first_origin]) for secret in used]
                text = self._text(template, secrets=True)
                if not template.endswith("\n"):  # a newline at the end of a value must not press Enter
                    text = text.rstrip("\r\n")
                origins = tuple(sorted(set.intersection(*allowed))) if used else None
                dates = "locale" if names_in(template) else action.dates
                return action.model_copy(update={"text": text, "origins": origins, "dates": dates})
            case Navigate(url=str(url)) | NewTab(url=str(url)):
                try:
                    address = self._text(url)
                    if isinstance(self.operator, Addressing):
                        address = self.operator.absolute(address)
                    self.redactor.hide_sign_in(address)
                    return action.model_copy(update={"url": web_address(address)})
                except ValueError as error:
                    raise ActionFailed(str(error)) from None
            case Select(option=option, keeps=keeps):
                return action.model_copy(update={"option": self._text(option), "keeps": tuple(map(self._text, keeps))})
            case AnswerDialog(text=str(text)) | Find(text=text):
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
        used = {name: self._value_of(name) for name in names_in(template) if name in self.secrets}
        return fill(template, {**self.variables, **used})

    def _value_of(self, name: str) -> str:
        secret = self.secrets[name]
        value = secret.codes().now() if secret.totp else secret.value
        self.redactor.hide(value, placeholder(name))
        return value


@dataclass
class RedactedReader:
    reader: PageReader
    redactor: Redactor

    async def find(self, text: str = "", role: str = "", near: str = "") -> list[Element]:
        return self.redactor.for_model(await self.reader.find(text, role, near))

    async def resolve(self, target: Target) -> Element:
        return self.redactor.for_model(await self.reader.resolve(target))

    async def text(self, *, entries: bool = True) -> str:
        return self.redactor.for_model(await self.reader.text(entries=entries))

    async def wait_for_change(self, seconds: float) -> bool:
        return await self.reader.wait_for_change(seconds)
