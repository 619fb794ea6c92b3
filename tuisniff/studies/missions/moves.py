"""Making moves in a session: those of a script in a mission's file, or those of an earlier log.

A mission is a puzzle that is played in a session: a lab (a learner and its input) with a log of commands. A
verb is a command's name, and the verb "go" lets the lab run for some steps. The pad is the grid on which an
input can be drawn by hand. `session.referee.in_play` is true until the mission ends.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.sessions.pads import BLANK
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import LogEntry
from tuisniff.stimuli.patterns import read_text

MAX_STEPS = 10**6
MAX_COMMANDS = 10_000

MoveScript = list[dict[str, Any]]  # each line has a verb under `do`, its arguments, and perhaps `times`
Move = Command | int  # a command, or a number of steps to keep going for


def moves(script: MoveScript, lab: Lab) -> Iterator[Move]:
    """Yield the move of each line of a script, as many times as the line says."""
    for line in script:
        arguments = {name: value for name, value in line.items() if name not in ("do", "times", "at")}
        if "picture" in arguments:
            corner = line.get("at", (0, 0))
            arguments["picture"] = _picture(arguments["picture"], corner, lab.source.pad_shape)
        if not all(isinstance(value, str | int | float | np.ndarray) for value in arguments.values()):
            raise UserError(f"the arguments of {line['do']!r} must be numbers or text")
        move = arguments["steps"] if line["do"] == "go" else Command(line["do"], arguments)
        yield from [move] * line.get("times", 1)


def make_move(session: Session, move: Move) -> None:
    """Take the move's number of steps, or carry out its command."""
    if isinstance(move, int):
        session.advance(move)
    else:
        session.do(move)


def repeat(session: Session, entries: Iterable[LogEntry], until: int) -> None:
    """Give each logged command at its own step, and go on to step `until`. Stop if the mission ends."""
    for entry in entries:
        _go_to(session, entry.step)
        if session.referee.in_play:
            session.do(entry.command)
    _go_to(session, until)


def _go_to(session: Session, step: int) -> None:
    """Let the session run until `step`, or until the mission ends."""
    while session.now.step < step and session.referee.in_play:
        session.advance(step - session.now.step)


def check_script(script: MoveScript) -> None:
    """Raise `ValueError` if a line is malformed, or the whole is too long."""
    steps = 0
    commands = 0
    for line in script:
        times = line.get("times", 1)
        steps_each = line.get("steps") if line.get("do") == "go" else 1
        counts_are_positive = all(isinstance(count, int) and count > 0 for count in (times, steps_each))
        if not isinstance(line.get("do"), str) or not counts_are_positive:
            raise ValueError(
                'a line of a script is like {do = "linger", times = 8} or {do = "go", steps = 50}'
            )
        steps += times * steps_each
        commands += times
    if steps > MAX_STEPS or commands > MAX_COMMANDS:
        raise ValueError(f"a script may take {MAX_STEPS:,} steps and {MAX_COMMANDS:,} commands")


def _picture(rows: object, corner: object, shape: tuple[int, ...]) -> np.ndarray:
    """Return a pad of `shape`, blank but for a drawing whose top left `corner` is at (column, row).

    `rows` is the drawing as text, with spaces between its rows, such as "#.. .#. ..#".
    """
    if not isinstance(rows, str):
        raise UserError(f'a picture is rows of text, such as "#.. .#. ..#", not {rows!r}')
    if not isinstance(corner, list | tuple) or [type(place) for place in corner] != [int, int]:
        raise UserError(f"a picture goes at a column and a row, such as [2, 3], not {corner!r}")
    drawn = read_text(["drawing", *rows.split()]).values[0]
    x, y = corner
    height, width = drawn.shape
    if not (0 <= x <= shape[1] - width and 0 <= y <= shape[0] - height):
        raise UserError(f"a picture does not fit the {shape[1]}x{shape[0]} pad")
    picture = np.full(shape, BLANK, np.float32)
    picture[y : y + height, x : x + width] = drawn
    return frozen(picture)
