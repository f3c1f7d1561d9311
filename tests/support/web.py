"""A loopback site whose pages a test writes. `localhost` is a second site on the same server."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PRELUDE = """<!doctype html><meta charset=utf-8><style>
.red,.blue{all:unset;display:block;position:absolute;left:300px;top:200px;width:60px;height:30px;background:#f00}
.blue{background:#00f;top:400px}</style><script>
const report = what => navigator.sendBeacon('/report', what);
const done = () => document.body.insertAdjacentHTML('beforeend', '<div class=blue></div>');
</script><body>"""


def eventually(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


class Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Browsers hang up on requests as a matter of course."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, text = self.server.answer(self)
        data = text.encode() if isinstance(text, str) else text
        self.send_response(status)
        pairs = {"Content-Length": len(data), **headers}.items() if isinstance(headers, dict) else None
        for name, value in pairs or [("Content-Length", len(data)), *headers]:
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_DELETE = do_GET

    def log_message(self, *arguments):
        pass


class Web(Server):
    """A page is HTML, or a function of the request. ?late=SECONDS delays any answer, and ?redirect=URL redirects."""

    def __init__(self):
        super().__init__()
        self.other = self.url.replace("127.0.0.1", "localhost")
        self.pages = {}
        self.reports = []
        self.requests = []

    @property
    def other_requests(self):
        return [path for host, path in self.requests if host.startswith("localhost")]

    def heard(self, *reports):
        eventually(lambda: len(self.reports) >= len(reports))
        return sorted(self.reports) == sorted(reports)

    def answer(self, request):
        parts = urlsplit(request.path)
        query = dict(parse_qsl(parts.query))
        if parts.path != "/favicon.ico":
            self.requests.append((request.headers["Host"], request.path))
        if parts.path == "/report":
            self.reports.append(request.body.decode())
        self.closing.wait(float(query.get("late", 0)))
        if "redirect" in query:
            return 302, {"Location": query["redirect"]}, ""
        page = self.pages.get(parts.path, "")
        if callable(page):
            return page(request)
        return 200, {"Content-Type": "text/html; charset=utf-8"}, PRELUDE + page.replace("OTHER", self.other)
