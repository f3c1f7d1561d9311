"""`BrowserOperator`: a Chromium page as a screen with a mouse and a keyboard."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack
from urllib.parse import urljoin

from playwright.async_api import Browser, Page, Playwright

from ..core.actions import OPERATIONS, Hover, Operation
from ..core.addresses import origin_of
from ..core.errors import ActionFailed, BrowserError, ScreenshotError, SettingsError, TargetError
from ..core.hosts import HostPatterns
from ..core.protocols import Aim, Scope
from ..core.results import Download, Effect, Observation, Outcome, Screenshot, View
from ..core.targets import Element, Target
from ..web.readable import PAGE_CHARACTERS, Readable
from . import acting, aiming, connection, navigation, observing, reading, resolving
from .allow_list import AllowList
from .downloads import Downloads
from .effects import Baseline, refusals
from .elements import Elements
from .keyboard import Keyboard
from .opening import Opening
from .options import AttachOptions, LaunchOptions, PageOptions
from .recovery import Recovery
from .settling import settle
from .stage import Stage
from .stepping import carry_out
from .tab import CALL_SECONDS, TROUBLE, Tab, attempt, brief
from .tabs import Tabs
from .widgets import OptionList

T = TypeVar("T")
START_PAGE_SECONDS = 30
_READ_ATTEMPTS = 3


class BrowserOperator:
    """Drives the caller's page. `launch` and `connect` give one that brings its own."""

    actions = OPERATIONS

    def __init__(self, page: Page | connection.Connection, **options: Unpack[PageOptions]) -> None:
        self._connection = page if isinstance(page, connection.Connection) else connection.borrow(page)
        self._options = options
        downloads, elements = Downloads(), Elements()
        downloads.folder = Path(options.get("downloads") or downloads.folder)
        tabs = Tabs(self._connection, downloads.started)
        self.stage = Stage(tabs, downloads, elements, Keyboard(elements))
        if (allow := options.get("allow")) is not None:
            self.stage.allow_list = AllowList(
                HostPatterns(allow), tabs, covers_all=options.get("allow_covers_all", False)
            )
        self._recovery = Recovery(tabs)
        self._plan: aiming.Plan | None = None
        self._baseline: Baseline | None = None
        self._hovering = False
        self.closed = False
        self.base_url: str | None = None
        """What an address such as /shop is relative to while no page is open."""

    @classmethod
    def launch(
        cls,
        url: str | None = None,
        *,
        playwright: Playwright | None = None,
        browser: Browser | None = None,
        **options: Unpack[LaunchOptions],
    ) -> Opening:
        """Starts Chromium, headless by default. Given a `browser`, opens a context of its own in that one."""
        return Opening(cls, lambda driver: connection.launch(driver, url, options, browser), url, playwright, options)

    @classmethod
    def connect(
        cls,
        cdp_url: str,
        url: str | None = None,
        *,
        playwright: Playwright | None = None,
        **options: Unpack[AttachOptions],
    ) -> Opening:
        """Attaches to a running Chromium: to its current tab, or to a new one if `url` is given."""
        return Opening(
            cls,
            lambda driver: connection.attach(
                driver, cdp_url, options, own_tab=bool(url) or options.get("new_tab", False)
            ),
            url,
            playwright,
            options,
        )

    @property
    def page(self) -> Page:
        """The tab that the agent is in."""
        return self.stage.tabs.current.page if self.stage.tabs.open else self._connection.page

    @property
    def alive(self) -> bool:
        return self._connection.alive and not self.page.is_closed()

    @property
    def version(self) -> str:
        return self._connection.browser.version

    @property
    def credentials(self) -> list[str]:
        """What gives access to this browser or its proxy, and must not be printed or stored."""
        return self._connection.credentials

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def start(self) -> None:
        """Prepares the page. A run does this itself; doing it before the page loads lets us see all that it starts."""
        if self.closed:
            raise SettingsError("This BrowserOperator is closed.")
        if self.stage.tabs.open:
            return
        try:
            async with asyncio.timeout(3 * CALL_SECONDS):
                await self._connection.greet()
                await self.stage.tabs.start()
                await self.stage.tabs.ready()
                if self.stage.allow_list:
                    await self.stage.allow_list.start()
        except (*TROUBLE, TimeoutError) as error:
            raise BrowserError(f"The page cannot be driven: {brief(error) or 'it does not answer'}.") from None
        self.stage.keyboard.is_mac = self._connection.is_mac

    async def close(self) -> None:
        """Closes what we opened, and nothing else."""
        if not self.closed:
            self.closed = True
            await self.stage.tabs.close()
            if self.stage.allow_list:
                await self.stage.allow_list.close()
            await self._connection.close()

    async def goto(self, url: str) -> None:
        """Loads a start page. Raises `BrowserError` if it cannot be reached."""
        await self.start()
        await self._take_over()
        tab = await self.stage.tabs.ready()
        if self.stage.allow_list:
            self.stage.allow_list.blocked_pages.clear()
        try:
            address = navigation.permitted(self.stage, url)
        except ActionFailed as error:
            raise SettingsError(f"The start page cannot be opened: {error}.") from None
        try:
            going = tab.page.goto(address, wait_until="commit", timeout=0)
            answered = await navigation.load(tab, going, START_PAGE_SECONDS)
        except ActionFailed as error:
            raise BrowserError(f"Cannot open the start page: {error}") from None
        if not answered:
            raise BrowserError(f"Cannot open the start page: {address} did not answer in {START_PAGE_SECONDS} s.")
        if blocked := refusals(self.stage)[0]:
            raise SettingsError(f"The start page leads elsewhere: {blocked}.")
        await settle(self.stage.tabs)
        if self.stage.allow_list:
            await self.stage.allow_list.rest()

    async def _take_over(self) -> None:
        self.stage.tabs.listen()
        if self.stage.allow_list:
            async with self._guarded(lambda why: BrowserError(f"The allow-list cannot be enforced: {why}.")):
                await self.stage.allow_list.engage()

    def absolute(self, address: str) -> str:
        base = self.page.url if origin_of(self.page.url) else self.base_url
        return urljoin(base, address) if base and address.startswith("/") else address

    async def begin(self, scope: Scope) -> str:
        await self.start()
        stage = self.stage
        if scope.types_secrets and self._connection.is_traced:
            raise SettingsError(
                "Playwright's traces keep all typed text, so a secret cannot be used while tracing is on.\n"
                "Turn tracing off (--tracing off); the run record masks secrets."
            )
        if self._connection.kind == "borrowed" and not self._connection.page.is_closed():
            stage.tabs.current.settled = False
        stage.scope, stage.look, self._baseline = scope, None, None
        stage.downloads.folder = Path(self._options.get("downloads") or scope.downloads or "downloads")
        stage.downloads.redact = scope.redactor.for_output
        await self._take_over()
        return (await stage.tabs.ready()).page.url

    async def end(self, *, patient: bool = True) -> list[Download]:
        stage = self.stage
        await stage.keyboard.up(stage.keyboard.held)
        stage.open_widget(None)
        if stage.allow_list:
            await stage.allow_list.rest()
        if self._connection.kind == "borrowed":
            stage.tabs.stop_listening()
            for tab in stage.tabs.open:
                if tab.dialog:  # as Playwright would; the caller's next call would hang on it
                    await attempt(tab.dialog.dismiss())
                    tab.dialog_closed()
        return await stage.downloads.collect(patient=patient and self._connection.alive)

    async def observe(self, view: View) -> Observation:
        await self.start()
        if self._options.get("highlight") and view.screenshot:
            view = View(marks=True)
        async with self._guarded(lambda why: ScreenshotError(f"No screenshot could be taken: {why}.")):
            observation = await observing.observe(self.stage, view)
        self._recovery.all_is_well()
        return observation

    async def picture(self) -> Screenshot | None:
        if not self.stage.tabs.open or self.stage.tabs.current.silent_since or not self._connection.alive:
            return None
        with contextlib.suppress(ScreenshotError):
            return await attempt(observing.picture(self.stage, marks=self._options.get("highlight", False)), 2)
        return None

    async def aim(self, action: Operation) -> Aim:
        await self.start()
        self._plan = None
        async with self._guarded(ActionFailed):
            self._plan = await aiming.plan(self.stage, action)
        return aiming.aim_of(self.stage, self._plan)

    async def execute(self, action: Operation) -> Outcome:
        if self._plan is None or self._plan.asked is not action:
            await self.aim(action)
        plan, self._plan, stage = self._plan, None, self.stage
        assert plan
        if isinstance(stage.widget, OptionList) and not (plan.response.widget or plan.response.action):
            plan.tab.chooser = None
        stage.widget, stage.acted_since_look = plan.response.widget, True
        if plan.response.action is None:
            return Outcome(message=plan.response.message, sent=False, in_widget=True)
        self._hovering = isinstance(action, Hover)
        async with self._guarded(lambda why: ActionFailed(why, sent=True)):
            self._baseline = await Baseline.take(stage, plan, self._baseline)
            return await carry_out(stage, plan, plan.response.action, self._baseline)

    async def find(self, text: str = "", role: str = "") -> list[Element]:
        return await self._read(lambda tab: self.stage.elements.find(tab, text, role))

    async def resolve(self, target: Target) -> Element:
        return await self._read(lambda tab: resolving.resolve(self.stage, tab, target))

    async def text(self, *, entries: bool = True) -> str:
        lines = await self._read(lambda tab: self.stage.elements.lines(tab, fields=True, entries=entries))
        return "\n".join(text for text, _ in lines)

    async def appearance(self) -> str:
        return await self._read(lambda tab: reading.appearance(self.stage, tab, keep_pointer=self._hovering))

    async def survey(self, limit: int) -> list[Screenshot]:
        return await self._read(lambda tab: reading.survey(self.stage, tab, limit))

    async def markdown(self, page: int = 1, size: int = PAGE_CHARACTERS) -> Readable:
        """The main content as Markdown, in pages of at most `size` characters."""
        return await self._read(lambda tab: reading.markdown(self.stage, tab, page, size))

    async def links(self) -> list[tuple[str, str]]:
        return await self._read(lambda tab: reading.links(self.stage, tab))

    async def query(self, selector: str) -> Element:
        return await self._read(lambda tab: reading.query(self.stage, tab, selector))

    async def picture_of(self, target: Target) -> Screenshot:
        return await self._read(lambda tab: reading.picture_of(self.stage, tab, target))

    async def evaluate(self, script: str, argument: Any = None) -> Any:
        """Runs a script once, with a deadline."""
        tab = await self.stage.tabs.ready()
        async with self._guarded(lambda why: ActionFailed(f"The script failed: {why}", sent=True)):
            return await tab.call(tab.page.evaluate(script, argument))

    async def effect(self) -> Effect:
        return await self._baseline.effect(self.stage) if self._baseline else Effect()

    async def wait_for_change(self, seconds: float) -> None:
        await acting.wait_for_change(self.stage, await self.stage.tabs.ready(), seconds)

    async def _read(self, read: Callable[[Tab], Awaitable[T]]) -> T:
        await self.start()
        for attempts_left in reversed(range(_READ_ATTEMPTS)):
            tab = await self.stage.tabs.ready()
            if not tab.settled or tab.traffic.loading:
                await settle(self.stage.tabs)
                tab = await self.stage.tabs.ready()
            if tab.dialog or tab.traffic.loading:
                raise TargetError("a browser dialog is open" if tab.dialog else "the page is still loading")
            with contextlib.suppress(*[ScreenshotError] * bool(attempts_left)):
                async with self._guarded(lambda why: ScreenshotError(f"The page cannot be read: {why}.")):
                    result = await read(tab)
                    break
        return result

    @contextlib.asynccontextmanager
    async def _guarded(self, failure: Callable[[str], Exception]) -> AsyncIterator[None]:
        """Turns a fault of the browser into `failure` once it is mended, or into `BrowserError`."""
        try:
            yield
        except TROUBLE as error:
            raise failure(await self._recovery.explain(error)) from None
