"""The rules of docs/development.md about what may import what."""

import ast
import graphlib
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in ROOT.glob("browser_agent/**/*.py")
}


def imports_of(module):
    """Also those inside functions, and those for type checking."""
    package = ".".join(FILES[module].relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{source}.{alias.name}") in FILES else source for alias in node.names)


IMPORTS = {module: set(imports_of(module)) for module in FILES}


def test_no_import_goes_in_a_circle():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) >= len(FILES)


@pytest.mark.parametrize(
    ("importers", "forbidden"),
    [
        (r"core\b", r"playwright|openai|browser_agent\.(?!core)"),
        (r"agent|replay|models|runs|settings", r"browser_agent\.operators"),
        (r"(?!hosts|__main__)", r"browser_agent\.hosts"),
        (r"(?!operators)", r"browser_agent\.operators\.browser\.(state|tabs\.tabs?|input|engines)\b"),
    ],
)
def test_each_package_keeps_to_its_layer(importers, forbidden):
    modules = [module for module in FILES if re.match(rf"browser_agent\.(?:{importers})", module)]
    assert modules
    assert [(module, each) for module in modules for each in IMPORTS[module] if re.match(forbidden, each)] == []


def test_only_the_engines_speak_cdp():
    speakers = {
        module for module, file in FILES.items() if re.search("cdp_session|CDPSession", file.read_text("utf-8"))
    }
    assert {module.rpartition(".")[0] for module in speakers} == {"browser_agent.operators.browser.engines"}
