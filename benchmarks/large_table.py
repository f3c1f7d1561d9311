"""How long a step takes to find and click its target, as a table grows."""

import statistics
import time

from browser_agent import BrowserOperator, GUIAgent


def seconds(browser, rows, task):
    table = "".join(f"<tr><td>Item {n}<td>{n % 7}<td><button>Edit</button>" for n in range(1, rows + 1))
    browser.page.set_content(f"<button>Save</button><table>{table}</table>")
    browser.page.screenshot()  # so that the page's own layout is not counted
    started = time.perf_counter()
    GUIAgent(browser).run(task)
    return time.perf_counter() - started


if __name__ == "__main__":
    with BrowserOperator.launch() as browser:
        for task in ("click Save", 'click Edit in the row with "Item 777"', "click the last Edit button"):
            for rows in (1000, 10_000):
                print(f"{task}, {rows} rows: {statistics.median(seconds(browser, rows, task) for _ in range(5)):.2f} s")
