"""Draws a grid of numbers: as cards with figures on them if there is room, and otherwise as a picture.

It shows a learning rule's arrays while the user steps through its code. A card is a coloured box for one
number, and a figure is a number as text. A `Palette` gives each value's colour. Ink is the colour of text,
and paper is the colour behind it.
"""

from collections.abc import Callable
from math import ceil, sqrt

import numpy as np

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import BRIGHT, DARK, PANEL, PINK, to_oklab
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.exhibits import SMALL, extreme, mark_on_dark
from tuisniff.labkit.stepper.palette import Palette, figure

CARD = 5  # cells across the narrowest card, one of which is left blank
CARD_ROWS = 0.8  # the height that counts as equal to that width, when layouts are compared
WIDEST_CARD = 9
TALLEST_CARD = 3
MOST_CARDS = 400
PALE = 0.62  # the lightness, in Oklab, above which a card takes dark figures
ASPECT = 1.5  # of a long row that is folded into a picture
MARK = "◆"


def paint_grid(
    canvas: Canvas,
    values: np.ndarray,
    palette: Palette,
    columns: int | None = None,
    chosen: int | None = None,
    choose: Callable[[int], object] | None = None,
    name: Callable[[int], str] | None = None,
) -> None:
    """Draw `values` in reading order, in so many `columns` or else as many as suit the canvas.

    The `chosen` one is marked, and a click on any other calls `choose` with its index. Cards that are tall
    enough are headed with their `name`.
    """
    values = values.ravel()
    if not values.size or not canvas.cells.size:
        return
    across = columns or _columns_of_cards(values.size, canvas)
    rows = ceil(values.size / across)
    if values.size <= MOST_CARDS and across * CARD <= canvas.width and rows <= canvas.height:
        _paint_cards(canvas, values, palette, across, chosen, choose, name)
    else:
        across = columns or ceil(sqrt(values.size * ASPECT))  # the same in any pane, so that units stay put
        _paint_pixels(canvas, values, palette, across, chosen, choose)


def _columns_of_cards(count: int, canvas: Canvas) -> int:
    """Return the number of columns that makes so many cards largest."""

    def size(across: int) -> float:
        card_width = canvas.width // across
        card_height = canvas.height // ceil(count / across)
        return min(card_width / CARD, card_height / CARD_ROWS)

    most = max(min(count, canvas.width // CARD), 1)
    return max(range(1, most + 1), key=size)


def _paint_cards(
    canvas: Canvas,
    values: np.ndarray,
    palette: Palette,
    across: int,
    chosen: int | None,
    choose: Callable[[int], object] | None,
    name: Callable[[int], str] | None,
) -> None:
    """Draw the values as a centred grid of cards, `across` to a row, with the `chosen` one in pink."""
    rows = ceil(values.size / across)
    card_width = min(canvas.width // across, WIDEST_CARD)
    card_height = min(canvas.height // rows, TALLEST_CARD, card_width // 2)
    left = (canvas.width - across * card_width) // 2
    top = (canvas.height - rows * card_height) // 2

    papers = palette.colours(values.astype(float))
    lightness = to_oklab(papers)[:, 0]
    inks = np.where(lightness > PALE, DARK, BRIGHT)
    if chosen is not None and 0 <= chosen < values.size:
        papers[chosen] = PINK
        inks[chosen] = DARK
    for index, value in enumerate(values):
        row, column = divmod(index, across)
        card = canvas.window(left + column * card_width, top + row * card_height, card_width, card_height)
        ink = int(inks[index])
        card.fill(int(papers[index]))
        card.centre(card.height // 2, _figure_within(value, card_width - 1), ink)
        if name and card.height > 1:
            card.centre(0, name(index), ink)
        if choose:
            card.on("click", lambda x, y, index=index: choose(index))  # type: ignore[misc]


def _figure_within(value: np.generic, width: int) -> str:
    """Return the most exact figure that fits `width` cells, or nothing if none does."""
    if isinstance(value, np.bool_):
        return "yes" if value else "·"
    spellings = [figure(value, digits) for digits in (3, 2, 1)]
    spellings += [spelling.replace("0.", ".", 1) for spelling in spellings if abs(float(value)) < 1]
    return next((spelling for spelling in spellings if len(spelling) <= width), "")


def _paint_pixels(
    canvas: Canvas,
    values: np.ndarray,
    palette: Palette,
    across: int,
    chosen: int | None,
    choose: Callable[[int], object] | None,
) -> None:
    """Draw the values as a picture of `across` columns, blank where they are not finite."""
    rows = ceil(values.size / across)
    grid = np.full((rows, across), np.nan)
    grid.ravel()[: values.size] = values.astype(float)
    exact_scale = min(canvas.width / across, 2 * canvas.height / rows)
    is_stretched = exact_scale < 1 or (exact_scale < 2 and min(grid.shape) > SMALL)
    picture = Picture(canvas, grid.shape, fill=is_stretched, fine=True)
    # Where values share a pixel, `extreme` keeps the one furthest from 0.
    reduce = extreme if palette.low <= 0 else np.mean
    colours = palette.colours(picture.sample(np.nan_to_num(grid, posinf=0, neginf=0), reduce))
    has_value = picture.sample(np.isfinite(grid), np.max)
    picture.paint(np.where(has_value, colours, PANEL))
    if chosen is not None:
        mark_on_dark(picture, (divmod(chosen, across), MARK, PINK))

    def click(x: int, y: int) -> None:
        row, column = picture.under(x, y)
        index = row * across + column
        if choose and index < values.size:
            choose(index)

    picture.canvas.on("click", click)
