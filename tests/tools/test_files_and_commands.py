import asyncio
import os
import sys
from pathlib import Path

import psutil
import pytest
from support.browsers import in_own_thread
from support.web import eventually

from browser_agent import ActionFailed, CommandTools, FileTools, SettingsError

PYTHON = sys.executable


def caller(tools):
    named = {tool.name: tool for tool in tools.tools}
    return lambda name, **arguments: in_own_thread(lambda: asyncio.run(named[name].call(arguments)))


@pytest.fixture
def files():
    for folder in ("root", "root-2"):
        Path(folder).mkdir()
    Path("root-2/private.txt").write_text("private")
    Path("root/a.txt").write_bytes(b"one\r\ntwo\r\ntwo\r\n")
    Path("root/out").symlink_to("../root-2")
    Path("root/dangling").symlink_to("../root-2/new.txt")
    return caller(FileTools("root"))


@pytest.mark.parametrize("path", ["../root-2/private.txt", "out/private.txt", "dangling", "out", "new/../../root-2/x"])
def test_nothing_leads_out(files, path):
    calls = {
        **{name: {"path": path} for name in ("read_file", "list_directory", "directory_tree", "get_file_info")},
        "create_directory": {"path": path},
        "write_file": {"path": path, "content": ""},
        "edit_file": {"path": path, "edits": []},
        "search_files": {"path": path, "pattern": ""},
        "move_file": {"source": "a.txt", "destination": path},
    }
    for name, arguments in calls.items():
        with pytest.raises(ActionFailed, match="is outside"):
            files(name, **arguments)
    assert [file.read_text() for file in Path("root-2").iterdir()] == ["private"]
    assert "private" not in f"{files('directory_tree', path='.')} {files('search_files', path='.', pattern='priv')}"


def test_an_edit_matches_once_or_changes_nothing(files):
    first = {"oldText": "one\ntwo", "newText": "1\n2"}
    Path("root/a.txt").chmod(0o700)
    for edits in ([first, {"oldText": "three", "newText": ""}], [{"oldText": "two", "newText": ""}]):
        with pytest.raises(ActionFailed, match="exactly once"):
            files("edit_file", path="a.txt", edits=edits)
    assert "-one" in files("edit_file", path="a.txt", edits=[first], dryRun=True)
    files("edit_file", path="a.txt", edits=[first])
    assert (Path("root/a.txt").read_bytes(), files("get_file_info", path="a.txt")["permissions"]) == (
        b"1\r\n2\r\ntwo\r\n",
        "700",
    )


def test_a_write_replaces_the_file_in_one_step(files):
    with Path("root/a.txt").open() as reader:
        files("write_file", path="a.txt", content="new")
        assert (reader.read(), files("read_file", path="a.txt")) == ("one\ntwo\ntwo\n", "new")


def test_a_move_overwrites_nothing(files):
    files("write_file", path="b.txt", content="b")
    with pytest.raises(ActionFailed, match="exists already"):
        files("move_file", source="a.txt", destination="b.txt")
    files("create_directory", path="x/y")
    files("move_file", source="b.txt", destination="x/y/b.txt")
    assert files("search_files", path=".", pattern="*.txt", excludePatterns=["a.*"]) == str(
        Path("root/x/y/b.txt").resolve()
    )


def test_reads_and_listings_have_limits(files):
    Path("root/big").write_bytes(bytes(1_000_001))
    os.mkfifo("root/pipe")
    for number in range(1000):
        Path(f"root/{number}").touch()
    for name, path, why in [
        ("read_file", "big", "larger than"),
        ("read_file", "pipe", "no file"),
        ("list_directory", ".", "more than 1,000"),
        ("directory_tree", ".", "more than 1,000"),
    ]:
        with pytest.raises(ActionFailed, match=why):
            files(name, path=path)


def test_roots_and_programs_are_required():
    for make in (FileTools, lambda: FileTools("absent"), lambda: CommandTools(roots=["."])):
        with pytest.raises(SettingsError):
            make()


@pytest.fixture
def commands():
    return caller(CommandTools("echo", PYTHON, roots=["."]))


def test_only_listed_programs_run_and_with_no_shell(commands):
    assert commands("run_command", command="echo $HOME; touch x > y `id`")["stdout"] == "$HOME; touch x > y `id`\n"
    Path("echo").symlink_to(PYTHON)
    for command in ("touch x", "./echo a", "sh -c echo", ""):
        with pytest.raises(ActionFailed, match="may not be run"):
            commands("run_script", interpreter=command, script="")
    with pytest.raises(ActionFailed, match="is outside"):
        commands("run_command", command="echo", cwd="..")


def test_a_program_gets_no_keys_and_its_output_is_bounded(commands, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    output = commands("run_script", interpreter=PYTHON, script="import os; print(os.environ); print('x' * 50000)")
    assert "PATH" in str(output) and "dummy-key" not in str(output)
    assert "xxx" not in str(output) and next(iter(output)).startswith("first lines of")
    for script, why in (("while True: print('x' * 9999)", "bytes of output"), ("exit('No good')", "status 1.*No good")):
        with pytest.raises(ActionFailed, match=why):
            commands("run_script", interpreter=PYTHON, script=script)


@pytest.mark.parametrize("then", ["", "time.sleep(60)"])
def test_no_child_is_left_behind(then):
    script = f"""import subprocess, time
child = subprocess.Popen(['sleep', '60'], start_new_session=True)
with open('pid', 'w') as file: file.write(str(child.pid))
{then}"""
    commands = caller(CommandTools(PYTHON, roots=["."], timeout=4))
    if then:
        with pytest.raises(ActionFailed, match="stopped after 4 s"):
            commands("run_script", interpreter=PYTHON, script=script)
    else:
        commands("run_script", interpreter=PYTHON, script=script)

    def has_ended():
        try:
            return psutil.Process(int(Path("pid").read_text())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(has_ended)
