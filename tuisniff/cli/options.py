"""What the commands share: the Typer app that they belong to, common options, and checks on those.

A lab is a learner with its source of input, and `LABS` lists the labs by name. `play` is the command that
opens one on the screen. The `Annotated` aliases declare the arguments and options that commands share.
"""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from tuisniff.core.errors import UserError
from tuisniff.labs import LABS

MEGABYTE = 2**20
MEMORY = 512  # megabytes of history, unless --memory says otherwise
SEEDS = 5  # unless --seeds says otherwise
MAX_SEEDS = 1000


class DefaultToPlay(TyperGroup):
    """A group of commands that runs `play` when the command line does not start with a command."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """Parse the arguments, with "play" put first unless a command or a global option is first."""
        if arguments:
            own_options = {name for option in self.get_params(context) for name in option.opts}
            means_play = arguments[0] not in self.commands and arguments[0] not in own_options
        else:
            means_play = not context.resilient_parsing  # which is set while the shell asks for completions
        if means_play:
            arguments = ["play", *arguments]
        return super().parse_args(context, arguments)

    def shell_complete(self, context: Any, incomplete: str) -> list[Any]:
        """Offer the names of labs as well as those of commands."""
        lab_argument = self.commands["play"].params[0]
        return super().shell_complete(context, incomplete) + lab_argument.shell_complete(context, incomplete)


app = typer.Typer(
    cls=DefaultToPlay,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tuisniff {version('tuisniff')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Watch neural networks learn in your terminal. `tuisniff [LAB]` is short for `tuisniff play [LAB]`."""


def _complete_lab(incomplete: str) -> list[str]:
    return [name for name in LABS if name.startswith(incomplete)]


def _complete_parameter(context: typer.Context, incomplete: str) -> list[str]:
    """Return the `NAME=` completions of `--set` for the lab on the command line, or else for "bank"."""
    words = (context.params.get("lab"), *context.args)
    lab = next((word for word in words if word in LABS), "bank")
    lab_class = LABS[lab].lab_class
    # SOURCE is the class that makes the lab's input, and has parameters of its own.
    names = [parameter.name for parameter in (*lab_class.SOURCE.PARAMETERS, *lab_class.PARAMETERS)]
    return [f"{name}=" for name in names if name.startswith(incomplete)]


LabName = Annotated[
    str | None,
    Argument(
        metavar="[LAB]",
        help=f"One of {', '.join(LABS)}; or a rule or model, as FILE.py.",
        show_default=False,
        autocompletion=_complete_lab,
    ),
]
Data = Annotated[Path | None, Option(metavar="PATH", help="A file or folder of your own to learn from.")]
Column = Annotated[
    str | None, Option(metavar="NAME", help="Which column of a table is the series, or the classes.")
]
TileSize = Annotated[
    str | None, Option(metavar="WxH", help="The size of the grid, or of a tile in an image.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same run. The default is 0.")]
Changes = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Set a parameter; noise is in %.",
        autocompletion=_complete_parameter,
    ),
]
Saved = Annotated[str, Argument(metavar="SLOT|FILE", help="A slot from 1 to 9, a file, or a save's name.")]
Trust = Annotated[bool, Option("--trust", help="Run the Python code that a save holds, without asking.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Megabytes = Annotated[int, Option("--memory", metavar="MB", min=1, max=2**24, help="The budget for history.")]
ThemeName = Annotated[str | None, Option(metavar="NAME", help="dark or light.")]


def parse_assignments(changes: list[str] | None) -> dict[str, str]:
    """Turn the NAME=VALUE texts of `--set` into a dictionary."""
    assignments = {}
    for change in changes or []:
        if "=" not in change:
            raise UserError(f"--set takes NAME=VALUE, such as noise=15, not {change!r}")
        name, value = change.split("=", 1)
        assignments[name] = value
    return assignments
