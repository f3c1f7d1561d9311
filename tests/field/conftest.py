import contextlib
from collections import Counter, defaultdict

import pytest
from support import field


def pytest_addoption(parser):
    parser.addoption("--every", type=int, default=1, metavar="N", help="Of each sweep, run only every Nth case.")


def pytest_collection_modifyitems(config, items):
    sweeps = [item for item in items if item.get_closest_marker("sweep")]
    left_out = [item for at, item in enumerate(sweeps) if at % config.getoption("every", 1)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session")
def started():
    """Starts an application when it is first asked for, once for all tests of a worker."""
    running = {}

    def get(name):
        if name not in running:
            running[name] = stack.enter_context(field.Widgets() if name == "widgets" else getattr(field, name)())
        return running[name]

    with contextlib.ExitStack() as stack:
        yield get


@pytest.fixture
def widgets(started, page, operator):
    def show(name):
        page.goto(f"{started('widgets').url}/{name}")
        page.wait_for_function("window.state || (window.held && !window.tinymce && location.pathname != '/editors')")

    return show


@pytest.fixture
def tally(record_property):
    """Counts that are added up over all tests, and printed at the end."""
    return lambda subject, counts: record_property(f"tally of {subject}", dict(counts))


def pytest_terminal_summary(terminalreporter):
    totals = defaultdict(Counter)
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for subject, counts in report.user_properties:
            totals[subject].update(counts)
    for subject, counts in totals.items():
        terminalreporter.section(subject)
        for name, count in sorted(counts.items()):
            terminalreporter.line(f"{count:6} {name}")
