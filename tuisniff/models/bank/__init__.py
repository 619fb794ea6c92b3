"""The Pattern Sniffer's neuron bank."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, of_rules
from tuisniff.core.state import Ranges, State
from tuisniff.models.bank.classic import Classic
from tuisniff.models.bank.custom import CustomRule
from tuisniff.models.bank.lasting import Lasting
from tuisniff.models.bank.rule import Rule, in_range
from tuisniff.models.custom import interface, kinds
from tuisniff.models.custom.files import find_rule
from tuisniff.models.learner import Learner, as_batch, as_seed
from tuisniff.models.portrait import folded

MAX_DENDRITES = 2**27  # half a gigabyte of expectations
RULES: dict[str, type[Rule]] = {rule.NAME: rule for rule in (Classic, Lasting)}
OUT_OF_RANGE = "every input must be a number from -1 (white) to 1 (black)"


def parameters_for(*rules: Any) -> Parameters:
    """The parameters of a bank that has a choice of these rules. The first is the default."""
    names = tuple(rule.NAME for rule in rules)
    return Parameters(
        Parameter("rule", names[0], "How neurons compete and learn", choices=names, rebuilds=True),
        Parameter("neurons", 26, "How many neurons compete for each input", 1, 100_000, rebuilds=True),
        *of_rules({rule.NAME: rule.PARAMETERS for rule in rules}),
    )


def _find(rule: object) -> Any:
    if (name := str(rule).strip().lower()) in RULES:
        return RULES[name]
    return find_rule(kinds.BANK, rule)


class NeuronBank(Learner):
    """Neurons that compete to match each input. The loudest learns it; the surer it is, the less it moves.

    An input is `inputs` numbers from -1 (white) to 1 (black). Other parameters are keyword arguments.
    `rule` is a subclass of `tuisniff.Rule`, or the name of a built-in rule or of a file in a `rules` folder.
    """

    PARAMETERS = parameters_for(*RULES.values())

    def __init__(
        self,
        inputs: int = 25,
        neurons: int = PARAMETERS["neurons"].default,
        rule: str | type[interface.Rule] = PARAMETERS["rule"].default,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        if not isinstance(inputs, int | np.integer) or inputs < 1:
            raise UserError(f"inputs must be a whole number of at least 1, not {inputs!r}")
        kind = _find(rule)
        if kind not in RULES.values():
            self.PARAMETERS = parameters_for(kind)
        self.inputs, self.neurons = int(inputs), self.PARAMETERS["neurons"].parse(neurons)
        if self.inputs * self.neurons > MAX_DENDRITES:
            raise UserError(f"neurons x inputs may be at most {MAX_DENDRITES:,}; use fewer neurons")
        sizes = self.inputs, self.neurons, as_seed(seed)
        self._kind, self._rule = kind, kind(*sizes) if kind in RULES.values() else CustomRule(kind, *sizes)
        super().__init__(seed, neurons=neurons, rule=kind.NAME, **settings)
        self._require(self.inputs * self.neurons * (12 if kind is Lasting else 8), "use fewer neurons")
        self.brainwash()

    @property
    def expectations(self) -> np.ndarray:
        """What each neuron expects of each input, (neurons, inputs)."""
        return self._rule.dendrites[:, : self.neurons].T

    @property
    def confidence(self) -> np.ndarray:
        """How sure each neuron is, from 0 to 1."""
        return self._rule.sureness()

    @property
    def naive(self) -> np.ndarray:
        """Whether each neuron has learned nothing, or has forgotten it."""
        return self._rule.naive()

    @property
    def care(self) -> np.ndarray:
        """How much each dendrite counts, (neurons, inputs): near 1 if usual, and all 1 if `care` is off."""
        return self._rule.care()

    @property
    def columns(self) -> int | None:
        """If the rule lays its neurons on a grid, how many lie in a row."""
        return self._rule.columns

    @property
    def read_by_reset(self) -> set[str]:
        """The parameters that a user's rule read in `reset`. Tuning one shows after the next `brainwash`."""
        return self._rule.runner.read_by_reset if isinstance(self._rule, CustomRule) else set()

    def ponder(self, x: ArrayLike) -> Any:
        """Learn from `x`, and return the index of the neuron that took it."""
        return self._run(x, True)

    def respond(self, x: ArrayLike) -> Any:
        """The index of the neuron that shouts loudest for `x`. Nothing is learned."""
        return self._run(x, False)

    def shouts(self, x: ArrayLike) -> np.ndarray:
        """How loudly each neuron shouts for one input: `respond` names the loudest. Nothing is learned."""
        return self._rule.shouts(self._one(x, "shouts takes one input, not a batch"))

    def matches(self, x: ArrayLike, neuron: int) -> np.ndarray:
        """How well each of a neuron's dendrites matches one input: 1 is perfect, about -1 is opposite."""
        refusal = "matches takes one input and one neuron, not a batch"
        if np.ndim(neuron):
            raise UserError(refusal)
        return self._rule.matches(self._one(x, refusal), self._indexes(neuron).item())

    def reward(self, neurons: ArrayLike, amount: float) -> None:
        """Add `amount` to the confidence of one neuron or several, once each, up to the rule's ceiling."""
        if not isinstance(amount, int | float | np.integer | np.floating) or not 0 <= amount <= 1:
            raise UserError(f"a reward must be a number from 0 to 1, not {amount!r}")
        self._rule.reward(self._indexes(neurons), float(amount))

    def brainwash(self) -> None:
        self._rule.brainwash()

    def state(self) -> State:
        return self._rule.state()

    def restore(self, state: State) -> None:
        self._rule.restore(state)

    def check(self) -> None:
        if isinstance(self._rule, CustomRule):
            self._rule.check()
        else:
            super().check()

    def _portrait(self) -> np.ndarray:
        return folded(self.expectations)

    def _prepare(self) -> None:
        if self._kind in RULES.values():
            for kind in RULES.values():  # all, so that changing the rule is never refused
                kind.vet(self.settings)
        self._rule.tune(
            {parameter.name: self.settings[parameter.name] for parameter in self._kind.PARAMETERS}
        )

    def _ranges(self) -> Ranges:
        return self._rule.RANGES

    def _one(self, x: ArrayLike, refusal: str) -> np.ndarray:
        batch, single = as_batch(x, (self.inputs,))
        if not single:
            raise UserError(refusal)
        if not in_range(batch):
            raise UserError(OUT_OF_RANGE)
        return batch[0]

    def _indexes(self, neurons: ArrayLike) -> np.ndarray:
        indexes = np.ravel(neurons)
        if indexes.size and not (
            indexes.dtype.kind in "iu" and 0 <= indexes.min() <= indexes.max() < self.neurons
        ):
            raise UserError(f"a neuron's index must be a whole number from 0 to {self.neurons - 1}")
        return indexes.astype(np.intp)

    def _run(self, x: ArrayLike, learning: bool) -> Any:
        batch, single = as_batch(x, (self.inputs,))
        winners = np.empty(len(batch), np.int64)
        if not self._rule.run(batch, learning, winners):
            raise UserError(OUT_OF_RANGE)
        return winners.item() if single else winners
