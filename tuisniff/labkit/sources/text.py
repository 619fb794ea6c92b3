"""A source that plays a running text in order, a symbol at each step.

An input is a symbol: a number that indexes the `alphabet`, where 0 is the space. With `spaces` off, the
spaces are left out of `symbols`, and only `starts` knows where they were. A page is `PAGE` symbols of the
text with its spaces, and the stream goes round the first `use_first` pages. The tape records the recent
symbols, for display. A verb is a method that a user's command may call.
"""

from dataclasses import replace
from functools import lru_cache
from math import ceil
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, frozen, shifted
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source
from tuisniff.labkit.sources import sequence_data
from tuisniff.labkit.sources.words import RECENT, WordSource
from tuisniff.stimuli import texts
from tuisniff.stimuli.randomness import uniforms
from tuisniff.stimuli.sequences import BITS, GAP, ON_BITS
from tuisniff.stimuli.texts import SPACE

PAGE = 1000
_NOISE, _PAGE, _CODES = range(3)  # channels of the random stream


class TextSource(Source):
    """Noise is the share of the symbols that are replaced by others."""

    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", texts.MAX_SYMBOLS, "How many pages of 1,000 symbols are read", 1),
        replace(sequence_data.READING, default="text", formerly=None),
        replace(sequence_data.SPACES, formerly=None),
    )
    STATE = ("place", "symbol")  # the index in `symbols` of the next to be read, and the last that was shown
    DISPLAY_STATE = ("tape",)

    largest_batch = RECENT

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        sequence_data.require_reading(data, settings)
        self.alphabet = (GAP, *data["alphabet"].split(GAP))
        spelled = data["symbols"]
        self._require_spelling(spelled)
        is_space = spelled == SPACE
        is_shown = np.ones_like(is_space) if settings["spaces"] else ~is_space
        self.symbols = spelled if settings["spaces"] else spelled[is_shown]
        self.starts = np.roll(is_space, 1)[is_shown]  # whether each begins a word
        self.has_words = np.count_nonzero(is_space) > 1
        shown_by_page = [np.count_nonzero(is_shown[at : at + PAGE]) for at in range(0, len(spelled), PAGE)]
        self._page_starts = np.cumsum([0, *shown_by_page])

        self.place = 0
        self.symbol = int(self.symbols[0])
        self.tape = np.zeros(RECENT, np.uint16)
        self.streamed = np.zeros(0, int)  # the places of the last batch's symbols, if they were the text's

    def _require_spelling(self, spelled: np.ndarray) -> None:
        """Refuse a save whose symbols no text could have given."""
        is_row = spelled.dtype == np.uint16 and spelled.ndim == 1 and len(spelled) > 2
        fits = is_row and spelled.max() < len(self.alphabet) <= texts.MAX_ALPHABET
        if not fits or spelled[0] == SPACE or not all(self.alphabet):
            raise UserError("the text and its symbols do not fit together")

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        return sequence_data.read(path, size)

    @classmethod
    def library(cls) -> list[Path]:
        return sequence_data.library()

    @classmethod
    def count(cls, data: State) -> int:
        """Return the number of pages. The space at the very end begins none."""
        return ceil((len(data["symbols"]) - 1) / PAGE)

    @property
    def length(self) -> int:
        """The steps in one pass through the pages in use."""
        pages = self.settings["use_first"]
        return len(self.symbols) if pages == self.stimulus_count else int(self._page_starts[pages])

    @property
    def steps_left(self) -> int:
        return max(self.length - self.place, 0)

    @property
    def page(self) -> int:
        """The index of the page that is being read."""
        return min(int(self._page_starts.searchsorted(self.place, "right")), self.stimulus_count) - 1

    @property
    def has_tokens(self) -> bool:
        return self.settings["reading"] == "tokens"

    def encode(self, typed: str) -> np.ndarray:
        """Return the symbols of something typed, as the learner would be shown them."""
        names = texts.split_tokens(typed) if self.has_tokens else list(texts.plain(typed))
        numbers = {name.lower(): number for number, name in enumerate(self.alphabet)}
        numbers |= {name: number for number, name in enumerate(self.alphabet)}
        unknown = [name for name in names if name not in numbers and name.lower() not in numbers]
        if unknown:
            raise UserError(f"this text has no “{unknown[0]:.20}”")
        symbols = np.array([numbers.get(name) or numbers[name.lower()] for name in names], np.int64)
        return symbols if self.settings["spaces"] else symbols[symbols != SPACE]

    # Each symbol also has bits, for a memory that is an HTM and for the drawing pad.

    @property
    def codes(self) -> np.ndarray:
        """The bits of each symbol, as (symbols, `BITS`). The space has some too, since it is no gap here."""
        return codes_for(len(self.alphabet), self.seed)

    @property
    def seen(self) -> np.ndarray:
        """The bits of the last symbol."""
        return self.codes[self.symbol]

    @property
    def pad(self) -> np.ndarray:
        return np.where(WordSource.picture(self.seen), 1, -1).astype(np.float32)

    def symbol_like(self, picture: np.ndarray) -> int:
        """Return the symbol that has the most bits in common with a drawing. It is never the space."""
        return 1 + int(self.codes[1:, WordSource.bits(picture)].sum(axis=1).argmax())

    # Steps

    def stream(self, step: int, count: int) -> np.ndarray:
        """Show the next `count` symbols. After the last comes the first again."""
        first = self.place if self.steps_left else 0
        places = (first + np.arange(count)) % self.length
        self.place = int(places[-1]) + 1
        symbols = self._present(step, self.symbols[places])
        self.streamed = places
        return symbols

    def linger(self, step: int) -> np.ndarray:
        """Show the last symbol again."""
        return self._present(step, np.array([self.symbol]))

    def random(self, step: int) -> np.ndarray:
        """Go on from the top of a random page."""
        draw = uniforms(self.seed, step, count=1, width=1, channel=_PAGE).item()
        self.place = int(self._page_starts[int(draw * self.settings["use_first"])])
        return self.stream(step, 1)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Show the symbol that is most like a drawing, without moving on in the text."""
        return self._present(step, np.array([self.symbol_like(picture)]))

    def _present(self, step: int, symbols: np.ndarray) -> np.ndarray:
        """Add noise to some symbols, put them on the tape, and return them."""
        if self.settings["noise"]:
            chances, choices = uniforms(self.seed, step, len(symbols), width=2, channel=_NOISE).T
            others = 1 + (choices.astype(float) * (len(self.alphabet) - 1)).astype(int)
            symbols = np.where(chances < self.settings["noise"] / 100, others, symbols)
        self.symbol = int(symbols[-1])
        self.tape = shifted(self.tape, symbols)
        self.streamed = self.streamed[:0]
        return symbols

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Turn to page `number`, from 1, or else to the page `by` after the present one."""
        pages = self.settings["use_first"]
        page = picked(self.page, by, number, among=pages, noun="page")
        self.place = int(self._page_starts[page])
        return f"Page {page + 1:,} of {pages:,} comes next"

    def ranges(self) -> Ranges:
        symbols = (0, len(self.alphabet) - 1)
        return {"stimuli.place": (0, len(self.symbols)), "stimuli.symbol": symbols, "notes.tape": symbols}


@lru_cache(4)
def codes_for(symbols: int, seed: int) -> np.ndarray:
    """Return `ON_BITS` bits, chosen at random, for each of so many symbols."""
    draws = uniforms(seed, step=0, count=symbols, width=BITS, channel=_CODES)
    codes = np.zeros(draws.shape, bool)
    np.put_along_axis(codes, draws.argpartition(ON_BITS)[:, :ON_BITS], True, axis=1)
    return frozen(codes)
