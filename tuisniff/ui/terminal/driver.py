"""Textual's driver for Unix, made to survive what terminals send, and to leave them as they were.

A mode is a terminal feature, such as mouse reports or the alternate screen, that an escape sequence switches
on or off. `KeyReader` turns the bytes that the terminal sends into Textual's events.
"""

import os
import re
import select
import signal
import termios
import tty
from contextlib import suppress
from time import monotonic

from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key, MouseDown

from tuisniff.ui.terminal.keys import SEQUENCE_SECONDS, KeyReader

MODE = re.compile(r"\x1b\[\?(\d+)[hl]")
PIXEL_MOUSE_OFF = "\x1b[?1016l"  # Textual turns it on, and never off
ALTERNATE_SCREEN_OFF = "\x1b[?1049l"
CLEAR = "\x1b[0m\x1b[H\x1b[J"


class TolerantDriver(LinuxDriver):
    """Reads input with `KeyReader`, and remembers the terminal's modes so that it can restore them."""

    typed = False  # set as a key is read, which is several turns of the event loop before it acts

    def start_application_mode(self) -> None:
        """Set the terminal up as Textual does, turn off output processing, and keep those settings."""
        self._switches: dict[str, str] = {}  # the last that was sent for each mode, oldest first
        super().start_application_mode()
        self._raw = termios.tcgetattr(self.fileno)
        if not self._raw[tty.LFLAG] & termios.ICANON:  # Textual gives up while it is in the background
            self._raw[tty.OFLAG] &= ~termios.OPOST  # frames have no newlines for the kernel to look for
            termios.tcsetattr(self.fileno, termios.TCSANOW, self._raw)

    def write(self, data: str) -> None:
        """Send text to the terminal, and note any mode that it switches."""
        if mode := MODE.fullmatch(data):
            self._switches.pop(mode[1], None)
            self._switches[mode[1]] = data
        # With no alternate screen, as in GNU screen and mosh, the picture would stay.
        super().write(CLEAR + data if data == ALTERNATE_SCREEN_OFF else data)

    def reclaim(self) -> None:
        """Restore our settings and modes, and ask for a redraw.

        It is for after a stop that gave no warning, since when a shell may have changed the terminal.
        """
        termios.tcsetattr(self.fileno, termios.TCSANOW, self._raw)  # in the background, this waits for `fg`
        self.write(ALTERNATE_SCREEN_OFF + "".join(self._switches.values()))
        signal.raise_signal(signal.SIGWINCH)

    def stop_application_mode(self) -> None:
        """Stop reading input, turn off pixel mouse reports, and let Textual restore the terminal."""
        self.disable_input()  # first, since a late report from the terminal would turn modes on again
        self.write(PIXEL_MOUSE_OFF)
        super().stop_application_mode()

    def run_input_thread(self) -> None:
        """Turn input into events until the app exits. If the input ends, raise SIGHUP."""
        reader = KeyReader()
        while not self.exit_event.is_set():
            data = b""
            if select.select([self.fileno], [], [], SEQUENCE_SECONDS)[0]:
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:  # the link has dropped, whether or not anyone passes on the signal
                    os.kill(os.getpid(), signal.SIGHUP)
                    return
            for event in reader.read(data, monotonic()):
                if isinstance(event, Key | MouseDown):
                    self.typed = True
                self.process_message(event)


def has_job_control() -> bool:
    """Return whether a shell could bring the program back once stopped. Under `ssh -t`, none could."""
    return os.getpgrp() != os.getsid(0)


def stop_job() -> None:
    """Stop as Ctrl+Z stops any program, wrappers and all, and return once in the foreground again."""
    # With the work saved and the terminal restored, `kill` and a hang-up need no handling meanwhile.
    numbers = signal.SIGTSTP, signal.SIGCONT, signal.SIGTERM, signal.SIGHUP
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in numbers}
    try:
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        termios.tcdrain(0)  # after `bg`, this stops the job again until `fg`
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
