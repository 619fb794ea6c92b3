"""One layer of columns and cells: its arrays, and ways to look into them. The kernels take its steps."""

from collections.abc import Callable
from copy import copy
from dataclasses import fields
from functools import lru_cache
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, attributes, frozen, nest, restore_attributes, unnest
from tuisniff.models.learner import kernels
from tuisniff.models.pooler.activity import NOBODY, Activity, Engagement, Feed, Live, Room
from tuisniff.models.pooler.parameters import GROWTH, LOWEST, PARAMETERS, RULES
from tuisniff.models.pooler.synapses import FULL, PLASTICITY, Field, Segments, Votes, Wiring, plasticity

_ACTIVITY = tuple(field.name for field in fields(Activity))
_NUMERIC = {
    p.name: np.float64 if isinstance(p.default, float) else np.int64 for p in PARAMETERS if not p.choices
}
# The settings as the kernels read them.
_CONSTANTS = np.dtype(
    [
        ("rule", np.int64),
        ("key", np.int64),
        ("distal", PLASTICITY),
        ("proximal", PLASTICITY),
        *_NUMERIC.items(),
    ]
)
_NO_CHANCE = np.empty((0, 0))


class Segment(NamedTuple):
    """One segment, as the inspector shows it."""

    sources: np.ndarray
    permanences: np.ndarray  # from 0 to 1


