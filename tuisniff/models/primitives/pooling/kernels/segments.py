"""How the synapses of an HTM (hierarchical temporal memory) layer learn. numba compiles every function here.

A segment belongs to an owner, which is a cell or a column, and holds each synapse in a slot. A synapse has a
source, the cell or input bit that it comes from, and a permanence, its strength from 0 to FULL. It is
connected if that reaches `plasticity["connected"]`. In `Segments`, `sources` and `permanences` are
(owners, segments, slots), and `sizes` counts the slots in use.

`states` has OFF, ON or STABLE (on, and predicted) for each source. `plasticity` is a record of thresholds
and of changes to permanences. The reverse index lists the segments that each source is connected to. Whenever
a synapse of `Segments` becomes connected, or ceases to be, it is linked into that index or unlinked from it.
"""

import numpy as np

from tuisniff.models.primitives.intrinsics import prefetch
from tuisniff.models.primitives.pooling.kernels import subroutine
from tuisniff.models.primitives.pooling.kernels.reverse_index import link, unlink
from tuisniff.models.primitives.pooling.synapses import FULL, OFF, STABLE, Field, Segments

PREFETCH_RUNS = 8  # how far ahead a field's permanences are fetched


@subroutine
def adapt_field(field: Field, plasticity: np.void, columns: np.ndarray, states: np.ndarray) -> None:
    """Strengthen the active synapses that the listed `columns` were born with, and weaken the rest.

    Those synapses are the `field`. The input is cut into runs of `spacing` bits, and of each run a column
    sees only the bit `picks[run, column]`, with the strength `permanences[run, column]`.
    """
    if not len(columns):
        return
    picks = field.picks
    permanences = field.permanences
    for run in range(len(picks)):
        first_bit = run * field.spacing
        end_bit = first_bit + field.spacing
        all_off = end_bit <= len(states)  # a last run that is cut short takes the slow way
        if all_off:
            for bit in range(first_bit, end_bit):
                all_off &= states[np.uint64(bit)] == OFF
        for column in columns:
            prefetch(permanences, (run + PREFETCH_RUNS) * picks.shape[1] + column)
            # Reading a pick is slow, and if all bits of the run are off then any of them will do.
            bit = first_bit if all_off else first_bit + picks[run, column]
            permanence = permanences[run, column]
            if bit < len(states) and (permanence or not all_off):
                permanences[run, column] = adapted(permanence, states[np.uint64(bit)], plasticity)


@subroutine
def learn(
    segments: Segments,
    plasticity: np.void,
    owners: np.ndarray,
    states: np.ndarray,
    pool: np.ndarray,
    key: int,
    drawn: np.ndarray,
) -> None:
    """Teach `states` to each of the listed `owners`.

    If one of its segments has enough active synapses, it is adapted, and the best match is topped up with
    new ones. If not, a new segment is grown. New synapses come from the sources that `pool` lists, chosen by
    the random `key`. `drawn` is scratch.
    """
    prefetch_owners(segments, owners)
    for owner in owners:
        best_match, matching, best_connected, connected = best_segments(segments, plasticity, owner, states)
        is_recognised = connected >= plasticity["new_synapses"]
        needs_new_segment = not is_recognised and matching < plasticity["match_threshold"]

        wanted = plasticity["new_synapses"]
        if not needs_new_segment:
            wanted -= matching
        count = draw_sources(pool, wanted, key, owner, drawn)

        if needs_new_segment:
            if count < plasticity["match_threshold"]:
                continue  # so small a segment could never match
            growing = free_segment(segments, plasticity, owner)
        else:
            adapt(segments, plasticity, owner, best_connected if is_recognised else best_match, states)
            growing = best_match
        if count:
            grow(segments, plasticity, owner, growing, drawn[:count])


@subroutine
def best_segments(
    segments: Segments, plasticity: np.void, owner: int, states: np.ndarray
) -> tuple[int, int, int, int]:
    """Return the segment with the most active synapses and their count, then the same for connected ones."""
    best_match = 0
    most_active = 0
    best_connected = 0
    most_connected = 0
    for segment in range(segments.sizes.shape[1]):
        active = 0
        connected = 0
        for slot in range(segments.sizes[owner, segment]):
            is_on = states[segments.sources[owner, segment, slot]] != OFF
            active += is_on
            connected += is_on & (segments.permanences[owner, segment, slot] >= plasticity["connected"])
        if active > most_active:
            best_match = segment
            most_active = active
        if connected > most_connected:
            best_connected = segment
            most_connected = connected
    return best_match, most_active, best_connected, most_connected


@subroutine
def draw_sources(pool: np.ndarray, draws: int, key: int, owner: int, drawn: np.ndarray) -> int:
    """Draw from `pool` with replacement, list the distinct results in `drawn`, and return their number."""
    if not len(pool):
        return 0
    count = 0
    for turn in range(draws):
        source = pool[np.uint32(random_bits(key, owner, turn)) % np.uint32(len(pool))]
        is_repeat = False
        for earlier in range(count):
            is_repeat |= drawn[earlier] == source
        drawn[count] = source
        count += not is_repeat
    return count


