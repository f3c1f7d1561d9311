"""Finds an installed browser for when Playwright's own has not been downloaded."""

import os
import shutil

INSTALL_HINT = "Install one with: python -m playwright install --with-deps chromium"
_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
# Playwright's own choice when there is no window. A context costs it a quarter of the full browser's processor time.
_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PROGRAMS = (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe")


def installed_browser(*, headless: bool = False) -> str | None:
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    candidates = [
        *(_HEADLESS_SHELLS if headless else ()),
        *_COMMANDS,
        *(f"/Applications/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS),
        *(os.path.join(root, program) for root in roots for program in _WINDOWS_PROGRAMS),
    ]
    return next(filter(None, map(shutil.which, candidates)), None)
