"""The compiled twin of rules/classic.py: it takes the same steps as that file, in a loop compiled by numba.

The rule runs a bank of competing neurons. Each has expectations, which are a value for each number of the
input, and a confidence from 0 to 1. The neuron with the best score, or shout, wins. It grows surer and moves
towards the input, while the others move a little at random.
"""

from typing import Any, ClassVar

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import Ranges
from tuisniff.models.bank.twins.base import Twin
from tuisniff.models.custom.files import built_in
from tuisniff.models.learner import kernels
from tuisniff.models.primitives.luck import Luck

KERNEL = "bank.twins.classic_kernel"


class ClassicTwin(Twin):
    """Holds the state of a `classic` bank, and steps it with `classic_kernel`."""

    RULE = built_in("classic").load()
    STATE = ("dendrites", "confidence", "moment", "brainwashes")
    RANGES: ClassVar[Ranges] = {"dendrites": (-1, 1), "confidence": (0, 1)}

    def __init__(self, inputs: int, neurons: int, seed: int) -> None:
        super().__init__(inputs, neurons, seed)
        self._luck = Luck(neurons, inputs, seed)  # a random number for each expectation at each step
        self.moment = 0  # steps taken; this and the next choose the random numbers
        self.brainwashes = 0  # how often the bank has been reset

    @staticmethod
    def check_settings(settings: Settings) -> None:
        if settings["min_confidence"] > settings["max_confidence"]:
            raise UserError("min_confidence must not be above max_confidence")

    def _make_naive(self) -> None:
        """Make the state of an untrained bank: random expectations, and the least confidence."""
        self.brainwashes += 1
        self._luck.brainwashes = self.brainwashes
        self.dendrites = self._luck.at_birth().T  # the expectations, (inputs, neurons)
        self.confidence = np.full(self.neurons, self._settings["min_confidence"])

    def _run_kernel(
        self, batch: np.ndarray, learning: bool, winners: np.ndarray, shouts_out: np.ndarray
    ) -> bool:
        """Fill `winners` with the winner of each row of `batch`, and learn from each if `learning`.

        Unless `shouts_out` is empty, it gets the last input's shouts. Return True or, if a value lies outside
        -1 to 1, change nothing and return False.
        """
        valid = kernels(KERNEL).run(
            batch,
            self.dendrites,
            self.confidence,
            self.settings_record,
            self._luck.table,
            self.moment,
            learning,
            winners,
            shouts_out,
        )
        if valid and learning:
            self.moment += len(batch)
        return valid

    def _state_views(self) -> dict[str, np.ndarray]:
        """Return live views of the state's arrays, under the names that the rule's file has for them."""
        return {"expectations": self.expectations(), "confidence": self.confidence}

    def _other_attributes(self) -> dict[str, Any]:
        """Return the other attribute that the file's class needs: its random numbers, set to this step."""
        self._luck.moment = self.moment
        return {"luck": self._luck}
