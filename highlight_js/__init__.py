"""All JavaScript that runs in a page: plain files, joined into one library with no build step."""

from functools import cache
from importlib.resources import files

_PARTS = (
    *("dom", "activity", "changes", "messages", "settle"),  # what happens over time
    *("text", "roles", "controls", "values", "names", "describe", "context", "layers"),  # what things are
    *("viewport", "aim", "find", "panes", "reading"),  # where things are
    *("fields", "lists", "calendar", "order", "gestures"),  # working a control
    *("sight", "regions", "passages", "forms"),  # what the page says
)
HANDLE = "window[Symbol.for('browser-agent')]"


def source(name: str) -> str:
    return files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8")


@cache
def library() -> str:
    """An expression that installs the library in a document, once. The parts share a scope and fill `api`."""
    body = "\n".join(map(source, _PARTS))
    return (
        f"(() => {{ 'use strict'; if ({HANDLE}) return;\nconst api = {{}};\n{body}\n"
        "Object.defineProperty(window, Symbol.for('browser-agent'), {value: dispatch}); })()"
    )
