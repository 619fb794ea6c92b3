"""The pooler's last step: who was predicted and by what, who burst, and who held."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Span, Text
from tuisniff.drawing.charts import counted, meter
from tuisniff.drawing.colours import BLUE, BORDER, DARK, DIM, GOLD, ORANGE, PINK, TEAL, TEXT
from tuisniff.drawing.layout import Pane, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.exhibits import picture, ranking
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.maps import BURST, KINDS, layer_name, locate
from tuisniff.labs.pooling.view import named
from tuisniff.labs.pooling.why_panes import paint_cells, paint_excitation, paint_lines
from tuisniff.models.pooler import Column, Engagement, PoolerLayer
from tuisniff.models.pooler.layer import Segment
from tuisniff.models.pooler.upper import UpperLayer

BITS = np.array([DARK, TEXT], np.uint32)


def stages(step: Step[PoolingLab]) -> Iterator[Stage]:
    height, inspected = (0, None) if step.unit is None else locate(step.after, step.unit)
    lowest = Lowest(step, inspected if height == 0 else None)
    yield from (lowest.input(), lowest.predicted())
    if len(lowest.columns):
        yield from (lowest.segment(), lowest.bursting())
    yield lowest.learning()
    for above in range(1, len(step.after.learner.layers)):
        yield _holding(step, above, inspected if height == above else None)


class Lowest:
    def __init__(self, step: Step[PoolingLab], inspected: int | None) -> None:
        self.source = step.after.source
        self.old = step.before.learner.layers[0]
        self.new = step.after.learner.layers[0]
        self.was = self.old.now
        self.now = self.new.now
        self.needed = self.old.settings["predict_threshold"]
        self.columns, self.name = self.now.columns, named(chr(self.source.tape[-1]))
        self.expected = step.before.expected()
        self.primed = self.was.depolarisation >= self.needed
        # The column to follow is one of the commoner kind.
        usual = self.columns[self.now.bursting[self.columns] == (self.now.anomaly >= 0.5)]
        self.column = int(usual[0]) if len(usual) else 0
        if inspected is not None and inspected in self.columns:
            self.column = inspected

    def input(self) -> Stage:
        words = (
            f"The input was {self.name}, with {self.source.seen.sum()} of its {self.source.seen.size} bits "
            f"on. Each of the lower layer's {self.old.columns:,} columns is wired to some bits, and the "
            f"{len(self.columns)} with most of theirs on win. So the columns say what the symbol is."
        )
        if not len(self.columns):
            words = f"The input was {self.name}. Too few of its bits were on to turn on any column."
        viewport = Viewport()
        inks = dict.fromkeys(self.columns.tolist(), GOLD)
        bits = picture("Input", self.source.picture(self.source.seen).astype(int), BITS.take, reduce=np.max)
        scores = self.now.from_input + 1e-3 * (self.now.winners >= 0)  # as the ties were broken
        columns = ranking("Columns, by bits on", scores, "c{}".format, inks, viewport, "{:.0f}")
        return Stage("Input", words, row(bits, columns), viewport)

    def predicted(self) -> Stage:
        foreseen = int(self.primed[self.columns].any(axis=1).sum())
        guess = " or ".join(map(named, self.expected[:3])) or "no symbol"
        words = (
            f"A column's {self.old.cells} cells stand for its symbol in different contexts. The step "
            f"before had predicted {counted(int(self.primed.sum()), 'cell')}, expecting {guess}."
        )
        if len(self.columns):
            words += (
                f" Of the {len(self.columns)} columns that then came on, {foreseen} had a predicted cell."
            )
        shown = self.columns if len(self.columns) else self.old.predicted
        glyphs = np.where(self.primed[shown], "◆", "·")
        inks = np.where(self.primed[shown], TEAL, BORDER)
        title = "The columns that came on" if len(self.columns) else "The columns that were expected"
        return Stage(
            "Predicted", words, self._cells(title, shown, glyphs, inks, [("◆", TEAL), " predicted cell"])
        )

    def _live(self, segment: Segment) -> tuple[np.ndarray, np.ndarray]:
        """Which synapses are from cells that were on, and which are strong enough to count."""
        return self.was.states[segment.sources] > 0, segment.permanences >= self.old.settings["connected"]

    def _best_segment(self, column: int) -> tuple[int, int, np.ndarray, np.ndarray] | None:
        """The cell and number of the segment that came nearest to predicting a column, and its `_live`."""
        found = [
            (cell, number, *self._live(segment))
            for cell in range(self.old.cells)
            for number, segment in enumerate(self.old.distal_segments(column, cell))
        ]
        return max(found, key=lambda one: ((one[2] & one[3]).sum(), one[2].sum()), default=None)

    def segment(self) -> Stage:
        rows: list[list[Span]] = []
        words = (
            "A cell has segments, each linked to cells that once came just before it. It is predicted if "
            f"{self.needed} of one segment's were on. In column {self.column}, "
        )
        for column in sorted(self.columns.tolist(), key=lambda column: column != self.column):
            rows.append([(f"column {column:<5}", PINK if column == self.column else DIM)])
            if (best := self._best_segment(column)) is None:
                rows[-1].append(("no segments yet", DIM))
                outcome = "no cell had a segment yet."
            else:
                cell, number, on, strong = best
                count = int((on & strong).sum())
                enough = count >= self.needed
                rows[-1].append(
                    (f"cell {cell:<2} segment {number:<2} {count:>2}  ", TEAL if enough else TEXT)
                )
                marks = ("● ", TEAL, on & strong), ("○ ", GOLD, on & ~strong), ("· ", DIM, ~on)
                rows[-1] += [(glyph * int(which.sum()), ink) for glyph, ink, which in marks]
                outcome = f"segment {number} of cell {cell} had {count}, and so predicted it."
                if not enough:
                    outcome = f"the most that any segment had was {count}, so nothing was predicted."
            if column == self.column:
                words += outcome
        legend: Text = [("●", TEAL), " was on  ", ("○", GOLD), " on, but the link is still too weak  · off"]
        viewport = Viewport()
        shown = Pane("Each column's best segment", partial(paint_lines, rows, legend, viewport))
        return Stage("Segments", words, shown, viewport)

    def bursting(self) -> Stage:
        burst = int(self.now.bursting.sum())
        total = len(self.columns)
        words = (
            "Where a cell was predicted, only such cells fire: the symbol, in this context. Where none "
            f"was, all fire: the column bursts, in surprise. {burst} of the {total} burst"
        )
        if self.old.at_end:
            words = (
                f"The layer took the last symbol for the end of a word, and so starts afresh: all {total} "
                "columns burst"
            )
        elif not len(self.was.columns):
            words += ", since nothing can be predicted after a gap"
        on = self.now.active[self.columns]
        inks = KINDS[self.now.kinds[self.columns], None]
        legend: Text = [("●", BLUE), " fired as predicted · ", ("●", BURST), " burst"]
        cells = self._cells(
            "The same columns", self.columns, np.where(on, "●", "·"), np.where(on, inks, BORDER), legend
        )
        return Stage("Burst", words + ".", cells)

    def learning(self) -> Stage:
        old, new = (
            _links(layer, np.flatnonzero(_changed(self.old, self.new))) for layer in (self.old, self.new)
        )
        connected = self.old.settings["connected"]
        kept = old.keys() & new.keys()
        counts = {
            "grown": (len(new.keys() - old.keys()), GOLD),
            "stronger": (sum(new[link] > old[link] for link in kept), TEAL),
            "weaker": (sum(new[link] < old[link] for link in kept), ORANGE),
            "now strong enough to count": (
                sum(old.get(link, 0) < connected <= new[link] for link in new),
                BLUE,
            ),
        }
        words = (
            "One cell of each column that is on strengthens its links from the cells of the step before, or "
            "grows some. Its other links on that segment weaken, as do any that made a wrong prediction."
        )
        if old == new:
            words = "No link changed: there was nothing before to link to, or nothing left to strengthen."
        most = max(max(count for count, _ in counts.values()), 1)
        rows: list[list[Span]] = [
            [f"{name:>26} ", *meter(count / most, 30, ink), f" {count:,}"]
            for name, (count, ink) in counts.items()
        ]
        return Stage(
            "Learning", words, Pane("Links between lower cells", partial(paint_lines, rows, "", Viewport()))
        )

    def _cells(
        self, title: str, columns: np.ndarray, glyphs: np.ndarray, inks: np.ndarray, legend: Text
    ) -> Pane:
        return Pane(title, partial(paint_cells, columns, self.column, glyphs, inks, legend))


def _changed(old: PoolerLayer, new: PoolerLayer) -> np.ndarray:
    """For each cell, whether any of its synapses differs."""
    was = old.wiring.distal
    now = new.wiring.distal
    moved = (was.permanences != now.permanences) | (was.sources != now.sources)
    return moved.any(axis=(1, 2))


def _links(layer: PoolerLayer, cells: np.ndarray) -> dict[tuple[int, int, int], float]:
    """The permanence of each synapse of some cells, by its cell, its segment and its source."""
    return {
        (cell, number, source): permanence
        for cell in cells.tolist()
        for number, segment in enumerate(layer.distal_segments(*divmod(cell, layer.cells)))
        for source, permanence in zip(segment.sources.tolist(), segment.permanences.tolist(), strict=True)
    }


def _holding(step: Step[PoolingLab], height: int, inspected: int | None) -> Stage:
    layers = step.after.learner.layers
    was = step.before.learner.layers[height].now
    now = layers[height].now
    below = layers[height - 1].now
    name = layer_name(height, len(layers))
    layer = layers[height]
    assert isinstance(layer, UpperLayer)
    rule = layer.runner.kind.NAME
    held = now.columns[now.kinds[now.columns] == Column.HELD]
    words = (
        {
            Engagement.NOT: (
                "Too little below was predicted, so this layer does not take it for a known word."
            ),
            Engagement.NEWLY: (
                "Enough below was predicted, so this layer takes it for the start of a known word."
            ),
            Engagement.STILL: "Enough below was predicted, so this layer takes it that the word goes on.",
        }[Engagement(now.engagement)]
        if len(below.columns)
        else "Nothing came from below."
    )
    if rule == "none":
        words = "With no rule for pooling, this layer only follows the one below."
    stayed = np.count_nonzero(was.winners[now.columns] >= 0)
    words += f" It has {counted(len(now.columns), 'column')} on, {stayed} of them since the step before."
    if rule == "forks":
        words += " They are a label, kept until the words fork, and then chosen by votes from below."
    elif len(held):
        one = inspected if inspected in held.tolist() else int(held[now.from_input[held].argmin()])
        words += (
            f" Column {one} held by its charge from earlier steps: {now.from_pooling[one]:.0f}, against "
            f"{now.from_input[one]:.0f} from the input."
        )
    elif len(now.columns):
        words += " None had any charge from earlier steps to hold it on."
    viewport = Viewport()
    shown = partial(paint_excitation, layers[height], rule, inspected, viewport)
    return Stage(name, words, Pane(f"{name} layer: why each column is on", shown), viewport)
