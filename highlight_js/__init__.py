"""All JavaScript that runs in a page: plain files, joined into one library with no build step."""

from functools import cache
from importlib.resources import files

_PARTS = ("dom", "activity", "describe", "context", "viewport", "aim", "find", "fields", "reading")
HANDLE = "window[Symbol.for('browser-agent')]"


@cache
def library() -> str:
    """An expression that installs the library in a document, once. The parts share a scope and fill `api`."""
    body = "\n".join(files(__name__).joinpath(f"{part}.js").read_text(encoding="utf-8") for part in _PARTS)
    return (
        f"(() => {{ 'use strict'; if ({HANDLE}) return;\nconst api = {{}};\n{body}\n"
        "Object.defineProperty(window, Symbol.for('browser-agent'), {value: dispatch}); })()"
    )
