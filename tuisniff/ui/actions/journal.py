"""Actions that edit the past: they list what was done, and delete, move or change one thing in it.

The journal is that list. A `Row` is one action in it, and a place is the moment at which a row ends, with 0
for the start. While it is open, the app inserts every command at the cursor. After each edit, all that
follows is played again. `session.rehearse` checks commands, and returns the entries that they would add to
the log.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.state import State
from tuisniff.labkit.commands import Command
from tuisniff.sessions.journal import Row
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

group = Group("Time")
in_journal = Group("In the list of actions", "journal")
MOST_TIMES = 1000  # that a command may be repeated
MOST_STEPS = 10**9  # in one run
PAGE = 10  # rows


@group.action("J", "List the actions, to edit the past", hint="edit past", control="rewind")
def journal(app: Tuisniff) -> None:
    """Open the list of actions, or close it."""
    tab = app.tab
    if tab.journal.is_open:
        tab.journal.close()
        return
    if not tab.session.allows("rewind"):
        raise UserError("in this mission time runs only forward; ‹g› can restart it")
    tab.pace.stop()
    tab.look.maximised = False
    tab.journal.open()


def _choose(by: int, app: Tuisniff) -> None:
    app.tab.journal.choose(app.tab.journal.cursor + by)


async def _reach(app: Tuisniff, place: int) -> None:
    """Take the lab to a place, from which an edit starts."""
    journal = app.tab.journal
    moment = journal.moments[place]
    journal.go_to(place)
    await app.player.wait_for_seek()
    if app.tab.session.now != moment:
        raise UserError("the lab did not get back to that action, so nothing was changed")


async def _delete(app: Tuisniff) -> None:
    journal = app.tab.journal
    row = journal.chosen
    if row.note:
        raise UserError("a note is on this action; ‹B› can empty it first")
    place = journal.cursor
    await _reach(app, place - 1)
    journal.rewrite(f"Delete “{row.words}”", place - 1, place, [], min(place, len(journal.rows) - 1))


async def _move(by: int, app: Tuisniff) -> None:
    """Swap the chosen row with the one before it or, given 1, the one after."""
    journal = app.tab.journal
    row = journal.chosen
    place = journal.cursor + by
    if not 1 <= place <= len(journal.rows):
        raise UserError(f"this is the {'last' if by > 0 else 'first'} action already")
    first = min(place, journal.cursor) - 1
    await _reach(app, first)
    earlier, later = journal.rows[first : first + 2]
    if not later.is_tuning:
        earlier = journal.pinned(earlier)
    journal.rewrite(f"Move “{row.words}”", first, first + 2, [later, earlier], place)


def _put(app: Tuisniff, row: Row) -> None:
    """Put a row in the chosen one's place."""
    journal = app.tab.journal
    row = replace(row, note=journal.chosen.note)
    journal.rewrite(
        f"Change “{journal.chosen.words}”", journal.cursor - 1, journal.cursor, [row], journal.cursor
    )


def _put_commands(app: Tuisniff, commands: list[Command]) -> None:
    _put(app, Row(app.commander.rehearse(commands)))


def _repeated(app: Tuisniff, row: Row, times: int) -> None:
    """Make the chosen row happen so many times."""
    least = 0 if row.last_pick else 1
    most = MOST_STEPS if row.run else MOST_TIMES
    if not least <= times <= most:
        raise UserError(f"that may be done from {least} to {most:,} times; ‹X› deletes it")
    if row.run:
        _put(app, Row(run=times))
    elif row.last_pick:
        picks = [command for command in row.commands if command.verb == "pick"]
        _put_commands(app, picks + [Command("linger")] * times)
    else:
        _put_commands(app, row.commands[:1] * times)


async def _nudge(by: int, app: Tuisniff) -> None:
    """Give the chosen row a notch more or less: of its parameter, its steps or its repeats."""
    row = app.tab.journal.chosen
    await _reach(app, app.tab.journal.cursor - 1)
    if row.is_tuning:
        command = row.commands[-1]
        parameters = app.tab.lab.parameters
        name, value = next(iter(command.arguments.items()))
        nudged = parameters[name].nudge(parameters[name].parse(value), by)
        _put_commands(app, [replace(command, arguments=command.arguments | {name: nudged})])
    else:
        _repeated(app, row, row.times + by * _notch(row, by))


def _notch(row: Row, by: int) -> int:
    """Return what one press adds to a row's count or takes from it: for a long run, about a tenth or less."""
    if not row.run:
        return 1
    digits = len(str(row.run + min(by, 0)))
    return 10 ** max(digits - 2, 0)


async def _change(app: Tuisniff) -> None:
    """Ask for the chosen row's new value. A drawing goes on the pad, to be changed there."""
    tab = app.tab
    row = tab.journal.chosen
    await _reach(app, tab.journal.cursor - 1)
    command = row.last_pick.command if row.last_pick else next(reversed(row.commands), None)
    if command is None:
        await _ask_for_times(app, row, "Keep going for how many steps?")
    elif "picture" in command.arguments:
        _redraw(app, command.arguments["picture"])
    elif command.verb in ("pick", "linger") and tab.session.allows("pick"):
        await _ask_for_stimulus(app, row, command)
    elif command.arguments and command.verb not in ("load", "become"):
        if arguments := await _ask_for_arguments(app, command.arguments):
            _put_commands(app, [replace(command, arguments=arguments)] * row.times)
    else:
        await _ask_for_times(app, row, f"{row.words}: how many times?")