class Layer:
    """`rule` is "" for the lowest layer."""

    _run: Callable[..., None] | None = None

    def __init__(self, inputs: int, rule: str, settings: Settings, seed: list[int]) -> None:
        self.inputs, self.columns, self.rule, self.settings = inputs, settings["columns"], rule, settings
        self.cells: int = 1 if rule == "forks" else settings["upper_cells" if rule else "cells"]
        chance = np.random.default_rng(seed)
        self._key = int(chance.integers(2**62))
        tie_breaks = chance.permutation(self.columns) / self.columns / 1000
        spacing = settings["upper_field_spacing" if rule else "field_spacing"]
        seen, low, high = 0 if rule == "forks" else inputs, settings["field_low"], settings["field_high"]
        self._wire(Field.born(chance, seen, self.columns, spacing, low, high), tie_breaks)
        self._rest = Activity.rest(self.columns, self.cells)
        self._now: Activity | None = self._rest
        self.tune(settings)

    def __getstate__(self) -> State:
        return vars(self) | {"_run": None}

    def __setstate__(self, held: State) -> None:
        vars(self).update(held if "wiring" in held else vars(_from_loose_arrays(held)))

    def _wire(self, field: Field, tie_breaks: np.ndarray) -> None:
        """Start with nothing grown."""
        settings, cells, votes = self.settings, self.columns * self.cells, self.rule == "forks"
        grown = settings["segments"] if GROWTH[0] in RULES.get(self.rule, ()) else 0
        ballots = self.inputs, settings["label_votes"] if votes else 0
        self.wiring = Wiring(
            field,
            Segments.empty(cells, cells, 0 if votes else settings["segments"], settings["distal_synapses"]),
            Segments.empty(self.inputs, self.columns, grown, settings["proximal_synapses"]),
            Votes(np.zeros(ballots, np.uint16), np.zeros(ballots, np.uint8)),
            np.zeros(0 if self.rule else cells, np.float32),
            np.zeros(cells if not self.rule and settings["rule"] == "forks" else 0, np.float32),
            tie_breaks,
        )
        self._room = Room.of(self.inputs, self.columns, self.cells)
        self._one_in, self._one_out = Feed.blank(1, self.inputs), Feed.blank(1, cells)  # for single steps
        self._chained: int | None = None  # the permanence from which the chains count a synapse as connected

    def tune(self, settings: Settings) -> None:
        self.settings = settings
        punishment = settings["upper_punishment" if self.rule else "punishment"]
        distal = plasticity(settings, "distal", settings["distal_increment"], punishment)
        proximal = plasticity(settings, "proximal", settings["stable_increment"], punishment=0)
        number = list(RULES).index(self.rule) if self.rule else LOWEST
        values = number, self._key, distal, proximal, *(settings[name] for name in _NUMERIC)
        self._constants, self._connected = np.array([values], _CONSTANTS), distal[0]
        self._live = Live.of(self.now, self._predicted_cells())

    # Running

    def sense(self, batch: np.ndarray) -> Feed:
        """What the lowest layer receives, from (steps, inputs) booleans. It lasts until the next call."""
        feed = self._one_in if len(batch) == 1 else Feed.blank(*batch.shape)
        kernels("pooler.kernels.step").sense(batch, feed)
        return feed

    def run(self, feed: Feed, learning: bool, kinds: np.ndarray, live: Live | None = None) -> Feed:
        """Take the steps of `feed`, on `live` if that is given, and return what the layer above receives.

        That lasts until the next call. `kinds` is blank and contiguous, and gets each step's `Column`s.
        """
        if self._chained != self._connected:
            self._chain()
        now = live or self._live
        output = self._one_out if len(kinds) == 1 else Feed.blank(len(kinds), self.columns * self.cells)
        chance = self._chance(now, len(kinds), learning)
        arguments = self._constants, self.wiring, now, self._room, feed, chance, bool(learning), output, kinds
        try:
            if self._run is None:
                kernels("pooler.kernels.step").run(*arguments)
                self._run = kernels("pooler.kernels").unchecked(kernels("pooler.kernels.step").run)
            else:
                self._run(*arguments)
        finally:
            if live is None:
                self._now = None
        return output

    def at_rest(self) -> Live:
        return Live.of(self._rest, self._rest.columns)

    def _chance(self, now: Live, steps: int, learning: bool) -> np.ndarray:
        """For each step, the noise of `hold` or a new label for `forks`, from the seed and the moment."""
        if not steps or not (self.rule == "hold" or (self.rule == "forks" and learning)):
            return _NO_CHANCE
        first = self._key + 4 * int(now.numbers["moment"][0]) + 3
        keys, size = range(first, first + 4 * steps, 4), self.settings["active_columns"]
        if self.rule == "hold":
            draw = _noise.__wrapped__ if now is self._live else _noise
            return np.array([draw(key, self.columns) for key in keys])
        labels = [np.random.default_rng(key).choice(self.columns, size, replace=False) for key in keys]
        return np.sort(np.array(labels, float))

    def _chain(self) -> None:
        for segments, sources in self._grown():
            segments.unchain(sources)
            kernels("pooler.kernels.chains").chain(segments, self._connected)
        self._chained = self._connected

    def _grown(self) -> list[tuple[Segments, int]]:
        """Each kind of segment, and how many sources it can have."""
        return [(self.wiring.distal, self.columns * self.cells), (self.wiring.proximal, self.inputs)]

    # Looking in

    @property
    def now(self) -> Activity:
        if self._now is None:
            self._now = self._live.activity(None if self.rule else self._rest.pooling)
        return self._now

    @property
    def predicted(self) -> np.ndarray:
        """The indices of the columns that are expected next."""
        return np.unique(self._predicted_cells() // self.cells)

    def _predicted_cells(self) -> np.ndarray:
        """A layer without segments expects no change."""
        if self.rule == "forks":
            return self.now.columns
        return np.flatnonzero(self.now.depolarisation >= self.settings["predict_threshold"])

    @property
    def at_end(self) -> bool:
        """Whether the layer takes its latest input for the end of a sequence, and will start afresh."""
        cells = (self.now.columns * self.cells + self.now.winners[self.now.columns]).astype(np.uint16)
        return kernels("pooler.kernels.lowest").at_end(self._constants, self.wiring.doubt, cells)

    def overlap(self, on: np.ndarray) -> np.ndarray:
        """For each column, the most connected synapses from `on` that one of its proximal segments has."""
        if self._chained != self._connected:
            self._chain()
        found, bits = np.zeros(self.columns, np.float32), np.arange(self.inputs, dtype=np.uint16)[on]
        if self.rule != "forks":
            parts = self._constants, self.wiring.field, self.wiring.proximal, self._room
            kernels("pooler.kernels.step").overlaps(*parts, bits, found)
        return found

    def distal_segments(self, column: int, cell: int) -> list[Segment]:
        """A cell's segments. Their sources are cells of this layer, numbered `column * cells + cell`."""
        return _segments_of(self.wiring.distal, column * self.cells + cell)

    def proximal_segments(self, column: int) -> list[Segment]:
        """A column's birth segment (under `forks`, the votes for it), then those that it has grown."""
        field, (candidates, strengths) = self.wiring.field, self.wiring.votes
        if strengths.size:
            places = np.flatnonzero(candidates == column)
            places = places[strengths.ravel()[places] > 0]
            return [Segment(places // strengths.shape[1], strengths.ravel()[places] / FULL)]
        bits = np.arange(len(field.picks)) * field.spacing + field.picks[:, column]
        real = bits < self.inputs
        born = Segment(bits[real], field.permanences[real, column] / FULL)
        return [born, *_segments_of(self.wiring.proximal, column)]

    # State

    def state(self) -> State:
        return self._synapses() | nest("now", attributes(self.now, _ACTIVITY))

    def restored(self, state: State) -> "Layer":
        """A layer like this one, in `state`."""
        layer, field = copy(self), self.wiring.field
        if self.rule:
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
        ):
            raise UserError("the saved activity does not fit the saved parameters")
        layer._now = Activity(**vars(now))
        layer.tune(self.settings)
        return layer

    def _synapses(self) -> dict[str, np.ndarray]:
        """The arrays that can learn. The lowest layer's field cannot, so it follows from the seed."""
        field, distal, proximal, votes, doubt, endings, _ = self.wiring
        arrays: State = {"candidates": votes.candidates, "votes": votes.strengths, "doubt": doubt}
        arrays["endings"] = endings
        if self.rule:
            arrays["field"] = field.permanences
        for name, segments in (("distal", distal), ("proximal", proximal)):
            arrays |= nest(name, attributes(segments, ("sources", "permanences", "sizes")))
        return {name: array for name, array in arrays.items() if array.size}


def _from_loose_arrays(held: State) -> Layer:
    """The layer that 0.2.0 pickled."""
    layer = Layer(held["inputs"], held["rule"], held["settings"], [0])
    layer._key = held["_key"]
    layer._wire(held["field"], held["_tie_breaks"])
    state = held | {"field": held["field"].permanences} | nest("now", vars(held["now"]))
    for name in "distal", "proximal":
        state |= nest(name, held[name]._asdict())
    return layer.restored(state)


@lru_cache(256)  # every rehearsal begins at the same moment
def _noise(key: int, columns: int) -> np.ndarray:
    return frozen(np.random.default_rng(key).random(columns))


def _segments_of(segments: Segments, owner: int) -> list[Segment]:
    return [
        Segment(
            segments.sources[owner, segment, :size].astype(np.int64),
            segments.permanences[owner, segment, :size] / FULL,
        )
        for segment, size in enumerate(segments.sizes[owner])
        if size
    ]
