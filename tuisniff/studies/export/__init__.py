"""A session as a picture, a film, a web page, a table or arrays, chosen by the file's extension."""

from pathlib import Path
from typing import IO

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.labkit.lab import Lab
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Moment
from tuisniff.studies.export import table
from tuisniff.studies.export.figure import Figure, Grid, caption, caption_rows
from tuisniff.studies.export.film import Progress, captioned, frames, travel

__all__ = ["FILMS", "KINDS", "Figure", "ending_of", "export"]

KINDS = {
    ".png": "a picture of this step",
    ".gif": "the session as a film",
    ".csv": "the measures",
    ".npz": "the arrays",
    ".html": "a web page with a scrubber and the notes",
    ".cast": "a film for asciinema",
}
FILMS = (".gif", ".html", ".cast")
# The usual size, and the largest in pixels.
SIZES = {
    ".png": ((1920, 1080), (7680, 4320)),
    ".gif": ((1088, 608), (2560, 1440)),
    ".html": ((1920, 1080), (3840, 2160)),
    ".cast": ((120, 36), (3840, 2160)),
}


def endings(lab: Lab) -> list[str]:
    return [*KINDS, *lab.source.writers()]


def ending_of(path: Path, lab: Lab) -> str:
    fitting = [ending for ending in endings(lab) if path.name.lower().endswith(ending)]
    if not fitting:
        raise UserError(f"cannot export to {path.name!r}; end the name with one of {', '.join(endings(lab))}")
    return max(fitting, key=len)


def export(
    session: Session,
    path: Path,
    figure: Figure | None = None,
    step: int | None = None,
    progress: Progress = lambda share: None,
) -> None:
    """Write `path`, as things stand at `step`: by default the present or, for a film, the end.

    That may move the session through its timeline, so give it one that nobody is playing.
    """
    ending = ending_of(path, session.lab)
    figure = figure or Figure()
    timeline = session.timeline
    if step is not None and step > timeline.end.step:
        raise UserError(f"there is no step {step:,}; the session ends at step {timeline.end.step:,}")
    usual = timeline.end if ending in FILMS else session.now
    moment = usual if step is None else timeline.moment_at(step)
    if ending in FILMS:
        with atomic_write(path) as file:
            return _film(file, ending, session, figure, moment, progress)
    grid = figure.grid(session, *SIZES[ending]) if ending == ".png" else None
    travel(session, moment, progress, moment.step)
    if ending not in KINDS:
        return session.lab.source.writers()[ending](path)
    with atomic_write(path) as file:
        sides = session.sides
        if grid:
            _picture(file, session, figure, grid)
        elif ending == ".csv":
            table.write(file, sides)
        else:
            arrays = sides.by_side([lab.arrays() for lab in sides.labs])
            np.savez_compressed(file, allow_pickle=False, **arrays)


def _picture(file: IO[bytes], session: Session, figure: Figure, grid: Grid) -> None:
    from PIL import Image  # it is slow to import

    from tuisniff.drawing.raster import rasterise

    figure.check(session, grid)
    words = "" if figure.pane else " ".join(session.notes.get(session.now, ())).strip()
    rows = caption_rows([words], grid)
    canvas = figure.paint(session, grid, rows)
    caption(canvas, rows, words)
    cells = rasterise(figure.themed(canvas), grid.cell)
    image = Image.new("RGB", grid.pixels, cells.getpixel((0, cells.height - 1)))
    image.paste(cells, grid.corner)
    image.save(file, "PNG")


def _film(
    file: IO[bytes], ending: str, session: Session, figure: Figure, end: Moment, progress: Progress
) -> None:
    from tuisniff.studies.export import cast, gif, page

    grid = figure.grid(session, *SIZES[ending])
    title = session.name or f"tuisniff {session.entry.name}"
    if ending == ".html":
        painted = frames(session, figure, grid, end, progress)
        page.write(
            file, [f._replace(canvas=figure.themed(f.canvas)) for f in painted], grid, title, figure.light
        )
    elif ending == ".gif":
        gif.write(file, list(captioned(session, figure, grid, end, progress)), grid)
    else:
        cast.write(file, captioned(session, figure, grid, end, progress), grid, title)
