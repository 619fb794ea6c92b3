"""Missions in which you make something, such as a lesson, which is then tried on unseen seeds.

A mission is a puzzle whose goals are conditions on a lab (a learner and its input). The base class,
`Attempt`, is one go at it. It holds the player's `session`, the moment at which they `began`, the `steps`
taken since, and the conditions' last measured `values`. A moment has a `step` and `done`, the number of
commands so far. A win earns one to three stars, by how low its costs are. A lesson is a sequence of commands
and steps that teaches the learner, and a trial is a replay of the work with another seed.
"""

from pathlib import Path
from statistics import fmean
from typing import Self

from tuisniff.core.errors import UserError
from tuisniff.models.custom.files import muted
from tuisniff.sessions.journal import rows_of
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.sessions.timeline import Future, LogEntry
from tuisniff.studies.missions.attempt import Attempt, Outcome
from tuisniff.studies.missions.format import Condition, all_met
from tuisniff.studies.missions.moves import repeat

UNSEEN = 1000  # the trials' seeds start this far above the mission's own


class Assignment(Attempt):
    """An attempt whose work is judged only when it is submitted, by `evaluate`.

    What is done in its session is only practice, which can be rewound. It stays in play after it is judged,
    so that the work can be improved and submitted again.
    """

    NEEDS_SUBMITTING = True
    _given_up = False
    trial_steps = 0  # that each trial of the last try took
    failed_trial: int | None = None  # which of the unseen seeds, from 0, was the first to fail the last try

    @classmethod
    def like(cls, path: Path, earlier: Session) -> Self:
        """Begin the mission on a saved attempt's seed, which may be one that its work had failed on."""
        return cls(path, earlier.sides.setup.seed)

    def follow(self, saved: SavedSession) -> None:
        """Replay a saved attempt as far as the moment that it was left at, and keep what followed that."""
        super().follow(saved)
        if self.session.now == saved.now:
            self.session.timeline.exchange(Future(saved.now, saved.end, list(saved.log[saved.now.done :])))

    @property
    def in_play(self) -> bool:
        """Whether the mission is still being played, which it is until the player gives up."""
        return not self._given_up

    @property
    def conditions(self) -> list[Condition]:
        """The conditions of all the goals, which are judged together."""
        return self.mission.conditions

    def allows(self, control: str) -> bool:
        """Return whether a control may be used. Rewinding and submitting may, besides the mission's own."""
        return control in ("rewind", "submit") or super().allows(control)

    def give_up(self) -> None:
        self._given_up = True

    def _judge(self) -> None:
        """Forget the last evaluation's values, since the session has moved on."""
        self.values = []

    def evaluate(self) -> Outcome:
        """Try the work on each unseen seed, and store and return the outcome. Its costs are the means."""
        mission = self.mission
        with muted():
            trials = [self._trial(self._unseen_seed(number)) for number in range(mission.seeds)]
            values_by_seed = [trial.measure_conditions() for trial in trials]
        costs = [round(fmean(trial.value(cost) for trial in trials), 2) for cost in mission.costs]
        self.trial_steps = trials[0].steps
        for trial in trials:
            trial.close()

        failures = [values for values in values_by_seed if not all_met(self.conditions, values)]
        self.failed_trial = values_by_seed.index(failures[0]) if failures else None
        if failures:
            self.values = failures[0]  # a failing seed says more than the mean would
        else:
            self.values = [fmean(column) for column in zip(*values_by_seed, strict=True)]
        passes = mission.seeds - len(failures)
        needed = mission.passes or mission.seeds  # how many seeds must meet the goals
        stars = mission.stars(*costs) if passes >= needed else 0
        self.outcome = Outcome.of(stars, costs, passes)
        return self.outcome

    def explain_failure(self) -> str:
        """Say on how many seeds a solution passed, and what it lacked on the first that it failed."""
        assert self.outcome
        mission = self.mission
        after = f"after {self.trial_steps:,} steps, " if self.trial_steps else ""
        needed = mission.passes or mission.seeds
        passed = f"it passes {self.outcome.passes} of {mission.seeds} seeds, and needs {needed}"
        return f"{after}the solution is short: {'; '.join(self.shortcomings())}; {passed}"

    def _unseen_seed(self, number: int) -> int:
        return self.mission.seed + UNSEEN + number

    @property
    def can_show_failure(self) -> bool:
        """Whether the last try failed on some seed, in a run that the lab can show."""
        return self.failed_trial is not None

    def failed_run(self) -> "Assignment":
        """Return an attempt in which the work has been played on the seed that it failed on."""
        assert self.failed_trial is not None
        with muted():
            run = self._whole_run(self._unseen_seed(self.failed_trial))
        run.values = self.values
        run.outcome = self.outcome
        run.failed_trial = self.failed_trial
        run.hinted = self.hinted
        run.answer = self.answer
        run.session.pads.restore(self.session.pads.drawings())
        run.session.mark_edited()
        return run

    def _whole_run(self, seed: int) -> "Assignment":
        """Return a trial whose session holds all that was judged."""
        return self._trial(seed)

    def _trial(self, seed: int) -> "Assignment":
        """Return a new attempt on `seed`, in which the player's work has been played."""
        raise NotImplementedError


class Lesson(Assignment):
    """A mission of the kind `lesson`. Its plan is what the player has done, up to the moment they are at."""

    def limit_run(self, steps: float) -> float:
        """Return how many of `steps` fit in the mission's budget, or raise a UserError if it is spent."""
        if not self.in_play:
            return steps
        if self.steps >= self.mission.budget:
            raise UserError(f"a plan may take {self.mission.budget:,} steps; ‹J› can shorten it")
        return min(steps, self.mission.budget - self.steps)

    def plan(self) -> list[str]:
        """Describe each action of the plan in a few words."""
        rows = rows_of(self.session, self.began, self.session.now)
        return [f"{row.words} {row.count}".strip() for row in rows]

    def _planned_commands(self) -> list[LogEntry]:
        """Return the log's entries from when the player took over to the present moment."""
        return self.session.timeline.log[self.began.done : self.session.now.done]

    def _trial(self, seed: int) -> Assignment:
        """Return a new attempt on `seed`, in which the plan has been replayed. Refuse a plan over budget."""
        if self.steps > self.mission.budget:
            raise UserError(f"a plan may take {self.mission.budget:,} steps, and this takes {self.steps:,}")
        trial = Lesson(self.path, seed)
        repeat(trial.session, self._planned_commands(), self.session.now.step)
        return trial
