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
import weakref
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet
from playwright import async_api

T = TypeVar("T")
Ending = asyncio.Future[tuple[Any, BaseException | None]]
_user_calls: set[greenlet] = set()


async def in_greenlet(function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Calls code that may use sync Playwright. Cancelling abandons the call; it cannot stop it."""
    ending: Ending = asyncio.get_running_loop().create_future()
    greenlet(lambda: _call_into(ending, lambda: function(*arguments, **keywords))).switch()
    result: T = await _result_of(ending)
    return result


def _call_into(ending: Ending, call: Callable[[], object]) -> None:
    value, error = None, None
    try:
        value = call()
    except BaseException as raised:  # pytest.fail is not an Exception
        error = raised
    if not ending.done():
        ending.set_result((value, error))


async def _result_of(ending: Ending) -> Any:
    value, error = await ending
    if isinstance(error, KeyboardInterrupt):
        raise asyncio.CancelledError
    if error:
        raise error
    return value


def user_callback(function: Callable[..., T]) -> Callable[..., Awaitable[T]]:
    """A user's sync function as the core calls it: with their own sync objects, and open to Ctrl-C."""

    def work(*arguments: Any) -> T:
        _user_calls.add(getcurrent())
        try:
            return function(*map(unwrap, arguments))
        finally:
            _user_calls.discard(getcurrent())

    return lambda *arguments: _reach_caller.get()(work, *arguments)


_reach_caller: ContextVar[Callable[..., Awaitable[Any]]] = ContextVar("reach_caller", default=in_greenlet)
"""How the core gets a function called where the caller's own objects work."""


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


def has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def apart_from_running_loop(run: Callable[[], T]) -> T:
    """Calls a function that runs an event loop: in another thread, if this one is running a loop already."""
    if not has_running_loop():
        return run()
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run).result()


class _OwnLoop:
    """For an operator that brings no Playwright object. It stops while a user's function runs."""

    def __init__(self) -> None:
        self._calls: deque[Callable[[], None]] = deque()
        self._loop = asyncio.new_event_loop()
        weakref.finalize(self, self._loop.close).atexit = False

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        loop, calls = self._loop, self._calls

        async def call_in_waiting_thread(function: Callable[..., Any], *arguments: Any) -> Any:
            ending: Ending = loop.create_future()
            calls.append(lambda: _call_into(ending, lambda: function(*arguments)))
            loop.stop()
            return await _result_of(ending)

        context = copy_context()
        context.run(_reach_caller.set, call_in_waiting_thread)
        task = loop.create_task(work, context=context)
        task.add_done_callback(lambda _: loop.stop())
        while not task.done():
            apart_from_running_loop(loop.run_forever)
            while calls:
                calls.popleft()()
        return task.result()


class Driver:
    """Waits for the core on the loop of a sync Playwright object, or on a private one if there is none."""

    def __init__(self, anchor: Any = None) -> None:
        self._wait: Callable[[Any], Any] = anchor._sync if anchor else _OwnLoop().wait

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
