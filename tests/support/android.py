"""A stand-in for an ADB server and its devices. Commands pass through a real `sh`.

The protocol follows SERVICES.TXT in Android's adb, and `input` follows InputShellCommand.java.
"""

import base64
import contextlib
import io
import json
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageDraw

from browser_agent.operators.fonts import font_for

TOOLS = ("input", "screencap", "uiautomator", "dumpsys", "pm", "monkey", "settings", "am")
FORWARD = """#!{python} -IS
import _socket, os, sys
link = _socket.socket()
link.connect(("127.0.0.1", {port}))
link.sendall(b"tool" + b"\\0".join(map(os.fsencode, [os.environ["SERIAL"], os.path.basename(sys.argv[0]), *sys.argv[1:]])))
link.shutdown(1)
while data := link.recv(1 << 20):
    sys.stdout.buffer.write(data)
"""


@dataclass
class View:
    kind: str
    box: tuple
    text: str = ""
    hint: str = ""
    checked: bool | None = None
    password: bool = False
    most: int = 10_000
    on_tap: object = None
    colour: str = "#eee"
    in_hierarchy: bool = True


@dataclass
class Phone:
    state: str = "device"
    size: tuple = (540, 960)
    views: list = field(default_factory=list)
    package: str = "com.example.notes"
    packages: tuple = ("com.example.notes", "com.android.settings", "com.one.mail", "com.other.mail")
    keyboard: str = "com.android.inputmethod.latin/.LatinIME"
    focused: View | None = None
    has_hierarchy: bool = True
    commands: list = field(default_factory=list)

    @property
    def inputs(self):
        return [" ".join(words[1:]) for words in self.commands if words[0] == "input"]

    def run(self, *words):
        self.commands.append(words)
        match words:
            case ("screencap", "-p"):
                return self.picture()
            case ("uiautomator", "dump", path) if self.has_hierarchy:
                Path(path).write_bytes(self.hierarchy())
            case ("dumpsys", "window"):
                return f"  mCurrentFocus=Window{{9a3c1 u0 {self.package}/{self.package}.Main}}\n".encode()
            case ("pm", "list", "packages"):
                return "".join(f"package:{each}\n" for each in self.packages).encode()
            case ("monkey", "-p", package, "-c", "android.intent.category.LAUNCHER", "1"):
                self.package = package
            case ("settings", "get", "secure", "default_input_method"):
                return f"{self.keyboard}\n".encode()
            case ("am", "broadcast", "-a", "ADB_INPUT_B64", "--es", "msg", text):
                self.write(base64.b64decode(text).decode())
            case ("input", "text", text) if text.isascii():
                self.write(text.replace("%s", " "))
            case ("input", "tap", x, y):
                self.tap(int(x), int(y))
            case ("input", "keyevent", *keys):
                if self.focused and "KEYCODE_DEL" in keys:
                    self.focused.text = self.focused.text[: -keys.count("KEYCODE_DEL")]
            case ("input", "swipe" | "draganddrop", _, _, _, _, _) | ("input", "keycombination", _, _, *_):
                pass
            case _:
                return b"Error: Invalid arguments"
        return b""

    def write(self, text):
        if self.focused:
            self.focused.text = (self.focused.text + text)[: self.focused.most]

    def tap(self, x, y):
        for view in reversed(self.views):
            if view.box[0] <= x < view.box[2] and view.box[1] <= y < view.box[3]:
                self.focused = view if view.kind == "EditText" else self.focused
                view.checked = None if view.checked is None else not view.checked
                return view.on_tap and view.on_tap()
        return None

    def shown(self, view):
        return "•" * len(view.text) if view.password else view.text

    def picture(self):
        image = Image.new("RGB", self.size, "white")
        pen = ImageDraw.Draw(image)
        pen.text((self.size[0] / 2, 20), self.package, "black", font_for("", 14), anchor="mm")
        for view in self.views:
            left, top, right, bottom = view.box
            pen.rectangle(
                (left, top, right - 1, bottom - 1), "#cdf" if view is self.focused or view.checked else view.colour
            )
            pen.text(
                (left + 12, (top + bottom) / 2), self.shown(view) or view.hint, "black", font_for("", 22), anchor="lm"
            )
        image.save(file := io.BytesIO(), "PNG", compress_level=1)
        return file.getvalue()

    def hierarchy(self):
        root = ElementTree.Element("hierarchy", rotation="0")
        frame = ElementTree.SubElement(
            root, "node", {"class": "android.widget.FrameLayout", "bounds": "[0,0][{},{}]".format(*self.size)}
        )
        for view in self.views:
            states = {
                "checkable": view.checked is not None,
                "checked": view.checked,
                "clickable": view.kind != "TextView",
                "enabled": True,
                "focused": view is self.focused,
                "password": view.password,
            }
            attributes = {
                "class": f"android.widget.{view.kind}",
                "text": self.shown(view) or view.hint,
                "hint": view.hint,
                "bounds": "[{},{}][{},{}]".format(*view.box),
            }
            if view.in_hierarchy:
                ElementTree.SubElement(
                    frame, "node", attributes | {name: json.dumps(bool(on)) for name, on in states.items()}
                )
        return ElementTree.tostring(root, "UTF-8", xml_declaration=True)


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        phones, serial = self.server.phones, None
        while length := self.rfile.read(4):
            if length == b"tool":
                serial, *words = self.rfile.read().decode().split("\0")
                return self.wfile.write(phones[serial].run(*words))
            service = self.rfile.read(int(length, 16)).decode()
            if service == "host:version":
                return self.block(b"OKAY", "0029")
            if service.startswith("host:devices"):
                return self.block(b"OKAY", "".join(f"{name}\t{phone.state}\n" for name, phone in phones.items()))
            if service.startswith("shell:"):
                return self.wfile.write(b"OKAY" + self.server.shell(serial, service.removeprefix("shell:")))
            if (serial := service.removeprefix("host:tport:serial:")) not in phones:
                return self.block(b"FAIL", f"device '{serial}' not found")
            self.wfile.write(b"OKAY" + bytes(8))
        return None

    def block(self, status, text):
        self.wfile.write(status + b"%04x" % len(text) + text.encode())


class AdbServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, folder, **phones):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.phones = Path(folder), phones
        for tool in TOOLS:
            (self.folder / tool).write_text(FORWARD.format(python=sys.executable, port=self.server_address[1]))
            (self.folder / tool).chmod(0o700)

    def shell(self, serial, command):
        command = command.replace("/data/local/tmp/", f"{self.folder}/{serial}-")
        environment = {"PATH": f"{self.folder}:/usr/bin:/bin", "SERIAL": serial}
        return subprocess.run(
            ["sh", "-c", command], env=environment, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ).stdout


@contextlib.contextmanager
def adb_server(**phones):
    with tempfile.TemporaryDirectory() as folder, AdbServer(folder, **phones) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
