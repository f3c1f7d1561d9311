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

from ...browser.capture import encode
from ...core import actions
from ...core.errors import ActionFailed, RunFailed, ScreenshotError, SettingsError
from ...core.events import Acted, Event
from ...core.keys import split_keys
from ...core.results import Screenshot
from ...core.targets import Point
from ...core.text import quote
from ...models.briefing import as_data, page_text
from ...web.readable import PAGE_CHARACTERS, Readable, page_of
from ...web.searching import Engine, search
from .schemas import checked_type
from .visit import Visit

Answer = str | Sequence[str | Screenshot]
Effects = Literal["reads", "moves", "changes"]
"""Only looks; changes the view but no data; may change or delete data."""
F = TypeVar("F", bound=Callable[..., Awaitable[Answer]])
Index = Annotated[int | None, Field(description="The number from browser_get_clickable_elements.")]
Selector = Annotated[str | None, Field(description="A CSS selector that fits one visible element.")]
PageNumber = Annotated[int, Field(ge=1, description=f"A long answer comes in pages of {PAGE_CHARACTERS} characters.")]
report_progress: ContextVar[Callable[[float, float | None, str], Awaitable[None]]] = ContextVar("report_progress")
_FULL_PAGE_SCREENS = 8


@dataclass(frozen=True)
class Tool:
    run: Callable[..., Awaitable[Answer]]
    arguments: type[BaseModel]
    effects: Effects
    needs_browser: bool


TOOLS: dict[str, Tool] = {}


def tool(effects: Effects, *, needs_browser: bool = True) -> Callable[[F], F]:
    def register(function: F) -> F:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        fields: Any = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        TOOLS[function.__name__] = Tool(
            function, create_model(function.__name__, __config__=config, **fields), effects, needs_browser
        )
        return function

    return register


@tool("moves")
async def browser_navigate(visit: Visit, url: str) -> Answer:
    """Open an http or https address."""
    return await visit.act(actions.Navigate(url=url))


@tool("moves")
async def browser_go_back(visit: Visit) -> Answer:
    """Go to the previous page."""
    return await visit.act(actions.Back())


@tool("moves")
async def browser_go_forward(visit: Visit) -> Answer:
    """Go to the next page."""
    return await visit.act(actions.Forward())


@tool("reads")
async def browser_get_clickable_elements(visit: Visit) -> Answer:
    """Number and list the controls in view. Scroll for others. Numbers hold until the next listing or capture."""
    seen = await visit.look(marks=True)
    return "\n".join([page_text(seen, share=4), *(note for note in seen.notes if not note.startswith("Tabs:"))])


@tool("changes")
async def browser_click(visit: Visit, index: Index = None, selector: Selector = None) -> Answer:
    """Click an element. Refused if it has changed since it was listed."""
    return await visit.act(actions.Click(at=await visit.target(index, selector)))


@tool("moves")
async def browser_hover(visit: Visit, index: Index = None, selector: Selector = None) -> Answer:
    """Rest the pointer on an element."""
    return await visit.act(actions.Hover(at=await visit.target(index, selector)))


@tool("changes")
async def browser_select(visit: Visit, value: str, index: Index = None, selector: Selector = None) -> Answer:
    """Choose an option of a select by its text or its value."""
    return await visit.act(actions.Select(at=await visit.target(index, selector), option=value))


@tool("changes")
async def browser_form_input_fill(
    visit: Visit, value: str, index: Index = None, selector: Selector = None, clear: bool = False
) -> Answer:
    """Type into a field, after its text unless `clear`. {{NAME}} types a secret that the user declared."""
    return await visit.act(actions.Type(at=await visit.target(index, selector), text=value, replace=clear))


@tool("changes")
async def browser_press_key(visit: Visit, key: Annotated[str, Field(min_length=1)]) -> Answer:
    """Press a key or a combination, such as Enter or Control+A."""
    return await visit.act(actions.Hotkey(keys=split_keys(key) or (" ",)))


