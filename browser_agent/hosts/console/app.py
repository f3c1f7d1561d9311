"""The console's page, its socket and its downloads."""

from __future__ import annotations

import asyncio
import contextlib
from importlib.resources import files
from typing import Any

import jinja2
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from browser_agent.core.errors import BrowserAgentError
from browser_agent.hosts.examples import EXAMPLES
from browser_agent.hosts.local_server import Guard
from browser_agent.replay.export import export
from browser_agent.replay.recording import load
from browser_agent.runs.record import read_record
from browser_agent.runs.report import hash_source, render_report

from . import preferences
from .history import RUNS_AT_ONCE, folder_of, past_runs
from .state import RECORDING, ConsoleState

# The token is in the address, so that is never passed on or kept.
_PRIVATE = {
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
}


class Console:
    def __init__(self, state: ConsoleState) -> None:
        self._state = state
        self._model_form = preferences.ModelForm(state)
        self._runs_shown = RUNS_AT_ONCE

    def app(self, token: str) -> ASGIApp:
        routes = [
            Route("/", self._page),
            Route("/shots/{number:int}", self._shot),
            Route("/runs/{run}/{what}", self._from_run),
            WebSocketRoute("/socket", self._socket),
        ]
        # Not a cookie: those are shared by all ports of a host, the pages under test included.
        return Guard(Starlette(routes=routes), token, lambda request: request.query_params.get("token", ""))

    def _page(self, _: Request) -> Response:
        shared, own = files("browser_agent.runs") / "view", files(__package__)
        style = "\n".join(file.read_text(encoding="utf-8") for file in (shared / "look.css", own / "console.css"))
        script = "\n".join(
            file.read_text(encoding="utf-8") for file in (shared / "steps.js", own / "console.js", own / "live.js")
        )
        policy = "default-src 'none'; img-src 'self' blob: data:; connect-src 'self'; "
        policy += f"style-src {hash_source(style)}; script-src {hash_source(script)}"
        html = jinja2.Template((own / "console.html").read_text(encoding="utf-8")).render(style=style, script=script)
        return HTMLResponse(html, headers={**_PRIVATE, "Content-Security-Policy": policy})

    def _shot(self, request: Request) -> Response:
        shots = self._state.shots[request.path_params["number"] :]
        return Response(shots[0], media_type="image/jpeg", headers=_PRIVATE) if shots else Response(status_code=404)

    def _from_run(self, request: Request) -> Response:
        folder, what = folder_of(self._state.settings.output, request.path_params["run"]), request.path_params["what"]
        if folder and what == "report":
            return HTMLResponse(render_report(read_record(folder)), headers=_PRIVATE)
        if not (folder and what in ("recording", "test") and (recording := load(folder / RECORDING))):
            return PlainTextResponse("There is no such thing.", 404)
        name, text = RECORDING, (folder / RECORDING).read_text(encoding="utf-8")
        if what == "test":
            try:
                name, text = "test_recorded.py", export(recording, "recorded", None, {})
            except BrowserAgentError as error:
                return PlainTextResponse(f"This run cannot be exported as a test. {error}", 409)
        return PlainTextResponse(text, headers={**_PRIVATE, "Content-Disposition": f'attachment; filename="{name}"'})

    async def _socket(self, socket: WebSocket) -> None:
        await socket.accept()
        self._state.viewers.add(news := asyncio.Event())
        news.set()
        sending = asyncio.create_task(self._keep_current(socket, news))
        try:
            with contextlib.suppress(WebSocketDisconnect, ValueError):
                while True:
                    await self._obey(await socket.receive_json())
        finally:
            self._state.viewers.discard(news)
            sending.cancel()

    async def _keep_current(self, socket: WebSocket, news: asyncio.Event) -> None:
        """Sends how things stand now, so a slow viewer only skips frames."""
        state, lines, sent, frame, listed = self._state, None, 0, b"", (-1, 0)
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            while await news.wait():
                news.clear()
                message = self._snapshot()
                if lines is not state.lines:
                    lines, sent, message["reset"] = state.lines, 0, True
                message["lines"], sent = lines[sent:], len(lines)
                if listed != (state.runs_ended, self._runs_shown):
                    listed = state.runs_ended, self._runs_shown
                    runs = await asyncio.to_thread(past_runs, state.settings.output, self._runs_shown + 1)
                    message["runs"], message["older"] = runs[: self._runs_shown], len(runs) > self._runs_shown
                await socket.send_json(message)
                if frame is not state.frame:
                    frame = state.frame
                    await socket.send_bytes(frame)

    def _snapshot(self) -> dict[str, Any]:
        state, settings = self._state, self._state.settings
        examples = [
            {
                "title": each.title,
                "task": each.goal if settings.model else each.steps,
                "url": f"{state.site_url}{each.path}",
            }
            for each in (EXAMPLES if state.site_url else ())
        ]
        return {
            **{
                name: getattr(state, name)
                for name in ("mode", "screen", "running", "address", "tabs", "problem", "question", "confirming")
            },
            "examples": examples,
            **self._model_form.snapshot(),
        }

    async def _obey(self, order: dict[str, Any]) -> None:
        state = self._state
        if order.get("event", {}).get("kind") != "hover":
            state.problem = ""
        try:
            match order:
                case {"do": "run", "task": str(task), "url": str(url), "confirm": bool(confirm)}:
                    state.start(task, url, confirm=confirm)
                case {"do": "pause" | "resume" | "stop" | "take_over" as name}:
                    getattr(state, name)()
                case {"do": "hand_back"}:
                    await state.hand_back()
                case {"do": "input", "event": dict(event)}:
                    await state.pass_on_input(event)
                case {"do": "answer", "question": str(question), "text": str() | None as text}:
                    state.answer(question, text)
                case {"do": "confirm", "on": bool(on)}:
                    state.confirming = on
                case {"do": "older"}:
                    self._runs_shown += RUNS_AT_ONCE
                case {"do": "save" | "check" as name, "form": dict(form)}:
                    self._model_form.save(form, check=name == "check")
                case {"do": "import", "text": str(text)}:
                    await self._model_form.load_preset(text)
                case {"do": "forget"}:
                    self._model_form.forget()
        except BrowserAgentError as error:
            state.problem = state.explain(error)
        state.changed()
