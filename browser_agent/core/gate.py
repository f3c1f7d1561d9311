"""The one gate. Every action from every host is checked here before it happens, and redacted after."""

from __future__ import annotations

import inspect
import json
from collections import ChainMap
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar

from .actions import CallTool, Note, Operation, Read, Type, Wait
from .addresses import origin_of
from .capabilities import Aim, Aiming, Downloading, Lifecycle, Lingering, Picturing, Scope, screen_of
from .errors import ActionFailed, SettingsError, TargetError
from .filling import Filler
from .placeholders import PLACEHOLDER, Secret
from .protocols import Operator
from .redactor import map_text
from .results import Download, Observation, Outcome, Screenshot, View
from .studying import Study
from .targets import Target
from .text import quote
from .toolbox import Toolbox, ToolSet

T = TypeVar("T")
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
        self.study = Study(operator, scope.redactor)
        self.reader = self.study.reader
        self._aiming = operator if isinstance(operator, Aiming) else None
        self._confirm = confirm
        self._ready = ready
        self._filler = Filler(operator, scope.redactor, secrets, self.variables)

    async def begin(self) -> None:
        """Tells the operator of the scope. A run calls `open`, which also checks its secrets."""
        if isinstance(self.operator, Lifecycle):
            start = await self.operator.begin(self.scope)
            self.redactor.hide_sign_in(start)
            self._filler.first_origin = self._filler.first_origin or origin_of(start)

    async def open(self) -> None:
        await self.begin()
        for name, secret in self.secrets.items():
            if not secret.origins and screen_of(self.operator) in ("desktop", "phone"):
                raise SettingsError(
                    f"Say where the secret {name} may be typed: --secret {name}@app:NAME, {name}@window:TITLE or "
                    f'{name}@vnc://HOST:PORT. In Python: Secret(value, origins=["app:NAME"]).'
                )
            if not (secret.origins or self._filler.first_origin):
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

    async def late_refusal(self) -> str:
        return (
            self.redactor.for_model(await self.operator.late_refusal()) if isinstance(self.operator, Lingering) else ""
        )

    async def survey(self, limit: int) -> list[Screenshot]:
        """The whole page if the operator can picture it, else what is in view. The operator masks the pixels."""
        if isinstance(self.operator, Picturing):
            return await self.operator.survey(limit)
        screenshot = (await self.observe(View())).screenshot
        return [screenshot] if screenshot else []

    async def aim(self, action: Operation) -> Aim:
        return await self._aiming.aim(action) if self._aiming else Aim()

    async def perform(self, action: Operation, on_aimed: Callable[[], Awaitable[None]] | None = None) -> Outcome:
        """`on_aimed` is awaited once the target is in view, just before the input is sent."""
        try:
            if isinstance(action, Note):
                return self.study.note(action)
            if isinstance(action, Read) and Read in self.operator.actions:
                return await self.study.read(action)
            if isinstance(action, CallTool):
                return self.redactor.for_model(await self._call_tool(action))
            filled, aim = await self._clear(action)
            if on_aimed:
                await on_aimed()
            outcome = await (aim.carry_out() if aim.carry_out else self.operator.execute(filled))
            if isinstance(filled, Type) and filled.origins:
                self.redactor.hide_as_rewritten(filled.text, outcome.effect.value or "")
            if self.toolbox.sets and outcome.effect.download:
                outcome = outcome.model_copy(update={"kept": self.toolbox.keep_download(outcome.effect.download)})
        except ActionFailed as error:
            message = f"{'Failed' if error.sent else 'Not done'}: {error}."
            outcome = Outcome(message=message, ok=False, sent=error.sent, target_lost=isinstance(error, TargetError))
        return self.redactor.for_model(outcome)

    async def _call_tool(self, action: CallTool) -> Outcome:
        self.toolbox.named(action.name)
        if action.keep_as in (*self.secrets, *self.given_variables):
            raise ActionFailed(f"{action.keep_as} is declared already, so the result cannot be kept as that")
        filled = action.model_copy(update={"arguments": map_text(action.arguments, self._filler.text, ours=False)})
        if self.redactor.holds_private_text((filled, json.dumps(filled.arguments, ensure_ascii=False))):
            raise ActionFailed("a tool is never given a secret")
        await self._ask_permission(filled, Aim())
        if isinstance(self.operator, Downloading):
            await self.operator.await_downloads()
        if self._ready:
            await self._ready()
        return await self.toolbox.call(filled)

    async def _clear(self, action: Operation) -> tuple[Operation, Aim]:
        if type(action) not in self.operator.actions:
            raise ActionFailed(f"{action.kind} is not available here")
        await self._filler.await_lasting_code(action)
        filled = self._filler.filled(action)
        aim = await self._aim_safely(action, filled)
        asked = await self._ask_permission(action, aim)
        paused = self._ready is not None and await self._ready()
        if asked or paused:
            filled = self._filler.filled(action)  # people take their time, and pages and one-time codes move on
            aim = await self._aim_safely(action, filled)
        return filled, aim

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
        if {aim.origin, *aim.places}.isdisjoint(origins):
            where = f"this field belongs to {aim.origin}" if aim.origin else "no field of a web page has the focus"
            where = f"the keys would go to {' or '.join(map(quote, aim.places))}" if aim.places else where
            raise ActionFailed(f"this secret may be typed only on {', '.join(origins)}, and {where}")
