"""Paints the layers lab's panes: the movie, the guesses at it, a layer's map, its weights, and the scores.

Each neuron learns to fire when its *target*, a pixel or another neuron, does. A *guess* is spikes, drawn
where their targets are, and a layer's *map* shows its neurons where they lie. A `Scene` is a frame with its
patch and the network's answer. Layers are numbered from 1, since the frame's pixels count as the first
neurons. A *unit* is a neuron's number without them, and `look.selected` is the unit that the user is
inspecting. A painter that returns `Text` returns the legend for its pane's bottom edge.
"""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BORDER, BRIGHT, DARK, DIM, GOLD, TEAL, TEXT
from tuisniff.drawing.pictures import Picture, Viewport
from tuisniff.labkit.commands import Command
from tuisniff.labkit.inspecting import inspect_picture, move_by_rows
from tuisniff.labkit.view import Look
from tuisniff.labs.layers import guesses, maps
from tuisniff.labs.layers.inspector import TARGET_MARK
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.scenes import Scene

LEGEND_WIDTH = 29  # the narrowest map that has room for its colours' legend
COUNT_WIDTH = 16  # and for its count of neurons
SCORE_NAME_WIDTH = 11
LEAST_FILL = 0.8  # a frame has whole cells to a pixel, if it then takes this share of the room


def frame_picture(canvas: Canvas, levels: np.ndarray, viewport: Viewport) -> Picture:
    """Paint a square of `guesses` levels as large as it fits, on a dark ground, and return its picture."""
    canvas.fill(DARK)
    scale = min(canvas.width, 2 * canvas.height) / len(levels)
    picture = Picture(canvas, levels.shape, viewport, fill=int(scale) < LEAST_FILL * scale, fine=True)
    picture.paint(guesses.COLOURS[picture.sample(levels, np.max)])
    return picture


def paint_movie(canvas: Canvas, lab: LayersLab, scene: Scene, look: Look) -> Text:
    """Paint a frame. The mouse drags the patch over it, and its wheel sizes the patch."""
    footage = lab.source.footage
    greys = footage.greys[scene.position % len(footage.greys)] if footage and not look.plain else None
    viewport = look.viewports["Movie"]
    picture = frame_picture(canvas, guesses.movie_levels(scene, greys, trails=not look.plain), viewport)
    _mark_inspected(picture, lab, look)

    def drag(x: int, y: int) -> Command | None:
        row, column = picture.under(x, y)
        is_there = (row, column) == lab.source.patch_centre and lab.source.hidden.any()
        return None if is_there else Command("move_patch", {"row": row, "column": column})

    if lab.source.has_patch:
        picture.canvas.on("drag", drag)
        if not viewport.zoom:
            canvas.on("wheel", lambda columns, rows: Command("shrink_patch" if rows > 0 else "widen_patch"))
    if footage:
        return f"frame {scene.position % len(footage.edges) + 1:,} of {len(footage.edges):,}"
    return _directions(lab, scene.direction)


def _directions(lab: LayersLab, heading: int) -> Text:
    """Return an arrow for each direction of motion. Only the first `use_first` are in use."""
    legend: list[Span] = []
    for direction, arrow in enumerate(maps.ARROWS):
        if direction == heading:
            legend += [" ", (arrow, BRIGHT, BORDER)]
        else:
            legend += [" ", (arrow, TEXT if direction < lab.settings["use_first"] else BORDER)]
    return legend[1:]


def paint_guess(canvas: Canvas, lab: LayersLab, scene: Scene, look: Look) -> Text:
    """Paint the guess at the movie. A click inspects a neuron of layer 1 that guesses that pixel."""
    picture = frame_picture(canvas, guesses.guess_levels(lab.learner, scene), look.viewports["Guess"])
    _inspect_guessers(picture, lab, scene, 1)
    _mark_inspected(picture, lab, look)
    if look.selected is not None:
        inspected = lab.learner.layer_of(lab.neuron_of(look.selected))
        move_by_rows(canvas, lab.learner.layers[inspected].row_length)  # for the up and down keys

    if not scene.hidden.any():
        return guesses.key(right="right", wrong="wrong", missed="missed")
    has_deeper_guessers = lab.learner.layers[-1].planar and len(lab.layer_numbers) > 1
    return _patch_legend(canvas, has_deeper_guessers)


