"""Writes a film's frames as a GIF, an asciicast or a web page. It imports Pillow, which is slow.

A frame's `canvas.cells` is a (3, rows, columns) array of character cells. Its planes are GLYPH (the code
point), INK (the text's colour) and PAPER (the background's), with colours as 0xRRGGBB. `grid.cell` is a
cell's width in pixels, and a tile is the image of one cell. `covers` gives each glyph's share of ink at each
pixel, from 0 to 255. A note is the user's text about a frame.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template
from typing import IO

import numpy as np
from PIL import Image

from tuisniff.core.errors import printable
from tuisniff.drawing import ansi
from tuisniff.drawing.canvas import GLYPH, INK, PAPER
from tuisniff.drawing.colours import channels, pack
from tuisniff.drawing.raster import covers, tiled
from tuisniff.sessions.notes import Note
from tuisniff.studies.export.figure import Grid
from tuisniff.studies.export.film import Frame

LEVELS = 5  # shades from paper to ink, which smooth the edges of letters in a GIF
TRANSPARENT = 255  # the index in a GIF's palette that shows the frame before
PALETTE_BYTES = 3 * 256

HIDE_CURSOR = "\x1b[?25l"
SHOW_CURSOR = "\x1b[?25h"
CLEAR_SCREEN = "\x1b[2J"


def write_gif(file: IO[bytes], frames: list[Frame], grid: Grid) -> None:
    """Write a looping GIF. Each distinct cell is drawn once, and a frame holds only those that changed."""
    # Its axes are (glyph, ink or paper; frame; row; column).
    cells = np.array([frame.canvas.cells for frame in frames]).swapaxes(0, 1)
    changed = np.ones(cells.shape[1:], bool)
    changed[1:] = (cells[:, 1:] != cells[:, :-1]).any(axis=0)
    tiles, tile_of_changed, palette = _draw_tiles(cells[:, changed], grid.cell)

    # Every other cell gets one more tile, which is transparent.
    tile_of_cell = np.full(changed.shape, len(tiles))
    tile_of_cell[changed] = tile_of_changed
    tiles = np.concatenate([tiles, np.full_like(tiles[:1], TRANSPARENT)])
    bottom_left_tile = tiles[tile_of_cell[0, -1, 0]]
    margin_colour = int(bottom_left_tile[0, 0])  # the caption's paper

    def image(index: int) -> Image.Image:
        """Return one frame as a palette image, which is transparent where nothing changed."""
        background = margin_colour if index == 0 else TRANSPARENT
        pixels = tiled(tiles.take(tile_of_cell[index], axis=0))
        whole = Image.new("P", grid.pixels, background)
        whole.paste(Image.fromarray(pixels, "P"), grid.corner)
        whole.putpalette(palette)
        return whole

    image(0).save(
        file,
        "GIF",
        save_all=True,
        append_images=map(image, range(1, len(frames))),
        duration=[round(1000 * frame.seconds) for frame in frames],
        loop=0,  # for ever
        disposal=1,  # a frame stays, beneath the next
        transparency=TRANSPARENT,
        optimize=False,
    )


def _draw_tiles(cells: np.ndarray, cell_width: int) -> tuple[np.ndarray, np.ndarray, bytes]:
    """Return an image of each distinct cell, the index of each cell's image, and their shared palette.

    `cells` is (3, count). The images are (tiles, height, width), and hold indices into the palette.
    """
    glyphs, glyph_of_cell = np.unique(cells[GLYPH], return_inverse=True)
    # One number for each cell, of its glyph and its two colours of 24 bits.
    keys = glyph_of_cell.astype(np.int64) << 48 | cells[INK].astype(np.int64) << 24 | cells[PAPER]
    _, examples, tile_of_cell = np.unique(keys, return_index=True, return_inverse=True)
    glyph_of_tile = glyph_of_cell[examples]

    # Each pixel of a glyph has a level, from 0 for paper to LEVELS - 1 for ink.
    levels = np.rint(covers(glyphs, cell_width) * ((LEVELS - 1) / 255)).astype(np.uint8)
    glyph_has_level = (levels[..., None] == np.arange(LEVELS)).any(axis=(1, 2))

    # Each tile has a shade for each level.
    ink = channels(cells[INK, examples])[:, None].astype(float)
    paper = channels(cells[PAPER, examples])[:, None].astype(float)
    shades = pack(np.rint(paper + (ink - paper) * np.linspace(0, 1, LEVELS)[:, None]))
    palette_indices, palette = _quantise(shades, used=glyph_has_level[glyph_of_tile])

    each_tile = np.arange(len(examples))[:, None, None]
    return palette_indices[each_tile, levels[glyph_of_tile]], tile_of_cell, palette


def _quantise(colours: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, bytes]:
    """Choose a palette for the colours that are `used`. Return the index of each in it, and the palette."""
    distinct, inverse = np.unique(colours[used], return_inverse=True)
    strip = Image.fromarray(channels(distinct)[None])
    reduced = strip.quantize(colors=TRANSPARENT, method=Image.Quantize.MAXCOVERAGE)  # that index stays free
    indices = np.zeros(colours.shape, np.uint8)
    indices[used] = np.asarray(reduced)[0, inverse]
    return indices, bytes(reduced.getpalette() or ()).ljust(PALETTE_BYTES, b"\0")


def write_cast(file: IO[bytes], frames: Iterable[Frame], grid: Grid, title: str) -> None:
    """Write an asciicast of version 2, which asciinema plays.

    It is a header and then a line for each event, in which "o" is output and "m" is a marker.
    """

    def write_line(value: object) -> None:
        file.write(f"{json.dumps(value, ensure_ascii=False)}\n".encode())

    write_line({"version": 2, "width": grid.columns, "height": grid.rows, "title": printable(title)})
    write_line([0.0, "o", HIDE_CURSOR + CLEAR_SCREEN])
    seconds = 0.0
    on_screen = np.full((3, grid.rows, grid.columns), ansi.UNKNOWN)
    for frame in frames:
        cells = frame.canvas.cells
        write_line([seconds, "o", ansi.encode(cells, ansi.differences(on_screen, cells))])
        if frame.note:  # after its frame, since a player that pauses at a marker plays nothing beyond it
            write_line([seconds, "m", printable(frame.note.text)])
        seconds = round(seconds + frame.seconds, 2)
        on_screen = cells
    to_last_row = f"\x1b[{grid.rows};1H"
    write_line([seconds, "o", to_last_row + SHOW_CURSOR])


def write_page(file: IO[bytes], frames: list[Frame], grid: Grid, title: str, light: bool) -> None:
    """Write one web page that needs nothing else. It holds the cells and their glyphs, and draws them."""
    cells = np.array([frame.canvas.cells for frame in frames], "<u4")
    glyphs, glyph_of_cell = np.unique(cells[:, GLYPH], return_inverse=True)
    cells[:, GLYPH] = glyph_of_cell
    glyph_images = covers(glyphs, grid.cell)
    packed = gzip.compress(cells.tobytes() + glyph_images.tobytes(), compresslevel=4, mtime=0)

    steps = [frame.step for frame in frames]
    notes = [_note_item(frame.note, index, frame.step) for index, frame in enumerate(frames) if frame.note]
    template = Template(Path(__file__).with_name("page.html").read_text("utf-8"))
    page = template.substitute(
        title=_html_text(title),
        theme="light" if light else "dark",
        notes="\n".join(notes),
        about=json.dumps({"columns": grid.columns, "rows": grid.rows, "cell": grid.cell, "steps": steps}),
        packed=b64encode(packed).decode(),
    )
    file.write(page.encode())


def _note_item(note: Note, frame_index: int, step: int) -> str:
    """Return a note as an HTML list item, with a button that goes to its frame, and any answer folded."""
    content = f"<button>step {step:,}</button><p>{_html_text(note.text)}</p>"
    if note.answer:
        content += f"<details><summary>Answer</summary><p>{_html_text(note.answer)}</p></details>"
    return f'<li data-frame="{frame_index}">{content}</li>'


def _html_text(text: str) -> str:
    return escape(printable(text))
