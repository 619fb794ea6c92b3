"""The neuron bank of the article Pattern Sniffer: a group of neurons that compete for each input.

A neuron has a dendrite for each number of the input, and its expectations are the values that it expects
there. Its shout is its score for an input, and the loudest wins. A rule says how neurons shout and learn. An
engine holds their state and runs the rule: a compiled twin for a built-in rule, or else the rule's own
Python.
"""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, of_rules
from tuisniff.core.state import Ranges, State
from tuisniff.models.bank.engine import Engine, in_range
from tuisniff.models.bank.file_engine import FileEngine
from tuisniff.models.bank.twins import TWINS, twin_for
from tuisniff.models.bank.twins.lasting import LastingTwin
from tuisniff.models.custom import kinds
from tuisniff.models.custom.files import find_rule
from tuisniff.models.custom.runner import Runner
from tuisniff.models.interfaces.bank import Rule
from tuisniff.models.learner import Learner, as_batch, as_input_shape, as_seed
from tuisniff.models.portrait import folded

MAX_DENDRITES = 2**27  # half a gigabyte of expectations
RULES = {rule.NAME: rule for rule in TWINS}  # the built-in ones
OUT_OF_RANGE = "every input must be a number from -1 (white) to 1 (black)"


def parameters_for(*rules: Any) -> Parameters:
    """The parameters of a bank that has a choice of these rules. The first is the default."""
    names = tuple(rule.NAME for rule in rules)
    return Parameters(
        Parameter("rule", names[0], "How neurons compete and learn", choices=names, rebuilds=True),
        Parameter("neurons", 26, "How many neurons compete for each input", 1, 100_000, rebuilds=True),
        *of_rules({rule.NAME: rule.PARAMETERS for rule in rules}),
    )


def _built_in_parameters() -> Parameters:
    """The parameters of the built-in rules, with the value of `discern` for saves from before it existed."""
    parameters = parameters_for(*RULES.values())
    # The later of two with one name is kept. `formerly` is the value that older saves are given.
    return Parameters(*parameters, replace(parameters["discern"], formerly=False))


