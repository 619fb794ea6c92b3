"""The base class of the pooler's layers: their arrays, and ways to look into them and to save them.

The pooler is a stack of HTM (hierarchical temporal memory) layers, each of columns of cells. A segment is a
group of synapses. Each has a source, the bit or cell that it comes from, and a permanence, its strength; it
is connected if that is high enough. A column's proximal segments receive the input: it is born with one, its
field, and may grow more. A cell's distal segments receive the layer's own activity, and predict the cell.
Votes are weights from each input bit to a few columns. Kernels are the compiled functions that take a step,
and a rule is the numpy class that runs a layer.
"""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import fields
from types import SimpleNamespace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, attributes, nest, restore_attributes, unnest
from tuisniff.models.learner import kernels
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.primitives.pooling import UPPER_KERNELS
from tuisniff.models.primitives.pooling.buffers import (
    CONSTANTS,
    KERNEL_SETTINGS,
    NO_CELL,
    Engagement,
    InputBatch,
    Scratch,
)
from tuisniff.models.primitives.pooling.synapses import (
    FULL,
    Field,
    PoolerWiring,
    Segments,
    VoteTable,
    plasticity,
    stored,
)

ACTIVITY_FIELDS = tuple(field.name for field in fields(Activity))
CLEAR_KEY = "now.clear"  # saves a rule's `is_clear`. Every state has it, but only `forks` sets it


class Segment(NamedTuple):
    """One segment, as the inspector shows it."""

    sources: np.ndarray  # the input bit or the cell that each synapse comes from
    permanences: np.ndarray  # from 0 to 1


