"""Listed programs, with the names and arguments of UI-TARS-desktop's command server. There is no shell."""

from __future__ import annotations

import asyncio
import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import psutil

from browser_agent.core.errors import ActionFailed, SettingsError
from browser_agent.core.text import quote
from browser_agent.core.toolbox import SECONDS

from .functions import Functions
from .roots import Roots

OUTPUT_BYTES = 20_000
MOST_BYTES_WRITTEN = 10_000_000
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "USERPROFILE", "PATHEXT")
_MARK = "COMMAND_TOOL_CALL"


class CommandTools(Functions):
    def __init__(self, *programs: str, roots: Sequence[str | Path], timeout: float = SECONDS) -> None:
        self._roots = Roots([roots] if isinstance(roots, str | Path) else roots)
        self._programs = {name: _found(name) for name in programs}
        self._seconds = timeout
        if not programs:
            raise SettingsError("Command tools need at least one program. Give --command NAME.")
        super().__init__(self.run_command, self.run_script, timeout=timeout + 10)
        listed = f" The programs are: {', '.join(programs)}."
        self.tools = [replace(tool, description=tool.description + listed) for tool in self.tools]

    async def run_command(self, command: str, cwd: str = ".") -> dict[str, Any]:
        """Run a program with its arguments. There is no shell, so pipes, redirections and variables are plain text."""
        return await self._run(command, "", cwd)

    async def run_script(self, interpreter: str, script: str, cwd: str = ".") -> dict[str, Any]:
        """Run a program with the script as its standard input."""
        return await self._run(interpreter, script, cwd)

    async def _run(self, command: str, script: str, cwd: str) -> dict[str, Any]:
        name, *arguments = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command) or [""]
        if name not in self._programs:
            raise ActionFailed(f"{quote(name)} may not be run: the user listed only {', '.join(self._programs)}")
        folder, mark = self._roots.resolve(cwd), uuid.uuid4().hex
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {_MARK: mark}
        # Files, since a child that is left behind would hold a pipe open.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            given.write(script.encode())
            given.seek(0)
            process = subprocess.Popen(
                [self._programs[name], *arguments],
                stdin=given,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
            try:
                trouble = await self._watch(process, output, errors)
            finally:
                _end_all(process, mark)
            result = _text_of("stdout", output) | _text_of("stderr", errors)
        if trouble:
            raise ActionFailed(f"{name} {trouble}. It wrote {quote(''.join(result.values()), 4000)}", sent=True)
        return result

    async def _watch(self, process: subprocess.Popen[bytes], *outputs: IO[bytes]) -> str:
        deadline = time.monotonic() + self._seconds
        while process.poll() is None:
            if time.monotonic() >= deadline:
                return f"was stopped after {self._seconds:g} s"
            if sum(os.fstat(each.fileno()).st_size for each in outputs) > MOST_BYTES_WRITTEN:
                return f"was stopped after {MOST_BYTES_WRITTEN:,} bytes of output"
            await asyncio.sleep(0.01)
        return f"ended with status {process.returncode}" if process.returncode else ""


def _found(program: str) -> str:
    if (path := shutil.which(program)) is None:
        raise SettingsError(f"The program {program} was not found.")
    if path.lower().endswith((".bat", ".cmd")):
        raise SettingsError(f"{program} is a batch file, which Windows would run in a shell.")
    return os.path.abspath(path)


def _text_of(name: str, file: IO[bytes]) -> dict[str, str]:
    """A cut text has another name, and ends with a whole line, so that no secret is cut in two."""
    size = os.fstat(file.fileno()).st_size
    file.seek(0)
    text = file.read(OUTPUT_BYTES).decode(errors="replace")
    return (
        {name: text} if size <= OUTPUT_BYTES else {f"first lines of {size} bytes of {name}": text.rpartition("\n")[0]}
    )


def _end_all(process: subprocess.Popen[bytes], mark: str) -> None:
    """A child that has left the process group is known by the mark in its environment."""
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for each in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if each.environ().get(_MARK) == mark:
                each.kill()
    process.wait()
