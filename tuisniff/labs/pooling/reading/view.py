"""The pooling lab's view of running text: which panes it has, and what it says.

The *page* is the text so far, with a space wherever the upper layer changed, which is called a *cut*. The
*tape* has the latest symbols over each layer's activity. Text in ‹› is shown as a key.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BLUE, DIM, TEAL
from tuisniff.drawing.layout import Layout, Pane, column, row
from tuisniff.labkit.help import read_help
from tuisniff.labkit.layouts import BoardParts
from tuisniff.labkit.measure import Measure
from tuisniff.labs.pooling import base_view, maps
from tuisniff.labs.pooling.base_view import PROMPT_HEIGHT, THROUGH_TIME, PoolerView
from tuisniff.labs.pooling.reading import measures, panes
from tuisniff.labs.pooling.reading.lab import ReadingLab
from tuisniff.labs.pooling.reading.record import GUESSED
from tuisniff.labs.pooling.reading.words import FoundWords
from tuisniff.models.pooler import changes

HELP = read_help(__file__)
BORDERS = 2  # the cells that a pane's frame takes, each way
TAPE_SHARE = 0.36  # of the board's height
LOWEST_TAPE = 9  # rows
CRAMPED = 19  # rows of a board, less any prompt's, below which the page has no tape under it
THUMBNAIL_ROWS = 24
THUMBNAIL_STEPS = 36


class ReadingView(PoolerView[ReadingLab]):
    """Shows the page and the layers, beside the next symbol's chances and the words that have been found."""

    SUBJECT = "One layer guesses each letter of a text; the next finds its words"
    HINT = "Press ‹space› to let it read, and ‹P› to prompt it. ‹O› hides or shows the spaces"
    GUIDE = HELP.guide
    PANES = read_help(base_view.__file__).panes | HELP.panes
    VIEWS = ("page", "columns", THROUGH_TIME)

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board. A calm one's only chart has room to say what it is."""
        leading = parts.charts[0]
        if self.look.calm and leading.name == measures.boundaries.title:
            parts = parts.with_small_panes(replace(leading, title="Right cuts"))
        return super().arrange(parts)

    def stimuli(self) -> Layout:
        """Return the sidebar's panes: the words found and, unless calm, the next symbol's chances above."""
        lab = self.lab
        chances = partial(panes.paint_chances, lab=lab)
        found = FoundWords(lab.letters())
        words = partial(panes.paint_found, lab=lab, found=found, viewport=self.look.viewports["Found"])
        found_pane = Pane("Found", words, counted(len(found), "word"))
        if self.look.calm:
            return found_pane
        height = BORDERS + max(self.height // 7, 3)
        return column(Pane("Guess", chances, [(lab.settings["memory"], DIM)], size=height), found_pane)

    def layers(self) -> Layout:
        """Return the page above the tape, or else the tape beside a map of each layer."""
        tape = Pane("Tape", partial(panes.paint_tape, lab=self.lab), weight=3)
        if self.view == "columns":
            return row(tape, column(*map(self.layer_pane, self.heights), weight=2))
        page = Pane("Page", partial(panes.paint_page, lab=self.lab), [(self._how_it_is_read(), DIM)])
        height = self.height - PROMPT_HEIGHT * bool(self.look.prompt)
        if self.look.calm:  # there are no charts under them
            return page if height < CRAMPED - self.chart_height else column(replace(page, weight=2.5), tape)
        if height < CRAMPED:
            return page
        tape.size = max(round(self.height * TAPE_SHARE), LOWEST_TAPE)
        return column(page, tape)

    def _how_it_is_read(self) -> str:
        source = self.lab.source
        reading = "tokens" if source.has_tokens else "running text"
        hidden = "line ends" if source.has_tokens else "spaces"
        spaces = "" if self.lab.settings["spaces"] else f", {hidden} hidden"
        if self.lab.keeps_first_scores and self.lab.is_rereading:
            reading = "the scores are of the first reading"
        return (
            f"{source.page + 1:,} of {source.stimulus_count:,} · {reading}{spaces} · {source.data['label']}"
        )

    def usual_input(self) -> np.ndarray:
        return self.lab.source.symbols[1]

    def charted(self) -> list[Measure]:
        charted = [
            replace(measures.boundaries, colour=TEAL),
            replace(measures.next, colour=BLUE),
            replace(measures.bits, colour=maps.BURST),
        ]
        return [each for each in charted if each.name not in self.lab.meaningless]

    @property
    def chart_height(self) -> int:
        return max(self.height // 5, 5)

    def sentence(self, fast: bool) -> str:
        """Return the status line: on the last step or, if steps go too `fast` to read, on the progress."""
        lab = self.lab
        if not lab.source.steps_left:
            return f"The end: {self._scores()}. ‹space› reads it again"
        if fast and lab.keeps_first_scores:
            return f"Reading it again. The first time: {self._scores()}"
        if fast and lab.is_rereading:
            return f"It has read this before: {self._scores()}"
        if fast or not lab.age:
            return f"Lately: {self._scores()}. ‹P› prompts it"
        name = panes.shown(lab.source.alphabet[lab.source.symbol], lab.source.has_tokens)
        words = f"“{name}” came"
        if lab.record.counted and lab.record.symbols[-1] == lab.source.symbol:
            verdict = "was the guess" if lab.record.flags[-1] & GUESSED else "was not the guess"
            words = f"“{name}” {verdict}, at {2 ** -float(lab.record.surprises[-1]):.0%}"
        if lab.settings["layers"] == 1:
            return words
        has_changed = changes(lab.activity[-2, -1], lab.activity[-1:, -1])[0]
        return f"{words}; the upper layer {'begins a word' if has_changed else 'holds'}"

    def _scores(self) -> str:
        values = self.lab.meaningful_measures()
        guessed = f"{values['next']:.0%} of symbols guessed"
        return f"{guessed}, cuts score {values['boundaries']:.2f}" if "boundaries" in values else guessed

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: which symbol the drawing would be taken for."""
        source = self.lab.source
        return f"These bits are most like “{panes.shown(source.alphabet[source.symbol_like(drawing)])}”"

    def thumbnail(self) -> np.ndarray:
        """Return small rasters of the layers, one above another."""
        rows = THUMBNAIL_ROWS // len(self.heights)
        recent = self.lab.activity[-THUMBNAIL_STEPS:]
        return np.vstack([panes.raster(recent[:, height], rows) for height in self.heights])
