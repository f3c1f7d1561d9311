"""Prints pip constraints that hold each dependency of the base install to the oldest version that it allows."""

import re
import tomllib
from pathlib import Path

for dependency in tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]["dependencies"]:
    print(re.sub(r"(?:\[.*\])?>=([\d.]+).*", r"==\1", dependency))