class HtmLayer(ABC):
    """An HTM layer: columns of cells, with their synapses and their activity.

    `height` is 0 for the lowest layer. `needs` names the arrays that it has, from "field", "proximal",
    "distal", "votes" and "endings". The others are empty. For each cell of the lowest layer, `endings` has
    how often an empty input follows it, and `doubt` how many wrong predictions usually do.
    """

    PREFIX: ClassVar[str]  # of the settings that differ between the lowest layer and the others

    def __init__(
        self, inputs: int, settings: Settings, seed: int, height: int, needs: tuple[str, ...]
    ) -> None:
        self.inputs = inputs
        self.settings = settings
        self.height = height
        self.needs = needs
        self.columns: int = settings["columns"]
        self.cells: int = settings[f"{self.PREFIX}cells"] if "distal" in needs else 1

        rng = np.random.default_rng([seed, height])
        self._key = int(rng.integers(2**62))  # seeds the random numbers of each step
        tie_breaks = rng.permutation(self.columns) / self.columns / 1000
        field_inputs = inputs if "field" in needs else 0
        spacing = settings[f"{self.PREFIX}field_spacing"]
        field = Field.random(
            rng, field_inputs, self.columns, spacing, settings["field_low"], settings["field_high"]
        )
        self._allocate(field, tie_breaks)
        self._rest = Activity.rest(self.columns, self.cells)  # the activity before any input
        self._now: Activity | None = self._rest  # None after a step, until `now` is read

    def _allocate(self, field: Field, tie_breaks: np.ndarray) -> None:
        """Make the layer's arrays, with nothing grown. Those that it does not need are empty."""
        settings = self.settings
        all_cells = self.columns * self.cells
        distal_segments = settings["segments"] if "distal" in self.needs else 0
        proximal_segments = settings["segments"] if "proximal" in self.needs else 0
        votes_per_bit = settings["label_votes"] if "votes" in self.needs else 0
        is_lowest = self.height == 0 and "distal" in self.needs
        self.wiring = PoolerWiring(
            field=field,
            # The sizes are the sources, the owners, the segments on an owner and the synapses on a segment.
            distal=Segments.empty(all_cells, all_cells, distal_segments, settings["distal_synapses"]),
            proximal=Segments.empty(
                self.inputs, self.columns, proximal_segments, settings["proximal_synapses"]
            ),
            votes=VoteTable(
                candidates=np.zeros((self.inputs, votes_per_bit), np.uint16),
                strengths=np.zeros((self.inputs, votes_per_bit), np.uint8),
            ),
            doubt=np.zeros(all_cells if is_lowest else 0, np.float32),
            endings=np.zeros(all_cells if is_lowest and "endings" in self.needs else 0, np.float32),
            tie_breaks=tie_breaks,
        )
        self._scratch = Scratch.of(self.inputs, self.columns, self.cells)
        self._single_output = InputBatch.blank(1, all_cells)  # reused by every call that takes one step
        self._indexed_at: int | None = None  # the value of `_connected` that the reverse index was built for

    def tune(self, settings: Settings) -> None:
        """Take new settings, and rebuild the constants and the activity that the kernels are given."""
        self.settings = settings
        punishment = settings[f"{self.PREFIX}punishment"]
        # Each is a tuple of thresholds and learning rates. The third argument is what a synapse gains from a
        # source that was predicted.
        distal = plasticity(settings, "distal", settings["distal_increment"], punishment)
        proximal = plasticity(settings, "proximal", settings["stable_increment"], punishment=0)
        values = self._key, distal, proximal, *(settings[name] for name in KERNEL_SETTINGS)
        self._constants = np.array([values], CONSTANTS)
        self._connected = stored(settings["connected"])  # as a byte, from 0 to FULL
        self._live = self.now.as_live(self._predicted_cells())  # the kernels change it in place

    # Running

    def at_rest(self) -> Self:
        """Return a copy that shares the synapses and has no activity. It must not learn."""
        self._update_index()
        twin = copy(self)
        twin._now = self._rest
        twin._live = self._rest.as_live(self._rest.columns)
        return twin

    def _output_for(self, steps: int) -> InputBatch:
        """Return a buffer for the output of so many steps."""
        if steps == 1:
            return self._single_output
        return InputBatch.blank(steps, self.columns * self.cells)

    def _update_index(self) -> None:
        """Index the connected synapses by their sources, unless the index is up to date."""
        if self._indexed_at == self._connected:
            return
        for segments, sources in self._segments_and_sources():
            segments.clear_index(sources)
            kernels("primitives.pooling.kernels.reverse_index").build(segments, self._connected)
        self._indexed_at = self._connected

    def _segments_and_sources(self) -> list[tuple[Segments, int]]:
        """Return each kind of grown segment, with the number of sources that it can have."""
        return [(self.wiring.distal, self.columns * self.cells), (self.wiring.proximal, self.inputs)]

    # Looking in

    @property
    def now(self) -> Activity:
        """The activity after the latest step. It is copied from the kernels' arrays when first read."""
        if self._now is None:
            self._now = self._activity()
        return self._now

    @abstractmethod
    def _activity(self) -> Activity:
        """Return a copy of the activity that the latest step left."""

    @property
    def age(self) -> int:
        """The steps that it has taken."""
        return int(self._live.counters["moment"][0])

    def active_columns(self) -> np.ndarray:
        """Return a mask of the columns that are on. It is quicker than `now`."""
        return self._live.winners != NO_CELL

    @property
    def predicted(self) -> np.ndarray:
        """The indices of the columns that are expected next."""
        return np.unique(self._predicted_cells() // self.cells)

    def _predicted_cells(self) -> np.ndarray:
        """Return the indices of the cells that are expected next. With no segments: the active ones."""
        if "distal" not in self.needs:
            return self.now.columns
        return np.flatnonzero(self.now.depolarisation >= self.settings["predict_threshold"])

    @property
    def at_end(self) -> bool:
        """Whether the layer takes its latest input for the end of a sequence, and will start afresh."""
        columns = self.now.columns
        winners = (columns * self.cells + self.now.winners[columns]).astype(np.uint16)
        # This is true if `find_ends` is on, and the mean doubt of those cells is above `end_doubt`.
        return kernels("primitives.pooling.kernels.ends").at_end(self._constants, self.wiring.doubt, winners)

    def overlap(self, on: np.ndarray) -> np.ndarray:
        """Return each column's connected synapses from the bits `on`, on its best proximal segment."""
        self._update_index()
        bits = np.zeros(self.inputs, bool)
        bits[on] = True
        overlaps = np.zeros(self.columns, np.float32)
        if "field" in self.needs:
            UPPER_KERNELS.overlap(
                self._constants, self.wiring.field, self.wiring.proximal, self._scratch, bits, overlaps
            )
        return overlaps

    def distal_segments(self, column: int, cell: int) -> list[Segment]:
        """Return a cell's segments. Their sources are this layer's cells, `column * cells + cell`."""
        return _segments_of(self.wiring.distal, column * self.cells + cell)

    def proximal_segments(self, column: int) -> list[Segment]:
        """Return the segments by which a column receives input: those of `named_inputs`, without names."""
        return [segment for _, segment in self.named_inputs(column)]

    def named_inputs(self, column: int) -> list[tuple[str, Segment]]:
        """Return a column's segment from birth, those it has grown, and the votes for it: whichever it has.

        Each comes with its name, which is "born", "grown" or "votes".
        """
        named = []
        if "field" in self.needs:
            field = self.wiring.field
            # The input is cut into runs of `spacing` bits, and `picks` has the one that a column sees of
            # each.
            bits = np.arange(len(field.picks)) * field.spacing + field.picks[:, column]
            exists = bits < self.inputs  # the last run may be cut short
            named.append(("born", Segment(bits[exists], field.permanences[exists, column] / FULL)))
        named += [("grown", segment) for segment in _segments_of(self.wiring.proximal, column)]
        if "votes" in self.needs:
            votes = self.wiring.votes  # (inputs, slots) each of columns and of strengths
            strengths = votes.strengths.ravel()
            slots = np.flatnonzero(votes.candidates == column)
            slots = slots[strengths[slots] > 0]
            voters = slots // votes.strengths.shape[1]
            named.append(("votes", Segment(voters, strengths[slots] / FULL)))
        return named

    # State

    def state(self) -> State:
        """Return the synapses and the activity, by their saved names."""
        activity = nest("now", attributes(self.now, ACTIVITY_FIELDS))
        return self._learned_arrays() | activity | {CLEAR_KEY: False}

    def restored(self, state: State) -> Self:
        """Return a new layer like this one, in `state`. This one is unchanged, even if that is refused."""
        layer = copy(self)
        layer._restore_synapses(state)
        layer._restore_activity(state)
        layer._restore_rule(state)
        layer.tune(self.settings)
        return layer

    def _restore_synapses(self, state: State) -> None:
        """Replace each array that can learn with a copy of the saved one."""
        field = self.wiring.field
        if self.height > 0:
            field = field._replace(permanences=np.empty_like(field.permanences))
        self._allocate(field, self.wiring.tie_breaks)
        for name, array in self._learned_arrays().items():
            saved = state[name]
            if not isinstance(saved, np.ndarray) or (saved.shape, saved.dtype) != (array.shape, array.dtype):
                raise UserError(f"the saved {name} does not fit the saved parameters")
            array[...] = saved
        for segments, sources in self._segments_and_sources():
            segments.check(sources)

    def _restore_activity(self, state: State) -> None:
        """Set `now` from `state`, refusing values that would send a kernel out of bounds or overflow."""
        now = SimpleNamespace(**attributes(self._rest, ACTIVITY_FIELDS))
        restore_attributes(now, ACTIVITY_FIELDS, unnest("now", state))
        is_valid = (
            NO_CELL <= now.winners.min() <= now.winners.max() < self.cells
            and now.bursting.view(np.uint8).max() <= 1
            and self.wiring.votes.candidates.max(initial=0) < self.columns
            and now.engagement in tuple(Engagement)
            and 0 <= now.moment < 2**59
            and 0 <= now.unbroken < 2**62
            and isinstance(state[CLEAR_KEY], bool)
        )
        if not is_valid:
            raise UserError("the saved activity does not fit the saved parameters")
        self._now = Activity(**vars(now))

    @abstractmethod
    def _restore_rule(self, state: State) -> None:
        """Restore the numpy class that runs the layer from `state`."""

    def _learned_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that can learn, by their saved names, less those that are empty."""
        wiring = self.wiring
        arrays: State = {
            "candidates": wiring.votes.candidates,
            "votes": wiring.votes.strengths,
            "doubt": wiring.doubt,
            "endings": wiring.endings,
        }
        if self.height > 0:  # the lowest layer's field cannot learn, so it follows from the seed
            arrays["field"] = wiring.field.permanences
        for name, segments in (("distal", wiring.distal), ("proximal", wiring.proximal)):
            arrays |= nest(name, attributes(segments, ("sources", "permanences", "sizes")))
        return {name: array for name, array in arrays.items() if array.size}


def _segments_of(segments: Segments, owner: int) -> list[Segment]:
    """Return the segments that one cell or column has grown."""
    return [
        Segment(
            segments.sources[owner, segment, :size].astype(np.int64),
            segments.permanences[owner, segment, :size] / FULL,
        )
        for segment, size in enumerate(segments.sizes[owner])
        if size
    ]
