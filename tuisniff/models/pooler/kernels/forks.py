"""Rule `forks`: hold one label while the layer below is sure, and change it where the road divides.

A label is a set of columns. There are no segments: each input bit votes for the labels it has come under.
"""

import numpy as np

from tuisniff.models.pooler.activity import Live, Room
from tuisniff.models.pooler.kernels import part
from tuisniff.models.pooler.kernels.lowest import total
from tuisniff.models.pooler.synapses import FULL, Votes


@part
def poll(
    settings: np.void, votes: Votes, now: Live, room: Room, below: np.void, stable: np.ndarray, learning: bool
) -> tuple[bool, bool]:
    """Excite the columns that have enough votes. Say whether the label is in doubt, and if this is a fork."""
    numbers, support = now.numbers[0], room.born
    label, quorum = (
        room.columns[: numbers["columns_before"]],
        np.float32(settings["recall"] * below["foreseen"]),
    )
    for column in range(len(support)):
        support[column] = 0
    for bit in stable:
        for slot in range(votes.strengths.shape[1]):
            support[votes.candidates[bit, slot]] += votes.strengths[bit, slot]
    for column in range(len(support)):
        share = now.from_input[column] = np.float32(support[column] / FULL)
        room.excitation[column] = share if share >= quorum else 0

    at_fork = below["went_on"] != 0 or below["mistaken"] >= settings["fork"] * below["columns"]
    if at_fork and numbers["clear"]:
        for column in label:
            room.excitation[column] = 0  # each branch needs a label other than the stem's
    if at_fork or not len(label):
        return True, at_fork
    return not learning and total(now.from_input, label) / np.float32(len(label)) < quorum, False


@part
def wear(now: Live, charge: int) -> None:
    """Turn on the label that `now.columns` lists."""
    for column in range(len(now.winners)):
        now.from_pooling[column] = 0
    for column in now.columns[: now.numbers[0]["columns"]]:
        now.active[column], now.winners[column], now.from_pooling[column] = True, 0, now.pooling[column]
    for column in range(len(now.winners)):
        now.pooling[column] = charge if now.active[column] else 0


@part
def vote(settings: np.void, votes: Votes, bits: np.ndarray, label: np.ndarray, room: Room) -> None:
    """Move the votes of `bits` towards `label`. Each bit keeps only its strongest, the label's first."""
    slots, held, ballots = votes.strengths.shape[1], room.marks, room.picked
    for bit in bits:
        candidates, strengths = votes.candidates[bit], votes.strengths[bit]
        for slot in range(slots):
            if strengths[slot]:
                held[candidates[slot]] = strengths[slot]
        for rank in range(len(label) + slots):  # an insertion sort of strength << 16 | column
            if rank < len(label):
                column = np.int64(label[rank])
                strength = held[column] + settings["label_gain"] * (FULL - held[column])
                held[column] = 0
            else:
                column = np.int64(candidates[rank - len(label)])
                strength = strengths[rank - len(label)] * settings["label_decay"] if held[column] else 0.0
            place = rank
            while place and ballots[place - 1] >> 16 < int(strength):
                ballots[place] = ballots[place - 1]
                place -= 1
            ballots[place] = int(strength) << 16 | column
        for slot in range(slots):
            held[candidates[slot]] = 0
            candidates[slot], strengths[slot] = ballots[slot] & 0xFFFF, ballots[slot] >> 16
