"""A batch's results for spreadsheets, for CI and for people."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import jinja2

from browser_agent.core.errors import RecordError
from browser_agent.core.files import write_atomically
from browser_agent.core.placeholders import fill
from browser_agent.core.text import counted, printable, shorten
from browser_agent.runs.report import hash_source

from .results import TaskResult

INDEX = "index.html"
_COLUMNS = (
    "id",
    "row",
    "status",
    "answer",
    "reason",
    "verified",
    "task",
    "url",
    "steps",
    "tokens",
    "seconds",
    "report",
    "may_have_acted",
    "cached_tokens",
    "cost",
)


def write_summaries(folder: Path, results: Sequence[TaskResult]) -> None:
    try:
        for name, render in (("results.csv", _csv), ("junit.xml", _junit), (INDEX, _index)):
            write_atomically(folder / name, render(results))
    except OSError as error:
        raise RecordError.of(error, f"The batch's results in {folder}") from None


def _csv(results: Sequence[TaskResult]) -> str:
    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        # A spreadsheet would run a cell that starts like a formula.
        is_formula = value.lstrip().startswith(tuple("=+-@＝＋－＠"))
        return f"'{printable(value)}" if is_formula else printable(value)

    text = io.StringIO()
    rows = ([cell(getattr(result, name)) for name in _COLUMNS] for result in results)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_COLUMNS, *rows])
    return "\ufeff" + text.getvalue()  # the mark by which Excel knows UTF-8


def _junit(results: Sequence[TaskResult]) -> str:
    def text(value: str) -> str:
        return printable(value).translate({0xFFFE: None, 0xFFFF: None})

    kinds = [
        None if each.status == "finished" else "error" if each.status == "interrupted" else "failure"
        for each in results
    ]
    counts = {"tests": len(results), "failures": kinds.count("failure"), "errors": kinds.count("error")}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", {name: str(count) for name, count in counts.items()}, name="browser-agent"
    )
    for result, kind in zip(results, kinds, strict=True):
        case = ElementTree.SubElement(
            suite, "testcase", classname="batch", name=text(result.id), time=f"{result.seconds:.3f}"
        )
        if kind:
            ElementTree.SubElement(case, kind, type=result.status, message=text(result.reason))
        ElementTree.SubElement(case, "system-out").text = text(
            "\n".join(filter(None, (result.task, result.answer, result.report)))
        )
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=False) + "\n"


def _index(results: Sequence[TaskResult]) -> str:
    template: jinja2.Template = jinja2.Template(
        (files(__package__) / INDEX).read_text(encoding="utf-8"), autoescape=True
    )
    view = files("browser_agent.runs") / "view"
    script = "".join(file.read_text(encoding="utf-8") for file in (view / "steps.js", files(__package__) / "index.js"))
    costs = [result.cost for result in results if result.cost is not None]
    return template.render(
        rows=list(map(_index_row, sorted(results, key=lambda result: result.status == "finished"))),
        counts=Counter(result.status for result in results),
        cost=sum(costs) if costs else None,
        look=(view / "look.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=hash_source(script),
    )


def _index_row(result: TaskResult) -> list[str | None]:
    said = shorten(fill(result.reason, result.values) or result.answer or "", 600)
    task = shorten(fill(result.task, result.values) or result.row, 200)
    values = shorten(" · ".join(f"{name}: {value}" for name, value in result.values.items()), 400)
    figures = f"{counted(result.steps, 'step')}, {result.seconds:.1f} s"
    return [result.id, result.status, said, values, task, figures, result.report]
