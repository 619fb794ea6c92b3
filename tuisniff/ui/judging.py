"""Paints a mission on the screen: its goal, each condition that is judged, and its cost so far.

A mission is a challenge in a lab, and an attempt is one go at it. Its cost is what the player has used, such
as steps or neurons, and a lower cost earns more stars. Its budget is the most steps that may be taken.

Each kind of mission has a class here for the parts of the screen in which it differs. A `play` mission is
judged as the lab runs. In a `lesson` the player's actions make a plan, and in a `rule` mission the player
writes a learning rule; both are judged when submitted, on unseen random seeds. In a `duel` the player tries
to name a hidden case before the network does.
"""

from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import brief, meter
from tuisniff.drawing.colours import BORDER, BRIGHT, DIM, GOLD, ORANGE, TEAL, TEXT
from tuisniff.studies.missions.assignment import Lesson
from tuisniff.studies.missions.attempt import Attempt, ConditionStatus, LiveAttempt, Outcome
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.rule import RuleAssignment
from tuisniff.ui.action import Action

AnyAttempt = TypeVar("AnyAttempt", bound=Attempt)
NARROWEST_PLAN = 14  # cells


class KeyLookup(Protocol):
    """What a mission's display needs of the keymap, which itself depends on this module."""

    def __getitem__(self, name: str) -> Action: ...

    def spell(self, text: str) -> str: ...


