"""Votes: each input bit keeps the few columns that have most often been its label, each with a strength.

This is compiled code for a pooling layer, whose columns are its output units. A label is the set of columns
that the layer's learning rule wants an input to turn on. In a `VoteTable`, `candidates` has the columns and
`strengths` their strengths, from 0 to FULL. Both are (input bits, slots), with the strongest vote first.
"""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import Scratch
from tuisniff.models.primitives.pooling.kernels import subroutine
from tuisniff.models.primitives.pooling.synapses import FULL, VoteTable

# While votes are sorted, each is a single number, `strength << COLUMN_BITS | column`.
COLUMN_BITS = 16
COLUMN_MASK = (1 << COLUMN_BITS) - 1


@subroutine
def sum_votes(votes: VoteTable, bits: np.ndarray, totals: np.ndarray, support: np.ndarray) -> None:
    """Set `support`, (columns,), to the sum of the listed `bits`' votes for each. `totals` is scratch.

    A vote at full strength counts 1.
    """
    for column in range(len(totals)):
        totals[column] = 0
    for bit in bits:
        for slot in range(votes.strengths.shape[1]):
            totals[votes.candidates[bit, slot]] += votes.strengths[bit, slot]
    for column in range(len(totals)):
        support[column] = np.float32(totals[column] / FULL)


@subroutine
def update_votes(
    votes: VoteTable, bits: np.ndarray, label: np.ndarray, gain: float, decay: float, scratch: Scratch
) -> None:
    """Move the votes of the listed `bits` towards `label`, which is a list of columns.

    A vote for the label goes `gain` of the way to full strength, and any other is multiplied by `decay`.
    Each bit then keeps only its strongest votes, and among equals the label's come first.
    """
    slots = votes.strengths.shape[1]
    old_strengths = scratch.column_bytes  # one bit's votes, by column
    ranked = scratch.indices  # room for one bit's old and new votes, sorted by strength
    for bit in bits:
        candidates = votes.candidates[bit]
        strengths = votes.strengths[bit]
        for slot in range(slots):
            if strengths[slot]:
                old_strengths[candidates[slot]] = strengths[slot]

        for place in range(len(label)):
            column = np.int64(label[place])
            strength = old_strengths[column] + gain * (FULL - old_strengths[column])
            old_strengths[column] = 0  # so that its old vote counts for nothing below
            insert_vote(ranked, place, column, int(strength))
        for slot in range(slots):
            column = np.int64(candidates[slot])
            strength = strengths[slot] * decay if old_strengths[column] else 0.0
            insert_vote(ranked, len(label) + slot, column, int(strength))

        for slot in range(slots):
            old_strengths[candidates[slot]] = 0
            candidates[slot] = ranked[slot] & COLUMN_MASK
            strengths[slot] = ranked[slot] >> COLUMN_BITS


@subroutine
def insert_vote(ranked: np.ndarray, length: int, column: int, strength: int) -> None:
    """Insert a vote into the sorted `ranked[:length]`, after all that are at least as strong."""
    place = length
    while place and ranked[place - 1] >> COLUMN_BITS < strength:
        ranked[place] = ranked[place - 1]
        place -= 1
    ranked[place] = strength << COLUMN_BITS | column
