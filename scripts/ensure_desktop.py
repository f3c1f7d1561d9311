"""Installs what the field tests need of Debian: X servers, a window manager, some programs and Firefox."""

import os
import shutil
import subprocess

PACKAGES = {
    "Xvfb": "xvfb",
    "Xtigervnc": "tigervnc-standalone-server",
    "tigervncpasswd": "tigervnc-tools",
    "xrandr": "x11-xserver-utils",
    "xdotool": "xdotool",
    "openbox": "openbox",
    "mousepad": "mousepad",
    "featherpad": "featherpad",
    "wish": "tk",
    "xterm": "xterm",
    "zenity": "zenity",
    "galculator": "galculator",
    "pcmanfm": "pcmanfm",
    "nedit": "nedit",
    "firefox-esr": "firefox-esr",
}

if missing := [package for program, package in PACKAGES.items() if not shutil.which(program)]:
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    subprocess.run([*apt, "update", "-qq"], check=False)
    subprocess.run(
        [*apt, "install", "-y", "-qq", "fonts-dejavu-core", *missing],
        env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
        check=True,
    )
