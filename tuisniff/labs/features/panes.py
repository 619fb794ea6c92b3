"""Paints the features lab's panes: the input, each layer's tiles, the scores and the shapes.

A *feature* is a learned detector, and its *tile* is a picture of what it has fired for. A *score* is the F1
with which the best feature for a shape detects it. An `Answer` is the network's response to a frame: `spikes`
is (rows, columns, features), and `fired` has a flag for each feature. Where the user has rubbed out part of a
shape (`source.hole`), the top layer *fills in* the pixels that it expects. `look` is the screen's state. A
painter that returns `Text` returns the legend for its pane's bottom edge.
"""

from collections.abc import Sequence

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import counted, meter
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, PINK, TEXT
from tuisniff.drawing.pictures import show
from tuisniff.drawing.plots import Level, Line, plot
from tuisniff.drawing.scales import step_scale, value_scale
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.charts import EARLIER_COLOUR, untrained_scores
from tuisniff.labkit.commands import Command
from tuisniff.labkit.inspecting import inspect_tiles
from tuisniff.labkit.sources.shapes import ShapeSource
from tuisniff.labkit.view import Look
from tuisniff.labs.features.lab import Answer, FeaturesLab, filled_in
from tuisniff.labs.features.measures import SCORES
from tuisniff.labs.features.tiles import BLACK, LAYER_STYLES, LayerTiles
from tuisniff.stimuli.thinning import BOX

GLOWS = (0x0087FF, 0x008787, 0x5F005F)  # the colours of the places where each layer fires
HOLE = 0x3A3A3A  # the colour of a part that was rubbed out
LARGE_TILES_HEIGHT = 28  # rows, for two lines of top tiles at twice the size
NAME_WIDTH = 11  # in the list of shapes


def paint_input(canvas: Canvas, lab: FeaturesLab, answer: Answer | None, shown: Sequence[int]) -> Text:
    """Paint the input and, if `answer` is for it, where the `shown` layers fire and what is filled in."""
    source = lab.source
    legend: list[Span] = []
    if answer is None or not np.array_equal(answer.frame, source.seen):
        colours = np.where(source.seen, BRIGHT, BLACK)
    else:
        colours = input_colours(answer, lab.learner.layers, shown)
        if source.hole.any():
            colours = np.where(source.hole & (colours == BLACK), HOLE, colours)
            colours[filled_in(answer)] = GOLD
            legend = [("■", GOLD), " filled" if shown else " filled in"]
        elif shown:
            legend = ["firing in"]
        for layer in shown:
            legend += [(" ■", GLOWS[layer]), f"{layer + 1}"]
    show(canvas, _crop_round_shape(canvas, colours, source), lambda values: values, np.max)
    return legend


