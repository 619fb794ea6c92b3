"""Missions in which you mend or write a rule, in a file of your own.

A mission is a puzzle in a lab (a learner and its input), and a rule is the Python code by which the learner
learns. A `Script` holds such code, and the starter is the code that the mission gives the player. On
submitting, the base class plays the mission's `trial`, a list of moves, on several unseen seeds, and checks
facts, which are named numbers about the lab. Some come from the scorecard, a set of standard tasks.
"""

from math import nan
from pathlib import Path
from typing import Self

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.core.parameters import Settings
from tuisniff.labs import find_lab
from tuisniff.labs.model.damage import RECALL
from tuisniff.labs.model.lab import ModelLab
from tuisniff.models.custom.files import Script, Scripts, muted
from tuisniff.sessions import trash
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.undo import Change
from tuisniff.studies.missions import records
from tuisniff.studies.missions.assignment import Assignment
from tuisniff.studies.missions.changes import statements_changed
from tuisniff.studies.missions.format import Quantity, is_bundled
from tuisniff.studies.missions.scored import ScoredFact, is_scored, scene_of

YOURS = "yours"  # the name of the rule that is being written


class RuleAssignment(Assignment):
    """A mission of the kind `rule`. Its lab is a free sandbox.

    Only the player's file is judged, with its own defaults, on the mission's `trial`.
    """

    EDITS_RULE = True

    def __init__(self, path: Path, seed: int | None = None, script: Script | None = None) -> None:
        """The lab is built on `script`, or else on the mission's starter."""
        self._first_script = script
        super().__init__(path, seed)

    @classmethod
    def like(cls, path: Path, earlier: Session) -> Self:
        """Begin the mission with the seed and the code that a saved attempt at it had."""
        return cls(path, earlier.sides.setup.seed, earlier.sides.setup.scripts[YOURS])

    def _setup(self, seed: int, data: Path | None, settings: Settings) -> Setup:
        """Return what the lab is built from, with the player's code as its rule."""
        script = self._first_script or self._starter()
        entry = find_lab(self.mission.lab)
        settings = settings | {entry.lab_class.RULE: YOURS}
        scripts = Scripts({YOURS: script})
        if self.mission.task:
            task_data, task_settings = scene_of(entry, self.mission.task)(seed)
            return Setup.of_data(entry, seed, task_data, settings | task_settings, scripts)
        return Setup.of(self.mission.lab, seed, data, settings=settings, scripts=scripts)

    def _starter(self) -> Script:
        """Return the starter as a script, whose path is the player's file."""
        file = records.answer_file(records.record_name(self.path, self.mission.title))
        return Script(YOURS, self.mission.starter, file, trusted=is_bundled(self.path))

    def _check_facts(self) -> None:
        """Skip the usual early check of the facts: they may be slow, and the rule is still to be written."""

    # The player's file.

    @property
    def script(self) -> Script:
        """The player's code, as the session runs it."""
        return self.session.sides.setup.scripts[YOURS]

    @property
    def has_own_code(self) -> bool:
        """Whether the file differs from the starter."""
        file = self.script.path
        return bool(file and file.is_file() and file.read_bytes() != self.mission.starter.encode())

    def lay_out(self, afresh: bool = False) -> Change | None:
        """Write the starter to the file, if there is none or `afresh`. Return how to undo an overwrite."""

        def write(path: Path) -> None:
            with atomic_write(path) as file:
                file.write(self.mission.starter.encode())

        file = records.answer_file(records.claim_name(self.path, self.mission.title))
        if file.exists() and not afresh:
            return None
        return trash.alter(file, "Replace your code with the mission's", write)

    # Refereeing.

    def allows(self, control: str) -> bool:
        """Return whether a control may be used. All may, except the guided tour during the mission."""
        return control != "tour" or not self.in_play

    def on_edit(self, edited: Session) -> None:
        """Go on in `edited`, the session rebuilt with the player's new code, and forget the last try."""
        twin = self.copy_onto(edited)
        twin.outcome = None
        twin.values = []

    def _judge(self) -> None:
        """Keep the last try's values, since nothing but the code is judged."""

    # Measuring.

    def value(self, quantity: Quantity | str) -> float:
        """Measure a fact, which may be one from the scorecard, or count the statements changed: "lines"."""
        if quantity == "lines":
            return statements_changed(self.mission.starter, self.script.text)
        if isinstance(quantity, Quantity):
            if self._needs_scorecard(quantity):
                fact = ScoredFact(self.session.entry, quantity.fact, quantity.of)
                return fact.value(self.script.load(), self.session.lab.seed)
            if quantity.fact == "mended":
                self._require_test_of_mending()
        return super().value(quantity)

    def costs(self, drawing: np.ndarray | None = None) -> list[float]:
        """Return the costs so far. A fact is the last try's, since the player's lab is not what is judged."""
        tried = (self.outcome.cost, self.outcome.second) if self.outcome else (nan, nan)
        pairs = zip(self.mission.costs, tried, strict=False)
        return [last if isinstance(cost, Quantity) else self.value(cost) for cost, last in pairs]

    def _needs_scorecard(self, quantity: Quantity | str) -> bool:
        return isinstance(quantity, Quantity) and is_scored(quantity.fact, self.session.entry)

    def _require_test_of_mending(self) -> None:
        """Raise a UserError if a user's model is not tested by the lab for `mended`.

        That fact is the share of flipped pixels that the model repairs. A model that reported the number
        itself would be giving itself its mark.
        """
        lab = self.session.lab
        if isinstance(lab, ModelLab) and not lab.is_tested:
            raise UserError(f"the lab must measure mended: give it a picture called {RECALL}")

    def _trial(self, seed: int) -> Assignment:
        """Return a new attempt on `seed`, in which the mission's trial has been played with this code."""
        trial = RuleAssignment(self.path, seed, self.script)
        trial.play(self.mission.trial)
        return trial

    @property
    def can_show_failure(self) -> bool:
        """Whether a seed failed, and the lab has a run to show. The scorecard runs its tasks elsewhere."""
        return super().can_show_failure and bool(self.mission.trial or self.mission.task)

    def _whole_run(self, seed: int) -> Assignment:
        """Return a trial. If the lab is set to a task of the scorecard, that is played to its end."""
        trial = self._trial(seed)
        if self.mission.task:
            trial.session.advance(trial.session.lab.source.stimulus_count - trial.steps)
        return trial

    def showpiece(self) -> Session:
        """Return the trial on the mission's own seed, since the player's lab may have run no step."""
        with muted():
            run = self._whole_run(self.mission.seed)
        run.answer = self.answer
        return run.session
