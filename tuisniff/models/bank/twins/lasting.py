"""The compiled twin of rules/lasting.py."""

from typing import Any, ClassVar, Literal

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import Ranges, State
from tuisniff.models.bank.twins.base import Twin
from tuisniff.models.custom.files import built_in
from tuisniff.models.learner import VAST, kernels

ALWAYS_SAVED = ("dendrites", "variance", "records", "world")
SAVED_WITH_DISCERN = ("grain", "lag", "structure")


class LastingTwin(Twin):
    """Holds the state of a `lasting` bank, and steps it with `lasting_kernel`.

    `records` has a row each for the file's `evidence`, `usual` and `lead`. `world` has what the bank knows
    of its inputs: the file's `low`, `high`, `presumed` and `noise`.
    """

    RULE = built_in("lasting").load()
    KERNEL = "bank.twins.lasting_kernel"
    ORDER: ClassVar[Literal["C", "F"]] = "C"  # of the dendrites in memory
    BYTES_PER_DENDRITE = 12
    STATE: tuple[str, ...] = ALWAYS_SAVED
    RANGES: ClassVar[Ranges] = {
        "dendrites": (-1, 1),
        "variance": (0, VAST),
        "records": (np.array([[0], [0], [-VAST]]), VAST),  # only a lead can be negative
        "world": (-1, VAST),
        "grain": (-2, 2),
        "lag": (-VAST, VAST),
        "structure": (-VAST, VAST),
    }

    def tune(self, settings: Settings) -> None:
        super().tune(settings)
        if settings["discern"]:
            self.STATE = ALWAYS_SAVED + SAVED_WITH_DISCERN
        else:
            self.STATE = ALWAYS_SAVED
            self._reset_discernment()  # what is not saved must not matter

    def _make_naive(self) -> None:
        # Rows a whole number of kilobytes long put all of a neuron's dendrites in the same few cache sets.
        padding = 0 if self.neurons % 256 else 16
        self.dendrites = np.zeros((self.inputs, self.neurons + padding), np.float32, self.ORDER)
        self.variance = np.zeros_like(self.dendrites)
        self.records = np.zeros((3, self.neurons), np.float32)
        self.world = np.array([1, -1, 1, 0], np.float32)
        self._reset_discernment()

    def restore(self, state: State) -> None:
        super().restore(state)
        self.dendrites = np.asarray(self.dendrites, order=self.ORDER)
        self.variance = np.asarray(self.variance, order=self.ORDER)

    def _reset_discernment(self) -> None:
        self.grain = np.zeros((self.neurons, self.inputs), np.float32)
        self.lag = np.zeros(self.neurons, np.float32)
        self.structure = np.zeros(1, np.float32)

    def _run_kernel(
        self, batch: np.ndarray, learning: bool, winners: np.ndarray, shouts_out: np.ndarray
    ) -> bool:
        return kernels(self.KERNEL).run(
            batch,
            self.dendrites,
            self.variance,
            self.records,
            self.world,
            self.grain,
            self.lag,
            self.structure,
            self.settings_record,
            learning,
            winners,
            shouts_out,
        )

    def shouts(self, x: np.ndarray) -> np.ndarray:
        return 0 - super().shouts(x)  # the kernel's have the opposite sign; `0 -` makes no -0

    def _state_views(self) -> dict[str, np.ndarray]:
        evidence, usual, lead = self.records
        return {
            "expectations": self.expectations(),
            "variance": self.variance[:, : self.neurons].T,
            "grain": self.grain,
            "evidence": evidence,
            "usual": usual,
            "lead": lead,
            "lag": self.lag,
        }

    def _other_attributes(self) -> dict[str, Any]:
        low, high, presumed, noise = self.world
        return {
            "low": low,
            "high": high,
            "presumed": presumed,
            "noise": noise,
            "structure": self.structure[0],
        }


class WideLastingTwin(LastingTwin):
    """A quicker twin for banks with many inputs. It gives the very same bits."""

    KERNEL = "bank.twins.wide_kernel"
    ORDER = "F"  # it works on one neuron at a time, so it keeps each neuron's dendrites together
