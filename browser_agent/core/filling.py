"""Puts the values of variables and secrets into an action, at the last moment."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass

from .actions import AnswerDialog, Find, Navigate, NewTab, OpenApp, Operation, Select, Type, Upload
from .addresses import web_address
from .capabilities import Addressing
from .errors import ActionFailed
from .placeholders import Secret, fill, names_in, placeholder
from .protocols import Operator
from .redactor import Redactor

_CODE_SECONDS = 3


@dataclass
class Filler:
    operator: Operator
    redactor: Redactor
    secrets: Mapping[str, Secret]
    variables: Mapping[str, str]
    first_origin: str = ""

    async def await_lasting_code(self, action: Operation) -> None:
        """A one-time code must still be good when its form is sent."""
        for name in names_in(action.text) if isinstance(action, Type) else ():
            if (secret := self.secrets.get(name)) and secret.totp:
                left = -time.time() % secret.codes().interval
                await asyncio.sleep(left if left < _CODE_SECONDS else 0)

    def filled(self, action: Operation) -> Operation:
        match action:
            case Type(text=template):
                used = [self.secrets[name] for name in names_in(template) if name in self.secrets]
                allowed = [set(secret.origins or [self.first_origin]) for secret in used]
                text = self.text(template, secrets=True)
                if not template.endswith("\n"):  # a newline at the end of a value must not press Enter
                    text = text.rstrip("\r\n")
                origins = tuple(sorted(set.intersection(*allowed))) if used else None
                dates = "locale" if names_in(template) else action.dates
                return action.model_copy(update={"text": text, "origins": origins, "dates": dates})
            case Navigate(url=str(url)) | NewTab(url=str(url)):
                try:
                    address = self.text(url)
                    if isinstance(self.operator, Addressing):
                        address = self.operator.absolute(address)
                    self.redactor.hide_sign_in(address)
                    return action.model_copy(update={"url": web_address(address)})
                except ValueError as error:
                    raise ActionFailed(str(error)) from None
            case Select(option=option, keeps=keeps):
                return action.model_copy(update={"option": self.text(option), "keeps": tuple(map(self.text, keeps))})
            case AnswerDialog(text=str(text)) | Find(text=text) | OpenApp(text=text):
                return action.model_copy(update={"text": self.text(text)})
            case Upload(files=files):
                return action.model_copy(update={"files": tuple(map(self.text, files))})
        return action

    def text(self, template: str, *, secrets: bool = False) -> str:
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
