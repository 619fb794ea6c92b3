"""One column close up: what excites it, its cells and their segments."""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BORDER, BRIGHT, DIM, GOLD, HEAT, TEAL, TEXT, TRACK, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport, show
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.maps import KINDS
from tuisniff.models.pooler import PoolerLayer
from tuisniff.models.pooler.layer import Segment

STATES = ("inactive", "predicted", "bursting", "held by pooling")  # by `Column`
SYNAPSES = (TEAL, DIM, TRACK)  # connected to an active source; connected; not connected
Line = list[Span]


def paint_column(canvas: Canvas, lab: PoolingLab, height: int, column: int, viewport: Viewport) -> Text:
    layer = lab.learner.layers[height]
    width = canvas.width
    below = lab.learner.layers[height - 1].now.states if height else lab.source.seen
    kind = layer.now.kinds[column]
    head: list[Line] = [[(f"■ {STATES[kind]}", int(KINDS[kind]) if kind else DIM)]]
    head += _excitation(layer, column, width)
    proximal = _proximal(layer, column, below, width)
    lines = [*head, [], *_cells(layer, column, width, True), [], *proximal]
    if len(lines) > canvas.height or width < 30:
        lines = [*head, [], *_cells(layer, column, width, False), [], *proximal]
    if len(lines) > canvas.height:
        lines = [line for line in lines if line]
    for index, row in ScrollingList(canvas, len(lines), viewport).rows():
        row.text(0, 0, lines[index])
    if canvas.height - len(lines) > 6 and proximal:
        canvas.text(
            0, len(lines) + 1, [("Permanences ", BRIGHT), *(key(HEAT, "0", "most") if width > 24 else [])]
        )
        _paint_field(canvas.window(0, len(lines) + 2, height=width * 2 // 5), lab, height, column)
    if width < 40:
        return [("■", TEAL), " on ", ("■", DIM), " connected"]
    return [("■", TEAL), " active ", ("■", DIM), " connected ", ("■", TRACK), " too weak"]


def _paint_field(canvas: Canvas, lab: PoolingLab, height: int, column: int) -> None:
    """A column's strongest synapse from each input bit or, higher up, from each column below."""
    layer = lab.learner.layers[height]
    field = np.zeros(layer.inputs)
    for segment in layer.proximal_segments(column):
        np.maximum.at(field, segment.sources, segment.permanences)
    if height:
        field = field.reshape(layer.columns, -1).max(axis=1)
    across = int(np.sqrt(len(field) * 1.6)) if height else lab.source.pad.shape[1]
    grid = np.pad(field, (0, -len(field) % across)).reshape(-1, across)
    show(canvas, grid, lambda values: shade(values, HEAT, 0, field.max()), np.max)


def _excitation(layer: PoolerLayer, column: int, width: int) -> list[Line]:
    now = layer.now
    most = max(float(now.from_input.max()), float(now.from_pooling.max()), 1)
    return [
        [(f"{name:<8}", DIM), *meter(amount / most, width - 12, colour), (f"{amount:4.0f}", colour)]
        for name, amount, colour in (
            ("input", float(now.from_input[column]), BLUE),
            ("pooling", float(now.from_pooling[column]), GOLD),
        )
    ]


def _cells(layer: PoolerLayer, column: int, width: int, roomy: bool) -> list[Line]:
    """A line for each cell, with its segments side by side or, if `roomy`, one under another."""
    now = layer.now
    settings = layer.settings
    if "distal" not in layer.needs:
        return [[("its rule needs no cells", DIM)]]
    lines: list[Line] = [[("Cells", BRIGHT), (" ● on ◇ expected", DIM)]]
    for cell in range(layer.cells):
        on = now.active[column, cell]
        segments = [
            _counts(one, now.states, settings["connected"]) for one in layer.distal_segments(column, cell)
        ]
        expected = now.depolarisation[column, cell] >= settings["predict_threshold"]
        ink = int(KINDS[now.kinds[column]]) if on else BORDER
        label: Line = [(f"{cell:<2}", DIM), ("●" if on else "·", ink), ("◇ " if expected else "  ", TEAL)]
        if not segments:
            lines.append([*label, ("no segments", BORDER)])
        elif roomy:
            for index, counts in enumerate(segments):
                bar = _counted(counts, width - 5)
                lines.append([*(["     "] if index else label), *bar])
        else:
            each = max((width - 5) // len(segments) - 1, 1)
            lines.append([*label, *(s for one in segments for s in [*_bar(one, each), " "])][:-1])
    return lines


def _proximal(layer: PoolerLayer, column: int, below: np.ndarray, width: int) -> list[Line]:
    lines: list[Line] = []
    for name, segment in layer.named_inputs(column):
        least = 0 if name == "votes" else layer.settings["connected"]  # every vote counts
        lines.append([(f"{name:<6}", DIM), *_counted(_counts(segment, below, least), width - 6)])
    return [[("Segments", BRIGHT), (" from below", DIM)], *lines] if lines else []


def _counts(segment: Segment, states: np.ndarray, least: float) -> list[int]:
    """The synapses that are connected and active, those that are connected, and all."""
    connected = segment.permanences >= least
    return [int((connected & (states[segment.sources] > 0)).sum()), int(connected.sum()), len(connected)]


def _bar(counts: list[int], width: int) -> Line:
    edges = [0, *(-(-count * width // max(counts[-1], 1)) for count in counts)]
    return [("■" * int(cells), ink) for cells, ink in zip(np.diff(edges), SYNAPSES, strict=True)]


def _counted(counts: list[int], width: int) -> Line:
    active, connected, _ = counts
    figures: Line = [(f" {active:>2}", TEAL if active else DIM), (f"/{connected:<3}", TEXT)]
    return [*_bar(counts, width - 8), *figures]
