"""Runs the async core over Playwright's sync objects.

Sync Playwright runs an event loop in a greenlet of the calling thread. The core's task goes on that loop, and each call
that it makes to a sync object runs in a greenlet of its own, so deadlines and concurrency work, and the caller's routes
and listeners are served while a model thinks. Wrapping the underlying objects in the async API instead would corrupt
the caller's: Playwright keeps one wrapper per object for both APIs.
"""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet
from playwright import async_api

T = TypeVar("T")
_user_calls: set[greenlet] = set()


async def in_greenlet(function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Calls code that may use sync Playwright. Cancelling abandons the call; it cannot stop it."""
    future: asyncio.Future[tuple[Any, BaseException | None]] = asyncio.get_running_loop().create_future()

    def work() -> None:
        try:
            ending = function(*arguments, **keywords), None
        except BaseException as error:  # pytest.fail is not an Exception
            ending = None, error  # type: ignore[assignment]
        if not future.done():
            future.set_result(ending)

    greenlet(work).switch()
    value, error = await future
    if isinstance(error, KeyboardInterrupt):
        raise asyncio.CancelledError
    if error:
        raise error
    return value  # type: ignore[no-any-return]


def user_callback(function: Callable[..., T]) -> Callable[..., Awaitable[T]]:
    """A user's sync function as the core calls it: with their own sync objects, and open to Ctrl-C."""

    def work(*arguments: Any) -> T:
        _user_calls.add(getcurrent())
        try:
            return function(*map(unwrap, arguments))
        finally:
            _user_calls.discard(getcurrent())

    return lambda *arguments: in_greenlet(work, *arguments)


class Proxy:
    """A sync Playwright object with the interface of its async twin."""

    def __init__(self, target: Any) -> None:
        self._target = target
        self._handlers: dict[tuple[str, Any], Callable[..., None]] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Proxy) and other._target is self._target

    def __hash__(self) -> int:
        return id(self._target)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._target, name)
        if not inspect.ismethod(member):
            return wrap(member)

        def direct(*arguments: Any, **keywords: Any) -> Any:
            return wrap(member(*map(unwrap, arguments), **{key: unwrap(value) for key, value in keywords.items()}))

        if _is_awaited(type(self._target).__name__, name):
            return lambda *arguments, **keywords: in_greenlet(direct, *arguments, **keywords)
        return direct

    def on(self, event: str, handler: Callable[[Any], object]) -> None:
        def relay(argument: Any) -> None:
            handler(wrap(argument))

        self._handlers[event, handler] = relay
        self._target.on(event, relay)

    def remove_listener(self, event: str, handler: Callable[[Any], object]) -> None:
        self._target.remove_listener(event, self._handlers.pop((event, handler)))

    async def __aenter__(self) -> None:
        await in_greenlet(self._target.__enter__)

    async def __aexit__(self, *error: object) -> None:
        await in_greenlet(self._target.__exit__, *error)


def wrap(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(wrap, value))
    return Proxy(value) if type(value).__module__.startswith("playwright.") and hasattr(value, "_sync") else value


def unwrap(value: Any) -> Any:
    return value._target if isinstance(value, Proxy) else value


@cache
def _is_awaited(kind: str, method: str) -> bool:
    twin = getattr(async_api, kind, None) or getattr(async_api._generated, kind)
    return inspect.iscoroutinefunction(getattr(twin, method, None))


class Driver:
    """Waits for the core on the loop of a sync Playwright object, or on a private one if there is none."""

    def __init__(self, anchor: Any = None) -> None:
        self._wait: Callable[[Any], Any] = anchor._sync if anchor else asyncio.Runner().run

    def __call__(self, work: Awaitable[T]) -> T:
        __tracebackhide__ = True
        with _interruption() as interruption:

            async def guarded() -> tuple[Any, BaseException | None]:
                interruption.task = asyncio.current_task()
                try:
                    return await work, None
                except BaseException as error:
                    return None, error

            value, error = self._wait(guarded())
        if interruption.happened or isinstance(error, asyncio.CancelledError):
            raise KeyboardInterrupt
        if error:
            raise error
        return value  # type: ignore[no-any-return]


class _Interruption:
    task: asyncio.Task[Any] | None = None
    happened = False

    def __call__(self, *_: object) -> None:
        again, self.happened = self.happened, True
        if again or self.task is None or getcurrent() in _user_calls:
            raise KeyboardInterrupt
        self.task.get_loop().call_soon_threadsafe(self.task.cancel)


@contextlib.contextmanager
def _interruption() -> Iterator[_Interruption]:
    """Ctrl-C cancels the core and lets it clean up. Raised just anywhere, it could break Playwright's connection."""
    interruption = _Interruption()
    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if ours:
        signal.signal(signal.SIGINT, interruption)
    try:
        yield interruption
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
