"""The pooler's lowest layer, which is run by a memory: a numpy class that predicts the next symbol.

A memory that needs a "layer" works on this layer's own columns, cells and synapses, as an HTM (hierarchical
temporal memory). The cells of any other are hashed onto the columns, so that any pooling rule can take them.
The built-in `htm` takes a few microseconds a step, so it has a compiled twin, which runs whenever nothing
asks for its guesses. A gap is an empty input.
"""

from copy import copy
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, frozen, nest, restore_attributes, unnest
from tuisniff.models.custom.hosted import HostedRunner
from tuisniff.models.custom.tracing import is_recording
from tuisniff.models.interfaces.memory import ALL_NEEDS
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.alphabet import GAP, Alphabet
from tuisniff.models.pooler.ruled import RuledLayer
from tuisniff.models.primitives.arguments import REAL_KINDS
from tuisniff.models.primitives.pooling import LOWEST_KERNELS, SYMBOL_KERNELS
from tuisniff.models.primitives.pooling.buffers import KEYS_PER_STEP, InputBatch
from tuisniff.models.primitives.pooling.sensing import SensingLayer
from tuisniff.models.primitives.pooling.symbols import SymbolSynapses
from tuisniff.models.primitives.pooling.synapses import Field

LIKELY = 0.2  # the chance from which a symbol counts as expected
MAX_SYNAPSES = 2**26  # of a memory's `synapses`
NO_CELLS = frozen(np.zeros(0, np.int64))


def parts_of(runner: HostedRunner) -> tuple[str, ...]:
    """Return a memory's `NEEDS`, after checking them and its sizes."""
    memory = runner.rule_class
    if not isinstance(memory.NEEDS, tuple | list | set) or not set(memory.NEEDS) <= set(ALL_NEEDS):
        raise runner.mistake(f"NEEDS must be a tuple of some of {ALL_NEEDS}", "NEEDS")
    are_whole = all(isinstance(size, int) and size > 0 for size in (memory.CELLS, memory.SYNAPSES))
    if not are_whole or memory.CELLS * memory.SYNAPSES > MAX_SYNAPSES:
        cause = f"CELLS and SYNAPSES must be whole numbers whose product is from 1 to {MAX_SYNAPSES:,}"
        raise runner.mistake(cause, "CELLS =", "SYNAPSES =")
    return tuple(memory.NEEDS)


