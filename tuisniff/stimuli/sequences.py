"""Words as sequences of symbols, and the stream that plays them in random order."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.reading import open_text

# Shared beginnings, middles and ends, and one word backwards: no single symbol names its sequence.
WORDS = ("abcdefgh", "abcdijkl", "mnopqrst", "uvopqwxy", "hgfedcba", "0123ijkl")
GAP = " "
BITS = 300
ON_BITS = 20
GAPS = (1, 5)  # the fewest and most blank steps between two words
MAX_WORDS = 1000
MAX_LETTERS = 64
MAX_TEXT = 1_000_000

_ORDER, _NOISE, _PLAY = range(3)  # channels of chance
_FIRST_SYMBOL = 16  # each symbol has a channel too


def encode(symbols: str, seed: int, drawn: Mapping[str, np.ndarray] | None = None) -> np.ndarray:
    """(symbols, BITS) booleans. A gap has none; unless `drawn`, a symbol's depend on it and the seed."""
    rows = [drawn[symbol] if drawn and symbol in drawn else _bits(symbol, seed) for symbol in symbols]
    return np.array(rows, bool).reshape(-1, BITS)


@lru_cache(4096)
def _bits(symbol: str, seed: int) -> np.ndarray:
    bits = np.zeros(BITS, bool)
    bits[uniforms(seed, 0, 1, BITS, _FIRST_SYMBOL + ord(symbol))[0].argsort()[:ON_BITS]] = symbol != GAP
    return bits


def scatter(bits: np.ndarray, level: float, seed: int, step: int) -> np.ndarray:
    """Noise for a batch that starts at `step`: with chance `level`, each on-bit moves to an off one."""
    if not level:
        return bits
    chance = uniforms(seed, step, len(bits), bits.shape[1], _NOISE)
    leaving = bits & (chance < level)
    queue = np.where(bits, np.inf, chance).argsort(kind="stable").argsort()
    return bits & ~leaving | (queue < leaving.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Place:
    """Where the stream is. The numbers describe the symbol last shown, so lingering keeps the place."""

    showing: int = 0  # how many words have begun; the next is drawn from this
    word: int = 0
    position: int = -1  # in steps since the word began; past its last symbol, in the gap after it
    end: int = -1  # the last position, gap included


@dataclass(frozen=True)
class Stream:
    """`words` in random order, with `gaps` blank steps between them."""

    words: Sequence[str] = WORDS
    seed: int = 0
    gaps: tuple[int, int] = GAPS
    use_first: int | None = None  # random words are drawn from this many
    dwell: int = 1  # the steps that each symbol stays

    def symbol(self, place: Place) -> str:
        """The symbol at `place`. A place in a word that is no longer in use counts as a gap."""
        word = self.words[place.word] if 0 <= place.word < len(self.words) else ""
        return word[place.position // self.dwell] if 0 <= place.position < len(word) * self.dwell else GAP

    def jump(self, place: Place, word: int | None = None, position: int = 0) -> Place:
        """The place at `position` in `word`, or in a random word, with no gap before it."""
        which, gap = uniforms(self.seed, place.showing, 1, 2, _ORDER)[0]
        word = int(which * (self.use_first or len(self.words))) if word is None else word
        length = len(self.words[word]) * self.dwell
        (fewest, most) = self.gaps
        end = length - 1 + fewest + int(gap * (most - fewest + 1))
        return Place(place.showing + 1, word, min(position, length - 1), end)

    def play(self, place: Place, count: int) -> list[Place]:
        """The `count` places after `place`."""
        places = []
        for _ in range(count):
            onward = Place(place.showing, place.word, place.position + 1, place.end)
            place = onward if place.position < place.end else self.jump(place)
            places.append(place)
        return places

    def text(self, places: Sequence[Place]) -> str:
        return "".join(map(self.symbol, places))

    def surprise(self, place: Place, step: int) -> str:
        """A known symbol that follows the one at `place` in no word, or failing that an unknown one."""
        here = self.symbol(place)
        known = set("".join(self.words[: self.use_first])) - {here}
        unexpected = sorted(s for s in known if not any(here + s in GAP + word for word in self.words))
        unexpected = unexpected or ["?"]
        return unexpected[int(uniforms(self.seed, step, 1, 1, _PLAY).item() * len(unexpected))]


def split_words(text: str, kept: Container[str] = ()) -> tuple[str, ...]:
    """The distinct words of `text` in order, in lower case and without the punctuation around them.

    Symbols in `kept` stay as they are.
    """
    words: dict[str, None] = {}
    text = unicodedata.normalize("NFC", text)
    text = "".join(s if s in kept else s.lower() for s in text) if kept else text.lower()
    for token in re.finditer(r"[^\s,;]+", text):
        inside = [i for i, s in enumerate(token[0]) if s in kept or unicodedata.category(s)[0] not in "PC"]
        word = token[0][inside[0] : inside[-1] + 1] if inside else ""
        if not word.isprintable():
            raise UserError("the words hold control characters; use plain text, saved as UTF-8")
        if len(word) > MAX_LETTERS:
            raise UserError(f"{word[:20]!r}... has over {MAX_LETTERS} letters; put spaces between the words")
        if len(word) > 1:  # one letter is no sequence
            words[word] = None
        if len(words) > MAX_WORDS:
            raise UserError(f"there are over {MAX_WORDS} different words; use a shorter text")
    if not words:
        raise UserError("there is no word of two letters or more; write some, with spaces between them")
    return tuple(words)


def load_words(path: str | Path) -> tuple[str, ...]:
    """The words of a text file."""
    with open_text(path) as file:
        text = file.read(MAX_TEXT + 1)
        if len(text) > MAX_TEXT:
            raise UserError(f"it has over {MAX_TEXT:,} characters; use a shorter text")
        return split_words(text)
