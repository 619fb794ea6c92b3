"""Wraps a user's `Classifier` class, the only kind that is shown labels, as one of tuisniff's learners.

A label is the index of a class. The classifier's `shout` gives a score for each class, and the highest is its
answer. The `Runner` holds its instance, and `guard` reports any error with its line.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.models.custom.model import CustomModel


class CustomClassifier(CustomModel):
    """Runs a subclass of `Classifier`. `class_names` has the name of each label."""

    def __init__(
        self,
        model_class: Any,
        inputs: int | tuple[int, ...],
        class_names: Sequence[str],
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self.class_names = list(class_names)
        super().__init__(model_class, inputs, seed, **settings)

    def ponder(self, x: ArrayLike, labels: ArrayLike = ()) -> None:
        """Teach it one input and its label, or each of a batch in turn."""
        batch, _ = self._checked(x)
        given = np.ravel(labels).tolist()
        classes = range(len(self.class_names))
        if len(given) != len(batch) or not all(
            type(label) is int and label in classes for label in set(given)
        ):
            raise UserError(f"a classifier needs a label for each input, from 0 to {classes[-1]}")
        with self.runner.guard() as guard:
            learn = self.runner.instance.learn
            steps = self.runner.with_generators(batch.astype(float), guard)
            for (pattern, rng), label in zip(steps, given, strict=True):
                learn(pattern, label, rng)
        self.runner.check_state(guard, "learn")

    def respond(self, x: ArrayLike) -> Any:
        """Return the label that it gives one input, or an array of them for a batch. Nothing is learned."""
        labels = self.shouts(x).argmax(axis=-1)
        return labels if labels.ndim else int(labels)

    def shouts(self, x: ArrayLike) -> np.ndarray:
        """Return its score for each class, or a row of them for each input of a batch."""
        batch, single = self._checked(x)
        classes = len(self.class_names)
        if not len(batch):
            return np.empty((0, classes))
        scores = self._rows("shout", batch)
        if scores.shape[1] != classes:
            cause = f"shout must return a score for each of the {classes} classes, not {scores.shape[1]}"
        elif np.isnan(scores).any():
            cause = "a shout is NaN"
        else:
            return scores[0] if single else scores
        raise self.runner.mistake(cause, line=self.runner.code.returning_line("shout"))

    def brainwash(self) -> None:
        """Forget everything, by making a new instance of the classifier and calling its `reset`."""
        self.runner.reset(self.inputs, len(self.class_names))