@tool("moves")
async def browser_scroll(visit: Visit, amount: int | None = None) -> Answer:
    """Scroll by pixels; negative is up. With no amount, scroll to the bottom."""
    pixels = 10**6 if amount is None else max(1, abs(amount))
    return await visit.act(actions.Scroll(direction="up" if (amount or 0) < 0 else "down", pixels=pixels))


@tool("reads")
async def browser_screenshot(
    visit: Visit,
    name: str = "screenshot",
    index: Index = None,
    selector: Selector = None,
    width: Annotated[int | None, Field(ge=1, description="Shrinks the picture to fit.")] = None,
    height: Annotated[int | None, Field(ge=1)] = None,
    fullPage: bool = False,
    highlight: Annotated[bool, Field(description="Outline the controls, and number them anew.")] = False,
) -> Answer:
    """A picture of the view, of one element, or of the whole page as up to 8 pictures."""
    if index is not None or selector:
        shots = [await visit.browser.picture_of(await visit.target(index, selector))]
    elif fullPage:
        shots = await visit.browser.survey(_FULL_PAGE_SCREENS)
    else:
        blocked = highlight or visit.browser.stage.tabs.current.dialog
        if (
            shot := (await visit.look(marks=highlight)).screenshot if blocked else await visit.browser.picture()
        ) is None:
            raise ScreenshotError("No screenshot could be taken just now.")
        shots = [shot]
    shots = [_fitted(shot, width, height) for shot in shots]
    return [f"{name}: {shots[0].width}x{shots[0].height} pixels", *shots]


@tool("reads")
async def browser_get_text(visit: Visit, page: PageNumber = 1) -> Answer:
    """All the text of the page."""
    return _paged(page_of("", "", [visit.redactor.for_model(await visit.browser.text())], page, PAGE_CHARACTERS))


@tool("reads")
async def browser_get_markdown(visit: Visit, page: PageNumber = 1) -> Answer:
    """The page's main content as Markdown, with links and tables."""
    return _paged(await visit.browser.markdown(page))


@tool("reads")
async def browser_read_links(visit: Visit, page: PageNumber = 1) -> Answer:
    """The page's links, as one JSON object a line."""
    links = visit.redactor.for_model(await visit.browser.links())
    lines = "\n".join(json.dumps({"text": text, "href": url}, ensure_ascii=False) for text, url in links)
    return _paged(page_of("", "", [lines], page, PAGE_CHARACTERS))


@tool("reads")
async def browser_get_download_list(visit: Visit) -> Answer:
    """The files downloaded so far."""
    visit.downloads += await visit.browser.stage.downloads.collect(patient=True)
    return (
        "\n".join(f"{each.name}: {each.path or each.note}" for each in visit.downloads)
        or "Nothing has been downloaded."
    )


@tool("moves")
async def browser_new_tab(visit: Visit, url: str) -> Answer:
    """Open an address in a new tab."""
    return await visit.act(actions.NewTab(url=url))


@tool("reads")
async def browser_tab_list(visit: Visit) -> Answer:
    """The tabs, counted from 0."""
    tabs = visit.browser.stage.tabs
    addresses = visit.redactor.for_model([tab.page.url for tab in tabs.open])
    return "\n".join(
        f"[{at}] {quote(url, 300)}{' (shown)' * (tabs.open[at] is tabs.current)}" for at, url in enumerate(addresses)
    )


@tool("moves")
async def browser_switch_tab(visit: Visit, index: Annotated[int, Field(ge=0)]) -> Answer:
    """Show the tab with that index in browser_tab_list."""
    if index >= len(visit.browser.stage.tabs.open):
        raise ActionFailed(f"There is no tab {index}.")
    await visit.act(actions.SwitchTab(number=index + 1))
    return await browser_tab_list(visit)


@tool("changes")
async def browser_close_tab(visit: Visit) -> Answer:
    """Close the tab that is shown."""
    return await visit.act(actions.CloseTab())


@tool("changes", needs_browser=False)
async def browser_close(visit: Visit) -> Answer:
    """Close the browser. The next call starts a fresh one."""
    await visit.close_browser()
    return "Closed."


@tool("reads")
async def browser_vision_screen_capture(visit: Visit) -> Answer:
    """A picture of the view, for browser_vision_screen_click."""
    shot = (await visit.look(marks=False)).screenshot
    assert shot
    return [f"{shot.width}x{shot.height} pixels", shot]