class MissionDisplay(Generic[AnyAttempt]):
    """Paints what every kind of mission shows."""

    MODE: str | None = None  # the keymap's mode while it is played, if it has keys of its own
    TASK = ""  # what the map of missions says that the player will do
    INSTRUCTIONS = ""  # for its brief; `{seeds}` is the number of unseen seeds
    SHOWS_BUDGET = True
    SHARES_STATUS_ROW = True  # whether, on a low screen, its keys can go beside the status

    def __init__(self, attempt: AnyAttempt, keymap: KeyLookup) -> None:
        self.attempt = attempt
        self.mission = attempt.mission
        self.keymap = keymap

    def paint_header(self, canvas: Canvas, drawing: np.ndarray | None) -> None:
        """Paint the goal and the score on one row, and the conditions on the next.

        `drawing` is the picture on the drawing pad, if that is open. The cost and the conditions are then
        what they would be if the picture were used.
        """
        score = self._score(canvas.width, drawing)
        goals = self.attempt.goals  # they are met in order, and `met` counts those that are done
        count = len(self.mission.goal)
        stage = f"{goals.met + 1}/{count} " if count > 1 else ""
        title = f"{self.mission.title}: {stage}" if canvas.width >= 120 else stage
        goal: list[Span] = [(title, DIM), (self.keymap.spell(goals.current.text), BRIGHT)]
        canvas.window(width=canvas.width - length(score)).text(1, 0, goal)
        canvas.text(canvas.width - length(score), 0, score)
        end = canvas.text(1, 1, self.conditions_line(canvas.width - 1, drawing))
        self._paint_plan(canvas.window(end + 3, 1, canvas.width - end - 4))
        canvas.make_button(self.keymap["missions"])

    @property
    def visible_panes(self) -> list[str] | None:
        """The names of the panes that the player may see, or None for all."""
        return None

    def paint_turn(self, words: Canvas, keys: Canvas) -> bool:
        """Paint the player's choices over the caption and the keys. Return whether this kind has turns."""
        return False

    def _paint_plan(self, canvas: Canvas) -> None:
        """Paint the plan in the room that the conditions leave, if this kind has one."""

    def ending(self, outcome: Outcome) -> str:
        """Return the sentence, if any, with which the result begins."""
        if self.attempt.NEEDS_SUBMITTING:
            needs = "" if outcome.stars else f", and needs {self.mission.passes or 'all'}"
            return f"Passed {outcome.passes} of {self.mission.seeds} new seeds{needs}. "
        return "" if outcome.stars else self._loss()

    def _loss(self) -> str:
        """Return the sentence that says how the mission was lost."""
        return f"Your {self.mission.budget:,} steps are up. "

    def _progress(self) -> float | None:
        """Return the share of the mission that is done, if it has a meter."""
        return None

    def _readings(self, drawing: np.ndarray | None) -> list[ConditionStatus]:
        """Return how each of the goal's conditions stands."""
        return self.attempt.readings(drawing=drawing)

    def _preface(self, drawing: np.ndarray | None) -> str:
        """Return the words that say when the conditions stand so, unless that is now."""
        return "" if drawing is None else "If used: "

    def _score(self, width: int, drawing: np.ndarray | None) -> list[Span]:
        """Return the progress meter, the stars, the cost and what is left of the budget."""
        mission = self.mission
        costs = self.attempt.costs(drawing)
        score: list[Span] = []
        if (share := self._progress()) is not None:
            score += [" ", *meter(share, width // 13, TEAL)]
        # The stars are hollow: they are what this cost would earn, if the goal were met.
        score += [" ", ("☆" * mission.stars(*costs), GOLD), f" {mission.price(*costs)} "]
        if self.SHOWS_BUDGET:
            unit = "steps " if mission.unit != "steps" and width >= 100 else ""
            score.append((f"· {brief(max(mission.budget - self.attempt.steps, 0))} {unit}left ", DIM))
        return score

    def conditions_line(self, room: int, drawing: np.ndarray | None) -> list[Span]:
        """Return the conditions as one line, with the unmet ones first if not all fit in `room`."""
        readings = self._readings(drawing)
        preface = self._preface(drawing)
        if length(preface + " · ".join(reading.words for reading in readings)) + 2 * len(readings) > room:
            readings.sort(key=lambda reading: reading.met)  # what is unmet matters most
        spans: list[Span] = []
        for words, met in readings:
            spans += [(" · ", BORDER), (f"✓ {words}", TEAL) if met else (f"○ {words}", TEXT)]
        return [(preface, DIM), *spans[1:]]


class LiveDisplay(MissionDisplay[LiveAttempt]):
    """Adds a meter of the progress through the goals."""

    def _progress(self) -> float:
        """Return how far the player is through the goals, from 0 to 1."""
        return self.attempt.goals.progress


class LessonDisplay(MissionDisplay[Lesson]):
    """Adds the plan, and shows the conditions as they stand in the lab where the player is making it."""

    MODE = "exam"
    TASK = "design a lesson"
    INSTRUCTIONS = (
        "Whatever you do becomes the plan, which ‹J› lists and edits. ‹enter› tries it on {seeds} new seeds, "
        "each a fresh random network."
    )

    def _paint_plan(self, canvas: Canvas) -> None:
        """Paint the plan, or its latest parts if not all fit."""
        words = ", ".join(self.attempt.plan()) or "empty"
        room = canvas.width - len("Plan: ")
        if room < NARROWEST_PLAN:
            return
        if len(words) > room:
            words = "…" + words[-(room - 1) :]
        canvas.text(room - length(words), 0, f"Plan: {words}", DIM)

    def _readings(self, drawing: np.ndarray | None) -> list[ConditionStatus]:
        """Return the conditions as measured now, and not as they were last judged."""
        return self.attempt.readings(live=True, drawing=drawing)


class RuleDisplay(MissionDisplay[RuleAssignment]):
    """Shows the conditions as they stood at the last try."""

    MODE = "exam"
    TASK = "write the rule"
    INSTRUCTIONS = (
        "‹E› opens the rule, and the lab is yours to try it in. ‹enter› tries the file on {seeds} new seeds."
    )
    SHOWS_BUDGET = False

    def _readings(self, drawing: np.ndarray | None) -> list[ConditionStatus]:
        """Return the conditions at the last submission or, before any, all unmet and with no figures."""
        if readings := self.attempt.readings():
            return readings
        # A rule is judged on a trial that the mission sets, so there are no figures before a try.
        return [ConditionStatus(condition.words(np.nan), met=False) for condition in self.attempt.conditions]

    def _preface(self, drawing: np.ndarray | None) -> str:
        if not self.attempt.values:
            return self.keymap.spell("‹enter› tests: ")
        return "Last try: " if self.attempt.failed_trial is None else "A seed that failed: "


class DuelDisplay(MissionDisplay[Duel]):
    """Shows the rounds and the choices, and hides the answer."""

    MODE = "duel"
    TASK = "play against it"
    INSTRUCTIONS = "‹space› takes another look, for you and the network both. A digit names the answer."
    SHOWS_BUDGET = False
    SHARES_STATUS_ROW = False

    @property
    def visible_panes(self) -> list[str] | None:
        return None if self.attempt.verdict else self.mission.show  # a verdict ends the round

    def paint_turn(self, words: Canvas, keys: Canvas) -> bool:
        """Paint the round's result once it is over, or else the numbered answers. Return True."""
        duel = self.attempt
        look = (self.keymap["duel_look"].shown_key, GOLD)
        if duel.verdict:
            words.text(0, 0, duel.verdict, TEAL if duel.wins[-1] else ORANGE)
            keys.text(0, 0, [look, " deals the next"])
            return True
        prompt: list[Span] = ["Name it"]
        if duel.unseen:  # the looks at this case that are still left
            prompt += [", or press ", look, " for another look, which the network gets too"]
        words.text(0, 0, prompt)
        choices: list[Span] = []
        for number, name in enumerate(duel.choices, 1):
            choices += [(f"{number} ", GOLD), f"{name}  "]
        keys.text(0, 0, choices)
        return True

    def _loss(self) -> str:
        return f"The network won, {self.attempt.wins.count(False)} to {self.attempt.wins.count(True)}. "

    def _progress(self) -> float:
        """Return the share of the rounds that have been played."""
        return len(self.attempt.wins) / self.mission.rounds

    def conditions_line(self, room: int, drawing: np.ndarray | None) -> list[Span]:
        """Return a mark for each round, and the tally."""
        wins = self.attempt.wins  # whether the player won, for each finished round
        marks = [("● ", TEAL if won else ORANGE) for won in wins]
        tally = f" you {wins.count(True)}, the network {wins.count(False)}"
        return [*marks, ("○ " * (self.mission.rounds - len(marks)), BORDER), tally]


DISPLAYS: dict[str, type[MissionDisplay[Any]]] = {
    "play": LiveDisplay,
    "lesson": LessonDisplay,
    "rule": RuleDisplay,
    "duel": DuelDisplay,
}


def display_of(attempt: Attempt, keymap: KeyLookup) -> MissionDisplay[Any]:
    """Return the screen parts for an attempt's kind of mission."""
    return DISPLAYS[attempt.mission.kind](attempt, keymap)
