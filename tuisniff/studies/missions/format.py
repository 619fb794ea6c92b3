"""A mission's file, and the scripts inside it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from tuisniff.core.errors import UserError, plainly
from tuisniff.core.files import bundled, shorten
from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.registry import LabEntry
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labs import find_lab
from tuisniff.models.custom.kinds import kind_of
from tuisniff.stimuli.patterns import read_text
from tuisniff.stimuli.reading import NOT_UTF8
from tuisniff.studies.missions.scored import ScoredFact, is_scored

MAX_BYTES = 2**20
MAX_STEPS = 10**6
MAX_COMMANDS = 10_000
MAX_GOALS = 100

Steps = Annotated[int, Meta(ge=1, le=MAX_STEPS)]
Script = list[dict[str, Any]]


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt key is an error, rather than a goal that is silently ignored."""


class Quantity(Strict):
    fact: str
    of: dict[str, Any] = {}  # the fact's arguments


class Condition(Quantity):
    at_least: float = -np.inf
    at_most: float = np.inf
    label: str = ""  # what the screen calls it
    percent: bool = False

    def __post_init__(self) -> None:
        if not self.at_least <= self.at_most or self.at_least == -self.at_most == -np.inf:
            raise ValueError("a condition needs at_least or at_most, in that order of size")

    def shortfall(self, value: float) -> float:
        return max(self.at_least - value, value - self.at_most, 0)

    def words(self, value: float) -> str:
        """How it stands, against what is needed. One that is just true or false is only named."""

        def figure(number: float) -> str:
            style = ".0%" if self.percent else ",.0f" if abs(number) >= 100 else ".3g"
            return "?" if np.isnan(number) else format(number, style)

        name = self.label or self.fact.replace("_", " ")
        if self.label.endswith("?"):
            return name[:-1]
        if self.at_most == np.inf:
            return f"{name} {figure(value)} of {figure(self.at_least)}"
        span = dict.fromkeys(map(figure, (self.at_least, self.at_most)))
        needed = (
            f"at most {figure(self.at_most)}" if self.at_least == -np.inf else f"needs {' to '.join(span)}"
        )
        return f"{name} {figure(value)}, {needed}"


def all_met(conditions: list[Condition], values: Iterable[float]) -> bool:
    return not any(condition.shortfall(value) for condition, value in zip(conditions, values, strict=True))


class Goal(Strict):
    text: str
    when: Annotated[list[Condition], Meta(min_length=1)]
    hold: Annotated[int, Meta(ge=0, le=MAX_STEPS)] = 0  # steps for which it must stay true


class Case(Strict):
    """One thing that a duel may deal."""

    name: str
    looks: Annotated[Script, Meta(min_length=1)]
    found: Annotated[list[Condition], Meta(min_length=1)]  # when the network has named it
    deal: Script = []


