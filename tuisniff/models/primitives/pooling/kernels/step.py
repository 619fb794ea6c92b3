"""The parts of a step that are the same in every HTM (hierarchical temporal memory) layer, compiled by numba.

A layer has columns of cells, and a cell's index is `column * cells + cell`. An active column is stable if it
was predicted, and otherwise bursts. Its winner is the one cell that stands for it in learning. A cell's
distal segments are groups of synapses from the layer's own cells, by which it is predicted.

`settings` is a record of the layer's constants, and `step` is the record that the layer above will receive.
`now` is the layer's activity. Its `columns` and `predicted` begin with lists of the active columns and the
predicted cells, whose lengths are in its `counters`, with the count of steps, "moment". `scratch` has working
arrays, of which `cell_scores` is as long as a column has cells.
"""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import KEYS_PER_STEP, NO_CELL, Column, LiveActivity, Scratch
from tuisniff.models.primitives.pooling.kernels import subroutine
from tuisniff.models.primitives.pooling.kernels.reverse_index import best_overlaps
from tuisniff.models.primitives.pooling.kernels.segments import learn, punish
from tuisniff.models.primitives.pooling.synapses import OFF, Segments

PREDICTED = int(Column.PREDICTED)
BURSTING = int(Column.BURSTING)

# What the kernels draw random numbers for. Each purpose has its own key at each step.
FIRING, DISTAL, PROXIMAL = range(3)


@subroutine
def random_key(settings: np.void, now: LiveActivity, purpose: int) -> int:
    """Return the seed of the random numbers for one `purpose`, in this layer and at this step."""
    return settings["key"] + KEYS_PER_STEP * now.counters[0]["moment"] + purpose


@subroutine
def begin_step(now: LiveActivity, scratch: Scratch) -> None:
    """Move the previous step's activity from `now` into `scratch`, leaving no cell active."""
    counters = now.counters[0]
    cells = len(scratch.cell_scores)
    counters["previous_columns"] = counters["active_columns"]
    counters["previous_bursts"] = 0
    for place in range(counters["active_columns"]):
        column = now.columns[place]
        scratch.previous_columns[place] = column
        scratch.previous_cells[place] = column * cells + now.winners[column]
        counters["previous_bursts"] += now.bursting[column]
        scratch.previous_winners[column] = now.winners[column]
        now.winners[column] = NO_CELL
        now.bursting[column] = False
        previous_active = scratch.previous_active[column * cells :]
        active = now.active[column * cells :]
        for cell in range(cells):
            previous_active[cell] = active[cell]
            active[cell] = OFF


@subroutine
def count_columns(now: LiveActivity, scratch: Scratch, step: np.void) -> None:
    """Record in `step` how many columns are active, stable and wrongly predicted, and the anomaly score."""
    counters = now.counters[0]
    active = counters["active_columns"]
    bursting = 0
    for column in now.columns[:active]:
        bursting += now.bursting[column]
    step["active_columns"] = active
    step["stable_columns"] = active - bursting
    step["anomaly"] = bursting / max(active, 1)

    cells = np.uint32(len(scratch.cell_scores))
    predicted = now.predicted[: counters["predicted_cells"]]
    is_counted = scratch.column_bytes  # a column may have several predicted cells
    step["wrong_columns"] = 0
    for cell in predicted:
        column = np.uint32(cell) // cells
        step["wrong_columns"] += now.winners[column] == NO_CELL and not is_counted[column]
        is_counted[column] = True
    for cell in predicted:
        is_counted[np.uint32(cell) // cells] = False


@subroutine
def learn_sequence(
    settings: np.void, distal: Segments, now: LiveActivity, scratch: Scratch, learners: np.ndarray
) -> None:
    """Teach the cells that `learners` lists what came before them, and punish wrong predictions."""
    counters = now.counters[0]
    previous_cells = scratch.previous_cells[: counters["previous_columns"]]
    predicted = now.predicted[: counters["predicted_cells"]]
    plasticity = settings["distal"]
    key = random_key(settings, now, DISTAL)
    # Each learner strengthens or grows a segment, with synapses from the previous winners.
    learn(distal, plasticity, learners, scratch.previous_active, previous_cells, key, scratch.new_sources)
    # The synapses that predicted a cell which did not fire are weakened.
    punish(distal, plasticity, predicted, now.active, scratch.previous_active)


@subroutine
def finish_step(
    now: LiveActivity, scratch: Scratch, bits: np.ndarray, start: int, step: np.void, kinds: np.ndarray
) -> None:
    """Blank the previous activity in `scratch`, and write this step's output.

    The active cells are listed in `bits` from `start` on, the stable ones first, and `step` says where they
    are. `kinds`, (columns,), gets BURSTING or PREDICTED for each active column.
    """
    counters = now.counters[0]
    cells = len(scratch.cell_scores)
    columns = now.columns[: counters["active_columns"]]
    counters["moment"] += 1
    for column in scratch.previous_columns[: counters["previous_columns"]]:
        scratch.previous_winners[column] = NO_CELL
        previous_active = scratch.previous_active[column * cells :]
        for cell in range(cells):
            previous_active[cell] = OFF
    for column in columns:
        kinds[column] = BURSTING if now.bursting[column] else PREDICTED
    step["start"] = start
    step["stable_end"] = list_cells(now.active, cells, columns, kinds, Column.PREDICTED, bits, start)
    step["end"] = list_cells(now.active, cells, columns, kinds, Column.BURSTING, bits, step["stable_end"])


@subroutine
def list_cells(
    active: np.ndarray,
    cells: int,
    columns: np.ndarray,
    kinds: np.ndarray,
    kind: Column,
    bits: np.ndarray,
    start: int,
) -> int:
    """List in `bits`, from `start` on, the active cells of the `columns` of one `kind`. Return the end."""
    end = start
    for column in columns:
        if kinds[column] == kind.value:
            for cell in range(column * cells, (column + 1) * cells):
                bits[np.uint64(end)] = cell  # it is overwritten unless the cell is on: no branch
                end += active[np.uint64(cell)] != OFF
    return end


@subroutine
def predict(settings: np.void, distal: Segments, now: LiveActivity, active_cells: np.ndarray) -> None:
    """Set `now.predicted` and `now.depolarisation` from a list of the active cells.

    A cell's depolarisation is the most active connected synapses on one of its segments, and it is predicted
    if that reaches the threshold. A layer without distal segments expects no change.
    """
    if len(distal.counts):
        threshold = settings["distal"]["predict_threshold"]
        count = best_overlaps(distal, active_cells, now.depolarisation, threshold, now.predicted)
    else:
        count = len(active_cells)
        for place in range(count):
            now.predicted[place] = active_cells[place]
    now.counters[0]["predicted_cells"] = count
