"""Whether a run under a user's script can be repeated exactly, as rewinding needs.

A script is a file that holds a learning rule. Rewinding restores a snapshot of the state and computes
forwards from it, so a rule must do the same each time. `Sides` holds a running lab, which is a learner with
its inputs, and its `digest` is a hash of their state.
"""

from contextlib import suppress

from tuisniff.core.errors import UserError
from tuisniff.models.custom.files import Script, Scripts, muted, textbook
from tuisniff.models.custom.unrepeatable import unrepeatable_call
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides

TRIAL_STEPS = 20  # before a snapshot, and as many after it


def doubts_about(scripts: Scripts) -> list[str]:
    """Return a warning for each of the user's scripts whose runs could not be repeated exactly."""
    own = [script for script in scripts.values() if script.doubt is None and script.name not in textbook()]
    return list(filter(None, map(doubt_about, own)))


def doubt_about(script: Script) -> str:
    """Return why a run of this script could not be repeated exactly, or "" if there is no sign of that."""
    effect = "so rewinds and replays will not be exact"
    if call := unrepeatable_call(script):
        line, name = call
        return f"{script.code.filename}, line {line}: {name} is not repeatable, {effect}. Use rng"
    with muted(), suppress(UserError):  # a mistake is reported when the real run meets it
        if not _repeats(script):
            cure = "Keep all state on self, each array its own, and draw from rng"
            return f"{script.code.filename} is not repeatable: two equal runs differ, {effect}. {cure}"
    return ""


def _repeats(script: Script) -> bool:
    """Whether two runs end in the same state, if one is restored from a snapshot halfway through."""
    # `script.kind` names the lab that runs such a script, and the parameter that selects it.
    settings = {script.kind.parameter: script.name}
    setup = Setup.of(script.kind.lab, settings=settings, scripts=Scripts({script.name: script}))
    straight = Sides(setup)
    straight.advance(2 * TRIAL_STEPS)

    halted = Sides(setup)
    halted.advance(TRIAL_STEPS)
    resumed = halted.copy()
    resumed.advance(TRIAL_STEPS)
    return straight.digest() == resumed.digest()
