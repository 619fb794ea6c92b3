"""Draws sequences: as strips of pictures, and as a list of those that the walk can take.

The stack lab shows patterns in a random walk, and its upper bank of neurons learns short sequences of them. A
moment is one position in a sequence. `lab.sequences`, (sequences, moments), holds the patterns' indices.
Probes are noisy copies of the sequences, used as a test, and the upper neuron that wins one answers it. A
`Span` is text, alone or as (text, ink) or (text, ink, background), where an ink is a colour.
"""

import math
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BORDER, DARK, GOLD, TEAL, TEXT
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.view import Inspect
from tuisniff.labs.stack.lab import StackLab
from tuisniff.labs.stack.names import ARROW
from tuisniff.models.stack import NOBODY

TICKED_SHARE = 0.9  # the share of its probes from which a sequence is ticked
WIDE_ARROW = " → "
# Widths, in cells.
TICK_WIDTH = 3  # with the margin before a sequence
NARROWEST_SCORE = 8  # as a meter
SPARE_FOR_NAMES = 8  # what must be left beside the patterns' names, or numbers are used instead
WIDTH_FOR_LONG_LEGEND = 25


def strips(values: np.ndarray, shape: tuple[int, ...], moments: int) -> np.ndarray:
    """Turn flat sequences into pictures: their moments from left to right, parted by a column of NaN.

    `shape` is one pattern's. The result is (sequences, height, the width of the whole strip).
    """
    height, width = shape
    frames = values.reshape(-1, moments, height, width).swapaxes(1, 2)
    spaced = np.pad(frames, [(0, 0), (0, 0), (0, 0), (0, 1)], constant_values=np.nan)
    return spaced.reshape(len(frames), height, moments * (width + 1))[..., :-1]


class SequenceLabels(NamedTuple):
    """How the sequences are written, so that their moments line up."""

    labels: list[list[str]]  # for each sequence, one for each moment
    widths: list[int]  # the longest label of each moment
    arrow: str  # what goes between moments

    @classmethod
    def of(cls, labels: list[list[str]], arrow: str) -> "SequenceLabels":
        """Make one from the labels, working out the width of each moment."""
        return cls(labels, np.char.str_len(labels).max(axis=0).tolist(), arrow)

    @property
    def width(self) -> int:
        """The cells that one sequence takes, with its arrows."""
        return sum(self.widths) + len(self.arrow) * (len(self.widths) - 1)

    def spans(self, index: int, highlighted: bool) -> list[Span]:
        """Write one sequence, on gold if it is `highlighted`."""
        labels = zip(self.labels[index], self.widths, strict=True)
        words = self.arrow.join(label.ljust(width) for label, width in labels)
        return [(words, DARK, GOLD) if highlighted else (words, TEXT)]


def paint_walk(canvas: Canvas, lab: StackLab, viewport: Viewport) -> Text:
    """List each sequence of the walk, and how reliably one upper neuron answers it. Return a legend."""
    answers = lab.upper_answers()  # each sequence's `usual` neuron, and that one's share of its probes
    labels, columns = _fit_labels(canvas, lab)
    rows = math.ceil(len(lab.sequences) / columns)
    column_width = canvas.width // columns
    score_width = column_width - labels.width - TICK_WIDTH
    listed = ScrollingList(canvas, rows, viewport, centred=True)
    visible_lines = dict(listed.rows())

    for index, sequence in enumerate(lab.sequences):
        column, row = divmod(index, rows)
        if row not in visible_lines:
            continue
        neuron = int(answers.usual[index])
        is_shared = (answers.usual == neuron).sum() > 1  # then the neuron is no sequence's own
        share = 0.0 if is_shared else float(answers.shares[index])
        spans = labels.spans(index, highlighted=_was_just_shown(lab, sequence))
        line = visible_lines[row].window(column * column_width + 1, 0, column_width)
        line.text(0, 0, spans + _score(share, score_width))
        line.make_button(Inspect(neuron))
    return [
        "↕ " if listed.overflows else "",
        ("━" if score_width >= NARROWEST_SCORE else "✓", TEAL),
        " has its own neuron" if canvas.width >= WIDTH_FOR_LONG_LEGEND else " learned",
    ]


def _fit_labels(canvas: Canvas, lab: StackLab) -> tuple[SequenceLabels, int]:
    """Return the labels, and in how many columns to list them: names in one if they fit, or else numbers."""
    names = lab.source.patterns.names
    named = [
        [f"{pattern + 1} {names[pattern]}" for pattern in sequence] for sequence in lab.sequences.tolist()
    ]
    by_name = SequenceLabels.of(named, WIDE_ARROW)
    if by_name.width + TICK_WIDTH + SPARE_FOR_NAMES <= canvas.width:
        return by_name, 1
    by_number = SequenceLabels.of((lab.sequences + 1).astype(str).tolist(), ARROW)
    fitting = canvas.width // (by_number.width + TICK_WIDTH)
    needed = math.ceil(len(lab.sequences) / canvas.height)
    return by_number, max(min(fitting, needed), 1)


def _was_just_shown(lab: StackLab, sequence: np.ndarray) -> bool:
    """Return whether the upper bank has just learned from patterns of the same classes as these."""
    latest = lab.source.dealt[-len(sequence) :]  # the indices of the patterns that were last shown
    # `taker` is the upper neuron that learned from the last step, if one did.
    if lab.taker == NOBODY or latest.min() < 0:  # a negative number stands for no listed pattern
        return False
    classes = lab.source.patterns.classes
    return bool((classes[sequence] == classes[latest]).all())


def _score(share: float, width: int) -> list[Span]:
    """Return the `share` of a sequence's probes that its neuron answers: as a meter or, if narrow, a tick."""
    if width >= NARROWEST_SCORE:
        return [" ", *meter(share, width - 1, TEAL)]
    return [(" ✓", TEAL) if share >= TICKED_SHARE else (" ·", BORDER)]
