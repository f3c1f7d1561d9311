from pathlib import Path

import pytest

from browser_agent import SettingsError, run_batch
from browser_agent.batch.tasks import Defaults, load_tasks

TASK = 'type "{{Full name}}" into Name; type "{{code}}" into Code'
URL = "http://127.0.0.1:1/form"
CLEAN = 'id,Full name,code\na,"Doe, Zoë",007\nb,Roe; R,1.50\n'
SAME = {
    "clean.csv": CLEAN,
    "semicolons.csv": 'id;Full name;code\r\na;Doe, Zoë;007\r\nb;"Roe; R";1.50\r\n',
    "tabs.tsv": "id\tFull name\tcode\na\tDoe, Zoë\t007\nb\tRoe; R\t1.50",
    "mark.csv": "\ufeff" + CLEAN,
    "header case.csv": CLEAN.replace("id,Full name,code", "ID, FULL_NAME ,Code"),
    "empty rows.csv": CLEAN.replace("\nb", "\n\n,,\nb") + ",,\n",
    "title.csv": "sep=,\nCustomers, March,\n\n" + CLEAN,
    "notes.csv": 'id,"Full\nname",code,Expected delivery,Expected date\na,"Doe, Zoë",007,,\nb,Roe; R,1.50,May,1\n',
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "lines.jsonl": '{"id": "a", "Full name": "Doe, Zoë", "code": "007"}\n\n'
    '{"id": "b", "full name": "Roe; R", "code": 1.50}\n',
    "list.yaml": "- {id: a, Full name: 'Doe, Zoë', code: 007}\n- id: b\n  Full name: Roe; R\n  code: 1.50\n",
}


@pytest.mark.parametrize("name", SAME)
def test_files_as_they_are_really_saved_give_the_same_tasks(name):
    Path(name).write_bytes(SAME[name].encode())
    assert [(task.id, task.url, task.variables) for task in load_tasks(name, Defaults(TASK, URL))] == [
        ("a", URL, {"Full name": "Doe, Zoë", "code": "007"}),
        ("b", URL, {"Full name": "Roe; R", "code": "1.50"}),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            f"task,url\nclick Go,{URL}\n,{URL}\nclick Go,ftp://x\n",
            r"line 3: it has no task.*\n.*line 4: .*not an http",
        ),
        ("a.csv", f"Title\n\ntask,url\nclick A, then click B,{URL}\n", "line 4 has more cells"),
        ("a.csv", f'task,url\n"click Go,{URL}\nclick Go,{URL}\n', "line 2 is not valid CSV"),
        ("a.csv", f"id,task,url\n1,click Go,{URL}\n1,click Go,{URL}\n", 'line 3: the id "1" is used twice'),
        ("a.csv", f"task,url,nmae\nclick {{{{name}}}},{URL},x\n", r"no value for \{\{name\}\}. Did you mean nmae"),
        ("a.csv", f"task,url,expected_text\nclick Go,{URL},x\n", "Did you mean expect_text"),
        ("a.csv", f"task,url\nBuy a kettle,{URL}\n", "line 2: .*needs a vision model"),
        ("a.csv", f"task,url,expected\nclick Go,{URL},x\n", "Did you mean expect_text"),
        ("a.csv", f"task,url,expect_text,a\nclick Go,{URL},{{{{a}}}},\n", "is empty"),
        ("a.csv", "task,url,URL\n", "twice"),
        ("a.csv", f"click Go,{URL}\n", "no header row"),
        ("a.csv", "task,url\n", "no rows"),
        ("a.csv", "task,url\nclick Zoë".encode("cp1252"), "line 2 is not UTF-8"),
        ("a.xlsx", "PK", "not an Excel workbook"),
        ("a.jsonl", '{"task": "click Go", "url": "localhost"}\n{"task": ', "line 2 is not valid JSON"),
        ("a.jsonl", '{"task": ["click Go"]}', "task must be one value"),
        ("a.yaml", "- task: click A\n  task: click B", "used twice"),
        ("a.yaml", "- task: {{name}}", "needs quotes"),
    ],
)
def test_a_bad_file_names_the_row_and_the_cause_before_anything_runs(name, content, message):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(SettingsError, match=message):
        run_batch(name, "out")
    assert not Path("out").exists()


def test_a_value_in_a_url_stays_one_value():
    [task] = load_tasks([{"q": "a&b=c #d"}], Defaults("click Go", URL + "?q={{q}}"))
    assert task.url == URL + "?q=a%26b%3Dc%20%23d"


@pytest.mark.parametrize(
    ("last", "why"), [("c,Poe", "line 4 has 2 of 3 cells"), ("Total,,8.50", "line 4 starts with .Total.")]
)
def test_a_row_that_is_cut_short_or_a_sum_is_refused(last, why):
    Path("rows.csv").write_text(CLEAN + last, encoding="utf-8")
    with pytest.raises(SettingsError, match=why):
        load_tasks("rows.csv", Defaults(TASK, URL))


def test_null_in_yaml_is_empty_unless_quoted():
    Path("rows.yaml").write_text("- {Full name: 'null', code: null}\n- {Full name: ~, code: }")
    assert [list(task.variables.values()) for task in load_tasks("rows.yaml", Defaults(TASK, URL))] == [
        ["null", ""],
        ["", ""],
    ]
