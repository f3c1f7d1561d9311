"""X11's numbers for keys and buttons, which VNC uses too."""

BUTTONS = {"left": 1, "middle": 2, "right": 3}
WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7}
KEYSYMS = {
    "Space": 0x20, "Backspace": 0xFF08, "Tab": 0xFF09, "Enter": 0xFF0D, "Pause": 0xFF13, "ScrollLock": 0xFF14,
    "Escape": 0xFF1B, "Home": 0xFF50, "ArrowLeft": 0xFF51, "ArrowUp": 0xFF52, "ArrowRight": 0xFF53,
    "ArrowDown": 0xFF54, "PageUp": 0xFF55, "PageDown": 0xFF56, "End": 0xFF57, "PrintScreen": 0xFF61, "Insert": 0xFF63,
    "ContextMenu": 0xFF67, "Shift": 0xFFE1, "ShiftRight": 0xFFE2, "Control": 0xFFE3, "ControlRight": 0xFFE4,
    "CapsLock": 0xFFE5, "Alt": 0xFFE9, "AltRight": 0xFFEA, "Super": 0xFFEB, "MetaRight": 0xFFEC, "Delete": 0xFFFF,
    "BrowserBack": 0x1008FF26, "BrowserForward": 0x1008FF27,
    **{f"F{number}": 0xFFBD + number for number in range(1, 13)},
}  # fmt: skip
_UNICODE = 0x01000000


def keysym_of(name: str) -> int:
    """Of a key's name, or of one character."""
    if name in KEYSYMS:
        return KEYSYMS[name]
    return ord(name) if ord(name) < 0x100 else _UNICODE + ord(name)