class NeuronBank(Learner):
    """Neurons that compete to match each input. The loudest learns it; the surer it is, the less it moves.

    An input is `inputs` numbers from -1 (white) to 1 (black). Given as (height, width), they are still
    flat, but a rule can read their shape. Other parameters are keyword arguments.
    `rule` is a subclass of `tuisniff.Rule`, or the name of a built-in rule or of a file in a `rules` folder.
    """

    PARAMETERS = _built_in_parameters()

    def __init__(
        self,
        inputs: int | tuple[int, ...] = 25,
        neurons: int = PARAMETERS["neurons"].default,
        rule: str | type[Rule] = PARAMETERS["rule"].default,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        shape = as_input_shape(inputs)
        self._rule = find_rule(kinds.BANK, rule)
        self.inputs = prod(shape)
        self.neurons = self.PARAMETERS["neurons"].parse(neurons)
        if self.inputs * self.neurons > MAX_DENDRITES:
            raise UserError(f"neurons x inputs may be at most {MAX_DENDRITES:,}; use fewer neurons")
        seed = as_seed(seed)
        if self._rule in TWINS:
            self._engine: Engine = twin_for(self._rule, self.inputs)(self.inputs, self.neurons, seed)
        else:
            self.PARAMETERS = parameters_for(self._rule)
            self._engine = FileEngine(self._rule, shape, self.neurons, seed)
        super().__init__(seed, neurons=neurons, rule=self._rule.NAME, **settings)
        self._require_memory(
            self.inputs * self.neurons * self._engine.BYTES_PER_DENDRITE, "use fewer neurons"
        )
        self._winner = np.zeros(1, np.int64)  # scratch for single inputs, which saves a tenth of a step
        self.brainwash()

    @property
    def expectations(self) -> np.ndarray:
        """What each neuron expects of each input, (neurons, inputs)."""
        return self._engine.expectations()

    @property
    def confidence(self) -> np.ndarray:
        """How sure each neuron is, from 0 to 1."""
        return self._engine.confidences()

    @property
    def naive(self) -> np.ndarray:
        """Whether each neuron has learned nothing, or has forgotten it."""
        return self._engine.naive()

    @property
    def care(self) -> np.ndarray:
        """How much each dendrite counts, (neurons, inputs): near 1 if usual, and all 1 if `care` is off.

        With the `care` setting of the `lasting` rule, a dendrite whose input keeps changing counts for less.
        """
        weights = self._engine.weights()
        return np.ones((self.neurons, self.inputs), np.float32) if weights is None else weights

    @property
    def columns(self) -> int | None:
        """If the rule lays its neurons on a grid, how many lie in a row."""
        return self._engine.columns()

    @property
    def edges(self) -> np.ndarray | None:
        """If the rule has `edges`, each pair of neurons that is joined, (edges, 2), the lower index first."""
        return self._engine.edges()

    @property
    def compiled(self) -> bool:
        """Whether its rule is a built-in one, whose steps a compiled twin takes."""
        return self._rule in TWINS

    @property
    def runner(self) -> Runner | None:
        """What holds the instance of a rule that is not built in."""
        return self._engine.runner if isinstance(self._engine, FileEngine) else None

    @property
    def read_by_reset(self) -> set[str]:
        """The parameters that a user's rule read in `reset`. Tuning one shows after the next `brainwash`."""
        return self._engine.read_by_reset()

    def ponder(self, x: ArrayLike) -> Any:
        """Learn from `x`, and return the index of the neuron that took it, or an array of them for a batch.

        That is the loudest neuron, unless the rule gives the input to another.
        """
        return self._run(x, learning=True)

    def respond(self, x: ArrayLike) -> Any:
        """The index of the neuron that shouts loudest for `x`. Nothing is learned."""
        return self._run(x, learning=False)

    def shouts(self, x: ArrayLike) -> np.ndarray:
        """How loudly each neuron shouts for one input: `respond` names the loudest. Nothing is learned."""
        return self._engine.shouts(self._single_input(x, "shouts takes one input, not a batch"))

    def matches(self, x: ArrayLike, neuron: int) -> np.ndarray:
        """How well each of a neuron's dendrites matches one input: 1 is perfect, about -1 is opposite."""
        refusal = "matches takes one input and one neuron, not a batch"
        if np.ndim(neuron):
            raise UserError(refusal)
        return self._engine.matches(self._single_input(x, refusal), self._checked_indexes(neuron).item())

    def reward(self, neurons: ArrayLike, amount: float) -> None:
        """Add `amount` to the confidence of one neuron or several, once each, up to the rule's ceiling."""
        if not isinstance(amount, int | float | np.integer | np.floating) or not 0 <= amount <= 1:
            raise UserError(f"a reward must be a number from 0 to 1, not {amount!r}")
        self._engine.reward(self._checked_indexes(neurons), float(amount))

    def brainwash(self) -> None:
        """Make every neuron forget all that it has learned."""
        self._engine.brainwash()

    def state(self) -> State:
        """Return the live arrays and numbers that a save holds, by name."""
        return self._engine.state()

    def restore(self, state: State) -> None:
        """Take on a state that `state` gave."""
        self._engine.restore(state)

    def check(self) -> None:
        """Raise `UserError` if a restored state holds a value that learning could not have made."""
        if isinstance(self._engine, FileEngine):
            self._engine.check()
        else:
            super().check()

    def _portrait(self) -> np.ndarray:
        """Return a notebook's picture: each neuron's expectations as a tile, (neurons, height, width)."""
        return folded(self.expectations)

    def compile_learning(self) -> None:
        """Compile the half of the rule `lasting` that learns, if that is the rule."""
        if isinstance(self._engine, LastingTwin):
            self._engine.compile_learning()

    def _prepare(self) -> None:
        """Check the settings, and give the rule's own to the engine. It is called whenever they change."""
        if self._rule in TWINS:
            for twin in TWINS.values():  # all, so that changing the rule is never refused
                twin.check_settings(self.settings)
        self._engine.tune(
            {parameter.name: self.settings[parameter.name] for parameter in self._rule.PARAMETERS}
        )

    def _ranges(self) -> Ranges:
        """Return the least and the most that `check` allows in each array of the state, by name."""
        return self._engine.RANGES

    def _single_input(self, x: ArrayLike, refusal: str) -> np.ndarray:
        """Return `x` as one checked input. `refusal` is the message for a batch."""
        batch, single = as_batch(x, (self.inputs,))
        if not single:
            raise UserError(refusal)
        if not in_range(batch):
            raise UserError(OUT_OF_RANGE)
        return batch[0]

    def _checked_indexes(self, neurons: ArrayLike) -> np.ndarray:
        """Return one neuron's index, or several, as a flat array."""
        indexes = np.ravel(neurons)
        is_whole = indexes.dtype.kind in "iu"
        if indexes.size and not (is_whole and 0 <= indexes.min() <= indexes.max() < self.neurons):
            raise UserError(f"a neuron's index must be a whole number from 0 to {self.neurons - 1}")
        return indexes.astype(np.intp)

    def _step(self, x: np.ndarray, learning: bool) -> int:
        """`ponder` or `respond`, for a caller that already has one input as a contiguous float32 row."""
        with self._lock:
            if not self._engine.run(x[None], learning, self._winner):
                raise UserError(OUT_OF_RANGE)
            return self._winner.item()

    def _run(self, x: ArrayLike, learning: bool) -> Any:
        """Return the winner of one input, or an array of those of a batch."""
        batch, single = as_batch(x, (self.inputs,))
        winners = self._winner if single else np.empty(len(batch), np.int64)
        if not self._engine.run(batch, learning, winners):
            raise UserError(OUT_OF_RANGE)
        return winners.item() if single else winners
