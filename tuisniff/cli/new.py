"""The `new` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tuisniff.cli.options import app, check_target
from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write
from tuisniff.labs import LABS
from tuisniff.models.custom.kinds import BANK, BUILT_IN, MODEL

if TYPE_CHECKING:
    from tuisniff.models.custom.files import Script

FIRST = {"rule": "kmeans", "model": "hopfield"}
ADVICE = {
    BANK: """\
# x is one input: a flat vector from -1 (white) to 1 (black). Every neuron shouts, and the loudest wins.
# Things to try: change a default below; move the losers a little too; muffle frequent winners.
""",
    MODEL: """\
# x is one input: a flat vector from -1 (white) to 1 (black). Each picture gets a pane, each measure a curve.
""",
}
ALWAYS = """\
# Keep state on self, as arrays and numbers, and take random numbers from rng. print goes to a pane.
# Save this file while tuisniff runs it, and everything that you did is played again under the new code.
"""
MISSION = """\
title = "Rote learning"
lab = "bank"
brief = "Teach the top bar, through the noise."
hint = ["‹]› turns to the next pattern, and ‹l› shows it.", "The top bar is the third."]
lesson = "Noise averages out."
question = "Why does the tile end up cleaner than any picture that it saw?"  # optional

controls = ["linger", "pick"]  # "go", verbs, and the names of parameters
settings = { noise = 25 }
budget = 50                    # steps
par = [10, 20]                 # the most that three stars may cost, and two
solution = [{ do = "pick", number = 3 }, { do = "linger", times = 10 }]

[[goal]]
text = "Make a neuron sure of the top bar"
when = [{ fact = "sureness", of = { pattern = 3 }, at_least = 0.7, percent = true }]
"""


@app.command("new")
def new(
    kind: Annotated[
        str, Argument(metavar="rule|model|mission", help="Or the name of a bundled one to start from.")
    ],
    file: Annotated[Path, Argument(metavar="FILE")],
    start: Annotated[
        str | None,
        Option("--from", metavar="NAME", help="A bundled rule, a lab, one of your rules, or a mission."),
    ] = None,
) -> None:
    """Write a working rule, model or mission to start from."""
    kind = kind.lower()
    if kind == "mission":
        file = _write(file, ".toml", _mission(start))
        return print(
            printable(
                f"Wrote {file}. `tuisniff {file}` plays it; `tuisniff missions --solve {file}` checks it."
            )
        )
    name = (start or FIRST.get(kind, kind)).strip().lower()
    script = _original(name)
    word = script.kind.parameter
    if kind in FIRST and kind != word:
        raise UserError(f"{script.name} is a {word}; try `tuisniff new {word} {file} --from {script.name}`")
    head, _, rest = script.text.partition("\nclass ")
    file = _write(file, ".py", f"{head}\n{ADVICE.get(script.kind, '')}{ALWAYS}class {rest}")
    is_guest = name in LABS and name != script.kind.lab  # as a rule of the bank is in the stack
    command = f"tuisniff {name} --set {word}={file}" if is_guest else f"tuisniff {file}"
    print(printable(f"Wrote {file}. Run `{command}`, press space to let it learn, and E to edit it."))


def _original(name: str) -> "Script":
    """A bundled rule, one of the user's or, for the name of a lab, the one that it opens with."""
    from tuisniff.labkit.scripted import ScriptedLab
    from tuisniff.models.custom.files import built_in, on_disk

    scripts = on_disk()
    if name in LABS and name not in scripts:
        lab = LABS[name].lab_class
        if not issubclass(lab, ScriptedLab):
            raise UserError(lab.NO_RULE_FILE)
        name = lab.PARAMETERS[lab.RULE].default
    if name in BUILT_IN:
        return built_in(name)
    if name not in scripts:
        choices = ", ".join([*BUILT_IN, *scripts])
        raise UserError(f"there is no {name!r} to start from; choose a lab, or from {choices}")
    return scripts[name]


def _mission(start: str | None) -> str:
    from tuisniff.studies.missions.progress import catalogue

    missions = {listed.name: listed.path for listed in catalogue()}
    if start and start not in missions:
        raise UserError(f"there is no mission {start!r} to start from; choose from {', '.join(missions)}")
    return missions[start].read_text(encoding="utf-8-sig") if start else MISSION


def _write(file: Path, suffix: str, text: str) -> Path:
    file = file if file.suffix.lower() == suffix else Path(f"{file}{suffix}")
    if file.exists():
        raise UserError(f"{file} exists already; give another name")
    file.parent.mkdir(parents=True, exist_ok=True)  # such as a new course's
    check_target(file)
    with atomic_write(file) as written:
        written.write(text.encode())
    return file
