"""The compiled step of the lowest layer of an HTM (hierarchical temporal memory) stack, a sequence memory.

A column is a group of cells. The columns that overlap most with the input come on; they neither pool over
time nor learn. In each, the cells that were predicted fire, or else all do, which is a burst. One cell, the
winner, learns on its distal synapses what came before it. A cell is stable if its column did not burst.

An `InputBatch` lists in `bits` the bits that are on, step after step, and has in `steps` a record of where
each step's bits lie. `wiring` has the synapses, `now` the activity, and `scratch` working arrays. `constants`
is an array of one record of settings. numba compiles each `kernel` and `subroutine`.
"""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import InputBatch, LiveActivity, Scratch
from tuisniff.models.primitives.pooling.kernels import kernel, subroutine
from tuisniff.models.primitives.pooling.kernels.competition import fire, inhibit, overlap
from tuisniff.models.primitives.pooling.kernels.ends import at_end, learn_ends, mean_exceeds
from tuisniff.models.primitives.pooling.kernels.step import (
    FIRING,
    begin_step,
    count_columns,
    finish_step,
    learn_sequence,
    predict,
    random_key,
)
from tuisniff.models.primitives.pooling.synapses import ON, PoolerWiring


@kernel
def sense(masks: np.ndarray, batch: InputBatch) -> None:
    """List in `batch` the bits that are on in a sensor's (steps, inputs) booleans. None is stable."""
    end = 0
    for index in range(len(masks)):
        step = batch.steps[index]
        step["start"] = end
        step["stable_end"] = end
        for bit in range(masks.shape[1]):  # each is written, but overwritten unless it is on: no branch
            batch.bits[end] = bit
            end += masks[index, bit] != 0
        step["end"] = end


@kernel
def run(
    constants: np.ndarray,
    wiring: PoolerWiring,
    now: LiveActivity,
    scratch: Scratch,
    batch: InputBatch,
    learning: bool,
    output: InputBatch,
    kinds: np.ndarray,
) -> None:
    """Take a step for each input of `batch`, and fill `output` for the layer above.

    `kinds` is a blank (steps, columns), and gets a code for each active column: predicted or bursting.
    """
    settings = constants[0]
    counters = now.counters[0]
    cells = len(scratch.cell_scores)
    output_end = np.int64(0)
    for index in range(len(kinds)):
        active_bits = batch.bits[batch.steps[index]["start"] : batch.steps[index]["end"]]
        step = output.steps[index]
        begin_step(now, scratch)  # moves the last step's activity into `scratch`
        previous_cells = scratch.previous_cells[: counters["previous_columns"]]
        # For each cell, `doubt` is how many wrong predictions usually follow it, and `endings` is how often a
        # gap (an empty input) does. Each is averaged over the previous winners.
        sequence_ended = at_end(constants, wiring.doubt, previous_cells)
        step["expected_gap"] = mean_exceeds(wiring.endings, previous_cells, settings["ending"])

        # The columns compete. Their overlaps go in `now.from_input`, and the best are listed in
        # `now.columns`. "unbroken" counts the steps since the last gap.
        overlap(wiring.field, wiring.proximal, settings, active_bits, scratch, now.from_input)
        for column in range(len(now.from_input)):
            scratch.excitation[column] = now.from_input[column]
        wanted = settings["active_columns"]
        count = inhibit(scratch.excitation, wiring.tie_breaks, wanted, scratch.sort_keys, now.columns)
        columns = now.columns[:count]
        counters["active_columns"] = count
        counters["unbroken"] = counters["unbroken"] + 1 if count else 0

        # Their cells fire.
        key = random_key(settings, now, FIRING)  # a seed for breaking ties
        has_context = len(previous_cells) > 0
        plasticity = settings["distal"]
        fire(wiring.distal, plasticity, columns, scratch.previous_active, has_context, now, scratch, key)
        count_columns(now, scratch, step)  # fills in the counts of `step`, and its anomaly

        if learning:
            winners = scratch.indices[:count]
            for place in range(count):
                winners[place] = columns[place] * cells + now.winners[columns[place]]
            learn_sequence(settings, wiring.distal, now, scratch, winners)
            learn_ends(settings, wiring.doubt, wiring.endings, counters, previous_cells, step)

        if sequence_ended:
            burst_all(now, columns, cells, step)
        # List the active cells in `output`, and find from them the cells that are predicted next.
        finish_step(now, scratch, output.bits, output_end, step, kinds[index])
        output_end = step["end"]
        predict(settings, wiring.distal, now, output.bits[step["start"] : output_end])


@subroutine
def burst_all(now: LiveActivity, columns: np.ndarray, cells: int, step: np.void) -> None:
    """Make each of the listed `columns` burst, as at the start of a sequence, and say so in `step`."""
    for column in columns:
        now.winners[column] = 0
        now.bursting[column] = True
        for cell in range(cells):
            now.active[column * cells + cell] = ON
    if len(columns):
        step["stable_columns"] = 0
        step["anomaly"] = 1  # the share of the active columns that burst
