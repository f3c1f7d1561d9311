"""The operator for screens with no DOM: a desktop, a VNC server, an Android device."""
