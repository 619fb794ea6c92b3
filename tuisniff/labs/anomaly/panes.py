"""Paints two panes of the anomaly lab: the list of good images, and the inspector of one node.

A node predicts one pixel from a weighted ring of pixels around it. The learnable images are the good ones
that are not held out for setting the threshold, and the first `use_first` of them are in use.
`lab.source.current` is the index of the one that was last shown or chosen. Each painter returns the legend
for its pane's bottom edge.
"""

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import DARK, DIM, DIVERGING, FADED, GOLD, PANEL, PINK, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.commands import Command
from tuisniff.labs.anomaly.heatmaps import display_range, image_colours, resample
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.stimuli.depth import as_floats

CARD_HEIGHT = 4  # the fewest rows for a good image and its number, unless the pane has fewer
FACTS_WIDTH = 30
LEAST_WEIGHT_RANGE = 0.1  # of the colours of a node's weights, either way from the average


def paint_blank(canvas: Canvas, words: str) -> Text:
    """Say, in the middle of a pane, why it has nothing to show."""
    canvas.paragraph((canvas.height - 1) // 2, words, DIM)
    return ""


def paint_good(canvas: Canvas, lab: AnomalyLab, running: bool) -> Text:
    """Paint a page of the learnable images as a grid of cards. A click on one turns to it."""
    good = lab.good
    rows = max(canvas.height // CARD_HEIGHT, 1)
    image_height = max(canvas.height // rows - 1, 1)
    aspect = good.shape[1] / good.shape[0]
    # A cell is two pixels high, and a blank column parts the cards.
    columns = max(round((canvas.width + 1) / (2 * image_height * aspect + 1)), 1)
    width = max((canvas.width + 1) // columns - 1, 1)
    left = (canvas.width + 1 - columns * (width + 1)) // 2
    per_page = rows * columns
    # While the lab runs, a page that followed the stream would flicker.
    first = 0 if running else lab.source.current // per_page * per_page
    for index in range(first, min(first + per_page, len(good.learnable))):
        row, column = divmod(index - first, columns)
        card = canvas.window(left + column * (width + 1), row * (image_height + 1), width, image_height + 1)
        card.pixels(0, 0, _card_colours(lab, index, (2 * image_height, width)))
        number = index + 1
        label: Span = (f" {number} ", DARK, GOLD) if index == lab.source.current else (str(number), DIM)
        card.centre(image_height, [label])
        card.make_button(Command("pick", {"number": number}))
    return f"{len(good.held_out)} more kept back"


def _card_colours(lab: AnomalyLab, index: int, shape: tuple[int, int]) -> np.ndarray:
    """Return a small copy of a learnable image, which is faded if it is not in use."""
    good = lab.good
    file = good.learnable[index]  # its index among all the good images
    if index < lab.settings["use_first"]:
        return image_colours(resample(as_floats(good.originals[file]), shape), good.is_sound)
    values = resample(good.images[file], shape)
    return shade(values, FADED[::-1], *display_range(values))


def paint_node(canvas: Canvas, weights: np.ndarray, facts: list[tuple[str, str]]) -> Text:
    """Paint how far each of a node's weights has moved from the plain average that it starts as.

    `weights` is a square, with NaN outside the node's ring. `facts` are names and values to list below.
    """
    in_ring = ~np.isnan(weights)
    departure = np.nan_to_num(weights * in_ring.sum() - 1)  # 0 for a weight of 1 / the ring's size
    extreme = max(float(np.abs(departure).max()), LEAST_WEIGHT_RANGE)
    canvas.centre(0, "weights vs average", DIM)

    picture_area = canvas.window(0, 1, height=max(canvas.height - len(facts) - 2, 1))
    picture = Picture(picture_area, weights.shape, fill=canvas.width < 2 * len(weights))
    colours = shade(picture.sample(departure), DIVERGING, -extreme, extreme)
    picture.paint(np.where(picture.sample(in_ring) > 0, colours, PANEL))
    centre = len(weights) // 2
    picture.mark(centre, centre, "◆", PINK)

    lines = canvas.window((canvas.width - FACTS_WIDTH) // 2, canvas.height - len(facts), FACTS_WIDTH)
    for y, (name, value) in enumerate(facts):
        lines.text(1, y, name, DIM)
        lines.text(lines.width - 1 - len(value), y, value)
    return key(DIVERGING, f"−{extreme:.0%}", f"+{extreme:.0%}")
