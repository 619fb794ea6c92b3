"""Two neuron banks, one above the other, as the Pattern Sniffer article proposes.

A bank is a group of neurons that compete for each input, and its rule says how they learn. A neuron's
expectations are the input that it has learned to expect, and it is naive while it has learned nothing. A
moment is one step. The upper bank's input is the expectations of the last few lower winners, joined, so each
upper neuron learns a sequence. Its members are the lower neurons that stand for the moments of that sequence.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings
from tuisniff.core.state import Ranges, State, nest, unnest
from tuisniff.models.bank import OUT_OF_RANGE, RULES, NeuronBank, parameters_for
from tuisniff.models.bank.engine import in_range
from tuisniff.models.custom import kinds
from tuisniff.models.custom.files import find_rule
from tuisniff.models.custom.runner import Runner
from tuisniff.models.learner import VAST, Learner, as_batch, as_seed
from tuisniff.models.portrait import folded

NOBODY = -1  # the upper bank's winner until it has heard enough moments

# The stack's own parameters. Those of the bank's rule apply to both of its banks.
OWN_PARAMETERS = Parameters(
    Parameter("reward", False, "A sure upper neuron makes the lower ones that fed it surer"),
    Parameter("any_member", False, "An upper neuron answers to any one pattern of its sequence"),
    Parameter("moments", 2, "How many successive moments the upper bank sees", 2, 6, rebuilds=True),
    Parameter("upper_neurons", 15, "How many neurons compete for each sequence", 1, 1000, rebuilds=True),
    Parameter("neurons", 10, "How many lower neurons compete for each pattern", 1, 1000, rebuilds=True),
    Parameter("reward_size", 0.02, "The confidence that a reward adds", 0, 1, 0.01),
    Parameter("reward_from", 0.7, "The confidence from which an upper neuron rewards", 0, 1, 0.05),
    Parameter("habit_span", 500, "Steps over which any_member counts each neuron's wins", 10, 100_000, 50),
)


def parameters_over(bank: Parameters) -> Parameters:
    """Return the parameters of a stack whose banks have these."""
    of_rules = [parameter for parameter in bank if parameter.rules]  # those that a rule declares
    return Parameters(bank["rule"], *OWN_PARAMETERS, *of_rules)


def _built_in_parameters() -> Parameters:
    """Return those of a stack with a built-in rule. Unlike a bank's, its default is `lasting`."""
    rule = replace(NeuronBank.PARAMETERS["rule"], default="lasting")
    return parameters_over(Parameters(*NeuronBank.PARAMETERS, rule))


class Winners(NamedTuple):
    """Neurons' indexes, for one input or for each of a batch."""

    lower: Any
    upper: Any  # the one that took the sequence
    answer: Any  # the same, unless `any_member` is on


