"""The tools, under the names of UI-TARS-desktop's browser server. A function's signature is its schema."""

from __future__ import annotations

import inspect
import io
import itertools
import json
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, create_model

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed, ScreenshotError, SettingsError
from browser_agent.core.events import Acted, Event
from browser_agent.core.keys import split_keys
from browser_agent.core.results import RunFailed, Screenshot
from browser_agent.core.targets import Point
from browser_agent.core.text import quote
from browser_agent.models.briefing import as_data, page_text
from browser_agent.operators.browser.page.markdown import PAGE_CHARACTERS, Readable, page_of
from browser_agent.operators.pictures import encode
from browser_agent.web_search.search import Engine, search

from .client_browser import ClientBrowser
from .outputs import DownloadList, Links, Structured, TabList
from .schemas import checked_type

ToolOutput = str | Sequence[str | Screenshot] | Structured
Effects = Literal["reads", "moves", "changes"]
"""Only looks; changes the view but no data; may change or delete data."""
F = TypeVar("F", bound=Callable[..., Awaitable[ToolOutput]])
Index = Annotated[int | None, Field(description="The number from browser_get_clickable_elements.")]
Selector = Annotated[str | None, Field(description="A CSS selector that fits one visible element.")]
PageNumber = Annotated[int, Field(ge=1, description=f"A long answer comes in pages of {PAGE_CHARACTERS} characters.")]
report_progress: ContextVar[Callable[[float, float | None, str], Awaitable[None]]] = ContextVar("report_progress")
_FULL_PAGE_SCREENS = 8


@dataclass(frozen=True)
class Tool:
    run: Callable[..., Awaitable[ToolOutput]]
    arguments: type[BaseModel]
    effects: Effects
    needs_browser: bool
    output: type[Structured] | None


TOOLS: dict[str, Tool] = {}


def tool(effects: Effects, *, needs_browser: bool = True, output: type[Structured] | None = None) -> Callable[[F], F]:
    def register(function: F) -> F:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        fields: Any = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        TOOLS[function.__name__] = Tool(
            function, create_model(function.__name__, __config__=config, **fields), effects, needs_browser, output
        )
        return function

    return register


@tool("moves")
async def browser_navigate(client: ClientBrowser, url: str) -> ToolOutput:
    """Open an http or https address."""
    return await client.act(actions.Navigate(url=url))


@tool("moves")
async def browser_go_back(client: ClientBrowser) -> ToolOutput:
    """Go to the previous page."""
    return await client.act(actions.Back())


@tool("moves")
async def browser_go_forward(client: ClientBrowser) -> ToolOutput:
    """Go to the next page."""
    return await client.act(actions.Forward())


@tool("reads")
async def browser_get_clickable_elements(client: ClientBrowser) -> ToolOutput:
    """Number and list the controls in view. Scroll for others. Numbers hold until the next listing or capture."""
    seen = await client.look(marks=True)
    return "\n".join([page_text(seen, share=4), *(note for note in seen.notes if not note.startswith("Tabs:"))])


@tool("changes")
async def browser_click(client: ClientBrowser, index: Index = None, selector: Selector = None) -> ToolOutput:
    """Click an element. Refused if it has changed since it was listed."""
    return await client.act(actions.Click(at=await client.target(index, selector)))


@tool("moves")
async def browser_hover(client: ClientBrowser, index: Index = None, selector: Selector = None) -> ToolOutput:
    """Rest the pointer on an element."""
    return await client.act(actions.Hover(at=await client.target(index, selector)))


@tool("changes")
async def browser_select(
    client: ClientBrowser, value: str, index: Index = None, selector: Selector = None
) -> ToolOutput:
    """Choose an option of a select by its text or its value."""
    return await client.act(actions.Select(at=await client.target(index, selector), option=value))


@tool("changes")
async def browser_form_input_fill(
    client: ClientBrowser, value: str, index: Index = None, selector: Selector = None, clear: bool = False
) -> ToolOutput:
    """Type into a field, after its text unless `clear`. {{NAME}} types a secret that the user declared."""
    return await client.act(actions.Type(at=await client.target(index, selector), text=value, replace=clear))


@tool("changes")
async def browser_press_key(client: ClientBrowser, key: Annotated[str, Field(min_length=1)]) -> ToolOutput:
    """Press a key or a combination, such as Enter or Control+A."""
    return await client.act(actions.Hotkey(keys=split_keys(key) or (" ",)))


@tool("moves")
async def browser_scroll(client: ClientBrowser, amount: int | None = None) -> ToolOutput:
    """Scroll by pixels; negative is up. With no amount, scroll down by one screen."""
    pixels = abs(amount) if amount else await client.browser.inspector.evaluate("innerHeight")
    return await client.act(actions.Scroll(direction="up" if (amount or 0) < 0 else "down", pixels=pixels))


