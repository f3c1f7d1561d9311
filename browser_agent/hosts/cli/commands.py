"""Every command and its arguments. Commands import what they need when they run, so that `--help` is quick."""

from __future__ import annotations

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from browser_agent.core.errors import BrowserAgentError, SettingsError
from browser_agent.settings import Settings

from .flags import variables_from, with_settings
from .terminal import NOT_FINISHED, WRONG_USAGE, complain, drive

app = typer.Typer(
    help="A task in words goes in; a real browser carries it out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Json = Annotated[bool, typer.Option("--json", envvar="BROWSER_AGENT_JSON", help="Print the result as JSON.")]
Variables = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A value for {{NAME}} in the task.")]
Port = Annotated[int, typer.Option(min=0, max=65535, envvar="BROWSER_AGENT_PORT", help="0 takes a free one.")]


@app.command()
@with_settings()
def run(
    settings: Settings,
    task: Annotated[str, typer.Argument(help="What to do, in words.")],
    var: Variables = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", envvar="BROWSER_AGENT_CONFIRM", help="Ask before each action.")
    ] = False,
    json: Json = False,
) -> None:
    """Carry out a task."""
    from .run import run_task

    drive(run_task(settings, task, var or [], confirm=confirm, as_json=json))


@app.command()
@with_settings(without=("operator", "monitor", "url", "secret", "file", "recording", "replay"))
def demo(settings: Settings, json: Json = False) -> None:
    """Buy a kettle on the bundled site, and check the order in the site's state."""
    from .demo import run_demo

    drive(run_demo(settings, as_json=json))


@app.command()
def site(port: Port = 8765) -> None:
    """Serve the bundled shop and back office on 127.0.0.1."""
    from .site import serve_site

    drive(serve_site(port))


@app.command()
@with_settings(groups=("Model", "Screen", "Browser", "Preset"), without=("url", "highlight", "downloads"))
def doctor(settings: Settings) -> None:
    """Check the browser or screen, the endpoint and the key, and measure where the model's clicks land."""
    from .doctor import run_doctor

    drive(run_doctor(settings))


@app.command()
@with_settings(groups=("Browser",), without=("url", "highlight", "downloads"))
def login(settings: Settings, url: Annotated[str, typer.Argument(help="The sign-in page.")]) -> None:
    """Sign in by hand, and save the state to the --storage-state file (default: storage-state.json)."""
    from .login import log_in

    drive(log_in(settings, url))


@app.command()
@with_settings(groups=("Sharing", "Preset"))
def report(
    settings: Settings,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder, or a folder of runs for its latest.")],
    share: Annotated[bool, typer.Option("--share", help="Upload it to the report server.")] = False,
) -> None:
    """Write a run's HTML report, and print its path."""
    from .report import make_report

    drive(make_report(settings, folder, share=share))


@app.command()
def export(
    recording: Annotated[Path, typer.Argument(help="A recording of a run.")],
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the test here. Default: stdout.")] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The site's address. Default: pytest's --base-url.")
    ] = None,
    var: Variables = None,
) -> None:
    """Turn a recording into a Playwright test."""
    from .export import export_test

    drive(export_test(recording, output, url, variables_from(var or [])))


@app.command()
@with_settings(without=("profile", "report_server", "utio"))
def batch(
    settings: Settings,
    tasks: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV, JSON Lines or YAML, with task and url for each row.")
    ],
    task: Annotated[
        str | None, typer.Option(metavar="TEXT", help="One task for all rows; {{Column}} is a row's value.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, envvar="BROWSER_AGENT_WORKERS", help="How many tasks run at once. Default: 4, or one a screen."
        ),
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Run unfinished tasks again if they sent no write.")] = False,
    retry_acted: Annotated[
        bool, typer.Option("--retry-acted", help="Run all unfinished tasks again, even if they may have acted.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", envvar="BROWSER_AGENT_SCHEDULER", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Run many tasks. Run again with the same --output, it carries on."""
    from .batch import run_batch_command

    drive(
        run_batch_command(
            settings, tasks, task=task, workers=workers, retry=retry, retry_acted=retry_acted, scheduler=scheduler
        )
    )


_UI_TARS_FLAGS = {
    " /--headless": "headed",
    "--cdp-endpoint": "cdp",
    "--ws-endpoint": "cdp",
    "--executable-path": "executable",
    "--user-data-dir": "profile",
    "--viewport-size": "viewport",
    "--proxy-server": "proxy",
    "--output-dir": "output",
}


@app.command()
@with_settings(
    groups=("Model", "Browser", "Limits", "Tools", "Records", "Preset", "MCP"),
    without=("recording", "replay", "mcp_config"),
    aliases=_UI_TARS_FLAGS,
)
def mcp(
    settings: Settings,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve streamable HTTP on this port. Default: stdio.")
    ] = None,
    host: Annotated[
        str, typer.Option(envvar="BROWSER_AGENT_HOST", help="Beyond loopback, a token is needed.")
    ] = "127.0.0.1",
    evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Offer browser_evaluate, which runs any script.")
    ] = False,
    vision: Annotated[bool, typer.Option("--vision", help="Accepted. The vision tools are always offered.")] = False,
) -> None:
    """Give an MCP client this browser, and files and commands."""
    from .mcp import serve_mcp

    drive(serve_mcp(settings, host, port, evaluate=evaluate))


@app.command()
@with_settings(without=("recording", "replay", "report_server", "utio"))
def ui(
    settings: Settings,
    port: Port = 0,
    open_page: Annotated[bool, typer.Option("--open/--no-open", help="Open the console in your browser.")] = True,
) -> None:
    """Give tasks, watch the browser and take over, in a local web page."""
    from .ui import serve_console

    drive(serve_console(settings, port, open_page=open_page))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except BrowserAgentError as error:
        complain(str(error))
        sys.exit(WRONG_USAGE if isinstance(error, SettingsError) else NOT_FINISHED)
