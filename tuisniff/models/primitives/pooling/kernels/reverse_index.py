"""Keeps and reads the index from each source to the segments that it is connected to.

This is part of an HTM (hierarchical temporal memory) layer. A segment is a group of synapses that belongs to
an owner, a cell or a column. A synapse's source is the cell or input bit that it comes from, and it is
connected if its permanence (strength) is high enough. In `Segments`, `sources` and `permanences` are
(owners, segments, synapses), and `sizes` counts each segment's synapses. numba compiles every function here.

The index is an array of (rows, ROW_LENGTH). A row holds a count, the number of the next row or 0, and then
its entries. An entry is a segment's flat index, `owner * segments + segment`. A source's entries are in a
chain of rows that starts at row `source + 1`, its head, and only the head may be part full. Row 0 counts the
rows that have ever been used, and leads to a chain of those that are free again.
"""

import numpy as np

from tuisniff.models.primitives.pooling.kernels import kernel, subroutine
from tuisniff.models.primitives.pooling.synapses import (
    COUNT,
    FIRST_ENTRY,
    NEXT,
    ROW_ENTRIES,
    ROW_LENGTH,
    Segments,
)


@kernel
def build(segments: Segments, connected: int) -> None:
    """Fill an empty index with every synapse whose permanence is at least `connected`."""
    owners, per_owner = segments.sizes.shape
    for owner in range(owners):
        for segment in range(per_owner):
            for slot in range(segments.sizes[owner, segment]):
                if segments.permanences[owner, segment, slot] >= connected:
                    source = segments.sources[owner, segment, slot]
                    link(segments.reverse_index, source, owner * per_owner + segment)


@subroutine
def link(index: np.ndarray, source: int, segment: int) -> None:
    """Add `segment` to the entries of `source`."""
    head = source + 1
    if index[head, COUNT] == ROW_ENTRIES:
        # The head is full, so its entries move to a row that was freed, or else to one never used.
        spare = index[0, NEXT]
        if spare:
            index[0, NEXT] = index[spare, NEXT]
        else:
            spare = index[0, COUNT]
            index[0, COUNT] += 1
        for place in range(ROW_LENGTH):
            index[spare, place] = index[head, place]
        index[head, COUNT] = 0
        index[head, NEXT] = spare
    index[head, FIRST_ENTRY + index[head, COUNT]] = segment
    index[head, COUNT] += 1


@subroutine
def unlink(index: np.ndarray, source: int, segment: int) -> None:
    """Remove `segment` from the entries of `source`. The head's last entry takes its place."""
    head = source + 1
    row = head
    while row:
        for place in range(FIRST_ENTRY, FIRST_ENTRY + index[row, COUNT]):
            if index[row, place] != segment:
                continue
            index[head, COUNT] -= 1
            index[row, place] = index[head, FIRST_ENTRY + index[head, COUNT]]
            second = index[head, NEXT]
            if second and not index[head, COUNT]:
                # The head is empty, so the second row moves into it, and is freed.
                for moved in range(ROW_LENGTH):
                    index[head, moved] = index[second, moved]
                index[second, NEXT] = index[0, NEXT]
                index[0, NEXT] = second
            return
        row = index[row, NEXT]


@subroutine
def best_overlaps(
    segments: Segments, active_sources: np.ndarray, best: np.ndarray, threshold: int, reached: np.ndarray
) -> int:
    """Set `best`, (owners,), to the most connected synapses from `active_sources` on one segment of each.

    List in `reached` the owners that have at least `threshold`, and return the length of that list.
    """
    index = segments.reverse_index
    counts = segments.counts  # scratch: the active synapses of each segment, all 0 at first
    queue = segments.queue  # scratch: the entries that wait to be counted
    for owner in range(len(best)):
        best[owner] = 0
    # Multiplying by this and dropping 32 bits divides by the number of segments to an owner, but faster.
    reciprocal = np.uint64(2**32 // max(segments.sizes.shape[1], 1) + 1)
    reached_count = 0
    sources_done = 0
    row = 0  # the next one of the chain that is being read, or 0 between chains
    rounds = 0
    queued = 0
    while row or sources_done < len(active_sources):
        # Fill the queue. Whole rows are copied, so that no branch waits for memory and the waits overlap.
        queued = 0
        rounds += 1
        while queued + ROW_LENGTH < len(queue) and (row or sources_done < len(active_sources)):
            if not row:
                row = active_sources[sources_done] + 1
                sources_done += 1
            for place in range(ROW_ENTRIES):
                queue[np.uint64(queued + place)] = index[np.uint64(row), FIRST_ENTRY + place]
            queued += index[row, COUNT]
            row = index[row, NEXT]

        # Count one active synapse for each entry of the queue.
        for place in range(queued):
            segment = queue[place]
            owner = (segment * reciprocal) >> np.uint64(32)
            count = counts[segment] + 1
            most = best[owner]
            counts[segment] = count
            best[owner] = count if count > most else most
            if count == threshold and most < threshold:
                reached[reached_count] = owner
                reached_count += 1

    # Leave the counts at 0. After a single round, the queue still lists all that were raised.
    if rounds > 1:
        for segment in range(len(counts)):
            counts[segment] = 0
    else:
        for place in range(queued):
            counts[queue[place]] = 0
    return reached_count
