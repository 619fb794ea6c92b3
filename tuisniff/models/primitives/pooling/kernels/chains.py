"""The index from each source to the segments that it is connected to. `Segments` describes its rows."""

import numpy as np

from tuisniff.models.primitives.pooling.kernels import kernel, part
from tuisniff.models.primitives.pooling.synapses import COUNT, FIRST, NEXT, ROW, Segments


@kernel
def chain(segments: Segments, connected: int) -> None:
    """Fill empty chains from the permanences."""
    owners, per_owner = segments.sizes.shape
    for owner in range(owners):
        for segment in range(per_owner):
            for slot in range(segments.sizes[owner, segment]):
                if segments.permanences[owner, segment, slot] >= connected:
                    link(segments.chains, segments.sources[owner, segment, slot], owner * per_owner + segment)


@part
def link(chains: np.ndarray, source: int, segment: int) -> None:
    head = source + 1
    if FIRST + chains[head, COUNT] == ROW:
        spare = chains[0, NEXT]
        if spare:
            chains[0, NEXT] = chains[spare, NEXT]
        else:
            spare = chains[0, COUNT]
            chains[0, COUNT] += 1
        for place in range(ROW):
            chains[spare, place] = chains[head, place]
        chains[head, COUNT] = 0
        chains[head, NEXT] = spare
    chains[head, FIRST + chains[head, COUNT]] = segment
    chains[head, COUNT] += 1


@part
def unlink(chains: np.ndarray, source: int, segment: int) -> None:
    """The last entry of the chain's first row takes the place of `segment`."""
    head = row = source + 1
    while row:
        for place in range(FIRST, FIRST + chains[row, COUNT]):
            if chains[row, place] != segment:
                continue
            chains[head, COUNT] -= 1
            chains[row, place] = chains[head, FIRST + chains[head, COUNT]]
            spare = chains[head, NEXT]
            if spare and not chains[head, COUNT]:
                for moved in range(ROW):
                    chains[head, moved] = chains[spare, moved]
                chains[spare, NEXT] = chains[0, NEXT]
                chains[0, NEXT] = spare
            return
        row = chains[row, NEXT]


@part
def best_overlaps(
    segments: Segments, on: np.ndarray, best: np.ndarray, enough: int, found: np.ndarray
) -> int:
    """Set `best` to the most connected synapses from `on` that one segment of each owner has.

    List in `found` the owners that have `enough`, and return how many they are.
    """
    chains = segments.chains
    counts = segments.counts
    queue = segments.queue
    for owner in range(len(best)):
        best[owner] = 0
    inverse = np.uint64(2**32 // max(segments.sizes.shape[1], 1) + 1)  # to divide by multiplying
    total = taken = row = rounds = queued = 0
    while row or taken < len(on):
        # Whole rows are copied, so that no branch waits for memory and the waits overlap.
        queued = 0
        rounds = rounds + 1
        while queued + ROW < len(queue) and (row or taken < len(on)):
            if not row:
                row = on[taken] + 1
                taken = taken + 1
            for place in range(ROW - FIRST):
                queue[np.uint64(queued + place)] = chains[np.uint64(row), FIRST + place]
            queued = queued + chains[row, COUNT]
            row = chains[row, NEXT]
        for place in range(queued):
            segment = queue[place]
            owner = (segment * inverse) >> np.uint64(32)
            count = counts[segment] + 1
            most = best[owner]
            counts[segment] = count
            best[owner] = count if count > most else most
            if count == enough and most < enough:
                found[total] = owner
                total += 1
    for place in range(queued):
        counts[queue[place]] = 0
    for segment in range(len(counts) if rounds > 1 else 0):
        counts[segment] = 0
    return total
