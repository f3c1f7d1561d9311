"""Real X servers, with real programs on them."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

from browser_agent import DesktopOperator, VNCOperator

from .browsers import eventually

BOARD = Path(__file__).with_name("board.py")


def stall(process, seconds):
    process.send_signal(signal.SIGSTOP)
    threading.Timer(seconds, process.send_signal, [signal.SIGCONT]).start()


class Desktop:
    """Xvfb, or TigerVNC, which is an X server and a VNC server in one."""

    def __init__(self, home, *, vnc=False, size=(1280, 720), password=None, managed=True):
        self.home, self.size, self.processes, self.address = Path(home), size, [], None
        self.home.mkdir(parents=True, exist_ok=True)
        (settings := self.home / ".config/glib-2.0/settings").mkdir(parents=True, exist_ok=True)
        # On a busy machine, Mousepad takes its own saving for a change from outside.
        (settings / "keyfile").write_text("[org/xfce/mousepad/preferences/file]\nmonitor-changes=false\n")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "NO_AT_BRIDGE": "1",
            "GSETTINGS_BACKEND": "keyfile",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        }
        command = ["Xvfb", "-screen", "0", "{}x{}x24".format(*size), "-noreset"]
        if vnc:
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            self.address = f"vnc://127.0.0.1:{port}"
            command = [
                "Xtigervnc",
                "-geometry",
                "{}x{}".format(*size),
                "-depth",
                "24",
                "-interface",
                "127.0.0.1",
                "-rfbport",
                str(port),
                "-SecurityTypes",
                "VncAuth" if password else "None",
            ]
        if password:
            (self.home / "passwd").write_bytes(
                subprocess.check_output(["tigervncpasswd", "-f"], input=password.encode())
            )
            command += ["-PasswordFile", str(self.home / "passwd")]
        self.server = self.start(*command, "-nolisten", "tcp", "-displayfd", "1", stdout=subprocess.PIPE)
        self.display = self.environment["DISPLAY"] = f":{int(self.server.stdout.readline())}"
        if managed:
            self.manager = self.start("openbox", "--startup", f"touch {self.home}/.managed")
            eventually((self.home / ".managed").exists)

    def start(self, *command, stdin=None, stdout=subprocess.DEVNULL):
        self.processes.append(
            subprocess.Popen(
                command,
                env=self.environment,
                cwd=self.home,
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        )
        return self.processes[-1]

    def xdotool(self, *words):
        return subprocess.run(
            ["xdotool", *map(str, words)], env=self.environment, capture_output=True, text=True, timeout=30
        ).stdout.strip()

    def open(self, program, *arguments):
        """Returns its process, once its window has the focus."""
        process = self.start(program, *map(str, arguments))
        eventually(lambda: self.xdotool("getactivewindow", "getwindowpid") == str(process.pid), 30)
        return process

    def tk(self, script):
        """Returns its process, once its window has the focus."""
        (self.home / "window.tcl").write_text(script)
        process = self.start("wish", "-encoding", "utf-8", "window.tcl", stdout=subprocess.PIPE)
        eventually(lambda: self.xdotool("getactivewindow", "getwindowname") == "window.tcl", 30)
        return process

    def board(self, **options):
        """A window that fills the screen. Returns a function that gives the events it has had."""
        board = self.start(sys.executable, BOARD, json.dumps(options), stdin=subprocess.PIPE, stdout=subprocess.PIPE)

        def events(kind):
            os.write(board.stdin.fileno(), b"?")
            return [event[1:] for event in json.loads(board.stdout.readline()) if event[0] == kind]

        events("")  # it answers once it is drawn
        return events

    def operator(self, **options):
        return (
            VNCOperator(self.address, **options) if self.address else DesktopOperator(display=self.display, **options)
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in reversed(self.processes):
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM if process is self.server else signal.SIGKILL)
                    os.killpg(process.pid, signal.SIGCONT)
            process.communicate()
