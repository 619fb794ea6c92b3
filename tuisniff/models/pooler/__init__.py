"""Temporal pooling: a stack of HTM layers whose top holds still for as long as a known sequence lasts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges, State, nest, unnest
from tuisniff.models.custom.files import built_in
from tuisniff.models.custom.hosted import HostedLearner, HostedRunner
from tuisniff.models.custom.kinds import POOLING
from tuisniff.models.learner import VAST, as_batch
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.layer import PoolerLayer
from tuisniff.models.pooler.lowest import LowestLayer
from tuisniff.models.pooler.parameters import PARAMETERS, SHARED
from tuisniff.models.pooler.upper import UpperLayer, needs_of
from tuisniff.models.portrait import folded
from tuisniff.models.primitives.pooling.buffers import Column, Engagement
from tuisniff.models.primitives.pooling.synapses import FULL

__all__ = ["Activity", "Column", "Engagement", "PoolerLayer", "TemporalPooler", "Trace"]

MAX_SOURCES = 2**16  # a synapse names its source in two bytes
MAX_SYNAPSES = 2**27  # of one kind in one layer
PASSED = 2**20  # cells times steps: the most that one layer does before the next has its turn


class Trace(NamedTuple):
    """What happened at each step of a batch."""

    columns: np.ndarray  # (steps, layers, columns): a `Column` each, lowest layer first
    anomaly: np.ndarray  # (steps,): the share of the lowest layer's active columns that burst

    @property
    def top(self) -> np.ndarray:
        return self.columns[:, -1] != Column.OFF


class TemporalPooler(HostedLearner):
    """A sequence memory, with layers above it that pool its activity over time.

    An input is `inputs` booleans; an empty one is a gap. `rule` is the name of a pooling rule, a file, or a
    subclass of `PoolingRule`. Other parameters are keyword arguments.
    """

    KIND = POOLING
    PARAMETERS = PARAMETERS
    SHARED = SHARED
    STATE = ("layers",)  # each names its own arrays
    layers: tuple[PoolerLayer, ...] = ()  # lowest first

    def __init__(
        self, inputs: int = 300, rule: Any = POOLING.default, seed: int = 0, **settings: Any
    ) -> None:
        if not isinstance(inputs, int | np.integer) or not 1 <= inputs <= MAX_SOURCES:
            raise UserError(f"inputs must be a whole number from 1 to {MAX_SOURCES:,}, not {inputs!r}")
        self.inputs = int(inputs)
        super().__init__(rule, seed, **settings)
        self._needs = needs_of(self.runner)
        self._require(self._size(), "lower columns, cells or segments")
        self.brainwash()

    @property
    def read_by_reset(self) -> set[str]:
        return {
            name for layer in self.layers if isinstance(layer, UpperLayer) for name in layer.read_by_reset
        }

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the top layer's active columns as booleans."""
        return self._top(x, True)

    def respond(self, x: ArrayLike) -> np.ndarray:
        """The top layer's active columns as booleans. Activity moves on, but no synapse changes."""
        return self._top(x, False)

    def trace(self, x: ArrayLike, learning: bool = True) -> Trace:
        """Ponder a batch, or respond to it, and report on every layer at every step."""
        return self._trace(x, learning, self.layers)

    def rehearse(self, x: ArrayLike) -> Trace:
        """How the pooler would respond to a batch, starting from rest. Not even its activity changes."""
        return self._trace(x, False, [layer.at_rest() for layer in self.layers])

    def columns_of(self, x: ArrayLike) -> np.ndarray:
        """The lowest layer's columns for an input, or each of a batch, as booleans: in any context."""
        batch, single = self._checked(x)
        columns = self._run(batch, False, [self.layers[0].at_rest()])[0][0].astype(bool)
        return columns[0] if single else columns

    def expects(self, x: ArrayLike) -> Any:
        """For an input, or each of a batch, the share of its columns that the lowest layer predicts next."""
        own = self.columns_of(x)
        shares = own[..., self.layers[0].predicted].sum(axis=-1) / np.maximum(own.sum(axis=-1), 1)
        return shares.item() if own.ndim == 1 else shares

    def brainwash(self) -> None:
        layers: list[PoolerLayer] = [
            LowestLayer(self.inputs, self.settings, self.seed, "endings" in self._needs)
        ]
        for height in range(1, self.settings["layers"]):
            inputs = layers[-1].columns * layers[-1].cells
            layers.append(UpperLayer(inputs, self.settings, self.seed, height, self._runner_at(height)))
        self.layers = tuple(layers)

    def _runner_at(self, height: int) -> HostedRunner:
        """A spatial third layer follows its input alone, whatever the rule of the second."""
        if height == 2 and self.settings["third_layer"] == "spatial":
            return HostedRunner(built_in("none").load(), self.seed)
        return self.runner

    def state(self) -> State:
        return {
            name: value
            for height, layer in enumerate(self.layers)
            for name, value in nest(f"layer{height}", layer.state()).items()
        }

    def restore(self, state: State) -> None:
        self.layers = tuple(
            layer.restored(unnest(f"layer{height}", state)) for height, layer in enumerate(self.layers)
        )

    def _portrait(self) -> np.ndarray:
        """For each layer, how many synapses each column has grown to predict with."""
        grown = [layer.wiring.distal.sizes.reshape(layer.columns, -1).sum(axis=1) for layer in self.layers]
        return folded(np.array(grown))

    def _prepare(self) -> None:
        settings = self.settings
        columns = settings["columns"]
        cells = columns * max(settings["cells"], settings["upper_cells"] if settings["layers"] > 1 else 1)
        if cells > MAX_SOURCES:
            raise UserError(f"columns x cells may be at most {MAX_SOURCES:,}; use fewer of either")
        fields = (self.inputs // settings["field_spacing"], cells // settings["upper_field_spacing"])
        distal = cells * settings["segments"] * settings["distal_synapses"]
        if max(distal, columns * max(fields[: settings["layers"]])) > MAX_SYNAPSES:
            raise UserError(f"a layer may have at most {MAX_SYNAPSES:,} synapses; use fewer columns")
        if settings["active_columns"] > columns:
            raise UserError("active_columns must not be above columns")
        if settings["field_low"] > settings["field_high"]:
            raise UserError("field_low must not be above field_high")
        self._turn = PASSED // max(cells, self.inputs)  # steps
        for layer in self.layers:
            layer.tune(settings)

    def _size(self) -> int:
        """About how many bytes the synapses take: two if inborn, eight if grown, and three for a vote."""
        settings = self.settings
        columns = settings["columns"]
        segments = 8 * settings["segments"] * columns
        size = 2 * columns * self.inputs // settings["field_spacing"]
        size += segments * settings["cells"] * settings["distal_synapses"]
        inputs = columns * settings["cells"]
        for height in range(1, settings["layers"]):
            needs = needs_of(self._runner_at(height))
            parts = {
                "field": 2 * columns * inputs // settings["upper_field_spacing"],
                "proximal": segments * settings["proximal_synapses"],
                "distal": segments * settings["upper_cells"] * settings["distal_synapses"],
                "votes": 3 * inputs * settings["label_votes"],
            }
            size += sum(parts.get(need, 0) for need in needs)
            inputs = columns * (settings["upper_cells"] if "distal" in needs else 1)
        return size

    def _checked_state(self) -> State:
        """A rule's own state may hold any numbers, so only its runner checks that."""
        for layer in self.layers:
            if isinstance(layer, UpperLayer):
                layer.runner.check()
        return {name: value for name, value in self.state().items() if name.split(".")[1] != "rule"}

    def _ranges(self) -> Ranges:
        """`restore` has checked the indices. A user's rule may give a negative excitation."""
        ranges: Ranges = dict.fromkeys(("doubt", "endings"), (0, VAST))
        if self.runner.is_built_in:
            ranges |= dict.fromkeys(("pooling", "from_input", "from_pooling"), (0, VAST))
        return ranges | dict.fromkeys(("permanences", "field", "votes"), (0, FULL))

    def _checked(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        is_boolean = isinstance(x, np.ndarray) and x.dtype == bool
        batch, single = as_batch(x, (self.inputs,), bool if is_boolean else np.float64)
        if not is_boolean and ((batch != 0) & (batch != 1)).any():
            raise UserError("every input must be a boolean, 0 or 1")
        return batch.astype(bool, copy=False), single

    def _top(self, x: ArrayLike, learning: bool) -> np.ndarray:
        batch, single = self._checked(x)
        top = self._run(batch, learning, self.layers)[0][-1].astype(bool)
        return top[0] if single else top

    def _trace(self, x: ArrayLike, learning: bool, layers: Sequence[PoolerLayer]) -> Trace:
        kinds, anomaly = self._run(self._checked(x)[0], learning, layers)
        return Trace(np.ascontiguousarray(kinds.swapaxes(0, 1)), anomaly.astype(np.float32))

    def _run(self, batch: np.ndarray, learning: bool, layers: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Return the `Column`s as (layers, steps, columns), and the anomaly scores.

        Nothing flows down, so each layer takes many steps before the next has its turn.
        """
        kinds = np.zeros((len(layers), len(batch), layers[0].columns), np.uint8)
        if len(batch) > self._turn:
            anomaly = np.empty(len(batch))
            for start in range(0, len(batch), self._turn):
                turn = slice(start, start + self._turn)
                kinds[:, turn], anomaly[turn] = self._run(batch[turn], learning, layers)
            return kinds, anomaly
        feed = lowest = layers[0].run(layers[0].sense(batch), learning, kinds[0])
        for height in range(1, len(layers)):
            feed = layers[height].run(feed, learning, kinds[height])
        return kinds, lowest.steps["anomaly"]
