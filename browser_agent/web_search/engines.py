"""How each search engine is asked: through its API, through the ddgs library, or in a browser."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import highlight_js
from browser_agent.core.addresses import public_part
from browser_agent.core.errors import SearchError, SettingsError, missing_extra
from browser_agent.core.http import HttpError, fetch
from browser_agent.operators.browser.operator import BrowserOperator

Hit = dict[str, Any]
"""Has a title, a url and a snippet."""


@dataclass(frozen=True)
class ResultsPage:
    site: str
    path: str
    item: str
    heading: str
    nothing_found: str


RESULTS_PAGES = {
    "google": ResultsPage(
        "https://www.google.com", "/search?q=", "#search .g, #search .tF2Cxc", "h3", "did not match any documents"
    ),
    "bing": ResultsPage("https://www.bing.com", "/search?q=", "li.b_algo", "h2", "There are no results for"),
    "baidu": ResultsPage(
        "https://www.baidu.com", "/s?wd=", "#content_left > .c-container", "h3", "未找到相关结果|没有找到与"
    ),
    "sogou": ResultsPage(
        "https://www.sogou.com", "/web?query=", ".results .vrwrap, .results .rb", "h3", "没有找到与|未找到相关"
    ),
}
_CHALLENGE = re.compile(
    r"captcha|unusual traffic|/sorry/|antispider|wappass|verify you are|challenge|验证", re.IGNORECASE
)


def ask_searxng(query: str, url: str | None, proxy: str | None) -> list[Hit]:
    if not url:
        raise SettingsError("SearXNG needs the address of your instance: url=, or --search-url.")
    address = f"{url.rstrip('/').removesuffix('/search')}/search"
    fixes = {403: "Enable the json format in its settings.yml."}
    answer = _json("SearXNG", "GET", address, fixes, params={"q": query, "format": "json"}, proxy=proxy)
    if not answer["results"] and (failed := answer.get("unresponsive_engines")):
        raise SearchError(f"SearXNG found nothing, and its engines failed: {json.dumps(failed)[:300]}")
    return [{**hit, "snippet": hit.get("content")} for hit in answer["results"]]


def ask_tavily(query: str, url: str | None, count: int, proxy: str | None) -> list[Hit]:
    if not (key := os.environ.get("TAVILY_API_KEY", "").strip()):
        raise SettingsError("Tavily needs the environment variable TAVILY_API_KEY.")
    answer = _json(
        "Tavily",
        "POST",
        f"{(url or 'https://api.tavily.com').rstrip('/')}/search",
        {401: "Check TAVILY_API_KEY."},
        json={"query": query, "max_results": min(count, 20)},
        headers={"Authorization": f"Bearer {key}"},
        redirects=False,
        proxy=proxy,
    )
    return [{**hit, "snippet": hit.get("content")} for hit in answer["results"]]


def library_covers(engine: str) -> bool:
    """ddgs switches off an engine that it cannot scrape at present, and would then silently ask others."""
    try:
        from ddgs.engines import ENGINES
    except ModuleNotFoundError:
        raise missing_extra("Web search", "search") from None
    return engine in ENGINES["text"]


def ask_library(query: str, engine: str, count: int, proxy: str | None) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        hits = DDGS(proxy=proxy, timeout=15).text(query, backend=engine, max_results=count)
    except DDGSException as error:  # it cannot tell an empty page of results from a refusal
        raise SearchError(f"{engine} gave no results, and may be blocking this machine: {str(error)[:200]}") from None
    return [{"title": hit.get("title"), "url": hit.get("href"), "snippet": hit.get("body")} for hit in hits]


async def ask_in_browser(browser: BrowserOperator, query: str, engine: str, url: str | None) -> list[Hit]:
    page = RESULTS_PAGES[engine]
    await browser.goto((url or page.site).rstrip("/") + page.path + urlencode({"": query})[1:])
    text = await browser.text()
    hits: list[Hit] = await browser.inspector.evaluate(
        highlight_js.source("search_results"), {"item": page.item, "heading": page.heading}
    )
    if not hits and not re.search(page.nothing_found, text):
        why = (
            "asks for a CAPTCHA"
            if _CHALLENGE.search(urlsplit(browser.address).path + text[:3000])
            else "blocks this browser, or its page has changed"
        )
        raise SearchError(f"{engine} {why}. Try another engine.")
    return [{**hit, "url": _destination(hit["url"])} for hit in hits]


def _destination(url: str) -> str:
    """Where a link through Google's or Bing's click counter leads."""
    parts = urlsplit(url)
    query = parse_qs(parts.query)
    with contextlib.suppress(KeyError, ValueError):
        if parts.path == "/url":
            return (query.get("q") or query["url"])[0]
        if parts.path == "/ck/a":
            return base64.urlsafe_b64decode(query["u"][0].removeprefix("a1") + "==").decode()
    return url


def _json(engine: str, method: str, url: str, fixes: dict[int, str], **request: Any) -> dict[str, Any]:
    where = f"{engine} at {public_part(url)}"
    try:
        answer = json.loads(fetch(method, url, seconds=30, most_bytes=10_000_000, **request))
    except HttpError as error:
        if error.status is None:
            raise SearchError(f"{where} cannot be reached: {error}") from None
        raise SearchError(f"{where} answered {error.status}. {fixes.get(error.status, '')}".strip()) from None
    except ValueError:
        answer = None
    if not (isinstance(answer, dict) and isinstance(answer.get("results"), list)):
        raise SearchError(f"{where} did not answer with results. It may be showing a CAPTCHA.")
    return {**answer, "results": [hit for hit in answer["results"] if isinstance(hit, dict)]}
