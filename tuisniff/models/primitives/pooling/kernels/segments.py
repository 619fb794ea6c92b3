"""How synapses learn. `states` holds OFF, ON or STABLE for each source, and `rule` is a `PLASTICITY`."""

import numpy as np

from tuisniff.models.primitives.pooling.kernels import part, prefetch
from tuisniff.models.primitives.pooling.kernels.chains import link, unlink
from tuisniff.models.primitives.pooling.synapses import FULL, OFF, STABLE, Field, Segments

AHEAD = 8  # runs of a field


@part
def adapt_field(field: Field, rule: np.void, columns: np.ndarray, states: np.ndarray) -> None:
    picks, permanences, spacing = field
    for run in range(len(picks) if len(columns) else 0):
        first = run * spacing
        quiet = (run + 1) * spacing <= len(states)
        for bit in range(first, first + spacing if quiet else 0):
            quiet &= states[np.uint64(bit)] == OFF
        for column in columns:  # each is a wait for memory, so a quiet run's picks are not even read
            prefetch(permanences, (run + AHEAD) * picks.shape[1] + column)
            bit = first if quiet else first + picks[run, column]
            permanence = permanences[run, column]
            if bit < len(states) and (permanence or not quiet):
                permanences[run, column] = adapted(permanence, states[np.uint64(bit)], rule)


@part
def learn(
    segments: Segments,
    rule: np.void,
    owners: np.ndarray,
    states: np.ndarray,
    pool: np.ndarray,
    key: int,
    drawn: np.ndarray,
) -> None:
    """Each owner adapts the segment that fits `states` best. If none fits well, it grows from `pool`."""
    sources = segments.sources
    permanences = segments.permanences
    sizes = segments.sizes
    fetch(segments, owners)
    for owner in owners:
        best = likeliest = most = matching = 0
        for segment in range(sizes.shape[1]):
            potential = connected = 0
            for slot in range(sizes[owner, segment]):
                is_on = states[sources[owner, segment, slot]] != OFF
                potential += is_on
                connected += is_on & (permanences[owner, segment, slot] >= rule["connected"])
            if potential > matching:
                likeliest = segment
                matching = potential
            if connected > most:
                best = segment
                most = connected

        fits = most >= rule["new_synapses"]
        is_new = not fits and matching < rule["match_threshold"]
        distinct = 0
        for turn in range(rule["new_synapses"] - (0 if is_new else matching) if len(pool) else 0):
            drawn[distinct] = pool[np.uint32(draw(key, owner, turn)) % np.uint32(len(pool))]
            repeated = False
            for earlier in range(distinct):
                repeated |= drawn[earlier] == drawn[distinct]
            distinct += not repeated

        if not is_new:
            adapt(segments, rule, owner, best if fits else likeliest, states)
        elif distinct >= rule["match_threshold"]:
            likeliest = vacate(segments, rule, owner)
        else:
            continue
        if distinct:
            grow(segments, rule, owner, likeliest, drawn[:distinct])


@part
def punish(
    segments: Segments, rule: np.void, predicted: np.ndarray, active: np.ndarray, states: np.ndarray
) -> None:
    """Weaken the synapses through which `states` predicted cells that are not `active`."""
    sources = segments.sources
    permanences = segments.permanences
    sizes = segments.sizes
    fetch(segments, predicted)
    for owner in predicted:
        for segment in range(0 if active[owner] else sizes.shape[1]):
            count = 0
            for slot in range(sizes[owner, segment]):
                is_on = states[sources[owner, segment, slot]] != OFF
                count += is_on & (permanences[owner, segment, slot] >= rule["connected"])
            for slot in range(sizes[owner, segment] if count >= rule["predict_threshold"] else 0):
                source = sources[owner, segment, slot]
                permanence = permanences[owner, segment, slot]
                if states[source] != OFF and permanence >= rule["connected"]:
                    weaker = permanence - rule["punishment"] if permanence > rule["punishment"] else 0
                    permanences[owner, segment, slot] = weaker
                    if weaker < rule["connected"]:
                        unlink(segments.chains, source, owner * sizes.shape[1] + segment)