def _crop_round_shape(canvas: Canvas, colours: np.ndarray, source: ShapeSource) -> np.ndarray:
    """Crop a frame to the canvas. It is a torus, so it is rolled as little as keeps the shape whole."""
    margin = BOX // 2 + 1
    for axis, room in enumerate((2 * canvas.height, canvas.width)):
        side = min(max(room, BOX + 2), source.size)
        centre = int(source.place[axis])
        new_centre = int(np.clip(centre * side // source.size, margin, side - 1 - margin))
        colours = np.roll(colours, new_centre - centre, axis).take(range(side), axis)
    return colours


def input_colours(answer: Answer, layers: Sequence[slice], shown: Sequence[int]) -> np.ndarray:
    """Colour a frame: white strokes, over a glow where each of the `shown` layers fires.

    `layers` has each layer's slice of the features.
    """
    colours = np.full(answer.frame.shape, BLACK, np.uint32)
    for layer in reversed(shown):
        colours[answer.spikes[..., layers[layer]].any(axis=2)] = GLOWS[layer]
    white = answer.frame
    if list(shown) == [0]:  # the first layer fires on the strokes themselves, which would hide its glow
        white = white & ~answer.spikes[..., layers[0]].any(axis=2)
    colours[white] = BRIGHT
    return colours


def paint_layer(canvas: Canvas, layer: LayerTiles, answer: Answer | None, look: Look) -> Text:
    """Paint a layer's tiles, with those that fire in `answer` lit and the inspected one framed."""
    order = layer.order  # the tiles' numbers as they are shown; `layer.first` more is a tile's feature
    firing: list[int] = []  # places in that order
    lit = None
    frames = {}
    if answer is not None:
        firing = np.flatnonzero(answer.fired[layer.features][order]).tolist()
        if look.plain:  # the terminal has few colours, so a lit tile would not stand out
            frames = dict.fromkeys(firing, GOLD)
        else:
            lit = answer.fired

    reveal = None  # the place to scroll to
    if look.selected is not None and 0 <= look.selected - layer.first < len(layer):
        reveal = int(np.argmax(order == look.selected - layer.first))
        frames[reveal] = PINK
    elif look.fast:  # steps go by too quickly to follow
        reveal = 0
    elif layer.is_top and firing:
        reveal = firing[0]

    viewport = look.viewports[layer.style.name]
    # A calm board gives a tall pane larger tiles, and not more of them.
    extra_zoom = 1 if look.calm and layer.is_top and canvas.height >= LARGE_TILES_HEIGHT else 0
    viewport.zoom = max(viewport.zoom, 0) + extra_zoom
    tiles = Tiles(canvas, len(layer), (layer.side, layer.side), viewport, reveal=reveal)
    viewport.zoom = max(viewport.zoom - extra_zoom, 0)
    tiles.paint(layer.colours(order[tiles.visible], lit), frames)
    inspect_tiles(tiles, (layer.first + order).tolist(), look.selected)

    legend: list[Span] = []
    if firing:
        legend = [(f"{'framed' if look.plain else 'lit up'}: {len(firing)} firing", TEXT), " · "]
    position = tiles.position()
    count = f"{position} of {len(layer)}" if position else counted(len(layer), "feature")
    return [*legend, f"layer {layer.layer + 1} · ", count]


def paint_scores(canvas: Canvas, lab: FeaturesLab, look: Look) -> None:
    """Plot each layer's score on one scale, over the scores from before an edit and the untrained level."""
    if not lab.step:
        canvas.centre((canvas.height - 1) // 2, "no steps yet", DIM)
        return
    steps = np.append(lab.curves.steps, lab.step)  # `curves` has the measures as sampled so far
    earlier = look.earlier_curves  # from before the user edited the rule
    lines = []
    for name, style in zip(SCORES, LAYER_STYLES, strict=True):
        values = np.append(lab.curves[name], lab.measures()[name])
        lines.append(Line(steps, values, style.colour, name=style.name if look.plain else ""))
        if earlier and len(earlier.steps):
            lines.append(Line(earlier.steps, earlier[name], EARLIER_COLOUR, dashed=look.plain, behind=True))
    levels = []
    untrained = untrained_scores(lab, look).get(SCORES[-1])
    if untrained is not None:
        levels.append(Level(untrained, [f" untrained {untrained:.2f}", "untrained", "naive"]))
    # The whole climb is shown, however recent the last command was.
    charted = np.concatenate([line.steps for line in lines])
    across = step_scale(int(charted[charted > 0].min()), int(charted.max()), 0)
    up = value_scale(lines[-1].values, 0, 1)
    plot(canvas, lines, across, up, lab.curves.marks.tolist(), levels=levels)


def paint_shapes(canvas: Canvas, lab: FeaturesLab) -> Text:
    """List each name in use, with the F1 of the top layer's best feature for it. A click picks it."""
    source = lab.source
    # The number of each pattern's name, for the patterns in use. Patterns with one name are one shape.
    classes = source.patterns.classes[: lab.settings["use_first"]]
    _, patterns = np.unique(classes, return_index=True)  # the first of each name
    if source.added in patterns[canvas.height :]:  # the user's drawing would be out of sight
        patterns = np.roll(patterns, -int(np.argmax(patterns == source.added)))
    meter_left = NAME_WIDTH + 2
    meter_width = canvas.width - meter_left - len(" 0.00 ")
    for y, pattern in enumerate(patterns[: canvas.height].tolist()):
        _, f1 = lab.best_feature(pattern)
        line = canvas.window(0, y, height=1)
        line.window(1, 0, NAME_WIDTH).text(0, 0, source.patterns.names[pattern], TEXT)
        line.text(meter_left, 0, [*meter(f1, meter_width, LAYER_STYLES[-1].colour), (f" {f1:.2f}", DIM)])
        line.make_button(Command("pick", {"number": pattern + 1}))
    hidden = len(patterns) - canvas.height
    return f"and {hidden:,} more" if hidden > 0 else "its best feature's score"
