"""One `search` for all engines."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import Sequence
from typing import Literal, Unpack, get_args
from urllib.parse import urlsplit

from typing_extensions import TypedDict

from browser_agent.core.addresses import origin_of
from browser_agent.core.errors import BrowserAgentError, BrowserError, SearchError, SettingsError
from browser_agent.core.options import FilePath, Flag, Several, checked, closed
from browser_agent.core.targets import Data
from browser_agent.core.text import did_you_mean, shorten
from browser_agent.operators.browser.operator import BrowserOperator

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


@closed
class SearchOptions(TypedDict, total=False):
    count: int
    content: Flag
    allow: Several[str] | None
    """The only hosts that content is read from."""
    allow_covers_all: Flag
    url: str | None
    """A SearXNG instance, or a mirror of another engine."""
    proxy: str | None
    executable: FilePath | None


async def search(query: str, engine: Engine = "duckduckgo", **options: Unpack[SearchOptions]) -> list[SearchResult]:
    """An empty list means that the engine said it found nothing. A block or a CAPTCHA raises `SearchError`."""
    options = checked(SearchOptions, options, "search")
    count = options.get("count", 10)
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
    url, proxy = options.get("url"), options.get("proxy")
    if engine == "searxng":
        return await asyncio.to_thread(engines.ask_searxng, query, url, proxy)
    if engine == "tavily":
        return await asyncio.to_thread(engines.ask_tavily, query, url, count, proxy)
    if not url and engines.library_covers(engine):
        return await asyncio.to_thread(engines.ask_library, query, engine, count, proxy)
    if engine not in engines.RESULTS_PAGES:
        raise SearchError(f"{engine} is asked through the ddgs library, which takes no url and must support it.")
    try:
        async with BrowserOperator.launch(proxy=proxy, executable=options.get("executable"), allow=None) as browser:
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
                async with browser.spare_tab():
                    update = {"content": await _content(browser, result.url)}
            except BrowserAgentError as error:
                update = {
                    "problem": str(error).replace("The start page", "The page").replace("the start page", "the page")
                }
            read.append(result.model_copy(update=update))
    return read


async def _content(browser: BrowserOperator, url: str) -> str:
    await browser.goto(url)
    if (status := browser.inspector.status) >= 400:
        raise BrowserError(f"The page answered {status}.")
    if not origin_of(browser.address):
        raise BrowserError("It is a file, not a page.")
    return (await browser.markdown(size=CONTENT_CHARACTERS)).text


def _line(text: object, limit: int) -> str:
    return shorten(" ".join(str(text or "").split()), limit)
