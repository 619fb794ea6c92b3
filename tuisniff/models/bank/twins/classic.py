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
    RULE = built_in("classic").load()
    STATE = ("dendrites", "confidence", "moment", "brainwashes")
    RANGES: ClassVar[Ranges] = {"dendrites": (-1, 1), "confidence": (0, 1)}

    def __init__(self, inputs: int, neurons: int, seed: int) -> None:
        super().__init__(inputs, neurons, seed)
        self._luck = Luck(neurons, inputs, seed)
        self.moment = 0
        self.brainwashes = 0

    @staticmethod
    def vet(settings: Settings) -> None:
        if settings["min_confidence"] > settings["max_confidence"]:
            raise UserError("min_confidence must not be above max_confidence")

    def _make_naive(self) -> None:
        self.brainwashes += 1
        self._luck.brainwashes = self.brainwashes
        self.dendrites = self._luck.at_birth().T
        self.confidence = np.full(self.neurons, self._settings["min_confidence"])

    def _compiled(self, batch: np.ndarray, learning: bool, winners: np.ndarray, heard: np.ndarray) -> bool:
        valid = kernels(KERNEL).run(
            batch,
            self.dendrites,
            self.confidence,
            self.constants,
            self._luck.table,
            self.moment,
            learning,
            winners,
            heard,
        )
        if valid and learning:
            self.moment += len(batch)
        return valid

    def _arrays(self) -> dict[str, np.ndarray]:
        return {"expectations": self.expectations(), "confidence": self.confidence}

    def _others(self) -> dict[str, Any]:
        self._luck.moment = self.moment
        return {"luck": self._luck}
