"""The command that writes a save as a figure, a film or data.

A save holds a session: a lab (a learner and its input) with its whole history. A view is one of the lab's
arrangements of the screen, and a pane is one titled box in it.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tuisniff.cli import user_code
from tuisniff.cli.options import Saved, ThemeName, Trust, app
from tuisniff.cli.reporting import progress_bar, report_backup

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
    from tuisniff.api.runs import Run
    from tuisniff.sessions.session import Session

    run = Run(user_code.open_save(saved, trust, Session.resume))
    with progress_bar(1) as show_progress:
        backup = run.export(
            out, step=step, view=view, pane=pane, size=size, theme=theme, progress=show_progress
        )
    report_backup(out, backup)
