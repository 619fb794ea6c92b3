"""What the commands share: the program that they belong to, their options, and checks on those."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from tuisniff.core.errors import UserError
from tuisniff.core.files import check_replaceable
from tuisniff.labs import LABS


class Program(TyperGroup):
    """Whatever does not start with a command goes to `play`."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        own = {name for option in self.get_params(context) for name in option.opts}
        named = arguments[0] in {*self.commands, *own} if arguments else context.resilient_parsing
        return super().parse_args(context, arguments if named else ["play", *arguments])

    def shell_complete(self, context: Any, incomplete: str) -> list[Any]:
        lab = self.commands["play"].params[0]
        return super().shell_complete(context, incomplete) + lab.shell_complete(context, incomplete)


app = typer.Typer(
    cls=Program,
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


def _labs(incomplete: str) -> list[str]:
    return [name for name in LABS if name.startswith(incomplete)]


def _parameters(context: typer.Context, incomplete: str) -> list[str]:
    typed = [word for word in (context.params.get("lab"), *context.args) if word in LABS]
    kind = LABS[next(iter(typed), "bank")].lab_class
    return [
        f"{p.name}=" for p in (*kind.SOURCE.PARAMETERS, *kind.PARAMETERS) if p.name.startswith(incomplete)
    ]


LabName = Annotated[
    str | None,
    Argument(
        metavar="[LAB]",
        help=f"One of {', '.join(LABS)}; or a rule or model, as FILE.py.",
        show_default=False,
        autocompletion=_labs,
    ),
]
Data = Annotated[Path | None, Option(metavar="PATH", help="A file or folder of your own to learn from.")]
Column = Annotated[
    str | None, Option(metavar="NAME", help="Which column of a table is the series, by name or number.")
]
TileSize = Annotated[
    str | None, Option(metavar="WxH", help="The size of the grid, or of a tile in an image.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same run. The default is 0.")]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Set a parameter; noise is in %.", autocompletion=_parameters),
]
Saved = Annotated[str, Argument(metavar="SLOT|FILE", help="A slot from 1 to 9, a file, or a save's name.")]
Trust = Annotated[bool, Option("--trust", help="Run the Python code that a save holds, without asking.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Megabytes = Annotated[int, Option("--memory", metavar="MB", min=1, max=2**24, help="The budget for history.")]
Bandwidth = Annotated[
    str | None, Option(metavar="RATE", help="Bytes a second, such as 30k; auto; unlimited.")
]
Colours = Annotated[
    str | None, Option("--colours", "--colors", metavar="MODE", help="auto, truecolor, 256, 16 or none.")
]
Glyphs = Annotated[str | None, Option(metavar="KIND", help="auto, blocks or ascii.")]
ThemeName = Annotated[str | None, Option(metavar="NAME", help="dark or light.")]
MEMORY = 512
SEEDS = 5
MAX_SEEDS = 1000


def pairs(changes: list[str]) -> dict[str, str]:
    for change in changes:
        if "=" not in change:
            raise UserError(f"--set takes NAME=VALUE, such as noise=15, not {change!r}")
    return dict(change.split("=", 1) for change in changes)


def check_target(path: Path) -> None:
    """Fail before a long computation rather than after it."""
    from tempfile import TemporaryFile

    check_replaceable(path)
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
