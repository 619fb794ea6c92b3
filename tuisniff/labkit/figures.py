"""Paints the pictures that a user's class returns. Each is a `Figure`: an array, and a style to draw it in.

`like` is the height and width of the lab's input. An array whose rows are of that size is a stack of images,
and each of those is a tile. A painter returns the legend for its pane's bottom edge.
"""

from collections.abc import Callable
from math import ceil, isqrt, prod

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import DIVERGING, GREYS, HEAT, PANEL, pack, shade
from tuisniff.drawing.layout import key
from tuisniff.drawing.pictures import Picture, Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.drawing.wheel import BRIGHT_SELECTIVITY, HUES, angle_colours
from tuisniff.models.custom.pictures import BYTE, Figure

LONGEST_ROW = 8  # a longer vector is folded
OVERSHOOT = 1.25  # up to which a picture like the input is still drawn in greys
BOLD = 0.5  # a stack from -1 to 1 that passes this both ways is taken for patterns
WIDTH_FOR_LONG_KEY = 20
WIDTH_FOR_SCALE_NOTE = 36
PERCEPTIBLE = 1e-9  # of a tile's largest value; a smaller spread is rounding


def images_of(figure: Figure, like: tuple[int, ...]) -> np.ndarray:
    """Return a figure's values as (images, height, width). Those of `rgb` have a last axis besides."""
    values = figure.values
    if figure.style == "rgb":
        if values.ndim == 2:
            return np.stack([_folded(channel[None], like) for channel in values.T], axis=-1)
        return values.reshape(-1, *values.shape[-3:])
    if values.ndim == 3:
        return values
    if values.ndim == 1:
        return _folded(values[None], like)
    if figure.style == "tiles" or (figure.style != "angles" and _is_stack(values, like)):
        return _folded(values, like)
    return values[None]


def _is_stack(matrix: np.ndarray, like: tuple[int, ...]) -> bool:
    """Whether each row is an image. In a symmetric matrix, such as a Hopfield network's, it is not."""
    rows, length = matrix.shape
    is_symmetric = rows == length and np.array_equal(matrix, matrix.T)
    return length == prod(like) and not is_symmetric


def _folded(rows: np.ndarray, like: tuple[int, ...]) -> np.ndarray:
    """Fold each row like the input if it is of that size, or else into about a square, padded with NaN."""
    count, length = rows.shape
    if length == prod(like) and len(like) == 2:
        return rows.reshape(count, *like)
    if length <= LONGEST_ROW:
        return rows[:, None]
    width = isqrt(length - 1) + 1
    width = next((side for side in range(width, 2 * width) if length % side == 0), width)
    padding = ceil(length / width) * width - length
    return np.pad(rows, [(0, 0), (0, padding)], constant_values=np.nan).reshape(count, -1, width)


def paint_figure(
    figure: Figure,
    like: tuple[int, ...],
    viewport: Viewport,
    canvas: Canvas,
    on_input_shaped: Callable[[Picture], None] | None = None,
) -> Text:
    """Paint a figure in its style. `on_input_shaped` is given a single picture that is like the input."""
    images = images_of(figure, like)
    shape = images.shape[1:3]
    if len(images) > 1:
        tiles = Tiles(canvas, len(images), shape, viewport)
        colours, legend = _coloured(figure, images, like, tiles.sample, canvas.width)
        tiles.paint(colours, {})
        return f"{tiles.position()} of {len(images):,}" if tiles.position() else legend

    picture = Picture(canvas, shape, viewport)
    colours, legend = _coloured(figure, images, like, lambda one: picture.sample(one[0])[None], canvas.width)
    picture.paint(colours[0])
    if on_input_shaped and shape == like:
        on_input_shaped(picture)
    return legend


def _coloured(
    figure: Figure,
    images: np.ndarray,
    like: tuple[int, ...],
    sample: Callable[[np.ndarray], np.ndarray],
    width: int,
) -> tuple[np.ndarray, Text]:
    """Return the colours of what `sample` takes from the images, and their legend."""
    legend: Text
    if figure.style == "rgb":
        channels = np.stack([sample(channel) for channel in np.moveaxis(images, -1, 0)], axis=-1)
        values = channels[..., 0]
        colours = pack(np.rint(np.nan_to_num(channels) * BYTE))
        legend = ""
    elif figure.style == "angles":
        values = sample(_strengths(figure, like) * np.exp(2j * images))  # so that shrinking averages rightly
        colours = angle_colours(np.nan_to_num(values))
        legend = key(HUES, "0°", "180°", 8)
    elif figure.style == "plain" and _could_be_inputs(images, like):
        values = sample(images)
        colours = shade(values, GREYS)
        legend = key(GREYS, "-1", "1")
    elif figure.style != "tiles" and len(images) == 1:
        extreme = float(np.nanmax(np.abs(images))) or 1
        is_positive = np.nanmin(images) >= 0 and np.nanmax(images) > 0
        colour_map = HEAT if is_positive else DIVERGING
        low = 0 if is_positive else -extreme
        values = sample(images)
        colours = shade(values, colour_map, low, extreme)
        legend = key(colour_map, f"{low:.2g}", f"{extreme:.2g}", 5 if width >= WIDTH_FOR_LONG_KEY else 3)
    else:
        values = sample(images)
        colours, legend = each_on_its_scale(values, is_signed=bool(np.nanmin(images) < 0))
        if width >= WIDTH_FOR_SCALE_NOTE:
            legend = ["each on its own scale · ", *legend]
    return np.where(np.isnan(values), PANEL, colours), legend


def _strengths(figure: Figure, like: tuple[int, ...]) -> np.ndarray | float:
    """Return the strength of each angle, on the scale of the colour wheel's rows."""
    if figure.strength is None:
        return 1
    strengths = images_of(Figure(figure.strength, "angles"), like)
    return strengths / (np.nanmax(strengths) or 1) * 1.5 * BRIGHT_SELECTIVITY


def _could_be_inputs(images: np.ndarray, like: tuple[int, ...]) -> bool:
    """Whether the images are like the input, and from -1 to 1. A faint stack is filters, and not inputs."""
    if images.shape[1:] != like or np.abs(images).max() > OVERSHOOT:
        return False
    return len(images) == 1 or (images.min() < -BOLD and images.max() > BOLD)


def each_on_its_scale(images: np.ndarray, is_signed: bool) -> tuple[np.ndarray, list[Span]]:
    """Colour each image by its own range: about zero if `is_signed`, or else from its least to its most."""
    largest = np.nanmax(np.abs(images), axis=(1, 2), keepdims=True, initial=0)
    if is_signed:
        return shade(images / np.where(largest > 0, largest, 1), DIVERGING), key(DIVERGING, "−", "+")
    least = np.nanmin(images, axis=(1, 2), keepdims=True, initial=np.inf)
    spread = np.where(largest - least > PERCEPTIBLE * largest, largest - least, np.inf)
    return shade((images - least) / spread, HEAT, 0, 1), key(HEAT, "low", "high")
