"""Which program to launch: Playwright's own build, or else an installed browser."""

import os
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

NAMES = {"chromium": "Chromium", "firefox": "Firefox", "webkit": "WebKit"}
_STOCK_FIREFOX = {
    "channel": "moz-firefox",  # driven over WebDriver BiDi
    "firefox_user_prefs": {
        # Or no click reaches a frame from another site. With remote.events.async.mouse.enabled it does, but then
        # a click is lost where the viewport is larger than the real window.
        "fission.autostart": False,
        "browser.sessionhistory.max_total_viewers": 0,  # Playwright misses a page that comes back from that cache
    },
}
_COMMANDS = {
    "chromium": ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser"),
    "firefox": ("firefox", "firefox-esr"),
}
# Playwright's own choice when there is no window. A context costs it a quarter of the full browser's processor time.
_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_MAC_APPS = {
    "chromium": [f"{app}.app/Contents/MacOS/{app}" for app in ("Google Chrome", "Microsoft Edge", "Chromium")],
    "firefox": ["Firefox.app/Contents/MacOS/firefox"],
}
_WINDOWS_PROGRAMS = {
    "chromium": (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe"),
    "firefox": (r"Mozilla Firefox\firefox.exe",),
}


def install_hint(name: str = "chromium") -> str:
    return f"Install one with: python -m playwright install --with-deps {name}"


def installed_browser(name: str = "chromium", *, headless: bool = False) -> str | None:
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    candidates = [
        *(_HEADLESS_SHELLS if headless and name == "chromium" else ()),
        *_COMMANDS.get(name, ()),
        *(f"/Applications/{app}" for app in _MAC_APPS.get(name, ())),
        *(os.path.join(root, program) for root in roots for program in _WINDOWS_PROGRAMS.get(name, ())),
    ]
    return next(filter(None, map(shutil.which, candidates)), None)


def program_for(name: str, own_build: str, *, headless: bool, given: str | None = None) -> dict[str, Any]:
    """The arguments of Playwright's `launch` that choose it. `own_build` is where Playwright keeps its own."""
    # Checked first, since a launch that fails leaves its temporary profile behind.
    program = given or (None if Path(own_build).exists() else installed_browser(name, headless=headless))
    if program is None:
        return {}
    is_stock_firefox = name == "firefox" and not Path(program).resolve().with_name("playwright.cfg").exists()
    is_stock_firefox &= "ms-playwright" not in Path(program).parts
    return {"executable_path": program, **(_STOCK_FIREFOX if is_stock_firefox else {})}


def too_new_for_stock_firefox() -> str:
    """From 1.65 on, Playwright opens a context with a command that Firefox does not know."""
    return (
        f"Playwright {version('playwright')} cannot drive the Firefox that is installed here. Either get its own "
        "build, with: python -m playwright install --with-deps firefox\n"
        "or keep to the last Playwright that can, with: pip install 'playwright<1.65'"
    )
