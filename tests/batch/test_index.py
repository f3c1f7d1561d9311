from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser_agent import TaskResult, run_batch
from browser_agent.batch.summaries import write_summaries


@pytest.mark.parametrize("width", [390, 1280])
def test_failures_come_first_and_counts_filter(page, tmp_path, width):
    results = [
        TaskResult(id=f"order-{at}", key="", fingerprint="", status="error" if at == 777 else "finished")
        for at in range(1000)
    ]
    write_summaries(tmp_path, results)
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((tmp_path / "index.html").as_uri())
    rows = page.get_by_role("listitem")
    expect(rows).to_have_count(200)
    assert rows.first.get_by_text("order-777").bounding_box()["height"] < 30
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(400)
    page.get_by_role("button", name="1 error").click()
    expect(rows).to_have_count(1)


def test_a_row_shows_its_values_and_what_the_page_said_and_links_both_ways(web, page):
    web.pages["/"] = "<input aria-label=Name><p role=alert>Out of stock</p>"
    row = {"url": web.url, "name": "<b>Ada", "expect_text": "Thanks"}
    run_batch([row], "out", task='type "{{name}}" into Name')
    page.goto(Path("out/index.html").absolute().as_uri())
    page.get_by_role("link", name="Report").click()
    page.get_by_role("link", name="All tasks").click()
    expect(page.get_by_role("listitem")).to_contain_text("name: <b>Ada")
    expect(page.get_by_role("listitem")).to_contain_text("Out of stock")
