"""Turns what a terminal sends into events, and tells Escape from Alt, which begin with the same byte.

Textual's parser reads the rest. Left to itself it takes some Alt keys for their plain characters.
"""

import re
from codecs import getincrementaldecoder
from collections.abc import Iterator

from textual.events import Key
from textual.message import Message

from tuisniff.ui.terminal.internals import XTermParser

ESC = "\x1b"
ALT_SECONDS = 0.02  # a terminal sends Alt and its key at once, and no finger follows Escape so soon
SEQUENCE_SECONDS = 0.1  # how long to wait for the rest of a sequence

LEGACY_MOUSE = re.compile(rb"\x1b\[M[\x00-\xff]{3}")  # its bytes are not text, and Textual does not read it
UNFINISHED = re.compile(r"\x1b[\[O]?\Z")
SEQUENCE = re.compile(r"[\[O][^\x1b]")  # what follows Escape in a control sequence
ESCAPE_OR_ALT = re.compile(
    r"\x1b(?:\x1b[\[O](?P<arrow>[A-D]|3~)"
    r"|\[(?P<code>\d{2,3});(?:3|4|67|68|131|132|195|196);(?P<text>\d{2,3})u"  # Alt in kitty's protocol
    rf"|(?!{SEQUENCE.pattern})(?P<character>[^\x1b\x03])?)"  # Ctrl+C is always itself
)
ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left", "3~": "delete"}
NAMES = {"\x7f": "backspace", "\b": "backspace", "\r": "enter", "\t": "tab", " ": "space"}


class KeyReader:
    """Parses input as it arrives. It holds back an Escape until it is clear what that begins."""

    def __init__(self) -> None:
        self._parser = XTermParser()
        self._decode = getincrementaldecoder("utf-8")("ignore").decode
        self._held = ""  # the end of the input, if it may be the start of a sequence
        self._held_since = 0.0

    def read(self, data: bytes, now: float) -> Iterator[Message]:
        """Yield the events in `data`, which arrived at the time `now`, in seconds.

        Call it with empty data too, since only a silence shows that Escape was pressed alone.
        """
        text = self._decode(LEGACY_MOUSE.sub(b"", data))
        if self._held_stands_alone(text, now):
            yield from self._events(self._held)
            self._held = ""
        if text:
            text = self._held + text
            unfinished = UNFINISHED.search(text)
            end = unfinished.start() if unfinished else len(text)
            self._held = text[end:]
            self._held_since = now
            yield from self._events(text[:end])
        yield from self._parser.tick()

    def _held_stands_alone(self, text: str, now: float) -> bool:
        """Return whether what is held back is complete as it is, and is not continued by `text`."""
        waited = now - self._held_since
        if not text:
            return waited >= SEQUENCE_SECONDS
        return waited > ALT_SECONDS and self._held == ESC and not SEQUENCE.match(text)

    def _events(self, text: str) -> Iterator[Message]:
        """Yield the Escape and Alt keys in `text`, and whatever Textual's parser makes of the rest."""
        done = 0
        for match in ESCAPE_OR_ALT.finditer(text):
            if key := _key(match):
                yield from self._parse(text[done : match.start()])
                yield key
                done = match.end()
        yield from self._parse(text[done:])

    def _parse(self, text: str) -> Iterator[Message]:
        """Yield the events that Textual's parser finds in `text`."""
        if text:  # the parser takes an empty string for the end of its input
            yield from self._parser.feed(text)


def _key(match: re.Match[str]) -> Key | None:
    """Return the key for a match of `ESCAPE_OR_ALT`, or None to leave it to Textual's parser."""
    if match["arrow"]:
        return Key(f"alt+{ARROWS[match['arrow']]}", None)
    if match["code"]:  # a Mac's Option key may have typed another character, such as `[`, which is kept
        typed = chr(int(match["text"]))
        return Key(f"alt+{typed}", None) if typed.lower() == chr(int(match["code"])) else None
    if character := match["character"]:
        return Key(f"alt+{NAMES.get(character, character)}", None)
    return Key("escape", ESC)
