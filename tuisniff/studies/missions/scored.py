"""The facts that a rule mission takes from the scorecard.

In a rule mission the player writes a learning rule, and a fact is a named number that its goal tests. The
scorecard has a suite of standard tasks for each lab (kind of learner). `score` is the rule's score at a task,
from 0 to 1. `lead` is that score less a built-in rule's: the one named by `over`, or else the suite's best,
its `champion`. `shortfall` is what the score lacks of 100%, in whole points.
"""

from typing import Any

from tuisniff.core.errors import UserError
from tuisniff.labkit.registry import LabEntry
from tuisniff.studies.scorecard.suite import Scene
from tuisniff.studies.scorecard.tasks import suite_for_lab

FACTS = ("score", "lead", "shortfall")


def is_scored(fact: str, entry: LabEntry) -> bool:
    """Whether a fact comes from the scorecard. The anomaly lab's `score` is a measure of its own."""
    return fact in FACTS and fact not in entry.lab_class.MEASURES


def scene_of(entry: LabEntry, task: str) -> Scene:
    """Return the function that sets a lab to a task, or raise a UserError if it cannot show that."""
    scene = suite_for_lab(entry).task(task).scene
    if scene is None or entry.name != "bank":
        raise UserError("only the bank lab can be set to a task of the scorecard")
    return scene


class ScoredFact:
    """A rule's score, lead or shortfall. Making it checks its arguments, and runs nothing."""

    def __init__(self, entry: LabEntry, fact: str, arguments: dict[str, Any]) -> None:
        self._suite = suite_for_lab(entry)
        self._fact = fact
        allowed = ("task", "over") if fact == "lead" else ("task",)
        if unknown := arguments.keys() - set(allowed):
            raise UserError(f"{fact} takes {' and '.join(allowed)}, not {min(unknown)!r}")

        self._tasks = list(self._suite.tasks)
        if task := str(arguments.get("task", "")):
            self._suite.task(task)  # which refuses one that it does not have
            self._tasks = [task]

        self._rival = arguments.get("over", self._suite.champion)
        if self._rival not in self._suite.kind.built_in:
            raise UserError(f"a lead is over {' or '.join(self._suite.kind.built_in)}, not {self._rival!r}")

    def value(self, rule: Any, seed: int) -> float:
        """Run the scorecard for the fact. With no task named, take the one where the rule does best."""
        best = max(self._score_or_lead(task, rule, seed) for task in self._tasks)
        if self._fact == "shortfall":
            return round(100 * (1 - best))
        return best

    def _score_or_lead(self, task: str, rule: Any, seed: int) -> float:
        """Return the rule's score at one task, less the rival's if the fact is `lead`."""
        score = self._suite.score(rule, task, seed, {})
        if self._fact == "lead":
            return score - self._suite.score(self._rival, task, seed, {})
        return score