@part
def fetch(segments: Segments, owners: np.ndarray) -> None:
    """Send for the first synapses of all `owners` at once, rather than wait for each in turn."""
    _, per_owner, width = segments.sources.shape
    for owner in owners:
        prefetch(segments.sizes, owner * per_owner)
        prefetch(segments.permanences, owner * per_owner * width)
        prefetch(segments.sources, owner * per_owner * width)
        prefetch(segments.sources, (owner * per_owner + 1) * width)


@part
def adapted(permanence: int, state: int, rule: np.void) -> int:
    gain = rule["stable_increment"] if state == STABLE else rule["increment"]
    changed = permanence + (-rule["decrement"] if state == OFF else gain)
    return 0 if changed < 0 else FULL if changed > FULL else changed


@part
def adapt(segments: Segments, rule: np.void, owner: int, segment: int, states: np.ndarray) -> None:
    """Strengthen active synapses and weaken the rest. One that is weakened at 0 is dropped."""
    sources = segments.sources[owner, segment]
    permanences = segments.permanences[owner, segment]
    kept = 0
    number = owner * segments.sizes.shape[1] + segment
    for slot in range(segments.sizes[owner, segment]):
        source = sources[slot]
        old = permanences[slot]
        if not old and states[source] == OFF:
            continue
        new = adapted(old, states[source], rule)
        permanences[slot] = 0
        sources[kept] = source
        permanences[kept] = new
        kept += 1
        if old < rule["connected"] <= new:
            link(segments.chains, source, number)
        elif new < rule["connected"] <= old:
            unlink(segments.chains, source, number)
    segments.sizes[owner, segment] = kept


@part
def vacate(segments: Segments, rule: np.void, owner: int) -> int:
    """An unused segment, or else the one with the fewest connected synapses, emptied."""
    sources = segments.sources[owner]
    permanences = segments.permanences[owner]
    sizes = segments.sizes[owner]
    weakest = 0
    fewest = 256
    for segment in range(len(sizes)):
        if not sizes[segment]:
            return segment
        count = 0
        for slot in range(sizes[segment]):
            count += permanences[segment, slot] >= rule["connected"]
        if count < fewest:
            weakest = segment
            fewest = count
    for slot in range(sizes[weakest]):
        if permanences[weakest, slot] >= rule["connected"]:
            unlink(segments.chains, sources[weakest, slot], owner * len(sizes) + weakest)
        sources[weakest, slot] = permanences[weakest, slot] = 0
    sizes[weakest] = 0
    return weakest


@part
def grow(segments: Segments, rule: np.void, owner: int, segment: int, drawn: np.ndarray) -> None:
    """Add a synapse from each of `drawn` that has none. On a full segment it replaces a weaker one."""
    sources = segments.sources[owner, segment]
    permanences = segments.permanences[owner, segment]
    size = int(np.int64(segments.sizes[owner, segment]))
    number = owner * segments.sizes.shape[1] + segment
    for source in drawn:
        known = False
        place = size
        for slot in range(size):
            known |= sources[slot] == source
        if known:
            continue
        if size < len(sources):
            size += 1
        else:
            place = 0
            for slot in range(size):
                place = slot if permanences[slot] < permanences[place] else place
            if permanences[place] >= rule["initial"]:
                continue
            if permanences[place] >= rule["connected"]:
                unlink(segments.chains, sources[place], number)
        sources[place] = source
        permanences[place] = rule["initial"]
        if rule["initial"] >= rule["connected"]:
            link(segments.chains, source, number)
    segments.sizes[owner, segment] = size


@part
def draw(key: int, owner: int, turn: int) -> np.int64:
    """32 random bits that depend on the arguments alone: a splitmix64 hash."""
    z = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30)) ^ np.uint64(owner * 256 + turn)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(32))
