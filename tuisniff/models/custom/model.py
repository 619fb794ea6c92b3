"""Wraps a user's `Model` class in the interface that all of tuisniff's learners have.

A model has `reset` and `learn`. It may also have `pictures`, which returns arrays to draw, and `measures`,
which returns numbers to chart. The `Runner` holds the model's instance, and its `guard` reports any error
with its line. `runner.mistake(cause, *texts)` makes such an error, at a line that holds one of the texts.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import printable
from tuisniff.core.parameters import Parameters
from tuisniff.core.state import State
from tuisniff.models.custom.runner import Runner
from tuisniff.models.learner import Learner, as_batch, as_seed

MAX_ANSWERS = 12  # pictures, or measures
MAX_MAGNITUDE = 1e38  # about the most that float32 holds
RESERVED_COLUMNS = ("step", "steps", "seed", "lab", "run")  # tables of measures have these already


class CustomModel(Learner):
    """Runs a subclass of `Model`, and checks the pictures and measures that it returns."""

    def __init__(self, model_class: Any, inputs: int, seed: int = 0, **settings: Any) -> None:
        self.PARAMETERS = Parameters(*model_class.PARAMETERS)
        self.inputs = inputs
        self.runner = Runner(model_class, as_seed(seed))
        super().__init__(seed, **settings)
        self.brainwash()

    @property
    def read_by_reset(self) -> set[str]:
        """The parameters that the model read in `reset`. Tuning one shows after the next `brainwash`."""
        return self.runner.read_by_reset

    def ponder(self, x: ArrayLike) -> None:
        """Have the model learn from one input, or from each of a batch in turn."""
        batch, _ = as_batch(x, (self.inputs,))
        with self.runner.guard() as guard:
            learn = self.runner.instance.learn
            for pattern, rng in self.runner.with_generators(batch.astype(float), guard):
                learn(pattern, rng)
        self.runner.check_state(guard, "learn")

    def respond(self, x: ArrayLike) -> dict[str, np.ndarray]:
        """Return the model's pictures for one input, by name."""
        pattern = np.array(x, float).ravel()
        return self._ask("pictures", pattern, ndims=(1, 2, 3), wanted="a vector, a stack of them or a matrix")

    def picture_like(self, x: np.ndarray, name: str) -> np.ndarray:
        """Return the picture called `name`, flattened. It must be of the input's size."""
        picture = self.respond(x).get(name)
        if picture is None or picture.size != self.inputs:
            cause = f"pictures must return a {name} of the input's size, every time or never"
            raise self.runner.mistake(cause, "def pictures(")
        return picture.ravel()

    def measures(self, patterns: np.ndarray) -> dict[str, float]:
        """Return the model's measures, under names that suit the columns of a table.

        `patterns` holds the inputs that are in use, a row each.
        """
        measured = self._ask("measures", patterns.astype(float), ndims=(0,), wanted="one number")
        return {_column_name(name): float(value) for name, value in measured.items()}

    def _ask(
        self, method: str, argument: np.ndarray, ndims: tuple[int, ...], wanted: str
    ) -> dict[str, np.ndarray]:
        """Call a method that returns a dictionary of arrays, and check that each has one of `ndims` axes.

        `wanted` says that in words, for the message.
        """
        runner = self.runner
        heading = f"def {method}("
        with runner.guard() as guard:
            answer = getattr(runner.read_only_copy(), method)(argument)
        if not isinstance(answer, Mapping) or len(answer) > MAX_ANSWERS:
            cause = f'{method} must return a dictionary of up to {MAX_ANSWERS}, like {{"name": ...}}'
            raise runner.mistake(cause, heading)

        checked = {}
        for name, value in answer.items():
            try:
                array = np.array(value, float)
            except (TypeError, ValueError):
                raise runner.mistake(
                    f"{name} must be {wanted}, not a {type(value).__name__}", heading
                ) from None
            quoted = f'"{name}"'
            if array.ndim not in ndims or not array.size:
                raise runner.mistake(f"{name} must be {wanted}, but has shape {array.shape}", quoted, heading)
            if not (np.abs(array) < MAX_MAGNITUDE).all():
                raise runner.mistake(f"{name} is NaN or infinite", quoted, heading, line=guard.nan_line)
            checked[printable(str(name))[:40]] = array
        return checked

    def brainwash(self) -> None:
        """Forget everything, by making a new instance of the model and calling its `reset`."""
        self.runner.reset(self.inputs)

    def state(self) -> State:
        """Return what a save holds: the model's attributes and its count of steps."""
        return self.runner.state()

    def restore(self, state: State) -> None:
        """Take on a state that `state` gave."""
        self.runner.restore(state)

    def check(self) -> None:
        """Raise an error if a restored state is one that no model could have left."""
        self.runner.check()

    def _prepare(self) -> None:
        """Give the model its settings. It is called whenever they change."""
        self.runner.tune(self.settings)


def _column_name(name: str) -> str:
    """Return `name` as one word that no other column of a table has."""
    word = "_".join(name.split()) or "_"
    return f"{word}_" if word in RESERVED_COLUMNS else word
