"""Writes a stage of the Why screen as a picture, or as a film with a frame for each line or stage.

The Why screen explains one step of learning in a series of stages, like slides. An ordinary stage is a few
sentences (`words`) above a picture. A `CodeStage` steps through the lines of the learning rule that ran, and
its `index` is the line in view.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.themes import lighten
from tuisniff.labkit.stepper.stage import CodeStage
from tuisniff.labkit.why import AnyStage, paint_stage
from tuisniff.studies.export.figure import Grid
from tuisniff.studies.export.film import READING_SPEED, Frame

KINDS = {
    ".png": "a picture of what you see",
    ".gif": "a film that goes through the lines of the code, or the other stages",
}
CELLS = (160, 45)  # columns, rows
CELL_WIDTHS = {".png": 12, ".gif": 8}  # pixels
LINE_SECONDS = 2.5
MOST_FRAMES = 120  # in a film of code


def export_stage(stages: Sequence[AnyStage], index: int, path: Path, light: bool = False) -> None:
    """Write the stage at `index` as a PNG, or a GIF of its lines of code or else of the other stages."""
    from tuisniff.drawing.raster import rasterise  # Pillow is slow to import
    from tuisniff.studies.export.film_formats import write_gif

    ending = path.suffix.lower()
    if ending not in KINDS:
        raise UserError(f"cannot export a stage to {path.name!r}; end the name with {' or '.join(KINDS)}")
    cell = CELL_WIDTHS[ending]
    with atomic_write(path) as file:
        if ending == ".png":
            rasterise(_paint(stages, index, light), cell).save(file, "PNG")
        else:
            columns, rows = CELLS
            grid = Grid(columns, rows, cell, pixels=(columns * cell, 2 * rows * cell))
            write_gif(file, list(_frames(stages, index, light)), grid)


def _frames(stages: Sequence[AnyStage], index: int, light: bool) -> Iterator[Frame]:
    """Yield a frame for each line if the chosen stage is code, and else for each stage that is not code."""
    chosen = stages[index]
    if isinstance(chosen, CodeStage):
        code = copy(chosen)  # so that the one on the screen stays on its line
        stages = [*stages[:index], code, *stages[index + 1 :]]
        for line in range(min(len(code.lines), MOST_FRAMES)):
            code.index = line
            yield Frame(_paint(stages, index, light), step=0, seconds=LINE_SECONDS)
    else:
        for number, stage in enumerate(stages):
            if not isinstance(stage, CodeStage):
                seconds = round(2 + len(stage.words) / READING_SPEED, 1)
                yield Frame(_paint(stages, number, light), step=0, seconds=seconds)


def _paint(stages: Sequence[AnyStage], index: int, light: bool) -> Canvas:
    """Return a canvas of the Why screen at the stage `index`, in the light theme if `light`."""
    canvas = Canvas(*CELLS)
    paint_stage(canvas, stages, index)
    if light:
        lighten(canvas.cells)
    return canvas
