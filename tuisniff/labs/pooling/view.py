"""The pooling lab's view of a list of words: which panes it has, and how large they are.

The lab shows words, a symbol at a time, to layers of *columns* (groups of cells). The *tape* pane has the
latest symbols over a *raster* of each layer: a plot of its columns against time. A layer's *height* counts
from 0 at the lowest, and a *unit* is a column's number among those of all layers.

The *board* is the area that the panes share, `width` by `height` terminal cells. `self.view` is the one of
`VIEWS` that the user chose with `v`, and `self.look` holds the rest of the screen's state, such as the
inspected unit and the drawing in progress.
"""

from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from tuisniff.drawing.canvas import Text
from tuisniff.drawing.colours import BLUE, DIM
from tuisniff.drawing.layout import Layout, Pane, column, row
from tuisniff.labkit.help import read_help
from tuisniff.labkit.layouts import BoardParts
from tuisniff.labkit.measure import Measure
from tuisniff.labs.pooling import maps, measures, sentences
from tuisniff.labs.pooling.base_view import THROUGH_TIME, PoolerView
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.layer_panes import paint_history
from tuisniff.labs.pooling.raster_order import pick_columns
from tuisniff.labs.pooling.word_panes import NAME_MARGIN, NAMED, paint_input, paint_similarity, paint_words

HELP = read_help(__file__)
BORDERS = 2  # the cells that a pane's frame takes, each way
BITS_WIDTH = 20  # pixels, at the smallest scale
BITS_HEIGHT = 15
FIVE_CHARTS_WIDTH = 200  # on a narrower board, five charts would have no room for their figures
MEDIUM_CHARTS_HEIGHT = 30  # the lowest boards that have charts of these sizes
TALL_CHARTS_HEIGHT = 56
NARROWEST_SIMILARITY = 19
OTHER_CURVE = 0xAF87FF  # of a measure that is neither of surprise nor of naming
THUMBNAIL_ROWS = 24
THUMBNAIL_STEPS = 36


class PoolingView(PoolerView[PoolingLab]):
    """Shows the input and the words beside the layers, both over time and as they are now."""

    SUBJECT = "One layer flickers with every letter; the next holds still for a word"
    HINT = "Press ‹space› to let it learn, then ‹-› four times to watch it slowly"
    KEPT_DRAWING_HINT = "It becomes a symbol to spell words with; sun is typed as S"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("columns", "excitation", "tape", THROUGH_TIME)

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board. On a calm one, the view of the tape has nothing else but an open tool."""
        if not self.look.calm:
            return super().arrange(parts)
        if self.view == "tape" and not parts.tool:
            return parts.learner
        leading = parts.charts[0]
        if leading.name == measures.mid_entry.title:  # alone, it has room to say what it is
            leading = replace(leading, title="Named midway")
        return super().arrange(parts.with_small_panes(leading))

    def stimuli(self) -> Layout:
        """Return the sidebar's panes: the list of words and, unless calm, the input's bits above it."""
        source = self.lab.source
        symbol = sentences.symbol_name(source.symbol)
        if source.holding:
            symbol += " held"
        # Only the first words are in use.
        in_use = f"{self.lab.settings['use_first']:,} of {source.stimulus_count:,}"
        title = "List" if "text" in source.data else ""  # which says how the user's file was read
        words = Pane("Words", partial(paint_words, lab=self.lab, look=self.look), in_use, title)
        if self.look.calm:
            return words
        bits = Pane("Input", partial(paint_input, lab=self.lab), symbol, size=self._input_height())
        return column(bits, words)

    def _input_height(self) -> int:
        """Return the rows for the input at the largest whole scale that takes about half of the sidebar."""
        other_rows = BORDERS + 2  # two lines of text go under the bits
        by_width = (self.sidebar_width - BORDERS) // BITS_WIDTH
        by_height = (self.height // 2 - other_rows) // (BITS_HEIGHT // 2)
        scale = max(min(by_width, by_height), 1)
        return ceil(BITS_HEIGHT * scale / 2) + other_rows

    def layers(self) -> Layout:
        """Return the main panes: the tape and, in some views, a map of each layer."""
        has_maps = self.view == "excitation" if self.look.calm else self.view != "tape"
        paint = partial(paint_history, lab=self.lab, look=self.look, beside_maps=has_maps)
        tape = Pane("Tape", paint, self._prediction(), weight=3)
        if not has_maps:
            return tape
        layers = [self.layer_pane(height) for height in self.heights]
        return row(tape, column(*layers, weight=2))

    def _prediction(self) -> Text:
        """Return the symbols that are expected next, if no other pane has them and they can be read."""
        in_a_word = self.lab.source.tape_words[-1] >= 0
        if not self.look.calm or self.look.fast or not in_a_word or not self.lab.expected():
            return ""
        return [("next it expects ", DIM), (" ".join(self.lab.expected()), BLUE)]

    def usual_input(self) -> np.ndarray:
        """Return the second symbol of the first word, since nothing can predict the first."""
        return self.lab.source.encode(self.lab.source.words[0][:2])[-1]

    def charted(self) -> list[Measure]:
        """Return the measures to chart, without those that cannot be taken on these words."""
        # `mid_entry` (naming a word from its middle) leads, because untrained networks name whole words too.
        charted = [
            replace(measures.mid_entry, colour=NAMED),
            replace(measures.anomaly, colour=maps.BURST),
            replace(measures.identified, colour=NAMED),
            replace(measures.stability, colour=OTHER_CURVE),
        ]
        if self.width >= FIVE_CHARTS_WIDTH:
            charted.append(replace(measures.overlap, colour=OTHER_CURVE))
        return [each for each in charted if each.name not in self.lab.meaningless]

    @property
    def chart_height(self) -> int:
        """The height of the row of charts under the layers."""
        # The similarity matrix of six words fills each of these heights evenly.
        if self.height >= TALL_CHARTS_HEIGHT:
            return 14
        if self.height >= MEDIUM_CHARTS_HEIGHT:
            return 8
        return 5

    def extra_panes(self) -> list[Pane]:
        """Return the pane that follows the charts: a matrix of how alike the top layer finds the words."""
        width = NARROWEST_SIMILARITY
        if self.height >= MEDIUM_CHARTS_HEIGHT:  # there is room to name the rows
            width = BORDERS + NAME_MARGIN + 3 * (self.chart_height - BORDERS)
        return [Pane("Similarity", partial(paint_similarity, lab=self.lab), size=width)]

    def idle_unit(self) -> int:
        """Return the top column with the most *merit*, which is the one that keeps best to one word."""
        top = self.heights[0]
        return maps.unit_of(self.lab, top, int(self.lab.merits[top].argmax()))

    def sentence(self, fast: bool) -> str:
        """Return the status line: on the last step or, if steps go too `fast` to read, on the progress."""
        return sentences.describe_progress(self.lab) if fast else sentences.describe_step(self.lab)

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: which known symbol the drawing is like."""
        return sentences.describe_drawing(self.lab, drawing)

    def thumbnail(self) -> np.ndarray:
        """Return small rasters of the layers, one above another."""
        lab = self.lab
        rasters = []
        for height in self.heights:
            shown = pick_columns(lab.ranks[height], lab.merits[height], THUMBNAIL_ROWS // len(self.heights))
            rasters.append(maps.COLUMN_COLOURS[lab.activity[-THUMBNAIL_STEPS:, height, shown].T])
        return np.vstack(rasters)