class LowestLayer(RuledLayer):
    """A sequence memory. It learns to predict its input, and never pools."""

    PREFIX = ""  # it reads settings such as `cells`, and not `upper_cells`
    READABLE = ("active_columns", "find_ends", "patience", "end_doubt", "surprise_doubt", "doubt_rate")
    STEP_METHOD = "step"
    READ_ONLY = "what reset made may change only if learning; make in rest whatever changes at every step"

    def __init__(
        self,
        inputs: int,
        settings: Settings,
        seed: int,
        runner: HostedRunner,
        wanted: tuple[str, ...],
        codes: np.ndarray | None = None,
    ) -> None:
        """`wanted` is the `NEEDS` of the rule above.

        `codes` has the bits of each symbol, if the input is to be symbols. Otherwise it is bits, and symbols
        are named as they come.
        """
        self._parts = parts_of(runner)
        self.is_htm = "layer" in self._parts
        self._takes_symbols = codes is not None
        has_twin = runner.is_built_in and self.is_htm
        self.guesses = self._takes_symbols or "guesses" in wanted or not has_twin  # whether it has `chances`
        if codes is not None:
            self.alphabet = Alphabet(codes)
        else:
            self.alphabet = Alphabet.blank(inputs) if self.guesses else Alphabet.blank(inputs, symbols=1)
        self._synapse_shape = runner.rule_class.CELLS, runner.rule_class.SYNAPSES
        needs: tuple[str, ...] = ()
        if self.is_htm:
            needs = ("field", "distal", "endings") if "endings" in wanted else ("field", "distal")
        super().__init__(inputs, settings, seed, height=0, needs=needs)

        runner.refuse_parameters(("layer", "synapses", "symbols", "held"))
        self.chances = self._even_chances()  # of each symbol, for the next step
        self.held = 0  # with `feedback`, the steps for which the layer above has held still
        self._single_input = InputBatch.blank(1, inputs)  # reused by every call that takes one step
        self._start_rule(runner)

    def _allocate(self, field: Field, tie_breaks: np.ndarray) -> None:
        """Make the layer's arrays, and the parts that the memory is given."""
        super()._allocate(field, tie_breaks)
        cells, synapses = self._synapse_shape if "synapses" in self._parts else (0, 0)
        self.synapses = SymbolSynapses(cells, synapses, len(self.alphabet))
        self._sensing = SensingLayer(self.wiring, self._scratch)

    def _given(self) -> dict[str, Any]:
        parts = {"synapses": self.synapses, "layer": self._sensing}
        return {name: parts[name] for name in self._parts}

    def _stop_sharing(self) -> None:
        self.alphabet = copy(self.alphabet)
        self.synapses = copy(self.synapses)
        self._sensing = copy(self._sensing)
        self._sensing.doubt = frozen(self.wiring.doubt.view())
        self._sensing.resume(self._constants, self._live)
        self.chances = self._even_chances()
        self.held = 0

    def _even_chances(self) -> np.ndarray:
        return np.full(len(self.alphabet), 1 / len(self.alphabet), np.float32)

    def tune(self, settings: Settings) -> None:
        """Take new settings, and pass them on to the memory."""
        super().tune(settings)
        self._sensing.resume(self._constants, self._live)
        self._symbol_columns: tuple[np.ndarray, np.ndarray] | None = None  # with the codes that they are of
        if not settings["feedback"]:
            self.held = 0
        self._tune_memory()

    def _tune_memory(self) -> None:
        self.runner.tune(self._rule_settings() | {"symbols": len(self.alphabet), "held": self.held})

    def hear(self, has_changed: bool) -> None:
        """Take the feedback from the layer above: whether its columns have just changed."""
        self.held = 1 if has_changed else self.held + 1
        self._tune_memory()

    # Running

    def run(self, inputs: np.ndarray, learning: bool, kinds: np.ndarray) -> InputBatch:
        """Take a step for each of some symbols, or of contiguous (steps, inputs) booleans.

        Return the active cells, for the layer above; the next call may overwrite them. `kinds` is a blank
        (steps, columns), and gets a code for each active column: predicted or not.
        """
        output = self._output_for(len(kinds))
        if self.guesses or is_recording():
            self._run_memory(inputs, bool(learning), output, kinds)
        else:
            self._run_twin(inputs, bool(learning), output, kinds)
        return output

    def _run_twin(self, masks: np.ndarray, learning: bool, output: InputBatch, kinds: np.ndarray) -> None:
        """Take the steps of the built-in `htm` in compiled code."""
        batch = self._single_input if len(masks) == 1 else InputBatch.blank(*masks.shape)
        LOWEST_KERNELS.sense(masks, batch)  # lists the bits that are on
        self._update_index()  # of the connected synapses by their source, if it is stale
        self._now = None  # drops the cached copy of the activity
        LOWEST_KERNELS.run(
            self._constants, self.wiring, self._live, self._scratch, batch, learning, output, kinds
        )

    def _run_memory(self, inputs: np.ndarray, learning: bool, output: InputBatch, kinds: np.ndarray) -> None:
        """Call the memory's `step` for each input. Each symbol is judged by the chances from before it."""
        self.synapses.learning = learning
        self._sensing.learning = learning
        first_seed = self._first_seed()
        doubts = output.steps["doubt"]
        with self._stepping() as guard:
            for index, given in enumerate(inputs.tolist() if self._takes_symbols else inputs):
                guard.progress += 1  # shows that the memory is not stuck
                symbol = given if self._takes_symbols else self.alphabet.name(given)
                doubts[index] = -(self.chances @ np.log2(self.chances))
                SYMBOL_KERNELS.judge(self.chances, symbol, LIKELY, output, index)
                # `runner.draws` is false if the memory never reads its `rng`.
                rng = np.random.default_rng(first_seed + KEYS_PER_STEP * index) if self.runner.draws else None
                if self.is_htm:
                    bits = self.alphabet.codes[symbol] if self._takes_symbols else given
                    self._step_on_layer(symbol, bits, learning, rng, (output, kinds, index))
                else:
                    self._step(symbol, learning, rng, (output, kinds, index))

    def _step(self, symbol: int, learning: bool, rng: Any, destination: tuple[Any, ...]) -> None:
        """Take a step of a memory that has cells of its own, and show them on the columns."""
        cells = self._as_cells(self._ask(symbol, learning, rng))
        if symbol == GAP and not self._takes_symbols:  # nothing is carried from one word to the next
            self.runner.instance.rest()
            self.chances = self._even_chances()
            cells = NO_CELLS
        least = self.settings["active_columns"]
        SYMBOL_KERNELS.show_cells(cells, least, self._live, self._scratch, *destination)

    def _step_on_layer(
        self, symbol: int, bits: np.ndarray, learning: bool, rng: Any, destination: tuple[Any, ...]
    ) -> None:
        """Take a step of a memory that works on this layer's own cells."""
        layer = self._sensing
        layer.begin(bits, self._columns_of_symbols(), destination)
        cells = None
        try:
            cells = self._ask(symbol, learning, rng)
        finally:
            is_complete = layer.end(cells)
        if not is_complete:
            cause = "step must call self.layer.predict, and return the cells that fire or burst gave"
            raise self._mistake(cause)
        if "endings" in self.needs:
            output, _, index = destination
            self._follow_endings(layer.previous, output.steps[index], learning)

    def _follow_endings(self, previous: np.ndarray, step: np.void, learning: bool) -> None:
        """Tell `step` whether a gap often follows the `previous` winners, and learn whether one did now."""
        endings = self.wiring.endings
        step["expected_gap"] = endings[previous].sum() > self.settings["ending"] * len(previous)
        if learning:
            is_gap = not step["active_columns"]
            endings[previous] += self.settings["ending_rate"] * (is_gap - endings[previous])

    def _ask(self, symbol: int, learning: bool, rng: Any) -> Any:
        """Call the memory's `step`. Keep the chances that it gives, and return its cells."""
        answer = self.runner.instance.step(symbol, learning, rng)
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise self._mistake("step must return two things: the active cells, and the chances")
        cells, given = answer
        chances = np.asarray(given)
        if chances.shape != self.chances.shape or chances.dtype.kind not in REAL_KINDS:
            raise self._mistake(f"the chances must be {len(self.chances)} numbers, not shape {chances.shape}")
        if not SYMBOL_KERNELS.normalise(np.ascontiguousarray(chances, np.float32), self.chances):
            raise self._mistake("a chance is negative, NaN or infinite")
        return cells

    def _as_cells(self, cells: Any) -> np.ndarray:
        """Return the cells that a memory gave, as a list of int64."""
        array = np.asarray(cells)
        if array.dtype == bool:
            return np.flatnonzero(array)
        if array.size and array.dtype.kind not in "iu":
            raise self._mistake("the active cells must be a mask, or a list or an array of whole numbers")
        return np.ascontiguousarray(array, np.int64).ravel()

    def _mistake(self, cause: str) -> UserError:
        return self.runner.mistake(cause, line=self.runner.code.returning_line("step"))

    def _columns_of_symbols(self) -> np.ndarray:
        """Return the indices of the columns that each symbol turns on, as (symbols, active columns).

        A symbol that has no bits gets the index after the last column's, which is never predicted.
        """
        codes = self.alphabet.codes
        if self._symbol_columns is None or self._symbol_columns[0] is not codes:
            columns = np.full((len(codes), self.settings["active_columns"]), self.columns)
            for symbol in np.flatnonzero(codes.any(axis=1)):
                excitation = self.overlap(codes[symbol]) + self.wiring.tie_breaks
                columns[symbol] = np.argpartition(-excitation, columns.shape[1] - 1)[: columns.shape[1]]
            self._symbol_columns = codes, columns
        return self._symbol_columns[1]

    def _activity(self) -> Activity:
        """Return a copy of the latest activity. Its pooling excitation is all zeros, taken from `_rest`."""
        return Activity.of(
            self._live,
            pooling=self._rest.pooling,
            from_input=self._live.from_input.copy(),
            from_pooling=self._rest.from_pooling,
        )

    # State

    def _learned_arrays(self) -> dict[str, np.ndarray]:
        own = nest("synapses", self.synapses.arrays()) if "synapses" in self._parts else {}
        return super()._learned_arrays() | own

    def state(self) -> State:
        """Return the layer's state, with the memory's own attributes under `rule.`."""
        state = super().state() | nest("rule", self._rule_state())
        if self.guesses:
            state |= {"chances": self.chances, "held": self.held}
        if self.guesses and not self._takes_symbols:
            state["codes"] = self.alphabet.codes
        return state

    def _restore_rule(self, state: State) -> None:
        """Give this copy of a layer its own instance of the memory, as `state` has it."""
        if self.synapses.targets.max(initial=0) >= len(self.alphabet):
            raise UserError("the saved synapses do not fit the saved symbols")
        self.alphabet = copy(self.alphabet)
        if self.guesses:
            restore_attributes(self, ("chances", "held"), state)
        if self.guesses and not self._takes_symbols:
            restore_attributes(self.alphabet, ("codes",), state)
        self._restore_attributes(unnest("rule", state))
