"""A mission's file: what it may hold, and reading and checking it.

A mission is a puzzle in a TOML file, which is played in a lab (a learner and its input). Its goals are
conditions on facts, which are named numbers about the lab. A win earns one to three stars, by how its cost
compares with `par`. A script is a list of moves, such as `{do = "go", steps = 50}`.

There are four kinds. `play` is judged live. In a `lesson` the player's moves are replayed on unseen seeds. In
a `rule` mission they edit the code of a learning rule. In a `duel` they race the network to name cases.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from tuisniff.core.errors import UserError, explain_invalid
from tuisniff.core.files import bundled, shorten
from tuisniff.labkit.registry import LabEntry
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labs import find_lab
from tuisniff.models.custom.kinds import kind_of
from tuisniff.stimuli.reading import NOT_UTF8
from tuisniff.studies.missions.moves import MAX_STEPS, MoveScript, check_script
from tuisniff.studies.missions.scored import ScoredFact, is_scored, scene_of

MAX_BYTES = 2**20
MAX_GOALS = 100
COUNTED_COSTS = ("steps", "actions", "lines")  # any other cost is a fact

Steps = Annotated[int, Meta(ge=1, le=MAX_STEPS)]


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    """A table in which a misspelt key is an error, rather than a goal that is silently ignored."""


class Quantity(Strict):
    """Something to measure: a lab's fact, measure or parameter."""

    fact: str
    of: dict[str, Any] = {}  # the fact's arguments


Cost = str | Quantity


class Condition(Quantity):
    """A quantity, and the range that it must be in."""

    at_least: float = -np.inf
    at_most: float = np.inf
    label: str = ""  # what the screen calls it
    percent: bool = False

    def __post_init__(self) -> None:
        unbounded = self.at_least == -np.inf and self.at_most == np.inf
        if unbounded or not self.at_least <= self.at_most:
            raise ValueError("a condition needs at_least or at_most, in that order of size")

    def shortfall(self, value: float) -> float:
        """Return how far a value lies outside the range, which is 0 if the condition is met."""
        return max(self.at_least - value, value - self.at_most, 0)

    def words(self, value: float) -> str:
        """Say how a value stands against what is needed. A label that ends in "?" gets no numbers."""
        if self.label.endswith("?"):
            return self.label.removesuffix("?")
        name = self.label or self.fact.replace("_", " ")
        standing = f"{name}: {self._figure(value)}"
        if self.shortfall(value) and self._figure(value) in map(self._figure, (self.at_least, self.at_most)):
            standing = (
                f"{name}: {value:.1%}" if self.percent else f"{name}: {value:,.6g}"
            )  # or it would seem met
        least = self._figure(self.at_least)
        most = self._figure(self.at_most)
        if self.at_least <= value <= self.at_most:
            return standing
        if self.at_least == -np.inf:
            return f"{standing}, needs {most}" if self.at_most == 0 else f"{standing}, needs {most} or less"
        if self.at_most == np.inf or least == most:
            return f"{standing}, needs {least}"
        return f"{standing}, needs {least} to {most}"

    def _figure(self, number: float) -> str:
        """Format a number for the screen. NaN is "?"."""
        if np.isnan(number):
            return "?"
        if self.percent:
            return f"{number:.0%}"
        return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def all_met(conditions: list[Condition], values: Iterable[float]) -> bool:
    """Return whether each value is within the range of its condition."""
    return not any(condition.shortfall(value) for condition, value in zip(conditions, values, strict=True))


class Goal(Strict):
    """Conditions that must all be true at once, and what the player is told of them."""

    text: str
    when: Annotated[list[Condition], Meta(min_length=1)]
    hold: Annotated[int, Meta(ge=0, le=MAX_STEPS)] = 0  # steps for which it must stay true


class Case(Strict):
    """One thing to be recognised, which a duel may pick for a round."""

    name: str
    looks: Annotated[MoveScript, Meta(min_length=1)]  # each move shows one more input
    found: Annotated[list[Condition], Meta(min_length=1)]  # when the network has named it
    deal: MoveScript = []  # sets the lab up at the start of the round


