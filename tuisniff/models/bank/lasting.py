"""Rule `lasting`: a bank that forgets only when it is full and must turn novelty away."""

from typing import ClassVar, Literal

import numpy as np

from tuisniff.core.parameters import Parameter, Settings
from tuisniff.core.state import Ranges, State
from tuisniff.models.bank.rule import UNHEARD, Rule
from tuisniff.models.learner import VAST, kernels

KERNEL, SHOUTS = "bank.lasting_kernel", "bank.lasting_shouts"
WIDE = range(256, 2**20)  # inputs: with fewer, bounds cost more than they save; with more, they say nothing
MEMORY = ("dendrites", "variance", "records", "world")
DISCERNMENT = ("grain", "lag", "structure")


def doubt(evidence: np.ndarray) -> np.ndarray:
    """One minus the confidence of a neuron with this much evidence."""
    return 2 / (evidence + 3)


class Lasting(Rule):
    """A surprising input recruits the neuron that is worth least, if the surprise can pay for it."""

    NAME = "lasting"
    PARAMETERS = (
        Parameter("care", False, "Dendrites whose input keeps changing count for less"),
        Parameter("care_caution", 1.0, "The higher, the more alike the care weights stay", 0.1, 100, 0.5),
        Parameter("discern", True, "Misses that line up are structure or drift, not noise", formerly=False),
        Parameter("pliancy", 3.0, "The higher, the further a winner moves towards its input", 0.5, 20, 0.5),
        Parameter("max_evidence", 100.0, "No neuron counts more wins than this", 1, 100_000, 10),
        Parameter(
            "settling", 50.0, "Steps until the bank trusts the contrast that it has seen", 1, 10_000, 10
        ),
        Parameter("tolerance", 0.03, "Mismatch above a neuron's usual that is no surprise", 0, 1, 0.01),
        Parameter("youth_tolerance", 0.44, "More tolerance, divided by the neuron's evidence", 0, 2, 0.02),
        Parameter("youth_noise", 2.0, "Yet more, per unit of noise, divided likewise", 0, 20, 0.5),
        Parameter("noise_rate", 0.25, "How quickly the bank's sense of the noise follows it", 0, 1, 0.05),
        Parameter("seniority", 22.0, "How much noise favours sure neurons over unsure ones", 0, 200, 2),
        Parameter(
            "novelty", 3.0, "A recruit takes the input if surprise is this many usual misses", 0, 10, 0.25
        ),
        Parameter("heed_doubtful", 0.25, "How much the winner learns when a recruit only copies", 0, 1, 0.05),
        Parameter(
            "heed_refused", 0.03, "How much the winner learns when no recruit can be spared", 0, 1, 0.01
        ),
        Parameter("probation", 0.55, "Evidence that adds nothing to a neuron's worth", 0, 1, 0.05),
        Parameter("overlap", 0.2, "How much a loose fit takes from a neuron's worth", 0, 2, 0.05),
        Parameter("fading", 2.5, "How fast evidence fades while novelty is turned away", 0, 10, 0.1),
        Parameter("fading_noise", 1.0, "Surprise under this many usual misses fades nothing", 0, 10, 0.25),
        Parameter("max_fading", 0.08, "The largest share of evidence lost in one step", 0, 1, 0.01),
        Parameter("safe_price", 0.1, "Nothing fades while some neuron is worth less than this", 0, 10, 0.02),
    )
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

    def brainwash(self) -> None:
        # Rows a whole number of kilobytes long put all of a neuron's dendrites in the same few cache sets.
        padding = 0 if self.neurons % 256 else 16
        self.dendrites = np.zeros((self.inputs, self.neurons + padding), np.float32, self._order)
        self.variance = np.zeros_like(self.dendrites)  # of each dendrite's input, when its neuron wins
        self.records = np.zeros((3, self.neurons), np.float32)  # evidence, usual mismatch, usual lead
        # The lowest and highest value seen, how far their opposites are still presumed, and the noise.
        self.world = np.array([1, -1, 1, 0], np.float32)
        self._forget_grain()

    @property
    def _order(self) -> Literal["C", "F"]:
        """A wide bank works on one neuron at a time, so it keeps each neuron's dendrites together."""
        return "F" if self.inputs in WIDE else "C"

    def restore(self, state: State) -> None:
        super().restore(state)
        self.dendrites, self.variance = (
            np.asarray(a, order=self._order) for a in (self.dendrites, self.variance)
        )

    def _forget_grain(self) -> None:
        self.grain = np.zeros((self.neurons, self.inputs), np.float32)  # the line along which each misses
        self.lag = np.zeros(self.neurons, np.float32)  # how far its misses lie to one end of that line
        self.structure = np.zeros(1, np.float32)  # how well the whole bank's misses line up

    def run(
        self, batch: np.ndarray, learning: bool, winners: np.ndarray, heard: np.ndarray = UNHEARD
    ) -> bool:
        memory = self.dendrites, self.variance, self.records, self.world, self.grain, self.lag, self.structure
        wide = True if self.inputs in WIDE else None
        return kernels(KERNEL).run(batch, *memory, self.constants, learning, winners, heard, wide)

    def shouts(self, x: np.ndarray) -> np.ndarray:
        """Minus the mismatch, so that 0 is perfect. A naive neuron is silent, at minus infinity."""
        heard = np.empty(self.neurons, np.float32)
        self.run(x[None], False, np.empty(1, np.int64), heard)
        return 0 - heard

    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        if self.naive()[neuron]:
            return np.zeros_like(x)  # it expects nothing
        low, high, presumed, _ = self.world
        scale = kernels(KERNEL).scale_of.py_func(min(low, x.min()), max(high, x.max()), presumed)
        mismatch = kernels(SHOUTS).dendrite_mismatch.py_func(x, self.dendrites[:, neuron])
        if self.constants[0]["care"]:
            mismatch *= self._weights(neuron, scale)
        return np.maximum(1 - np.sqrt(mismatch / scale), -1)

    def reward(self, neurons: np.ndarray, amount: float) -> None:
        """A reward is paid in evidence. A naive neuron has nothing to be sure of, and gets none."""
        evidence = self.records[0]
        neurons = neurons[evidence[neurons] > 0]
        before = doubt(evidence[neurons])
        after = np.maximum(before - amount, doubt(self.constants["max_evidence"]))
        evidence[neurons] += np.maximum(0, 2 / after - 2 / before)

    def sureness(self) -> np.ndarray:
        return (1 - doubt(self.records[0])) * (self.records[0] > 0)

    def care(self) -> np.ndarray:
        if not self.constants[0]["care"] or self.naive().all():
            return super().care()
        return self._weights(slice(self.neurons), kernels(KERNEL).scale_of.py_func(*self.world[:3])).T

    def _weights(self, neurons: int | slice, scale: np.float32) -> np.ndarray:
        evidence, usual, _ = self.records[:, neurons]
        caution = self.constants[0]["care_caution"]
        return kernels(SHOUTS).care.py_func(self.variance[:, neurons], usual, evidence, scale, caution)
