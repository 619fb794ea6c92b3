"""The pooling lab on running text: a memory guesses each symbol, and the layer above holds for each word.

The text is played once, in order. The `Record` keeps how it went, and a *cut* is a step at which the upper
layer changed. A `@verb` is a command that the user can give.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.files import atomic_write
from tuisniff.core.state import Ranges, shifted
from tuisniff.drawing.charts import counted
from tuisniff.labkit.commands import verb
from tuisniff.labkit.lab import Afresh, Job, cached_for_step
from tuisniff.labkit.sources.text import TextSource
from tuisniff.labkit.sources.words import RECENT
from tuisniff.labs.pooling.base import PROMPT, SPACES, PoolerLab
from tuisniff.labs.pooling.prompting import Written, write
from tuisniff.labs.pooling.reading.measures import MEASURES, passes
from tuisniff.labs.pooling.reading.record import WINDOW, Letters, Record
from tuisniff.models.pooler import Column
from tuisniff.models.pooler.lowest import LIKELY
from tuisniff.models.pooler.reader import Reader
from tuisniff.stimuli.texts import SPACE

UNTRAINED_STEPS = 1000
JOINT = "·"  # between the tokens of one word


class ReadingLab(PoolerLab[TextSource]):
    """Reads a text to a pooler, and records its guesses and its cuts."""

    SOURCE = TextSource
    PARAMETERS = Reader.PARAMETERS
    MEASURES = MEASURES
    DISPLAY_STATE = ("activity", "first_scores", "first_length")
    EXTRAS = (PROMPT, SPACES)
    SPEED = 300
    UNTRAINED_DELAY = 100

    learner: Reader
    sample_every = 32

    def build(self) -> None:
        self.learner = Reader(self.source.codes, seed=self.seed, **self.learner_settings)
        self.activity = np.zeros((RECENT, self.settings["layers"], self.settings["columns"]), np.uint8)
        self.record = self._new_record()
        self.first_scores = np.zeros(len(MEASURES))  # the measures at the end of the first pass
        self.first_length = 0  # of that pass, or 0 until it has ended

    def prepare(self) -> None:
        self.record.pass_length = self.source.length

    def largest_batch(self) -> int:
        """End a batch with the first pass, so that its scores can be kept."""
        left = self.source.length - self.record.read
        return min(left, super().largest_batch()) if left > 0 else super().largest_batch()

    def _new_record(self) -> Record:
        return Record(len(self.source.alphabet), len(self.source.symbols))

    def display_logs(self) -> dict[str, Any]:
        return super().display_logs() | {"notes.record": self.record}

    def learn(self, inputs: np.ndarray) -> None:
        """Learn from some symbols, and record how it went. The learner is given nothing else."""
        reading = self.learner.read(inputs)
        self.activity = shifted(self.activity, reading.columns)
        places = self.source.streamed
        if len(places):
            self.record.add(places, inputs, self.source.starts[places], reading)
        if self.record.read == self.source.length >= WINDOW:
            self.first_scores = np.array(list(MEASURES.take(self.record).values()), float)
            self.first_length = self.record.read

    @verb
    def brainwash(self) -> str:
        """Make the pooler forget all that it has learned, and clear its scores."""
        self.record.counted = 0
        self.record.read = 0
        self.first_length = 0
        return super().brainwash()

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        """Change some settings. The scores of the first reading no longer apply, so let them go."""
        outcome = super().tune(**changes)
        self.first_length = 0
        return outcome

    def cautions(self) -> list[str]:
        if not self.is_rereading:
            return []
        ended = f"the text ends after {counted(self.source.length, 'step')}"
        if self.keeps_first_scores:
            return [f"{ended}, and the scores are those of its first reading"]
        return [f"{ended} and was read again, so the scores are partly of recall"]

    @cached_for_step
    def measures(self) -> dict[str, float]:
        if not self.keeps_first_scores:
            return MEASURES.take(self.record)
        kept = dict(zip(MEASURES, self.first_scores.tolist(), strict=True))
        return kept | {passes.name: passes.function(self.record)}

    @property
    def is_rereading(self) -> bool:
        return self.record.read > self.source.length

    @property
    def keeps_first_scores(self) -> bool:
        """Whether the scores are held at those of a long text's first reading, since a second flatters."""
        return self.first_length == self.source.length

    @property
    def meaningless(self) -> tuple[str, ...]:
        return () if self.source.has_words else ("boundaries", "everywhere")

    def background_job(self, stepping: bool) -> Job | None:
        """Return the scoring of an untrained pooler, for a thread to run while the lab is running."""
        return self.untrained_levels if stepping and not self.known_untrained() else None

    def untrained(self) -> dict[str, float]:
        """Return the measures of a new pooler on the start of the text, with learning off."""
        source = self.source
        places = np.arange(min(UNTRAINED_STEPS, source.length))
        symbols = source.symbols[places]
        reading = Reader(source.codes, seed=self.seed, **self.learner_settings).read(symbols, learning=False)
        record = self._new_record()
        record.add(places, symbols, source.starts[places], reading)
        return MEASURES.take(record)

    @cached_for_step
    def letters(self) -> Letters:
        """Return the steps that the measures cover, less their spaces."""
        return self.record.letters()

    def recent_symbols(self, steps: int) -> list[str]:
        return [self.source.alphabet[symbol] for symbol in self.source.tape[RECENT - steps :]]

    def expected(self) -> list[str]:
        chances = self.learner.chances
        likely = np.flatnonzero(chances >= LIKELY)
        return [self.source.alphabet[symbol] for symbol in likely[np.argsort(-chances[likely])]]

    def candidates(self) -> tuple[Sequence[str], np.ndarray]:
        first = SPACE if self.settings["spaces"] else SPACE + 1
        return self.source.alphabet[first:], np.arange(first, len(self.source.alphabet))

    def symbol_names(self) -> Sequence[str]:
        return self.source.alphabet

    def go_on_from(self, prompt: str, count: int) -> list[Written]:
        symbols = self.source.encode(prompt)
        typed = [self.source.alphabet[symbol] for symbol in symbols]
        return write(self.learner, typed, symbols, self.candidates(), count)

    def writers(self) -> dict[str, Callable[[Path], None]]:
        return {".txt": self._write_cut_text}

    def _write_cut_text(self, path: Path) -> None:
        """Write the symbols so far, with a space wherever the upper layer began a word, and nowhere else."""
        joint = JOINT if self.source.has_tokens else ""
        names = np.array([[gap + name for name in self.source.alphabet] for gap in (joint, " ")], object)
        is_first = True
        is_cut_pending = False  # by a cut at the space that ended the last piece
        with atomic_write(path) as file:
            for symbols, cuts in self.record.everything(self.source.symbols):
                cuts[0] |= is_cut_pending
                is_cut_pending = cuts[-1] and symbols[-1] == SPACE
                letters = Letters.of(symbols, cuts, starts=cuts)
                piece = "".join(names[letters.cuts.astype(int), letters.symbols])
                file.write((piece.lstrip(" " + joint) if is_first else piece).encode())
                is_first = is_first and not piece
            file.write(b"\n")

    def ranges(self) -> Ranges:
        return {"notes.activity": (0, max(Column))}
