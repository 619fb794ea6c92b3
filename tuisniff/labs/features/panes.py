"""The input with its spikes, the layers' scores, and the inspector."""

from collections.abc import Sequence

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import meter
from tuisniff.drawing.colours import BRIGHT, DIM, TEXT
from tuisniff.drawing.pictures import enlarge
from tuisniff.drawing.plots import Level, Line, plot
from tuisniff.drawing.scales import step_scale, value_scale
from tuisniff.labkit.board import EARLIER_COLOUR
from tuisniff.labkit.commands import Command
from tuisniff.labkit.pattern_view import category
from tuisniff.labkit.view import Inspect, Look
from tuisniff.labs.features.galleries import BLACK, ROOMS, SIGNAL, Gallery, heard_by
from tuisniff.labs.features.lab import Answer, FeaturesLab
from tuisniff.labs.features.measures import SCORES

FILLED = 0.5  # how much of the top layer must expect a pixel for it to be filled in
GLOWS = (0x0087FF, 0x008787, 0x5F005F)  # where each layer fires
HOLE = 0x3A3A3A


def filled_in(answer: Answer) -> np.ndarray:
    return (answer.imagined >= FILLED) & ~answer.frame


def input_colours(answer: Answer, layers: Sequence[slice], shown: Sequence[int]) -> np.ndarray:
    """White strokes, over a glow for each of the `shown` layers. Layer 1 fires on the strokes themselves."""
    colours = np.full(answer.frame.shape, BLACK, np.uint32)
    for layer in reversed(shown):
        colours[answer.spikes[..., layers[layer]].any(axis=2)] = GLOWS[layer]
    predicted = answer.spikes[..., layers[0]].any(axis=2) & (list(shown) == [0])
    colours[answer.frame & ~predicted] = BRIGHT
    return colours


def paint_scores(canvas: Canvas, lab: FeaturesLab, look: Look) -> None:
    """A line for each layer, on one scale. Behind them are those before an edit, and the untrained level."""
    if not lab.step:
        return canvas.centre((canvas.height - 1) // 2, "no steps yet", DIM)
    steps = np.append(lab.curves.steps, lab.step)
    lines = []
    for name, room in zip(SCORES, ROOMS, strict=True):
        values = np.append(lab.curves[name], lab.measures()[name])
        lines.append(Line(steps, values, room.colour, name=room.name if look.plain else ""))
        if look.earlier_curves and len(look.earlier_curves.steps):
            lines.append(
                Line(
                    look.earlier_curves.steps,
                    look.earlier_curves[name],
                    EARLIER_COLOUR,
                    dashed=look.plain,
                    behind=True,
                )
            )
    levels = []
    if (naive := lab.untrained_levels().get(SCORES[-1])) is not None:
        levels.append(Level(naive, [f" untrained {naive:.2f}", "untrained", "naive"]))
    # The whole climb is shown, however lately the lab was poked.
    charted = np.concatenate([line.steps for line in lines])
    across = step_scale(int(charted[charted > 0].min()), int(charted.max()), 0)
    plot(canvas, lines, across, value_scale(lines[-1].values, 0, 1), lab.curves.marks.tolist(), False, levels)


def paint_shapes(canvas: Canvas, lab: FeaturesLab) -> Text:
    """Each name in use, with the F1 of the top layer's best feature for it. A click picks it."""
    source = lab.source
    classes = source.patterns.classes[: lab.settings["use_first"]]
    firsts = np.unique(classes, return_index=True)[1]
    if source.added in firsts[canvas.height :]:
        firsts = np.roll(firsts, -int(np.argmax(firsts == source.added)))
    for y, pattern in enumerate(firsts[: canvas.height].tolist()):
        ink = int(category(classes[pattern]))
        f1 = lab.best_sign(pattern)[1]
        line = canvas.window(0, y, height=1)
        line.window(1, 0, 11).text(0, 0, source.patterns.names[pattern], ink)
        line.text(13, 0, [*meter(f1, canvas.width - 19, ink), (f" {f1:.2f}", DIM)])
        line.answers(Command("pick", {"number": pattern + 1}))
    hidden = len(firsts) - canvas.height
    return f"and {hidden:,} more" if hidden > 0 else "its best feature's score"


def paint_inspector(canvas: Canvas, galleries: Sequence[Gallery], feature: int) -> Text:
    """A feature, then those that it listens to most, then those that the first of these listens to."""
    lab = galleries[0].lab
    layer = lab.learner.layer_of(feature)
    gallery = galleries[layer]
    index = feature - galleries[layer].first
    pattern, f1 = (values[index] for values in gallery.signs)
    facts = [("fires in", DIM), (f"{lab.fired[-max(lab.step, 1) :, feature].mean():.0%}", TEXT)]
    if f1 >= SIGNAL:
        facts += [("signals", DIM), (lab.source.patterns.names[pattern], TEXT), (f"score {f1:.2f}", TEXT)]
    roomy = canvas.height >= 36
    times = max((canvas.width if roomy else 14) // gallery.side, 1)
    y = _paint_row(canvas, 0, gallery, np.array([feature]), min(times, 4))
    if roomy:
        canvas.text(0, y, [(f"{words} ", ink) for words, ink in facts[:2]] + [("of frames", DIM)])
        canvas.text(0, y + 1, [(f"{words} ", ink) for words, ink in facts[2:]])
        y += 2
    else:
        for line, (words, ink) in enumerate(facts):
            canvas.text(gallery.side * times + 1, line, words, ink)
    for depth, lower in enumerate(reversed(galleries[:layer])):
        y += canvas.height >= 18
        canvas.text(0, y, "↓ the first listens to" if depth else "↓ it listens to", DIM)
        times = 2 if roomy and not lower.layer else 1
        heard = heard_by(lab, feature)
        across = (canvas.width + 1) // (lower.side * times + 1)
        y = _paint_row(canvas, y + 1, lower, heard[: min(across, 4)], times)
        if roomy and lower.layer:
            y = _paint_row(canvas, y, lower, heard[across : 2 * across], times)
        feature = int(heard[0])
    return "click to follow" if layer else "it listens to pixels"


def _paint_row(canvas: Canvas, y: int, gallery: Gallery, features: np.ndarray, times: int) -> int:
    """Tiles that a click inspects. Return the row after them."""
    side = gallery.side * times
    for place, colours in enumerate(gallery.colours(features - gallery.first)):
        tile = canvas.window(place * (side + 1), y, side, (side + 1) // 2)
        tile.pixels(0, 0, enlarge(colours, times))
        tile.answers(Inspect(int(features[place])))
    return y + (side + 1) // 2
