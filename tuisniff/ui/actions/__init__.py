"""Everything that a key can do, a module for each subject. Only these see the whole app."""

from tuisniff.ui.actions import (
    drawing,
    editing,
    exporting,
    files,
    finding,
    history,
    missions,
    panes,
    scorecard,
    terminal,
    tours,
    tuning,
    verbs,
    why,
)
from tuisniff.ui.keymap import Keymap


def keymap(remapped: dict[str, str | list[str]]) -> Keymap:
    """Return every action, with the user's `remapped` keys, and one for each lab registered by now."""
    actions = [
        *panes.group,
        *drawing.group,
        *drawing.while_drawing,
        *files.group,
        *exporting.group,
        *finding.lab_keys(),
        *finding.group,
        *history.group,
        *missions.group,
        *terminal.group,
        *verbs.group,
        *tuning.group,
        *tuning.while_tuning,
        *editing.group,
        *scorecard.group,
        *why.group,
        *tours.group,
        *tours.on_tour,
        *missions.in_exam,
        *missions.in_duel,
    ]
    return Keymap(actions, verbs.extra_action, remapped)
