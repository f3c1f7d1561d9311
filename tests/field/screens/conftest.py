import pytest
from support.desktops import Desktop

from browser_agent import GUIAgent


@pytest.fixture(params=["local", "vnc"])
def is_vnc(request):
    return request.param == "vnc"


@pytest.fixture
def desktop(is_vnc, tmp_path):
    with Desktop(tmp_path / "home", vnc=is_vnc) as started:
        yield started


@pytest.fixture
def bare(is_vnc, tmp_path):
    """With no window manager."""
    with Desktop(tmp_path / "home", vnc=is_vnc, managed=False) as started:
        yield started


@pytest.fixture
def remote(tmp_path):
    """Over VNC, where nothing but pixels tells of windows. It has an `agent`."""
    with Desktop(tmp_path / "home", vnc=True) as started, started.operator() as started.screen:
        started.agent = GUIAgent(started.screen)
        yield started