def _redraw(app: Tuisniff, picture: np.ndarray) -> None:
    """Open the pad on a row's drawing, so that the next use of the pad replaces that row."""
    tab = app.tab
    if picture.shape != tab.sketch.values.shape:
        raise UserError("that drawing no longer fits the pad; ‹X› deletes it")
    tab.sketch.change(lambda _: picture)
    tab.toolbox.open = "draw"
    tab.journal.replacing = True
    app.say("Change the drawing and use it as before, and it takes the old one's place")


async def _ask_for_number(app: Tuisniff, question: str, note: str = "", present: object = "") -> int | None:
    """Ask for a whole number, and return it, or None if the user cancels."""
    from tuisniff.ui.dialogs import Prompt

    typed = await app.ask(Prompt(question, note, str(present), longest=20))
    if not typed:
        return None
    digits = typed.removeprefix("#").replace(",", "").replace("_", "").replace(" ", "")
    if not digits.isdecimal():
        raise UserError(f"{typed!r} is not a whole number")
    return int(digits)


async def _ask_for_times(app: Tuisniff, row: Row, question: str) -> None:
    times = await _ask_for_number(app, question, present=row.times)
    if times is not None:
        _repeated(app, row, times)


async def _ask_for_stimulus(app: Tuisniff, row: Row, command: Command) -> None:
    """Ask what the row should show, and keep how often it does."""
    note = (
        f"From 1 to {app.tab.lab.source.stimulus_count:,}. In the list, ← and → change how often it is shown"
    )
    number = await _ask_for_number(
        app, "Show which, by its number?", note, command.arguments.get("number", "")
    )
    if number is not None:
        _put_commands(app, [Command("pick", {"number": number}), *[Command("linger")] * row.steps])


async def _ask_for_arguments(app: Tuisniff, present: State) -> State | None:
    """Ask for each of a command's arguments in turn. Return them, or None if the user cancels."""
    from tuisniff.ui.dialogs import Prompt

    parameters = app.tab.lab.parameters
    changeable = {name: value for name, value in present.items() if not isinstance(value, np.ndarray)}
    arguments = dict(present)
    for name, value in changeable.items():
        answer: object
        if name in parameters:
            parameter = parameters[name]
            note = f"{parameter.help}: {parameter.allowed}"
            typed = await app.ask(Prompt(name, note, parameter.show(parameter.parse(value))))
            answer = parameter.parse(typed) if typed else None
        elif isinstance(value, str):
            typed = await app.ask(Prompt(name, suggestion=value))
            answer = printable(typed) if typed else None
        else:
            answer = await _ask_for_number(app, name, present=value)
        if answer is None:
            return None
        arguments[name] = answer
    return arguments


async def _insert_run(app: Tuisniff) -> None:
    """Ask for a number of steps to keep going for, and put them after the chosen row."""
    journal = app.tab.journal
    app.tab.session.require("go")
    steps = await _ask_for_number(app, "Keep going here for how many steps?", present=100)
    if steps is None:
        return
    if not 1 <= steps <= MOST_STEPS:
        raise UserError(f"a run takes from 1 to {MOST_STEPS:,} steps")
    await _reach(app, journal.cursor)
    journal.insert_rows("Insert “Keep going”", [Row(run=steps)], changes_stimulus=True)


def _leave(app: Tuisniff) -> None:
    """Close the open tool if there is one, and otherwise the list."""
    if app.tab.toolbox.open:
        app.tab.toolbox.open = None
        app.tab.journal.replacing = False
    else:
        app.tab.journal.close()


# None of these waits for a replay to end, since each starts another.
add = partial(in_journal.add, waits=False)
add(
    "journal_next",
    "down",
    "Choose an action, and see the lab there",
    partial(_choose, 1),
    "choose",
    shown="↑↓",
)
add("journal_previous", "up", "", partial(_choose, -1))
add("journal_page_down", "pagedown", "", partial(_choose, PAGE))
add("journal_page_up", "pageup", "", partial(_choose, -PAGE))
add("journal_delete", "X delete backspace", "Delete it", _delete, "delete")
add("journal_earlier", "< shift+up", "Move it up, or down", partial(_move, -1), "move", shown="<>")
add("journal_later", "> shift+down", "", partial(_move, 1))
add("journal_more", "right", "Less or more of it", partial(_nudge, 1), "less/more", shown="←→")
add("journal_less", "left", "", partial(_nudge, -1))
add("journal_change", "enter", "Type its value, or redraw it", _change, "change")
add(
    "journal_run", "space", "Insert a run; any action inserts itself", _insert_run, "insert run", control="go"
)
add("journal_leave", "escape", "Close the list", _leave, "done")
