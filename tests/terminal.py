"""The installed program in a real pty, behind a simulated link, read through a terminal emulator."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections import deque
from math import inf
from typing import NamedTuple

import pyte

from tuisniff.ui.tab.touring import note_visit


class Link(NamedTuple):
    """What lies between the pty and the user's eyes."""

    rate: float = inf  # bytes a second
    round_trip: float = 0
    buffer: int = 2**18  # what sshd and TCP take from the pty ahead of delivery
    answers: bool = True  # whether the terminal reports its cursor when asked


LOCAL = Link()
SLOW = Link(30_000, 0.08)
ON_IN_A_SHELL = (b"7", b"25")  # the private modes for wrapping and for the cursor


class Terminal:
    """Runs the program with `arguments` and `env`, and kills it at the end of a `with`."""

    def __init__(
        self,
        *arguments,
        size=(80, 24),
        command=(sys.executable, "-m", "tuisniff"),
        cwd=None,
        link=LOCAL,
        newcomer=False,
        **env,
    ):
        if not newcomer:
            note_visit("bank")
        self.link = link
        self.output = bytearray()  # all that the link has delivered
        self._on_the_way = bytearray()
        self._delivered_at = time.monotonic()
        self._typed = deque()  # keys on their way to the program, each with when it arrives
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self._fed = 0  # how much of the output the emulator has been given
        self._master, slave = os.openpty()
        self.resize(*size)
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in ("PATH", "PYTHONPATH", "TUISNIFF_HOME")
        }
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | env,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
        self._master = None

    def send(self, keys):
        """Type keys, which reach the program after the link's delay."""
        data = keys if isinstance(keys, bytes) else keys.encode()
        self._typed.append((time.monotonic() + self.link.round_trip, data))
        self._pass_on_keys()

    def _pass_on_keys(self):
        while self._typed:
            arrival, data = self._typed[0]
            if arrival > time.monotonic():
                return
            self._typed.popleft()
            os.write(self._master, data)

    def read(self, seconds=0.02):
        """Return whatever the link delivers first, within `seconds`."""
        deadline = time.monotonic() + seconds
        while True:
            self._pass_on_keys()
            self._take_from_pty()
            now = time.monotonic()
            data = self._deliver(now)
            if data or now > deadline:
                return data

    def _take_from_pty(self):
        """Read as much as the link's buffer has room for."""
        room = self.link.buffer - len(self._on_the_way)
        readable, _, _ = select.select([self._master] if room > 0 else [], [], [], 0.002)
        if readable:
            try:
                self._on_the_way += os.read(self._master, room)
            except OSError:  # the program has ended
                time.sleep(0.002)

    def _deliver(self, now):
        """Return the bytes that the link has had time to carry, and answer any queries among them."""
        count = int(min(len(self._on_the_way), (now - self._delivered_at + 1e-9) * self.link.rate))
        if count or not self._on_the_way:
            self._delivered_at = now
        data = bytes(self._on_the_way[:count])
        del self._on_the_way[:count]
        start = max(len(self.output) - 3, 0)  # a query may have begun in the last delivery
        self.output += data
        if self.link.answers and (queries := self.output.count(b"\x1b[6n", start)):
            self.send("\x1b[1;1R" * queries)
        return data

    @property
    def text(self):
        self._stream.feed(bytes(self.output[self._fed :]))
        self._fed = len(self.output)
        return "\n".join(self.screen.display)

    def until(self, condition, patience=90):
        deadline = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < deadline, self.text
            self.read()

    def shows(self, words):
        self.until(lambda: words in self.text)

    @property
    def modes(self):
        """The private modes that are not as a shell expects them."""
        last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        return {int(mode) for mode, state in last.items() if (state == b"h") != (mode in ON_IN_A_SHELL)}

    @property
    def cooked(self):
        """Whether the pty echoes, gathers lines, and returns the cursor at a newline."""
        _, output, _, local, *_ = termios.tcgetattr(self._master)
        wanted = termios.ECHO | termios.ICANON | termios.ISIG
        return local & wanted == wanted and bool(output & termios.OPOST)

    def settle(self):
        """Read until the program has sent nothing for half a second."""
        while self.read(0.5):
            pass

    def finish(self):
        """Wait for the program to end, and return its exit status."""
        self.until(lambda: self.process.poll() is not None)
        self.read()
        return self.process.returncode
