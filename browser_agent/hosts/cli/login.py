"""`browser-agent login`."""

from __future__ import annotations

import json
from pathlib import Path

from browser_agent.core.errors import RecordError, SettingsError
from browser_agent.core.files import write_atomically
from browser_agent.operators.browser.from_settings import open_browser
from browser_agent.settings import Settings

from .terminal import NOT_FINISHED, ask, say


async def log_in(settings: Settings, url: str) -> int:
    file = settings.storage_state or Path("storage-state.json")
    if not file.parent.is_dir():
        raise SettingsError(f"The folder of {file} does not exist.")
    headed = settings.headed or "headed" not in settings.model_fields_set
    resumed = file if file.exists() and not (settings.cdp or settings.profile) else None
    async with open_browser(settings.model_copy(update={"headed": headed, "storage_state": resumed}), url) as browser:
        state = await browser.state_after_sign_in(ask("Sign in, then press Enter here or close the tab."))
    if not (state["cookies"] or state["origins"]):
        say(("The site stored nothing, so there is no sign-in to save.", "red"))
        return NOT_FINISHED
    try:
        write_atomically(file, json.dumps(state))
    except OSError as error:
        raise RecordError.of(error, str(file)) from None
    say(f"Saved. It is as good as a password: keep it out of git. Use it with --storage-state {file}")
    return 0
