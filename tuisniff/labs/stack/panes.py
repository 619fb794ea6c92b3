"""Painters for sequences."""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BORDER, DARK, DIM, GOLD, TEAL, TEXT
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.pattern_view import category
from tuisniff.labkit.view import Inspect
from tuisniff.labs.stack.lab import StackLab

TOLD = 0.9  # the share of its probes from which a sequence is ticked


def strips(values: np.ndarray, shape: tuple[int, ...], moments: int) -> np.ndarray:
    """Flat sequences as pictures, the earliest moment on the left, with a column of NaN between moments."""
    frames = values.reshape(-1, moments, *shape).swapaxes(1, 2)
    spaced = np.pad(frames, [(0, 0)] * 3 + [(0, 1)], constant_values=np.nan)
    return spaced.reshape(len(frames), shape[0], moments * (shape[1] + 1))[..., :-1]


def paint_walk(canvas: Canvas, lab: StackLab, viewport: Viewport) -> Text:
    """Each sequence that the walk can take, and how surely one upper neuron answers it."""
    sequences = lab.sequences
    answers = lab.upper_answers()
    patterns = lab.source.patterns
    moments = sequences.shape[1]
    latest = lab.source.dealt[-sequences.shape[1] :]
    labels = [[patterns.names[index] for index in sequence] for sequence in sequences.tolist()]
    longest = np.char.str_len(labels).max(axis=0)
    named = longest.sum() + 3 * moments + 12 <= canvas.width
    if not named:
        labels = (sequences + 1).astype(str).tolist()
        longest = np.char.str_len(labels).max(axis=0)
    arrow = " → " if named else "→"
    width = int(longest.sum()) + len(arrow) * (moments - 1)
    across = 1 if named else max(min(canvas.width // (width + 3), -(-len(labels) // canvas.height)), 1)
    rows = -(-len(labels) // across)
    pitch = canvas.width // across
    listed = ScrollingList(canvas, rows, viewport, centred=True)
    lines = dict(listed.rows())

    for index, sequence in enumerate(sequences):
        column, row = divmod(index, rows)
        if row not in lines:
            continue
        now = (
            lab.taker >= 0
            and latest.min() >= 0
            and (patterns.classes[sequence] == patterns.classes[latest]).all()
        )
        spans: list[Span] = []
        for label, size, ink in zip(
            labels[index], longest, category(patterns.classes[sequence]), strict=True
        ):
            spans += [(arrow, DIM), (label.ljust(size), int(ink))]
        spans = [(span[0], DARK, GOLD) for span in spans[1:]] if now else spans[1:]
        share = float(answers.shares[index])
        neuron = int(answers.usual[index])
        room = pitch - width - 3
        if (answers.usual == neuron).sum() > 1:
            share = 0.0  # a neuron that two sequences share is neither's own
        if room >= 8:
            spans += [(f" u{neuron:<3}" if share else " –   ", TEXT), *meter(share, room - 4, TEAL)]
        else:
            spans.append((" ✓", TEAL) if share >= TOLD else (" ·", BORDER))
        line = lines[row].window(column * pitch + 1, 0, pitch)
        line.text(0, 0, spans)
        line.answers(Inspect(neuron))
    sign = "━" if pitch - width >= 11 else "✓"
    return [
        "↕ " if listed.overflows else "",
        (sign, TEAL),
        " has its own neuron" if canvas.width > 24 else " learned",
    ]
