import pytest
from support.desktops import Desktop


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
