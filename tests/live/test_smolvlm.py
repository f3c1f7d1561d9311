"""A real server with a real, tiny vision model. It can read a heading; it cannot point or follow a format."""

import os
import socket
import subprocess
import urllib.request
from pathlib import Path

import pytest
from pydantic import BaseModel
from support.browsers import COMMAND
from support.web import eventually

from browser_agent import GUIAgent, RunFailed, VisionModel

LIVE = Path(__file__).parents[2] / ".live"
NAME = "./smolvlm"
PAGE = "<h1 style='font:bold 64px sans-serif;margin:60px'>Garden Tools</h1><button onclick='report(1)'>Sign in</button>"


@pytest.fixture(scope="module")
def server_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        LIVE / "bin/transformers",
        "serve",
        NAME,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--device",
        "cpu",
        "--dtype",
        "float32",
    ]
    environment = {
        **os.environ,
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    }

    def healthy():
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200
        except OSError:
            return False

    with (
        (LIVE / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=LIVE, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            assert eventually(healthy, 300), f"the server did not start; see {log.name}"
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.fixture
def agent(operator, server_url):
    return GUIAgent(operator, VisionModel(NAME, base_url=server_url, max_tokens=48, max_images=1, timeout=600))


class Page(BaseModel):
    heading: str


def test_extract_reads_a_heading(show, agent):
    show(PAGE)
    page = agent.extract("What is the heading?", Page)
    print(page, agent.usage)
    assert page.heading.strip(". ") == "Garden Tools"


def test_doctor_says_that_it_sees_but_cannot_point(server_url):
    flags = ["--model", NAME, "--base-url", server_url, "--max-tokens", "48", "--model-timeout", "600"]
    done = subprocess.run([*COMMAND, "doctor", *flags], capture_output=True, text=True)
    print(done.stdout)
    assert (done.returncode, "✓ Images" in done.stdout, "cannot point" in done.stdout) == (1, True, True)


def test_unusable_replies_end_the_run_cleanly(show, agent, web):
    show(PAGE)
    with pytest.raises(RunFailed, match="Unusable reply") as failure:
        agent.run("Sign in.", max_steps=4)
    print(failure.value, [step.decision.raw for step in failure.value.result.steps])
    assert web.reports == []
