"""Fields of Tk and GTK, and a terminal, judged by what the programs print."""

import subprocess
from pathlib import Path

import pytest
from support.desktops import Desktop

from browser_agent import GUIAgent, RunFailed, Secret

FORM = """
foreach name {Note Amount Account} {grid [label .l$name -text $name] [entry .e$name -width 24] -padx 8 -pady 8}
.eNote insert 0 old; .eAccount insert 0 DE
.eAmount configure -validate key -vcmd {string is digit %P}
.eAccount configure -state readonly -readonlybackground white
grid [button .b -text Submit -command {puts [.eNote get]; exit}]
"""


@pytest.fixture
def desktop(tmp_path):
    with Desktop(tmp_path / "home", vnc=True) as started, started.operator() as screen:
        started.agent = GUIAgent(screen)
        yield started


def test_a_field_is_replaced_and_one_that_takes_something_else_fails(desktop):
    (desktop.home / "form.tcl").write_text(FORM)
    form = desktop.start("wish", "form.tcl", stdout=subprocess.PIPE)
    with pytest.raises(RunFailed, match='now holds "1250"'):
        desktop.agent.run('wait for "Submit"; type "-12.50" into Amount')
    with pytest.raises(RunFailed, match="nothing changed"):
        desktop.agent.run('type "{{PIN}}" into Account', secrets={"PIN": Secret("k3ttle-7", [desktop.address])})
    desktop.agent.run('type "new" into Note; click Submit')
    assert form.stdout.read() == b"new\n"


@pytest.mark.parametrize(
    "looks", [{}, {"GDK_SCALE": "2", "GTK_THEME": "Adwaita:dark"}], ids=["plain", "large and dark"]
)
def test_a_form_of_gtk(desktop, looks):
    desktop.environment |= looks
    form = desktop.start("zenity", "--forms", "--add-entry=City", "--add-entry=Email", stdout=subprocess.PIPE)
    desktop.agent.run(
        'wait for "Cancel"; type "Rome" into City; check that City is "Rome"; type "ann@example.com" into Email; click OK'
    )
    assert form.stdout.read() == b"Rome|ann@example.com\n"


def test_a_terminal(desktop):
    desktop.open("xterm", "-e", "sh")
    desktop.agent.run('type "seq 40 42"; press Enter; wait for "41"')
    with pytest.raises(RunFailed, match="No such file"):
        desktop.agent.run('type "cat nothing"; press Enter')
    secrets = {"KEY": Secret("Zebra7Kettle9Mug", [desktop.address])}
    result = desktop.agent.run(
        f'type ": {"the quick brown fox jumps over the lazy dog and then it runs home: ":68}{{{{KEY}}}}"; press Enter',
        secrets=secrets,
        record="runs",
    )
    stored = Path(result.record, "run.jsonl").read_text()
    assert "Zebra" not in stored and "9Mug" not in stored
    screen = desktop.agent._browser
    seen = screen.drive(screen.core.page_reader.text()) + screen.drive(screen.core.page_reader.doubtful_text())
    assert "{{KEY}}" in seen and "Zebra" not in seen and "9Mug" not in seen
