"""Everything that a key can do, with a module for each subject. Each action is given the whole app.

Each module lists its actions in a `group`. Its other lists, such as `while_drawing`, hold those that work
only while one tool is open, or during a tour or a mission.
"""

from tuisniff.ui.actions import (
    drawing,
    editing,
    exporting,
    files,
    finding,
    history,
    journal,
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
    """Return the keymap of every action, including one that switches to each lab registered by now.

    `remapped` holds the keys from the user's config file, by the name of the action.
    """
    actions = [
        *panes.group,
        *drawing.group,
        *drawing.while_drawing,
        *files.group,
        *exporting.group,
        *finding.lab_keys(),
        *finding.group,
        *history.group,
        *journal.group,
        *journal.in_journal,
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
    # `extra_action` makes the action for a command that only one lab has.
    return Keymap(actions, verbs.extra_action, remapped)
