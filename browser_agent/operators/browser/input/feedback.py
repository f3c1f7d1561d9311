"""What an action brought about, in a short line for the model."""

from __future__ import annotations

from browser_agent.core import actions
from browser_agent.core.field_formats import FORMATS
from browser_agent.core.results import Effect
from browser_agent.core.text import quote
from browser_agent.operators.browser.tabs.tab import Tab

from .aiming import AimedAction


def feedback(did: str, said: list[str], effect: Effect) -> str:
    """`said` is what is known to have followed. With none of it, the line says whether anything changed."""
    said = list(filter(None, said))
    if said:
        return f"{did}: {'; '.join(said)}."
    if effect.changed:
        return f"{did}: the page changed."
    if effect.requested:
        return f"{did}: a request was sent, and nothing changed on the page."
    return f"{did}." if effect.changed is None else f"{did}: nothing changed."


def consequences(effect: Effect, tab: Tab, messages: list[str]) -> list[str]:
    said = []
    if effect.tab:
        how = {"opened": "a new tab opened", "closed": "the tab closed", "switched": "another tab is shown"}
        said.append(f"{how[effect.tab]}, now at {quote(tab.page.url, 200)}")
    elif effect.url:
        said.append(f"now at {quote(effect.url, 200)}")
    elif effect.reloaded:
        said.append("the page loaded again")
    if effect.left_the_page and (tab.traffic.status or 0) >= 400:
        said.append(f"the server answered {tab.traffic.status}")
    elif effect.refusal:
        said.append(effect.refusal)
    if effect.dialog:
        said.append(f"a browser dialog opened: {quote(effect.dialog.message, 200)}")
    if effect.download:
        said.append(f"{quote(effect.download)} was downloaded")
    if effect.checked is not None:
        said.append("it is now checked" if effect.checked else "it is now unchecked")
    return said + [f"the page says {quote(message, 120)}" for message in messages[-3:]]


def value_note(action: actions.Operation, aimed: AimedAction, effect: Effect) -> str:
    if isinstance(action, actions.Type) and effect.value is not None:
        return (
            "it holds that text" if effect.value == action.text.rstrip("\n") else f"it now holds {quote(effect.value)}"
        )
    if isinstance(action, actions.Click) and aimed.element and aimed.element.editable and not effect.left_the_page:
        like = FORMATS.get(aimed.element.kind)
        return f"it has the focus, and takes typed text like {like}" if like else "it has the focus"
    return ""
