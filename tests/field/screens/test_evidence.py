"""What OCR misses, and what goes wrong without a word of English, does not pass for success."""

import io

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageGrab
from support.browsers import eventually
from support.desktops import stall

from browser_agent import RunFailed, Secret, View
from browser_agent.operators.screen.devices.computer import Computer
from browser_agent.operators.screen.ocr.crowded import with_crowded_lines
from browser_agent.operators.screen.ocr.labels import Label

LINES = """
foreach {text size} {"Tiny warning text" -6 "Привет мир" -14 = -14 "Item 1" -14} {
    pack [label .l[incr n] -text $text -font [list {DejaVu Sans} $size]] -pady 8
}
pack [label .faint -text "Faint words here" -fg #cccccc] -pady 8
pack [message .wrapped -text "The document has not been saved to the archive" -width 175 -font {{DejaVu Sans} -13}]
toplevel .other; wm geometry . +20+20; wm geometry .other +400+200; wm overrideredirect .other 1
pack [label .other.l -text "One\nTwo\nThree\nFour\nFive\nSix\nSeven"]
"""
TABLE = """
. configure -bg #f8f8f8
foreach name {Title Page} {
    grid [label .l$name -text $name: -bg #f8f8f8] [entry .e$name -width 30 -bg #f8f8f8 -relief solid] -padx 8 -pady 8
}
.ePage insert 0 1; .ePage configure -validate key -vcmd {string is digit %P}
grid [frame .t -bg #d8d8d8] - -pady 8
foreach {id name} {1 Teapot 2 Mug 3 Kettle} {
    grid [label .t.i$id -text $id -bg white -width 5] [label .t.n$id -text $name -bg white -width 14 -anchor w] \\
        -padx {0 1} -pady {0 1}
}
bind . <Escape> {puts [.eTitle get]; exit}
"""
LIST = """
pack [listbox .l -font {{DejaVu Sans} -15} -selectborderwidth 4 -activestyle none]; .l insert end Apple Bread Cheese Dates
bind .l <ButtonPress> {set from [.l nearest %y]}
bind .l <ButtonRelease> {
    set item [.l get $from]; set to [.l nearest %y]; .l delete $from; .l insert $to $item; .l selection clear 0 end
    puts [.l get 0 end]; flush stdout
}
"""
SAVING = """
grid [label .l -text Name] [entry .e -width 20] -padx 8 -pady 8
grid [button .save -text Save -command {.said configure -text "Could not save a copy at [.e get] today"}]
grid [button .leave -text Leave -command {
    toplevel .ask; wm geometry .ask +40+40
    foreach line {"Would you like to keep your passwords?" Apple Bread Cheese Dates Figs Grapes Honey Lemon Melon Olive} {
        pack [label .ask.l[incr n] -text $line] -pady 2
    }
    pack [button .ask.ok -text OK]
}]
grid [label .said -width 40] -
"""
BUTTONS = """
pack [label .said -width 30 -height 2] -pady 8
pack [ttk::progressbar .bar -mode indeterminate -length 200]
foreach {name does} {
    Red {.said configure -text "Ongeldig bedrag ingevuld" -fg red}
    Banner {pack [label .banner -text "Verkeerd wachtwoord gegeven" -fg white -bg #c44513 -pady 9] -fill x}
    Ask {tk_dialog .d {} "De haakjes zijn niet gesloten" {} 0 Bewerken Aanvaarden}
    Box {tk_messageBox -message "Het bestand is vergrendeld"}
    Late {.said configure -fg black -text Sent; after 1300 {.said configure -text "Upload failed"}}
    Busy {.bar start 20; after 3500 {.bar stop; .said configure -text "The disk is unavailable"}}
    Fine {.bar start 20; after 2500 {.bar stop; .said configure -fg black -text "All is stored"; puts stored; flush stdout}}
} {pack [button .b$name -text $name -command $does]}
"""


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr("browser_agent.models.steps.waiting.SECONDS", 0.1)


