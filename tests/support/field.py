"""Starts other people's software on loopback, from what `make setup-field` installed."""

import contextlib
import json
import mimetypes
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import psutil

from .web import Server, eventually

ROOT = Path(__file__).parents[2]
FIELD, SOURCES = ROOT / ".field", ROOT / "tests/field/applications"
PYTHON = FIELD / "python/bin/python"
PASSWORD = "field-pass-1"
_CLIENT = httpx2.Client(timeout=30)
PAGE = """<!doctype html><html lang=en><meta charset=utf-8><title>{0}</title>
<link rel=stylesheet href=/built/{0}.css><body style="font:16px sans-serif;margin:20px"><div id=root></div>
<script>process = {{env: {{}}}}</script><script src=/built/{0}.js></script>"""


class Widgets(Server):
    """/NAME is the page that tests/field/widgets/pages has under that name."""

    def answer(self, request):
        path = urlsplit(request.path).path.lstrip("/")
        if "/" not in path:
            return 200, {"Content-Type": "text/html"}, PAGE.format(path)
        if not (file := FIELD / "npm" / path).is_file():
            return 404, {}, ""
        return 200, {"Content-Type": f"{mimetypes.guess_type(path)[0]}; charset=utf-8"}, file.read_bytes()


@dataclass
class Application:
    url: str
    folder: Path

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.folder / "data.sqlite")) as database, database:
            return database.execute(sql).fetchall()

    def saved(self):
        with contextlib.suppress(OSError, ValueError):
            return json.loads((self.folder / "saved.json").read_text())
        return {}

    def reset(self):
        (self.folder / "saved.json").unlink(missing_ok=True)
        if (self.folder / "seeded.sqlite").exists():
            shutil.copy(self.folder / "seeded.sqlite", self.folder / "data.sqlite")


@contextlib.contextmanager
def _place():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Application(f"http://127.0.0.1:{port}", Path(folder)), port


@contextlib.contextmanager
def _serving(application, command, **how):
    def answers():
        with contextlib.suppress(httpx2.HTTPError):
            return _CLIENT.get(application.url)

    log = application.folder / "log"
    with log.open("w") as output:
        process = psutil.Popen(list(map(str, command)), cwd=application.folder, stdout=output, stderr=output, **how)
    try:
        assert eventually(answers, 90), log.read_text()
        yield application
    finally:
        for each in [*process.children(recursive=True), process]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


def _environment(application, **more):
    """With a home of its own, and none of pytest's variables, which NiceGUI would take for its own test mode."""
    return {"PATH": os.environ["PATH"], "HOME": str(application.folder), "LANG": "C.UTF-8", **more}


@contextlib.contextmanager
def django():
    with _place() as (application, port):
        database = application.folder / "data.sqlite"
        settings = {"PYTHONPATH": str(SOURCES / "django"), "DJANGO_SETTINGS_MODULE": "settings"}
        environment = _environment(application, DATABASE=str(database), **settings)
        subprocess.run([PYTHON, SOURCES / "django/seed.py"], env=environment, check=True)
        shutil.copy(database, application.folder / "seeded.sqlite")
        command = [PYTHON, "-m", "django", "runserver", "--noreload", f"127.0.0.1:{port}"]
        with _serving(application, command, env=environment):
            yield application


@contextlib.contextmanager
def nicegui():
    with _place() as (application, port):
        command = [PYTHON, SOURCES / "orders_nicegui.py", port, "saved.json"]
        with _serving(application, command, env=_environment(application)):
            yield application


@contextlib.contextmanager
def streamlit():
    with _place() as (application, port):
        flags = f"--server.port {port} --server.address 127.0.0.1 --server.headless true"
        flags += " --browser.gatherUsageStats false --server.fileWatcherType none"
        command = [PYTHON, "-m", "streamlit", "run", *flags.split(), SOURCES / "orders_streamlit.py", "saved.json"]
        with _serving(application, command, env=_environment(application)):
            yield application


@contextlib.contextmanager
def jupyterlab():
    with _place() as (application, port):
        (application.folder / "files").mkdir()
        flags = f"""--ip 127.0.0.1 --port {port} --no-browser --allow-root --IdentityProvider.token=
        --ServerApp.root_dir=files --LabApp.news_url=None --LabApp.extension_manager=readonly
        --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"""
        with _serving(application, [PYTHON, "-m", "jupyterlab", *flags.split()], env=_environment(application)):
            yield application


GITEA_SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/data.sqlite
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[cron.update_checker]
ENABLED = false
"""


@contextlib.contextmanager
def gitea():
    with _place() as (application, port):
        folder = application.folder
        (folder / "app.ini").write_text(GITEA_SETTINGS.format(port=port, folder=folder))
        how = {"env": _environment(application)}
        if os.geteuid() == 0:  # Gitea does not run as root
            how["user"] = how["env"]["USER"] = "nobody"
            for path in (folder, folder / "app.ini"):
                shutil.chown(path, "nobody")
        copy = shutil.copy(FIELD / "gitea/bin/gitea", folder)  # another user may be unable to enter the checkout
        program = [copy, "--work-path", folder, "--config", folder / "app.ini"]
        add_user = f"admin user create --username ada --password {PASSWORD} --email ada@example.test --admin"
        for words in ("migrate", add_user):
            subprocess.run([*program, *words.split()], check=True, capture_output=True, cwd=folder, **how)
        with _serving(application, [*program, "web"], **how):
            yield application


def gitea_api(application, method, path, **body):
    response = _CLIENT.request(method, f"{application.url}/api/v1{path}", auth=("ada", PASSWORD), json=body or None)
    _CLIENT.cookies.clear()
    return response.json() if response.is_success and response.content else None