@subroutine
def punish(
    segments: Segments, plasticity: np.void, predicted: np.ndarray, active: np.ndarray, states: np.ndarray
) -> None:
    """Weaken the synapses through which `states` predicted cells that did not fire.

    `predicted` is a list of cells, and `active` has a byte for each cell.
    """
    sources = segments.sources
    permanences = segments.permanences
    sizes = segments.sizes
    connected = plasticity["connected"]
    punishment = plasticity["punishment"]
    prefetch_owners(segments, predicted)
    for owner in predicted:
        if active[owner]:
            continue
        for segment in range(sizes.shape[1]):
            count = 0
            for slot in range(sizes[owner, segment]):
                is_on = states[sources[owner, segment, slot]] != OFF
                count += is_on & (permanences[owner, segment, slot] >= connected)
            if count < plasticity["predict_threshold"]:
                continue
            for slot in range(sizes[owner, segment]):
                source = sources[owner, segment, slot]
                permanence = permanences[owner, segment, slot]
                if states[source] != OFF and permanence >= connected:
                    weaker = permanence - punishment if permanence > punishment else 0
                    permanences[owner, segment, slot] = weaker
                    if weaker < connected:
                        unlink(segments.reverse_index, source, owner * sizes.shape[1] + segment)


@subroutine
def prefetch_owners(segments: Segments, owners: np.ndarray) -> None:
    """Start loading the first synapses of all `owners` into the cache, rather than wait for each in turn."""
    _, per_owner, capacity = segments.sources.shape
    for owner in owners:
        first_segment = owner * per_owner
        prefetch(segments.sizes, first_segment)
        prefetch(segments.permanences, first_segment * capacity)
        prefetch(segments.sources, first_segment * capacity)
        prefetch(segments.sources, (first_segment + 1) * capacity)


@subroutine
def adapted(permanence: int, state: int, plasticity: np.void) -> int:
    """Return a permanence after one step of learning, in which its source had this `state`."""
    increment = plasticity["stable_increment"] if state == STABLE else plasticity["increment"]
    change = -plasticity["decrement"] if state == OFF else increment
    changed = permanence + change
    if changed < 0:
        return 0
    if changed > FULL:
        return FULL
    return changed


@subroutine
def adapt(segments: Segments, plasticity: np.void, owner: int, segment: int, states: np.ndarray) -> None:
    """Strengthen a segment's active synapses and weaken the rest. One that is weakened at 0 is dropped."""
    sources = segments.sources[owner, segment]
    permanences = segments.permanences[owner, segment]
    flat_segment = owner * segments.sizes.shape[1] + segment
    kept = 0
    for slot in range(segments.sizes[owner, segment]):
        source = sources[slot]
        old = permanences[slot]
        if not old and states[source] == OFF:
            continue
        new = adapted(old, states[source], plasticity)
        permanences[slot] = 0
        sources[kept] = source
        permanences[kept] = new
        kept += 1
        if old < plasticity["connected"] <= new:
            link(segments.reverse_index, source, flat_segment)
        elif new < plasticity["connected"] <= old:
            unlink(segments.reverse_index, source, flat_segment)
    segments.sizes[owner, segment] = kept


@subroutine
def free_segment(segments: Segments, plasticity: np.void, owner: int) -> int:
    """Return an unused segment. If `owner` has none, empty the one with the fewest connected synapses."""
    sources = segments.sources[owner]
    permanences = segments.permanences[owner]
    sizes = segments.sizes[owner]
    weakest = 0
    fewest = 256  # more than a segment has
    for segment in range(len(sizes)):
        if not sizes[segment]:
            return segment
        count = 0
        for slot in range(sizes[segment]):
            count += permanences[segment, slot] >= plasticity["connected"]
        if count < fewest:
            weakest = segment
            fewest = count
    for slot in range(sizes[weakest]):
        if permanences[weakest, slot] >= plasticity["connected"]:
            unlink(segments.reverse_index, sources[weakest, slot], owner * len(sizes) + weakest)
        sources[weakest, slot] = 0
        permanences[weakest, slot] = 0
    sizes[weakest] = 0
    return weakest


@subroutine
def grow(segments: Segments, plasticity: np.void, owner: int, segment: int, new_sources: np.ndarray) -> None:
    """Add a synapse from each of `new_sources` that has none. On a full segment it replaces a weaker one."""
    sources = segments.sources[owner, segment]
    permanences = segments.permanences[owner, segment]
    size = int(np.int64(segments.sizes[owner, segment]))
    flat_segment = owner * segments.sizes.shape[1] + segment
    for source in new_sources:
        has_synapse = False
        for slot in range(size):
            has_synapse |= sources[slot] == source
        if has_synapse:
            continue
        if size < len(sources):
            new_slot = size
            size += 1
        else:
            new_slot = 0
            for slot in range(size):
                if permanences[slot] < permanences[new_slot]:
                    new_slot = slot
            if permanences[new_slot] >= plasticity["initial"]:
                continue
            if permanences[new_slot] >= plasticity["connected"]:
                unlink(segments.reverse_index, sources[new_slot], flat_segment)
        sources[new_slot] = source
        permanences[new_slot] = plasticity["initial"]
        if plasticity["initial"] >= plasticity["connected"]:
            link(segments.reverse_index, source, flat_segment)
    segments.sizes[owner, segment] = size


@subroutine
def random_bits(key: int, owner: int, turn: int) -> np.int64:
    """Return 32 random bits that depend on the arguments alone: a splitmix64 hash."""
    z = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30)) ^ np.uint64(owner * 256 + turn)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(32))
