"""Waiting for a page's text."""

from browser_agent.core.capabilities import PageReader
from browser_agent.core.control import await_change, run_clock
from browser_agent.core.seeing import shows

SECONDS = 5.0


async def await_text(reader: PageReader, text: str) -> bool:
    """Whether the page came to show `text` in time.

    Text inside fields is ignored, since the agent may have typed it.
    """
    deadline = run_clock() + SECONDS
    while not shows(await reader.text(entries=False), text):
        if run_clock() >= deadline:
            return False
        await await_change(reader, 0.25)
    return True
