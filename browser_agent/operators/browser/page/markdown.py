"""A rendered page's main content as Markdown, in pages of a stated size."""

from __future__ import annotations

import re
from collections.abc import Sequence

from browser_agent.core.errors import SettingsError, missing_extra
from browser_agent.core.targets import Data

PAGE_CHARACTERS = 20_000


class Readable(Data):
    title: str
    url: str
    text: str
    page: int
    pages: int


def to_markdown(html: str, *, is_main: bool) -> str:
    """Where the page does not say which part is its content, trafilatura finds it."""
    try:
        import markdownify
        import trafilatura
    except ModuleNotFoundError:
        raise missing_extra("Reading a page as Markdown", "search") from None

    whole = markdownify.markdownify(html, heading_style="ATX", bullets="-", table_infer_header=True)
    whole = re.sub(r"\n\s*\n", "\n\n", whole).strip()
    if is_main:
        return whole
    article = trafilatura.extract(
        f"<html><body>{html}</body></html>",
        output_format="markdown",
        include_links=True,
        include_tables=True,
        favor_recall=True,
    )
    # It is made for articles. On a form or a dashboard it would drop most of what matters.
    keeps_tables = article and ("<table" not in html or "|" in article)
    return article if article and keeps_tables and len(article) >= max(500, len(whole) / 3) else whole


def page_of(title: str, url: str, parts: Sequence[str], page: int, size: int) -> Readable:
    if size < 100:
        raise SettingsError("A page of Markdown holds at least 100 characters.")
    rest, pages = "\n\n".join(filter(None, parts)), []
    while len(rest) > size:
        cut = max(rest.rfind("\n", size // 2, size) + 1, 0) or rest.rfind(" ", size // 2, size) + 1 or size
        pages.append(rest[:cut])
        rest = rest[cut:]
    pages.append(rest)
    if not 1 <= page <= len(pages):
        raise SettingsError(f"There is no page {page}; the text has {len(pages)}.")
    return Readable(title=title, url=url, text=pages[page - 1], page=page, pages=len(pages))
