"""Functions whose source is copied into the exported tests that call them."""

import contextlib
import re
from collections.abc import Iterator

from playwright.sync_api import Dialog, Page, Response, expect
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from browser_agent.core.text import MOMENT

NUMBER = rf"{MOMENT.pattern}|\S*\d\S*|#"


def as_line(text: str) -> re.Pattern[str]:
    """A whole line with that text, where # is any number or date."""
    return re.compile(rf"(^|\t)\s*{as_words(text).pattern}\s*($|\t)", re.IGNORECASE | re.MULTILINE)


def as_words(text: str) -> re.Pattern[str]:
    words = r"\s*".join(map(re.escape, text.split())).replace(r"\#", f"(?:{NUMBER})")
    # A quote in a pattern breaks Playwright's selector.
    return re.compile(re.sub("[\"'`]", lambda quote: rf"\x{ord(quote[0]):x}", words), re.IGNORECASE)


def expect_line(page: Page, text: str) -> None:
    expect(page.get_by_text(as_words(text)).filter(visible=True)).to_contain_text([as_line(text)], use_inner_text=True)


@contextlib.contextmanager
def answering(page: Page, *answers: tuple[str, bool | str]) -> Iterator[None]:
    """Each pair is a dialog's message and its answer. Any other dialog is dismissed, and fails the test."""
    waiting, unexpected = list(answers), []

    def answer(dialog: Dialog) -> None:
        message, reply = waiting.pop(0) if waiting else (None, False)
        if message is None or (message and not as_line(message).fullmatch(dialog.message[:200])):
            unexpected.append(dialog.message)
            dialog.dismiss()
        elif reply is False:
            dialog.dismiss()
        else:
            dialog.accept(None if reply is True else reply)

    page.context.on("dialog", answer)
    yield
    while waiting and not unexpected:
        page.context.wait_for_event("dialog")
    page.context.remove_listener("dialog", answer)
    assert not unexpected, f"Another dialog opened: {unexpected[0]!r}"


@contextlib.contextmanager
def accepted(page: Page) -> Iterator[None]:
    """The site's first answer must be no error. A step that goes over a socket gets none."""
    responses: list[Response] = []

    def note(response: Response) -> None:
        if response.request.resource_type in ("document", "fetch", "xhr"):
            responses.append(response)

    page.on("response", note)
    yield
    if not responses:
        with contextlib.suppress(PlaywrightTimeout):
            page.wait_for_event("response", lambda _: bool(responses), timeout=2000)
    page.remove_listener("response", note)
    assert not responses or responses[0].status < 400, f"The site answered {responses[0].status}."
