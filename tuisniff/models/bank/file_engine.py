"""Runs a bank's rule from its Python file, and reports each mistake in it at the line that made it.

A bank is a group of neurons that compete for each input. Its rule is a class: `reset` makes its state,
`shout` scores each neuron for an input, and `learn` is given the winner, which has the highest score. A
neuron has a dendrite for each number of the input, and its expectations are the values that it expects there.
It is naive while it has learned nothing.

The `Runner` holds the rule's `instance`. Its `guard` turns any error into one that names a line of the file,
and `muted` drops what the rule prints.
"""

from math import prod
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State
from tuisniff.models.bank.edges import as_pairs
from tuisniff.models.bank.engine import Engine, in_range, in_rules_dtype
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.custom.runner import Runner
from tuisniff.models.interfaces.bank import Rule
from tuisniff.models.primitives.luck import Luck

MAX_MAGNITUDE = 1e15  # beyond this, an array has grown without bound


class FileEngine(Engine):
    """Calls the rule's methods, and checks what they return.

    Unless the rule says otherwise, a neuron is naive until its expectations move, and is then sure.
    """

    def __init__(self, rule: Any, shape: tuple[int, ...], neurons: int, seed: int) -> None:
        inputs = prod(shape)
        super().__init__(inputs, neurons, seed)
        self.rule = rule
        self.runner = Runner(rule, seed)
        self.runner.input_shape = shape
        if rule.DTYPE not in (float, np.float64, np.float32):
            raise self.runner.mistake("DTYPE must be float or np.float32", "DTYPE")
        if not isinstance(rule.LIVE, tuple | list) or not all(isinstance(name, str) for name in rule.LIVE):
            raise self.runner.mistake('LIVE must be a tuple of names, like ("rate",)', "LIVE")
        self._luck = Luck(neurons, inputs, seed)  # a random number for each dendrite at each step
        self._takes_luck = isinstance(getattr(rule, "luck", None), Luck)  # a rule asks for it by declaring it
        self._takes_shouts = _takes_shouts(rule.learn)

    def tune(self, settings: Settings) -> None:
        """Give the rule a value for each of its parameters, with real numbers in its `DTYPE`."""
        self.runner.tune(in_rules_dtype(settings, self.rule))

    def brainwash(self) -> None:
        """Make the rule forget everything, and start it with new random numbers from `Luck`."""
        self._reset(self._luck.brainwashes + 1)

    def _reset(self, brainwashes: int) -> None:
        """Start the rule afresh, with the random numbers that follow this many brainwashes."""
        self._luck.brainwashes = brainwashes
        given = {"luck": self._luck} if self._takes_luck else {}
        self.runner.reset(self.neurons, self.inputs, **given)
        self._check_displayed_state(self.runner.guard(), "reset")
        self._initial_expectations = self.runner.instance.expectations.copy(order="K")

    def run(self, batch: np.ndarray, learning: bool, winners: np.ndarray) -> bool:
        """Fill `winners` with the neuron that takes each row of `batch`, and learn from each if `learning`.

        Return True or, if a value lies outside -1 to 1, change nothing and return False.
        """
        if not in_range(batch):
            return False
        if learning:
            self._learn(batch.astype(self.rule.DTYPE), winners)
        else:
            self._respond(batch.astype(self.rule.DTYPE), winners)
        return True

    def _learn(self, batch: np.ndarray, winners: np.ndarray) -> None:
        if not len(batch):
            return
        with self.runner.guard() as guard:
            steps = self.runner.with_generators(batch, guard)
            winners[:] = [self._step(x, rng, guard) for x, rng in steps]
        self.runner.check_state(guard, "learn")
        self._check_displayed_state(guard, "learn")

    def _step(self, x: np.ndarray, rng: np.random.Generator, guard: Guard) -> int:
        """Learn from one input, and return the neuron that took it."""
        rule = self.runner.instance
        self._luck.moment = self.runner.step - 1
        shouts = np.asarray(rule.shout(x))
        winner = self._loudest(shouts, guard)
        arguments = (x, winner, shouts, rng) if self._takes_shouts else (x, winner, rng)
        taker = rule.learn(*arguments)  # it may name a neuron that takes the input from the winner
        if type(taker) is not int and not isinstance(taker, np.integer):
            return winner
        if not 0 <= taker < self.neurons:
            cause = f"learn may return the neuron that took the input, 0 to {self.neurons - 1}, not {taker}"
            raise self.runner.mistake(cause, line=self.runner.code.returning_line("learn"))
        return int(taker)

    def _respond(self, batch: np.ndarray, winners: np.ndarray) -> None:
        """Fill in the winner of each input, without learning."""
        winner_of: dict[bytes, int] = {}  # a cache, since a batch of test inputs often repeats a few
        with muted(), self.runner.guard() as guard:
            shout = self.runner.read_only_copy().shout
            for index, x in enumerate(batch):
                guard.progress = index  # shows the guard that the rule is not stuck in a loop
                key = x.tobytes()
                if key not in winner_of:
                    winner_of[key] = self._loudest(np.asarray(shout(x)), guard)
                winners[index] = winner_of[key]

    def shouts(self, x: np.ndarray) -> np.ndarray:
        """Return each neuron's score for one input, without learning."""
        with muted(), self.runner.guard() as guard:
            shouts = np.asarray(self.runner.read_only_copy().shout(x.astype(self.rule.DTYPE)))
            self._loudest(shouts, guard)  # for its checks
        return shouts.astype(float) + 0  # adding 0 turns -0 into 0

    def _loudest(self, shouts: np.ndarray, guard: Guard) -> int:
        """Check what the rule's `shout` returned, and return the index of the highest score."""
        if shouts.shape != (self.neurons,):
            given = "nothing" if shouts.dtype == object else f"shape {shouts.shape}"
            cause = f"shout must return a score for each neuron, shape ({self.neurons},), not {given}"
            raise self.runner.mistake(cause, line=self.runner.code.returning_line("shout"))
        winner = shouts.argmax()
        if shouts[winner] != shouts[winner]:  # it is NaN, which argmax always picks
            self.runner.check_state(guard, "learn")
            line = guard.nan_line or self.runner.code.returning_line("shout")
            raise self.runner.mistake("a shout is NaN", line=line)
        return int(winner)

    def expectations(self) -> np.ndarray:
        """Return the rule's live array of expectations, (neurons, inputs)."""
        return self.runner.instance.expectations

    def columns(self) -> int | None:
        """Return how many neurons lie in a row, or None if the rule does not lay them on a grid."""
        columns = self.runner.instance.columns
        return None if columns is None else int(columns)

    def edges(self) -> np.ndarray | None:
        """Return the rule's `edges` as pairs. Only this call checks them, since learning needs none."""
        runner = self.runner
        with muted(), runner.guard():
            edges = runner.read_only_copy().edges
        try:
            return None if edges is None else as_pairs(edges, self.neurons)
        except UserError as error:
            if runner.code.line_of("def edges("):
                line = runner.code.returning_line("edges")
            else:
                line = runner.line_setting("edges", "learn") or runner.code.line_of("edges")
            raise runner.mistake(str(error), line=line) from None

    def read_by_reset(self) -> set[str]:
        """Return the parameters that `reset` read, less those that the rule lists in `LIVE`.

        Tuning one of them shows only after the next `brainwash`.
        """
        return self.runner.read_by_reset - set(self.rule.LIVE)

    def naive(self) -> np.ndarray:
        """Return whether each neuron is naive, by the rule's `is_naive` or else by unmoved expectations."""
        answer = self._call_optional("is_naive", (self.neurons,))
        if answer is not None:
            return answer.astype(bool)
        expectations = self.expectations()
        naive = expectations[:, 0] == self._initial_expectations[:, 0]
        if naive.any():  # one dendrite is enough to rule out most that have learned
            naive &= (expectations == self._initial_expectations).all(axis=1)
        return naive

    def confidences(self) -> np.ndarray:
        """Return how sure each neuron is, from 0 to 1. If the rule does not say, it is 1 unless naive."""
        if isinstance(self.rule.confidence, property):
            confidence = self._call_optional("confidence", (self.neurons,))
        else:
            confidence = self.runner.instance.confidence
        if confidence is None:
            confidence = ~self.naive()
        return confidence.astype(np.float32).clip(0, 1)

    def matches(self, x: np.ndarray, neuron: int) -> np.ndarray:
        """Return how well each of a neuron's dendrites matches `x`: by default, `1 - abs(x - expected)`."""
        answer = self._call_optional("dendrite_matches", x.shape, x.astype(self.rule.DTYPE), neuron)
        return Rule.dendrite_matches(self.runner.instance, x, neuron) if answer is None else answer

    def weights(self) -> np.ndarray | None:
        """Return how much each dendrite counts in a score, (neurons, inputs), or None if all count alike."""
        return self._call_optional("dendrite_weights", (self.neurons, self.inputs))

    def _call_optional(self, name: str, shape: tuple[int, ...], *arguments: Any) -> np.ndarray | None:
        """Return the checked result of an optional method or property, or None if the rule lacks it."""
        member = getattr(self.rule, name)
        if member is getattr(Rule, name):
            return None
        method: Any = member.fget if isinstance(member, property) else member
        with muted(), self.runner.guard():
            answer = method(self.runner.read_only_copy(), *arguments)
            if answer is None:
                return None
            answer = np.asarray(answer)
        if answer.shape != shape or answer.dtype.kind not in "biuf":
            cause = f"{name} must give numbers of shape {shape}, not {answer.dtype} of shape {answer.shape}"
        elif not in_range(answer, MAX_MAGNITUDE):
            cause = f"{name} gave a NaN, or a number without bound"
        else:
            return answer
        raise self.runner.mistake(cause, line=self.runner.code.returning_line(name))

    def reward(self, neurons: np.ndarray, amount: float) -> None:
        """Have the rule add `amount` to the confidence of these neurons, if it defines `take_reward`."""
        if self.rule.take_reward is Rule.take_reward:
            return
        with self.runner.guard() as guard:
            self.runner.instance.take_reward(neurons, amount)
        self.runner.check_state(guard, "take_reward")
        self._check_displayed_state(guard, "take_reward")

    def _check_displayed_state(self, guard: Guard, method: str) -> None:
        """Refuse a state that the bank could not show. `method` is the one that has just run."""
        runner = self.runner
        if getattr(runner.instance, "expectations", None) is None:
            line = runner.line_setting("expectations", method)
            raise runner.mistake("self.expectations is not set; make it in reset", line=line)
        self._check_array("expectations", (self.neurons, self.inputs), guard, method)
        if not isinstance(self.rule.confidence, property) and runner.instance.confidence is not None:
            self._check_array("confidence", (self.neurons,), guard, method)
        columns = runner.instance.columns
        if columns is not None and (np.ndim(columns) or columns not in range(1, self.neurons + 1)):
            cause = f"self.columns must be a whole number from 1 to {self.neurons}"
            raise runner.mistake(cause, "self.columns")

    def _check_array(self, name: str, shape: tuple[int, ...], guard: Guard, method: str) -> None:
        """Refuse the rule's attribute `name` unless it is bounded floats of this shape."""
        runner = self.runner
        value = getattr(runner.instance, name)
        if np.shape(value) != shape or np.asarray(value).dtype.kind != "f":
            given = f"{np.asarray(value).dtype} of shape {np.shape(value)}"
            cause = f"self.{name} must be floats of shape {shape}, not {given}"
            raise runner.mistake(cause, line=runner.line_setting(name, method))
        if not in_range(value, MAX_MAGNITUDE):
            line = guard.nan_line or runner.line_setting(name, method)
            raise runner.mistake(f"self.{name} has grown without bound", line=line)

    def state(self) -> State:
        """Return the rule's attributes, its step and, if it uses `Luck`, its count of brainwashes."""
        state = self.runner.state()
        if self._takes_luck:
            state["brainwashes"] = self._luck.brainwashes
        return state

    def restore(self, state: State) -> None:
        """Take on a state that `state` gave."""
        if self._takes_luck and state["brainwashes"] != self._luck.brainwashes:
            brainwashes = state["brainwashes"]
            if type(brainwashes) is not int or brainwashes < 0:
                raise UserError("the saved count of brainwashes is not one")
            self._reset(brainwashes)  # for the initial expectations that `naive` compares with
        self.runner.restore(state)
        # The order of a sum follows the layout of its array, which a snapshot does not keep.
        expectations = vars(self.runner.instance).get("expectations")
        is_column_major = self._initial_expectations.flags.fnc
        if is_column_major and isinstance(expectations, np.ndarray):
            self.runner.instance.expectations = np.asfortranarray(expectations)

    def check(self) -> None:
        """Raise an error if a restored state is one that the rule could not have left."""
        self.runner.check()
        self._check_displayed_state(self.runner.guard(), "reset")


def _takes_shouts(learn: Any) -> bool:
    """Whether a rule's `learn` is written as `learn(self, x, winner, shouts, rng)`."""
    code = getattr(learn, "__code__", None)
    return code is not None and code.co_argcount > 3 and code.co_varnames[3] == "shouts"
