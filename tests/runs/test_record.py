import json
import stat
import subprocess
from email.parser import BytesParser
from pathlib import Path

import pytest
from support.browsers import alive, cli, start_cli
from support.eyes import click_red
from support.web import eventually

from browser_agent import SettingsError
from browser_agent.runs.record import read_record, run_folders

CLICK = "Thought: Click.\nAction: click(start_box='(332,217)')"
COUNTER = "<button class=red onclick='n.textContent++'>Go</button><p id=n>0</p>"


def test_the_python_api_records_only_when_given_a_folder(show, play):
    show(COUNTER)
    assert (play(click_red).result.record, list(Path().iterdir())) == (None, [])
    folder = play(click_red, record="runs").result.record
    subprocess.run(["git", "init", "-q"], check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
    assert [stat.S_IMODE((folder / name).stat().st_mode) for name in (".", "run.jsonl", "0001.jpg", "report.html")] == [
        0o700
    ] + [0o600] * 3


def test_the_built_in_model_gets_pictures_for_its_record(show, steps):
    show(COUNTER)
    record = read_record(steps("click Go", record="runs").record)
    assert all(record.image(line) for line in record.events if line["kind"] == "acted")


def test_a_killed_run_is_still_readable(web, endpoint):
    web.pages["/"] = COUNTER
    endpoint.replies = [CLICK, lambda request: endpoint.closing.wait()]
    process = start_cli("run", "Count.", "--url", web.url, "--output", "runs", *endpoint.flags())
    assert eventually(lambda: len(endpoint.requests) == 2, 60)
    family = process.children(recursive=True)
    process.kill()
    process.communicate()
    [folder] = run_folders("runs")
    with (folder / "run.jsonl").open("a") as file:
        file.write('{"kind": "deci')
    _, _, decided, acted, observed = read_record(folder).events
    assert (decided["decision"]["raw"], decided["decision"]["image_size"]) == (CLICK, [1288, 728])
    assert acted["outcome"]["position"]["x"] == pytest.approx(332 / 1288) and observed["step"] == 2
    assert cli("report", "runs").stdout.strip() == str(folder / "report.html")
    assert eventually(lambda: not alive(family))


def test_a_full_disk_ends_the_run_with_a_clear_message(show, play, page):
    def fill_disk(event):
        if event.kind == "started":
            [folder] = run_folders("runs")
            (folder / "0001.jpg").symlink_to("/dev/full")

    show(COUNTER)
    result = play(click_red, record="runs", on_event=fill_disk).result
    assert (result.status, result.reason.endswith("the disk is full."), page.inner_text("#n")) == ("error", True, "0")


def test_downloads_are_kept_in_the_runs_folder(show, play, web):
    web.pages["/file"] = lambda request: (200, {"Content-Disposition": "attachment; filename=list.txt"}, "tea")
    show("<a class=red href=/file></a>")
    result = play(click_red, record="runs").result
    assert result.downloads[0].path == result.record / "downloads/list.txt"


def test_a_record_of_a_later_version_is_refused():
    Path("run.jsonl").write_text('{"format": "browser-agent run", "version": 99}\n')
    with pytest.raises(SettingsError, match="Upgrade"):
        read_record(".")


def test_sharing_and_utio_follow_their_contracts_and_are_announced(web, endpoint):
    events, uploads = [], []

    def upload(request):
        [part] = (
            BytesParser()
            .parsebytes(f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + request.body)
            .get_payload()
        )
        uploads.append(
            (
                part.get_param("name", header="content-disposition"),
                part.get_content_type(),
                part.get_payload(decode=True),
            )
        )
        return 200, {}, json.dumps({"url": f"{web.url}/shared"})

    web.pages |= {
        "/": COUNTER,
        "/upload": upload,
        "/utio": lambda request: (events.append(json.loads(request.body)) or 500, {}, ""),
    }
    preset = f"vlmBaseUrl: {endpoint.base_url}\nvlmModelName: ui-tars-1.5\n"
    preset += f"reportStorageBaseUrl: {web.url}/upload\nutioBaseUrl: {web.url}/utio"
    Path("preset.yaml").write_text(preset)
    done = cli("run", "Count.", "--url", web.url, "--preset", "preset.yaml")
    assert (done.returncode, done.stderr.startswith("UTIO is on"), uploads) == (0, True, [])
    assert cli("report", "browser-agent-runs", "--share").returncode == 2
    assert cli("report", "browser-agent-runs", "--share", "--preset", "preset.yaml").stdout == f"{web.url}/shared\n"
    assert uploads == [("file", "text/html", next(Path().rglob("report.html")).read_bytes())]
    assert [(event["type"], event.get("instruction")) for event in events] == [
        ("appLaunched", None),
        ("sendInstruction", "Count."),
        ("shareReport", "Count."),
    ]
