import os
import signal
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browsers import browser_path, separate_chromium
from support.endpoint import Endpoint
from support.web import Web

from browser_agent import BrowserOperator, GUIAgent, RunFailed, ScriptedModel
from browser_agent.operators.browser.engines.portable import Portable
from browser_agent.operators.browser.launch import connection
from browser_agent.operators.browser.launch.discovery import program_for


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings, or writes into the checkout."""
    for name in list(os.environ):
        if name.startswith(("BROWSER_AGENT_", "OPENAI_", "BROWSERBASE_")) or name == "CI":
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, browser_type):
    return browser_type_launch_args | program_for(browser_type.name, browser_type.executable_path, headless=True)


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, and all that the tests start would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--portable", action="store_true", help="Drive Chromium with the engine of Firefox and WebKit.")


@pytest.fixture(autouse=True)
def engine(request, monkeypatch):
    """Skips what is marked as needing CDP, where there is none."""
    is_portable = request.config.getoption("portable")
    if is_portable:
        monkeypatch.setattr(connection, "Chromium", Portable)
    has_cdp = not is_portable and request.config.getoption("browser") in ([], ["chromium"])
    if not has_cdp and (request.node.get_closest_marker("cdp") or "chromium" in request.fixturenames):
        pytest.skip("it needs CDP")
    return "chromium" if has_cdp else "portable"


@pytest.fixture
def short_folder():
    """For TMPDIR. Chromium puts a socket there, and a socket's path cannot be as long as tmp_path."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server


@pytest.fixture
def chromium(browser_type, tmp_path):
    """A Chromium that we did not launch, with a debugging port."""
    with separate_chromium(browser_path(browser_type.executable_path), tmp_path) as started:
        yield started


@pytest.fixture
def operator(page):
    with BrowserOperator(page) as operator:
        yield operator


@pytest.fixture
def show(web, page, operator):
    """Opens a page of HTML, with other pages beside it."""

    def show(html, **others):
        web.pages |= {"/": html, **{f"/{name}": text for name, text in others.items()}}
        page.goto(web.url)

    return show


@pytest.fixture
def play(operator):
    """Runs moves to any ending. Returns the model, with the result on it."""

    def play(*moves, marks=False, **options):
        model = ScriptedModel(moves, marks=marks)
        try:
            model.result = GUIAgent(operator, model).run("Do it.", **options)
        except RunFailed as failure:
            model.result = failure.result
        return model

    return play


@pytest.fixture
def steps(operator):
    return lambda task, **options: GUIAgent(operator).run(task, **options)


@pytest.fixture(autouse=True)
def patient_assertions():
    expect.set_options(timeout=30_000)
