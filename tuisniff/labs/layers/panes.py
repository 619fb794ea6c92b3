"""Paints the layers lab's panes: the movie, a layer's guess, a layer's map, and the scores.

Each neuron learns to fire when its *target*, a pixel or another neuron some way off, does. A layer's *guess*
is its spikes, drawn where their targets are, and its *map* shows its neurons where they lie. Layers are
numbered from 1, since the frame's pixels count as the first neurons. A *unit* is a neuron's number without
them, and `look.selected` is the unit that the user is inspecting. A painter that returns `Text` returns the
legend for its pane's bottom edge.
"""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BORDER, BRIGHT, DARK, DIM, GOLD, TEAL, TEXT
from tuisniff.drawing.pictures import Picture, Viewport
from tuisniff.labkit.commands import Command
from tuisniff.labkit.inspecting import inspect_picture, move_by_rows
from tuisniff.labkit.view import Look
from tuisniff.labs.layers import guesses, maps
from tuisniff.labs.layers.inspector import NEURON_MARK, TARGET_MARK
from tuisniff.labs.layers.lab import LayersLab

UNLIT, DROPPED, LIT = range(3)  # a pixel of the movie. A dropped one is of the shape, but noise turned it off
MOVIE_COLOURS = np.array([DARK, BORDER, BRIGHT])
LEGEND_WIDTH = 29  # the narrowest map that has room for its colours' legend
COUNT_WIDTH = 16  # and for its count of neurons
ONE_LINE_SCORES_WIDTH = 22  # in a narrower pane, each score's meter goes under its name
SCORE_NAME_WIDTH = 9


def paint_movie(canvas: Canvas, lab: LayersLab, look: Look) -> Text:
    """Paint the present frame. The legend has the directions of motion, and a click picks the next."""
    source = lab.source
    if source.seen.any():  # `seen` is the last input, with noise, and `frame()` is without it
        pixels = np.select([source.seen, source.frame()], [LIT, DROPPED], UNLIT)
    else:
        pixels = np.where(source.frame(), LIT, UNLIT)
    picture = Picture(canvas, pixels.shape, look.viewports["Movie"], fill=True)
    picture.paint(MOVIE_COLOURS[picture.sample(pixels, np.max)])
    if not pixels.any():
        canvas.centre(canvas.height // 2, [("between clips", DIM, DARK)])
    _mark_inspected(picture, lab, look, 0)
    canvas.on("click", lambda x, y: Command("pick", {"by": 1}))

    legend: list[Span] = []
    for direction, arrow in enumerate(maps.ARROWS):
        if direction == source.direction:
            legend += [" ", (arrow, DARK, GOLD)]
        else:
            # Only the first `use_first` directions are in use.
            legend += [" ", (arrow, TEXT if direction < lab.settings["use_first"] else BORDER)]
    return legend[1:]


def paint_guess(canvas: Canvas, lab: LayersLab, number: int, spikes: np.ndarray, viewport: Viewport) -> None:
    """Paint the guess of layer `number`. A click inspects the neuron that guesses at that place."""
    levels = guesses.guess_levels(lab.learner, spikes, number)
    picture = Picture(canvas, levels.shape, viewport, fill=True, fine=True)
    picture.paint(guesses.COLOURS[picture.sample(levels, np.max)])

    def unit_at(row: int, column: int) -> int:
        return guesses.guesser(lab.learner, spikes, number, row, column) - lab.pixels

    inspect_picture(picture, unit_at)


def paint_layer(
    canvas: Canvas, lab: LayersLab, number: int, colouring: maps.MapColouring, look: Look
) -> Text:
    """Paint the map of layer `number`. A click inspects the neuron under it."""
    layer = lab.learner.layers[number]
    grid = maps.neuron_grid(layer)
    reveal = None  # the row and column to scroll to
    if look.selected is not None:
        inspected = lab.neuron_of(look.selected)
        if layer.start <= inspected < layer.stop:
            reveal = maps.grid_position(layer, inspected)
            move_by_rows(canvas, layer.side * layer.depth)  # for the up and down keys
    picture = Picture(canvas, grid.shape, look.viewports[f"Layer {number}"], fill=True, reveal=reveal)
    picture.paint(colouring.paint(maps.sampler(picture, layer)))
    _mark_inspected(picture, lab, look, number)
    inspect_picture(picture, lambda row, column: int(grid[row, column]) - lab.pixels)

    if (number == 1 or look.maximised) and canvas.width >= LEGEND_WIDTH:
        return colouring.legend
    return f"{layer.stop - layer.start:,} neurons" if canvas.width >= COUNT_WIDTH else ""


def _mark_inspected(picture: Picture, lab: LayersLab, look: Look, number: int) -> None:
    """Mark the inspected neuron and its target, if they are in layer `number`."""
    if look.selected is None:
        return
    network = lab.learner
    inspected = lab.neuron_of(look.selected)
    for neuron, (glyph, ink) in (network.targets[inspected], TARGET_MARK), (inspected, NEURON_MARK):
        if network.layer_of(neuron) == number:
            picture.mark(*maps.grid_position(network.layers[number], neuron), glyph, ink)


def paint_scores(canvas: Canvas, lab: LayersLab) -> Text:
    """Paint a meter of each layer's F1, and one of what chance scores."""
    whole, *layers = lab.scores()  # all layers together, and then each
    scores = [(f"layer {number}", TEXT, score.f1, TEAL) for number, score in enumerate(layers, 1)]
    scores.append(("chance", DIM, whole.control, DIM))
    figure_width = len(" 0.00")

    if canvas.width < ONE_LINE_SCORES_WIDTH:
        top = max((canvas.height - 2 * len(scores)) // 2, 0)
        for index, (name, name_ink, f1, ink) in enumerate(scores):
            y = top + 2 * index
            canvas.text(0, y, name, name_ink)
            canvas.text(0, y + 1, [*meter(f1, canvas.width - figure_width, ink), f" {f1:.2f}"])
        return "out of 1"

    pitch = 2 if canvas.height >= 2 * len(scores) - 1 else 1
    rows = pitch * (len(scores) - 1) + 1
    top = max((canvas.height - rows) // 2, 0)
    meter_width = canvas.width - SCORE_NAME_WIDTH - figure_width - 1
    for index, (name, name_ink, f1, ink) in enumerate(scores):
        y = top + pitch * index
        canvas.text(1, y, name, name_ink)
        canvas.text(SCORE_NAME_WIDTH, y, [*meter(f1, meter_width, ink), f" {f1:.2f}"])
    return "F1: 1 would be perfect"
