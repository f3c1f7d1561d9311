import asyncio
import contextlib
import json
import os
import re
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from support.browsers import COMMAND, alive, cli, in_own_thread, start_cli
from support.web import eventually

from browser_agent import BrowserOperator, GUIAgent, MCPServer

UPSTREAM = """navigate go_back go_forward click hover select form_input_fill press_key scroll screenshot
get_clickable_elements get_text get_markdown
read_links get_download_list new_tab tab_list switch_tab close_tab close vision_screen_capture vision_screen_click"""


def stdio(*flags, **environment):
    return StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", *flags], env={**os.environ, **environment}
    )


@contextlib.contextmanager
def http(*flags, **environment):
    process = start_cli("mcp", "--port", 0, *flags, env={**os.environ, **environment})
    try:
        yield process, process.stderr.readline().split()[-1]
    finally:
        process.terminate()
        output, errors = process.communicate(timeout=30)
    assert (output, "Traceback" in errors) == ("", False), errors


async def call(client, name, fails=False, **arguments):
    result = await client.call_tool(f"browser_{name}", arguments)
    assert result.is_error == fails, result.content[0].text
    return result.content[0].text


async def index(client, words):
    return int(re.search(rf"(?m)^\[(\d+)\] .*{re.escape(words)}", await call(client, "get_clickable_elements"))[1])


async def purchase(client, url, name):
    await call(client, "navigate", url=url)
    assert "Added Kettle" in await call(client, "click", index=await index(client, '"Add to cart" in "Kettle"'))
    await call(client, "click", index=await index(client, "Cart (1)"))
    await call(client, "click", index=await index(client, "Checkout"))
    for label, value in (("Full name", name), ("Email", "a@example.com"), ("Address", "1 Example Street")):
        await call(client, "form_input_fill", index=await index(client, label), value=value)
    await call(client, "select", selector="select", value="France")
    await call(client, "scroll")
    await call(client, "click", index=await index(client, "I accept"))
    await call(client, "click", index=await index(client, "Place order"))
    assert "# Thank you for your order" in await call(client, "get_markdown")


def orders(site):
    return sorted([(order["name"], order["items"]) for order in visitor["orders"]] for visitor in site.visitors())


def test_a_purchase_over_stdio(fixture_site):
    async def scenario():
        async with Client(stdio()) as client:
            hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            assert {f"browser_{name}" for name in UPSTREAM.split()} <= set(hints) and "browser_evaluate" not in hints
            assert (hints["browser_get_text"].read_only_hint, hints["browser_click"].destructive_hint) == (True, True)
            await purchase(client, fixture_site.url, "A")

    in_own_thread(scenario())
    assert orders(fixture_site) == [[("A", {"Kettle": 1})]]


def test_two_http_clients_buy_apart_and_their_browsers_go_with_them(fixture_site):
    async def shopper(url, name):
        async with Client(url) as client:
            await purchase(client, fixture_site.url, name)

    async def scenario(url):
        await asyncio.gather(shopper(url, "A"), shopper(url, "B"))

    with http() as (process, url):
        assert process.children() == []
        in_own_thread(scenario(url))
        assert eventually(lambda: not alive(process.children(recursive=True)))
    assert orders(fixture_site) == [[("A", {"Kettle": 1})], [("B", {"Kettle": 1})]]


def test_the_gate_and_the_other_tools(web, endpoint):
    Path("note.txt").write_text("hello")
    web.pages[
        "/"
    ] = """<input aria-label=PIN id=pin oninput='echo.textContent = value'><p id=echo></p><input id=more value=old>
    <button id=b onclick="report('wrong')">View</button><button id=swap onclick="b.textContent = 'Delete'">Swap</button>
    <button id=ask onclick="report(prompt('Name?'))">Ask</button><input type=file onchange='files[0].text().then(report)'>
    <a href=/file id=file>File</a><button class=red onclick='report(more.value)'></button>"""
    web.pages["/file"] = lambda request: (200, {"Content-Disposition": "attachment; filename=list.txt"}, "tea")
    web.pages["/search"] = lambda request: (200, {}, json.dumps({"results": [{"title": "T", "url": web.url}]}))
    flags = [
        "--url",
        web.url,
        "--allow",
        "127.0.0.1",
        "--secret",
        "PIN",
        "--file",
        "note.txt",
        "--search-engine",
        "searxng",
        "--search-url",
        web.url,
    ]

    async def scenario():
        async with Client(stdio(*flags, *endpoint.flags(), PIN="pin-4711")) as client:
            assert "not allowed" in await call(client, "navigate", True, url=web.other)
            await call(client, "form_input_fill", selector="#pin", value="{{PIN}}")
            await call(client, "form_input_fill", selector="#more", value=" and new")
            for reader in ("get_text", "get_markdown", "get_clickable_elements"):
                assert "{{PIN}}" in (text := await call(client, reader)) and "4711" not in text
            view = await index(client, "View")
            await call(client, "click", selector="#swap")
            assert "has changed" in await call(client, "click", True, index=view)
            assert "Name?" in await call(client, "click", selector="#ask")
            await call(client, "answer_dialog", accept=True, text="Ada")
            await call(client, "upload_file", True, selector="[type=file]", file="/etc/hostname")
            await call(client, "upload_file", selector="[type=file]", file="note.txt")
            await call(client, "click", selector="#file")
            assert Path((await call(client, "get_download_list")).split(": ")[1]).read_text() == "tea"
            assert f'"href": "{web.url}/file"' in await call(client, "read_links")
            assert await call(client, "screenshot", selector=".red") == "screenshot: 60x30 pixels"
            await call(client, "vision_screen_capture")
            await call(client, "vision_screen_click", x=258, y=300, factors=[1000, 1000])
            await call(client, "get_clickable_elements")
            assert "capture first" in await call(client, "vision_screen_click", True, x=330, y=215)
            await call(client, "new_tab", url=f"{web.url}/next")
            assert (await call(client, "switch_tab", index=0)).startswith(f'[0] "{web.url}/" (shown)')
            endpoint.replies = ['{"value": {"n": "x"}}', '{"value": {"n": 2}}']
            schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
            assert await call(client, "extract", question="How many?", json_schema=schema) == '{"n": 2}'
            assert '"title": "T"' in (await client.call_tool("web_search", {"query": "tea"})).content[0].text
            assert (await client.call_tool("web_search", {"query": "tea", "engine": "tavily"})).is_error

    in_own_thread(scenario())
    assert web.heard("Ada", "hello", "old and new") and web.other_requests == []


