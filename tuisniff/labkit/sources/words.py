"""A source that spells out words, a symbol at each step.

A source chooses the inputs that a learner is shown. The stream is the first `use_first` words in random
order, with gaps of blank steps between them, and a `StreamCursor` is a place in it. A cued word has been
chosen to come next. The tape records the recent symbols, for display. The public methods that take a `step`
return a batch of noisy inputs, (count, `BITS`). A verb is a method that a user's command may call, and it
returns a message to show.
"""

import sys
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, frozen, shifted
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source
from tuisniff.labkit.sources import sequence_data
from tuisniff.stimuli import sequences
from tuisniff.stimuli.sequences import BITS, GAP, GAPS, MAX_WORDS, WORDS, Stream, StreamCursor, split_words

RECENT = 256  # steps that the tape holds
GRID_WIDTH = 20  # input bits in a row of the drawing pad
DRAWING = "✎"  # the symbol of a drawing that has no name
NO_WORD = -1  # in place of a word's index: a gap, a surprise or a drawing


class WordSource(Source):
    """An input is the bits that encode one symbol.

    In its data, `drawn` has a symbol for each row of `drawings`.
    """

    PARAMETERS = Parameters(
        NOISE,
        Parameter("use_first", len(WORDS), "How many words the stream is drawn from", 1),
        Parameter("longest_gap", GAPS[1], "Most blank steps between words; 0 runs them together", 0, 20),
        Parameter("dwell", 1, "Steps that each symbol stays in view", 1, 8),
        sequence_data.READING,
        sequence_data.SPACES,
    )
    # The attributes that are saved. `clean` is the present symbol's bits, and `seen` is those with noise.
    STATE = ("clean", "seen", "holding", "place", "symbol", "word")
    DISPLAY_STATE = ("tape", "tape_words")  # also saved, but they do not affect learning

    largest_batch = RECENT

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        sequence_data.require_reading(data, settings)
        self.prepare()
        self.holding = False  # whether the stream repeats the input in view
        self._move_to(StreamCursor())
        self._cue(0)
        # The code point and the word of each recent step.
        self.tape = np.full(RECENT, ord(GAP), np.uint32)
        self.tape_words = np.full(RECENT, NO_WORD, np.int16)

    def prepare(self) -> None:
        """Rebuild the words, the drawn symbols and the stream's order from the data and the settings."""
        longest = self.settings["longest_gap"] if self.settings["spaces"] else 0
        in_use = self.settings["use_first"]
        self.words: list[str] = self.data["words"].split(GAP)
        self.drawn = dict(zip(self.data["drawn"], self.data["drawings"], strict=True))
        gaps = min(GAPS[0], longest), longest
        self.order = Stream(self.words, self.seed, gaps, in_use, self.settings["dwell"])

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        return sequence_data.read(path, size)

    @classmethod
    def library(cls) -> list[Path]:
        return sequence_data.library()

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        """Return `PARAMETERS`. All the words of a user's text are in use at first."""
        parameters = super().parameters_for(data)
        if "text" not in data:
            return parameters
        return Parameters(*parameters, replace(parameters["use_first"], default=cls.count(data)))

    @classmethod
    def count(cls, data: State) -> int:
        """Return the number of words, which the data holds as one string with `GAP` between them."""
        return data["words"].count(GAP) + 1

    def encode(self, symbols: str) -> np.ndarray:
        """Return a row of input bits for each symbol."""
        return sequences.encode(symbols, self.seed, self.drawn)

    @staticmethod
    def picture(bits: np.ndarray) -> np.ndarray:
        """Fold input bits into rows, as they are drawn."""
        return bits.reshape(-1, GRID_WIDTH)

    @staticmethod
    def bits(picture: np.ndarray) -> np.ndarray:
        """Return the input that a drawing stands for: grey or darker is on."""
        return picture.ravel() >= 0

    @property
    def pad(self) -> np.ndarray:
        """The present symbol's bits, as a drawing for the user to start from: 1 for on, and -1 for off."""
        return np.where(self.picture(self.clean), 1, -1).astype(np.float32)

    @property
    def here(self) -> StreamCursor:
        """Where the stream is. A negative position means that the word is cued, and has not begun."""
        return StreamCursor(*self.place.tolist())

    def _move_to(self, place: StreamCursor) -> None:
        """Set `here`. It is kept as an array, so that it can be saved."""
        self.place = np.array(astuple(place), np.int64)

    def stream(self, step: int, count: int) -> np.ndarray:
        """Show the next `count` symbols or, while `holding`, the present one that many times."""
        if self.holding:
            return self.linger(step, count)
        return self._show_places(step, self.order.play(self.here, count))

    def linger(self, step: int, count: int = 1) -> np.ndarray:
        """Show the present symbol `count` more times, with new noise."""
        if self.here.position < 0 and self.word != NO_WORD:
            self._move_to(replace(self.here, position=0))  # lingering on a cued word begins it
        return self._present(step, self.symbol * count, [self.word] * count, np.tile(self.clean, (count, 1)))

    def random(self, step: int) -> np.ndarray:
        """Jump to the start of a random word."""
        return self._show_places(step, [self.order.jump(self.here)])

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Show the bits of the user's drawing, without moving on in the stream."""
        return self._present(step, DRAWING, [NO_WORD], self.bits(picture)[None])

    def surprise(self, step: int) -> np.ndarray:
        """Show a symbol that does not come next, without moving on."""
        symbol = self.order.surprise(self.here, step)
        return self._present(step, symbol, [NO_WORD], self.encode(symbol))

    def enter(self, step: int, word: int, symbol: int) -> np.ndarray:
        """Jump into a word, at the symbol with that index."""
        return self._show_places(step, [self.order.jump(self.here, word, symbol * self.order.dwell)])

    def _show_places(self, step: int, places: list[StreamCursor]) -> np.ndarray:
        """Show the symbols at some places in the stream, and move to the last."""
        symbols = self.order.text(places)
        self._move_to(places[-1])
        words = [NO_WORD if symbol == GAP else at.word for symbol, at in zip(symbols, places, strict=True)]
        return self._present(step, symbols, words, self.encode(symbols))

    def _present(self, step: int, symbols: str, words: Sequence[int], clean: np.ndarray) -> np.ndarray:
        """Add noise to some symbols' bits and return them. Put them on the tape, and the last in view."""
        seen = sequences.scatter(clean, self.settings["noise"] / 100, self.seed, step)
        self.clean = clean[-1].copy()
        self.seen = seen[-1].copy()
        self.symbol = symbols[-1]
        self.word = words[-1]
        self.tape = shifted(self.tape, [*map(ord, symbols)])
        self.tape_words = shifted(self.tape_words, words)
        return seen

    def _cue(self, word: int) -> None:
        """Make a word the next, with a blank step first if it would cut into another."""
        here = self.here
        cuts_in = self.order.symbol(here) != GAP and any(self.order.gaps)
        position = -2 if cuts_in else -1  # a word's first symbol is at position 0
        self._move_to(self.order.jump(here, word, min(here.position, position)))
        self._put_in_view(self.words[word][0], word)

    def _put_in_view(self, symbol: str, word: int) -> None:
        """Make a symbol the present one, without taking a step."""
        self.symbol = symbol
        self.word = word
        self.clean = self.encode(symbol)[0]
        self.seen = self.clean.copy()

    @verb
    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Cue word `number`, from 1, or else the word `by` places after the present one."""
        word = picked(self.here.word, by, number, among=self.stimulus_count, noun="word")
        self._cue(word)
        return f"Word {word + 1}, “{self.words[word]:.24}”, comes next: press ‹.› to step through it"

    @verb
    def hold(self) -> str:
        """Make the stream repeat the input in view, or let it move on again."""
        self.holding = not self.holding
        return "Holding this input in view; ‹H› lets go" if self.holding else "Let go: the stream moves on"

    @verb
    def add_words(self, text: str) -> str:
        """Put words right after those in use, and use them too."""
        typed = split_words(text, self.drawn)
        in_use = self.settings["use_first"]
        used = list(dict.fromkeys([*self.words[:in_use], *typed]))
        words = list(dict.fromkeys(used + self.words))
        if len(words) > MAX_WORDS:
            raise UserError(f"there may be at most {MAX_WORDS:,} words; press ‹x› to start afresh on yours")
        indices = {word: index for index, word in enumerate(words)}
        new_indices = [indices[word] for word in self.words]
        new_indices.append(NO_WORD)  # which is -1, and so finds itself here
        self.tape_words = np.array(new_indices, np.int16)[self.tape_words]
        self.data = self.data | {"words": GAP.join(words)}
        self.settings["use_first"] = len(used)
        self.prepare()
        self._cue(words.index(typed[0]))
        others = f" and {len(typed) - 1} more" if len(typed) > 1 else ""
        return f"Added “{typed[0]:.24}”{others}"

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        """Make a drawing a symbol that words can be spelled with."""
        symbol = self._symbol_for(printable(name).strip())
        drawn = self.drawn | {symbol: self.bits(self.checked(picture))}
        self.data = self.data | {"drawn": "".join(drawn), "drawings": frozen(np.array([*drawn.values()]))}
        self.prepare()
        self._put_in_view(symbol, NO_WORD)
        example = f"{symbol}un{symbol}et"
        return f"Your drawing is the symbol {symbol}. Press ‹W› and spell a word with it: {example}"

    def _symbol_for(self, name: str) -> str:
        """Return a drawing's name if that is one character, or else its initial or another free capital."""
        if len(name) == 1 and name not in ",;" + DRAWING:
            return name
        for capital in name[:1].upper() + ascii_uppercase:
            if capital in ascii_uppercase and capital not in self.drawn:
                return capital
        raise UserError("every capital stands for a drawing; give this one a name of one character")

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be.

        First raise `UserError` if the saved words, symbols or place in the stream are impossible.
        """
        if len(self.symbol) != 1 or not all(self.words) or self.data["drawings"].shape[1:] != (BITS,):
            raise UserError("the words and their symbols do not fit together")
        if not (0 <= self.here.word < self.stimulus_count and 0 <= self.here.showing < 2**58):
            raise UserError("the word in view is not among the words")
        words = (NO_WORD, self.stimulus_count - 1)
        return {"stimuli.word": words, "notes.tape_words": words, "notes.tape": (0, sys.maxunicode)}
