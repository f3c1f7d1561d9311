"""Makes sure that there is a browser: one already here, else Playwright's download, else Debian's package."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

from browser_agent.operators.browser.launch.discovery import install_hint, installed_browser


def have_browser() -> bool:
    if installed_browser():
        return True
    with sync_playwright() as playwright:
        return os.path.exists(playwright.chromium.executable_path)


def succeeds(*command: str) -> bool:
    print("+", *command, flush=True)
    return subprocess.run(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}).returncode == 0


def install() -> bool:
    playwright, has_apt = (sys.executable, "-m", "playwright"), shutil.which("apt-get")
    if succeeds(*playwright, "install", "chromium"):
        return not has_apt or succeeds(*playwright, "install-deps", "chromium")
    if not has_apt:
        return False
    apt = ("apt-get",) if os.geteuid() == 0 else ("sudo", "apt-get")
    succeeds(*apt, "update", "-qq")
    packages = ("chromium", "chromium-headless-shell", "fonts-dejavu-core", "fonts-liberation")
    return succeeds(*apt, "install", "-y", "-qq", "--no-install-recommends", *packages)


if not (have_browser() or install()):
    sys.exit(f"No browser could be installed. {install_hint()}")
