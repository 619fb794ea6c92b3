"""Wraps a user's `Model` class in the interface that all of tuisniff's learners have.

A model has `reset` and `learn`. It may also have `pictures`, which returns arrays to draw; `measures`, which
returns numbers to chart; and `code`, which returns what it makes of an input. The `Runner` holds the model's
instance, and its `guard` reports any error with its line. `runner.mistake(cause, *texts)` makes such an
error, at a line that holds one of the texts.
"""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters
from tuisniff.core.state import State
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.pictures import Figure
from tuisniff.models.custom.reports import MAX_MAGNITUDE, measures_of, offers, pictures_of
from tuisniff.models.custom.runner import Runner
from tuisniff.models.learner import Learner, as_batch, as_input_shape, as_seed

MAX_CODE = 20_000  # numbers in the code of one input


class CustomModel(Learner):
    """Runs a subclass of `Model`, and checks what it returns. It has the model's attributes too."""

    def __init__(
        self, model_class: Any, inputs: int | tuple[int, ...], seed: int = 0, **settings: Any
    ) -> None:
        self.PARAMETERS = Parameters(*model_class.PARAMETERS)
        shape = as_input_shape(inputs)
        self.inputs = prod(shape)
        self.runner = Runner(model_class, as_seed(seed))
        self.runner.input_shape = shape
        super().__init__(seed, **settings)
        self.brainwash()

    def __repr__(self) -> str:
        return f"<{self.runner.rule_class.NAME} of {self.inputs:,} inputs, at step {self.runner.step:,}>"

    def __getattr__(self, name: str) -> Any:
        """Return an attribute or a method of the model, such as its `weights`."""
        if name.startswith("_") or "runner" not in vars(self):
            raise AttributeError(name)
        return getattr(self.runner.instance, name)

    @property
    def read_by_reset(self) -> set[str]:
        """The parameters that the model read in `reset`. Tuning one shows after the next `brainwash`."""
        return self.runner.read_by_reset

    def ponder(self, x: ArrayLike) -> None:
        """Have the model learn from one input, or from each of a batch in turn."""
        batch, _ = self._checked(x)
        with self.runner.guard() as guard:
            learn = self.runner.instance.learn
            for pattern, rng in self.runner.with_generators(batch.astype(float), guard):
                learn(pattern, rng)
        self.runner.check_state(guard, "learn")

    def _checked(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        """Return `x` as a batch, and whether it was a single input."""
        batch, single = as_batch(x, (self.inputs,))
        if batch.size and not -1 <= batch.min() <= batch.max() <= 1:
            raise UserError(
                "every input must be a number from -1 to 1; a run's `scale` puts rows on that scale"
            )
        return batch, single

    def respond(self, x: ArrayLike) -> Any:
        """Return the model's pictures for one input, as arrays by name."""
        if np.size(x) != self.inputs:
            raise UserError(
                f"a model answers one input of {self.inputs:,} numbers, with its pictures; "
                "if it has a code, `codes` takes a batch"
            )
        return {name: figure.values for name, figure in self.figures(x).items()}

    def figures(self, x: ArrayLike) -> dict[str, Figure]:
        """Return the model's pictures for one input, each with the style to draw it in."""
        return pictures_of(self.runner, lambda: [np.array(x, float).ravel()])

    def picture_like(self, x: np.ndarray, name: str) -> np.ndarray:
        """Return the picture called `name`, flattened. It must be of the input's size."""
        figure = self.figures(x).get(name)
        if figure is None or figure.values.size != self.inputs:
            cause = f"pictures must return a {name} of the input's size, every time or never"
            raise self.runner.mistake(cause, "def pictures(")
        return figure.values.ravel()

    def picture_of_each(self, batch: np.ndarray, name: str) -> np.ndarray:
        """Return the picture called `name` for each input, flattened, a row each."""
        return self._rows("pictures", batch, lambda answer: answer[name])

    def measures(self, patterns: np.ndarray) -> dict[str, float]:
        """Return the model's measures on some inputs, a row each."""
        return measures_of(self.runner, lambda: [patterns.astype(float)])

    @property
    def has_code(self) -> bool:
        return offers(self.runner, "code")

    def codes(self, batch: ArrayLike) -> np.ndarray:
        """Return the model's code for each input, a row each."""
        codes = self._rows("code", self._checked(batch)[0])
        if codes.shape[1] > MAX_CODE or not (np.abs(codes) < MAX_MAGNITUDE).all():
            cause = f"code must return up to {MAX_CODE:,} finite numbers"
            raise self.runner.mistake(cause, line=self.runner.code.returning_line("code"))
        return codes

    def _rows(self, method: str, batch: np.ndarray, pick: Callable[[Any], Any] | None = None) -> np.ndarray:
        """Call a method on each input, without learning, and return a flat row of each answer.

        `pick` takes the numbers out of an answer.
        """
        answers = []
        with muted(), self.runner.guard() as guard:
            call = getattr(self.runner.read_only_copy(), method)
            for guard.progress, x in enumerate(batch.astype(float)):  # it shows that the model is not stuck
                answers.append(call(x))
        try:
            rows = np.array([pick(answer) for answer in answers] if pick else answers)
        except (ValueError, KeyError):  # their shapes differ, or one is missing
            rows = np.array(None)
        if rows.dtype.kind not in "biuf" or not rows.size:
            cause = f"{method} must return numbers, and as many for each input"
            raise self.runner.mistake(cause, line=self.runner.code.returning_line(method))
        return rows.reshape(len(batch), -1).astype(float, copy=False)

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