class Mission(Strict, kw_only=True):
    """The whole of a mission's file. docs/reference/missions.md describes each key."""

    title: str
    lab: str
    brief: str
    hint: str | Annotated[list[str], Meta(min_length=1)]
    lesson: str  # shown on winning
    secret: str = ""  # what the lesson would add, but for giving away how to earn three stars
    edition: int = 1  # raised when a change makes the costs of earlier wins mean something else
    controls: list[str] = []  # what the player may use: "go", the lab's commands, and its parameters
    goal: Annotated[list[Goal], Meta(min_length=1)]
    budget: Steps = MAX_STEPS  # the most steps that the player may take
    par: tuple[float, float]  # the most that three stars, and two, may cost
    cost: Cost = "steps"  # one of COUNTED_COSTS, or a fact
    unit: str = ""  # what the cost is called, if it is a fact
    judge_every: Steps = 1  # steps between checks of the goal
    seed: int = 0
    data: str | None = None
    settings: dict[str, Any] = {}
    start: MoveScript = []  # played before the player takes over
    solution: MoveScript = []
    chapter: str = ""  # its row on the map of missions
    question: str = ""  # to be answered in writing, on winning
    show: list[str] = []  # the panes that the player needs. A duel hides all others
    chart: str = ""  # the measure that leads the charts, if not the lab's usual one
    kind: Literal["play", "lesson", "rule", "duel"] = "play"
    # Lessons and rules.
    seeds: Annotated[int, Meta(ge=1, le=100)] = 5
    passes: Annotated[int, Meta(ge=0, le=100)] = 0  # how many seeds must meet the goal, if not all
    second_cost: Cost = ""
    second_unit: str = ""
    second_par: tuple[float, float] | None = None
    starter: str = ""  # the rule's file as it is given
    mended: str = ""  # and as a solution has it
    trial: MoveScript = []  # played on each seed, to test the rule
    task: str = ""  # of the scorecard, whose input the lab is given
    # Duels.
    rounds: Annotated[int, Meta(ge=1, le=30)] = 7
    case: list[Case] = []

    def __post_init__(self) -> None:
        """Check what the types cannot, and fill in what follows from the rest."""
        if len(self.goal) > MAX_GOALS:
            raise ValueError(f"a mission may have at most {MAX_GOALS} goals, and this has {len(self.goal):,}")
        entry = find_lab(self.lab)
        self.lab = entry.name
        self.cost = _as_cost(self.cost)
        self.second_cost = _as_cost(self.second_cost)
        self.unit = self.unit or _name_of_cost(self.cost)
        self.second_unit = self.second_unit or _name_of_cost(self.second_cost)

        self._check_controls(entry)
        self._check_pars()
        self._check_keys_suit_kind()
        case_scripts = [case.deal + case.looks for case in self.case]
        for script in self.start, self.solution, self.trial, *case_scripts:
            check_script(script)
        if self.kind == "rule":
            self._check_rule(entry)

    def _check_controls(self, entry: LabEntry) -> None:
        """Raise ValueError if a control is not "go", one of the lab's commands, or one of its parameters."""
        lab = entry.lab_class
        parameters = [parameter.name for parameter in (*lab.SOURCE.PARAMETERS, *lab.PARAMETERS)]
        known = ["go", *sorted(lab.verbs()), *parameters]
        if unknown := set(self.controls) - set(known):
            raise ValueError(f"there is no control {min(unknown)!r}; choose from {', '.join(known)}")

    def _check_pars(self) -> None:
        """Raise ValueError if a par is out of order, or only one of `second_cost` and `second_par` is set."""
        for for_three, for_two in filter(None, (self.par, self.second_par)):
            if not for_three <= for_two:
                raise ValueError("par is the most for three stars, then the most for two")
        if bool(self.second_cost) != bool(self.second_par):
            raise ValueError("second_cost and second_par go together")

    def _check_keys_suit_kind(self) -> None:
        """Raise ValueError if the starter, the cases or a cost in lines do not fit the mission's kind."""
        if (self.kind == "rule") != bool(self.starter):
            raise ValueError('a starter goes with kind = "rule"')
        names_of_cases = {case.name for case in self.case}
        if (self.kind == "duel") != (2 <= len(names_of_cases) <= 9):  # a digit names each
            raise ValueError("a duel has 2 to 9 names of cases")
        if self.task and (self.kind != "rule" or self.data):
            raise ValueError('a task goes with kind = "rule", in place of data')
        if self.kind != "rule" and "lines" in self.costs:
            raise ValueError("only a rule's cost can be lines")

    def _check_rule(self, entry: LabEntry) -> None:
        """Check a rule mission without running its code, so that the teacher hears of a mistake first."""
        lab = entry.lab_class
        if not issubclass(lab, ScriptedLab):
            raise ValueError(f"the {entry.name} lab's learner is no file, so it can have no rule mission")
        for key, text in ("starter", self.starter), ("mended", self.mended):
            if text and kind_of(text) != lab.KIND:
                raise ValueError(f"in the {entry.name} lab, {key} needs a class that extends {lab.KIND.base}")
        if any(lab.RULE in line for line in (*self.start, *self.trial)):
            raise ValueError(f"a rule mission judges the player's file, so no script may set {lab.RULE}")
        if self.task:
            scene_of(entry, self.task)  # which refuses a task that the lab cannot show
        for quantity in self.quantities:
            if isinstance(quantity, Quantity) and is_scored(quantity.fact, entry):
                ScoredFact(entry, quantity.fact, quantity.of)  # making one checks its arguments

    @property
    def hints(self) -> list[str]:
        return [self.hint] if isinstance(self.hint, str) else self.hint

    @property
    def costs(self) -> list[Cost]:
        return [self.cost, self.second_cost] if self.second_cost else [self.cost]

    @property
    def conditions(self) -> list[Condition]:
        """The conditions of all the goals."""
        return [condition for goal in self.goal for condition in goal.when]

    @property
    def quantities(self) -> list[Cost]:
        """All that is ever measured of the player's work: the costs and the conditions."""
        return [*self.costs, *self.conditions]

    @property
    def pars(self) -> list[tuple[float, float]]:
        """The most that the cost and the second cost may be, for three stars and then for two."""
        return list(zip(self.par, self.second_par or (0, 0), strict=True))

    def price(self, cost: float, second: float = 0) -> str:
        """Put costs into words, such as "16 steps, 4 neurons"."""
        words = _amount(cost, self.unit)
        if self.second_cost:
            words += f", {_amount(second, self.second_unit)}"
        return words

    def stars(self, cost: float, second: float = 0) -> int:
        """Return the stars for a win at these costs: one, and another for each par that they are within."""
        pars_met = [most for most, most_second in self.pars if cost <= most and second <= most_second]
        return 1 + len(pars_met)


