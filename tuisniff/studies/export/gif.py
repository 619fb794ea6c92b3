"""A film as a GIF. Each distinct cell is drawn once, and a frame holds only the cells that changed."""

from typing import IO

import numpy as np
from PIL import Image

from tuisniff.drawing.canvas import GLYPH, INK, PAPER
from tuisniff.drawing.colours import channels, pack
from tuisniff.drawing.raster import covers, tiled
from tuisniff.studies.export.figure import Grid
from tuisniff.studies.export.film import Frame

LEVELS = 5  # of ink on paper, at the edges of letters
UNCHANGED = 255  # the transparent colour


def write(file: IO[bytes], frames: list[Frame], grid: Grid) -> None:
    film = np.array([frame.canvas.cells for frame in frames]).swapaxes(0, 1)
    changed = np.ones(film.shape[1:], bool)
    changed[1:] = (film[:, 1:] != film[:, :-1]).any(axis=0)
    tiles, which, palette = _tiles(film[:, changed], grid.cell)
    tiles = np.concatenate([tiles, np.full_like(tiles[:1], UNCHANGED)])
    chosen = np.full(changed.shape, len(tiles) - 1)
    chosen[changed] = which
    margin = int(tiles[chosen[0, -1, 0], 0, 0])  # the caption's paper

    def image(index: int) -> Image.Image:
        whole = Image.new("P", grid.pixels, UNCHANGED if index else margin)
        whole.paste(Image.fromarray(tiled(tiles.take(chosen[index], axis=0)), "P"), grid.corner)
        whole.putpalette(palette)
        return whole

    image(0).save(
        file,
        "GIF",
        save_all=True,
        append_images=map(image, range(1, len(frames))),
        duration=[round(1000 * frame.seconds) for frame in frames],
        loop=0,
        disposal=1,
        transparency=UNCHANGED,
        optimize=False,
    )


def _tiles(cells: np.ndarray, cell: int) -> tuple[np.ndarray, np.ndarray, bytes]:
    """An image of each distinct cell, which of those each cell is, and the palette that they share."""
    glyphs, glyph = np.unique(cells[GLYPH], return_inverse=True)
    keys = glyph.astype(np.int64) << 48 | cells[INK].astype(np.int64) << 24 | cells[PAPER]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    levels = np.rint(covers(glyphs, cell) * ((LEVELS - 1) / 255)).astype(np.uint8)
    used = (levels[..., None] == np.arange(LEVELS)).any(axis=(1, 2))[glyph[first]]
    ink, paper = (channels(cells[part, first])[:, None].astype(float) for part in (INK, PAPER))
    blends = pack(np.rint(paper + (ink - paper) * np.linspace(0, 1, LEVELS)[:, None]))
    colours, colour = np.unique(blends[used], return_inverse=True)
    reduced = Image.fromarray(channels(colours)[None]).quantize(UNCHANGED, Image.Quantize.MAXCOVERAGE)
    ramps = np.zeros(blends.shape, np.uint8)
    ramps[used] = np.asarray(reduced)[0, colour]
    tiles = ramps[np.arange(len(first))[:, None, None], levels[glyph[first]]]
    return tiles, which, bytes(reduced.getpalette() or ()).ljust(768, b"\0")
