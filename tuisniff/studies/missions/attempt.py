"""A session with a referee."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from time import perf_counter
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from tuisniff.core.errors import UserError, refusing_misfits
from tuisniff.core.files import bundled, shorten
from tuisniff.core.parameters import Settings
from tuisniff.core.state import freeze, unnest
from tuisniff.labkit.commands import Command
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.files import textbook
from tuisniff.models.custom.kinds import BUILT_IN
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import Entry, Moment
from tuisniff.studies.missions.format import (
    Condition,
    Goal,
    Mission,
    Quantity,
    Script,
    moves,
    name_of,
    read_mission,
)

Stars = Annotated[int, Meta(ge=0, le=3)]


class Outcome(NamedTuple):
    stars: Stars  # none, if the budget ran out
    cost: float
    second: float = 0  # the other cost, where there are two
    passes: int = 0  # of the unseen seeds


class Attempt(Session):
    """Goals are judged after each action and at fixed step numbers, so speed never changes the outcome.

    Until there is one, only the mission's controls work, and time runs only forward.
    """

    def __init__(self, path: Path, seed: int | None = None, former: Settings | None = None) -> None:
        """`former` has the settings that keep a run begun in an earlier release as it was."""
        self.path = path.absolute()
        self.mission = read_mission(path)
        self.outcome: Outcome | None = None
        self.stage = 0  # how many of the goals are met
        self.progress = 0.0  # towards the next
        self.values: list[float] = []  # of the conditions, when they were last judged
        self.hinted = 0
        self.answer = ""
        self.answering = False  # whether it is won, and its question is still open
        self._previewed: tuple[object, list[float]] = None, []
        self._scratch: Sides | None = None
        self._began: Moment | None = None
        self._met_since: int | None = None
        self._distances: list[float] = []  # how far each of the goal's conditions has been at most
        self._settings = (former or {}) | self.mission.settings
        with refusing_misfits(shorten(path)):
            self._set_up(self.mission, self.mission.seed if seed is None else seed)

    def _set_up(self, mission: Mission, seed: int) -> None:
        data = None if mission.data is None else Path(mission.data)
        if data and (self.path.parent / data).exists():
            data = self.path.parent / data
        super().__init__(self._setup(seed, data))
        self.play(mission.start)
        self.name, self.edited, self._began = mission.title, False, self.now
        self.rest()
        self._vet_facts()
        self._judge()

    def _setup(self, seed: int, data: Path | None) -> Setup:
        return Setup.of(self.mission.lab, seed, data, None, self._settings)

    def _vet_facts(self) -> None:
        """One that cannot be established is better reported now than later."""
        for quantity in *self.mission.costs, *(c for goal in self.mission.goal for c in goal.when):
            self.value(quantity)

    @property
    def is_bundled(self) -> bool:
        return self.path.parent == bundled("missions")

    @property
    def next_goal(self) -> Goal:
        return self.mission.goal[min(self.stage, len(self.mission.goal) - 1)]

    @property
    def conditions(self) -> list[Condition]:
        return self.next_goal.when

    @property
    def in_play(self) -> bool:
        return self._began is not None and self.outcome is None

    @property
    def began(self) -> Moment:
        return self._began or self.now

    @property
    def steps(self) -> int:
        return self.now.step - self.began.step

    @property
    def cost(self) -> float:
        return self.value(self.mission.cost)

    def value(self, quantity: Quantity | str) -> float:
        if isinstance(quantity, str):
            return self.steps if quantity == "steps" else self.now.done - self.began.done
        return self.entry.establish(self.lab, quantity.fact, quantity.of)

    def costs(self, drawing: np.ndarray | None = None) -> list[float]:
        """So far or, given a drawing in progress, as they would be if it were shown."""
        key = self.now, self.revision, None if drawing is None else drawing.tobytes()
        if key != self._previewed[0]:
            lab = self.lab
            if drawing is not None and any(isinstance(cost, Quantity) for cost in self.mission.costs):
                self._scratch = self._scratch or Sides(self.sides.setup)
                self._scratch.restore(freeze(self.sides.state(), {}))
                with suppress(UserError):  # a cloud's empty pad cannot be shown
                    self._scratch.apply(Command("show", {"picture": drawing}))
                lab = self._scratch.labs[0]
            self._previewed = (
                key,
                [
                    self.value(cost)
                    if lab is self.lab or isinstance(cost, str)
                    else self.entry.establish(lab, cost.fact, cost.of)
                    for cost in self.mission.costs
                ],
            )
        return self._previewed[1]

    def readings(self, live: bool = False) -> list[tuple[str, bool]]:
        """Each thing that is judged, in words, and whether it is met."""
        values = map(self.value, self.conditions) if live else self.values
        readings = [(c.words(v), not c.shortfall(v)) for c, v in zip(self.conditions, values, strict=False)]
        if self.next_goal.hold:
            held = 0 if self._met_since is None else self.now.step - self._met_since
            readings.append((f"held {held:,} of {self.next_goal.hold:,} steps", False))
        return readings

    def shortcomings(self) -> list[str]:
        return [words for words, met in self.readings() if not met]

    def play(self, script: Script) -> None:
        for move in moves(script, self.lab):
            if self.outcome is None or self.in_play:
                self.advance(move) if isinstance(move, int) else self.do(move)

    def follow(self, saved: SavedSession) -> None:
        """Make the moves of an earlier attempt. Nothing else of it is believed."""
        self.repeat(saved.log[self.now.done : saved.now.done], saved.now.step)
        self.edited = False

    def repeat(self, entries: Sequence[Entry], until: int) -> None:
        for entry in [*entries, None]:
            steps = (entry.step if entry else until) - self.now.step
            while steps > 0 and self.in_play:
                steps -= self.advance(steps)
            if entry and self.in_play:
                self.do(entry.command)

    def as_saved(self) -> SavedSession:
        play = {
            "title": self.mission.title,
            "answer": self.answer,
            "file": "" if self.is_bundled else str(self.path),
        }
        if self.answering:
            play["answering"] = "yes"
        unfinished = self.in_play or self.answering
        return replace(super().as_saved(), mission=name_of(self.path) if unfinished else "", play=play)

    def write_answer(self, answer: str, finished: bool = False) -> None:
        self.answer = answer
        self.answering = not finished
        self.edited = True
        self.revision += 1

    def do(self, *commands: Command) -> str:
        if not self.in_play:
            return super().do(*commands)
        label = ""
        for command in commands:
            if self.in_play:
                self._vet_choice_of_rule(command)
                label = super().do(command)
        return label

    def _vet_choice_of_rule(self, command: Command) -> None:
        """A file of the player's could do anything, and whoever marks the attempt would not have it."""
        lab = self.lab
        changes = unnest("settings", command.arguments) if command.verb == "load" else command.arguments
        if not isinstance(lab, ScriptedLab) or lab.RULE not in changes:
            return
        self.require(lab.RULE)
        name = str(changes[lab.RULE]).strip().lower()
        given = self.sides.setup.settings[lab.RULE]
        if name not in (given, *BUILT_IN, *textbook()):
            raise UserError("this mission allows only the bundled rules, and no file of your own")

    def advance(self, steps: float, seconds: float = inf) -> int:
        """Stop where the mission ends, so that the screen shows what was judged."""
        if not self.in_play:
            return super().advance(steps, seconds)
        taken = 0
        deadline = perf_counter() + seconds
        every = self.mission.judge_every
        while self.in_play and taken < steps and (not taken or perf_counter() < deadline):
            due = min(every - self.steps % every, self.mission.budget - self.steps)
            taken += super().advance(min(steps - taken, due), seconds)
        return taken

    def give_up(self) -> None:
        self.outcome = Outcome(0, self.cost)

    def allows(self, control: str) -> bool:
        return not self.in_play or control in self.mission.controls

    def _arrive(self, moment: Moment, began: float) -> None:
        acted = moment.done > self.now.done
        super()._arrive(moment, began)
        if self.in_play and (
            acted or self.steps % self.mission.judge_every == 0 or self.steps == self.mission.budget
        ):
            self._judge()

    def _judge(self) -> None:
        goal = self.next_goal
        self.values = [self.value(condition) for condition in goal.when]
        shortfalls = list(map(Condition.shortfall, goal.when, self.values))
        self._distances = list(map(max, self._distances or shortfalls, shortfalls))
        near = [1 - left / far if far else 1 for left, far in zip(shortfalls, self._distances, strict=True)]
        if any(shortfalls):
            self._met_since = None
        elif self._met_since is None:
            self._met_since = self.now.step
        held = -1 if self._met_since is None else self.now.step - self._met_since
        self.progress = min(near) if not goal.hold else (min(near) + max(held, 0) / goal.hold) / 2
        if held >= goal.hold:
            self.stage = self.stage + 1
            self._met_since = None
            self._distances = []
            if self.stage < len(self.mission.goal):
                return self._judge()
            self.outcome = Outcome(self.mission.stars(*self.costs()), self.cost, (*self.costs(), 0)[1])
        elif self.steps >= self.mission.budget:
            self.outcome = Outcome(0, self.cost)
