"""`BrowserOperator`: each capability of an operator, handed on to the part that does it."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack, cast
from urllib.parse import urljoin

from playwright.async_api import Browser, Locator, Page, Playwright

from browser_agent.core.actions import OPERATIONS, BaseAction, Find, Hover, Navigate, Operation, Read, Type, place_of
from browser_agent.core.addresses import origin_of
from browser_agent.core.capabilities import Aim, Attention, Scope, Screen
from browser_agent.core.control import hold_during_pause, run_clock
from browser_agent.core.errors import ActionFailed, BrowserError, ScreenshotError, SettingsError, TargetError
from browser_agent.core.evidence import FieldValue, Passage, Region
from browser_agent.core.hosts import HostPatterns
from browser_agent.core.outline import Outline
from browser_agent.core.results import Download, Effect, Observation, Outcome, Screenshot, View
from browser_agent.core.targets import Element, Point, Target

from .allow_list import AllowList
from .calls import CALL_SECONDS, TROUBLE, attempt, brief
from .input import aiming, raw
from .input.effects import Baseline
from .input.execution import carry_out
from .input.keyboard import Keyboard
from .input.submission import late_refusal
from .inspector import Inspector
from .launch import attaching, signing_in, starting
from .launch.connection import Connection
from .launch.discovery import NAMES
from .launch.opening import Opening
from .options import AttachOptions, ContextOptions, LaunchOptions, PageOptions, checked_options, part_of
from .page import evidence, lasting_targets, observation, virtual_panes, whole_page
from .page.elements import Elements
from .page.finding import find_text
from .page.locators import locator_of
from .page.markdown import PAGE_CHARACTERS, Readable
from .state import BrowserState
from .tabs.changes import wait_for_change
from .tabs.downloads import Downloads
from .tabs.navigation import open_start_page
from .tabs.recovery import Recovery
from .tabs.settling import finish_transitions, settle
from .tabs.tab import Tab
from .tabs.tabs import Tabs
from .widgets.stand_ins import OptionList

T = TypeVar("T")


class BrowserOperator:
    """Drives the caller's page. `launch` and `connect` give one that brings its own."""

    actions: frozenset[type[BaseAction]] = OPERATIONS | {Read, Find}
    screen: Screen = "browser"

    def __init__(self, page: Page | Connection, **options: Unpack[PageOptions]) -> None:
        self._options = options = checked_options(PageOptions, options, "BrowserOperator")
        self._connection = page if isinstance(page, Connection) else Connection(page, "borrowed")
        downloads, elements = Downloads(), Elements()
        downloads.folder = Path(options.get("downloads") or downloads.folder)
        downloads.are_numbered = self._connection.name == "firefox"
        tabs = Tabs(self._connection, downloads.started)
        self._state = BrowserState(tabs, downloads, elements, Keyboard(elements))
        if (allow := options.get("allow")) is not None:
            covers_all = options.get("allow_covers_all", False)
            self._state.allow_list = AllowList(HostPatterns(allow), tabs, covers_all=covers_all)
        self._frames = elements.frames
        self._recovery = Recovery(tabs)
        self._baseline: Baseline | None = None
        self._hovering = False
        self.inspector = Inspector(self._state, self._recovery)
        self.closed = False
        self.base_url: str | None = None
        """What an address such as /shop is relative to while no page is open."""
        self.trace_is_scrubbed = False
        """Set by a host that takes secrets out of Playwright's trace afterwards."""

    @classmethod
    def launch(
        cls, url: str | None = None, *, playwright: Playwright | None = None, **options: Unpack[LaunchOptions]
    ) -> Opening[Self]:
        """Starts Chromium, or the given `browser`, headless by default."""
        options = checked_options(LaunchOptions, options, "BrowserOperator.launch")
        return Opening(lambda driver: starting.launch(driver, url, options), cls._maker(options), url, playwright)

    @classmethod
    def connect(
        cls,
        cdp_url: str,
        url: str | None = None,
        *,
        playwright: Playwright | None = None,
        **options: Unpack[AttachOptions],
    ) -> Opening[Self]:
        """Attaches to a running Chromium: to its current tab, or to a new one if `url` is given."""
        options = checked_options(AttachOptions, options, "BrowserOperator.connect")
        own_tab = bool(url) or options.get("new_tab", False)
        attach = functools.partial(attaching.attach, cdp_url=cdp_url, options=options, own_tab=own_tab)
        return Opening(attach, cls._maker(options), url, playwright)

    @classmethod
    def in_browser(cls, playwright: Playwright, browser: Browser, **options: Unpack[ContextOptions]) -> Opening[Self]:
        """Opens a context of its own in a browser that others use too."""
        options = checked_options(ContextOptions, options, "BrowserOperator.in_browser")
        return Opening(
            lambda driver: starting.open_context(driver, browser, options), cls._maker(options), None, playwright
        )

    @classmethod
    def _maker(cls, options: PageOptions) -> Callable[[Connection], Self]:
        locale = cast(ContextOptions, options).get("locale")
        return lambda connection: cls(connection, **part_of(options, PageOptions)).read_dates_as(locale)

    def read_dates_as(self, locale: str | None) -> Self:
        self._state.locale = locale and locale.replace("_", "-")
        return self

    @property
    def page(self) -> Page:
        """The tab that the agent is in."""
        return self._state.tabs.current.page if self._state.tabs.open else self._connection.page

    @property
    def address(self) -> str:
        return self.page.url

    @property
    def alive(self) -> bool:
        return self._connection.alive and not self.page.is_closed()

    @property
    def version(self) -> str:
        return self._connection.browser.version

    @property
    def browser_name(self) -> str:
        return NAMES[self._connection.name]

    @property
    def credentials(self) -> list[str]:
        return self._connection.credentials

    # Opening and closing

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def start(self) -> None:
        """Prepares the page. A run does this itself; doing it before the page loads lets us see all that it starts."""
        if self.closed:
            raise SettingsError("This BrowserOperator is closed.")
        state = self._state
        if state.tabs.open:
            return
        try:
            async with asyncio.timeout(3 * CALL_SECONDS):
                await self._connection.engine.start()
                await state.tabs.start()
                await state.tabs.ready()
                if state.allow_list:
                    await state.allow_list.start()
        except (*TROUBLE, TimeoutError) as error:
            raise BrowserError(f"The page cannot be driven: {brief(error) or 'it does not answer'}.") from None
        state.keyboard.is_mac = self._connection.engine.is_mac

    async def close(self) -> None:
        """Closes what we opened, and nothing else."""
        if not self.closed:
            self.closed = True
            await self._state.tabs.close()
            if self._state.allow_list:
                await self._state.allow_list.close()
            await self._connection.close()

    async def goto(self, url: str) -> None:
        """Loads a start page. Raises `BrowserError` if it cannot be reached."""
        await self._take_over()
        await open_start_page(self._state, url)
        if self._state.allow_list:
            await self._state.allow_list.rest()

    async def show(self, html: str) -> None:
        await self.page.set_content(html)

    @contextlib.asynccontextmanager
    async def spare_tab(self) -> AsyncIterator[None]:
        """Works in a new tab, and closes it afterwards with whatever its page is doing."""
        tab = await self._state.tabs.new()
        try:
            yield
        finally:
            await attempt(tab.page.close())

    async def state_after_sign_in(self, done: Awaitable[object]) -> dict[str, Any]:
        """Leaves the browser to a person until `done`, or until they close the tab. Returns its cookies and storage."""
        self._state.tabs.stop_listening()
        return await signing_in.state_after(self.page, done)

    # Lifecycle

    async def begin(self, scope: Scope) -> str:
        await self.start()
        state = self._state
        state.keyboard.is_traced = self._connection.is_traced
        if scope.types_secrets and self._connection.is_traced and not self.trace_is_scrubbed:
            raise SettingsError(
                "Playwright's traces keep all typed text, so a secret cannot be used while tracing is on.\n"
                "Turn tracing off, or use the gui_agent fixture with --tracing, which takes secrets out of the trace."
            )
        if self._connection.kind == "borrowed" and not self._connection.page.is_closed():
            state.tabs.current.settled = False
        state.scope, state.look, state.last_found, self._baseline = scope, None, None, None
        state.tabs.current.ledger.late_writes.clear()
        state.attention = None if scope.recorded_task is None else "recording"
        state.downloads.folder = Path(self._options.get("downloads") or scope.downloads or "downloads")
        state.downloads.deadline = scope.seconds and run_clock() + scope.seconds
        state.downloads.redact = scope.redactor.for_output
        await self._take_over()
        start = (await state.tabs.ready()).page.url
        return start if origin_of(start) else self.base_url or start

    async def end(self, *, patient: bool = True) -> list[Download]:
        state = self._state
        await state.keyboard.up(state.keyboard.held)
        if patient and self._connection.alive:
            with contextlib.suppress(BrowserError):
                await finish_transitions(state.tabs)
        state.open_widget(None)
        if state.allow_list:
            await state.allow_list.rest()
        if self._connection.kind == "borrowed":
            await state.tabs.hand_back()
        return await state.downloads.collect(patient=patient and self._connection.alive)

    async def late_refusal(self) -> str:
        return await late_refusal(self._state.tabs)

    async def await_downloads(self) -> None:
        await self._state.downloads.finish(patient=True)

    async def _take_over(self) -> None:
        await self.start()
        self._state.tabs.listen()
        if self._state.allow_list:
            async with self._recovery.guarded(lambda why: BrowserError(f"The allow-list cannot be enforced: {why}.")):
                await self._state.allow_list.engage()

    # Looking and acting

    async def observe(self, view: View) -> Observation:
        await self.start()
        if self._options.get("highlight") and view.screenshot:
            view = View(marks=True)
        async with self._recovery.guarded(lambda why: ScreenshotError(f"No screenshot could be taken: {why}.")):
            seen = await observation.observe(self._state, view)
        self._recovery.all_is_well()
        return seen

    async def picture(self, *, live: bool = False) -> Screenshot | None:
        if not self._state.tabs.open or self._state.tabs.current.silent_since or not self._connection.alive:
            return None
        with contextlib.suppress(ScreenshotError):
            marks = self._options.get("highlight", False)
            return await attempt(observation.picture(self._state, marks=marks, live=live), 2)
        return None

    def absolute(self, address: str) -> str:
        base = self.address if origin_of(self.address) else self.base_url
        return urljoin(base, address) if base and address.startswith("/") else address

    async def aim(self, action: Operation) -> Aim:
        aimed = await self._aim(action)
        return replace(aiming.describe(self._state, aimed), carry_out=lambda: self._carry_out(aimed))

    async def execute(self, action: Operation) -> Outcome:
        return await self._carry_out(await self._aim(action))

    async def _aim(self, action: Operation) -> aiming.AimedAction:
        await self.start()
        async with self._recovery.guarded(ActionFailed):
            return await aiming.aim(self._state, action)

    async def _carry_out(self, aimed: aiming.AimedAction) -> Outcome:
        state, response = self._state, aimed.response
        if isinstance(state.widget, OptionList) and not (response.widget or response.action):
            aimed.tab.chooser = None
        state.widget, state.acted_since_look = response.widget, True
        if response.action is None:
            return Outcome(message=response.message, sent=False, in_widget=True)
        self._hovering = isinstance(aimed.asked, Hover)
        async with self._recovery.guarded(lambda why: ActionFailed(why, sent=True)):
            if isinstance(response.action, Find):
                return await find_text(state, aimed.tab, response.action)
            self._baseline = await Baseline.take(state, aimed, self._baseline)
            return await carry_out(state, aimed, response.action, self._baseline)

    # Reading

    async def find(self, text: str = "", role: str = "", near: str = "") -> list[Element]:
        return await self._read(lambda tab: self._state.elements.find(tab, text, role, near))

    async def resolve(self, target: Target) -> Element:
        return await self._read(lambda tab: lasting_targets.resolve(self._state, tab, target))

    async def text(self, *, entries: bool = True) -> str:
        if not entries:
            return await self._read(lambda tab: evidence.shown_text(self._frames, tab))
        lines = await self._read(lambda tab: self._state.elements.lines(tab, fields=True))
        return "\n".join(text for text, _ in lines)

    async def wait_for_change(self, seconds: float) -> bool:
        return await wait_for_change(self._state, await self._state.tabs.ready(), seconds)

    async def come_to_rest(self) -> bool:
        if self._state.tabs.current.still:
            return False
        await settle(self._state.tabs)
        return True

    async def scroll_through(self, pane: str | None = None, *, from_end: bool = False) -> AsyncGenerator[None, None]:
        async with self._recovery.guarded(TargetError):
            async for _ in virtual_panes.scroll_through(
                self._state, await self._state.tabs.ready(), pane, from_end=from_end
            ):
                await hold_during_pause()
                yield

    async def places(self, elements: Sequence[Element]) -> list[tuple[str, float] | None]:
        return await self._read(lambda _: virtual_panes.places(self._state, elements))

    async def effect(self) -> Effect:
        return await self._baseline.effect(self._state) if self._baseline else Effect()

    def attend(self, attention: Attention) -> None:
        self._state.attention = attention

    async def fields(self, element: Element | None = None) -> list[FieldValue]:
        return await self._read(lambda tab: evidence.fields(self._frames, tab, element, everywhere=False))

    async def all_fields(self) -> list[FieldValue]:
        return await self._read(lambda tab: evidence.fields(self._frames, tab, None, everywhere=True))

    async def passages(self, *, verbatim: bool = False) -> list[Passage]:
        return (await self._read(lambda tab: evidence.Wording.read(self._frames, tab, verbatim=verbatim))).passages()

    async def location(self) -> tuple[str, str]:
        return self.address, await self._read(lambda tab: tab.call(tab.page.title()))

    async def regions(self, kind: str, near: str = "") -> list[Region]:
        return await self._read(lambda tab: evidence.regions(self._frames, tab, kind, near))

    async def are_shown(self, elements: Sequence[Element]) -> list[bool]:
        return await self._read(lambda _: evidence.are_shown(self._frames, elements))

    async def outline(self) -> Outline:
        return await self._read(lambda tab: whole_page.outline(self._state, tab))

    async def appearance(self) -> str:
        return await self._read(lambda tab: whole_page.appearance(self._state, tab, keep_pointer=self._hovering))

    async def survey(self, limit: int) -> list[Screenshot]:
        return await self._read(lambda tab: whole_page.survey(self._state, tab, limit))

    async def markdown(self, page: int = 1, size: int = PAGE_CHARACTERS) -> Readable:
        """The main content as Markdown, in pages of at most `size` characters."""
        return await self._read(lambda tab: whole_page.markdown(self._state, tab, page, size))

    async def _read(self, read: Callable[[Tab], Awaitable[T]]) -> T:
        await self.start()
        return await self._recovery.read(read)

    # Playwright's objects, for the user's code

    def handle(self) -> Page:
        return self.page

    async def handle_of(self, element: Element) -> Locator:
        return await locator_of(self._state, element)

    # Raw input

    async def live_picture(self) -> Screenshot | None:
        return await self.picture(live=True)

    async def move_pointer(self, to: Point) -> None:
        await raw.move_pointer(self._state, to)

    async def hold_button(self, held: bool, clicks: int = 1) -> None:
        await raw.hold_button(self._state, held, clicks)

    async def pass_on(self, action: Operation) -> None:
        """The long way, so that lists, dialogs and tabs work as they do for a model."""
        await self.observe(View(screenshot=place_of(action) is not None))
        outcome = await self.execute(action)
        if isinstance(action, Navigate) and not outcome.ok:
            raise ActionFailed(outcome.message)

    async def enter_text(self, text: str) -> Element | None:
        state = self._state
        field = await raw.private_field(state)
        if isinstance(state.widget, OptionList) and state.widget.kind != "datalist":
            state.widget = state.widget.typed_ahead(text)
        elif state.widget or self.inspector.has_dialog or await raw.has_suggestions(state):
            await self.observe(View())  # so that a stand-in hears the text, or opens
            await self.execute(Type(text=text))
        else:
            await raw.enter_text(state, text)
        return field

    async def value_of(self, field: Element) -> str | None:
        return (await self._state.elements.state(field, thorough=False)).get("value")
