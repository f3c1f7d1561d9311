"""Fields of Tk and GTK, and a terminal, judged by what the programs print."""

import subprocess

import pytest
from support.desktops import stall

from browser_agent import GUIAgent, RunFailed, Secret
from browser_agent.operators.screen.devices.computer import Computer

FORM = """
foreach name {Note Amount Account} {grid [label .l$name -text $name] [entry .e$name -width 24] -padx 8 -pady 8}
.eNote insert 0 old; .eAccount insert 0 DE
.eAmount configure -validate key -vcmd {string is digit %P}
.eAccount configure -state readonly -readonlybackground white
grid [button .b -text Submit -command {puts [.eNote get]; exit}]
"""


def test_a_field_is_replaced_and_one_that_takes_something_else_fails(remote):
    form = remote.tk(FORM)
    with pytest.raises(RunFailed, match='now holds "1250"'):
        remote.agent.run('wait for "Submit"; type "-12.50" into Amount')
    with pytest.raises(RunFailed, match="nothing changed"):
        remote.agent.run('type "{{PIN}}" into Account', secrets={"PIN": Secret("k3ttle-7", [remote.address])})
    remote.agent.run('type "new" into Note; click Submit')
    assert form.stdout.read() == b"new\n"


NUMBERS = """
foreach {name width} {Minutes 6 Tag 20} {grid [label .l$name -text $name] [entry .e$name -width $width] -padx 8 -pady 8}
.eMinutes configure -validate key -vcmd {regexp {^([0-9]{0,3}|k)$} %P}
bind .eMinutes <FocusOut> {if {[.eMinutes get] in {0 k}} {.eMinutes delete 0 end; .eMinutes insert 0 55}}
bind . <Return> {puts [focus]=[[focus] get]; exit}
"""


def test_a_number_that_is_cut_or_put_right_when_the_field_is_left(remote):
    form = remote.tk(NUMBERS)
    for typed, held in {"99999": "999", "4.5": "45", "0": "55", "k": "55"}.items():
        with pytest.raises(RunFailed, match=f'now holds "{held}"'):
            remote.agent.run(f'type "{typed}" into Minutes')
    remote.agent.run('type "12" into Minutes; type "3"; press Enter')
    assert form.stdout.read() == b".eMinutes=123\n"


def test_a_number_of_two_different_signs_is_not_taken_for_dots(remote):
    remote.tk(NUMBERS.replace("insert 0 55", "insert 0 0.00").replace("|k)", "|k|0.00)") + ".eMinutes insert 0 5")
    with pytest.raises(RunFailed, match=r'now holds "0\.00"'):
        remote.agent.run('wait for "Tag"; type "k" into Minutes')


def test_a_last_enter_must_do_something(remote):
    form = remote.tk(FORM)
    with pytest.raises(RunFailed, match="Enter changed nothing"):
        remote.agent.run('wait for "Submit"; type "new" into Note; press Enter')
    remote.agent.run("click Submit")
    assert form.stdout.read() == b"new\n"


def test_a_last_enter_may_only_start_a_line(remote):
    document = remote.tk("pack [text .t]; focus .t; bind .t <Escape> {puts -nonewline [.t get 1.0 end-1c]; exit}")
    remote.agent.run('type "Hello"; press Enter')
    remote.xdotool("key", "Escape")
    assert document.stdout.read() == b"Hello\n"


def test_a_secret_of_which_a_field_keeps_only_the_digits(remote):
    remote.tk(NUMBERS)
    secrets = {"KEY": Secret("Qv7-plum-Orbit42", [remote.address])}
    with pytest.raises(RunFailed, match="fewer characters than were typed"):
        remote.agent.run('type "{{KEY}}" into Minutes', secrets=secrets)
    assert [each.value for each in remote.screen.drive(remote.screen.core.page_reader.find("Minutes", "textbox"))] == [
        "{{KEY}}"
    ]


def test_one_character_is_not_nothing(remote, monkeypatch):
    monkeypatch.setattr("browser_agent.models.steps.waiting.SECONDS", 0.1)
    remote.tk(NUMBERS)
    remote.agent.run('wait for "Minutes"')
    for character in "a-7":
        remote.agent.run(f'type "{character}" into Tag')
        with pytest.raises(RunFailed):
            remote.agent.run("check that the Tag field is empty")
    remote.agent.run("clear Tag; check that the Tag field is empty")


TWO_FIELDS = """
foreach name {City Street} {grid [label .l$name -text $name] [entry .e$name -width 24] -padx 8 -pady 8}
.eCity insert 0 Rome; focus .eCity
grid [button .b -text Submit -command {puts [.eCity get]|[.eStreet get]; exit}]
"""


