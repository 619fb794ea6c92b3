"""Canvases as they were last approved. `python -m tests.pictures.golden [SCENE...]` rewrites them.

Each is kept as text, so that a change shows in a diff: the glyphs, and then the colour of each cell's ink
and of its paper, as two hexadecimal digits of its number among the terminal's 256.
"""

import sys
from pathlib import Path

import numpy as np

from tests.internals import paint, views
from tests.pictures.scenes import SCENES, scene
from tuisniff.drawing.ansi import NUMBERED
from tuisniff.drawing.canvas import GLYPH, INK, PAPER, SPACE
from tuisniff.ui.terminal.appearance import adapt

HEADING = "== "


def path_of(name):
    return Path(__file__).parent / "canvases" / f"{name}.txt"


def canvases(name):
    """Every view and the inspector as on a screen of 80x24, and the first view on a larger one."""
    session = scene(name)
    painted = {view: paint(session, (80, 20), view) for view in views(session)}
    painted["inspector"] = paint(session, (80, 20), inspect=3)
    painted["large"] = paint(session, (120, 36))
    return painted


def as_text(painted):
    """By view, its lines of glyphs. After all those come the colours, which few changes are about."""
    glyphs = {}
    colours = {}
    for view, canvas in painted.items():
        cells = adapt(canvas.cells, "256")
        inks = np.char.mod("%02x", cells[INK] - NUMBERED)
        inks[cells[GLYPH] == SPACE] = ".."
        papers = np.char.mod("%02x", cells[PAPER] - NUMBERED)
        glyphs[view] = [f"|{line}|" for line in canvas.lines()]
        colours[f"{view}, ink"] = ["".join(row) for row in inks]
        colours[f"{view}, paper"] = ["".join(row) for row in papers]
    return glyphs | colours


def read(name):
    _, *blocks = ("\n" + path_of(name).read_text(encoding="utf-8")).split(f"\n{HEADING}")
    return {heading: lines for heading, *lines in map(str.splitlines, blocks)}


def write(name):
    lines = []
    for heading, block in as_text(canvases(name)).items():
        lines += [HEADING + heading, *block]
    path_of(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:] or SCENES:
        write(name)
