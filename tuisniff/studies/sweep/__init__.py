"""Plans a grid of parameters by seeds, and runs it on all cores.

A point is one combination of the varied parameters' values, and a run is one point with one seed. A run
builds a lab (a learner and its input) from a `Setup`, trains it, and returns its measures, which are named
numbers. A lab's `meaningless` lists the measures that do not apply to it. A rule is the code by which the
learner learns, `scripts` holds users' files of such code, and a `Mistake` is an error in one.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import islice, product
from math import isfinite, prod
from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings, Size
from tuisniff.core.state import State, digest, frozen, nest
from tuisniff.core.workers.child import Failure
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.files import Scripts
from tuisniff.models.custom.kinds import CHOOSERS
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.setup import Setup

MAX_RUNS = 100_000
FIRST_POINTS = 10  # how many are tried, in search of one at which a user's code can start

Measures = dict[str, float]
Point = tuple[Any, ...]  # a value for each varied parameter

_received: State = {}  # in a worker process, the data that every run learns from


@dataclass(frozen=True)
class Run:
    """One point of the grid, with one seed."""

    point: Point
    seed: int
    key: str  # a hash of everything that decides the result


class Sweep:
    """The plan of a sweep: every combination of the varied values, with each seed.

    `vary` pairs each varied parameter's name with its values, `settings` holds the fixed ones, and `path`,
    `size` and `column` choose the data. Making a sweep raises a UserError if no run could take them.
    """

    def __init__(
        self,
        lab: str,
        vary: Sequence[tuple[str, Sequence[object]]],
        steps: int,
        seeds: int = 1,
        path: Path | None = None,
        size: Size | None = None,
        settings: Mapping[str, object] | None = None,
        scripts: Scripts | None = None,
        column: str | None = None,
    ) -> None:
        count = seeds * prod(len(values) for _, values in vary)
        if not 1 <= count <= MAX_RUNS:
            raise UserError(f"a sweep has 1 to {MAX_RUNS:,} runs, not {count:,}; change the values or seeds")
        self.steps = steps
        self.seeds = seeds
        for script in (scripts or {}).values():
            script.load()  # a file that cannot even be loaded is refused
        settings = settings or {}

        def setup_with(varied: dict[str, object]) -> Setup:
            return Setup.of(lab, 0, path, size, {**settings, **varied}, scripts, column)

        # A fixed setting may be valid only beside the varied ones, so the lab is never built without them.
        setup = _first_working_setup(setup_with, vary)
        sample = setup.build()
        if not sample.measure_names:
            raise UserError("there is nothing to sweep for; give the model a method called measures")
        self.lab = setup.lab
        self.parameters = sample.parameters
        self.all_measures = sample.measure_names  # and later any that only other points have
        self.column = sample.source.chosen_part  # if the data is a table, which of its columns is used
        self._usual_files = {slot: sample.settings.get(slot) for slot in CHOOSERS}  # such as the rule
        self._meaningless = set(sample.meaningless)  # narrowed later to those that no point can use
        self._base = _without_defaults(setup, self.parameters)
        self.fixed: Settings = dict(sorted(self.parameters.parse(settings).items()))
        self.varied = _parse_grid(self.parameters, vary, self.fixed)
        self.points = list(product(*self.varied.values()))
        self.runs = self._plan_runs()

    def _plan_runs(self) -> list[Run]:
        """Return a run for each point and seed. Of the data's labels, its key has only the classes."""
        data = {name: value for name, value in self._base.data.items() if not name.startswith("label")}
        data["labels"] = self._base.data.get("labels")
        shared = {"release": version("tuisniff"), "lab": self.lab, "steps": self.steps, "data": digest(data)}
        runs = []
        for point in self.points:
            inputs = shared | self._try_point(point)
            for seed in range(self.seeds):
                runs.append(Run(point, seed, key=digest(inputs | {"seed": seed})))
        return runs

    @property
    def measures(self) -> list[str]:
        """The names of the measures that have a meaning at some point of the grid."""
        return [name for name in self.all_measures if name not in self._meaningless]

    def _try_point(self, point: Point) -> State:
        """Build the lab at a point, note its meaningless measures, and return its code and settings."""
        setup = self.setup(point)
        try:
            built = setup.build()
        except Mistake as mistake:  # its runs will fail, and say why
            return {"code": mistake.code.text} | nest("settings", setup.settings)
        self.all_measures = tuple(dict.fromkeys(self.all_measures + built.measure_names))
        self._meaningless &= set(built.meaningless)
        settings = nest("settings", built.settings)
        if not isinstance(built, ScriptedLab):
            return settings
        texts = [script.text for script in map(built.script_in, built.slots()) if script]
        return {"code": "\n".join(texts)} | settings if texts else settings

    def setup(self, point: Point, seed: int = 0) -> Setup:
        """Return what is needed to build the lab at a point, with a seed."""
        changes = dict(zip(self.varied, point, strict=True))
        return replace(self._base, seed=seed, settings=self._base.settings | self.fixed | changes)

    @property
    def unused_parameters(self) -> list[str]:
        """The varied parameters that act only under rules which this sweep does not run."""
        rules_run = {
            name for slot, usual in self._usual_files.items() for name in self.varied.get(slot, [usual])
        }
        unused = []
        for name in self.varied:
            acts_under = self.parameters[name].rules
            if acts_under and rules_run.isdisjoint(acts_under):
                unused.append(name)
        return unused

    def describe(self, point: Point) -> str:
        """Return a point as NAME=VALUE pairs, as `--set` would take them."""
        pairs = zip(self.varied, point, strict=True)
        return " ".join(f"{name}={as_typed(value)}".removesuffix(".0") for name, value in pairs)

    def results(
        self, runs: Sequence[Run], jobs: int | None = None
    ) -> Generator[tuple[Run, Measures | Failure], None, None]:
        """Yield each of `runs` with its outcome, as soon as it finishes. Closing this stops the rest."""
        from tuisniff.core.workers import pool  # a worker imports this module too, and has no need of that

        workers = pool.Pool(
            jobs,
            patience=pool.PATIENCE if self._base.scripts else None,  # only a user's code may never end
            prepare=partial(_receive, self._base.data),  # it may be large, so a worker is sent it once
        )
        return workers.results((run, self._job(run)) for run in runs)

    def _job(self, run: Run) -> Callable[[], Measures]:
        """Return the call that does a run in a worker, which already has the data."""
        setup = replace(self.setup(run.point, run.seed), data={})
        return partial(_measure, setup, self.steps)


