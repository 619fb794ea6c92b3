"""What every kind of mission shares: it starts a session, referees it, and comes to an outcome.

A mission is a puzzle in a TOML file. It is played in a session, which is a lab (a learner and its input) with
a log of the player's commands. The session asks its referee what is allowed, and tells it what happened.
Controls are the commands and parameters that the player may use. A move is a command or a number of steps.

A goal is a list of conditions, and a condition is a range for a fact, which is a number measured on the lab.
The budget is the most steps that may be taken. A win earns one to three stars, by how low its costs are.
"""

from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
from msgspec import Meta

from tuisniff.core.errors import UserError, refusing_bad_data
from tuisniff.core.files import shorten
from tuisniff.core.parameters import Settings
from tuisniff.core.state import unnest
from tuisniff.labkit.commands import Command
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.files import textbook
from tuisniff.models.custom.kinds import BUILT_IN
from tuisniff.sessions.referee import Referee
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START, Moment
from tuisniff.sessions.undo import Change, UndoStack
from tuisniff.studies.missions.format import Condition, Quantity, is_bundled, name_of, read_mission
from tuisniff.studies.missions.goals import GoalTracker
from tuisniff.studies.missions.moves import MoveScript, make_move, moves, repeat
from tuisniff.studies.missions.preview import Preview

Stars = Annotated[int, Meta(ge=0, le=3)]


class Outcome(NamedTuple):
    """How an attempt ended."""

    stars: Stars  # none, if it was lost
    cost: float
    second: float = 0  # the other cost, where there are two
    passes: int = 0  # how many of the unseen seeds met the goal

    @classmethod
    def of(cls, stars: int, costs: list[float], passes: int = 0) -> "Outcome":
        """Make one from a list of one cost or two."""
        second = costs[1] if len(costs) > 1 else 0
        return cls(stars, costs[0], second, passes)


class ConditionStatus(NamedTuple):
    """How one of a goal's conditions stands."""

    words: str
    met: bool


