"""The lowest layer, compiled whole: a sequence memory whose columns neither pool nor learn."""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import FeedBuffers, Live, Scratch
from tuisniff.models.primitives.pooling.kernels import kernel, part
from tuisniff.models.primitives.pooling.kernels.competition import fire, inhibit, overlap
from tuisniff.models.primitives.pooling.kernels.ends import at_end, exceeds, learn_ends
from tuisniff.models.primitives.pooling.kernels.step import (
    FIRING,
    begin,
    finish,
    key_for,
    learn_sequence,
    predict,
    tally,
)
from tuisniff.models.primitives.pooling.synapses import ON, Wiring


@kernel
def sense(batch: np.ndarray, feed: FeedBuffers) -> None:
    """Fill `feed` from a sensor's booleans."""
    end = 0
    for index in range(len(batch)):
        step = feed.steps[index]
        step["start"] = step["stable_end"] = end
        for bit in range(batch.shape[1]):
            feed.bits[end] = bit
            end += batch[index, bit] != 0
        step["end"] = end


@kernel
def run(
    constants: np.ndarray,
    wiring: Wiring,
    now: Live,
    scratch: Scratch,
    feed: FeedBuffers,
    learning: bool,
    output: FeedBuffers,
    kinds: np.ndarray,
) -> None:
    """Take a step for each of `feed`, and fill `output` and the blank `kinds`, which gets `Column`s."""
    settings = constants[0]
    numbers = now.numbers[0]
    end = np.int64(0)
    for index in range(len(kinds)):
        on = feed.bits[feed.steps[index]["start"] : feed.steps[index]["end"]]
        step = output.steps[index]
        begin(now, scratch)
        last = scratch.cells[: numbers["columns_before"]]
        ended = at_end(constants, wiring.doubt, last)
        step["went_on"] = exceeds(wiring.endings, last, settings["ending"])

        # The columns compete.
        overlap(wiring.field, wiring.proximal, settings, on, scratch, now.from_input)
        for column in range(len(now.from_input)):
            scratch.excitation[column] = now.from_input[column]
        count = settings["active_columns"]
        won = inhibit(scratch.excitation, wiring.tie_breaks, count, scratch.keys, now.columns)
        columns = now.columns[:won]
        numbers["columns"] = won
        numbers["unbroken"] = numbers["unbroken"] + 1 if won else 0

        # Their cells fire.
        key = key_for(settings, now, FIRING)
        fire(wiring.distal, settings["distal"], columns, scratch.active, len(last) > 0, now, scratch, key)
        tally(now, scratch, step)

        if learning:
            for place in range(won):
                scratch.picked[place] = columns[place] * len(scratch.scores) + now.winners[columns[place]]
            learn_sequence(settings, wiring.distal, now, scratch, scratch.picked[:won])
            learn_ends(settings, wiring.doubt, wiring.endings, numbers, last, step)

        if ended:
            start_afresh(now, columns, len(scratch.scores), step)
        finish(now, scratch, output.bits, end, step, kinds[index])
        end = step["end"]
        predict(settings, wiring.distal, now, output.bits[step["start"] : end])


@part
def start_afresh(now: Live, columns: np.ndarray, cells: int, step: np.void) -> None:
    """Burst every active column, as after a gap."""
    for column in columns:
        now.winners[column] = 0
        now.bursting[column] = True
        for cell in range(cells):
            now.active[column * cells + cell] = ON
        step["foreseen"] = 0
        step["anomaly"] = 1
