"""Rule `classic`: the Pattern Sniffer article's."""

from typing import ClassVar

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Settings
from tuisniff.core.state import Ranges
from tuisniff.models.bank.rule import UNHEARD, Rule
from tuisniff.models.learner import kernels

KERNEL = "bank.classic_kernel"


class Classic(Rule):
    """The winner grows surer and moves towards the input. Losers lose heart, and near losers are shaken."""

    NAME = "classic"
    PARAMETERS = (
        Parameter("gain", 0.8, "Confidence that the winner gains, per unit of match", 0, 10, 0.1),
        Parameter(
            "decay", 0.001, "Confidence that a loser loses, per unit of the winner's mismatch", 0, 1, 0.0005
        ),
        Parameter("max_confidence", 0.9, "No neuron grows surer than this", 0, 1, 0.05),
        Parameter("min_confidence", 0.05, "A naive neuron's confidence", 0, 1, 0.05),
        Parameter("match_divisor", 6.0, "A dendrite's match is divided by this", 1, 100, 0.5),
        Parameter("penalty", 6.0, "A mismatch counts this many times, scaled by confidence", 0, 100, 0.5),
        Parameter("rivalry", 0.1, "A loser this near to the winner's match is a rival", 0, 2, 0.01),
        Parameter("jitter", 0.05, "How far a rival's expectations are shaken", 0, 1, 0.01),
        Parameter("drift", 1e-5, "The random step of any other loser, to or from the input", 0, 1, 1e-5),
        Parameter("drift_scale", 0.2, "Scales that step", 0, 1, 0.05),
    )
    STATE = ("dendrites", "confidence", "moment", "brainwashes")
    RANGES: ClassVar[Ranges] = {"dendrites": (-1, 1), "confidence": (0, 1)}

    def __init__(self, inputs: int, neurons: int, seed: int) -> None:
        super().__init__(inputs, neurons, seed)
        # Reading a table is far quicker than drawing a random number for every dendrite on every step.
        table = np.random.default_rng(seed).permutation(np.linspace(-1, 1, 4096, dtype=np.float32))
        self._luck = np.resize(table, len(table) + neurons)
        self.moment = self.brainwashes = 0

    @staticmethod
    def vet(settings: Settings) -> None:
        if settings["min_confidence"] > settings["max_confidence"]:
            raise UserError("min_confidence must not be above max_confidence")

    def brainwash(self) -> None:
        self.brainwashes += 1
        chance = np.random.default_rng([self.seed, self.brainwashes])
        self.dendrites = chance.random((self.inputs, self.neurons), np.float32) * 2 - 1
        self.confidence = np.full(self.neurons, self.constants[0]["min_confidence"])

    def run(
        self, batch: np.ndarray, learning: bool, winners: np.ndarray, heard: np.ndarray = UNHEARD
    ) -> bool:
        learned = self.dendrites, self.confidence
        valid = kernels(KERNEL).run(
            batch, *learned, self.constants, self._luck, self.moment, learning, winners, heard
        )
        if valid and learning:
            self.moment += len(batch)
        return valid

    def shouts(self, x: np.ndarray) -> np.ndarray:
        self.run(x[None], False, np.empty(1, np.int64), heard := np.empty(self.neurons, np.float32))
        return heard

    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        # Agreement is left undivided, so that it fills the scale as a sure neuron's penalty does.
        rule = self.constants[0]
        penalty = self.confidence[neuron] * (rule["penalty"] / rule["match_divisor"])
        match = np.vectorize(kernels(KERNEL).dendrite_match.py_func, [np.float32])
        return match(x, self.dendrites[:, neuron], 1, penalty)

    def reward(self, neurons: np.ndarray, amount: float) -> None:
        before, ceiling = self.confidence[neurons], self.constants[0]["max_confidence"]
        self.confidence[neurons] = np.maximum(before, np.minimum(before + amount, ceiling))

    def sureness(self) -> np.ndarray:
        return self.confidence

    def naive(self) -> np.ndarray:
        return self.confidence <= self.constants[0]["min_confidence"]
