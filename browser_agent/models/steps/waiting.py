"""Waiting for a page's text."""

from browser_agent.core.capabilities import PageReader
from browser_agent.core.control import await_change, run_clock
from browser_agent.core.seeing import shows

SECONDS = 5.0


async def await_text(reader: PageReader, text: str, *, present: bool, seconds: float | None = None) -> bool:
    """Whether the page came to show `text`, or no longer to show it, in time.

    Text inside fields is ignored, since the agent may have typed it.
    """
    deadline = run_clock() + (SECONDS if seconds is None else seconds)
    while shows(await reader.text(entries=False), text) != present:
        if run_clock() >= deadline:
            return False
        await await_change(reader, 0.25)
    return True
