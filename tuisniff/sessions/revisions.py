"""Carries a session's history over to an edited version of its learning rule.

A script is the text of a rule or a memory, which declares its own parameters. A session has a setup (how it
starts) and a log of commands. `tune` sets parameters, `compare` adds a second learner with other settings,
and `single` goes back to one. Each learner is called a side. The user edits a built-in rule by editing a copy
of it.

A value that the user set is never thrown away. While the code has no room for it, because its parameter was
renamed or given another range, it is kept as `dormant`. It comes back with the first version that accepts it.
"""

from contextlib import suppress
from dataclasses import replace

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings
from tuisniff.labkit.commands import Command
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.sessions.notes import Notes
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import LogEntry, Timeline


def revised(session: Session, old: Script, new: Script) -> Session:
    """Return a session at its start, with the history of `session`, and `new` in place of `old`."""
    edit = ScriptEdit(session.sides.setup, old, new)
    setup = edit.setup()
    fresh = Session(setup, Timeline(edit.log(session.timeline.log), [], session.timeline.end))
    session.referee.on_edit(fresh)  # a mission that is being played may follow the new session
    fresh.name = session.name
    fresh.pads.restore(session.pads.drawings())
    fresh.notes = Notes(session.notes)
    fresh.edited = True
    return fresh


def dormant_settings(session: Session) -> Settings:
    """Return the dormant values: those that the user set, and that the present code has no room for."""
    setup = session.sides.setup
    aside = {name: value for name, value in setup.dormant.items() if setup.settings.get(name) != value}
    for entry in session.timeline.log:
        aside |= entry.dormant
    return aside


class ScriptEdit:
    """Carries a session's settings from one version of a script to the next."""

    def __init__(self, setup: Setup, old: Script, new: Script) -> None:
        self._old_parameters = Parameters(*old.load().PARAMETERS)
        self._new_parameters = Parameters(*new.load().PARAMETERS)
        if new.kind != old.kind:
            cause = f"this lab runs a {old.kind.noun}; quit, and open the file again"
            raise new.code.mistake(new.code.line_of("class "), cause)
        self._setup = setup
        self._old = old
        self._new = new
        self._rule_key = old.kind.parameter  # the setting that names the rule in use

        lab = setup.entry_for(setup.data).lab_class
        assert issubclass(lab, ScriptedLab)
        default_rule = {self._rule_key: lab.PARAMETERS[self._rule_key].default}
        self._settings = default_rule | lab.PARAMETERS.completed(setup.settings)
        # Under one built-in rule, a lab has the parameters of them all. Under a copy it has only the copy's.
        self._built_in_parameters = Parameters()
        if old.is_built_in:
            own = [parameter for parameter in lab.PARAMETERS if lab.slot_of(parameter) == self._rule_key]
            self._built_in_parameters = Parameters(*own)

    def setup(self) -> Setup:
        """Return the setup with the new script, and with as many of its settings as that can take.

        Any other setting is filled in with its default.
        """
        setup = self._setup
        scripts = Scripts({name: script for name, script in setup.scripts.items() if script is not self._old})
        scripts[self._new.name] = self._new
        if self._settings[self._rule_key] != self._old.name:
            return replace(setup, scripts=scripts).settled()

        # A value that was left at the old script's default takes the new script's default.
        chosen = {
            name: value
            for name, value in self._settings.items()
            if name not in self._old_parameters or value != self._old_parameters[name].default
        }
        settings, dormant = self._carry(chosen, setup.dormant)
        # A value that has become the default would be taken for one that was never set.
        for parameter in self._new_parameters:
            if settings.get(parameter.name) == parameter.default:
                dormant[parameter.name] = parameter.default
        return replace(setup, settings=settings, scripts=scripts, dormant=dormant).settled()

    def log(self, log: list[LogEntry]) -> list[LogEntry]:
        """Return the log with each command that tunes or compares fitted to the new script."""
        sides = [self._settings]  # those of each side, as the log goes by
        entries = []
        for entry in log:
            command = entry.command
            if command.verb == "single":
                sides = [sides[command.side or 0]]
            elif command.verb in ("tune", "compare"):
                if command.verb == "compare":
                    sides = [sides[0], sides[0]]
                touched = _sides_touched(command, len(sides))
                entry = self._fitted(entry, [sides[side] for side in touched])
                for side in touched:
                    sides[side] = self._tuned(sides[side], command.arguments)
            entries.append(entry)
        return entries

    def _fitted(self, entry: LogEntry, sides: list[Settings]) -> LogEntry:
        """Return the entry of a `tune` or `compare` command, rewritten for the new script.

        `sides` has the settings of each side that the command changes, as they were before it.
        """
        arguments = entry.command.arguments
        rules_before = [settings[self._rule_key] for settings in sides]
        rules_after = [str(arguments.get(self._rule_key, rule)) for rule in rules_before]
        if self._old.name not in rules_before + rules_after:
            return entry
        if rules_before != rules_after:
            arguments = self._handed_on(sides[0], rules_after[0]) | arguments
        dormant = entry.dormant
        if self._old.name in rules_after:
            arguments, dormant = self._carry(arguments, dormant)
        command = replace(entry.command, arguments=arguments, in_place=False)
        return replace(entry, command=command, dormant=dormant)

    def _handed_on(self, settings: Settings, rule: str) -> Settings:
        """Return the settings, other than defaults, that are kept when a side changes to `rule`.

        They are kept only between two built-in rules. Once one of those is replaced by a copy, the command
        must set them itself.
        """
        if not {settings[self._rule_key], rule} <= set(self._old.kind.built_in):
            return {}
        return {
            parameter.name: settings[parameter.name]
            for parameter in self._built_in_parameters
            if settings.get(parameter.name, parameter.default) != parameter.default
        }

    def _tuned(self, settings: Settings, changes: Settings) -> Settings:
        """Return a side's rule and tuning after a command."""
        rule = str(changes.get(self._rule_key, settings[self._rule_key]))
        if rule != settings[self._rule_key]:
            settings = self._handed_on(settings, rule)
        return settings | changes

    def _carry(self, settings: Settings, dormant: Settings) -> tuple[Settings, Settings]:
        """Return the settings that the new code can take, and the values that it has no room for."""
        carried = {
            name: value
            for name, value in settings.items()
            if name not in self._old_parameters and name not in self._built_in_parameters
        }
        if carried.get(self._rule_key) == self._old.name:
            carried[self._rule_key] = self._new.name
        waiting = dormant | {name: value for name, value in settings.items() if name in self._old_parameters}
        for name in list(waiting):
            with suppress(UserError):
                carried[name] = self._new_parameters[name].parse(waiting[name])
                del waiting[name]
        return carried, waiting


def _sides_touched(command: Command, count: int) -> list[int]:
    """Return which of `count` sides a command that tunes or compares changes."""
    if command.verb == "compare":
        return [1]
    return list(range(count)) if command.side is None else [command.side]