class Mission(Strict, kw_only=True):
    title: str
    lab: str
    brief: str
    hint: str | Annotated[list[str], Meta(min_length=1)]
    lesson: str
    controls: list[str] = []
    goal: Annotated[list[Goal], Meta(min_length=1)]
    budget: Steps = MAX_STEPS
    par: tuple[float, float]  # the most that three stars, and two, may cost
    cost: str | Quantity = "steps"  # "steps", "actions" or a fact
    unit: str = ""  # what the cost is called, if it is a fact
    judge_every: Steps = 1
    seed: int = 0
    data: str | None = None
    settings: dict[str, Any] = {}
    start: Script = []
    solution: Script = []
    chapter: str = ""
    question: str = ""  # to be answered in writing, on winning
    kind: Literal["play", "lesson", "rule", "duel"] = "play"
    # Lessons and rules.
    seeds: Annotated[int, Meta(ge=1, le=100)] = 5
    passes: Annotated[int, Meta(ge=0, le=100)] = 0  # how many seeds must meet the goal, if not all
    second_cost: str | Quantity = ""
    second_unit: str = ""
    second_par: tuple[float, float] | None = None
    starter: str = ""  # the rule's file as it is given
    mended: str = ""  # and as a solution has it
    trial: Script = []
    # Duels.
    rounds: Annotated[int, Meta(ge=1, le=30)] = 7
    show: list[str] = []  # the panes that are not hidden
    case: list[Case] = []

    def __post_init__(self) -> None:
        if len(self.goal) > MAX_GOALS:
            raise ValueError(f"a mission may have at most {MAX_GOALS} goals, and this has {len(self.goal):,}")
        entry = find_lab(self.lab)
        self.lab = entry.name
        kind = entry.lab_class
        known = ["go", *sorted(kind.verbs()), *(p.name for p in (*kind.SOURCE.PARAMETERS, *kind.PARAMETERS))]
        if unknown := set(self.controls) - set(known):
            raise ValueError(f"there is no control {min(unknown)!r}; choose from {', '.join(known)}")
        self.cost, self.second_cost = (
            Quantity(cost)
            if isinstance(cost, str) and cost not in ("steps", "actions", "lines", "")
            else cost
            for cost in (self.cost, self.second_cost)
        )
        self.unit = self.unit or _name(self.cost)
        self.second_unit = self.second_unit or _name(self.second_cost)
        if not all(three <= two for three, two in (self.par, self.second_par or self.par)):
            raise ValueError("par is the most for three stars, then the most for two")
        for needed, given, what in (
            (bool(self.second_cost), bool(self.second_par), "second_cost and second_par go together"),
            (self.kind == "rule", bool(self.starter), 'a starter goes with kind = "rule"'),
            (
                self.kind == "duel",
                1 < len({case.name for case in self.case}) < 10,
                "a duel has 2 to 9 names of cases",
            ),
        ):
            if needed != given:
                raise ValueError(what)
        if self.kind != "rule" and "lines" in self.costs:
            raise ValueError("only a rule's cost can be lines")
        for script in self.start, self.solution, self.trial, *(c.deal + c.looks for c in self.case):
            _check_length(script)
        if self.kind == "rule":
            self._check_rule(entry)

    def _check_rule(self, entry: LabEntry) -> None:
        """Without running any code, so that the teacher hears of a mistake before a student does."""
        lab = entry.lab_class
        if not issubclass(lab, ScriptedLab):
            raise ValueError(f"the {entry.name} lab's learner is no file, so it can have no rule mission")
        for key, text in ("starter", self.starter), ("mended", self.mended):
            if text and kind_of(text) != lab.KIND:
                raise ValueError(f"in the {entry.name} lab, {key} needs a class that extends {lab.KIND.base}")
        if any(lab.RULE in line for line in (*self.start, *self.trial)):
            raise ValueError(f"a rule mission judges the player's file, so no script may set {lab.RULE}")
        for quantity in *self.costs, *(condition for goal in self.goal for condition in goal.when):
            if isinstance(quantity, Quantity) and is_scored(quantity.fact, entry):
                ScoredFact(entry, quantity.fact, quantity.of)

    @property
    def hints(self) -> list[str]:
        return [self.hint] if isinstance(self.hint, str) else self.hint

    @property
    def costs(self) -> list[str | Quantity]:
        return [self.cost, self.second_cost] if self.second_cost else [self.cost]

    def price(self, cost: float, second: float = 0) -> str:
        pairs = [(cost, self.unit), (second, self.second_unit)][: len(self.costs)]
        return ", ".join(
            f"{'?' if np.isnan(n) else f'{n:,g}'} {unit.removesuffix('s') if n == 1 else unit}"
            for n, unit in pairs
        )

    def stars(self, cost: float, second: float = 0) -> int:
        pars = zip(self.par, self.second_par or (0, 0), strict=True)
        return 1 + sum(cost <= most and second <= other for most, other in pars)


def _name(cost: str | Quantity) -> str:
    return cost if isinstance(cost, str) else cost.fact


def name_of(path: Path) -> str:
    """What scores and saves call a mission. A bundled one's leading number only orders the list."""
    return path.stem.partition("-")[2] if path.parent == bundled("missions") else f"own-{path.stem}"


def read_mission(path: Path) -> Mission:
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
        raise UserError(f"{shorten(path)}: {plainly(error)}") from None


def moves(script: Script, lab: Lab) -> Iterator[Command | int]:
    """Each line of a script as commands, or as a number of steps to keep going for."""
    for line in script:
        arguments = {name: value for name, value in line.items() if name not in ("do", "times", "at")}
        if "picture" in arguments:
            arguments["picture"] = _picture(
                arguments["picture"], line.get("at", (0, 0)), lab.source.pad_shape
            )
        if not all(isinstance(value, str | int | float | np.ndarray) for value in arguments.values()):
            raise UserError(f"the arguments of {line['do']!r} must be numbers or text")
        move = arguments["steps"] if line["do"] == "go" else Command(line["do"], arguments)
        yield from [move] * line.get("times", 1)


def _picture(rows: object, at: object, shape: tuple[int, ...]) -> np.ndarray:
    """Rows of the patterns' text format, set on a blank pad with their corner `at` a column and a row."""
    if not isinstance(rows, str):
        raise UserError(f'a picture is rows of text, such as "#.. .#. ..#", not {rows!r}')
    if not isinstance(at, list | tuple) or [type(place) for place in at] != [int, int]:
        raise UserError(f"a picture goes at a column and a row, such as [2, 3], not {at!r}")
    drawn = read_text(["drawing", *rows.split()]).values[0]
    picture = np.full(shape, -1, np.float32)
    (x, y) = at
    (height, width) = drawn.shape
    if not (0 <= x <= shape[1] - width and 0 <= y <= shape[0] - height):
        raise UserError(f"a picture does not fit the {shape[1]}x{shape[0]} pad")
    picture[y : y + height, x : x + width] = drawn
    return frozen(picture)


def _check_length(script: Script) -> None:
    steps = commands = 0
    for line in script:
        times = line.get("times", 1)
        taken = line.get("steps") if line.get("do") == "go" else 1
        if not isinstance(line.get("do"), str) or not all(
            isinstance(n, int) and n > 0 for n in (times, taken)
        ):
            raise ValueError(
                'a line of a script is like {do = "linger", times = 8} or {do = "go", steps = 50}'
            )
        steps = steps + times * taken
        commands = commands + times
    if steps > MAX_STEPS or commands > MAX_COMMANDS:
        raise ValueError(f"a script may take {MAX_STEPS:,} steps and {MAX_COMMANDS:,} commands")
