"""The same history, under an edited rule.

A value that the user set is never thrown away. While the code has no room for it, because its parameter was
renamed or given another range, it is kept as `dormant`, and it comes back with the first code that has.
"""

from contextlib import suppress
from dataclasses import replace

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.sessions.notes import Notes
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import Entry, Timeline


def revised(session: Session, old: Script, new: Script) -> Session:
    """A session at its start, with the seed, data and actions of `session`, and `new` in place of `old`."""
    edit = Edit(old, new)
    setup = session.sides.setup
    fresh = session.twin(edit.setup(setup))
    fresh.timeline = Timeline(edit.log(setup, session.timeline.log), [], session.timeline.end)
    fresh.name = session.name
    fresh.drawings = session.drawings
    fresh.notes = Notes(session.notes)
    fresh.edited = True
    return fresh


class Edit:
    """Carries a session's settings from one version of a script to the next."""

    def __init__(self, old: Script, new: Script) -> None:
        self._old = old
        self._new = new
        self._before = Parameters(*old.load().PARAMETERS)
        self._after = Parameters(*new.load().PARAMETERS)
        if new.kind != old.kind:
            cause = f"this lab runs a {old.kind}; quit, and open the file again"
            raise new.code.mistake(new.code.line_of("class "), cause)

    def setup(self, setup: Setup) -> Setup:
        scripts = Scripts({name: script for name, script in setup.scripts.items() if script is not self._old})
        scripts[self._new.name] = self._new
        if setup.settings.get(self._old.kind) != self._old.name:
            return replace(setup, scripts=scripts).settled()

        # What was left at its default follows the file.
        chosen = {
            name: value
            for name, value in setup.settings.items()
            if name not in self._before or value != self._before[name].default
        }
        settings, dormant = self._carry(chosen, setup.dormant)
        # A value that has become the default would be taken for one that was never set.
        for parameter in self._after:
            if settings.get(parameter.name) == parameter.default:
                dormant[parameter.name] = parameter.default
        return replace(setup, settings=settings, scripts=scripts, dormant=dormant).settled()

    def log(self, setup: Setup, log: list[Entry]) -> list[Entry]:
        in_use = [setup.settings.get(self._old.kind)]  # the script on each side, as the log goes by
        entries = []
        for entry in log:
            in_use, touched = self._follow(entry.command, in_use)
            if self._old.name in touched:
                arguments, dormant = self._carry(entry.command.arguments, entry.dormant)
                command = replace(entry.command, arguments=arguments, in_place=False)
                entry = replace(entry, command=command, dormant=dormant)
            entries.append(entry)
        return entries

    def _follow(
        self, command: Command, in_use: list[str | None]
    ) -> tuple[list[str | None], list[str | None]]:
        """The script on each side after a command, and those that it sets parameters of."""
        if command.verb == "single":
            return [in_use[command.side or 0]], []
        if command.verb == "compare":
            other = command.arguments.get(self._old.kind, in_use[0])
            return [in_use[0], other], [other]
        if command.verb != "tune":
            return in_use, []
        sides = range(len(in_use)) if command.side is None else [command.side]
        after = list(in_use)
        for side in sides:
            after[side] = command.arguments.get(self._old.kind, in_use[side])
        return after, [after[side] for side in sides]

    def _carry(self, settings: Settings, dormant: Settings) -> tuple[Settings, Settings]:
        """The settings that the new code can take, and the values that it has no room for."""
        carried = {name: value for name, value in settings.items() if name not in self._before}
        if carried.get(self._old.kind) == self._old.name:
            carried[self._old.kind] = self._new.name
        waiting = dormant | {name: value for name, value in settings.items() if name in self._before}
        for name in list(waiting):
            with suppress(UserError):
                carried[name] = self._after[name].parse(waiting[name])
                del waiting[name]
        return carried, waiting
