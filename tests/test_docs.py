"""Runs the examples of the README and the docs, against the bundled shop and a stand-in model."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest
from support.browsers import cli
from support.eyes import box_of, where
from support.forked import python

from browser_agent.settings import Settings, flag, load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GREEN = (31, 101, 82)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def examples(language):
    return [
        pytest.param(page, block, id=f"{page.stem}-{number}")
        for page in PAGES
        if page.name != "screens.md"  # it needs a desktop, so the field tests run it
        for number, block in enumerate(blocks(page, language), 1)
    ]


def stand_in(request):
    text = request.text
    if "JSON" in text:
        return json.dumps({"name": "Travel Kettle", "price": 19, "reason": "It is so.", "verdict": "true"})
    if "Which word" in text:
        return "GARDEN WINTER ROCKET BANANA CASTLE PENCIL TURTLE SILVER"
    if not request.images or "Result:" in text:
        return "Action: finished()"
    image = request.images[-1]
    if '"Start"' in text:
        return f"Action: click(start_box='({where(image).x * image.width:.0f},{where(image).y * image.height:.0f})')"
    left, top, right, bottom = box_of(image.crop((0, 300, 345, 440)), GREEN, 25)  # the first card's button
    return f"Action: click(start_box='({(left + right) // 2},{300 + (top + bottom) // 2})')"


@pytest.fixture
def here(fixture_site, endpoint, web):
    endpoint.otherwise = stand_in
    web.pages["/search"] = lambda request: (
        200,
        {},
        json.dumps({"results": [{"title": "Shop", "url": fixture_site.url}]}),
    )
    addresses = {
        "http://127.0.0.1:8765": fixture_site.url,
        "http://localhost:8000": endpoint.url,
        "http://localhost:8888": web.url,
    }
    return lambda text: re.sub("|".join(addresses), lambda found: addresses[found[0]], text)


@pytest.mark.parametrize(("doc", "code"), examples("python"))
def test_python_examples(doc, code, here, monkeypatch, endpoint):
    def run(*words):
        done = python(*words)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    Path("example.py").write_text(here(code))
    if doc.name == "README.md" and "def test_" in code:
        with monkeypatch.context() as model:
            model.setenv("BROWSER_AGENT_MODEL", "ui-tars-1.5-7b")
            model.setenv("OPENAI_BASE_URL", endpoint.base_url)
            assert "1 recorded" in run("-m", "pytest", "example.py")
        monkeypatch.setenv("CI", "true")
        assert "1 replayed, 0 healed, 0 recorded; 0 model calls" in run("-m", "pytest", "example.py")
    else:
        run(*(["-m", "pytest"] if "def test_" in code else []), "example.py")


@pytest.mark.parametrize(("doc", "commands"), examples("console"))
def test_command_examples(doc, commands, here):
    for table in blocks(doc, "csv"):
        Path("rows.csv").write_text(table)
    for line in here(commands).splitlines():
        done = cli(*shlex.split(line.removeprefix("$ browser-agent ")))
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_settings_example_and_table_are_current():
    page = ROOT / "docs/command-line.md"
    [example] = blocks(page, "toml")
    Path("pyproject.toml").write_text(example)
    assert load_settings().model == tomllib.loads(example)["tool"]["browser-agent"]["model"]
    for name, field in Settings.model_fields.items():
        shown = flag(name) if field.json_schema_extra["group"] else f"BROWSER_AGENT_{name.upper()}"
        assert re.search(
            rf"(?m)^\| `{shown}[ `].*{re.escape(field.description.replace('*', ''))}",
            page.read_text("utf-8").replace("\\*", ""),
        ), name


def test_links_lead_somewhere():
    for page in PAGES:
        for target, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            file = page.parent / target
            assert file.is_file(), (page.name, target)
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if heading else []
            assert not heading or heading in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ], (page.name, heading)
