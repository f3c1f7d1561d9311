"""Starts and stops the site, and lets tests read its state."""

import socket
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from http.server import ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, Protocol, Self

from .handler import Handler
from .state import Store


class _BrowserContext(Protocol):
    def cookies(self) -> Iterable[Mapping[str, object]]: ...


class _Page(Protocol):
    @property
    def context(self) -> _BrowserContext: ...


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # with the default of 5, a burst of connections waits a second for a retry

    def __init__(self, address: tuple[str, int], store: Store) -> None:
        self._store = store
        self._connections: set[socket.socket] = set()
        super().__init__(address, self._handler)
        # Browsers share cookies between the ports of a host.
        self.cookie_name = f"fixture_visitor_{self.server_port}"

    def _handler(self, *args: Any) -> Handler:
        return Handler(*args, store=self._store, cookie_name=self.cookie_name)

    def server_bind(self) -> None:
        # HTTPServer's version looks the host name up, which can stall offline.
        TCPServer.server_bind(self)
        self.server_name, self.server_port = self.socket.getsockname()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def server_close(self) -> None:
        # A kept-alive connection would go on being served after the site has stopped.
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        super().server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Browsers drop connections all the time.
        if not isinstance(sys.exc_info()[1], ConnectionError | TimeoutError):
            super().handle_error(request, client_address)


class FixtureSite:
    """The site, served from a background thread. Port 0 picks a free port. State stays readable after `stop`."""

    def __init__(self, port: int = 0, *, host: str = "127.0.0.1") -> None:
        self._address = (host, port)
        self._store = Store()
        self._server: _Server | None = None
        self._thread: threading.Thread | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def start(self) -> Self:
        if self._thread is None:
            self._server = _Server(self._address, self._store)
            serve = partial(self._server.serve_forever, poll_interval=0.02)
            self._thread = threading.Thread(target=serve, name="fixture-site", daemon=True)
            self._thread.start()
        return self

    def stop(self) -> None:
        if self._server is not None and self._thread is not None:
            self._server.shutdown()
            self._server.server_close()
            self._thread.join()
            self._thread = None

    @property
    def url(self) -> str:
        """The site's address, without a trailing slash."""
        server = self._started_server()
        return f"http://{server.server_name}:{server.server_port}"

    def visitors(self) -> list[dict[str, Any]]:
        """A JSON-like copy of every visitor's state, in order of arrival."""
        return list(self._store.snapshots().values())

    def state(self, page: _Page | None = None) -> dict[str, Any]:
        """The state of the visitor that a sync Playwright page is or, without a page, of the only visitor.

        Raises LookupError if there is no such visitor.
        """
        if page is None:
            visitors = self.visitors()
            if not visitors:
                raise LookupError("The site has had no visitors yet.")
            if len(visitors) > 1:
                raise LookupError(f"The site has had {len(visitors)} visitors: use state(page) or visitors().")
            return visitors[0]

        cookie_name = self._started_server().cookie_name
        tokens = [cookie["value"] for cookie in page.context.cookies() if cookie["name"] == cookie_name]
        for token, snapshot in self._store.snapshots().items():
            if token in tokens:
                return snapshot
        raise LookupError(f"This page's browser context has not visited {self.url}.")

    def _started_server(self) -> _Server:
        if self._server is None:
            raise RuntimeError("The site has not been started: call start() or use it in a with block.")
        return self._server
