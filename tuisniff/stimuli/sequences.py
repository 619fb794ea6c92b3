"""Words as sequences of symbols, and the stream that plays them in random order.

They are the input of a network that learns sequences. It is shown one symbol at each step, as `BITS` booleans
of which `ON_BITS` are on. A gap is the blank between two words, and a place is a `StreamCursor`.
`uniforms(seed, step, count, width, channel)` gives `width` numbers in [0, 1) for each of `count` steps, and
they depend only on the seed, the channel and the step's number.
"""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.randomness import uniforms

# Shared beginnings, middles and ends, and one word backwards: no single symbol names its sequence.
WORDS = ("abcdefgh", "abcdijkl", "mnopqrst", "uvopqwxy", "hgfedcba", "0123ijkl")
GAP = " "
BITS = 300
ON_BITS = 20
GAPS = (1, 5)  # the fewest and most blank steps between two words
MAX_WORDS = 20_000
MAX_LETTERS = 64

_ORDER, _NOISE, _PLAY = range(3)  # channels of the random stream
_FIRST_SYMBOL = 16  # each symbol has a channel too


def encode(symbols: str, seed: int, drawn: Mapping[str, np.ndarray] | None = None) -> np.ndarray:
    """Return the symbols' bits, as (symbols, BITS) booleans. Those that a user has `drawn` are used as given.

    Otherwise a gap has no bits on, and any other symbol's depend only on it and the seed.
    """
    rows = [drawn[symbol] if drawn and symbol in drawn else _bits(symbol, seed) for symbol in symbols]
    return np.array(rows, bool).reshape(-1, BITS)


@lru_cache(4096)
def _bits(symbol: str, seed: int) -> np.ndarray:
    """Return a symbol's code: `ON_BITS` bits chosen at random are on, or none for a gap."""
    bits = np.zeros(BITS, bool)
    if symbol != GAP:
        shuffled = uniforms(seed, step=0, count=1, width=BITS, channel=_FIRST_SYMBOL + ord(symbol))[
            0
        ].argsort()
        bits[shuffled[:ON_BITS]] = True
    return bits


def scatter(bits: np.ndarray, level: float, seed: int, step: int) -> np.ndarray:
    """Add noise to a batch from `step` on: with probability `level`, each on-bit moves to an off one.

    `bits` is (steps, BITS).
    """
    if not level:
        return bits
    draws = uniforms(seed, step, len(bits), width=bits.shape[1], channel=_NOISE)
    turning_off = bits & (draws < level)
    # As many off-bits turn on, and they are those with the lowest draws.
    ranks = np.where(bits, np.inf, draws).argsort(kind="stable").argsort()
    turning_on = ranks < turning_off.sum(axis=1, keepdims=True)
    return (bits & ~turning_off) | turning_on


@dataclass(frozen=True)
class StreamCursor:
    """Where a stream is. It describes the symbol last shown, so showing that again does not change it."""

    showing: int = 0  # how many words have begun; this picks the random numbers for the next
    word: int = 0  # an index in the stream's `words`
    position: int = -1  # in steps since the word began; past its last symbol, in the gap after it
    end: int = -1  # the last position, gap included


@dataclass(frozen=True)
class Stream:
    """`words` in random order, with `gaps` blank steps between them."""

    words: Sequence[str] = WORDS
    seed: int = 0
    gaps: tuple[int, int] = GAPS
    use_first: int | None = None  # if it is set, random words come only from the first so many
    dwell: int = 1  # the steps that each symbol stays

    def symbol(self, place: StreamCursor) -> str:
        """Return the symbol at `place`. A place in a word that is no longer in use counts as a gap."""
        if not 0 <= place.word < len(self.words):
            return GAP
        word = self.words[place.word]
        index = place.position // self.dwell
        return word[index] if 0 <= index < len(word) else GAP

    def jump(self, place: StreamCursor, word: int | None = None, position: int = 0) -> StreamCursor:
        """Return the place at `position` in `word`, or in a random word, with no gap before it."""
        word_draw, gap_draw = uniforms(self.seed, place.showing, count=1, width=2, channel=_ORDER)[0]
        if word is None:
            word = int(word_draw * (self.use_first or len(self.words)))
        length = len(self.words[word]) * self.dwell
        fewest, most = self.gaps
        gap = fewest + int(gap_draw * (most - fewest + 1))
        end = length - 1 + gap
        return StreamCursor(place.showing + 1, word, min(position, length - 1), end)

    def play(self, place: StreamCursor, count: int) -> list[StreamCursor]:
        """Return the `count` places after `place`."""
        places = []
        for _ in range(count):
            if place.position < place.end:
                place = StreamCursor(place.showing, place.word, place.position + 1, place.end)
            else:
                place = self.jump(place)
            places.append(place)
        return places

    def text(self, places: Sequence[StreamCursor]) -> str:
        """Return the symbols at these places as one string."""
        return "".join(map(self.symbol, places))

    def surprise(self, place: StreamCursor, step: int) -> str:
        """Return a known symbol that follows the one at `place` in no word, or failing that a `?`."""
        current = self.symbol(place)
        known = set("".join(self.words[: self.use_first])) - {current}
        unexpected = sorted(symbol for symbol in known if not self._ever_follows(current, symbol))
        if not unexpected:
            return "?"
        draw = uniforms(self.seed, step, count=1, width=1, channel=_PLAY).item()
        return unexpected[int(draw * len(unexpected))]

    def _ever_follows(self, first: str, second: str) -> bool:
        """Whether `second` comes just after `first` in some word. Each word comes after a gap."""
        return any(first + second in GAP + word for word in self.words)


def split_words(text: str, kept: Container[str] = ()) -> tuple[str, ...]:
    """Return the distinct words of `text` in order, in lower case and without the punctuation around them.

    Symbols in `kept` stay as they are.
    """
    words: dict[str, None] = {}
    text = _lower_case(unicodedata.normalize("NFC", text), kept)
    for token in re.finditer(r"[^\s,;]+", text):
        word = _strip_punctuation(token[0], kept)
        if not word.isprintable():
            raise UserError("the words hold control characters; use plain text, saved as UTF-8")
        if len(word) > MAX_LETTERS:
            raise UserError(f"{word[:20]!r}... has over {MAX_LETTERS} letters; put spaces between the words")
        if len(word) > 1:  # one letter is no sequence
            words[word] = None
        if len(words) > MAX_WORDS:
            raise UserError(f"there are over {MAX_WORDS:,} different words; use a shorter text")
    if not words:
        raise UserError("there is no word of two letters or more; write some, with spaces between them")
    return tuple(words)


def _lower_case(text: str, kept: Container[str]) -> str:
    if not kept:
        return text.lower()
    return "".join(symbol if symbol in kept else symbol.lower() for symbol in text)


def _strip_punctuation(token: str, kept: Container[str]) -> str:
    """Remove punctuation and control characters from both ends, unless they are `kept`."""
    unwanted = [symbol for symbol in token if unicodedata.category(symbol).startswith(("P", "C"))]
    return token.strip("".join({symbol for symbol in unwanted if symbol not in kept}))
