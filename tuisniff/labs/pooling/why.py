"""The stages that explain the pooler's last step: which columns were predicted, burst and held.

The `/` key replays the last step as *stages*: pages that each have a few words and a picture. A `Step` holds
copies of the lab from `before` and `after` the step, and the `unit` that the user is inspecting, if any.

A layer is made of *columns*, groups of cells of which a few are on at a time. A cell is predicted by its
*distal segments*, groups of synapses from cells of the same layer. A synapse counts (is *connected*) once its
strength, or *permanence*, reaches a threshold. A column that comes on unpredicted *bursts*: all its cells
fire. An upper layer's column is *held* on by a charge from earlier steps, and that layer is *engaged* while
enough of the layer below was predicted. A layer's *height* counts from 0 at the lowest.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Span, Text, length
from tuisniff.drawing.charts import counted, meter
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DARK, DIM, PINK, TEAL, TEXT
from tuisniff.drawing.layout import Pane, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.exhibits import picture, ranked, ranking
from tuisniff.labkit.sources.words import WordSource
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.maps import BURST, COLUMN_COLOURS, inspected_column, layer_name
from tuisniff.labs.pooling.sentences import SURPRISING, symbol_name
from tuisniff.labs.pooling.why_panes import paint_cells, paint_excitation, paint_lines
from tuisniff.models.pooler import Column, Engagement, HtmLayer, changes
from tuisniff.models.pooler.upper import UpperLayer
from tuisniff.stimuli.sequences import GAP

RANKED = 12  # symbols in a guess
BIT_COLOURS = np.array([DARK, TEXT], np.uint32)
ENGAGEMENT_SENTENCES: dict[int, str] = {
    Engagement.NOT: "Too little below was predicted, so this layer does not take it for a known word.",
    Engagement.NEWLY: "Enough below was predicted, so this layer takes it for the start of a known word.",
    Engagement.STILL: "Enough below was predicted, so this layer takes it that the word goes on.",
}


def stages(step: Step[PoolerLab]) -> Iterator[Stage]:
    """Yield the stages of the lowest layer, and then one for each layer above it."""
    if step.after.learner.lowest.is_htm:
        yield from LowestLayerStages(step).all()
    else:
        yield _guess_stage(step)
    for height in range(1, len(step.after.learner.layers)):
        yield _upper_layer_stage(step, height)


def _guess_stage(step: Step[PoolerLab]) -> Stage:
    """Show the chances that a memory had given the symbols, and those that it now gives the next."""
    names, inputs = step.before.candidates()
    came = step.after.recent_symbols(1)[0]
    before = step.before.learner.expects(inputs)
    words = f"The memory's best guess was {_name(step, names[int(before.argmax())])}, at {before.max():.0%}. "
    words += f"What came was {_name(step, came)}"
    inks = {}
    if came in names:
        inks[names.index(came)] = TEAL
        words += f", to which it had given {before[names.index(came)]:.0%}"
    words += ". It learned from that, and then guessed again."

    def chances(title: str, values: np.ndarray, inks: dict[int, int]) -> Pane:
        likeliest = ranked(values)[:RANKED].tolist()
        labels = ["␣" if names[index] == GAP else names[index] for index in likeliest]
        width = max(map(length, labels))
        padded = [label + " " * (width - length(label)) for label in labels]
        own_inks = {place: inks[index] for place, index in enumerate(likeliest) if index in inks}
        return ranking(title, values[likeliest], padded.__getitem__, own_inks, Viewport(), "{:.0%}")

    after = step.after.learner.expects(inputs)
    return Stage("Guess", words, row(chances("Its guess", before, inks), chances("Its next", after, {})))


def _name(step: Step[PoolerLab], symbol: str) -> str:
    """Return a symbol's name in a sentence. In running text, a space is a symbol like any other."""
    is_running = step.after.settings["reading"] != "list"
    return "a space" if is_running and symbol == GAP else symbol_name(symbol)


