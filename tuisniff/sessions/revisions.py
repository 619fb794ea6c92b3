"""The same history, under an edited rule."""

from contextlib import suppress
from dataclasses import replace

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.sessions.notes import Notes
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Entry, Timeline


def revised(session: Session, old: Script, new: Script) -> Session:
    """A session at its start, with the seed, data and actions of `session`, and `new` in place of `old`."""
    before, after = Parameters(*old.load().PARAMETERS), Parameters(*new.load().PARAMETERS)
    if new.kind != old.kind:
        raise new.code.mistake(
            new.code.line_of("class "), f"this lab runs a {old.kind}; quit, and open the file again"
        )

    def carried(settings: Settings) -> Settings:
        """Without the values that the new code has no room for."""
        kept = {name: value for name, value in settings.items() if name not in before}
        for name in settings.keys() - kept.keys():
            with suppress(UserError):
                kept[name] = after[name].parse(settings[name])
        return kept | ({old.kind: new.name} if settings.get(old.kind) == old.name else {})

    setup, settings = session.sides.setup, session.sides.setup.settings
    in_use = [settings.get(old.kind)]  # on each side, as the log goes by

    def entry_for(entry: Entry) -> Entry:
        command = entry.command
        if command.verb == "single":
            in_use[:] = [in_use[command.side or 0]]
        if command.verb not in ("tune", "compare"):
            return entry
        if command.verb == "compare":
            in_use[:], sides = [in_use[0]] * 2, [1]
        else:
            sides = [*range(len(in_use))] if command.side is None else [command.side]
        for side in sides:
            in_use[side] = command.arguments.get(old.kind, in_use[side])
        ours = any(in_use[side] == old.name for side in sides)
        return (
            replace(entry, command=replace(command, arguments=carried(command.arguments))) if ours else entry
        )

    if settings.get(old.kind) == old.name:  # what was left at its default follows the file
        settings = carried({n: v for n, v in settings.items() if n not in before or v != before[n].default})
    scripts = Scripts({name: script for name, script in setup.scripts.items() if script is not old})
    scripts[new.name] = new
    setup = replace(setup, settings=settings, scripts=scripts)
    fresh = session.twin(setup.settled())
    fresh.timeline = Timeline([entry_for(entry) for entry in session.timeline.log], [], session.timeline.end)
    fresh.name, fresh.drawings, fresh.edited = session.name, session.drawings, True
    fresh.notes = Notes(session.notes)
    return fresh
