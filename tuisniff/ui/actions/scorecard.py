"""The action that scores the rule in use beside all the others.

A rule is a learner's way of learning: either a built-in one, known by name, or a `Script` from a file. The
scorecard is a table with a row (an entrant) for each rule, and a column for each task of the lab's suite.
"""

from typing import TYPE_CHECKING, Any

from tuisniff.labkit.lab import Lab
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.files import Script
from tuisniff.ui.actions.group import Group
from tuisniff.ui.app import Tuisniff

if TYPE_CHECKING:
    from tuisniff.studies.scorecard.card import Entrant
    from tuisniff.studies.scorecard.suite import Suite

group = Group("Experiment")
# Scores by a rule's text and settings, so that after an edit only what changed is scored again.
_score_cache: dict[tuple[Any, ...], Any] = {}


@group.action("K", "Scorecard: every rule on eight tasks")
async def scorecard(app: Tuisniff) -> None:
    """Show the scorecard, with the rule in use first, or both rules if two learners are compared."""
    from tuisniff.studies.scorecard.card import ScoreTable, standard_entrants
    from tuisniff.studies.scorecard.tasks import suite_for_lab
    from tuisniff.ui.dialogs.scorecard import Scorecard

    suite = suite_for_lab(app.tab.session.entry, app.tab.slot)
    app.tab.pace.pause()
    in_use = [_entrant(lab, suite) for lab in app.tab.session.sides.labs]
    if len(in_use) > 1 and in_use[0].name == in_use[1].name:
        in_use[0].name = f"A: {in_use[0].name}"
        in_use[1].name = f"B: {in_use[1].name}"
    card = ScoreTable(in_use, standard_entrants(suite, own=True))  # with the user's own files too
    for entrant in card.entrants:
        text_or_name = entrant.rule.text if isinstance(entrant.rule, Script) else entrant.rule
        key = (text_or_name, *entrant.settings.items())
        # The cache shares this dictionary, so it also gets the scores that come later.
        entrant.scores = _score_cache.setdefault(key, entrant.scores)
    await app.ask(Scorecard(card))


def _entrant(lab: Lab, suite: "Suite") -> "Entrant":
    """Return the lab's rule as an entrant, with each non-default setting that the tasks can take."""
    from tuisniff.studies.scorecard.card import Entrant

    assert isinstance(lab, ScriptedLab)
    slot = suite.kind.parameter
    rule = lab.settings[slot]
    parameters = (*lab.file_in(slot).load().PARAMETERS, *suite.tunable)
    tuned = {}
    for parameter in parameters:
        if lab.settings[parameter.name] != parameter.default:
            tuned[parameter.name] = lab.settings[parameter.name]
    return Entrant(f"{rule} tuned" if tuned else rule, lab.script_in(slot) or rule, tuned, chosen=True)
