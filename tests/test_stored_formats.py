"""What users stored with each released format must open in every later release."""

import shutil
from pathlib import Path

from browser_agent import run_batch
from browser_agent.runs.report import write_report

STORED = Path(__file__).parent / "data/version-1"
TASK = 'type "{{name}}" into Name; click Send'


def test_a_recording(show, steps, web):
    show(
        "<input aria-label=Name id=who><button onclick=\"report(who.value); n.textContent = 'Thanks, ' + who.value\">Send</button><p id=n></p>"
    )
    assert (
        steps(TASK, variables={"name": "Bob"}, recording=STORED / "recording.json", replay="strict").replay
        == "replayed"
    )
    assert web.heard("Bob")


def test_a_run_record(page):
    page.goto(write_report(shutil.copytree(STORED / "run", Path("run").absolute())).as_uri())
    assert page.get_by_text('Typed into textbox "Name"').first.inner_text()


def test_batch_results_are_read_and_nothing_is_run_again():
    shutil.copytree(STORED / "batch", "out")
    [result] = run_batch(
        [{"id": "a", "name": "Ada"}], "out", task=TASK, settings={"url": "http://127.0.0.1:43849"}
    ).results
    assert (result.status, result.steps, result.replay, Path("out/runs").exists()) == ("finished", 3, "recorded", False)
