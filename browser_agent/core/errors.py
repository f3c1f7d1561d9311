"""Every error that the package raises on purpose.

BrowserAgentError
├── SettingsError      wrong usage or settings; nothing was done
│   └── UnknownOption      also a TypeError, as for any unexpected keyword
├── BrowserError       the browser cannot be started, reached or used
│   └── ScreenshotError    worth another try
├── ModelError         the endpoint or the model cannot go on
├── SearchError        a search engine refused, or could not be reached
├── RecordError        something of ours cannot be written to disk
├── ActionFailed       one action did not work; the model is told
│   └── TargetError        its target is missing, ambiguous or covered
├── EndRun             raised by a model to end the run with a status
└── RunFailed          a run ended unfinished; carries the Result, and is defined beside it
"""

from __future__ import annotations

import errno
from typing import Literal

Status = Literal["finished", "needs_user", "stopped", "max_steps", "timed_out", "stuck", "rejected", "error"]


class BrowserAgentError(Exception):
    """The base of this package's errors."""


class SettingsError(BrowserAgentError, ValueError):
    """Wrong usage or settings."""


class UnknownOption(SettingsError, TypeError):
    """A keyword that the entry point does not use."""


class BrowserError(BrowserAgentError):
    """The browser cannot be started, reached or used."""


class ScreenshotError(BrowserError):
    """One look at the screen failed. The next may work."""


class ModelError(BrowserAgentError):
    """The endpoint or the model cannot go on."""


class SearchError(BrowserAgentError):
    """A search engine refused, or could not be reached."""


class RecordError(BrowserAgentError):
    """Something of ours cannot be written to disk."""

    @classmethod
    def of(cls, error: OSError, what: str) -> RecordError:
        cause = "the disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror
        return cls(f"{what} cannot be written: {cause}.")


class ActionFailed(BrowserAgentError):
    """One action did not work. `sent` says whether any of its input may have reached the page."""

    def __init__(self, message: str, *, sent: bool = False) -> None:
        super().__init__(message)
        self.sent = sent


class TargetError(ActionFailed):
    """A target is missing, ambiguous or covered, so nothing was sent."""


class EndRun(BrowserAgentError):
    """Ends the run unfinished, with this status and reason."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status: Status = status


def missing_extra(feature: str, extra: str) -> SettingsError:
    return SettingsError(f'{feature} needs the "{extra}" extra. In a clone, run: pip install ".[{extra}]"')
