"""Says why the screen has stopped, when a key needs a kernel (a compiled loop) that is not ready yet."""

from tuisniff.ui.terminal.display import Display

LAST_ROW = "\x1b[9999;1H\x1b[0m\x1b[2K"  # go there, and clear it
WORDS = "Compiling, which happens only once. Keys are kept."


def say_so(display: Display) -> None:
    """Write on the last row. No frame can be painted meanwhile, since the lab may be in mid-step."""
    if display.port.connected and not display.closing:
        display.port.write(LAST_ROW + WORDS)
        display.forget()
