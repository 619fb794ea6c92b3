"""What every layer of columns and cells has: its arrays, and ways to look into them and to save them."""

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
from tuisniff.models.primitives.pooling.buffers import (
    CONSTANTS,
    NOBODY,
    SETTINGS,
    Engagement,
    FeedBuffers,
    Scratch,
)
from tuisniff.models.primitives.pooling.compiled import UPPER
from tuisniff.models.primitives.pooling.synapses import FULL, Field, Segments, Votes, Wiring, plasticity

_ACTIVITY = tuple(field.name for field in fields(Activity))
CLEAR = "now.clear"  # every layer's state has this switch, though only `forks` sets it


class Segment(NamedTuple):
    """One segment, as the inspector shows it."""

    sources: np.ndarray
    permanences: np.ndarray  # from 0 to 1


class PoolerLayer(ABC):
    """`needs` names the arrays that it has. The others are empty."""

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

        chance = np.random.default_rng([seed, height])
        self._key = int(chance.integers(2**62))
        tie_breaks = chance.permutation(self.columns) / self.columns / 1000
        seen = inputs if "field" in needs else 0
        spacing = settings[f"{self.PREFIX}field_spacing"]
        field = Field.born(chance, seen, self.columns, spacing, settings["field_low"], settings["field_high"])
        self._wire(field, tie_breaks)
        self._rest = Activity.rest(self.columns, self.cells)
        self._now: Activity | None = self._rest

    def _wire(self, field: Field, tie_breaks: np.ndarray) -> None:
        """Start with nothing grown."""
        settings = self.settings
        cells = self.columns * self.cells

        def needed(need: str, size: int) -> int:
            return size if need in self.needs else 0

        distal = needed("distal", settings["segments"])
        proximal = needed("proximal", settings["segments"])
        ballots = self.inputs, needed("votes", settings["label_votes"])
        self.wiring = Wiring(
            field,
            Segments.empty(cells, cells, distal, settings["distal_synapses"]),
            Segments.empty(self.inputs, self.columns, proximal, settings["proximal_synapses"]),
            Votes(np.zeros(ballots, np.uint16), np.zeros(ballots, np.uint8)),
            np.zeros(0 if self.height else cells, np.float32),
            np.zeros(0 if self.height else needed("endings", cells), np.float32),
            tie_breaks,
        )
        self._scratch = Scratch.of(self.inputs, self.columns, self.cells)
        self._one_output = FeedBuffers.blank(1, cells)  # for single steps
        self._chained: int | None = None  # the permanence from which the chains count a synapse as connected

    def tune(self, settings: Settings) -> None:
        self.settings = settings
        punishment = settings[f"{self.PREFIX}punishment"]
        distal = plasticity(settings, "distal", settings["distal_increment"], punishment)
        proximal = plasticity(settings, "proximal", settings["stable_increment"], punishment=0)
        values = self._key, distal, proximal, *(settings[name] for name in SETTINGS)
        self._constants = np.array([values], CONSTANTS)
        self._connected = distal[0]
        self._live = self.now.as_live(self._predicted_cells())

    # Running

    @abstractmethod
    def run(self, feed: FeedBuffers, learning: bool, kinds: np.ndarray) -> FeedBuffers:
        """Take the steps of `feed`, and return what the layer above receives.

        That lasts until the next call. `kinds` is blank and contiguous, and gets each step's `Column`s.
        """

    def at_rest(self) -> Self:
        """A twin with the same synapses and no activity. It must not learn."""
        self._chain()
        twin = copy(self)
        twin._now = self._rest
        twin._live = self._rest.as_live(self._rest.columns)
        return twin

    def _output_for(self, steps: int) -> FeedBuffers:
        return self._one_output if steps == 1 else FeedBuffers.blank(steps, self.columns * self.cells)

    def _chain(self) -> None:
        """Index the connected synapses by their sources, unless that is done."""
        if self._chained == self._connected:
            return
        for segments, sources in self._grown():
            segments.unchain(sources)
            kernels("primitives.pooling.kernels.chains").chain(segments, self._connected)
        self._chained = self._connected

    def _grown(self) -> list[tuple[Segments, int]]:
        """Each kind of segment, and how many sources it can have."""
        return [(self.wiring.distal, self.columns * self.cells), (self.wiring.proximal, self.inputs)]

    # Looking in

    @property
    def now(self) -> Activity:
        if self._now is None:
            self._now = self._activity()
        return self._now

    @abstractmethod
    def _activity(self) -> Activity:
        """A copy of what the latest step left."""

    @property
    def predicted(self) -> np.ndarray:
        """The indices of the columns that are expected next."""
        return np.unique(self._predicted_cells() // self.cells)

    def _predicted_cells(self) -> np.ndarray:
        """A layer without segments expects no change."""
        if "distal" not in self.needs:
            return self.now.columns
        return np.flatnonzero(self.now.depolarisation >= self.settings["predict_threshold"])

    @property
    def at_end(self) -> bool:
        """Whether the layer takes its latest input for the end of a sequence, and will start afresh."""
        cells = (self.now.columns * self.cells + self.now.winners[self.now.columns]).astype(np.uint16)
        return kernels("primitives.pooling.kernels.ends").at_end(self._constants, self.wiring.doubt, cells)

    def overlap(self, on: np.ndarray) -> np.ndarray:
        """For each column, the most connected synapses from `on` that one of its proximal segments has."""
        self._chain()
        bits = np.zeros(self.inputs, bool)
        bits[on] = True
        found = np.zeros(self.columns, np.float32)
        if "field" in self.needs:
            UPPER.overlap(
                self._constants, self.wiring.field, self.wiring.proximal, self._scratch, bits, found
            )
        return found

    def distal_segments(self, column: int, cell: int) -> list[Segment]:
        """A cell's segments. Their sources are cells of this layer, numbered `column * cells + cell`."""
        return _segments_of(self.wiring.distal, column * self.cells + cell)

    def proximal_segments(self, column: int) -> list[Segment]:
        """A column's birth segment, those that it has grown, and the votes for it: whichever it has."""
        return [segment for _, segment in self.named_inputs(column)]

    def named_inputs(self, column: int) -> list[tuple[str, Segment]]:
        """The same, each called "born", "grown" or "votes"."""
        named = []
        if "field" in self.needs:
            field = self.wiring.field
            bits = np.arange(len(field.picks)) * field.spacing + field.picks[:, column]
            real = bits < self.inputs
            named.append(("born", Segment(bits[real], field.permanences[real, column] / FULL)))
        named += [("grown", segment) for segment in _segments_of(self.wiring.proximal, column)]
        if "votes" in self.needs:
            candidates, strengths = self.wiring.votes
            places = np.flatnonzero(candidates == column)
            places = places[strengths.ravel()[places] > 0]
            named.append(("votes", Segment(places // strengths.shape[1], strengths.ravel()[places] / FULL)))
        return named

    # State

    def state(self) -> State:
        return self._synapses() | nest("now", attributes(self.now, _ACTIVITY)) | {CLEAR: False}

    def restored(self, state: State) -> Self:
        """A layer like this one, in `state`."""
        layer = copy(self)
        field = self.wiring.field
        if self.height:
            field = field._replace(permanences=np.empty_like(field.permanences))
        layer._wire(field, self.wiring.tie_breaks)
        for name, array in layer._synapses().items():
            saved = state[name]
            if not isinstance(saved, np.ndarray) or (saved.shape, saved.dtype) != (array.shape, array.dtype):
                raise UserError(f"the saved {name} does not fit the saved parameters")
            array[...] = saved
        for segments, sources in layer._grown():
            segments.check(sources)
        now = SimpleNamespace(**attributes(self._rest, _ACTIVITY))
        restore_attributes(now, _ACTIVITY, unnest("now", state))
        if not (
            NOBODY <= now.winners.min() <= now.winners.max() < self.cells
            and now.bursting.view(np.uint8).max() <= 1
            and layer.wiring.votes.candidates.max(initial=0) < self.columns
            and now.engagement in tuple(Engagement)
            and 0 <= now.moment < 2**59
            and 0 <= now.unbroken < 2**62
            and isinstance(state[CLEAR], bool)
        ):
            raise UserError("the saved activity does not fit the saved parameters")
        layer._now = Activity(**vars(now))
        layer._restore_rule(state)
        layer.tune(self.settings)
        return layer

    def _restore_rule(self, state: State) -> None:  # noqa: B027
        """Give a copy of a layer a rule of its own, in `state`, if it has one."""

    def _synapses(self) -> dict[str, np.ndarray]:
        """The arrays that can learn. The lowest layer's field cannot, so it follows from the seed."""
        field, distal, proximal, votes, doubt, endings, _ = self.wiring
        arrays: State = {"candidates": votes.candidates, "votes": votes.strengths, "doubt": doubt}
        arrays["endings"] = endings
        if self.height:
            arrays["field"] = field.permanences
        for name, segments in (("distal", distal), ("proximal", proximal)):
            arrays |= nest(name, attributes(segments, ("sources", "permanences", "sizes")))
        return {name: array for name, array in arrays.items() if array.size}


def _segments_of(segments: Segments, owner: int) -> list[Segment]:
    return [
        Segment(
            segments.sources[owner, segment, :size].astype(np.int64),
            segments.permanences[owner, segment, :size] / FULL,
        )
        for segment, size in enumerate(segments.sizes[owner])
        if size
    ]
