"""Painters of a classifier's answers: its scores for one input, and the held-out patterns that it gets wrong.

A held-out pattern is never taught, and a label is the index of a class. A painter returns the legend for its
pane's bottom edge, and a `Viewport` holds how far the pane is scrolled.
"""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BLUE, BRIGHT, DIM, GOLD, MAT, ORANGE, TEAL
from tuisniff.drawing.lists import ScrollingList
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.commands import Command
from tuisniff.labkit.pattern_view import greys
from tuisniff.labs.model.lab import ModelLab

WIDTH_FOR_FIGURES = 24
FIGURE_WIDTH = 7


def paint_scores(
    canvas: Canvas, names: list[str], scores: np.ndarray, truth: int | None, viewport: Viewport
) -> Text:
    """Paint a bar for each class, from the lowest score to the highest, and tick the `truth` if it is known.

    If the classes do not all fit, the loudest come first.
    """
    answer = int(scores.argmax())
    order = np.arange(len(names)) if len(names) <= canvas.height else np.argsort(-scores, kind="stable")
    finite = scores[np.isfinite(scores)]
    low = finite.min(initial=0)
    shares = np.clip((scores - low) / (finite.max(initial=low) - low or 1), 0, 1)
    name_width = min(max(map(len, names)), canvas.width // 2)
    figure_width = FIGURE_WIDTH if canvas.width >= WIDTH_FOR_FIGURES + name_width else 0
    bar_width = canvas.width - name_width - figure_width - len(" ✓ ")

    pitch = 2 if 2 * len(names) <= canvas.height else 1
    listed = ScrollingList(canvas, len(names), viewport, pitch=pitch, centred=True)
    for place, line in listed.rows():
        label = int(order[place])
        is_answer = label == answer
        line.window(width=name_width).text(0, 0, names[label], BRIGHT if is_answer else DIM)
        bar = meter(float(shares[label]), bar_width, GOLD if is_answer else BLUE)
        line.text(name_width + 1, 0, [("✓ " if label == truth else "  ", TEAL), *bar])
        if figure_width:
            line.text(canvas.width - figure_width, 0, f"{scores[label]:>{figure_width}.2g}", DIM)
    legend: Text = "" if truth is None else [("✓", TEAL), " the truth"]
    return f"↕ {len(names):,} classes" if listed.overflows else legend


def paint_mistakes(canvas: Canvas, lab: ModelLab, viewport: Viewport) -> Text:
    """Paint each held-out pattern that the classifier misnames, over its class and that answer."""
    probes = lab.tests.held_out
    answers = lab.evaluation().held_out_answers
    wrong = lab.evaluation().misnamed
    if not len(wrong):
        canvas.centre((canvas.height - 1) // 2, "none" if len(answers) else "too few to hold any out", DIM)
        return ""
    names = lab.labels.names
    tiles = Tiles(canvas, len(wrong), lab.input_shape, viewport, labelled=True)

    def label(line: Canvas, tile: int) -> None:
        room = (line.width - 1) // 2
        truth = names[probes.labels[wrong[tile]]][:room]
        answer = names[answers[wrong[tile]]][:room]
        line.centre(0, [(truth, TEAL), ("→", DIM), (answer, ORANGE)])

    def pick(x: int, y: int) -> Command | None:
        tile = tiles.under(x, y)
        return None if tile is None else Command("pick", {"number": int(probes.indices[wrong[tile]]) + 1})

    frames = {
        tile: MAT for tile in tiles.visible.tolist() if probes.indices[wrong[tile]] == lab.source.current
    }
    tiles.paint(greys(tiles.sample(probes.inputs[wrong])), frames, label)
    canvas.on("click", pick)
    legend: Text = [("truth", TEAL), "→", ("answer", ORANGE)]
    return [tiles.position(), " · ", *legend] if tiles.position() else legend
