"""The compiled twin of rules/lasting.py: it takes the same steps as that file, in a loop compiled by numba.

The rule runs a bank of competing neurons. Each has a dendrite for each number of the input, with the value
that it expects there. The neuron with the best score, or shout, wins and learns, but a surprising input may
take over the least useful neuron. With the `discern` setting, the bank also tracks whether its misses (input
less expectation) line up, to tell structure and drift from noise.
"""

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

    `dendrites` has the expected values and `variance` the variance of each one's input, both (inputs,
    neurons). `records` is (3, neurons): each neuron's `evidence` (roughly, its wins), its `usual` mismatch,
    and its usual `lead` over the runner-up. `world` has what the bank knows of its inputs: the lowest and
    highest value seen (`low`, `high`), how far their opposites are still expected (`presumed`), and the
    winners' recent mismatch (`noise`).
    """

    RULE = built_in("lasting").load()
    KERNEL = "bank.twins.lasting_kernel"
    ORDER: ClassVar[Literal["C", "F"]] = "C"  # of the dendrites in memory
    BYTES_PER_DENDRITE = 12
    STATE: tuple[str, ...] = ALWAYS_SAVED
    # The least and the most that each array of a saved state may hold.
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
        """Take a value for each of the rule's parameters, and choose which arrays are saved."""
        super().tune(settings)
        if settings["discern"]:
            self.STATE = ALWAYS_SAVED + SAVED_WITH_DISCERN
        else:
            self.STATE = ALWAYS_SAVED
            self._reset_discernment()  # what is not saved must not matter

    def _make_naive(self) -> None:
        """Make the state of a bank that has learned nothing."""
        # Rows a whole number of kilobytes long put all of a neuron's dendrites in the same few cache sets.
        padding = 0 if self.neurons % 256 else 16
        self.dendrites = np.zeros((self.inputs, self.neurons + padding), np.float32, self.ORDER)
        self.variance = np.zeros_like(self.dendrites)
        self.records = np.zeros((3, self.neurons), np.float32)
        self.world = np.array([1, -1, 1, 0], np.float32)
        self._reset_discernment()

    def restore(self, state: State) -> None:
        """Take on a saved state, and lay its arrays out in memory as the kernel needs them."""
        super().restore(state)
        self.dendrites = np.asarray(self.dendrites, order=self.ORDER)
        self.variance = np.asarray(self.variance, order=self.ORDER)

    def _reset_discernment(self) -> None:
        """Clear the arrays that only `discern` uses."""
        self.grain = np.zeros((self.neurons, self.inputs), np.float32)  # the line along which each misses
        self.lag = np.zeros(self.neurons, np.float32)  # how far each misses to one end of that line
        self.structure = np.zeros(1, np.float32)  # how well the whole bank's misses line up

    def _run_kernel(
        self, batch: np.ndarray, learning: bool, winners: np.ndarray, shouts_out: np.ndarray
    ) -> bool:
        """Fill `winners` with the neuron that takes each row of `batch`, and learn from each if `learning`.

        Unless `shouts_out` is empty, it gets the last input's shouts. Return True or, if a value lies outside
        -1 to 1, change nothing and return False.
        """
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

    def compile_learning(self) -> None:
        """Compile the half of the kernel that learns."""
        kernels(LastingTwin.KERNEL).compile_learning(self.settings_record)

    def shouts(self, x: np.ndarray) -> np.ndarray:
        """Return each neuron's score for one input, where the highest wins."""
        return 0 - super().shouts(x)  # the kernel's have the opposite sign; `0 -` makes no -0

    def _state_views(self) -> dict[str, np.ndarray]:
        """Return live views of the state's arrays, under the names that the rule's file has for them."""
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
        """Return the single numbers that the rule's file keeps, as they are now, by their names there."""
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
