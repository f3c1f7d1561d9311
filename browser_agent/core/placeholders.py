r"""`{{name}}` stands for a secret or a variable. `\{{` is two literal braces."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyotp

from .addresses import place_for_secrets
from .errors import SettingsError

_NAME = r"\w(?:[\w .#/()-]*[\w.#)])?"
PLACEHOLDER = re.compile(rf"\\\{{\{{|\{{\{{ *({_NAME}) *\}}\}}")
_KEPT = re.compile(r'\bcall (?:"[^"]*"|[^";\n])*? as (\w+)', re.IGNORECASE)


@dataclass(frozen=True)
class Secret:
    """A value that is typed only into pages of `origins`; by default, the origin of the run's first page.

    On a desktop or a phone, an origin is app:NAME, window:TITLE or vnc://HOST:PORT, and there is no default.
    """

    value: str = field(repr=False)
    origins: Sequence[str] = ()
    totp: bool = False
    """The value is the seed of one-time codes, or its otpauth:// address, and the current code is typed."""

    def codes(self) -> pyotp.TOTP:
        """Raises ValueError."""
        text = "".join(self.value.split())
        codes = pyotp.parse_uri(self.value.strip()) if text.startswith("otpauth:") else pyotp.TOTP(text)
        if not isinstance(codes, pyotp.TOTP):
            raise ValueError("it counts uses, not time")
        codes.now()
        return codes


def names_in(template: str) -> list[str]:
    return list(dict.fromkeys(name for name in PLACEHOLDER.findall(template) if name))


def names_to_give(task: str, more: str = "") -> list[str]:
    """Not those that a step such as `call find_customer as customer` sets."""
    kept = _KEPT.findall(task)
    return [name for name in names_in(f"{task} {more}") if name.partition(".")[0] not in kept]


def fill(template: str, values: Mapping[str, str]) -> str:
    """One pass, so that a value is never read as a placeholder. Names without a value stay."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]) if found[1] else "{{", template)


def escape(text: str) -> str:
    return text.replace("{{", "\\{{")


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def is_name(name: str) -> bool:
    return re.fullmatch(_NAME, name) is not None


def declare_secrets(secrets: Mapping[str, str | Secret]) -> dict[str, Secret]:
    declared = {}
    for name, given in secrets.items():
        secret = given if isinstance(given, Secret) else Secret(given)
        if not isinstance(secret.value, str) or not secret.value.strip():
            raise SettingsError(f"The secret {name} has no value. Give it one, as text.")
        origins = [secret.origins] if isinstance(secret.origins, str) else secret.origins
        try:
            if secret.totp:
                secret.codes()
        except ValueError:
            raise SettingsError(
                f"The secret {name} is not a TOTP seed in base32, or an otpauth://totp address."
            ) from None
        try:
            declared[name] = replace(secret, origins=tuple(map(place_for_secrets, origins)))
        except ValueError as error:
            raise SettingsError(f"An origin of the secret {name} is wrong: {error}.") from None
    return declared


def check_names(task: str, secrets: Mapping[str, Secret], variables: Mapping[str, str]) -> None:
    for name in (*secrets, *variables):
        if not is_name(name):
            raise SettingsError(f"{name!r} cannot name a secret or a variable. Use letters, digits and underscores.")
        if name in secrets and name in variables:
            raise SettingsError(f"{name} is declared twice, as a secret and as a variable.")
    for name in names_to_give(task):
        if name not in secrets and name not in variables:
            raise SettingsError(
                f"The task uses {placeholder(name)}, which is not a declared secret or variable. "
                "Declare it, or write \\{{ for literal braces."
            )
