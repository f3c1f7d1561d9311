import contextlib

import pytest
from support import field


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
