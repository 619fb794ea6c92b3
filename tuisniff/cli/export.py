"""The command that writes a save as a figure, a film or data.

A save holds a session: a lab (a learner and its input) with its whole history. A view is one of the lab's
arrangements of the screen, and a pane is one titled box in it.
"""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tuisniff.cli import user_code
from tuisniff.cli.options import Saved, ThemeName, Trust, app, check_writable
from tuisniff.cli.reporting import progress_bar, report_backup
from tuisniff.core.errors import UserError
from tuisniff.core.files import overwrite
from tuisniff.core.parameters import parse_size

Out = Annotated[
    Path,
    Argument(metavar="OUT", help="Its extension picks the kind: .png, .gif, .cast, .html, .csv or .npz."),
]


@app.command("export")
def export(
    saved: Saved,
    out: Out,
    view: Annotated[str | None, Option(metavar="NAME", help="Which of the lab's views to show.")] = None,
    step: Annotated[int | None, Option(metavar="N", min=0, help="The step to show, or to end at.")] = None,
    pane: Annotated[str | None, Option(metavar="NAME", help="The only pane to show, by its title.")] = None,
    size: Annotated[
        str | None, Option(metavar="WxH", help="In pixels, such as 1920x1080, or cells, such as 80x24.")
    ] = None,
    theme: ThemeName = None,
    trust: Trust = False,
) -> None:
    """Write a save as a picture, a film, a web page, a table of measures or arrays."""
    from tuisniff.labkit.view import Look
    from tuisniff.sessions.session import Session
    from tuisniff.studies.export import Figure, export

    light = _choose("theme", theme, ("dark", "light")) == "light"
    dimensions = None if size is None else parse_size(size)
    session = user_code.open_save(saved, trust, Session.resume)
    views = session.sides.board.view(Look()).VIEWS  # the names of the lab's views
    # A Look holds the display's state, such as the view.
    look = Look(views.index(_choose("view", view, views)))
    figure = Figure(look, pane or "", dimensions, light)
    if step is None and not session.now.step:  # an example is saved at step 0, with nothing to show yet
        step = session.timeline.end.step
    check_writable(out)
    with progress_bar(1) as show_progress:
        backup = overwrite(out, partial(export, session, figure=figure, step=step, progress=show_progress))
    report_backup(out, backup)


def _choose(noun: str, typed: str | None, choices: tuple[str, ...]) -> str:
    """Return the choice that the user typed, or the first if they typed none. `noun` is for the error."""
    if typed is None:
        return choices[0]
    name = typed.strip().lower()
    if name not in choices:
        raise UserError(f"there is no {noun} {typed!r}; choose from {', '.join(choices)}")
    return name