def _patch_legend(canvas: Canvas, has_deeper_guessers: bool) -> Text:
    """Name as many of the guess's colours as fit. Gold and pink may share a name."""
    outcomes = guesses.key(right="right", wrong="wrong", missed="missed")
    filled = guesses.key(filled="filled in")
    deeper: list[Span] = []
    swatches: list[Span] = [("■", guesses.PALETTE["filled"])]
    if has_deeper_guessers:
        deeper = [" ", *guesses.key(filled_deeper="by layer 2")]
        swatches.append(("■", guesses.PALETTE["filled deeper"]))
    whole: list[Span] = [*outcomes, " ", *filled, *deeper]
    short: list[Span] = [*outcomes, " ", *swatches, " filled"]
    for legend in whole, short:
        if length(legend) + 2 <= canvas.width:  # with a space each side
            return legend
    return guesses.key(filled="filled in", wrong="wrong")


def paint_layer_guess(canvas: Canvas, lab: LayersLab, scene: Scene, number: int, viewport: Viewport) -> None:
    """Paint what layer `number` alone guesses. A click inspects the neuron that guesses at that place."""
    picture = frame_picture(canvas, guesses.layer_levels(lab.learner, scene, number), viewport)
    _inspect_guessers(picture, lab, scene, number)


def _inspect_guessers(picture: Picture, lab: LayersLab, scene: Scene, number: int) -> None:
    def unit_at(row: int, column: int) -> int:
        return guesses.guesser(lab.learner, scene.spikes, number, row, column) - lab.pixels

    inspect_picture(picture, unit_at)


def _mark_inspected(picture: Picture, lab: LayersLab, look: Look) -> None:
    """Mark the inspected neuron and its target on a picture of the frame."""
    if look.selected is not None:
        network = lab.learner
        inspected = lab.neuron_of(look.selected)
        row, column = network.places[network.targets[inspected]].astype(int).tolist()
        picture.mark(row, column, *TARGET_MARK)
        picture.cursor(*network.places[inspected].astype(int).tolist())


def paint_layer(
    canvas: Canvas, lab: LayersLab, number: int, colouring: maps.MapColouring, look: Look
) -> Text:
    """Paint the map of layer `number`. A click inspects the neuron under it."""
    network = lab.learner
    layer = network.layers[number]
    grid = maps.neuron_grid(layer)
    inspected = None if look.selected is None else lab.neuron_of(look.selected)
    reveal = None  # the row and column to scroll to
    if inspected is not None and network.layer_of(inspected) == number:
        reveal = maps.grid_position(layer, inspected)
        move_by_rows(canvas, layer.row_length)  # for the up and down keys
    picture = Picture(canvas, grid.shape, look.viewports[f"Layer {number}"], fill=True, reveal=reveal)
    picture.paint(colouring.paint(maps.sampler(picture, layer)))
    if inspected is not None and network.layer_of(target := network.targets[inspected]) == number:
        picture.mark(*maps.grid_position(layer, target), *TARGET_MARK)
    if reveal:
        picture.cursor(*reveal)
    inspect_picture(picture, lambda row, column: int(grid[row, column]) - lab.pixels)

    if (number == 1 or look.maximised) and canvas.width >= LEGEND_WIDTH:
        return colouring.legend
    return f"{layer.stop - layer.start:,} neurons" if canvas.width >= COUNT_WIDTH else ""


def paint_score(line: Canvas, name: str, score: float, ink: int) -> None:
    """Paint a score's name, a meter of it and its figure, on one row."""
    line.text(1, 0, name, DIM if ink == DIM else TEXT)
    meter_width = line.width - SCORE_NAME_WIDTH - len(" 0.00 ") - 1
    line.text(SCORE_NAME_WIDTH + 1, 0, [*meter(score, meter_width, ink), f" {score:.2f}"])


def paint_scores(canvas: Canvas, measures: dict[str, float]) -> Text:
    """Paint each score above that of the trivial method which it is set beside."""
    top = max((canvas.height - 5) // 2, 0)
    gap = int(canvas.height > 4)
    paint_score(canvas.window(0, top), "guessed", measures["guessed"], TEAL)
    paint_score(canvas.window(0, top + 1), "last frame", measures["last_frame"], DIM)
    paint_score(canvas.window(0, top + 2 + gap), "filled in", measures["filled_in"], GOLD)
    paint_score(canvas.window(0, top + 3 + gap), "a blur", measures["blur"], DIM)
    return "on unseen clips; 1 is perfect"
