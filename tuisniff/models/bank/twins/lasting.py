"""The compiled twin of rules/lasting.py."""

from typing import Any, ClassVar, Literal

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import Ranges, State
from tuisniff.models.bank.twins.base import Twin
from tuisniff.models.custom.files import built_in
from tuisniff.models.learner import VAST, kernels

MEMORY = ("dendrites", "variance", "records", "world")
DISCERNMENT = ("grain", "lag", "structure")


class LastingTwin(Twin):
    RULE = built_in("lasting").load()
    KERNEL = "bank.twins.lasting_kernel"
    ORDER: ClassVar[Literal["C", "F"]] = "C"  # of the dendrites in memory
    BYTES = 12
    STATE: tuple[str, ...] = MEMORY
    RANGES: ClassVar[Ranges] = {
        "dendrites": (-1, 1),
        "variance": (0, VAST),
        "records": (np.array([[0], [0], [-VAST]]), VAST),
        "world": (-1, VAST),
        "grain": (-2, 2),
        "lag": (-VAST, VAST),
        "structure": (-VAST, VAST),
    }

    def tune(self, settings: Settings) -> None:
        super().tune(settings)
        self.STATE = MEMORY + DISCERNMENT if settings["discern"] else MEMORY
        if not settings["discern"]:
            self._forget_grain()  # what is not saved must not matter

    def _make_naive(self) -> None:
        # Rows a whole number of kilobytes long put all of a neuron's dendrites in the same few cache sets.
        padding = 0 if self.neurons % 256 else 16
        self.dendrites = np.zeros((self.inputs, self.neurons + padding), np.float32, self.ORDER)
        self.variance = np.zeros_like(self.dendrites)
        self.records = np.zeros((3, self.neurons), np.float32)  # evidence, usual, lead
        self.world = np.array([1, -1, 1, 0], np.float32)  # low, high, presumed, noise
        self._forget_grain()

    def restore(self, state: State) -> None:
        super().restore(state)
        self.dendrites = np.asarray(self.dendrites, order=self.ORDER)
        self.variance = np.asarray(self.variance, order=self.ORDER)

    def _forget_grain(self) -> None:
        self.grain = np.zeros((self.neurons, self.inputs), np.float32)
        self.lag = np.zeros(self.neurons, np.float32)
        self.structure = np.zeros(1, np.float32)

    def _compiled(self, batch: np.ndarray, learning: bool, winners: np.ndarray, heard: np.ndarray) -> bool:
        return kernels(self.KERNEL).run(
            batch,
            self.dendrites,
            self.variance,
            self.records,
            self.world,
            self.grain,
            self.lag,
            self.structure,
            self.constants,
            learning,
            winners,
            heard,
        )

    def shouts(self, x: np.ndarray) -> np.ndarray:
        return 0 - super().shouts(x)  # the kernel looks for the least

    def _arrays(self) -> dict[str, np.ndarray]:
        return {
            "expectations": self.expectations(),
            "variance": self.variance[:, : self.neurons].T,
            "grain": self.grain,
            "evidence": self.records[0],
            "usual": self.records[1],
            "lead": self.records[2],
            "lag": self.lag,
        }

    def _others(self) -> dict[str, Any]:
        return {
            "low": self.world[0],
            "high": self.world[1],
            "presumed": self.world[2],
            "noise": self.world[3],
            "structure": self.structure[0],
        }
