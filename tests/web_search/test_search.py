import base64
import json
from pathlib import Path

import pytest

from browser_agent import SearchError, SettingsError, search

ARTICLE = "<h1>Descaling</h1>" + "".join(
    f"<p>Paragraph {n} says to rinse the kettle well, with care, and then to boil it twice.</p>" for n in range(30)
)


def as_json(value, status=200):
    return lambda request: (status, {"Content-Type": "application/json"}, json.dumps(value))


def test_markdown_is_the_rendered_main_content_with_links_and_tables(show, operator, web):
    show("""<nav>Menu</nav><main><h1>Prices</h1><p hidden>Hidden</p><p id=late></p><a href=/more>More</a>
    <table><tr><th>Item<th>Price<tr><td>Kettle<td>$29</table></main><footer>Legal</footer><script>late.textContent = 'Rendered'</script>""")
    assert operator.markdown().text.split("\n\n") == [
        "# Prices",
        "Rendered",
        f"[More]({web.url}/more)",
        "| Item | Price |\n| --- | --- |\n| Kettle | $29 |",
    ]


def test_an_article_is_found_without_markup_and_comes_in_pages(show, operator):
    show(f"<div class=sidebar>{'<a href=/x>Related link</a> ' * 10}</div><div class=post>{ARTICLE}</div>")
    whole = operator.markdown().text
    pages = [operator.markdown(page, size=1000) for page in range(1, operator.markdown(size=1000).pages + 1)]
    assert "Paragraph 29" in whole and "Related link" not in whole
    assert "".join(page.text for page in pages) == whole and all(len(page.text) <= 1000 for page in pages)
    with pytest.raises(SettingsError, match="no page 99"):
        operator.markdown(99)


def test_searxng_with_content_that_obeys_the_allow_list(web):
    urls = [f"{web.url}/?redirect={web.other}/b", f"{web.other}/c", f"{web.url}/a", "javascript:1"]
    web.pages |= {
        "/search": as_json({"results": [{"title": "T", "url": url, "content": "S"} for url in urls]}),
        "/a": "<main>Rinse it.</main>",
    }
    results = search("a&b", "searxng", url=web.url, content=True, allow=["127.0.0.1"])
    assert [(each.title, each.snippet, each.content, "not allowed" in (each.problem or "")) for each in results] == [
        ("T", "S", None, True), ("T", "S", None, True), ("T", "S", "Rinse it.", False),
    ]  # fmt: skip
    assert (web.requests[0][1], web.other_requests) == ("/search?q=a%26b&format=json", [])


def test_tavily(web, monkeypatch):
    asked = []
    results = as_json({"results": [{"title": "T", "url": "https://a.example", "content": "S"}]})
    web.pages["/search"] = lambda request: (
        asked.append((request.headers["Authorization"], json.loads(request.body))) or results(request)
    )
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-1")
    assert search("tea", "tavily", url=web.url, count=3)[0].snippet == "S"
    assert asked == [("Bearer tvly-1", {"query": "tea", "max_results": 3})]


@pytest.mark.parametrize(
    "answer",
    [
        as_json({}, 429),
        "<p>Solve this CAPTCHA",
        as_json({"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}),
    ],
)
def test_a_block_is_an_error_never_an_empty_list(web, answer):
    web.pages["/search"] = answer
    with pytest.raises(SearchError):
        search("tea", "searxng", url=web.url)


def test_duckduckgo_goes_through_the_library(web, monkeypatch):
    from ddgs.engines import ENGINES

    monkeypatch.setattr(ENGINES["text"]["duckduckgo"], "search_url", f"{web.url}/html")
    web.pages["/html"] = (
        "<div class='result__body'><h2><a href='https://a.example/'>Tea</a></h2><a href='https://a.example/'>All about tea</a></div>"
    )
    assert [(each.title, each.url, each.snippet) for each in search("tea", "duckduckgo")] == [
        ("Tea", "https://a.example/", "All about tea")
    ]
    web.pages["/html"] = lambda request: (202, {}, "Prove that you are human")
    with pytest.raises(SearchError, match="may be blocking"):
        search("tea", "duckduckgo")


COUNTED = base64.urlsafe_b64encode(b"https://a.example/").decode().rstrip("=")


@pytest.mark.parametrize(
    ("engine", "path", "html"),
    [
        (
            "google",
            "/search",
            "<div id=search><div class=g><a href='/url?q=https://a.example/'><h3>Tea</h3></a><p>All about tea</div></div>",
        ),
        ("bing", "/search", f"<li class=b_algo><h2><a href='/ck/a?u=a1{COUNTED}'>Tea</a></h2><p>All about tea"),
        (
            "baidu",
            "/s",
            "<div id=content_left><div class=c-container mu='https://a.example/'><h3><a href=/link>Tea</a></h3>All about tea</div></div>",
        ),
        (
            "sogou",
            "/web",
            "<div class=results><div class=vrwrap><h3><a href='/link?url=x'>Tea</a></h3>All about tea<i data-url='https://a.example/'></i></div></div>",
        ),
    ],
    ids=range(4),
)
def test_engines_that_are_read_in_a_browser(web, engine, path, html):
    web.pages[path] = html
    assert [(each.title, each.url, each.snippet) for each in search("tea", engine, url=web.url)] == [
        ("Tea", "https://a.example/", "All about tea")
    ]


def test_a_captcha_page_is_an_error_and_no_results_is_not(web):
    web.pages["/search"] = "<p>Our systems have detected unusual traffic"
    with pytest.raises(SearchError, match="CAPTCHA"):
        search("tea", "google", url=web.url)
    web.pages["/search"] = "<p>Your search did not match any documents"
    assert search("tea", "google", url=web.url) == []


def test_markdown_keeps_what_figures_mean(show, operator):
    show(
        "<main><p>10<sup>3</sup><ol start=5><li>Five</ol><table><tr><th>A<th>B<tr><td rowspan=2>a|b<td>1<tr><td>2</table></main>"
    )
    assert operator.markdown().text.split("\n\n") == [
        "10^(3)",
        "5. Five",
        "| A | B |\n| --- | --- |\n| a\\|b | 1 |\n| a\\|b | 2 |",
    ]


def test_a_result_that_is_a_file_is_not_kept(web):
    web.pages["/search"] = as_json({"results": [{"title": "T", "url": f"{web.url}/{name}"} for name in ("file", "a")]})
    web.pages["/file"] = lambda request: (200, {"Content-Disposition": "attachment; filename=list.csv"}, "tea")
    web.pages["/a"] = "<main>Rinse it.</main>"
    assert [each.content for each in search("tea", "searxng", url=web.url, content=True)] == [None, "Rinse it."]
    assert not Path("downloads").exists()


@pytest.mark.parametrize("address", ["http://me:word@127.0.0.1:1", "http://127.0.0.1:1/?token=x"])
def test_an_engines_address_with_credentials_is_refused(address):
    with pytest.raises(SettingsError, match="no user name, password or query"):
        search("tea", "searxng", url=address)
