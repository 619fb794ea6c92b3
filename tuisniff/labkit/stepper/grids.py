"""A grid of numbers: as cards with figures on them if there is room, and otherwise as a picture."""

from collections.abc import Callable
from math import ceil, sqrt

import numpy as np

from tuisniff.drawing.canvas import GLYPH, PAPER, Canvas
from tuisniff.drawing.colours import BRIGHT, DARK, PANEL, PINK, to_oklab
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.exhibits import SMALL, extreme
from tuisniff.labkit.stepper.palette import Palette, figure

CARD = 5  # cells across the narrowest card, one of which is left blank
MOST_CARDS = 400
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
    """`values` go in reading order, in so many `columns` or else as many as suit the canvas.

    The `chosen` one is marked, and a click on any other calls `choose` with its index.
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
    """Those that make the cards largest."""

    def size(across: int) -> float:
        return min(canvas.width // across / CARD, canvas.height // ceil(count / across) / 0.8)

    return max(range(1, max(min(count, canvas.width // CARD), 1) + 1), key=size)


def _paint_cards(
    canvas: Canvas,
    values: np.ndarray,
    palette: Palette,
    across: int,
    chosen: int | None,
    choose: Callable[[int], object] | None,
    name: Callable[[int], str] | None,
) -> None:
    rows = ceil(values.size / across)
    wide = min(canvas.width // across, 9)
    tall = min(canvas.height // rows, 3, wide // 2)
    left = (canvas.width - across * wide) // 2
    top = (canvas.height - rows * tall) // 2

    papers = palette.colours(values.astype(float))
    inks = np.where(to_oklab(papers)[:, 0] > 0.62, DARK, BRIGHT)
    for index, value in enumerate(values):
        row, column = divmod(index, across)
        card = canvas.window(left + column * wide, top + row * tall, wide, tall)
        paper, ink = (PINK, DARK) if index == chosen else (int(papers[index]), int(inks[index]))
        card.fill(paper)
        card.centre(card.height // 2, _fitted(value, wide - 1), ink)
        if name and card.height > 1:
            card.centre(0, name(index), ink)
        if choose:
            card.on("click", lambda x, y, index=index: choose(index))  # type: ignore[misc]


def _fitted(value: np.generic, width: int) -> str:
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
    padded = np.append(values.astype(float), np.full(-values.size % across, np.nan))
    grid = padded.reshape(-1, across)
    room = min(canvas.width / across, 2 * canvas.height / len(grid))
    is_stretched = room < 1 or (room < 2 and min(grid.shape) > SMALL)
    picture = Picture(canvas, grid.shape, fill=is_stretched, fine=True)
    reduce = extreme if palette.low <= 0 else np.mean
    colours = palette.colours(picture.sample(np.nan_to_num(grid, posinf=0, neginf=0), reduce))
    picture.paint(np.where(picture.sample(np.isfinite(grid), np.max), colours, PANEL))
    if chosen is not None:
        picture.mark(*divmod(chosen, across), MARK, PINK)
        cells = picture.canvas.cells
        cells[PAPER][cells[GLYPH] == ord(MARK)] = DARK

    def click(x: int, y: int) -> None:
        row, column = picture.under(x, y)
        if choose and row * across + column < values.size:
            choose(row * across + column)

    picture.canvas.on("click", click)
