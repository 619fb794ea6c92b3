"""Missions in which you make something, a lesson or a rule, which is then tried on unseen seeds."""

from copy import copy
from difflib import SequenceMatcher
from itertools import groupby
from math import inf, nan
from pathlib import Path
from statistics import fmean

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write, bundled
from tuisniff.labkit.commands import Command
from tuisniff.labs import find_lab
from tuisniff.labs.model.damage import RECALL
from tuisniff.labs.model.lab import ModelLab
from tuisniff.models.custom.files import Script, Scripts, muted
from tuisniff.sessions import trash
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import Moment
from tuisniff.sessions.undo import Change
from tuisniff.studies.missions import records
from tuisniff.studies.missions.attempt import Attempt, Outcome
from tuisniff.studies.missions.format import Condition, Quantity, all_met
from tuisniff.studies.missions.scored import ScoredFact, is_scored

UNSEEN = 1000  # added to the mission's seed, and counted on from
YOURS = "yours"  # the name of the rule that is being written


class Exam(Attempt):
    """What is done in it is only a rehearsal, which can be rewound, until `examine` is called."""

    given_up = False

    @property
    def in_play(self) -> bool:
        return self._began is not None and not self.given_up

    @property
    def conditions(self) -> list[Condition]:
        return [condition for goal in self.mission.goal for condition in goal.when]

    def allows(self, control: str) -> bool:
        return control in ("rewind", "submit") or super().allows(control)

    def aim(self, goal: Moment) -> None:
        super().aim(max(goal, self.began) if self.in_play else goal)

    def give_up(self) -> None:
        self.given_up = True

    def _judge(self) -> None:
        self.values = []

    def _trial(self, seed: int) -> "Exam":
        raise NotImplementedError

    def examine(self) -> Outcome:
        mission = self.mission
        with muted():
            trials = [self._trial(mission.seed + UNSEEN + number) for number in range(mission.seeds)]
            values = [[trial.value(condition) for condition in self.conditions] for trial in trials]
        passes = [all_met(self.conditions, row) for row in values]
        costs = [round(fmean(trial.value(axis) for trial in trials), 2) for axis in mission.costs]
        # A failing seed says more than the mean would.
        self.values = (
            values[passes.index(False)] if not all(passes) else [*map(fmean, zip(*values, strict=True))]
        )
        passed = sum(passes) >= (mission.passes or mission.seeds)
        self.outcome = Outcome(mission.stars(*costs) if passed else 0, costs[0], (*costs, 0)[1], sum(passes))
        return self.outcome


class Lesson(Exam):
    """The plan is what the player has done, up to the moment that they are at."""

    def advance(self, steps: float, seconds: float = inf) -> int:
        if self.in_play and self.steps >= self.mission.budget:
            raise UserError(f"a plan may take {self.mission.budget:,} steps; ‹z› takes back the last part")
        room = self.mission.budget - self.steps if self.in_play else inf
        return Session.advance(self, min(steps, room), seconds)

    def plan(self) -> list[str]:
        """In a few words for each part."""
        parts = []
        step = self.began.step
        for entry in [*self.timeline.log[self.began.done : self.now.done], None]:
            if gap := (entry.step if entry else self.now.step) - step:
                parts.append(f"go {gap:,}")
            if entry:
                step = entry.end
                verb = entry.command.verb
                named = entry.label.partition("“")[2].partition("”")[0]
                parts.append(
                    f"“{named}”" if named else entry.label.removeprefix("Set ") if verb == "tune" else verb
                )
        runs = [(part, len(list(run))) for part, run in groupby(parts)]
        return [part if count == 1 else f"{part} ×{count}" for part, count in runs]

    def _trial(self, seed: int) -> Exam:
        if self.steps > self.mission.budget:
            raise UserError(f"a plan may take {self.mission.budget:,} steps, and this takes {self.steps:,}")
        trial = Lesson(self.path, seed)
        trial.repeat(self.timeline.log[self.began.done : self.now.done], self.now.step)
        return trial