def test_a_task_reports_progress_and_can_be_cancelled(web, endpoint):
    web.pages["/"] = "<button class=red aria-label=Go onclick='report(1)'></button>"
    click, progress = "Action: click(start_box='(332,217)')", []

    async def note(done, total, message):
        progress.append(message)

    async def scenario():
        async with Client(stdio("--url", web.url, "--evaluate", *endpoint.flags())) as client:
            endpoint.replies = [click]
            result = await client.call_tool("browser_run_task", {"task": "Go."}, progress_callback=note)
            assert result.content[0].text.startswith("Finished: done") and 'Clicked button "Go"' in progress[0]
            endpoint.replies = [lambda request: endpoint.closing.wait() and click]
            running = asyncio.create_task(call(client, "run_task", task="Go."))
            await asyncio.to_thread(eventually, lambda: not endpoint.replies)
            running.cancel()
            assert "42" in await call(client, "evaluate", script="() => 6 * 7")

    in_own_thread(scenario())
    assert web.reports == ["1"]


def test_nothing_outlives_a_closed_stdin_and_stdout_is_only_the_protocol(web):
    process = start_cli("mcp", stdin=subprocess.PIPE)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    navigate = {"name": "browser_navigate", "arguments": {"url": web.url}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": navigate},
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
        assert "id" not in message or json.loads(process.stdout.readline())["id"] == message["id"]
    family = process.children(recursive=True)
    assert (process.communicate(timeout=30)[0], process.returncode) == ("", 0)
    assert family and eventually(lambda: not alive(family))


def test_http_checks_host_origin_and_token():
    def status(url, **headers):
        with pytest.raises(urllib.error.HTTPError) as refusal:
            urllib.request.urlopen(urllib.request.Request(url, b"{}", headers))
        return refusal.value.code

    with http(BROWSER_AGENT_MCP_TOKEN="sesame") as (_, url):
        good = {"Authorization": "Bearer sesame"}
        assert [
            status(url),
            status(url, Host="evil.example", **good),
            status(url, Origin="http://evil.example", **good),
        ] == [401, 421, 403]
        assert status(url, **good) in (400, 406)
    refused = cli("mcp", "--port", 0, "--host", "0.0.0.0")
    assert (refused.returncode, "BROWSER_AGENT_MCP_TOKEN" in refused.stderr) == (2, True)


KEYS = "ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight MetaLeft MetaRight PrintScreen ScrollLock Pause"


def arrays_in(schema):
    if isinstance(schema, dict) and schema.get("type") == "array":
        yield schema
    for each in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from arrays_in(each)


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_all_three_sets_and_what_ui_tars_clients_expect(web, transport, playwright):
    web.pages["/"] = """<title>Stock</title><a href='data:,Mug' download=stock.csv>Export</a> <a href=/next>Next</a>
    <p style=height:9000px></p><script>onkeydown = e => report(e.code); onscrollend = () => report(scrollY)</script>"""
    flags = "--tools", "browser,files,commands", "--root", ".", "--command", "cat", "--url", web.url
    flags += "--headless", "--vision", "--viewport-size", "1000,600", "--output-dir", "out"

    async def use(server):
        async with Client(server) as client:
            schemas = [[tool.input_schema, tool.output_schema] for tool in (await client.list_tools()).tools]
            assert all("items" in each and "prefixItems" not in each for each in arrays_in(schemas))
            assert "$ref" not in str(schemas)
            await call(client, "click", index=await index(client, "Export"))
            assert (await client.call_tool("read_file", {"path": "stock.csv"})).content[0].text == "Mug"
            assert "Mug" in (await client.call_tool("run_command", {"command": "cat stock.csv"})).content[0].text
            assert (await client.call_tool("read_file", {"path": "../x"})).is_error
            for key in KEYS.split():
                await call(client, "press_key", key=key)
            await call(client, "scroll")
            await call(client, "run_task", task="hover over Next")
            names = "tab_list", "read_links", "get_download_list"
            tabs, links, files = [(await client.call_tool(f"browser_{name}")).structured_content for name in names]
            assert tabs == {"tabList": [{"index": 0, "active": True, "title": "Stock", "url": f"{web.url}/"}]}
            assert {"text": "Next", "href": f"{web.url}/next"} in links["links"]
            assert [each["suggestedFilename"] for each in files["list"]] == ["stock.csv"]

    with http(*flags) if transport == "http" else contextlib.nullcontext((None, stdio(*flags))) as (_, server):
        in_own_thread(lambda: asyncio.run(use(server)))
        if transport == "http":
            with BrowserOperator.launch(web.url, playwright=playwright) as browser:
                result = GUIAgent(browser, tools=[MCPServer(url=server)]).run('call read_file with path "stock.csv"')
            assert result.steps[0].outcomes[0].page_text == "Mug"
    assert {*KEYS.split(), "600"} <= set(web.reports)
