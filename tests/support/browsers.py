"""Browsers, commands and threads that tests start for themselves."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

from browser_agent.operators.browser.launch.discovery import installed_browser

from .forked import python
from .web import eventually

COMMAND = (sys.executable, "-m", "browser_agent")


def browser_path(downloaded):
    """The full browser, as a person would run it."""
    return downloaded if os.path.exists(downloaded) else installed_browser()


def headless_path(downloaded):
    """The browser that the product would launch. None leaves the choice to Playwright."""
    return None if os.path.exists(downloaded) else installed_browser(headless=True)


def in_own_thread(work):
    """pytest-playwright keeps an event loop running in the main thread, so a test that needs its own moves out."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: asyncio.run(work) if asyncio.iscoroutine(work) else work()).result()


def cli(*words, **environment):
    return python("-m", "browser_agent", *words, **environment)


def start_cli(*words, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return psutil.Popen([*COMMAND, *map(str, words)], text=True, **pipes | options)


def alive(processes):
    def running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if running(process)]


@dataclass
class Chromium:
    process: psutil.Popen
    url: str
    socket_url: str
    downloads: Path

    def tabs(self):
        return [target for target in self.ask("list") if target["type"] == "page"]

    def open(self, url):
        tab = self.ask(f"new?{url}", "PUT")
        assert eventually(
            lambda: any(
                each["id"] == tab["id"] and each["url"].startswith(url) and each["title"] for each in self.tabs()
            )
        )
        return tab

    def ask(self, path, method="GET"):
        with urllib.request.urlopen(urllib.request.Request(f"{self.url}/json/{path}", method=method)) as response:
            text = response.read().decode()
        return json.loads(text) if text.startswith(("{", "[")) else text

    def kill(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [self.process, *self.process.children(recursive=True)]
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()


@contextlib.contextmanager
def separate_chromium(executable, folder, *flags):
    profile, downloads = folder / "owner-profile", folder / "owner-downloads"
    (profile / "Default").mkdir(parents=True)
    (profile / "Default/Preferences").write_text(json.dumps({"download": {"default_directory": str(downloads)}}))
    quiet = [
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-gpu",
    ]
    command = [
        executable,
        "--headless",
        "--remote-debugging-port=0",
        f"--user-data-dir={profile}",
        "--window-size=1000,800",
        *quiet,
        *flags,
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    process = psutil.Popen([*command, "about:blank"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    started = Chromium(process, "", "", downloads)
    try:
        announcement = profile / "DevToolsActivePort"
        assert eventually(lambda: announcement.exists() and "\n" in announcement.read_text(), 30)
        port, path = announcement.read_text().split()
        started.url, started.socket_url = f"http://127.0.0.1:{port}", f"ws://127.0.0.1:{port}{path}"
        assert eventually(started.tabs)
        yield started
    finally:
        started.kill()
