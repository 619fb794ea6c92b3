"""Temporal pooling: a stack of HTM layers whose top holds still for as long as a known sequence lasts.

HTM is hierarchical temporal memory. A layer has columns of cells, and a few columns are active at each step.
One that was not predicted bursts, and the anomaly is the share that do. A segment is a group of synapses,
whose strengths are permanences. A rule is the numpy class, perhaps a user's, that runs each upper layer, and
a memory is the one that runs the lowest. A runner holds either, and reports its mistakes.

A rule's needs name the parts that are built for it: "field" (the input synapses that a column is born with),
"proximal" (those that it grows), "distal" (a cell's synapses from its own layer, which predict), "votes"
(weights from each input bit to a few columns) and "endings" (how often a gap follows each lowest cell).

The lowest layer never pools, and its columns do not learn. The state never grows: it is 4 to 7 MB under
`htm`, and 13 MB under `contexts` and `lexicon`.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters
from tuisniff.core.state import Ranges, State, nest, unnest
from tuisniff.models.custom.files import built_in, find_rule
from tuisniff.models.custom.hosted import HostedLearner, HostedRunner
from tuisniff.models.custom.kinds import MEMORY, POOLING
from tuisniff.models.learner import VAST, as_batch, as_seed
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.layer import HtmLayer
from tuisniff.models.pooler.lowest import LowestLayer, parts_of
from tuisniff.models.pooler.parameters import OF_MEMORIES, PARAMETERS, SHARED
from tuisniff.models.pooler.ruled import RuledLayer
from tuisniff.models.pooler.upper import UpperLayer, needs_of
from tuisniff.models.portrait import folded
from tuisniff.models.primitives.pooling.buffers import STEP, Column, Engagement
from tuisniff.models.primitives.pooling.synapses import FULL

__all__ = ["Activity", "Column", "Engagement", "HtmLayer", "TemporalPooler", "Trace"]

MAX_SOURCES = 2**16  # a synapse names its source in two bytes
MAX_SYNAPSES = 2**27  # of one kind in one layer
MAX_CHUNK = 2**20  # cells times steps: the most that one layer computes before the next takes over

# About how much memory a synapse takes, with its index.
FIELD_BYTES = 2
GROWN_BYTES = 8
VOTE_BYTES = 3


class Trace(NamedTuple):
    """What happened at each step of a batch."""

    columns: np.ndarray  # (steps, layers, columns): OFF (0), or why each is on. The lowest layer is first
    anomaly: np.ndarray  # (steps,): the share of the lowest layer's active columns that burst

    @property
    def top(self) -> np.ndarray:
        """(steps, columns): whether each column of the top layer is active."""
        return self.columns[:, -1] != Column.OFF


class TemporalPooler(HostedLearner):
    """A sequence memory, with layers above it that pool its activity over time.

    An input is `inputs` booleans; an empty one is a gap. `rule` is the name of a pooling rule, a file, or a
    subclass of `PoolingRule`, and `memory` is likewise for a `Memory`. Other parameters are keyword
    arguments.

    For running text, use `tuisniff.run("pooling", data="book.txt")`. For example:

        a, b, c, d = np.eye(15, dtype=bool).repeat(20, axis=1)[:4]  # 20 of 300 bits each
        gap = np.zeros(300, bool)
        pooler = TemporalPooler(inputs=300, rule="union", seed=0)
        pooler.ponder([a, b, c, d, gap, gap] * 20)
        pooler.respond([a, b])
        assert pooler.expects([c, d]).round().tolist() == [1, 0]  # c comes next, and d does not
        now = pooler.layers[-1].now
        now.from_input, now.from_pooling  # each top column's excitation
        pooler.trace([c, d], learning=True)
        pooler.rehearse([a, b, c, d])
    """

    KIND = POOLING
    PARAMETERS = PARAMETERS
    SHARED = SHARED  # the parameters that are not a rule's own
    STATE = ("layers",)  # the attributes that are saved. Each layer names its own arrays
    layers: tuple[RuledLayer, ...] = ()  # lowest first
    _codes: np.ndarray | None = None  # the bits of each symbol, in a subclass whose inputs are symbols

    def __init__(
        self, inputs: int = 300, rule: Any = POOLING.default, seed: int = 0, **settings: Any
    ) -> None:
        if not isinstance(inputs, int | np.integer) or not 1 <= inputs <= MAX_SOURCES:
            raise UserError(f"inputs must be a whole number from 1 to {MAX_SOURCES:,}, not {inputs!r}")
        self.inputs = int(inputs)
        memory = find_rule(MEMORY, settings.pop("memory", self.PARAMETERS["memory"].default))
        self._memory = HostedRunner(memory, as_seed(seed))
        self._declare_memory(find_rule(POOLING, rule))
        super().__init__(rule, seed, memory=memory.NAME, **settings)
        self._needs = needs_of(self.runner)
        self._require_memory(self._bytes_needed(), "lower columns, cells or segments")
        self.brainwash()

    def _declare_memory(self, rule: Any) -> None:
        """Put the parameters of the memory in use among the pooler's own, which outlast a change of rule."""
        declared = self.PARAMETERS
        choice = declared["memory"]
        of_memory = [declared[parameter.name] for parameter in OF_MEMORIES]
        if not self._memory.is_built_in:
            memory = self._memory.rule_class
            others = [parameter for parameter in declared if parameter.name not in OF_MEMORIES]
            self._memory.refuse_parameters(each.name for each in (*SHARED, *rule.PARAMETERS, *others))
            choice = replace(choice, choices=(memory.NAME,), default=memory.NAME)
            of_memory = memory.PARAMETERS
            self.PARAMETERS = Parameters(*others, choice, *of_memory)
        self.SHARED = Parameters(choice, *of_memory, *SHARED)  # type: ignore[misc]

    @property
    def lowest(self) -> LowestLayer:
        """The layer that the memory runs."""
        assert isinstance(self.layers[0], LowestLayer)
        return self.layers[0]

    @property
    def read_by_reset(self) -> set[str]:
        """The names of the parameters that the `reset` of the memory, or of the rule, has read."""
        return {name for layer in self.layers for name in layer.read_by_reset}

    def warm_up_pooling(self) -> None:
        """Have a throwaway learner compile the kernels of its upper layer alone."""
        layer = self.layers[-1]
        if isinstance(layer, UpperLayer):
            layer.warm_up()

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the top layer's active columns as booleans."""
        return self._top_columns(x, learning=True)

    def respond(self, x: ArrayLike) -> np.ndarray:
        """Return the top layer's active columns as booleans. Activity moves on, but no synapse changes."""
        return self._top_columns(x, learning=False)

    def trace(self, x: ArrayLike, learning: bool = True) -> Trace:
        """Take a step for each input of a batch, learning or not, and report on every layer at every step."""
        return self._trace(x, learning, self.layers)

    def rehearse(self, x: ArrayLike) -> Trace:
        """Report how the pooler would respond to a batch if it began with no activity. Nothing changes."""
        return self._trace(x, learning=False, layers=[layer.at_rest() for layer in self.layers])

    def at_rest(self) -> Self:
        """Return a copy with no activity, to `respond` with. It shares the synapses, and must not learn."""
        twin = copy(self)
        twin.layers = tuple(layer.at_rest() for layer in self.layers)
        return twin

    def columns_of(self, x: ArrayLike) -> np.ndarray:
        """Return the lowest layer's columns for an input or a batch, as booleans, in no context."""
        batch, single = self._as_batch(x)
        kinds = np.zeros((len(batch), self.lowest.columns), np.uint8)
        if self.lowest.is_htm:  # its columns do not depend on the context
            kinds = self._run(batch, learning=False, layers=[self.lowest.at_rest()])[0][0]
        else:
            for index in range(len(batch)):
                self.lowest.at_rest().run(batch[index : index + 1], False, kinds[index : index + 1])
        columns = kinds.astype(bool)
        return columns[0] if single else columns

    def expects(self, x: ArrayLike) -> Any:
        """Return how strongly an input, or each of a batch, is predicted next, from 0 to 1.

        For an HTM that is the share of its columns that are predicted. For any other memory it is its chance.
        """
        batch, single = self._as_batch(x)
        if self.lowest.is_htm:
            columns = self.columns_of(batch)
            predicted = columns[:, self.lowest.predicted].sum(axis=1)  # `predicted` has column indices
            shares = predicted / np.maximum(columns.sum(axis=1), 1)
        else:
            symbols = map(self.lowest.alphabet.nearest, batch)
            shares = np.array([0 if symbol is None else self.lowest.chances[symbol] for symbol in symbols])
        return shares.item() if single else shares

    def brainwash(self) -> None:
        """Forget everything that was learned, by building new layers."""
        lowest = LowestLayer(self.inputs, self.settings, self.seed, self._memory, self._needs, self._codes)
        layers: list[RuledLayer] = [lowest]
        for height in range(1, self.settings["layers"]):
            inputs = layers[-1].columns * layers[-1].cells
            layers.append(UpperLayer(inputs, self.settings, self.seed, height, self._runner_at(height)))
        self.layers = tuple(layers)

    def _runner_at(self, height: int) -> HostedRunner:
        """Return the runner for a layer. A "spatial" third layer gets the rule `none`, which never pools."""
        if height == 2 and self.settings["third_layer"] == "spatial":
            return HostedRunner(built_in("none").load(), self.seed)
        return self.runner

    def state(self) -> State:
        """Return every layer's arrays and numbers, under names such as `layer0.doubt`."""
        state: State = {}
        for height, layer in enumerate(self.layers):
            state |= nest(f"layer{height}", layer.state())
        return state

    def restore(self, state: State) -> None:
        """Replace the layers with new ones that are in a state that `state` gave."""
        self.layers = tuple(
            layer.restored(unnest(f"layer{height}", state)) for height, layer in enumerate(self.layers)
        )

    def _portrait(self) -> np.ndarray:
        """Return a notebook's picture: a tile for each layer, of each column's count of distal synapses."""
        grown = [layer.wiring.distal.sizes.reshape(layer.columns, -1).sum(axis=1) for layer in self.layers]
        return folded(np.array(grown))  # each row becomes a nearly square tile

    def _prepare(self) -> None:
        """Refuse settings that do not fit together, and pass the rest on to the layers."""
        settings = self.settings
        columns = settings["columns"]
        has_upper_layers = settings["layers"] > 1
        cells = columns * settings["cells"]  # in the largest layer
        if has_upper_layers:
            cells = max(cells, columns * settings["upper_cells"])
        if cells > MAX_SOURCES:
            raise UserError(f"columns x cells may be at most {MAX_SOURCES:,}; use fewer of either")

        field_size = self.inputs // settings["field_spacing"]  # of one column
        if has_upper_layers:
            field_size = max(field_size, cells // settings["upper_field_spacing"])
        distal_synapses = cells * settings["segments"] * settings["distal_synapses"]
        if max(distal_synapses, columns * field_size) > MAX_SYNAPSES:
            raise UserError(f"a layer may have at most {MAX_SYNAPSES:,} synapses; use fewer columns")
        if settings["active_columns"] > columns:
            raise UserError("active_columns must not be above columns")
        if settings["field_low"] > settings["field_high"]:
            raise UserError("field_low must not be above field_high")

        self._chunk_steps = MAX_CHUNK // max(cells, self.inputs)
        for layer in self.layers:
            layer.tune(settings)

    def _bytes_needed(self) -> int:
        """Estimate the memory that the synapses of all layers take."""
        settings = self.settings
        columns = settings["columns"]
        bytes_per_slot = GROWN_BYTES * settings["segments"] * columns  # a synapse on each segment
        size = 0
        inputs = columns
        if "layer" in parts_of(self._memory):
            size += FIELD_BYTES * columns * self.inputs // settings["field_spacing"]
            size += bytes_per_slot * settings["cells"] * settings["distal_synapses"]
            inputs *= settings["cells"]
        for height in range(1, settings["layers"]):
            needs = needs_of(self._runner_at(height))
            size_by_need = {
                "field": FIELD_BYTES * columns * inputs // settings["upper_field_spacing"],
                "proximal": bytes_per_slot * settings["proximal_synapses"],
                "distal": bytes_per_slot * settings["upper_cells"] * settings["distal_synapses"],
                "votes": VOTE_BYTES * inputs * settings["label_votes"],
            }
            size += sum(size_by_need.get(need, 0) for need in needs)
            inputs = columns * (settings["upper_cells"] if "distal" in needs else 1)
        return size

    def _checked_state(self) -> State:
        """Return the part of a loaded state whose ranges are checked: all but the rules' own attributes.

        Those may hold any numbers, so each runner checks its own here.
        """
        for layer in self.layers:
            layer.runner.check()
        return {name: value for name, value in self.state().items() if name.split(".")[1] != "rule"}

    def _ranges(self) -> Ranges:
        """Return the least and the most that each saved array may hold. `restore` has checked the indices."""
        ranges: Ranges = {"endings": (0, VAST), "chances": (1e-12, 1.001)}
        if self._memory.is_built_in:  # a user's memory may keep any numbers there
            ranges["doubt"] = (0, VAST)
        if self.runner.is_built_in:  # a user's rule may give a negative excitation
            ranges |= dict.fromkeys(("pooling", "from_input", "from_pooling"), (0, VAST))
        return ranges | dict.fromkeys(("permanences", "field", "votes"), (0, FULL))

    def _as_batch(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        """Return `x` as (steps, inputs) booleans, and whether it was a single input."""
        is_boolean = isinstance(x, np.ndarray) and x.dtype == bool
        batch, single = as_batch(x, (self.inputs,), bool if is_boolean else np.float64)
        if not is_boolean and ((batch != 0) & (batch != 1)).any():
            raise UserError("every input must be a boolean, 0 or 1")
        return batch.astype(bool, copy=False), single

    def _top_columns(self, x: ArrayLike, learning: bool) -> np.ndarray:
        """Take a step for each input, and return a mask of the top layer's active columns."""
        batch, single = self._as_batch(x)
        kinds, _ = self._run(batch, learning, self.layers)
        top = kinds[-1].astype(bool)
        return top[0] if single else top

    def _trace(self, x: ArrayLike, learning: bool, layers: Sequence[RuledLayer]) -> Trace:
        """Take `x` up through `layers`, and return what happened at each step."""
        batch, _ = self._as_batch(x)
        kinds, steps = self._run(batch, learning, layers)
        return Trace(np.ascontiguousarray(kinds.swapaxes(0, 1)), steps["anomaly"].astype(np.float32))

    def _run(self, batch: np.ndarray, learning: bool, layers: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Take a batch up through `layers`. Return each column's code, and the lowest layer's `STEP`s.

        The codes are (layers, steps, columns): 0 if a column is off, or a `Column` that says why it is on.
        Unless there is feedback, each layer takes a whole chunk of steps before the next one starts.
        """
        lowest = layers[0]
        kinds = np.zeros((len(layers), len(batch), lowest.columns), np.uint8)
        feeds_back = self.settings["feedback"] and lowest.guesses and len(layers) > 1
        chunk_steps = 1 if feeds_back else self._chunk_steps
        if len(batch) > chunk_steps:
            steps = np.empty(len(batch), STEP)
            for start in range(0, len(batch), chunk_steps):
                chunk = slice(start, start + chunk_steps)
                kinds[:, chunk], steps[chunk] = self._run(batch[chunk], learning, layers)
            return kinds, steps

        before = layers[1].active_columns() if feeds_back else None
        # `run` fills its part of `kinds`, and returns the next layer's input.
        output = lowest.run(batch, learning, kinds[0])
        steps = output.steps
        for height in range(1, len(layers)):
            output = layers[height].run(output, learning, kinds[height])
        if before is not None and len(batch):
            lowest.hear(bool(changes(before, kinds[1])[0]))
        return kinds, steps


def changes(before: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return whether a layer changed at each step: whether most of its active columns had just come on.

    `columns` is (steps, columns), and is not 0 where a column is on. `before` is the step before the first.
    """
    on = np.concatenate([before[None], columns]).astype(bool)
    stayed = on[1:] & on[:-1]
    return 2 * stayed.sum(axis=1, dtype=np.int16) < on[1:].sum(axis=1, dtype=np.int16)