class SegmentMatch(NamedTuple):
    """How one distal segment matched the activity of the step before."""

    cell: int
    number: int  # among that cell's segments
    was_on: np.ndarray  # for each synapse, whether its source was on
    is_connected: np.ndarray  # and whether it is strong enough to count

    @property
    def overlap(self) -> int:
        """The number of connected synapses whose sources were on."""
        return int((self.was_on & self.is_connected).sum())


class LowestLayerStages:
    """Explains the lowest layer's step. `old` and `new` are the layer, and `was` and `now` its activity."""

    def __init__(self, step: Step[PoolerLab]) -> None:
        self.step = step
        self.old = step.before.learner.layers[0]
        self.new = step.after.learner.layers[0]
        self.was = self.old.now
        self.now = self.new.now
        self.columns = self.now.columns  # those that came on
        self.expected = step.before.expected()  # the symbols that were predicted, the likeliest first
        self.threshold = self.old.settings["predict_threshold"]
        # A cell's depolarisation is the number of active, connected synapses on its best segment.
        self.was_predicted = self.was.depolarisation >= self.threshold  # (columns, cells)
        self.followed = self._column_to_follow(inspected_column(step.after, step.unit, 0))

    def all(self) -> Iterator[Stage]:
        yield self.input()
        yield self.predicted()
        if len(self.columns):
            yield self.segments()
            yield self.bursting()
        yield self.learning()

    def _column_to_follow(self, inspected: int | None) -> int:
        """Return the inspected column if it is on, or else one that did as most did: burst, or not."""
        if inspected is not None and inspected in self.columns:
            return inspected
        most_burst = self.now.anomaly >= SURPRISING
        typical = self.columns[self.now.bursting[self.columns] == most_burst]
        return int(typical[0]) if len(typical) else 0

    def input(self) -> Stage:
        """Show the input's bits, and the columns that they turned on."""
        seen = self.step.after.source.seen
        name = _name(self.step, self.step.after.recent_symbols(1)[0])
        if len(self.columns):
            words = (
                f"The input was {name}, with {seen.sum()} of its {seen.size} bits on. Each of the lower "
                f"layer's {self.old.columns:,} columns is wired to some bits, and the {len(self.columns)} "
                "with most of theirs on win. So the columns say what the symbol is."
            )
        else:
            words = f"The input was {name}. Too few of its bits were on to turn on any column."
        viewport = Viewport()
        bits = picture("Input", WordSource.picture(seen).astype(int), BIT_COLOURS.take, reduce=np.max)
        tie_break = 1e-3 * (self.now.winners >= 0)  # of equals, those that won come first
        scores = self.now.from_input + tie_break
        inks = dict.fromkeys(self.columns.tolist(), TEAL)
        columns = ranking("Columns, by bits on", scores, "c{}".format, inks, viewport, "{:.0f}")
        return Stage("Input", words, row(bits, columns), viewport)

    def predicted(self) -> Stage:
        """Show which cells the step before had predicted."""
        expected = " or ".join(_name(self.step, symbol) for symbol in self.expected[:3]) or "no symbol"
        words = (
            f"A column's {self.old.cells} cells stand for its symbol in different contexts. The step "
            f"before had predicted {counted(int(self.was_predicted.sum()), 'cell')}, expecting {expected}."
        )
        if len(self.columns):
            foreseen = int(self.was_predicted[self.columns].any(axis=1).sum())
            words += (
                f" Of the {len(self.columns)} columns that then came on, {foreseen} had a predicted cell."
            )
            title = "The columns that came on"
            shown = self.columns
        else:
            title = "The columns that were expected"
            shown = self.old.predicted
        glyphs = np.where(self.was_predicted[shown], "◆", "·")
        inks = np.where(self.was_predicted[shown], BLUE, BORDER)
        legend: Text = [("◆", BLUE), " predicted cell"]
        pane = Pane(title, partial(paint_cells, shown, self.followed, glyphs, inks, legend))
        return Stage("Predicted", words, pane)

    def segments(self) -> Stage:
        """Show the segment that came nearest to predicting each column that is on."""
        words = (
            "A cell has segments, each linked to cells that once came just before it. It is predicted if "
            f"{self.threshold} of one segment's were on. In column {self.followed}, "
            f"{self._outcome(self._best_segment(self.followed))}"
        )
        followed_first = sorted(self.columns.tolist(), key=lambda column: column != self.followed)
        lines = [self._segment_line(column) for column in followed_first]
        legend: Text = [("●", TEAL), " was on  ", ("○", BRIGHT), " on, but the link is still too weak  · off"]
        viewport = Viewport()
        pane = Pane("Each column's best segment", partial(paint_lines, lines, legend, viewport))
        return Stage("Segments", words, pane, viewport)

    def _best_segment(self, column: int) -> SegmentMatch | None:
        """Return the segment, among all of a column's cells, that came nearest to predicting it, if any."""
        matches = []
        for cell in range(self.old.cells):
            for number, segment in enumerate(self.old.distal_segments(column, cell)):
                was_on = self.was.states[segment.sources] > 0
                is_connected = segment.permanences >= self.old.settings["connected"]
                matches.append(SegmentMatch(cell, number, was_on, is_connected))
        return max(matches, key=lambda match: (match.overlap, match.was_on.sum()), default=None)

    def _outcome(self, best: SegmentMatch | None) -> str:
        """Say whether a column's best segment predicted it."""
        if best is None:
            return "no cell had a segment yet."
        if best.overlap < self.threshold:
            return f"the most that any segment had was {best.overlap}, so nothing was predicted."
        return f"segment {best.number} of cell {best.cell} had {best.overlap}, and so predicted it."

    def _segment_line(self, column: int) -> list[Span]:
        """Return a line with a mark for each synapse of a column's best segment."""
        label = (f"column {column:<5}", PINK if column == self.followed else DIM)
        best = self._best_segment(column)
        if best is None:
            return [label, ("no segments yet", DIM)]
        ink = BLUE if best.overlap >= self.threshold else TEXT
        too_weak = int((best.was_on & ~best.is_connected).sum())
        off = int((~best.was_on).sum())
        return [
            label,
            (f"cell {best.cell:<2} segment {best.number:<2} {best.overlap:>2}  ", ink),
            ("● " * best.overlap, TEAL),
            ("○ " * too_weak, BRIGHT),
            ("· " * off, DIM),
        ]

    def bursting(self) -> Stage:
        """Show which cells fired, as predicted or in a burst."""
        total = len(self.columns)
        if self.old.at_end:
            words = (
                f"The layer took the last symbol for the end of a word, and so starts afresh: all {total} "
                "columns burst"
            )
        else:
            burst = int(self.now.bursting.sum())
            words = (
                "Where a cell was predicted, only such cells fire: the symbol, in this context. Where none "
                f"was, all fire: the column bursts, in surprise. {burst} of the {total} burst"
            )
            if not len(self.was.columns):
                words += ", since nothing can be predicted after a gap"
        fired = self.now.active[self.columns]
        glyphs = np.where(fired, "●", "·")
        inks = np.where(fired, COLUMN_COLOURS[self.now.kinds[self.columns], None], BORDER)
        legend: Text = [("●", BLUE), " fired as predicted · ", ("●", BURST), " burst"]
        pane = Pane(
            "The same columns", partial(paint_cells, self.columns, self.followed, glyphs, inks, legend)
        )
        return Stage("Burst", words + ".", pane)

    def learning(self) -> Stage:
        """Count the synapses that grew, strengthened, weakened and became connected."""
        cells = _changed_cells(self.old, self.new)
        old = _permanences(self.old, cells)
        new = _permanences(self.new, cells)
        if old == new:
            words = "No link changed: there was nothing before to link to, or nothing left to strengthen."
        else:
            words = (
                "One cell of each column that is on strengthens its links from the cells of the step before, "
                "or grows some. Its other links on that segment weaken, as do any that made a wrong "
                "prediction."
            )
        connected = self.old.settings["connected"]
        kept = old.keys() & new.keys()
        bars = [
            ("grown", len(new.keys() - old.keys()), TEAL),
            ("stronger", sum(new[link] > old[link] for link in kept), TEAL),
            ("weaker", sum(new[link] < old[link] for link in kept), DIM),
            (
                "now strong enough to count",
                sum(old.get(link, 0) < connected <= new[link] for link in new),
                TEAL,
            ),
        ]
        most = max(1, *(count for _, count, _ in bars))
        lines: list[list[Span]] = [
            [f"{name:>26} ", *meter(count / most, 30, ink), f" {count:,}"] for name, count, ink in bars
        ]
        pane = Pane("Links between lower cells", partial(paint_lines, lines, "", Viewport()))
        return Stage("Learning", words, pane)


