"""The compiled twin of rules/classic.py."""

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
        self._luck = Luck(neurons, inputs, seed)
        self.moment = 0  # steps taken; this and the next choose the random numbers
        self.brainwashes = 0

    @staticmethod
    def check_settings(settings: Settings) -> None:
        if settings["min_confidence"] > settings["max_confidence"]:
            raise UserError("min_confidence must not be above max_confidence")

    def _make_naive(self) -> None:
        self.brainwashes += 1
        self._luck.brainwashes = self.brainwashes
        self.dendrites = self._luck.at_birth().T
        self.confidence = np.full(self.neurons, self._settings["min_confidence"])

    def _run_kernel(
        self, batch: np.ndarray, learning: bool, winners: np.ndarray, shouts_out: np.ndarray
    ) -> bool:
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
        return {"expectations": self.expectations(), "confidence": self.confidence}

    def _other_attributes(self) -> dict[str, Any]:
        self._luck.moment = self.moment
        return {"luck": self._luck}
