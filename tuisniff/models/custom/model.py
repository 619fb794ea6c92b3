"""A user's `Model` as a learner."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import printable
from tuisniff.core.parameters import Parameters
from tuisniff.core.state import State
from tuisniff.models.custom.runner import Runner
from tuisniff.models.learner import Learner, as_batch, as_seed

MOST = 12  # pictures, or measures
COLUMNS = ("step", "steps", "seed", "lab", "run")  # tables of measures have these already


class CustomModel(Learner):
    def __init__(self, kind: Any, inputs: int, seed: int = 0, **settings: Any) -> None:
        self.PARAMETERS = Parameters(*kind.PARAMETERS)
        self.inputs = inputs
        self.runner = Runner(kind, as_seed(seed))
        super().__init__(seed, **settings)
        self.brainwash()

    @property
    def read_by_reset(self) -> set[str]:
        return self.runner.read_by_reset

    def ponder(self, x: ArrayLike) -> None:
        runner = self.runner
        batch = as_batch(x, (self.inputs,))[0]
        with runner.guard() as guard:
            learn = runner.own.learn
            for one, rng in runner.lessons(batch.astype(float), guard):
                learn(one, rng)
        runner.vet(guard, "learn")

    def respond(self, x: ArrayLike) -> dict[str, np.ndarray]:
        """The model's pictures, for one input."""
        return self._ask(
            "pictures", np.array(x, float).ravel(), range(1, 4), "a vector, a stack of them or a matrix"
        )

    def picture_like(self, x: np.ndarray, name: str) -> np.ndarray:
        """One of the pictures, flat. It must be of the input's size."""
        picture = self.respond(x).get(name)
        if picture is None or picture.size != self.inputs:
            cause = f"pictures must return a {name} of the input's size, every time or never"
            raise self.runner.mistake(cause, "def pictures(")
        return picture.ravel()

    def measures(self, patterns: np.ndarray) -> dict[str, float]:
        measured = self._ask("measures", patterns.astype(float), range(1), "one number")
        names = ["_".join(name.split()) or "_" for name in measured]
        return {
            f"{n}_" if n in COLUMNS else n: float(v) for n, v in zip(names, measured.values(), strict=True)
        }

    def _ask(self, method: str, argument: np.ndarray, axes: range, form: str) -> dict[str, np.ndarray]:
        runner = self.runner
        near = f"def {method}("
        with runner.guard() as guard:
            answer = getattr(runner.onlooker(), method)(argument)
        if not isinstance(answer, Mapping) or len(answer) > MOST:
            raise runner.mistake(
                f'{method} must return a dictionary of up to {MOST}, like {{"name": ...}}', near
            )
        checked = {}
        for name, value in answer.items():
            try:
                array = checked[printable(str(name))[:40]] = np.array(value, float)
            except (TypeError, ValueError):
                raise runner.mistake(f"{name} must be {form}, not a {type(value).__name__}", near) from None
            if array.ndim not in axes or not array.size:
                raise runner.mistake(f"{name} must be {form}, but has shape {array.shape}", f'"{name}"', near)
            if not (np.abs(array) < 1e38).all():
                raise runner.mistake(f"{name} is NaN or infinite", f'"{name}"', near, line=guard.suspect)
        return checked

    def brainwash(self) -> None:
        self.runner.reset(self.inputs)

    def state(self) -> State:
        return self.runner.state()

    def restore(self, state: State) -> None:
        self.runner.restore(state)

    def check(self) -> None:
        self.runner.check()

    def _prepare(self) -> None:
        self.runner.tune(self.settings)
