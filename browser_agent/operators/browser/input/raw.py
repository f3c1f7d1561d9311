"""A person's input during a take-over, passed on as it comes."""

from browser_agent.core.targets import Element, Point
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.state import BrowserState


async def move_pointer(state: BrowserState, to: Point) -> None:
    if state.live and not state.tabs.current.dialog:
        geometry = state.live.geometry
        await attempt(state.tabs.current.page.mouse.move(*geometry.mouse(*geometry.layout(to))))


async def hold_button(state: BrowserState, held: bool, clicks: int) -> None:
    mouse = state.tabs.current.page.mouse
    if not (state.widget or state.tabs.current.dialog):  # either covers the page
        await attempt(mouse.down(click_count=clicks) if held else mouse.up(click_count=clicks))


async def private_field(state: BrowserState) -> Element | None:
    if state.tabs.current.dialog:
        return None
    focus = await attempt(state.elements.focus(state.tabs.current))
    return focus.element if focus and (focus.password or await attempt(focus.surface.ask("focusIsPrivate"))) else None


async def has_suggestions(state: BrowserState) -> bool:
    focus = await attempt(state.elements.focus(state.tabs.current))
    return bool(focus and focus.element and focus.element.role == "combobox" and focus.element.kind != "select")


async def enter_text(state: BrowserState, text: str) -> None:
    keyboard = state.tabs.current.page.keyboard
    await attempt(keyboard.type(text) if len(text) == 1 else keyboard.insert_text(text))
