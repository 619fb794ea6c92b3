"""Votes: each input bit keeps the few columns that it has most often come under."""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import Scratch
from tuisniff.models.primitives.pooling.kernels import part
from tuisniff.models.primitives.pooling.synapses import FULL, Votes


@part
def poll(votes: Votes, bits: np.ndarray, totals: np.ndarray, support: np.ndarray) -> None:
    """Set `support` to the sum of the votes that `bits` give each column."""
    for column in range(len(totals)):
        totals[column] = 0
    for bit in bits:
        for slot in range(votes.strengths.shape[1]):
            totals[votes.candidates[bit, slot]] += votes.strengths[bit, slot]
    for column in range(len(totals)):
        support[column] = np.float32(totals[column] / FULL)


@part
def vote(
    votes: Votes, bits: np.ndarray, label: np.ndarray, gain: float, decay: float, scratch: Scratch
) -> None:
    """Move the votes of `bits` towards `label`. Each bit keeps only its strongest, the label's first."""
    slots = votes.strengths.shape[1]
    held = scratch.marks
    ballots = scratch.picked
    for bit in bits:
        candidates = votes.candidates[bit]
        strengths = votes.strengths[bit]
        for slot in range(slots):
            if strengths[slot]:
                held[candidates[slot]] = strengths[slot]
        for rank in range(len(label) + slots):  # an insertion sort of strength << 16 | column
            if rank < len(label):
                column = np.int64(label[rank])
                strength = held[column] + gain * (FULL - held[column])
                held[column] = 0
            else:
                column = np.int64(candidates[rank - len(label)])
                strength = strengths[rank - len(label)] * decay if held[column] else 0.0
            place = rank
            while place and ballots[place - 1] >> 16 < int(strength):
                ballots[place] = ballots[place - 1]
                place -= 1
            ballots[place] = int(strength) << 16 | column
        for slot in range(slots):
            held[candidates[slot]] = 0
            candidates[slot] = ballots[slot] & 0xFFFF
            strengths[slot] = ballots[slot] >> 16
