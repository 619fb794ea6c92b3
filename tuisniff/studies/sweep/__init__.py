"""A grid of parameters by seeds, run on all cores."""

import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings, Size
from tuisniff.core.state import State, digest, frozen, nest
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom.files import Scripts
from tuisniff.sessions.setup import Setup

MAX_RUNS = 100_000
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
        self.steps, self.seeds = steps, seeds
        # A fixed setting may be valid only beside the varied ones, so the lab is never built without them.
        first = {name: values[0] for name, values in vary}
        self._base = Setup.of(lab, 0, path, size, {**(settings or {}), **first}, scripts, column)
        sample = self._base.build()
        self.lab, self.parameters, self.measures = self._base.lab, sample.parameters, sample.MEASURES
        if not self.measures:
            raise UserError("there is nothing to sweep for; give the model a method called measures")
        # Defaults are left out, since under another rule they may be other parameters' or nobody's.
        chosen = {
            name: value
            for name, value in self._base.settings.items()
            if value != self.parameters[name].default
        }
        self._base = replace(self._base, settings=chosen)
        self.about = f" of {sample.source.subject}" if sample.source.subject else ""
        self.fixed: Settings = dict(sorted(self.parameters.parse(settings or {}).items()))
        self.varied = _grid(self.parameters, vary, self.fixed)
        self.points = list(product(*self.varied.values()))

        data = {name: value for name, value in self._base.data.items() if not name.startswith("label")}
        shared = {"release": version("tuisniff"), "lab": self.lab, "steps": steps, "data": digest(data)}
        self.runs: list[Run] = []
        for point in self.points:
            built = self.setup(point).build()
            if self.measures != built.MEASURES:
                raise UserError("those models have different measures; sweep each by itself")
            code = {"code": built.script.text} if isinstance(built, ScriptedLab) and built.script else {}
            settled = shared | code | nest("settings", built.settings)
            self.runs += [Run(point, seed, digest(settled | {"seed": seed})) for seed in range(seeds)]

    def setup(self, point: tuple[Any, ...], seed: int = 0) -> Setup:
        changes = dict(zip(self.varied, point, strict=True))
        return replace(self._base, seed=seed, settings=self._base.settings | self.fixed | changes)

    @property
    def idle(self) -> list[str]:
        """The varied parameters that none of the sweep's rules has a use for."""
        rules = set(self.varied.get("rule", [self._base.build().settings.get("rule")]))
        return [name for name in self.varied if (own := self.parameters[name].rules) and not rules & set(own)]

    def results(
        self, runs: Sequence[Run], jobs: int | None = None
    ) -> Generator[tuple[Run, Measures], None, None]:
        """The measures of `runs`, each as soon as it is finished. Closing this stops the rest."""
        if not runs:
            return
        workers = min(jobs or cpu_count(), cpu_count(), len(runs))
        # The data may be large, so a worker is sent it once, rather than with each run.
        sent, kept = (self._base.data, {}) if workers > 1 else ({}, self._base.data)
        parallel = Parallel(
            workers,
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,  # a killed sweep would leave its shared memory behind
            initializer=_enlist,
            initargs=(os.getpid(), pickle.dumps(sent)),  # as bytes, which joblib can compare with the last
        )
        tasks = (
            delayed(_measure)(run, replace(self.setup(run.point, run.seed), data=kept), self.steps)
            for run in runs
        )
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # workers inherit this, and leave Ctrl+C to us
        try:
            finished = parallel(tasks)
        finally:
            signal.signal(signal.SIGINT, handler)
        try:
            for result in finished:  # noqa: UP028 (`yield from` would close it, with a warning)
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):
                finished.close()


def _grid(
    parameters: Parameters, vary: Sequence[tuple[str, Sequence[object]]], fixed: Settings
) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for typed, values in vary:
        parameter = parameters[typed]
        if parameter.name in grid or parameter.name in fixed:
            raise UserError(f"{parameter.name} is given twice; put all its values in one --vary")
        grid[parameter.name] = [parameter.parse(value) for value in values]
        if len(set(grid[parameter.name])) < len(values):
            raise UserError(f"{parameter.name} has the same value twice; use --seeds to repeat a run")
    return grid


def _measure(run: Run, setup: Setup, steps: int) -> tuple[Run, Measures]:
    lab = replace(setup, data=setup.data or _received).build()
    lab.sample_every = steps + 1  # nobody sees its curves, which would cost more than a short run's steps
    lab.advance(steps)
    return run, {name: float(value) for name, value in lab.measures().items()}


def _enlist(parent: int, data: bytes) -> None:
    """Give a worker the data, and see that it does not outlive a sweep that is killed."""
    for name, value in pickle.loads(data).items():
        _received[name] = frozen(value) if isinstance(value, np.ndarray) else value

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
