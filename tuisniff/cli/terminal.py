"""The options that every command which opens the screen takes, and the opening of the screen with them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tuisniff.cli.options import MEGABYTE, MEMORY, Megabytes, ThemeName

if TYPE_CHECKING:
    from tuisniff.sessions.session import Session


@dataclass(frozen=True)
class TerminalOptions:
    """Each field is a command-line option. None leaves the choice to the user's preferences."""

    memory: Megabytes = MEMORY  # for the history that rewinding uses
    bandwidth: Annotated[
        str | None, Option(metavar="RATE", help="Bytes a second, such as 30k; auto; unlimited.")
    ] = None
    colours: Annotated[
        str | None, Option("--colours", "--colors", metavar="MODE", help="auto, truecolor, 256, 16 or none.")
    ] = None
    glyphs: Annotated[str | None, Option(metavar="KIND", help="auto, blocks or ascii.")] = None
    theme: ThemeName = None

    def launch(self, session: "Session", **options: Any) -> int:
        """Show `session`, a learner with its history, until the user quits. Return the exit status.

        `options` go to `ui.launch`: `film` plays the history back, `greet` welcomes a newcomer, `course` is a
        mission or a folder of them, and `opening` is an action to perform before any key is read.
        """
        from tuisniff.ui.launch import launch

        return launch(
            session,
            budget=self.memory * MEGABYTE,
            bandwidth=self.bandwidth,
            colours=self.colours,
            glyphs=self.glyphs,
            theme=self.theme,
            **options,
        )


def with_terminal_options(command: Callable[..., int]) -> Callable[..., int]:
    """Give a command the options of `TerminalOptions`, which it receives together as `terminal`.

    Typer reads options from a function's signature, and cannot group them. So the signature that it sees
    has the fields of `TerminalOptions` in the place of the `terminal` parameter.
    """
    fields = signature(TerminalOptions).parameters
    parameters: list[Parameter] = []
    for parameter in signature(command).parameters.values():
        if parameter.name == "terminal":
            parameters += [field.replace(kind=parameter.kind) for field in fields.values()]
        else:
            parameters.append(parameter)

    @wraps(command)
    def call(**arguments: Any) -> int:
        terminal = TerminalOptions(**{name: arguments.pop(name) for name in fields})
        return command(terminal=terminal, **arguments)

    call.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call
