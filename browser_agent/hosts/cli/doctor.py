"""`browser-agent doctor`."""

from __future__ import annotations

from browser_agent.hosts.doctor import examine
from browser_agent.settings import Settings

from .terminal import NOT_FINISHED, data


async def run_doctor(settings: Settings) -> int:
    healthy = True
    async for check in examine(settings):
        data(f"{'✓' if check.ok else '✗'} {check.name}: " + check.detail.replace("\n", "\n  "))
        healthy &= check.ok
    return 0 if healthy else NOT_FINISHED
