"""The parts of a step that are the same in every layer."""

import numpy as np

from tuisniff.models.primitives.pooling.buffers import NOBODY, Column, Live, Scratch
from tuisniff.models.primitives.pooling.kernels import part
from tuisniff.models.primitives.pooling.kernels.chains import best_overlaps
from tuisniff.models.primitives.pooling.kernels.segments import learn, punish
from tuisniff.models.primitives.pooling.synapses import OFF, Segments

PREDICTED = int(Column.PREDICTED)
BURSTING = int(Column.BURSTING)

# What a step draws random numbers for. Each has its own key, and there are four keys to a step.
FIRING, DISTAL, PROXIMAL = range(3)


@part
def key_for(settings: np.void, now: Live, purpose: int) -> int:
    return settings["key"] + 4 * now.numbers[0]["moment"] + purpose


@part
def begin(now: Live, scratch: Scratch) -> None:
    """Move the last step's activity into `scratch`."""
    numbers = now.numbers[0]
    cells = len(scratch.scores)
    numbers["columns_before"] = numbers["columns"]
    numbers["bursts_before"] = 0
    for place in range(numbers["columns"]):
        column = now.columns[place]
        scratch.columns[place] = column
        scratch.cells[place] = column * cells + now.winners[column]
        numbers["bursts_before"] += now.bursting[column]
        scratch.winners[column] = now.winners[column]
        now.winners[column] = NOBODY
        now.bursting[column] = False
        before = scratch.active[column * cells :]
        after = now.active[column * cells :]
        for cell in range(cells):
            before[cell] = after[cell]
            after[cell] = OFF


@part
def tally(now: Live, scratch: Scratch, step: np.void) -> None:
    """Count the columns that are on, those of them that do not burst, and those predicted in vain."""
    cells = np.uint32(len(scratch.scores))
    predicted = now.predicted[: now.numbers[0]["predicted"]]
    step["columns"] = step["foreseen"] = now.numbers[0]["columns"]
    for column in now.columns[: step["columns"]]:
        step["foreseen"] -= now.bursting[column]
    step["mistaken"] = 0
    step["anomaly"] = (step["columns"] - step["foreseen"]) / max(step["columns"], 1)
    for cell in predicted:
        column = np.uint32(cell) // cells
        step["mistaken"] += now.winners[column] == NOBODY and not scratch.marks[column]
        scratch.marks[column] = True
    for cell in predicted:
        scratch.marks[np.uint32(cell) // cells] = False


@part
def learn_sequence(
    settings: np.void, distal: Segments, now: Live, scratch: Scratch, learners: np.ndarray
) -> None:
    """The cells that `learners` lists learn what came before them, and wrong predictions are punished."""
    numbers = now.numbers[0]
    last = scratch.cells[: numbers["columns_before"]]
    key = key_for(settings, now, DISTAL)
    learn(distal, settings["distal"], learners, scratch.active, last, key, scratch.drawn)
    punish(distal, settings["distal"], now.predicted[: numbers["predicted"]], now.active, scratch.active)


@part
def finish(now: Live, scratch: Scratch, bits: np.ndarray, end: int, step: np.void, kinds: np.ndarray) -> None:
    """Leave `scratch` blank, list the active cells in `bits` from `end` on, and set their `Column`s."""
    numbers = now.numbers[0]
    cells = len(scratch.scores)
    columns = now.columns[: numbers["columns"]]
    numbers["moment"] += 1
    for column in scratch.columns[: numbers["columns_before"]]:
        scratch.winners[column] = NOBODY
        before = scratch.active[column * cells :]
        for cell in range(cells):
            before[cell] = OFF
    for column in columns:
        kinds[column] = BURSTING if now.bursting[column] else PREDICTED
    step["start"] = end
    for bursting in range(2):
        step["stable_end"] = end
        for column in columns:
            if now.bursting[column] == bursting:
                for cell in range(column * cells, (column + 1) * cells):
                    bits[np.uint64(end)] = cell
                    end += now.active[np.uint64(cell)] != OFF
    step["end"] = end


@part
def predict(settings: np.void, distal: Segments, now: Live, active: np.ndarray) -> None:
    """Find what the cells that `active` lists predict. A layer without segments expects no change."""
    if len(distal.counts):
        enough = settings["distal"]["predict_threshold"]
        now.numbers[0]["predicted"] = best_overlaps(distal, active, now.depolarisation, enough, now.predicted)
    else:
        now.numbers[0]["predicted"] = len(active)
        for place in range(len(active)):
            now.predicted[place] = active[place]