class Attempt(Referee):
    """One go at a mission. It holds the session that is played, and is that session's referee.

    While it is in play, only the mission's controls work. Each kind of mission is a subclass.
    """

    NEEDS_SUBMITTING = False  # whether it is judged only when the player asks
    EDITS_RULE = False  # whether the player writes code, which is what is judged
    RANDOM_SEED = False  # whether each attempt has a seed of its own

    def __init__(self, path: Path, seed: int | None = None, former: Settings | None = None) -> None:
        """Read the mission at `path` and start its session, with `seed` or else the mission's own.

        `former` has the settings that keep a run begun in an earlier release as it was.
        """
        self.path = path.absolute()
        self.mission = read_mission(path)
        self.goals = GoalTracker(self.mission.goal)
        self.values: list[float] = []  # of the conditions, when they were last judged
        self.outcome: Outcome | None = None
        self.hinted = 0  # how many hints have been shown
        self.answer = ""  # to the mission's question
        self.answering = False  # whether it is won, and that question is still open
        self._preview = Preview()
        with refusing_bad_data(shorten(path)):
            settings = (former or {}) | self.mission.settings
            self.session = self._start_session(self.mission.seed if seed is None else seed, settings)
            self.began = self.session.now  # where the player takes over
            self.session.referee = self
            self._check_chart()
            self._check_facts()
            self._judge()

    # Starting and resuming.

    @classmethod
    def like(cls, path: Path, earlier: Session) -> Self:
        """Begin the mission in the way that a saved attempt at it began."""
        return cls(path, earlier.sides.setup.seed if cls.RANDOM_SEED else None)

    def _start_session(self, seed: int, settings: Settings) -> Session:
        """Build the lab, and play the mission's `start` in it with no referee."""
        data = None
        if self.mission.data is not None:
            beside = self.path.parent / self.mission.data
            data = beside if beside.exists() else Path(self.mission.data)
        session = Session(self._setup(seed, data, settings))
        for move in moves(self.mission.start, session.lab):
            make_move(session, move)
        session.name = self.mission.title
        session.edited = False
        session.changes = UndoStack()  # the start is not the player's to undo
        session.mark_pause()
        return session

    def _setup(self, seed: int, data: Path | None, settings: Settings) -> Setup:
        """Return what the lab is built from: its name, seed, data and settings."""
        return Setup.of(self.mission.lab, seed, data, settings=settings)

    def _check_chart(self) -> None:
        measures = self.session.lab.MEASURES
        if self.mission.chart and self.mission.chart not in measures:
            raise UserError(f"it cannot chart {self.mission.chart!r}; choose from {', '.join(measures)}")

    def _check_facts(self) -> None:
        """Measure every cost and condition once, so that one which cannot be measured is reported at once."""
        for quantity in self.mission.quantities:
            self.value(quantity)

    def copy_onto(self, session: Session) -> Self:
        """Return a copy of this attempt, as it stands, that referees another session."""
        twin = copy(self)
        twin.goals = copy(self.goals)
        twin._preview = Preview()
        twin.session = session
        session.referee = twin
        return twin

    def close(self) -> None:
        """Stop refereeing. The two refer to each other, so this lets the session's memory go at once."""
        self.session.referee = Referee()

    # The player's file, which only a mission that `EDITS_RULE` has.

    @property
    def has_own_code(self) -> bool:
        """Whether the player's file holds something other than the mission gave them."""
        return False

    def lay_out(self, afresh: bool = False) -> Change | None:
        """Write the player's file of code, if there is none or `afresh`. Return how to undo an overwrite.

        Only a mission that `EDITS_RULE` has such a file, so here it does nothing.
        """
        return None

    # Refereeing.

    @property
    def in_play(self) -> bool:
        """Whether the mission is still being played."""
        return self.outcome is None

    @property
    def earliest(self) -> Moment:
        """The earliest moment that the session may be rewound to."""
        return self.began if self.in_play else START

    def allows(self, control: str) -> bool:
        """Return whether a control may be used. Once the mission is over, all may."""
        return not self.in_play or control in self.mission.controls

    def check_command(self, command: Command) -> None:
        """Raise a UserError if the command switches to a learning rule from the player's own files.

        Such a rule could do anything, and whoever marks the attempt would not have the file.
        """
        lab = self.session.lab
        changes = unnest("settings", command.arguments) if command.verb == "load" else command.arguments
        if not isinstance(lab, ScriptedLab):
            return
        # A slot is a parameter that chooses a file: the rule or, in the pooling lab, the memory.
        for slot in lab.slots().keys() & changes.keys():
            if self.EDITS_RULE and slot == lab.RULE:
                continue
            self.session.require(slot)
            name = str(changes[slot]).strip().lower()
            if name not in (self.session.sides.setup.settings.get(slot), *BUILT_IN, *textbook()):
                raise UserError("this mission allows only the bundled rules, and no file of your own")

    def on_arrival(self, by_command: bool) -> None:
        """Judge the goals if that is due. The session calls this after each command or batch of steps.

        It is due after a command and at fixed step numbers, so that speed never changes the outcome.
        """
        if not self.in_play:
            return
        if by_command or self.steps % self.mission.judge_every == 0 or self.steps == self.mission.budget:
            self._judge()

    def _judge(self) -> None:
        """Bring `values` up to date."""
        self.values = self.measure_conditions()

    def annotate(self, saved: SavedSession) -> SavedSession:
        """Return the save with what is needed to resume or mark this attempt added to it."""
        play = {
            "title": self.mission.title,
            "answer": self.answer,
            "file": "" if is_bundled(self.path) else str(self.path),
        }
        if self.answering:
            play["answering"] = "yes"
        unfinished = self.in_play or self.answering
        return replace(saved, mission=name_of(self.path) if unfinished else "", play=play)

    # Measuring.

    @property
    def steps(self) -> int:
        """How many steps the player has taken."""
        return self.session.now.step - self.began.step

    @property
    def conditions(self) -> list[Condition]:
        """The conditions that are being judged: those of the current goal."""
        return self.goals.current.when

    def value(self, quantity: Quantity | str) -> float:
        """Measure a fact of the lab, or count the player's "steps" or "actions"."""
        session = self.session
        if isinstance(quantity, Quantity):
            return session.entry.read_fact(session.lab, quantity.fact, quantity.of)
        if quantity == "steps":
            return self.steps
        return session.now.done - self.began.done  # `done` counts the commands so far

    def measure_conditions(self) -> list[float]:
        """Return the present value of the fact in each of `conditions`."""
        return [self.value(condition) for condition in self.conditions]

    def costs(self, drawing: np.ndarray | None = None) -> list[float]:
        """Return the costs so far or, given a drawing in progress, as they would be if it were used."""
        return self._preview.read(self.session, self.mission.costs, self.value, drawing)

    def readings(self, live: bool = False, drawing: np.ndarray | None = None) -> list[ConditionStatus]:
        """Describe each condition as it was last judged, or as it is now if `live`, or after a `drawing`."""
        values = self.values
        if live or drawing is not None:
            values = self._preview.read(self.session, self.conditions, self.value, drawing)
        readings = [
            ConditionStatus(condition.words(value), met=not condition.shortfall(value))
            for condition, value in zip(self.conditions, values, strict=False)
        ]
        if hold := self.goals.current.hold:
            held = self.goals.steps_held(self.session.now.step)
            readings.append(ConditionStatus(f"held {held:,} of {hold:,} steps", met=False))
        return readings

    def shortcomings(self) -> list[str]:
        """Describe the conditions that were not met."""
        return [reading.words for reading in self.readings() if not reading.met]

    def explain_failure(self) -> str:
        """Say how far a solution got that did not win, and what it lacked."""
        return f"after {_count(self.steps, 'step')}, the solution is short: {'; '.join(self.shortcomings())}"

    # Playing.

    def play(self, script: MoveScript) -> None:
        """Make the moves of a script, as far as the one that ends the mission."""
        for move in moves(script, self.session.lab):
            if self.outcome is None or self.in_play:
                make_move(self.session, move)

    def play_solution(self) -> None:
        self.play(self.mission.solution)

    def next_hint(self) -> None:
        """Count one more hint as asked for, if there is another."""
        self.hinted = min(self.hinted + 1, len(self.mission.hints))

    def follow(self, saved: SavedSession) -> None:
        """Replay the commands and steps of a saved attempt. Its saved state and results are not trusted."""
        repeat(self.session, saved.log[self.session.now.done : saved.now.done], saved.now.step)
        self.session.edited = False

    # Ending.

    def evaluate(self) -> Outcome | None:
        """Return the outcome. A kind that is judged only when it is submitted is judged now."""
        return self.outcome

    def showpiece(self) -> Session:
        """Return the session to keep as the record of a win."""
        return self.session

    def give_up(self) -> None:
        """End the attempt as a loss, with no stars."""
        self.outcome = Outcome(0, self.value(self.mission.cost))

    def write_answer(self, answer: str, finished: bool = False) -> None:
        """Keep the answer to the mission's question, so far or `finished`."""
        self.answer = answer
        self.answering = not finished
        self.session.mark_edited()


