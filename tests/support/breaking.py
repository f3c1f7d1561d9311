"""A loopback proxy for one application, which can drop, refuse or alter a write or a message."""

import http.client
import select
import socket
from dataclasses import dataclass
from urllib.parse import quote_plus, urlsplit

from .web import Handler, Server

_OWN_HEADERS = {"content-length", "transfer-encoding", "connection", "proxy-connection", "accept-encoding"}


@dataclass(frozen=True)
class Break:
    how: str
    write: int = -1
    """Which of the flow's writes."""
    old: str = ""
    new: str = ""


class ProxyHandler(Handler):
    do_PUT = do_PATCH = Handler.do_GET

    def do_CONNECT(self):
        """A WebSocket, without compression so that its messages can be altered."""
        if self.path != self.server.upstream:
            return self.send_error(403)
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.close_connection = True
        with socket.create_connection(self.server.upstream.split(":")) as site:
            while ready := select.select([site, self.connection], [], [], 60)[0]:
                if not (data := ready[0].recv(1 << 20)):
                    break
                if ready[0] is site:
                    self.connection.sendall(self.server.reworded(data, same_length=True))
                else:
                    site.sendall(data.replace(b"Sec-WebSocket-Extensions", b"X-Left-Out"))
        return None


class Breaking(Server):
    """`is_write` says which requests are the flow's own writes."""

    def __init__(self, url, is_write):
        super().__init__()
        self.RequestHandlerClass = ProxyHandler
        self.upstream, self.is_write = urlsplit(url).netloc, is_write
        self.answers = []
        """What the site answered to each write while nothing was broken."""
        self.files = {}
        self.use(None)

    def use(self, fault):
        self.fault, self.writes, self.broke = fault, [], False

    def reworded(self, data, *, same_length=False):
        if not (self.fault and self.fault.write < 0 and self.fault.old.encode() in data):
            return data
        old, new = self.fault.old.encode(), self.fault.new.encode()
        self.broke = True
        return data.replace(old, new.ljust(len(old))[: len(old)] if same_length else new)

    def answer(self, request):
        address = urlsplit(request.path)
        if address.netloc != self.upstream:
            return 403, {}, ""
        if request.command == "GET" or not self.is_write(address.path):
            return self._forward(request, request.body)
        self.writes.append(request.body)
        number, fault = len(self.writes) - 1, self.fault
        if fault is None:
            self.answers[number:] = [self._forward(request, request.body)]
            return self.answers[number]
        if fault.write != number:
            return self._forward(request, request.body)
        self.broke = True
        if fault.how == "drop":
            self.writes.pop()  # the browser may try once more
            raise ConnectionError
        if fault.how == "swallow":
            status, headers, body = self.answers[number]
            return status, [pair for pair in headers if pair[0].lower() != "set-cookie"], body
        if fault.how == "alter":
            return self._forward(request, altered(request.body, fault.old, fault.new))
        return int(fault.how), {"Content-Type": "text/plain"}, "No."

    def _forward(self, request, body):
        is_file = request.path.partition("?")[0].endswith((".js", ".css", ".woff2", ".svg"))
        if is_file and request.path in self.files:
            return self.files[request.path]
        site = http.client.HTTPConnection(self.upstream)
        headers = {name: value for name, value in request.headers.items() if name.lower() not in _OWN_HEADERS}
        site.request(request.command, request.path.partition(self.upstream)[2], body or None, headers)
        with site.getresponse() as response:
            headers = [pair for pair in response.getheaders() if pair[0].lower() not in _OWN_HEADERS]
            answer = response.status, headers, response.read() if is_file else self.reworded(response.read())
        site.close()
        if is_file and response.status == 200:
            answer = self.files[request.path] = 200, [*headers, ("Cache-Control", "max-age=3600")], answer[2]
        return answer


def altered(body, old, new):
    """A whole value of a form or of JSON."""
    for form in ("={}&", "\r\n\r\n{}\r\n", '"{}"'):
        spell = quote_plus if form[0] == "=" else str
        body = body.replace(form.format(spell(old)).encode(), form.format(spell(new)).encode())
    return body