@tool("reads")
async def browser_screenshot(
    client: ClientBrowser,
    name: str = "screenshot",
    index: Index = None,
    selector: Selector = None,
    width: Annotated[int | None, Field(ge=1, description="Shrinks the picture to fit.")] = None,
    height: Annotated[int | None, Field(ge=1)] = None,
    fullPage: bool = False,
    highlight: Annotated[bool, Field(description="Outline the controls, and number them anew.")] = False,
) -> ToolOutput:
    """A picture of the view, of one element, or of the whole page as up to 8 pictures."""
    if index is not None or selector:
        shots = [await client.browser.inspector.picture_of(await client.target(index, selector))]
    elif fullPage:
        shots = await client.browser.survey(_FULL_PAGE_SCREENS)
    else:
        blocked = highlight or client.browser.inspector.has_dialog
        shot = (await client.look(marks=highlight)).screenshot if blocked else await client.browser.picture()
        if shot is None:
            raise ScreenshotError("No screenshot could be taken just now.")
        shots = [shot]
    shots = [_fitted(shot, width, height) for shot in shots]
    return [f"{name}: {shots[0].width}x{shots[0].height} pixels", *shots]


@tool("reads")
async def browser_get_text(client: ClientBrowser, page: PageNumber = 1) -> ToolOutput:
    """All the text of the page."""
    return _paged(page_of("", "", [client.redactor.for_model(await client.browser.text())], page, PAGE_CHARACTERS))


@tool("reads")
async def browser_get_markdown(client: ClientBrowser, page: PageNumber = 1) -> ToolOutput:
    """The page's main content as Markdown, with links and tables."""
    return _paged(await client.browser.markdown(page))


@tool("reads", output=Links)
async def browser_read_links(client: ClientBrowser, page: PageNumber = 1) -> ToolOutput:
    """The page's links, as one JSON object a line."""
    links = client.redactor.for_model(await client.browser.inspector.links())
    rows = [{"text": text, "href": url} for text, url in links]
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    part = page_of("", "", ["\n".join(lines)], page, PAGE_CHARACTERS)
    shown = set(part.text.split("\n"))
    return Links(text=_paged(part), rows=[row for row, line in zip(rows, lines, strict=True) if line in shown])


@tool("reads", output=DownloadList)
async def browser_get_download_list(client: ClientBrowser) -> ToolOutput:
    """The files downloaded so far."""
    downloads = await client.browser.inspector.all_downloads()
    text = "\n".join(f"{each.name}: {each.path or each.note}" for each in downloads) or "Nothing has been downloaded."
    rows = [
        {
            "url": each.source[:2000],
            "suggestedFilename": each.name,
            "resourceUri": each.path.as_uri() if each.path else "",
            "state": "canceled" if each.failed else "completed",
        }
        for each in downloads
    ]
    return DownloadList(text=text, rows=rows)


@tool("moves")
async def browser_new_tab(client: ClientBrowser, url: str) -> ToolOutput:
    """Open an address in a new tab."""
    return await client.act(actions.NewTab(url=url))


@tool("reads", output=TabList)
async def browser_tab_list(client: ClientBrowser) -> TabList:
    """The tabs, counted from 0."""
    inspector = client.browser.inspector
    tabs = client.redactor.for_model(list(zip(inspector.tabs, await inspector.titles(), strict=False)))
    rows = [{"index": at, "active": shown, "title": title, "url": url} for at, ((url, shown), title) in enumerate(tabs)]
    lines = (
        f"[{at}] {quote(url, 300)}{' (shown)' if shown else ''}, titled {quote(title, 200)}"
        for at, ((url, shown), title) in enumerate(tabs)
    )
    return TabList(text="\n".join(lines), rows=rows)


@tool("moves")
async def browser_switch_tab(client: ClientBrowser, index: Annotated[int, Field(ge=0)]) -> ToolOutput:
    """Show the tab with that index in browser_tab_list."""
    if index >= len(client.browser.inspector.tabs):
        raise ActionFailed(f"There is no tab {index}.")
    await client.act(actions.SwitchTab(number=index + 1))
    return (await browser_tab_list(client)).text


@tool("changes")
async def browser_close_tab(client: ClientBrowser) -> ToolOutput:
    """Close the tab that is shown."""
    return await client.act(actions.CloseTab())


@tool("changes", needs_browser=False)
async def browser_close(client: ClientBrowser) -> ToolOutput:
    """Close the browser. The next call starts a fresh one."""
    await client.close_browser()
    return "Closed."


@tool("reads")
async def browser_vision_screen_capture(client: ClientBrowser) -> ToolOutput:
    """A picture of the view, for browser_vision_screen_click."""
    shot = (await client.look(marks=False)).screenshot
    assert shot
    return [f"{shot.width}x{shot.height} pixels", shot]