class NeuronStack(Learner):
    """A lower bank learns patterns. An upper bank learns what its last few winners expected, in order.

    An input is `inputs` numbers from -1 (white) to 1 (black). Other parameters are keyword arguments.
    `rule` is as for `NeuronBank`, and both banks follow it.

    For example, where `upper` is -1 until it has heard enough moments:

        a, b, c = np.random.default_rng(0).choice([-1, 1], (3, 25))
        stack = NeuronStack(inputs=25, moments=2, seed=0)
        lower, upper, answer = stack.ponder([a, b, c, b] * 20)
        forwards, backwards = stack.recognise([[a, b], [b, a]])
        assert forwards != backwards
        stack.lower, stack.upper  # the two banks
    """

    PARAMETERS = _built_in_parameters()
    STATE = ("heard", "feeders", "habit")

    def __init__(self, inputs: int | tuple[int, ...] = 25, seed: int = 0, **settings: Any) -> None:
        rule = find_rule(kinds.BANK, settings.pop("rule", self.PARAMETERS["rule"].default))
        if rule not in RULES.values():
            Runner(rule, as_seed(seed)).refuse_parameters(parameter.name for parameter in OWN_PARAMETERS)
            self.PARAMETERS = parameters_over(parameters_for(rule))
        super().__init__(seed, rule=rule.NAME, **settings)
        self.moments: int = self.settings["moments"]
        tuning = self._rule_settings()
        self.lower = NeuronBank(inputs, self.settings["neurons"], rule, self.seed, **tuning)
        self.inputs = self.lower.inputs
        self.upper = NeuronBank(
            self.inputs * self.moments, self.settings["upper_neurons"], rule, self.seed ^ 1, **tuning
        )
        self._must_clip = not self.lower.compiled  # whether expectations can leave the range of inputs
        self._clear_history()

    @property
    def read_by_reset(self) -> set[str]:
        """The parameters that a user's rule read in `reset`. Tuning one shows after the next `brainwash`."""
        return self.lower.read_by_reset | self.upper.read_by_reset

    @property
    def sequences(self) -> np.ndarray:
        """What each upper neuron expects at each moment, (upper neurons, moments, inputs)."""
        return self.upper.expectations.reshape(self.upper.neurons, self.moments, -1)

    def members(self) -> np.ndarray:
        """Return the lower neuron that stands for each moment of each upper one, (upper neurons, moments).

        A naive upper neuron has `NOBODY` throughout.
        """
        members = self.lower.respond(self._as_input(self.sequences).reshape(-1, self.inputs))
        return np.where(self.upper.naive[:, None], NOBODY, members.reshape(-1, self.moments))

    def rewards(self, neuron: int) -> bool:
        """Whether an upper neuron rewards the lower ones when it wins."""
        return self.settings["reward"] and self.upper.confidence[neuron] >= self.settings["reward_from"]

    def ponder(self, x: ArrayLike) -> Winners:
        """Learn from one input, or from each of a batch in turn, and return the winners."""
        return self._run(x, learning=True)

    def respond(self, x: ArrayLike) -> Winners:
        """Return the winners as `ponder` does. The moments move on, but nothing is learned."""
        return self._run(x, learning=False)

    def recognise(self, sequences: ArrayLike) -> np.ndarray:
        """Return the upper neuron that answers each of some whole sequences, (count, moments, inputs).

        Nothing is learned, and the remembered moments stay as they are.
        """
        batch, _ = as_batch(sequences, self.heard.shape)
        lower = self.lower.respond(batch.reshape(-1, self.inputs)).reshape(-1, self.moments)
        heard = self._as_input(self.lower.expectations[lower])
        upper = self.upper.respond(heard.reshape(-1, self.upper.inputs))
        return self._answer_by_member(lower[:, -1], upper) if self.settings["any_member"] else upper

    def brainwash(self) -> None:
        """Make both banks forget everything, and clear the remembered moments."""
        self.lower.brainwash()
        self.upper.brainwash()
        self._clear_history()

    def tune(self, **changes: Any) -> None:
        """Change parameters, in both banks too, and keep what was learned. A refusal changes nothing."""
        before = self.settings
        super().tune(**changes)
        try:
            self.lower.tune(**self._rule_settings())
        except UserError:
            self.settings = before
            raise
        self.upper.tune(**self._rule_settings())

    def state(self) -> State:
        """Return the stack's own arrays and both banks', whose names start with `lower.` and `upper.`."""
        return super().state() | nest("lower", self.lower.state()) | nest("upper", self.upper.state())

    def restore(self, state: State) -> None:
        super().restore(state)
        self.lower.restore(unnest("lower", state))
        self.upper.restore(unnest("upper", state))

    def check(self) -> None:
        """Raise `UserError` if a restored state holds a value that learning could not have made."""
        super().check()
        self.lower.check()
        self.upper.check()

    def _checked_state(self) -> State:
        """Return only the stack's own state for `check` to look at, since each bank checks its own."""
        return super().state()

    def _portrait(self) -> np.ndarray:
        """Return a tile for each upper neuron, with its moments side by side."""
        by_moment = folded(self.sequences).swapaxes(0, 1)
        return np.concatenate(list(by_moment), axis=-1)

    def _ranges(self) -> Ranges:
        """Return the least and the most that `check` allows in each array of the state, by name."""
        return {"feeders": (NOBODY, self.lower.neurons - 1), "heard": (-1, 1), "habit": (0, VAST)}

    def _rule_settings(self) -> Settings:
        """Return the settings that belong to a rule, which both banks are given."""
        return {
            parameter.name: self.settings[parameter.name] for parameter in self.PARAMETERS if parameter.rules
        }

    def _as_input(self, expectations: np.ndarray) -> np.ndarray:
        """Clip expectations to the range of inputs, which those of a user's rule may leave."""
        return expectations.clip(-1, 1) if self._must_clip else expectations

    def _clear_history(self) -> None:
        # The last few lower winners, the latest last, and what each expected when it had won.
        self.feeders = np.full(self.moments, NOBODY, np.int64)
        self.heard = np.zeros((self.moments, self.inputs), np.float32)
        self.habit = np.zeros(self.upper.neurons)  # each upper neuron's recent wins

    def _run(self, x: ArrayLike, learning: bool) -> Winners:
        """Step through one input or a batch, and return the winners as numbers or as arrays."""
        batch, single = as_batch(x, (self.inputs,))
        if not in_range(batch):
            raise UserError(OUT_OF_RANGE)
        # One input at a time: the upper bank hears each winner as it then was, and may reward it at once.
        steps = [self._step(pattern, learning) for pattern in batch]
        if single:
            return Winners(*steps[0])
        lower, upper, answer = np.array(steps, np.int64).reshape(-1, 3).T
        return Winners(lower, upper, answer)

    def _step(self, pattern: np.ndarray, learning: bool) -> tuple[int, int, int]:
        """Show one input to both banks, and return the lower winner, the upper one, and the answer."""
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
            return lower, upper, int(self._answer_by_member(self.feeders[-1:], upper)[0])
        return lower, upper, upper

    def _answer_by_member(self, lower: np.ndarray, otherwise: ArrayLike) -> np.ndarray:
        """For each lower neuron, the upper one that speaks for it: a frequent winner that it is a member of.

        Of those that win at least half as often as the most frequent, the first answers. Rotations of one
        cycle win equally often, and would otherwise take turns. Where there is none, `otherwise` answers.
        """
        is_member = (self.members() == lower[:, None, None]).any(axis=2)  # (lower, upper neurons)
        recent_wins = is_member * self.habit
        most_wins = recent_wins.max(axis=1)
        first_frequent = (2 * recent_wins >= most_wins[:, None]).argmax(axis=1)
        return np.where(most_wins > 0, first_frequent, otherwise)
