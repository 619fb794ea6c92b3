"""The player's card: a picture of each lab as their best run left it, with their stars.

A mission is a puzzle in a lab, and a win earns one to three stars. A campaign is a list of missions, and a
chapter is a group of them. A `ListedMission` has the `picture` of its best run, as an array of colours. A
canvas is a grid of terminal cells, each two pixels high.
"""

from collections.abc import Iterator
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import FAILURES, UserError
from tuisniff.core.files import atomic_write
from tuisniff.drawing.canvas import Canvas, Span, wrap
from tuisniff.drawing.colours import BAR, BLUE, BORDER, BRIGHT, DIM, GOLD, PANEL, TEXT, channels
from tuisniff.drawing.pictures import Picture
from tuisniff.labkit.view import Look
from tuisniff.models.custom.files import muted
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.progress import ListedMission

FILM_FRAMES = 24
EXPORT_CELLS = (192, 54)
EXPORT_CELL_WIDTH = 10  # pixels
NARROWEST_NAMED = 12  # cells across a tile, for it to have its mission's name


class Win(NamedTuple):
    """What the player has to show for one mission."""

    listed: ListedMission
    stars: int
    picture: np.ndarray | None


def star_marks(stars: int) -> list[tuple[str, int]]:
    """Return three stars, of which so many are gold."""
    return [("★" * stars, GOLD), ("☆" * (3 - stars), BORDER)]


def paint_picture(canvas: Canvas, colours: np.ndarray | None) -> None:
    """Paint a run's picture as large as it fits, or nothing if its save is lost."""
    if colours is not None and canvas.width and canvas.height:
        picture = Picture(canvas, colours.shape, fill=True, fine=True)
        picture.paint(picture.sample(colours, _blend))


def _blend(colours: np.ndarray, axis: tuple[int, ...]) -> np.ndarray:
    """Join blocks of colours by averaging their red, green and blue."""
    red, green, blue = (((colours >> shift) & 0xFF).mean(axis).astype(np.uint32) for shift in (16, 8, 0))
    return red << 16 | green << 8 | blue


def film_of(win: Win) -> Iterator[tuple[int, np.ndarray]]:
    """Play a best run again, and yield some of its steps, each with the lab's picture.

    A run that can no longer be played gives only its last picture, at step 0.
    """
    best = win.listed.best
    try:
        session = Session.resume(savefile.load(win.listed.best_run))
        first = min(best.began[0], session.now.step) if best else 0
        last = session.now.step
        for step in np.unique(np.linspace(first, last, FILM_FRAMES).round().astype(int)).tolist():
            with muted():
                session.seek(session.timeline.moment_at(step))
                picture = session.sides.board.view(Look()).thumbnail()
            yield step, picture
    except FAILURES:
        if win.picture is not None:
            yield 0, win.picture


def _tiles_in(canvas: Canvas, count: int, caption_rows: int) -> list[Canvas]:
    """Divide a canvas into a centred grid of `count` tiles, each with room for a square and a caption."""

    def side(columns: int) -> int:
        rows = ceil(count / columns)
        return min(canvas.width // columns - 2, 2 * (canvas.height // rows - caption_rows))

    columns = max(range(1, count + 1), key=side)
    rows = ceil(count / columns)
    width = min(canvas.width // columns, max(side(columns) + 4, 26))
    height = min(canvas.height // rows, side(columns) // 2 + caption_rows + 1)
    top = (canvas.height - rows * height) // 2
    tiles = []
    for index in range(count):
        row, column = divmod(index, columns)
        in_row = min(count - row * columns, columns)
        left = (canvas.width - in_row * width) // 2
        tiles.append(canvas.window(left + column * width, top + row * height, width, height))
    return tiles


class Card:
    """The wins of a campaign, as they stood when this was made."""

    def __init__(self, catalogue: list[ListedMission]) -> None:
        self.missions = len(catalogue)
        self.wins = [Win(listed, listed.stars, listed.picture) for listed in catalogue if listed.best]
        chapters = [win.listed.chapter for win in self.wins]
        self.chapter_starts = [chapters.index(name) for name in dict.fromkeys(chapters)]  # indices of wins
        self.unfinished = {listed.chapter for listed in catalogue if not listed.best}  # names of chapters

    @property
    def summary(self) -> list[Span]:
        """How much has been won, in one line."""
        stars = sum(win.stars for win in self.wins)
        labs = len({win.listed.mission.lab for win in self.wins if win.listed.mission})
        missions = f" of {3 * self.missions} stars · {len(self.wins)} of {self.missions} missions"
        return [(f"★ {stars}", GOLD), (f"{missions} · {labs} lab{'' if labs == 1 else 's'}", TEXT)]

    def paint(self, canvas: Canvas) -> list[tuple[Win, Canvas]]:
        """Paint the card, and return each win with the part of the canvas that holds its picture."""
        canvas.fill(BAR)
        margin = canvas.height // 30
        canvas.centre(margin, [("tui", BRIGHT), ("sniff", BLUE), (" · networks that I taught", BRIGHT)])
        canvas.centre(margin + 1, self.summary)
        gallery = canvas.window(0, 2 * margin + 2)
        tiles = _tiles_in(gallery, len(self.wins), caption_rows=3)
        has_names = tiles[0].width >= NARROWEST_NAMED
        if not has_names:
            tiles = _tiles_in(gallery, len(self.wins), caption_rows=1)

        frames = []
        for win, tile in zip(self.wins, tiles, strict=True):
            height = max(tile.height - (3 if has_names else 1), 0)
            width = min(tile.width - 1, 2 * height)
            frame = tile.window((tile.width - width) // 2, 0, width, height)
            frame.fill(PANEL)
            paint_picture(frame, win.picture)
            frames.append((win, frame))
            if has_names:
                tile.centre(height, wrap(win.listed.title, tile.width - 1, 1)[0], DIM)
            tile.centre(height + has_names, star_marks(win.stars))
        return frames

    def export(self, path: Path) -> None:
        """Write the card as a PNG, with each picture as finely as it was kept."""
        from PIL import Image, ImageOps

        from tuisniff.drawing.raster import rasterise

        if path.suffix.lower() != ".png":
            raise UserError("a card is a picture; give it a name that ends in .png")
        canvas = Canvas(*EXPORT_CELLS)
        frames = self.paint(canvas)
        for _, frame in frames:
            frame.fill(PANEL)
        image = rasterise(canvas, EXPORT_CELL_WIDTH)
        cell = np.array([EXPORT_CELL_WIDTH, 2 * EXPORT_CELL_WIDTH])
        for win, frame in frames:
            if win.picture is not None and frame.cells.size:
                size = tuple(cell * (frame.width, frame.height))
                picture = Image.fromarray(channels(win.picture))
                fitted = ImageOps.pad(picture, size, Image.Resampling.NEAREST, color=f"#{PANEL:06x}")
                image.paste(fitted, tuple(cell * frame.origin))
        with atomic_write(path) as file:
            image.save(file, "PNG")