def test_words_that_are_missed_or_misread_are_not_absent(remote):
    window = remote.tk(LINES)
    remote.agent.run('wait for "has not been saved to the archive"')
    for there in ("Tiny warning text", "Привет", "=", "Faint words", "not been saved to", "Item 1"):
        with pytest.raises(RunFailed):
            remote.agent.run(f'check that the page does not show "{there}"')
    with pytest.raises(RunFailed, match="cannot be told"):
        remote.agent.run('check that the "Tiny warning text" button is not visible')
    with pytest.raises(RunFailed):
        remote.agent.run('check that the page shows "saved to the archive"')
    window.kill()
    eventually(lambda: not remote.xdotool("search", "--name", "window.tcl"))
    remote.tk('pack [label .l -text "Item 1"] [entry .e -show •]; .e insert 0 password')
    remote.agent.run('wait for "Item 1"; check that "Item 2" is not visible; check that "Wrong" is not visible')


@pytest.mark.parametrize(
    "lines",
    [["# seq 40 42", "40", "41", "42", "cat nothing"], ["user ready saved", "saved order"]],
    ids=["numbers", "words"],
)
def test_crowded_lines_are_read(remote, lines):
    (remote.home / "lines").write_text("\n".join(lines) + "\x1b[?25l")  # with no cursor
    remote.open("xterm", "-e", "sh", "-c", "cat lines; cat")
    remote.agent.run("; ".join(f'wait for "{line}"' for line in lines))


def test_a_crowded_line_takes_the_place_of_a_piece_that_could_not_be_read():
    image = Image.new("RGB", (300, 60), "white")
    ImageDraw.Draw(image).text((20, 20), "Saved the order", "black", ImageFont.truetype("DejaVuSans.ttf", 13))
    unread = Label("", (20, 22, 40, 34), is_sure=False, contrast=0)
    [found] = with_crowded_lines(np.asarray(image), (0, 0, *image.size), [unread])
    assert found.text == "Saved the order"


def test_trouble_in_any_language_or_after_a_while_is_not_success(remote):
    window = remote.tk(BUTTONS)
    for button, reason in {
        "Red": '"Ongeldig bedrag ingevuld" in red',
        "Banner": "Verkeerd wachtwoord",
        "Late": "Upload failed",
        "Busy": "The disk is unavailable",
    }.items():
        with pytest.raises(RunFailed, match=reason):
            remote.agent.run(f"click {button}")
    remote.agent.run("click Fine")
    assert "All is stored" in remote.screen.drive(remote.screen.core.page_reader.text())
    assert window.stdout.readline() == b"stored\n"
    with pytest.raises(RunFailed, match=r"a dialog that says .Het bestand.* awaits an answer"):
        remote.agent.run("click Box")
    with pytest.raises(RunFailed, match=r"a dialog that says .De haakjes"):
        remote.agent.run("click OK; click Ask")
    remote.agent.run('click Bewerken; click Box; wait for "vergrendeld"')


def test_an_error_that_quotes_what_was_typed_and_a_long_question_are_not_success(remote):
    remote.tk(SAVING)
    with pytest.raises(RunFailed, match="Could not save a copy"):
        remote.agent.run('type "report" into Name; click Save')
    with pytest.raises(RunFailed, match="Would you like to keep"):
        remote.agent.run("click Leave")


def test_keys_that_no_field_takes_are_not_success_though_the_screen_changes(remote):
    window = remote.tk(
        'pack [label .l -text Loading -width 30]; bind . <KeyPress-o> {.l configure -text "Project\\nOptions\\nWindow"}'
    )
    with pytest.raises(RunFailed, match="the text is not seen"):
        remote.agent.run('wait for "Loading"; type "Hello"')
    window.kill()
    eventually(lambda: not remote.xdotool("search", "--name", "window.tcl"))
    window = remote.tk(
        'pack [label .l -text "Give the word"] [entry .e -show •]; focus .e; bind . <Return> {puts [.e get]; exit}'
    )
    remote.agent.run('wait for "Give the word"; type "sesame"; press Enter')
    assert window.stdout.read() == b"sesame\n"


