"""Runs Python programs in processes of their own, forked from one that has the slow imports behind it."""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

SECONDS = 120
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["browser_agent.sync_api", "browser_agent.hosts.cli.run", "openai", "pytest"])


def python(*words, **environment):
    """As `python WORDS`, where those start with a script or with `-m MODULE`."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = FORKS.Process(target=_run, args=([*map(str, words)], {**os.environ, **environment}, outputs))
        process.start()
        process.join(SECONDS)
        process.kill()
        process.join()
        return CompletedProcess(words, process.exitcode, *(output.read_text("utf-8") for output in outputs))


def _run(words, environment, outputs):
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), descriptor)
    if words[0] == "-m":
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = words
        runpy.run_path(words[0], run_name="__main__")
