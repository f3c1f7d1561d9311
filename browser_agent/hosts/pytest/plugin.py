"""The `gui_agent` and `fixture_site` fixtures. Loaded by every pytest run, so it imports nothing heavy up front."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from .keys import FAILED, LAUNCH_ARGUMENTS, OUTPUT, REDACTORS, REPLAY_PROPERTY, REPORT_PROPERTY

if TYPE_CHECKING:
    from browser_agent.core.protocols import Model
    from fixtures_site import FixtureSite


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("browser-agent").addoption(
        "--agent-replay",
        choices=("auto", "strict", "record", "off"),
        help="auto replays, heals and records; strict only replays (the default when CI is set); record starts anew.",
    )


def pytest_configure(config: pytest.Config) -> None:
    is_async = any(
        getattr(plugin, "__name__", "").startswith("pytest_playwright_asyncio")
        for plugin in config.pluginmanager.get_plugins()
    )
    config.pluginmanager.import_plugin(f"{__package__}.{'async_fixture' if is_async else 'fixture'}")


@pytest.fixture
def fixture_site() -> Iterator[FixtureSite]:
    """The bundled shop and back office, fresh for each test."""
    from fixtures_site import FixtureSite

    with FixtureSite() as site:
        yield site


@pytest.fixture
def gui_agent_model() -> Model | None:
    """Override to choose the model. None means the one in the settings, or else the built-in one."""
    return None


@pytest.fixture
def gui_agent_args() -> dict[str, Any]:
    """Override to pass options to the agent and its operator, such as `secrets` or `allow`."""
    return {}


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    names = getattr(item, "fixturenames", ())
    if "gui_agent" in names and "gui_agent_model" in names and not hasattr(item.config.option, "tracing"):
        from browser_agent.core.errors import missing_extra

        pytest.fail(str(missing_extra("gui_agent", "pytest")), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
) -> Generator[None, Any, Any]:
    # Overriding browser_type_launch_args would depend on the order of plugins, and touch runs that do not use us.
    if fixturedef.argname == "launch_browser" and _uses_agent(request.session):
        _fall_back_to_installed_browser(request)
    return (yield)


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outside pytest-playwright's, which puts the traces in place
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and _uses_agent(item.session) and "setMediaFeaturesOverride" in report.longreprtext:
        from browser_agent.operators.browser.launch.discovery import too_new_for_stock_firefox

        report.longrepr = too_new_for_stock_firefox()
    if report.when == "teardown" and OUTPUT in item.stash:
        from .traces import scrub

        for trace in item.stash[OUTPUT].glob("trace*.zip"):
            scrub(trace, item.stash[REDACTORS][-1])
    if report.failed:
        item.stash[FAILED] = True
        # pytest prints each frame's arguments, and a page's address or a call's options may hold a secret.
        for redactor in item.stash.get(REDACTORS, []):
            if (hidden := redactor.for_output(report.longreprtext)) != report.longreprtext:
                report.longrepr = hidden
            report.sections = redactor.for_output(report.sections)
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    # Properties of the teardown report reach the controlling process under xdist.
    reports = [
        each for group in terminalreporter.stats.values() for each in group if getattr(each, "when", "") == "teardown"
    ]
    properties: list[tuple[str, str, Any]] = [(each.nodeid, *pair) for each in reports for pair in each.user_properties]
    replays = {test: value for test, name, value in properties if name == REPLAY_PROPERTY}
    if not replays:
        return
    verdicts = [verdict for verdict, _ in replays.values()]
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in ("replayed", "healed", "recorded"))
    terminalreporter.section("browser-agent")
    terminalreporter.line(f"{counts}; {sum(calls for _, calls in replays.values())} model calls")
    for test in (test for test, (verdict, _) in replays.items() if verdict == "healed"):
        terminalreporter.line(f"Healed {test}: review the change to its recording.", yellow=True)
    for test, name, value in properties:
        if name == REPORT_PROPERTY:
            terminalreporter.line(f"Report of {test}: {value}")


def _uses_agent(session: pytest.Session) -> bool:
    return any("gui_agent" in getattr(item, "fixturenames", ()) for item in session.items)


def _fall_back_to_installed_browser(request: pytest.FixtureRequest) -> None:
    from browser_agent.operators.browser.launch.discovery import program_for
    from browser_agent.settings import load_settings

    arguments, kind = request.getfixturevalue("browser_type_launch_args"), request.getfixturevalue("browser_type")
    for name in request.config.stash.get(LAUNCH_ARGUMENTS, ()):  # all browsers of a run share the one mapping
        arguments.pop(name, None)
    request.config.stash[LAUNCH_ARGUMENTS] = []
    chosen = arguments.get("executable_path") or arguments.get("channel") or request.getfixturevalue("connect_options")
    if not chosen:
        settings = load_settings()
        given = settings.executable if kind.name == (settings.browser or "chromium") else None
        headless = arguments.get("headless", True)
        program = program_for(kind.name, kind.executable_path, headless=headless, given=str(given) if given else None)
        request.config.stash[LAUNCH_ARGUMENTS] = added = [name for name in program if arguments.get(name) is None]
        arguments |= {name: program[name] for name in added}
