"""Two neuron banks, one above the other, as the Pattern Sniffer article proposes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges, State, nest, unnest
from tuisniff.models.bank import OUT_OF_RANGE, NeuronBank
from tuisniff.models.bank.engine import in_range
from tuisniff.models.learner import VAST, Learner, as_batch
from tuisniff.models.portrait import folded
from tuisniff.models.stack.parameters import PARAMETERS

NOBODY = -1  # the upper bank's winner until it has heard enough moments


class Winners(NamedTuple):
    """Neurons' indexes, for one input or for each of a batch."""

    lower: Any
    upper: Any  # the one that took the sequence
    answer: Any  # the same, unless `any_member` is on


class NeuronStack(Learner):
    """A lower bank learns patterns. An upper bank learns what its last few winners expected, in order.

    An input is `inputs` numbers from -1 (white) to 1 (black). Other parameters are keyword arguments.
    """

    PARAMETERS = PARAMETERS
    STATE = ("heard", "feeders", "habit")

    def __init__(self, inputs: int = 25, seed: int = 0, **settings: Any) -> None:
        super().__init__(seed, **settings)
        shared = {name: value for name, value in self.settings.items() if name in NeuronBank.PARAMETERS}
        self.moments: int = self.settings["moments"]
        self.lower = NeuronBank(inputs, seed=self.seed, **shared)
        self.inputs = self.lower.inputs
        shared["neurons"] = self.settings["upper_neurons"]
        self.upper = NeuronBank(inputs * self.moments, seed=self.seed ^ 1, **shared)
        self._rest()

    @property
    def sequences(self) -> np.ndarray:
        """What each upper neuron expects at each moment, (upper neurons, moments, inputs)."""
        return self.upper.expectations.reshape(self.upper.neurons, self.moments, -1)

    def members(self) -> np.ndarray:
        """The lower neuron that stands for each moment of each upper one. A naive one has `NOBODY`."""
        members = self.lower.respond(self.sequences.reshape(-1, self.inputs))
        return np.where(self.upper.naive[:, None], NOBODY, members.reshape(-1, self.moments))

    def rewards(self, neuron: int) -> bool:
        """Whether an upper neuron rewards the lower ones when it wins."""
        return self.settings["reward"] and self.upper.confidence[neuron] >= self.settings["reward_from"]

    def ponder(self, x: ArrayLike) -> Winners:
        return self._run(x, True)

    def respond(self, x: ArrayLike) -> Winners:
        """The moments move on, but nothing is learned."""
        return self._run(x, False)

    def recognise(self, sequences: ArrayLike) -> np.ndarray:
        """The answer to each of some whole sequences, (count, moments, inputs). Nothing at all changes."""
        batch, _ = as_batch(sequences, self.heard.shape)
        lower = self.lower.respond(batch.reshape(-1, self.inputs)).reshape(-1, self.moments)
        upper = self.upper.respond(self.lower.expectations[lower].reshape(-1, self.upper.inputs))
        return self._by_member(lower[:, -1], upper) if self.settings["any_member"] else upper

    def brainwash(self) -> None:
        self.lower.brainwash()
        self.upper.brainwash()
        self._rest()

    def tune(self, **changes: Any) -> None:
        before = self.settings
        super().tune(**changes)
        shared = {p.name: self.settings[p.name] for p in NeuronBank.PARAMETERS if not p.rebuilds}
        try:
            self.lower.tune(**shared)
        except UserError:
            self.settings = before
            raise
        self.upper.tune(**shared)

    def state(self) -> State:
        return super().state() | nest("lower", self.lower.state()) | nest("upper", self.upper.state())

    def restore(self, state: State) -> None:
        super().restore(state)
        self.lower.restore(unnest("lower", state))
        self.upper.restore(unnest("upper", state))

    def _portrait(self) -> np.ndarray:
        return np.concatenate(list(folded(self.sequences).swapaxes(0, 1)), axis=-1)

    def _prepare(self) -> None:
        """Each bank checks the settings for itself."""

    def _ranges(self) -> Ranges:
        own = {"feeders": (NOBODY, self.lower.neurons - 1), "heard": (-1, 1), "habit": (0, VAST)}
        return {**self.lower._ranges(), **own}

    def _rest(self) -> None:
        # The last few lower winners, the latest last, and what each expected when it had won.
        self.feeders = np.full(self.moments, NOBODY, np.int64)
        self.heard = np.zeros((self.moments, self.inputs), np.float32)
        self.habit = np.zeros(self.upper.neurons)  # each upper neuron's recent wins

    def _run(self, x: ArrayLike, learning: bool) -> Winners:
        batch, single = as_batch(x, (self.inputs,))
        if not in_range(batch):
            raise UserError(OUT_OF_RANGE)
        # One input at a time: the upper bank hears each winner as it then was, and may reward it at once.
        steps = [self._step(pattern, learning) for pattern in batch]
        return Winners(*(steps[0] if single else np.array(steps, np.int64).reshape(-1, 3).T))

    def _step(self, pattern: np.ndarray, learning: bool) -> tuple[int, int, int]:
        settings, heard, feeders = self.settings, self.heard, self.feeders
        lower = self.lower.ponder(pattern) if learning else self.lower.respond(pattern)
        heard[:-1], feeders[:-1] = heard[1:], feeders[1:]
        heard[-1], feeders[-1] = self.lower.expectations[lower], lower
        if feeders[0] == NOBODY:
            return lower, NOBODY, NOBODY
        upper = self.upper.ponder(heard.ravel()) if learning else self.upper.respond(heard.ravel())
        if learning:
            self.habit *= 1 - 1 / settings["habit_span"]
            self.habit[upper] += 1
            if self.rewards(upper):
                self.lower.reward(feeders, settings["reward_size"])
        return lower, upper, int(self._by_member(feeders[-1:], upper)[0]) if settings["any_member"] else upper

    def _by_member(self, lower: np.ndarray, otherwise: ArrayLike) -> np.ndarray:
        """For each lower neuron, the upper one that speaks for it: a frequent winner that it is a member of.

        Of those that win at least half as often as the most frequent, the first answers. Rotations of one
        cycle win equally often, and would otherwise take turns.
        """
        claims = (self.members() == lower[:, None, None]).any(axis=2) * self.habit
        strongest = claims.max(axis=1)
        return np.where(strongest > 0, (2 * claims >= strongest[:, None]).argmax(axis=1), otherwise)
