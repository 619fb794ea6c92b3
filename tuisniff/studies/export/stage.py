"""A stage of Why? as a picture or, a frame to each line of code or each stage, as a film."""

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
from tuisniff.studies.export.film import READING, Frame

KINDS = {
    ".png": "a picture of what you see",
    ".gif": "a film that goes through the lines of the code, or the other stages",
}
CELLS = (160, 45)
CELL_WIDTHS = {".png": 12, ".gif": 8}  # pixels
LINE_SECONDS = 2.5
MOST_FRAMES = 120


def export_stage(stages: Sequence[AnyStage], index: int, path: Path, light: bool = False) -> None:
    from tuisniff.drawing.raster import rasterise  # Pillow is slow to import
    from tuisniff.studies.export import gif

    ending = path.suffix.lower()
    if ending not in KINDS:
        raise UserError(f"cannot export a stage to {path.name!r}; end the name with {' or '.join(KINDS)}")
    cell = CELL_WIDTHS[ending]
    with atomic_write(path) as file:
        if ending == ".png":
            rasterise(_painted(stages, index, light), cell).save(file, "PNG")
        else:
            grid = Grid(*CELLS, cell, (CELLS[0] * cell, 2 * CELLS[1] * cell))
            gif.write(file, list(_frames(stages, index, light)), grid)


def _frames(stages: Sequence[AnyStage], index: int, light: bool) -> Iterator[Frame]:
    if isinstance(code := copy(stages[index]), CodeStage):
        stages = [*stages[:index], code, *stages[index + 1 :]]
        for line in range(min(len(code.lines), MOST_FRAMES)):
            code.index = line
            yield Frame(_painted(stages, index, light), 0, LINE_SECONDS)
        return
    for number, stage in enumerate(stages):
        if not isinstance(stage, CodeStage):
            yield Frame(_painted(stages, number, light), 0, round(2 + len(stage.words) / READING, 1))


def _painted(stages: Sequence[AnyStage], index: int, light: bool) -> Canvas:
    canvas = Canvas(*CELLS)
    paint_stage(canvas, stages, index)
    if light:
        lighten(canvas.cells)
    return canvas