def test_a_disabled_field_does_not_send_the_keys_to_another(desktop):
    form = desktop.tk(TWO_FIELDS + ".eStreet configure -state disabled -disabledbackground white")
    secrets = {"PIN": Secret("k3ttle-7", [desktop.address or "window:window.tcl"])}
    with desktop.operator() as screen:
        with pytest.raises(RunFailed, match="no sign of the focus"):
            GUIAgent(screen).run('type "{{PIN}}" into Street', secrets=secrets)
        GUIAgent(screen).run("click Submit")
    assert form.stdout.read() == b"Rome|\n"


def test_keys_do_not_overtake_a_click_that_the_window_manager_holds_back(desktop, monkeypatch):
    form, click = desktop.tk(TWO_FIELDS), Computer.click

    def held_back(*arguments):
        stall(desktop.manager, 0.6)
        click(*arguments)

    with desktop.operator() as screen:
        with monkeypatch.context() as patch:
            patch.setattr(Computer, "click", held_back)
            GUIAgent(screen).run('type "Via Appia" into Street; check that City is "Rome"')
        GUIAgent(screen).run("click Submit")
    assert form.stdout.read() == b"Rome|Via Appia\n"


def test_an_empty_field_that_has_the_focus_already(remote):
    form = remote.tk(TWO_FIELDS + ".eStreet configure -insertontime 1200 -insertofftime 400; focus .eStreet")
    remote.agent.run('type "Via Appia" into Street; click Submit')
    assert form.stdout.read() == b"Rome|Via Appia\n"


def test_a_caret_that_does_not_blink(remote):
    settings = remote.home / ".config/gtk-3.0/settings.ini"
    settings.parent.mkdir()
    settings.write_text("[Settings]\ngtk-cursor-blink=false\n")
    form = remote.start("zenity", "--forms", "--add-entry=City", stdout=subprocess.PIPE)
    remote.agent.run('wait for "Cancel"; type "Rome" into City; click OK')
    assert form.stdout.read() == b"Rome\n"


@pytest.mark.parametrize(
    "looks", [{}, {"GDK_SCALE": "2", "GTK_THEME": "Adwaita:dark"}], ids=["plain", "large and dark"]
)
def test_a_form_of_gtk(remote, looks):
    remote.environment |= looks
    form = remote.start("zenity", "--forms", "--add-entry=City", "--add-entry=Email", stdout=subprocess.PIPE)
    remote.agent.run(
        'wait for "Cancel"; type "Rome" into City; check that City is "Rome"; type "ann@example.com" into Email; click OK'
    )
    assert form.stdout.read() == b"Rome|ann@example.com\n"


def test_a_terminal(remote):
    remote.open("xterm", "-e", "sh")
    remote.agent.run('type "seq 40 42"; press Enter; wait for "41"')
    with pytest.raises(RunFailed, match="No such file"):
        remote.agent.run('type "cat nothing"; press Enter')


def test_a_calculator_whose_keys_are_lone_signs(remote):
    remote.open("galculator")
    remote.xdotool("getactivewindow", "windowmove", "--sync", 20, 20)  # or the pointer's tooltip covers some keys
    remote.agent.run('click 9; click "/"; click 4; click "-"; click 1; click "="; wait for "1.25"')
    remote.agent.run(
        'click AC; click 1; click "+"; click "("; click 8; click "*"; click 5; click ")"; click "="; wait for "41"'
    )
    with pytest.raises(RunFailed, match="the last click changed nothing"):
        remote.agent.run('click "+"')


def test_motif_whose_caret_touches_the_letters_and_whose_fields_take_ctrl_a_as_text(remote, monkeypatch):
    monkeypatch.setattr("browser_agent.models.steps.waiting.SECONDS", 0.1)
    file = remote.home / "notes.txt"
    file.write_text("alpha beta\ngamma delta\n")
    remote.start("nedit", file.name)
    remote.agent.run('wait for "gamma delta"')
    for _ in range(3):
        with pytest.raises(RunFailed):
            remote.agent.run('check that "alpha beta" is not visible')
    remote.agent.run(
        'press ctrl+r; type "gamma" into "String to Find"; type "omega" into "Replace With"; press Enter; '
        'wait for "omega delta"; click File > Save'
    )
    assert file.read_text() == "alpha beta\nomega delta\n"


CRAMPED = """
. configure -bg #c0c0c0
place [entry .name -bd 2 -highlightthickness 0] -x 20 -y 10 -width 160 -height 22
place [label .l -text Comment: -bg #c0c0c0 -font {{DejaVu Sans} -11 bold} -pady 0 -padx 0 -bd 0] -x 20 -y 32
place [text .comment -bd 2 -highlightthickness 0] -x 20 -y 46 -width 160 -height 70
place [button .b -text Submit -command {puts [.name get]|[.comment get 1.0 end-1c]; exit}] -x 20 -y 140
"""


def test_a_caption_that_is_squeezed_between_two_boxes(remote):
    form = remote.tk(CRAMPED)
    remote.agent.run('wait for "Submit"; type "Fragile" into Comment; click Submit')
    assert form.stdout.read() == b"|Fragile\n"
