"""Hands a run's events, redacted, to its listeners and to whoever streams it."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence

from .errors import BrowserAgentError
from .events import Ended, Event, Listener
from .gate import call
from .redactor import Redactor
from .results import Result


class Publisher:
    def __init__(self, redactor: Redactor, listeners: Sequence[Listener]) -> None:
        self.holding = False
        self.awaits_reader = False
        self._redactor = redactor
        self._listeners = listeners
        self._held: deque[Event] = deque()
        self._stream: asyncio.Queue[Event | None] | None = None

    async def publish(self, event: Event) -> None:
        self._held.append(event)
        if not self.holding:
            await self.release()

    async def release(self) -> None:
        self.holding = False
        while self._held:
            event = self._redactor.for_output(self._held.popleft())
            for listener in self._listeners:
                await call(listener, event)
            if self._stream:
                # The run keeps step with its reader, so a stop() in the reader's loop comes before the next action.
                self._stream.put_nowait(event)
                self.awaits_reader = True
                await self._stream.join()
                self.awaits_reader = False

    async def finish(self, ended: Ended) -> Result:
        """Delivers what is left. A listener that cannot take it, such as a record on a full disk, adds a notice."""
        # The caller gets the answer as the model gave it, even if a password happens to be one of its words.
        answer = self._redactor.for_model(ended.result.answer, ours=False)
        held, ended = self._redactor.for_output((list(self._held), ended))
        result = ended.result
        for event in (*held, ended):
            for listener in self._listeners:
                try:
                    await call(listener, event)
                except BrowserAgentError as error:
                    if str(error) not in (result.reason, *result.notices):
                        result = result.model_copy(update={"notices": (*result.notices, str(error))})
        for event in (*held, Ended(result=result)) if self._stream else ():
            assert self._stream
            self._stream.put_nowait(event)
        return result.model_copy(update={"answer": answer})

    def follow(self, run: asyncio.Task[Result]) -> AsyncIterator[Event]:
        """The events of `run`, which must not have started yet."""
        stream = self._stream = asyncio.Queue()
        run.add_done_callback(lambda _: stream.put_nowait(None))

        async def events() -> AsyncIterator[Event]:
            while (event := await stream.get()) is not None:
                if isinstance(event, Ended):
                    await run  # raises what went wrong unforeseen
                yield event
                stream.task_done()
            await run

        return events()
