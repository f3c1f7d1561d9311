"""An X client that shows red squares one after another, and lists its input when a byte comes on stdin."""

import json
import os
import select
import sys
import time

from Xlib import X
from Xlib.display import Display

options, display = json.loads(sys.argv[1]), Display()
screen, squares = display.screen(), [tuple(each) for each in options.get("squares", [])]
events = X.ButtonPressMask | X.ButtonReleaseMask | X.KeyPressMask | X.KeyReleaseMask | X.ExposureMask
window = screen.root.create_window(
    0,
    0,
    screen.width_in_pixels,
    screen.height_in_pixels,
    0,
    screen.root_depth,
    background_pixel=0xFFFFFF,
    event_mask=events,
)
window.set_wm_class("board", "Board")
window.map()
pen, side, started = window.create_gc(), options.get("side", 12), time.monotonic()
NAMES = {X.ButtonPress: "down", X.ButtonRelease: "up", X.KeyPress: "key", X.KeyRelease: "key up"}


def fill(colour, *box):
    pen.change(foreground=colour)
    window.fill_rectangle(pen, *box)


def draw():
    seconds = time.monotonic() - started
    if squares:
        fill(0xFF0000, *squares[0], side, side)
    if options.get("restless"):  # a caret, and a clock's last digit
        fill(0xFFFFFF * (int(seconds * 2) % 2), 300, 300, 1, 18)
        fill(0x202020 * (int(seconds) % 2 * 4), 600, 8, 9, 12)
    display.sync()


while display.next_event().type != X.Expose:
    pass
window.set_input_focus(X.RevertToParent, X.CurrentTime)
draw()
had, is_asked = [], False
while True:
    display.sync()
    while display.pending_events():
        if (event := display.next_event()).type in NAMES:
            had.append([NAMES[event.type], event.detail, event.root_x, event.root_y])
        if (
            event.type == X.ButtonPress
            and squares
            and all(0 <= at - start < side for at, start in zip((event.root_x, event.root_y), squares[0], strict=True))
        ):
            fill(0xFFFFFF, *squares.pop(0), side, side)
    draw()
    if is_asked:
        print(json.dumps(had), flush=True)
    ready, _, _ = select.select([display, 0], [], [], 0 if display.pending_events() else 0.05)
    is_asked = 0 in ready and os.read(0, 1)