def _as_cost(cost: Cost) -> Cost:
    """Turn the bare name of a fact into a `Quantity`."""
    if isinstance(cost, str) and cost and cost not in COUNTED_COSTS:
        return Quantity(cost)
    return cost


def _name_of_cost(cost: Cost) -> str:
    return cost if isinstance(cost, str) else cost.fact


def _amount(number: float, unit: str) -> str:
    """Put a number and its unit into words, such as "16 steps" or "1 step"."""
    if np.isnan(number):
        return f"? {unit}"
    return f"{round(number, 2):,g} {unit.removesuffix('s') if number == 1 else unit}"


def is_bundled(path: Path) -> bool:
    """Whether a mission's file came with the program."""
    return path.parent == bundled("missions")


def name_of(path: Path) -> str:
    """Return what scores and saves call a mission. A bundled one's leading number only orders the list."""
    if is_bundled(path):
        _, _, name = path.stem.partition("-")
        return name
    return f"own-{path.stem}"


def read_mission(path: Path) -> Mission:
    """Read and check a mission. Whatever is wrong with it becomes a `UserError` that names the file."""
    try:
        if not path.exists():
            raise UserError("there is no such file; `tuisniff new mission FILE` makes one")
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UserError(f"a mission is a TOML file of at most {MAX_BYTES >> 20} MB")
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Mission)
    except UnicodeError:
        raise UserError(f"{shorten(path)}: {NOT_UTF8}") from None
    except RecursionError:
        raise UserError(f"{shorten(path)}: its lists or tables are nested too deeply") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise UserError(f"{shorten(path)}: {explain_invalid(error)}") from None