def _changed_cells(old: HtmLayer, new: HtmLayer) -> np.ndarray:
    """Return the cells that have a distal synapse that differs."""
    was = old.wiring.distal  # its arrays are (cells, segments, synapses)
    now = new.wiring.distal
    differs = (was.permanences != now.permanences) | (was.sources != now.sources)
    return np.flatnonzero(differs.any(axis=(1, 2)))


def _permanences(layer: HtmLayer, cells: np.ndarray) -> dict[tuple[int, int, int], float]:
    """Return the permanence of each distal synapse of some cells, by its cell, its segment and its source."""
    found = {}
    for cell in cells.tolist():
        column, cell_in_column = divmod(cell, layer.cells)
        for number, segment in enumerate(layer.distal_segments(column, cell_in_column)):
            for source, permanence in zip(
                segment.sources.tolist(), segment.permanences.tolist(), strict=True
            ):
                found[cell, number, source] = permanence
    return found


def _upper_layer_stage(step: Step[PoolerLab], height: int) -> Stage:
    """Explain why each of an upper layer's active columns is on."""
    layers = step.after.learner.layers
    layer = layers[height]
    assert isinstance(layer, UpperLayer)
    rule = layer.runner.rule_class.NAME
    now = layer.now
    was = step.before.learner.layers[height].now
    inspected = inspected_column(step.after, step.unit, height)

    if rule == "none":
        words = "With no rule for pooling, this layer only follows the one below."
    elif "guesses" in layer.needs and len(now.columns):
        has_changed = changes(was.kinds, now.kinds[None])[0]
        words = "This layer takes it that " + (
            "a new word has begun." if has_changed else "the word goes on."
        )
    elif len(layers[height - 1].now.columns):
        words = ENGAGEMENT_SENTENCES[now.engagement]
    else:
        words = "Nothing came from below."
    stayed = np.count_nonzero(was.winners[now.columns] >= 0)  # a column that was off has no winning cell
    words += f" It has {counted(len(now.columns), 'column')} on, {stayed} of them since the step before."
    if rule == "forks":
        words += " They are a label, kept until the words fork, and then chosen by votes from below."
    elif rule == "lexicon" and layer.runner.is_built_in:
        lexicon = layer.runner.instance
        words += (
            f" Its belief in a new word was {lexicon.belief[1]:.0%}, and it takes {lexicon.lexicon_cut:.0%}."
        )
    elif len(now.columns):
        words += " " + _describe_holding(layer, inspected)

    name = layer_name(height, len(layers))
    viewport = Viewport()
    paint = partial(paint_excitation, layer, rule, inspected, viewport)
    return Stage(name, words, Pane(f"{name} layer: why each column is on", paint), viewport)


def _describe_holding(layer: UpperLayer, inspected: int | None) -> str:
    """Say what held a column on: the inspected one if it was held, or else the one with the least input."""
    now = layer.now
    held = now.columns[now.kinds[now.columns] == Column.HELD]
    if not len(held):
        return "None had any charge from earlier steps to hold it on."
    column = inspected if inspected in held.tolist() else int(held[now.from_input[held].argmin()])
    return (
        f"Column {column} kept on by its charge from earlier steps: {now.from_pooling[column]:.0f}, against "
        f"{now.from_input[column]:.0f} from the input."
    )
