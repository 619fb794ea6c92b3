"""Paints two columns through time: a lower one's segments, and an upper one's excitation.

A *column* is a group of cells. A cell's *segment* is a group of synapses from other cells. It *matches* if
enough of those were on, and it *fires*, which predicts the cell, if enough of them are also connected. An
upper column is excited by its input, and by *pooling*: a charge that it keeps from earlier steps. A
`ColumnProbe` takes a `Sample` after each of the latest steps, and the latest is painted last.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.charts import bars
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DIM, GOLD, TEAL, TEXT, TRACK
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.view import Probe
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.maps import BURST, COLUMN_COLOURS
from tuisniff.models.pooler import Column
from tuisniff.models.pooler.lowest import LowestLayer

LABEL_WIDTH = 8
LONG_HOLD = 8  # steps
LONG_LEGEND_WIDTH = 54
UNBORN: Span = " "
WEAK: Span = ("─", TRACK)
IDLE: Span = ("─", DIM)
BORN: Span = ("◆", TEAL)
GREW: Span = ("+", TEAL)
MATCHED: Span = ("○", TEXT)
FIRED: Span = ("●", BLUE)


class SegmentSample(NamedTuple):
    """One segment after one step."""

    sources: frozenset[int]  # the cells that its synapses come from
    is_strong: bool  # whether it has enough connected synapses to fire at all
    matches: bool  # this and the next are of the cells that are on now, and so bear on the next step
    fires: bool


class Sample(NamedTuple):
    """The lower column, and the whole of the top layer, after one step."""

    symbol: str
    cells: list[int]  # for each of the lower column's, a `Column`: off, or why it is on
    segments: dict[tuple[int, int], SegmentSample]  # by cell, and number within the cell
    kinds: np.ndarray  # this and the next two have a value for each column of the top layer
    from_input: np.ndarray
    from_pooling: np.ndarray


@dataclass(frozen=True)
class ColumnProbe(Probe):
    """Samples one column of the lowest layer, and all those of the top."""

    column: int

    def sample(self, lab: PoolerLab) -> Sample:  # type: ignore[override]
        lowest = lab.learner.lowest
        top = lab.learner.layers[-1].now
        column = min(self.column, lowest.columns - 1)  # an earlier learner may have had fewer
        cells = (lowest.now.active[column] * lowest.now.kinds[column]).tolist()
        segments = _segments_of(lowest, column) if lowest.is_htm else {}
        return Sample(lab.recent_symbols(1)[0], cells, segments, top.kinds, top.from_input, top.from_pooling)


def _segments_of(layer: LowestLayer, column: int) -> dict[tuple[int, int], SegmentSample]:
    settings = layer.settings
    samples = {}
    for cell in range(layer.cells):
        for number, segment in enumerate(layer.distal_segments(column, cell)):
            is_on = layer.now.states[segment.sources] > 0
            is_connected = segment.permanences >= settings["connected"]
            samples[cell, number] = SegmentSample(
                sources=frozenset(segment.sources.tolist()),
                is_strong=np.count_nonzero(is_connected) >= settings["predict_threshold"],
                matches=np.count_nonzero(is_on) >= settings["match_threshold"],
                fires=np.count_nonzero(is_on & is_connected) >= settings["predict_threshold"],
            )
    return samples


def event(before: SegmentSample | None, after: SegmentSample | None) -> Span:
    """Return the mark for what a segment did at the step between two samples of it."""
    if after is None:
        return UNBORN
    if before is None or before.sources.isdisjoint(after.sources):  # a full cell replaces its weakest
        return BORN
    if before.fires:
        return FIRED
    if after.sources - before.sources:
        return GREW
    if before.matches:
        return MATCHED
    return IDLE if after.is_strong else WEAK


def paint_segments(canvas: Canvas, samples: Sequence[Sample], viewport: Viewport) -> Text:
    """Paint the symbols and, for each cell that has segments, when it was on and a row for each of those."""
    samples = samples[-(_steps_that_fit(canvas) + 1) :]
    if len(samples) < 2:
        canvas.centre(canvas.height // 2, "no steps yet", DIM)
        return ""
    left = canvas.width - (len(samples) - 1)
    _paint_symbols(canvas.window(left), samples[1:])

    lines: list[tuple[Span, list[Span]]] = []
    segments = sorted({key for sample in samples for key in sample.segments})
    for cell in dict.fromkeys(cell for cell, _ in segments):
        lines.append(((f"cell {cell}", BRIGHT), [_cell_mark(sample, cell) for sample in samples[1:]]))
        for key in (key for key in segments if key[0] == cell):
            marks = [event(old.segments.get(key), new.segments.get(key)) for old, new in pairwise(samples)]
            lines.append(((f" seg {key[1]}", DIM), marks))
    rows = canvas.window(0, 1)
    if not lines:
        rows.centre(rows.height // 2, "its cells have no segments yet", DIM)
    listed = ScrollingList(rows, len(lines), viewport)
    for index, row in listed.rows():
        label, marks = lines[index]
        row.text(0, 0, [label])
        row.text(left, 0, marks)

    legend: list[Span] = [BORN, " born ", GREW, " grew ", MATCHED, " matched ", FIRED, " predicted"]
    if canvas.width >= LONG_LEGEND_WIDTH:
        legend += [" · ", ("▄", BURST), " surprise"]
    return ["↕ ", *legend] if listed.overflows else legend


def _cell_mark(sample: Sample, cell: int) -> Span:
    kind = sample.cells[cell] if cell < len(sample.cells) else Column.OFF
    return " " if kind == Column.OFF else ("▄", int(COLUMN_COLOURS[kind]))


def busiest_column(samples: Sequence[Sample]) -> int:
    """Return the top column that was on for the most steps, of those that have also been off.

    If one symbol has lately been held in view, only the steps of that hold count.
    """
    if not samples:
        return 0
    samples = _alike(samples)
    held = list(takewhile(lambda each: each.symbol == samples[-1].symbol, reversed(samples)))
    on = np.array([each.kinds != Column.OFF for each in (held if len(held) >= LONG_HOLD else samples)])
    return int((on.sum(axis=0) * ~on.all(axis=0) + on.any(axis=0)).argmax())


def paint_excitation(canvas: Canvas, samples: Sequence[Sample], column: int) -> Text:
    """Paint a top column's excitation from pooling, above that from its input. Grey is when it was off."""
    samples = _alike(samples)[-_steps_that_fit(canvas) :]
    if not samples or column >= len(samples[-1].kinds):
        canvas.centre(canvas.height // 2, "no steps yet", DIM)
        return ""
    steps = canvas.window(canvas.width - len(samples))
    _paint_symbols(steps, samples)
    is_on = np.array([each.kinds[column] != Column.OFF for each in samples])
    pooling = np.array([each.from_pooling[column] for each in samples])
    driven = np.array([each.from_input[column] for each in samples])

    upper_rows = canvas.height // 2
    parts = (
        ("pooling", pooling, GOLD, 1, upper_rows),
        ("input", driven, TEAL, 1 + upper_rows, canvas.height - 1 - upper_rows),
    )
    for name, values, ink, top, rows in parts:
        most = max(float(values.max()), 1)
        canvas.text(0, top, name, ink)
        if rows > 1:
            canvas.text(0, top + 1, f"to {most:.0f}", DIM)
        bars(steps.window(0, top, height=rows), values, np.where(is_on, ink, BORDER), most)
    return [("■", GOLD), ("■", TEAL), " on  ", ("■", BORDER), " off · time →"]


def _alike(samples: Sequence[Sample]) -> list[Sample]:
    """Return the samples whose top layer has as many columns as it has now."""
    return [each for each in samples if len(each.kinds) == len(samples[-1].kinds)]


def _steps_that_fit(canvas: Canvas) -> int:
    return max(canvas.width - LABEL_WIDTH, 1)


def _paint_symbols(canvas: Canvas, samples: Sequence[Sample]) -> None:
    """Paint each step's symbol in one cell. A longer one shows as its first character, or as a dot."""
    initials = [each.symbol[0] if length(each.symbol[0]) == 1 else "•" for each in samples]
    canvas.text(0, 0, [(initial, DIM) for initial in initials])
