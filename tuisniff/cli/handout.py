"""The `handout` command, which makes the students' copy of a course, which is a folder of missions."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from tuisniff.cli.options import app
from tuisniff.cli.reporting import warn
from tuisniff.core.errors import printable


@app.command("handout")
def handout(
    course: Annotated[
        Path, Argument(metavar="COURSE", help="Your folder of missions, or one mission's file.")
    ],
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="A new folder, or an earlier handout to bring up to date.")
    ],
) -> None:
    """Write the students' copy of a course, with no solutions."""
    from tuisniff.studies.course.handout import hand_out

    made = hand_out(course, folder)
    width = max(map(len, made.written))
    lines = [f"Wrote in {folder}:"]
    lines += [f"  {name:<{width}}  {remark}" for name, remark in made.written.items()]
    for heading, names in ("Left out:", made.left_out), ("Removed from the last handout:", made.removed):
        if names:
            lines += [heading, *(f"  {name}" for name in names)]
    lines.append("Comments are gone. Students can read each hint, lesson and starter.")
    typed = str(folder) if folder.is_absolute() else f"./{folder}"  # a bare name may be a command's
    lines.append(f"They play it with `tuisniff {shlex.quote(typed)}`.")
    print(*map(printable, lines), sep="\n")
    for caution in made.cautions:
        warn(caution)