def as_typed(value: object) -> object:
    """Return a setting's value as a user would write it: a boolean becomes "on" or "off"."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return value


def _first_working_setup(
    set_up: Callable[[dict[str, object]], Setup], vary: Sequence[tuple[str, Sequence[object]]]
) -> Setup:
    """Return the setup of the first point at which a user's code starts without a mistake."""
    names = [name for name, _ in vary]
    mistakes = []
    for point in islice(product(*(values for _, values in vary)), FIRST_POINTS):
        try:
            return set_up(dict(zip(names, point, strict=True)))
        except Mistake as mistake:
            mistakes.append(mistake)
    raise mistakes[0]


def _without_defaults(setup: Setup, parameters: Parameters) -> Setup:
    """Drop the settings that are defaults, since under another rule they may differ, or not exist."""
    chosen = {name: value for name, value in setup.settings.items() if value != parameters[name].default}
    return replace(setup, settings=chosen)


def _parse_grid(
    parameters: Parameters, vary: Sequence[tuple[str, Sequence[object]]], fixed: Settings
) -> dict[str, list[Any]]:
    """Return the parsed values of each varied parameter. Refuse a parameter or a value that is repeated."""
    grid: dict[str, list[Any]] = {}
    for name, values in vary:
        parameter = parameters[name]
        if parameter.name in grid or parameter.name in fixed:
            raise UserError(f"{parameter.name} is given twice; put all its values in one --vary")
        grid[parameter.name] = [parameter.parse(value) for value in values]
        if len(set(grid[parameter.name])) < len(values):
            raise UserError(f"{parameter.name} has the same value twice; use --seeds to repeat a run")
    return grid


def _receive(data: State) -> None:
    """In a worker, keep the sweep's data, read-only, for all the runs that follow."""
    _received.clear()
    for name, value in data.items():
        _received[name] = frozen(value) if isinstance(value, np.ndarray) else value


def _measure(setup: Setup, steps: int) -> Measures:
    """In a worker, build the lab, take `steps` steps, and return its measures. Refuse any that diverged."""
    lab = replace(setup, data=dict(_received)).build()
    lab.sample_every = steps + 1  # nobody sees its curves, which would cost more than a short run's steps
    lab.advance(steps)
    measures = {name: float(value) for name, value in lab.meaningful_measures().items()}
    for name, value in measures.items():
        if not isfinite(value):
            raise UserError(f"it diverged: {name} is {value}")
    return measures
