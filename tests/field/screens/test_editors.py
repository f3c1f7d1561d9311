"""Plain steps on two real editors, one of GTK and one of Qt, judged by the files that they save."""

import json
import re
import shlex
from pathlib import Path

import pytest
from support.browsers import cli, eventually
from support.desktops import Desktop, stall
from support.forked import python

from browser_agent import GUIAgent, Point, RunFailed, ScriptedModel, Secret, View, actions

NAME_FIELDS = {"mousepad": "Name", "featherpad": "File name"}
ARGUMENTS = {"mousepad": ["--disable-server"], "featherpad": ["--standalone"]}
editors = pytest.mark.parametrize("editor", NAME_FIELDS)


def edit(desktop, editor, text=None):
    file = desktop.home / "notes.txt"
    if text is not None:
        file.write_text(text)
    return desktop.open(editor, *ARGUMENTS[editor], *([] if text is None else [file])), file


def saved(file):
    eventually(file.exists)
    return file.read_text().removesuffix("\n")


@editors
def test_steps_save_a_new_document_and_replay_after_the_window_has_moved(desktop, editor):
    task = f'type "{{{{text}}}}"; click File; click Save; type "{{{{name}}}}" into {NAME_FIELDS[editor]}; click Save'
    with desktop.operator() as screen:
        for text, name, verdict in (("Hello", "first.txt", "recorded"), ("Good day", "second.txt", "replayed")):
            process, _ = edit(desktop, editor)
            if verdict == "replayed":
                desktop.xdotool("getactivewindow", "windowmove", "--sync", 523, 41)
            result = GUIAgent(screen).run(task, variables={"text": text, "name": name}, recording="save.json")
            assert (result.replay, saved(desktop.home / name)) == (verdict, text)
            process.kill()
    assert json.loads(Path("save.json").read_text())["screen"] == "desktop"


@editors
def test_any_script_is_typed_exactly(desktop, editor):
    text = 'Zoë\'s "ÉTÉ" <a|b> $5\tПривет, мир\n天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏闰余成岁律吕调阳 🙂 end'
    _, file = edit(desktop, editor, "")
    desktop.xdotool("key", "Caps_Lock")
    with desktop.operator() as screen:
        GUIAgent(screen).run('type "{{text}}"; click File > Save', variables={"text": text})
    assert saved(file) == text


def test_a_character_is_the_same_after_its_key_has_served_others(tmp_path):
    texts = ["é天", "地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏é天"]
    with Desktop(tmp_path / "home") as desktop, desktop.operator() as screen:
        _, file = edit(desktop, "mousepad", "")
        GUIAgent(screen).run('type "{}"; type "{}"; press ctrl+s'.format(*texts))
        assert saved(file) == "".join(texts)


def test_a_click_that_a_busy_window_manager_holds_back_is_waited_for(tmp_path):
    with Desktop(tmp_path / "home") as desktop, desktop.operator() as screen:
        _, file = edit(desktop, "mousepad", "")
        GUIAgent(screen).run('type "Hello"; wait for "Hello"')
        stall(desktop.manager, 8)
        GUIAgent(screen).run("click File; click Save")
        assert saved(file) == "Hello"


def test_a_name_matches_in_full_and_a_greyed_entry_is_refused(desktop):
    _, file = edit(desktop, "mousepad", "Some words here\n")
    with desktop.operator() as screen:
        agent = GUIAgent(screen)
        agent.run('wait for "Some words here"; click File')
        with pytest.raises(RunFailed, match=r'there is no "Window".*Window'):
            agent.run("click Window")
        with pytest.raises(RunFailed, match="is disabled"):
            agent.run("click Save")
        with pytest.raises(AssertionError, match="does not show"):
            agent.expect('the page shows "Other words"')
    assert file.read_text() == "Some words here\n"


def test_an_error_dialog_is_not_success(desktop):
    edit(desktop, "featherpad", "x")
    with desktop.operator() as screen, pytest.raises(RunFailed, match="the screen says"):
        GUIAgent(screen).run('click File > Save As; type "/proc/notes.txt" into File name; press Enter')


def test_a_secret_goes_only_where_it_is_declared_and_is_covered(desktop):
    _, file = edit(desktop, "mousepad", "")
    value, here = "Il1O0-tr0ub4dor&3", desktop.address or "app:Mousepad"
    task = 'type "{{PASSWORD}}"; press ctrl+s'
    with desktop.operator() as screen:
        with pytest.raises(RunFailed, match="may be typed only on app:keepassxc, and the keys would go to"):
            GUIAgent(screen).run(task, secrets={"PASSWORD": Secret(value, ["app:KeePassXC"])})
        assert file.read_text() == ""
        result = GUIAgent(screen).run(
            task, secrets={"PASSWORD": Secret(value, [here])}, record="runs", recording="r.json"
        )
        assert saved(file) == value
        pictures = [screen.drive(screen.core.observe(View())).screenshot.data]
    assert "tr0ub" not in result.model_dump_json() + Path("r.json").read_text()
    assert not any("ub4dor" in read(picture) for picture in pictures)
    assert all("Document" in read(picture) for picture in pictures)


def read(picture):
    from rapidocr import RapidOCR

    return " ".join(RapidOCR(params={"Global.log_level": "error"})(picture).txts)


def test_the_examples_of_the_docs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/screens.md").read_text()
    with Desktop(tmp_path / "home") as desktop:
        monkeypatch.setenv("DISPLAY", desktop.display)
        edit(desktop, "mousepad")
        Path("example.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
        done = python("example.py")
        assert done.returncode == 0, done.stderr
        assert saved(desktop.home / "hello.txt") == "Hello"
        desktop.xdotool("key", "Return")
        for line in re.findall(r"(?m)^\$ browser-agent (.*)", page):
            done = cli(*shlex.split(line))
            assert done.returncode == 0, done.stdout + done.stderr


def test_a_vision_models_run_replays_with_no_model_after_the_window_has_moved(desktop):
    """The model clicks an icon of the toolbar, which has no words."""
    for verdict in ("recorded", "replayed"):
        process, file = edit(desktop, "featherpad", "")
        if verdict == "replayed":
            desktop.xdotool("getactivewindow", "windowmove", "--sync", 523, 41)
        with desktop.operator() as screen:
            GUIAgent(screen).run('wait for "Options"')
            [label] = screen.drive(screen.core.page_reader.find("Options"))
            icon = Point(x=label.box[0] + 14 / 1280, y=label.box[3] + 22 / 720)
            model = ScriptedModel([actions.Type(text="Hello"), actions.Click(at=icon)] if verdict == "recorded" else [])
            result = GUIAgent(screen, model).run("Write Hello and save it.", recording="save.json")
        assert (result.replay, saved(file)) == (verdict, "Hello")
        process.kill()
