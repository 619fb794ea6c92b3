"""Paints one column of the pooler close up: what excites it, its cells and their segments.

A *column* is a group of cells, and a layer's *height* counts from 0 at the lowest. A *segment* is a group of
synapses: a cell's *distal* ones come from its own layer and predict it, and a column's *proximal* ones come
from below. A synapse is *connected* once its strength, or *permanence*, reaches a threshold. *Pooling* is the
excitation that a column keeps from earlier steps, and a *bursting* column is on without having been
predicted. `layer.now` is a layer's activity after the last step.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DIM, GOLD, TEAL, TEXT, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport, show
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.maps import COLUMN_COLOURS, INPUT_SHADES
from tuisniff.models.pooler import Column, HtmLayer
from tuisniff.models.pooler.layer import Segment

STATES = ("off", "on, as predicted", "on, by surprise", "kept on by pooling")  # by `Column`
CELL_LABEL_WIDTH = 5
INPUT_LABEL_WIDTH = 6
COUNTS_WIDTH = 8  # of the figures after a segment's bar
FIELD_ROWS = 7  # the fewest spare rows in which the permanences are drawn
FIELD_ASPECT = 1.6  # of the grid in which the columns below are laid out
# The narrowest panes that have room for:
STACKED_SEGMENTS_WIDTH = 30
FIELD_KEY_WIDTH = 25
FULL_LEGEND_WIDTH = 40

Spans = list[Span]


class SynapseCounts(NamedTuple):
    """The synapses of one segment."""

    active: int  # connected, to an active source
    connected: int
    total: int


def paint_column(canvas: Canvas, lab: PoolerLab, height: int, column: int, viewport: Viewport) -> Text:
    """Paint a column of the layer at `height`, as fully as the canvas allows, and return the legend."""
    layer = lab.learner.layers[height]
    width = canvas.width
    # Whether each cell of the layer below is on or, for the lowest layer, each input bit.
    below = lab.learner.layers[height - 1].now.states if height else lab.source.seen
    heading = [_state_line(layer, column), *_excitation_lines(layer, column, width)]
    proximal = _proximal_lines(layer, column, below, width)

    lines = [*heading, [], *_cell_lines(layer, column, width, stacked=True), [], *proximal]
    if len(lines) > canvas.height or width < STACKED_SEGMENTS_WIDTH:
        lines = [*heading, [], *_cell_lines(layer, column, width, stacked=False), [], *proximal]
    if len(lines) > canvas.height:
        lines = [line for line in lines if line]
    for index, row in ScrollingList(canvas, len(lines), viewport).rows():
        row.text(0, 0, lines[index])

    if proximal and canvas.height - len(lines) >= FIELD_ROWS:
        _paint_field(canvas.window(0, len(lines) + 1), lab, height, column)
    if width < FULL_LEGEND_WIDTH:
        return [("■", TEAL), " on ", ("■", DIM), " connected"]
    return [("■", TEAL), " active ", ("■", DIM), " connected ", ("·", DIM), " too weak"]


def _paint_field(canvas: Canvas, lab: PoolerLab, height: int, column: int) -> None:
    """Paint a column's strongest synapse from each input bit or, higher up, from each column below."""
    title: Spans = [("Its links ", BRIGHT)]
    if canvas.width >= FIELD_KEY_WIDTH:
        title += key(INPUT_SHADES, "0", "strong")
    canvas.text(0, 0, title)

    layer = lab.learner.layers[height]
    field = np.zeros(layer.inputs)
    for segment in layer.proximal_segments(column):
        np.maximum.at(field, segment.sources, segment.permanences)
    if height == 0:
        across = lab.source.pad.shape[1]
    else:
        field = field.reshape(layer.columns, -1).max(axis=1)
        across = int(np.sqrt(len(field) * FIELD_ASPECT))
    padding = -len(field) % across
    grid = np.pad(field, (0, padding)).reshape(-1, across)
    area = canvas.window(0, 1, height=canvas.width * 2 // 5)
    show(area, grid, lambda values: shade(values, INPUT_SHADES, 0, field.max()), np.max)


def _state_line(layer: HtmLayer, column: int) -> Spans:
    """Return a line that says whether a column is on, and why."""
    kind = layer.now.kinds[column]
    ink = DIM if kind == Column.OFF else int(COLUMN_COLOURS[kind])
    return [(f"■ {STATES[kind]}", ink)]


def _excitation_lines(layer: HtmLayer, column: int, width: int) -> list[Spans]:
    """Return a meter for a column's excitation from the input, and one for that from pooling."""
    now = layer.now
    most = max(float(now.from_input.max()), float(now.from_pooling.max()), 1)
    meter_width = width - len("pooling 1234")

    def line(name: str, amount: float, ink: int) -> Spans:
        return [(f"{name:<8}", DIM), *meter(amount / most, meter_width, ink), (f"{amount:4.0f}", ink)]

    return [
        line("input", float(now.from_input[column]), TEAL),
        line("pooling", float(now.from_pooling[column]), GOLD),
    ]


def _cell_lines(layer: HtmLayer, column: int, width: int, stacked: bool) -> list[Spans]:
    """Return a column's cells, each with its segments side by side or, if `stacked`, one under another."""
    if "distal" not in layer.needs:  # `needs` names the kinds of synapse that the layer has
        return [[("its rule needs no cells" if layer.height else "its memory has no segments", DIM)]]
    room = width - CELL_LABEL_WIDTH
    lines: list[Spans] = [[("Cells", BRIGHT), (" ● on ◇ next", DIM)]]
    for cell in range(layer.cells):
        label = _cell_label(layer, column, cell)
        segments = [
            _count_synapses(segment, layer.now.states, layer.settings["connected"])
            for segment in layer.distal_segments(column, cell)
        ]
        if not segments:
            lines.append([*label, ("no segments", BORDER)])
        elif stacked:
            for counts in segments:
                lines.append([*label, *_bar_with_counts(counts, room)])
                label = [" " * CELL_LABEL_WIDTH]
        else:
            lines.append([*label, *_bars_side_by_side(segments, room)])
    return lines


def _cell_label(layer: HtmLayer, column: int, cell: int) -> Spans:
    """Return a cell's number, with marks for whether it is on and whether it is expected next."""
    now = layer.now
    activity = ("·", BORDER)
    if now.active[column, cell]:
        activity = ("●", int(COLUMN_COLOURS[now.kinds[column]]))
    # A cell's depolarisation is the number of active, connected synapses on its best segment.
    is_expected = now.depolarisation[column, cell] >= layer.settings["predict_threshold"]
    return [(f"{cell:<2}", DIM), activity, ("◇ " if is_expected else "  ", BLUE)]


def _proximal_lines(layer: HtmLayer, column: int, below: np.ndarray, width: int) -> list[Spans]:
    """Return a heading and a bar for each of a column's segments from below, or nothing if it has none."""
    lines: list[Spans] = []
    # The name is "born" (wired from the start), "grown", or "votes" (links by which cells below choose it).
    for name, segment in layer.named_inputs(column):
        threshold = 0 if name == "votes" else layer.settings["connected"]  # every vote counts
        bar = _bar_with_counts(_count_synapses(segment, below, threshold), width - INPUT_LABEL_WIDTH)
        lines.append([(name.ljust(INPUT_LABEL_WIDTH), DIM), *bar])
    if not lines:
        return []
    return [[("Segments", BRIGHT), (" from below", DIM)], *lines]


def _count_synapses(segment: Segment, source_states: np.ndarray, threshold: float) -> SynapseCounts:
    """Count a segment's synapses, given which sources are on and the permanence from which one connects."""
    connected = segment.permanences >= threshold
    active = connected & (source_states[segment.sources] > 0)
    return SynapseCounts(int(active.sum()), int(connected.sum()), len(connected))


def _bar(counts: SynapseCounts, width: int) -> Spans:
    """Return a bar of a segment's synapses: the active, the other connected, and those that are too weak."""
    active, connected, total = (ceil(count * width / max(counts.total, 1)) for count in counts)
    return [("■" * active, TEAL), ("■" * (connected - active), DIM), ("·" * (total - connected), DIM)]


def _bar_with_counts(counts: SynapseCounts, width: int) -> Spans:
    """Return a segment's bar, followed by its numbers of active and of connected synapses."""
    return [
        *_bar(counts, width - COUNTS_WIDTH),
        (f" {counts.active:>2}", TEAL if counts.active else DIM),
        (f"/{counts.connected:<3}", TEXT),
    ]


def _bars_side_by_side(segments: list[SynapseCounts], width: int) -> Spans:
    """Return a bar for each segment, all in one line of `width`."""
    bar_width = max(width // len(segments) - 1, 1)
    spans: Spans = []
    for counts in segments:
        spans += [*_bar(counts, bar_width), " "]
    return spans[:-1]