class RuleExam(Exam):
    """The lab is a free sandbox. Only the file is judged, with its own defaults, on the mission's `trial`."""

    def __init__(self, path: Path, seed: int | None = None, script: Script | None = None) -> None:
        self._script = script
        super().__init__(path, seed)

    @property
    def script(self) -> Script:
        return self.sides.setup.scripts[YOURS]

    def _setup(self, seed: int, data: Path | None) -> Setup:
        script = self._script or self._starter()
        settings = self.mission.settings | {find_lab(self.mission.lab).lab_class.RULE: YOURS}
        return Setup.of(self.mission.lab, seed, data, None, settings, Scripts({YOURS: script}))

    def _starter(self) -> Script:
        file = records.answer_file(records.record_name(self.path, self.mission.title))
        return Script(YOURS, self.mission.starter, file, trusted=self.path.parent == bundled("missions"))

    @property
    def is_begun(self) -> bool:
        """Whether the player's file holds something other than the mission gave them."""
        file = self.script.path
        return bool(file and file.is_file() and file.read_bytes() != self.mission.starter.encode())

    def lay_out(self, afresh: bool = False) -> Change | None:
        """Give the player their file, unless they have it already. Return how to get back one it replaced."""

        def write(path: Path) -> None:
            with atomic_write(path) as file:
                file.write(self.mission.starter.encode())

        file = records.answer_file(records.claim_name(self.path, self.mission.title))
        if file.exists() and not afresh:
            return None
        return trash.alter(file, "Replace your code with the mission's", write)

    def allows(self, control: str) -> bool:
        return control != "tour" or not self.in_play

    def _vet_choice_of_rule(self, command: Command) -> None:
        """Any rule may be tried, since only the mission's file is judged."""

    def advance(self, steps: float, seconds: float = inf) -> int:
        return Session.advance(self, steps, seconds)

    def twin(self, setup: Setup) -> Session:
        twin = copy(self)
        Session.__init__(twin, setup)
        twin.outcome = None
        return twin

    def follow(self, saved: SavedSession) -> None:
        self.repeat(saved.log[self.now.done :], saved.end.step)

    def value(self, quantity: Quantity | str) -> float:
        if quantity == "lines":
            before, after = (_statements(text) for text in (self.mission.starter, self.script.text))
            changes = SequenceMatcher(None, before, after).get_opcodes()
            return sum(max(b - a, d - c) for tag, a, b, c, d in changes if tag != "equal")
        if isinstance(quantity, Quantity) and is_scored(quantity.fact, self.entry):
            fact = ScoredFact(self.entry, quantity.fact, quantity.of)
            return fact.value(self.script.load(), self.lab.seed)
        if isinstance(quantity, Quantity) and quantity.fact == "mended":
            self._require_test_of_mending()
        return super().value(quantity)

    def _require_test_of_mending(self) -> None:
        """In the sandbox a model may report `mended` for itself. In a mission, that would be its own mark."""
        if isinstance(self.lab, ModelLab) and not self.lab.is_tested:
            raise UserError(
                f"the lab must measure mended: give it a picture called {RECALL}, and no such measure"
            )

    def costs(self, drawing: object = None) -> list[float]:
        """The scorecard is too slow to run for a frame, so such a cost is unknown until the exam."""
        return [
            nan if isinstance(cost, Quantity) and is_scored(cost.fact, self.entry) else self.value(cost)
            for cost in self.mission.costs
        ]

    def _vet_facts(self) -> None:
        """They may be slow, and are about a rule that is still to be written."""

    def _trial(self, seed: int) -> Exam:
        trial = RuleExam(self.path, seed, self.script)
        trial.play(self.mission.trial)
        return trial


def _statements(text: str) -> list[str]:
    return [code for line in text.split("\n") if (code := line.partition("#")[0].strip())]
