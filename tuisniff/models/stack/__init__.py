"""Two neuron banks, one above the other, as the Pattern Sniffer article proposes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import Ranges, State, nest, unnest
from tuisniff.models.bank import OUT_OF_RANGE, RULES, NeuronBank, parameters_for
from tuisniff.models.bank.engine import in_range
from tuisniff.models.custom import kinds
from tuisniff.models.custom.files import find_rule
from tuisniff.models.custom.runner import Runner
from tuisniff.models.learner import VAST, Learner, as_batch, as_seed
from tuisniff.models.portrait import folded
from tuisniff.models.stack.parameters import PARAMETERS, SHARED, parameters_over

NOBODY = -1  # the upper bank's winner until it has heard enough moments


class Winners(NamedTuple):
    """Neurons' indexes, for one input or for each of a batch."""

    lower: Any
    upper: Any  # the one that took the sequence
    answer: Any  # the same, unless `any_member` is on


class NeuronStack(Learner):
    """A lower bank learns patterns. An upper bank learns what its last few winners expected, in order.

    An input is `inputs` numbers from -1 (white) to 1 (black). Other parameters are keyword arguments.
    `rule` is as for `NeuronBank`, and both banks follow it.
    """

    PARAMETERS = PARAMETERS
    STATE = ("heard", "feeders", "habit")

    def __init__(self, inputs: int = 25, seed: int = 0, **settings: Any) -> None:
        rule = find_rule(kinds.BANK, settings.pop("rule", PARAMETERS["rule"].default))
        if rule not in RULES.values():
            Runner(rule, as_seed(seed)).refuse_parameters(parameter.name for parameter in SHARED)
            self.PARAMETERS = parameters_over(parameters_for(rule))
        super().__init__(seed, rule=rule.NAME, **settings)
        self.moments: int = self.settings["moments"]
        tuning = self._rule_settings()
        self.lower = NeuronBank(inputs, self.settings["neurons"], rule, self.seed, **tuning)
        self.inputs = self.lower.inputs
        self.upper = NeuronBank(
            self.inputs * self.moments, self.settings["upper_neurons"], rule, self.seed ^ 1, **tuning
        )
        self._may_stray = not self.lower.compiled  # whether expectations can leave the range of inputs
        self._rest()

    @property
    def read_by_reset(self) -> set[str]:
        """The parameters that a user's rule read in `reset`. Tuning one shows after the next `brainwash`."""
        return self.lower.read_by_reset | self.upper.read_by_reset

    @property
    def sequences(self) -> np.ndarray:
        """What each upper neuron expects at each moment, (upper neurons, moments, inputs)."""
        return self.upper.expectations.reshape(self.upper.neurons, self.moments, -1)

    def members(self) -> np.ndarray:
        """The lower neuron that stands for each moment of each upper one. A naive one has `NOBODY`."""
        members = self.lower.respond(self._as_input(self.sequences).reshape(-1, self.inputs))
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
        heard = self._as_input(self.lower.expectations[lower])
        upper = self.upper.respond(heard.reshape(-1, self.upper.inputs))
        return self._by_member(lower[:, -1], upper) if self.settings["any_member"] else upper

    def brainwash(self) -> None:
        self.lower.brainwash()
        self.upper.brainwash()
        self._rest()

    def tune(self, **changes: Any) -> None:
        before = self.settings
        super().tune(**changes)
        try:
            self.lower.tune(**self._rule_settings())
        except UserError:
            self.settings = before
            raise
        self.upper.tune(**self._rule_settings())

    def state(self) -> State:
        return super().state() | nest("lower", self.lower.state()) | nest("upper", self.upper.state())

    def restore(self, state: State) -> None:
        super().restore(state)
        self.lower.restore(unnest("lower", state))
        self.upper.restore(unnest("upper", state))

    def check(self) -> None:
        super().check()
        self.lower.check()
        self.upper.check()

    def _checked_state(self) -> State:
        """Each bank checks its own."""
        return super().state()

    def _portrait(self) -> np.ndarray:
        return np.concatenate(list(folded(self.sequences).swapaxes(0, 1)), axis=-1)

    def _prepare(self) -> None:
        """Each bank checks the settings for itself."""

    def _ranges(self) -> Ranges:
        return {"feeders": (NOBODY, self.lower.neurons - 1), "heard": (-1, 1), "habit": (0, VAST)}

    def _rule_settings(self) -> Settings:
        return {p.name: self.settings[p.name] for p in self.PARAMETERS if p.rules}

    def _as_input(self, expectations: np.ndarray) -> np.ndarray:
        """A user's rule may expect what is whiter than white, and no bank takes that as an input."""
        return expectations.clip(-1, 1) if self._may_stray else expectations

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
        """The lower winner, the upper one, and the answer."""
        lower = self.lower._step(pattern, learning)
        self.heard[:-1] = self.heard[1:]
        self.heard[-1] = self._as_input(self.lower.expectations[lower])
        self.feeders[:-1] = self.feeders[1:]
        self.feeders[-1] = lower
        if self.feeders[0] == NOBODY:
            return lower, NOBODY, NOBODY

        upper = self.upper._step(self.heard.ravel(), learning)
        if learning:
            self.habit *= 1 - 1 / self.settings["habit_span"]
            self.habit[upper] += 1
            if self.rewards(upper):
                self.lower.reward(self.feeders, self.settings["reward_size"])
        if self.settings["any_member"]:
            return lower, upper, int(self._by_member(self.feeders[-1:], upper)[0])
        return lower, upper, upper

    def _by_member(self, lower: np.ndarray, otherwise: ArrayLike) -> np.ndarray:
        """For each lower neuron, the upper one that speaks for it: a frequent winner that it is a member of.

        Of those that win at least half as often as the most frequent, the first answers. Rotations of one
        cycle win equally often, and would otherwise take turns.
        """
        claims = (self.members() == lower[:, None, None]).any(axis=2) * self.habit
        strongest = claims.max(axis=1)
        return np.where(strongest > 0, (2 * claims >= strongest[:, None]).argmax(axis=1), otherwise)