@tool("changes")
async def browser_vision_screen_click(
    client: ClientBrowser,
    x: float,
    y: float,
    factors: Annotated[
        list[float] | None,
        Field(min_length=2, max_length=2, description="The range of x and y if not pixels, such as [1000, 1000]."),
    ] = None,
) -> ToolOutput:
    """Click a point of the last capture. Refused if the page has changed there since."""
    if client.capture is None:
        raise ActionFailed("Call browser_vision_screen_capture first.")
    width, height = factors or (client.capture.width, client.capture.height)
    if not (0 <= x <= width > 0 and 0 <= y <= height > 0):
        raise ActionFailed(f"({x:g}, {y:g}) is outside the picture, which runs to ({width:g}, {height:g}).")
    return await client.act(actions.Click(at=Point(x=x / width, y=y / height)))


@tool("changes")
async def browser_evaluate(client: ClientBrowser, script: str) -> ToolOutput:
    """Run a JavaScript function in the page, such as () => document.title, and return its value."""
    value = json.dumps(await client.browser.inspector.evaluate(script), ensure_ascii=False, default=str)
    return as_data(client.redactor.for_model(value)[:PAGE_CHARACTERS])


@tool("changes")
async def browser_answer_dialog(client: ClientBrowser, accept: bool, text: str | None = None) -> ToolOutput:
    """Accept or dismiss the open alert, confirm or prompt. `text` answers a prompt."""
    return await client.act(actions.AnswerDialog(accept=accept, text=text))


@tool("changes")
async def browser_upload_file(
    client: ClientBrowser, file: str, index: Index = None, selector: Selector = None
) -> ToolOutput:
    """Upload one of the files that the user permitted, by name, through an element or the chooser that is open."""
    at = await client.target(index, selector) if index is not None or selector else None
    return await client.act(actions.Upload(files=(file,), at=at))


@tool("changes")
async def browser_run_task(client: ClientBrowser, task: str) -> ToolOutput:
    """Have the agent carry out a whole task, given in words, from the current page."""

    async def progress(event: Event) -> None:
        if isinstance(event, Acted):
            await report_progress.get()(next(done), None, event.outcome.line(event.action))

    done, client.marks, client.capture = itertools.count(1), (), None
    try:
        result = await client.agent.run(task, on_event=progress)
    except RunFailed as failure:
        result = failure.result
    finally:
        await client.gate.open()
    steps = [line for step in result.steps for line in step.lines()][-10:]
    if result.status != "finished":
        raise ActionFailed("\n".join([f"Not finished ({result.status}): {result.reason}", *steps]))
    return "\n".join([f"Finished: {result.answer}" if result.answer else "Finished.", *steps])


@tool("reads")
async def browser_extract(
    client: ClientBrowser,
    question: str,
    json_schema: Annotated[dict[str, Any] | None, Field(description="The answer's shape. Default: text.")] = None,
) -> ToolOutput:
    """Have the vision model answer a question about the whole page, as JSON."""
    try:
        answer = await client.agent.extract(question, checked_type(json_schema) if json_schema else str)
    finally:
        await client.gate.open()
    return json.dumps(answer, ensure_ascii=False)


@tool("reads", needs_browser=False)
async def web_search(
    client: ClientBrowser,
    query: str,
    engine: Engine | None = None,
    count: Annotated[int, Field(ge=1, le=20)] = 5,
    content: Annotated[bool, Field(description="Also read the start of each page.")] = False,
) -> ToolOutput:
    """Search the web. Gives each result's title, address and snippet."""
    settings = client.settings
    engine = engine or settings.search_engine or "duckduckgo"
    if settings.allow and engine != settings.search_engine:  # a query could carry data to another host
        raise SettingsError("With --allow, only the engine that --search-engine names can be used.")
    results = await search(
        query,
        engine,
        count=count,
        content=content,
        allow=settings.allow or None,
        allow_covers_all=settings.allow_covers_all,
        url=settings.search_url if engine == (settings.search_engine or "searxng") else None,
        proxy=settings.proxy,
        executable=settings.executable,
    )
    return json.dumps([result.model_dump(exclude_none=True) for result in results], ensure_ascii=False)


def _paged(readable: Readable) -> str:
    numbering = f"\nPage {readable.page} of {readable.pages}." if readable.pages > 1 else ""
    return as_data(readable.text) + numbering


def _fitted(shot: Screenshot, width: int | None, height: int | None) -> Screenshot:
    if not (width or height):
        return shot
    image = Image.open(io.BytesIO(shot.data))
    image.thumbnail((width or shot.width, height or shot.height))
    return encode(image)