class LiveAttempt(Attempt):
    """A mission of the kind `play`. Its goals are judged as the lab runs, and time runs only forward."""

    @classmethod
    def like(cls, path: Path, earlier: Session) -> Self:
        """Begin the mission with any settings that keep a saved attempt from an earlier release as it was."""
        return cls(path, former=earlier.lab.PARAMETERS.former(earlier.sides.setup.settings))

    def steps_until_check(self) -> float:
        """Return how many steps may be taken before the goals must be judged, or the budget is spent."""
        if not self.in_play:
            return super().steps_until_check()
        every = self.mission.judge_every
        return min(every - self.steps % every, self.mission.budget - self.steps)

    def explain_failure(self) -> str:
        """Say at which goal a solution stopped, and how that stands at its last step."""
        stopped = f"after {_count(self.steps, 'step')}"
        if self.steps >= self.mission.budget:
            stopped += ", which is the whole budget"
        goal = f"“{self.goals.current.text}”"
        if unmet := [reading.words for reading in self.readings(live=True) if not reading.met]:
            return f"{stopped}, the solution is short: {'; '.join(unmet)}, in the goal {goal}"
        every = self.mission.judge_every
        more = every - self.steps % every
        return f"{stopped}, {goal} is met, but it is judged only every {every:,}; go on for {more:,} more"

    def _judge(self) -> None:
        """Pass each goal that is met. End the mission after the last, or when the budget is spent."""
        self.values = self.measure_conditions()
        while self.goals.update(self.values, self.session.now.step):
            if self.goals.all_met:
                costs = self.costs()
                self.outcome = Outcome.of(self.mission.stars(*costs), costs)
                return
            self.values = self.measure_conditions()
        if self.steps >= self.mission.budget:
            self.give_up()


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def attempt_in(session: Session) -> Attempt | None:
    """Return the attempt that referees a session, whether it is in play or over."""
    return session.referee if isinstance(session.referee, Attempt) else None
