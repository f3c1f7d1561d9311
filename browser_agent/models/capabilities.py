"""What a model can offer beyond `begin`. Code asks for these, and never for a model's class."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from browser_agent.core.protocols import Brief
from browser_agent.core.results import Screenshot
from browser_agent.core.targets import Element

from .api.channel import Channel
from .images import Size
from .steps.grammar import Instruction


@runtime_checkable
class Answering(Protocol):
    """Answers free questions, which `extract`, `expect` and planning need."""

    def open_channel(self) -> Channel: ...

    def image_size(self, screenshot: Screenshot, share: float = 1) -> Size:
        """The size at which to send it."""


@runtime_checkable
class FollowsSteps(Protocol):
    """Does what the task spells out, at no cost. So it needs no recording, and cannot take over halfway."""

    def steps(self, task: str) -> list[Instruction]:
        """Raises `SettingsError` if any part of the task is not a step."""

    async def locate(self, brief: Brief) -> Element:
        """The element that the brief's task describes. Raises `TargetError`."""


@runtime_checkable
class ChecksTools(Protocol):
    """May be unable to call tools. Any other model is taken to be able."""

    def check_that_it_calls_tools(self) -> None:
        """Raises `SettingsError` if it does not."""
