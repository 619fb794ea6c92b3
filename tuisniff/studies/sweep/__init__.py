"""A grid of parameters by seeds, run on all cores."""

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
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.setup import Setup

MAX_RUNS = 100_000
FIRST_POINTS = 10  # how many are tried, in search of one at which a user's code can start
Measures = dict[str, float]

_received: State = {}  # in a worker


@dataclass(frozen=True)
class Run:
    point: tuple[Any, ...]  # a value for each varied parameter
    seed: int
    key: str  # a hash of everything that decides the result


class Sweep:
    """Every combination of the varied values, with each seed. Building one refuses what no run could take."""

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
        # A fixed setting may be valid only beside the varied ones, so the lab is never built without them.
        self._base = _first_to_start(
            lambda point: Setup.of(lab, 0, path, size, {**(settings or {}), **point}, scripts, column), vary
        )
        sample = self._base.build()
        self.lab = self._base.lab
        self.parameters = sample.parameters
        self.all_measures = sample.MEASURES
        self._usual_rule = sample.settings.get("rule")
        if not self.all_measures:
            raise UserError("there is nothing to sweep for; give the model a method called measures")
        # Defaults are left out, since under another rule they may be other parameters' or nobody's.
        chosen = {
            name: value
            for name, value in self._base.settings.items()
            if value != self.parameters[name].default
        }
        self._base = replace(self._base, settings=chosen)
        self.about = f" of {sample.source.chosen_part}" if sample.source.chosen_part else ""
        self.fixed: Settings = dict(sorted(self.parameters.parse(settings or {}).items()))
        self.varied = _grid(self.parameters, vary, self.fixed)
        self.points = list(product(*self.varied.values()))

        data = {name: value for name, value in self._base.data.items() if not name.startswith("label")}
        shared = {"release": version("tuisniff"), "lab": self.lab, "steps": steps, "data": digest(data)}
        self.runs: list[Run] = []
        self._meaningless = set(sample.meaningless)
        for point in self.points:
            settled = shared | self._settle(point)
            self.runs += [Run(point, seed, digest(settled | {"seed": seed})) for seed in range(seeds)]

    @property
    def measures(self) -> list[str]:
        """Those that have a meaning at some point of the grid."""
        return [name for name in self.all_measures if name not in self._meaningless]

    def _settle(self, point: tuple[Any, ...]) -> State:
        """Try a point, and return the code and the settings that decide its runs."""
        setup = self.setup(point)
        try:
            built = setup.build()
        except Mistake as mistake:  # its runs will fail, and say why
            return {"code": mistake.code.text} | nest("settings", setup.settings)
        if self.all_measures != built.MEASURES:
            raise UserError("those models have different measures; sweep each by itself")
        self._meaningless &= set(built.meaningless)
        code = {"code": built.script.text} if isinstance(built, ScriptedLab) and built.script else {}
        return code | nest("settings", built.settings)

    def setup(self, point: tuple[Any, ...], seed: int = 0) -> Setup:
        changes = dict(zip(self.varied, point, strict=True))
        return replace(self._base, seed=seed, settings=self._base.settings | self.fixed | changes)

    @property
    def idle(self) -> list[str]:
        """The varied parameters that none of the sweep's rules has a use for."""
        rules = set(self.varied.get("rule", [self._usual_rule]))
        return [name for name in self.varied if (own := self.parameters[name].rules) and not rules & set(own)]

    def describe(self, point: tuple[Any, ...]) -> str:
        """As `--set` would take it."""
        pairs = zip(self.varied, point, strict=True)
        return " ".join(f"{name}={typed(value)}".removesuffix(".0") for name, value in pairs)

    def results(
        self, runs: Sequence[Run], jobs: int | None = None
    ) -> Generator[tuple[Run, Measures | Failure], None, None]:
        """The outcome of each of `runs`, as soon as it is finished. Closing this stops the rest."""
        from tuisniff.core.workers import pool  # a worker imports this module too, and has no need of that

        workers = pool.Pool(
            jobs,
            patience=pool.PATIENCE if self._base.scripts else None,  # only a user's code may never end
            prepare=partial(_receive, self._base.data),  # it may be large, so a worker is sent it once
        )
        return workers.results(
            (run, partial(_measure, replace(self.setup(run.point, run.seed), data={}), self.steps))
            for run in runs
        )


def typed(value: object) -> object:
    """A setting's value as a user would write it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return value


def _first_to_start(
    set_up: Callable[[dict[str, object]], Setup], vary: Sequence[tuple[str, Sequence[object]]]
) -> Setup:
    """The setup of the first point at which a user's code makes no mistake before its first step."""
    names = [name for name, _ in vary]
    mistakes = []
    for point in islice(product(*(values for _, values in vary)), FIRST_POINTS):
        try:
            return set_up(dict(zip(names, point, strict=True)))
        except Mistake as mistake:
            mistakes.append(mistake)
    raise mistakes[0]


def _grid(
    parameters: Parameters, vary: Sequence[tuple[str, Sequence[object]]], fixed: Settings
) -> dict[str, list[Any]]:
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
    _received.clear()
    for name, value in data.items():
        _received[name] = frozen(value) if isinstance(value, np.ndarray) else value


def _measure(setup: Setup, steps: int) -> Measures:
    lab = replace(setup, data=dict(_received)).build()
    lab.sample_every = steps + 1  # nobody sees its curves, which would cost more than a short run's steps
    lab.advance(steps)
    measures = {name: float(value) for name, value in lab.meaningful_measures().items()}
    for name, value in measures.items():
        if not isfinite(value):
            raise UserError(f"it diverged: {name} is {value}")
    return measures
