"""One `search` for all engines."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack, get_args
from urllib.parse import urlsplit

from ..browser.operator import BrowserOperator
from ..browser.tab import attempt
from ..core.addresses import origin_of
from ..core.errors import BrowserAgentError, BrowserError, SearchError, SettingsError
from ..core.targets import Data
from ..core.text import did_you_mean, shorten
from . import engines

Engine = Literal["searxng", "tavily", "duckduckgo", "google", "bing", "baidu", "sogou"]
CONTENT_CHARACTERS = 8000


class SearchResult(Data):
    title: str
    url: str
    snippet: str
    content: str | None = None
    """The start of the page as Markdown, if that was asked for."""
    problem: str | None = None
    """Why there is no content."""


class SearchOptions(TypedDict, total=False):
    count: int
    content: bool
    allow: Sequence[str] | None
    """The only hosts that content is read from."""
    allow_covers_all: bool
    url: str | None
    """A SearXNG instance, or a mirror of another engine."""
    proxy: str | None
    executable: str | Path | None


async def search(query: str, engine: Engine = "duckduckgo", **options: Unpack[SearchOptions]) -> list[SearchResult]:
    """An empty list means that the engine said it found nothing. A block or a CAPTCHA raises `SearchError`."""
    count = options.get("count", 10)
    if unknown := options.keys() - SearchOptions.__annotations__.keys():
        raise TypeError(f"search has no option {unknown.pop()!r}.")
    if engine not in get_args(Engine):
        raise SettingsError(f"There is no search engine {engine!r}.{did_you_mean(engine, get_args(Engine))}")
    if not query.strip() or not 1 <= count <= 50:
        raise SettingsError("A search needs a query, and a count from 1 to 50.")
    if (url := options.get("url")) and not origin_of(url):
        raise SettingsError("The search engine's address must start with http:// or https://.")
    if url and ("?" in url or "@" in urlsplit(url).netloc):
        raise SettingsError("The search engine's address can hold no user name, password or query.")
    found = {
        address: SearchResult(title=_line(hit.get("title"), 300), url=address, snippet=_line(hit.get("snippet"), 600))
        for hit in await _hits(query, engine, count, options)
        if origin_of(address := str(hit.get("url")))
    }
    results = list(found.values())[:count]
    if not (options.get("content") and results):
        return results
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as unwanted_downloads:
        return await _with_content(results, options, unwanted_downloads)


async def _hits(query: str, engine: str, count: int, options: SearchOptions) -> list[engines.Hit]:
    url = options.get("url")
    if engine == "searxng":
        return await asyncio.to_thread(engines.ask_searxng, query, url)
    if engine == "tavily":
        return await asyncio.to_thread(engines.ask_tavily, query, url, count)
    if not url and engines.library_covers(engine):
        return await asyncio.to_thread(engines.ask_library, query, engine, count, options.get("proxy"))
    if engine not in engines.RESULTS_PAGES:
        raise SearchError(f"{engine} is asked through the ddgs library, which takes no url and must support it.")
    try:
        async with BrowserOperator.launch(proxy=options.get("proxy"), executable=options.get("executable")) as browser:
            return await engines.ask_in_browser(browser, query, engine, url)
    except BrowserError as error:
        raise SearchError(f"{engine} cannot be asked. {error}") from None


async def _with_content(results: Sequence[SearchResult], options: SearchOptions, downloads: str) -> list[SearchResult]:
    read = []
    opening = BrowserOperator.launch(
        downloads=downloads,
        allow=options.get("allow"),
        allow_covers_all=options.get("allow_covers_all", False),
        proxy=options.get("proxy"),
        executable=options.get("executable"),
    )
    async with opening as browser:
        for result in results:
            try:
                await browser.stage.tabs.new()  # whatever the last page is doing, it does not do it to this one
                await browser.goto(result.url)
                if (status := browser.stage.tabs.current.traffic.status or 0) >= 400 or not origin_of(browser.page.url):
                    raise BrowserError(f"The page answered {status}." if status >= 400 else "It is a file, not a page.")
                update = {"content": (await browser.markdown(size=CONTENT_CHARACTERS)).text}
            except BrowserAgentError as error:
                update = {
                    "problem": str(error).replace("The start page", "The page").replace("the start page", "the page")
                }
            await attempt(browser.page.close())
            read.append(result.model_copy(update=update))
    return read


def _line(text: object, limit: int) -> str:
    return shorten(" ".join(str(text or "").split()), limit)