@tool("changes")
async def browser_vision_screen_click(
    visit: Visit,
    x: float,
    y: float,
    factors: Annotated[
        tuple[float, float] | None, Field(description="The range of x and y if not pixels, such as [1000, 1000].")
    ] = None,
) -> Answer:
    """Click a point of the last capture. Refused if the page has changed there since."""
    if visit.capture is None:
        raise ActionFailed("Call browser_vision_screen_capture first.")
    width, height = factors or (visit.capture.width, visit.capture.height)
    if not (0 <= x <= width > 0 and 0 <= y <= height > 0):
        raise ActionFailed(f"({x:g}, {y:g}) is outside the picture, which runs to ({width:g}, {height:g}).")
    return await visit.act(actions.Click(at=Point(x=x / width, y=y / height)))


@tool("changes")
async def browser_evaluate(visit: Visit, script: str) -> Answer:
    """Run a JavaScript function in the page, such as () => document.title, and return its value."""
    value = json.dumps(await visit.browser.evaluate(script), ensure_ascii=False, default=str)
    return as_data(visit.redactor.for_model(value)[:PAGE_CHARACTERS])


@tool("changes")
async def browser_answer_dialog(visit: Visit, accept: bool, text: str | None = None) -> Answer:
    """Accept or dismiss the open alert, confirm or prompt. `text` answers a prompt."""
    return await visit.act(actions.AnswerDialog(accept=accept, text=text))


@tool("changes")
async def browser_upload_file(visit: Visit, file: str, index: Index = None, selector: Selector = None) -> Answer:
    """Upload one of the files that the user permitted, by name, through an element or the chooser that is open."""
    at = await visit.target(index, selector) if index is not None or selector else None
    return await visit.act(actions.Upload(files=(file,), at=at))


@tool("changes")
async def browser_run_task(visit: Visit, task: str) -> Answer:
    """Have the agent carry out a whole task, given in words, from the current page."""

    async def progress(event: Event) -> None:
        if isinstance(event, Acted):
            await report_progress.get()(next(done), None, event.outcome.line(event.action))

    done, visit.marks, visit.capture = itertools.count(1), (), None
    try:
        result = await visit.agent.run(task, on_event=progress)
    except RunFailed as failure:
        result = failure.result
    finally:
        await visit.gate.open()
    visit.downloads += result.downloads
    steps = [line for step in result.steps for line in step.lines()][-10:]
    if result.status != "finished":
        raise ActionFailed("\n".join([f"Not finished ({result.status}): {result.reason}", *steps]))
    return "\n".join([f"Finished: {result.answer}" if result.answer else "Finished.", *steps])


@tool("reads")
async def browser_extract(
    visit: Visit,
    question: str,
    json_schema: Annotated[dict[str, Any] | None, Field(description="The answer's shape. Default: text.")] = None,
) -> Answer:
    """Have the vision model answer a question about the whole page, as JSON."""
    try:
        answer = await visit.agent.extract(question, checked_type(json_schema) if json_schema else str)
    finally:
        await visit.gate.open()
    return json.dumps(answer, ensure_ascii=False)


@tool("reads", needs_browser=False)
async def web_search(
    visit: Visit,
    query: str,
    engine: Engine | None = None,
    count: Annotated[int, Field(ge=1, le=20)] = 5,
    content: Annotated[bool, Field(description="Also read the start of each page.")] = False,
) -> Answer:
    """Search the web. Gives each result's title, address and snippet."""
    settings = visit.settings
    engine = engine or settings.search_engine or "duckduckgo"
    if settings.allow and engine != settings.search_engine:  # a query is a way out of the allow-list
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
    return as_data(readable.text) + f"\nPage {readable.page} of {readable.pages}." * (readable.pages > 1)


def _fitted(shot: Screenshot, width: int | None, height: int | None) -> Screenshot:
    if not (width or height):
        return shot
    image = Image.open(io.BytesIO(shot.data))
    image.thumbnail((width or shot.width, height or shot.height))
    return encode(image)
