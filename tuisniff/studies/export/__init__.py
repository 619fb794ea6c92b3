"""Writes a session as a picture, a film, a web page, a table or arrays, as the file's extension says.

A session is a lab (a learner and its source of input) with its history, the timeline. A `Moment` is a point
in that history, and a note is text that the user attached to one. `session.sides` holds the lab, or two that
are being compared. A `Figure` is the user's choice of view, pane (one box of the screen), size and theme, and
a `Grid` divides the image into character cells.
"""

from pathlib import Path
from typing import IO, Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.labkit.lab import Lab
from tuisniff.sessions.session import Session
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import Moment
from tuisniff.studies.export.figure import Figure, Grid, Sizes, caption_rows, paint_caption
from tuisniff.studies.export.film import Progress, captioned, frames, travel
from tuisniff.studies.tables import csv_line, for_spreadsheets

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
SIZES = {
    ".png": Sizes(usual=(1920, 1080), largest=(7680, 4320)),
    ".gif": Sizes(usual=(1088, 608), largest=(2560, 1440)),
    ".html": Sizes(usual=(1920, 1080), largest=(3840, 2160)),
    ".cast": Sizes(usual=(120, 36), largest=(3840, 2160)),
}


def endings(lab: Lab) -> list[str]:
    """Return the endings of all the kinds of file that `lab` can export, with those that it adds."""
    return [*KINDS, *lab.writers()]  # `writers` maps an ending to a function that writes the data


def ending_of(path: Path, lab: Lab) -> str:
    """Return the longest of the lab's endings that `path` has, or raise a UserError if it has none."""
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
    if step is not None:
        moment = timeline.moment_at(step)
    elif ending in FILMS:
        moment = timeline.end
    else:
        moment = session.now

    if ending in FILMS:
        with atomic_write(path) as file:
            _write_film(file, ending, session, figure, moment, progress)
    else:
        _export_moment(path, ending, session, figure, moment, progress)


def _export_moment(
    path: Path, ending: str, session: Session, figure: Figure, moment: Moment, progress: Progress
) -> None:
    """Move the session to `moment`, and write any kind of file but a film."""
    # A bad size is refused before the seek, which may be long.
    grid = figure.grid(session, *SIZES[ending]) if ending == ".png" else None
    travel(session, moment, progress, moment.step)
    if ending not in KINDS:
        write = session.lab.writers()[ending]
        write(path)
        return
    with atomic_write(path) as file:
        if grid:
            _write_picture(file, session, figure, grid)
        elif ending == ".csv":
            _write_table(file, session.sides)
        else:
            _write_arrays(file, session.sides)


def _write_picture(file: IO[bytes], session: Session, figure: Figure, grid: Grid) -> None:
    """Write the present moment as a PNG. Unless it is of one pane, any note there is its caption."""
    from PIL import Image  # it is slow to import

    from tuisniff.drawing.raster import rasterise

    figure.check(session, grid)
    note = session.notes.get(session.now)
    caption = " ".join(note).strip() if note and not figure.pane else ""
    rows = caption_rows([caption], grid)
    canvas = figure.paint(session, grid, rows)
    paint_caption(canvas, rows, caption)
    cells = rasterise(figure.themed(canvas), grid.cell)
    margin_colour = cells.getpixel((0, cells.height - 1))
    image = Image.new("RGB", grid.pixels, margin_colour)
    image.paste(cells, grid.corner)
    image.save(file, "PNG")


def _write_table(file: IO[bytes], sides: Sides) -> None:
    """Write the measures over time as CSV. Two compared labs' tables are joined on their first column."""
    tables = [lab.table() for lab in sides.labs]
    key_name = next(iter(tables[0]))
    # `by_side` merges the labs' dictionaries, and starts the second one's names with "b_".
    columns = sides.by_side([_columns_by_key(table, key_name) for table in tables])
    keys = sorted({key for table in tables for key in table[key_name]})
    lines = [csv_line([key_name, *columns])]
    for key in keys:
        cells = [column.get(key, "") for column in columns.values()]
        lines.append(csv_line([key, *cells]))
    file.write(for_spreadsheets("".join(lines).encode()))


def _columns_by_key(table: dict[str, Any], key_name: str) -> dict[str, dict[Any, Any]]:
    """Return every other column of a table as a dictionary, from each row's key to its value."""
    keys = table[key_name]
    return {name: dict(zip(keys, table[name], strict=True)) for name in table if name != key_name}


def _write_arrays(file: IO[bytes], sides: Sides) -> None:
    """Write each lab's arrays, by default its learner's state, as one compressed .npz file."""
    arrays = sides.by_side([lab.arrays() for lab in sides.labs])
    np.savez_compressed(file, allow_pickle=False, **arrays)


def _write_film(
    file: IO[bytes], ending: str, session: Session, figure: Figure, end: Moment, progress: Progress
) -> None:
    """Write the session, from its start to `end`, as a web page, a GIF or an asciicast."""
    from tuisniff.studies.export.film_formats import write_cast, write_gif, write_page

    grid = figure.grid(session, *SIZES[ending])
    title = session.name or f"tuisniff {session.entry.name}"
    if ending == ".html":  # a page lists the notes itself, and so needs no captions
        painted = frames(session, figure, grid, end, progress)
        themed = [frame._replace(canvas=figure.themed(frame.canvas)) for frame in painted]
        write_page(file, themed, grid, title, figure.light)
    elif ending == ".gif":
        write_gif(file, list(captioned(session, figure, grid, end, progress)), grid)
    else:
        write_cast(file, captioned(session, figure, grid, end, progress), grid, title)