def test_a_drag_must_move_what_it_names(remote):
    folder = remote.home / "files"
    (folder / "Archive").mkdir(parents=True)
    (folder / "report").write_text("Kettle\n\n\nTeapot\n")
    editor = remote.open("mousepad", "--disable-server", folder / "report")
    with pytest.raises(RunFailed, match='"Kettle" is still where it was'):
        remote.agent.run('wait for "Teapot"; drag Kettle to Teapot')
    editor.kill()
    (folder / "budget").touch()
    (folder / "letter").touch()
    remote.open("pcmanfm", folder)
    remote.agent.run('wait for "report"; drag report to Archive')
    assert (folder / "Archive/report").exists()
    with pytest.raises(RunFailed, match=r'"budget" is (still where it was|not seen to have moved)'):
        remote.agent.run("drag budget to letter")


def test_a_drag_waits_for_a_program_that_is_behind(remote, monkeypatch):
    folder, hold = remote.home / "files", Computer.hold
    (folder / "Archive").mkdir(parents=True)
    (folder / "report").touch()
    files = remote.open("pcmanfm", folder)

    def stalled(computer, held):
        if held:
            stall(files, 0.6)
        hold(computer, held)

    monkeypatch.setattr(Computer, "hold", stalled)
    remote.agent.run('wait for "report"; drag report to Archive')
    assert (folder / "Archive/report").exists()


def test_a_drag_in_a_list_must_end_on_the_side_that_it_names(remote):
    window = remote.tk(LIST)
    remote.agent.run('drag Apple below Cheese; wait for "Dates"')
    assert window.stdout.readline() == b"Bread Cheese Apple Dates\n"
    with pytest.raises(RunFailed, match='"Dates" ended up elsewhere'):
        remote.agent.run("drag Dates below Bread")
    assert window.stdout.readline() == b"Dates Bread Cheese Apple\n"


def test_a_cell_is_no_field_and_a_pale_field_is_one(remote):
    window = remote.tk(TABLE)
    remote.agent.run('wait for "Mug"; type "Bank" into Title')
    with pytest.raises(RunFailed):
        remote.agent.run('check that "Mug" is not visible')
    with pytest.raises(RunFailed, match='now holds ""'):
        remote.agent.run('type "abc" into Page')
    remote.xdotool("key", "Escape")
    assert window.stdout.read() == b"Bank\n"


@pytest.mark.parametrize(("value", "lag"), [("Zebra7Walrus9Mug", 0.4), ("%&#@!~^*;|llllllllllll", 0)])
def test_a_secret_that_is_missed_wrapped_or_shown_late_is_covered_wherever_it_scrolls(remote, monkeypatch, value, lag):
    """The secret's pixels are those that differ from another secret's."""
    screens, shown, perform = [], [], Computer.perform

    def lagging(computer, action, *places):
        if action.kind == "type":
            stall(terminal, lag)
        perform(computer, action, *places)

    monkeypatch.setattr(Computer, "perform", lagging)
    for secret in (value, value[::-1]):
        terminal = remote.open("xterm", "-geometry", "80x6+20+20", "-e", "sh", "-c", "seq 4; cat > /dev/null")
        task = f'type "{"x" * 72}{{{{KEY}}}}"; press Enter; type "next"; press Enter; wait for "next"'
        result = remote.agent.run(task, secrets={"KEY": Secret(secret, [remote.address])}, record="runs")
        stored = (result.record / "run.jsonl").read_text()
        assert not any(secret[at : at + 5] in stored for at in range(len(secret) - 4))
        shown.append(Image.open(io.BytesIO(remote.screen.drive(remote.screen.core.observe(View())).screenshot.data)))
        screens.append(ImageGrab.grab(xdisplay=remote.display))
        terminal.kill()
    secret_ink = ImageChops.difference(*map(black, screens))
    assert secret_ink.getbbox()
    assert not any(ImageChops.multiply(secret_ink, black(picture)).getbbox() for picture in shown)


def black(picture):
    return picture.convert("L").point(lambda level: 255 * (level < 30))


def test_a_secret_that_could_not_be_covered_is_not_typed(remote):
    window = remote.tk("pack [entry .e]; focus .e; bind . <Escape> {puts [.e get]; exit}")
    with pytest.raises(RunFailed, match="in a script that OCR cannot read"):
        remote.agent.run('type "{{KEY}}"', secrets={"KEY": Secret("пароль123", [remote.address])})
    remote.xdotool("key", "Escape")
    assert window.stdout.read() == b"\n"
