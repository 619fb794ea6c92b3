"""The article's three episodes: `hold`, `segments` and `union`.

Each has a part before the columns compete, which sets their excitation, and a part after their cells are
chosen. `room.winners` and `room.active` are the last step's, and `room.steady` is the stable input's overlap.
"""

import numpy as np

from tuisniff.models.pooler.activity import NOBODY, Live, Room
from tuisniff.models.pooler.kernels import part

ZERO = np.float32(0)


@part
def drain(pooling: np.ndarray, column: int, cells: int, amount: np.float32) -> np.float32:
    """Take `amount` of pooling excitation from each cell of a column, and return the most that is left."""
    most = ZERO
    for cell in range(column * cells, (column + 1) * cells):
        left = pooling[cell] - amount
        pooling[cell] = left if left > 0 else ZERO
        most = left if left > most else most
    return most


@part
def excite_hold(settings: np.void, now: Live, room: Room, chance: np.ndarray) -> None:
    """Episode 1: predicted input keeps a column active for longer, until it is beaten."""
    cells = len(room.scores)
    for column in range(len(now.winners)):
        pooled, overlap = ZERO, now.from_input[column]
        if room.winners[column] != NOBODY:
            pooled = drain(now.pooling, column, cells, ZERO)
            drain(now.pooling, column, cells, pooled)
        greater, now.from_pooling[column] = overlap if overlap > pooled else pooled, pooled
        room.excitation[column] = greater + settings["hold_noise"] * chance[column] * (greater > 0)


@part
def settle_hold(settings: np.void, now: Live, room: Room) -> None:
    """Some of the input was stable."""
    cells = len(room.scores)
    for column in now.columns[: now.numbers[0]["columns"]]:
        pooled, last = now.from_pooling[column], room.winners[column]
        carried = np.float32(settings["hold_decay"]) * pooled if now.from_input[column] <= pooled else ZERO
        renewed = np.float32(settings["hold_gain"]) * room.steady[column]
        renewed = renewed if renewed > carried else carried
        if renewed > 0 and last != NOBODY:
            now.winners[column], now.bursting[column] = last, False
            for cell in range(cells):
                now.active[column * cells + cell] = cell == last
        now.pooling[column * cells + now.winners[column]] = renewed


@part
def excite_segments(settings: np.void, now: Live, room: Room) -> None:
    """Episode 2: excitation accumulates, and a column learns each input that it outlasts on a segment."""
    for column in range(len(now.winners)):
        overlap = now.from_input[column]
        if now.from_pooling[column] > 0 or room.winners[column] != NOBODY:  # no other has any
            fall = np.float32(settings["segments_fall"]) + overlap - room.steady[column]  # bursts drain it
            now.from_pooling[column] = drain(now.pooling, column, len(room.scores), fall)
        room.excitation[column] = overlap + now.from_pooling[column]


@part
def settle_segments(settings: np.void, now: Live, room: Room) -> None:
    cells, most = len(room.scores), np.float32(settings["max_pooling"])
    for column in now.columns[: now.numbers[0]["columns"]]:
        winner = column * cells + now.winners[column]
        gained = now.pooling[winner] + np.float32(settings["segments_gain"]) * room.steady[column]
        now.pooling[winner] = gained if gained < most else most
    for column in range(0 if settings["survive_defeat"] else len(now.winners)):
        for cell in range(cells if now.from_pooling[column] > 0 else 0):
            if cell != now.winners[column]:
                now.pooling[column * cells + cell] = 0


@part
def excite_union(settings: np.void, now: Live, room: Room, gathers: bool, fresh: bool) -> int:
    """Episode 3: an engaged layer gathers a growing union of cells, and learns the order they join in.

    Return how many columns may win.
    """
    fall = np.float32(np.inf if fresh else settings["union_fall"])
    least = 0 if gathers else settings["new_synapses"]  # else only what a column has learned gets through
    for column in range(len(now.winners)):
        if now.from_pooling[column] > 0 or room.winners[column] != NOBODY:  # no other has any
            now.from_pooling[column] = drain(now.pooling, column, len(room.scores), fall)
    for column in range(len(now.winners)):
        overlap = now.from_input[column] = now.from_input[column] if now.from_input[column] >= least else ZERO
        room.excitation[column] = overlap + now.from_pooling[column]
    count = settings["active_columns"]
    if fresh or not gathers:
        return count
    grown = now.numbers[0]["columns_before"] + settings["union_growth"] * count
    return max(count, round(min(grown, settings["union_limit"] * len(now.winners))))


@part
def settle_union(settings: np.void, now: Live, room: Room, fresh: bool) -> None:
    cells = len(room.scores)
    for column in now.columns[: now.numbers[0]["columns"]]:
        first, winner, whole = column * cells, now.winners[column], True
        unexcited = now.bursting[column] != 0 and now.pooling[first + winner] == 0
        for cell in range(first, first + cells):
            whole &= now.active[cell] != 0
            if now.active[cell] and (fresh or not room.active[cell]):
                now.pooling[cell] = settings["max_pooling"]
        now.bursting[column] = whole if winner == room.winners[column] and not fresh else unexcited
