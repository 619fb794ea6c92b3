"""Which neuron answers at each place in the plane, within the time that a frame can spare."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from time import perf_counter, thread_time
from typing import Any

import numpy as np

COARSEST = 6  # the fewest samples across, however slow the rule
RUNNING = 0.025  # the seconds that a survey may take while the lab runs
PAUSED = 0.15  # and while it is paused
STINT = 0.003  # seconds of it in one frame, while frames come quickly
REST = 16 * STINT  # a frame may do another stint for each such time since the last
ASTRAY = 0.3  # how far a marker may move before the territories that were surveyed would mislead


def survey(
    respond: Callable[[np.ndarray], np.ndarray], inputs: np.ndarray, seconds: float
) -> Iterator[np.ndarray | None]:
    """The answer to each of a grid of `inputs`, (rows, columns, inputs), after a None for each pause.

    It asks on ever finer grids. Where `seconds` would not do for the whole of one, it asks only beside the
    borders found so far, and where they would not do for that either, the picture stays coarse.
    """
    respond(inputs[0, :1])  # a kernel may have to be loaded
    stride = 1 << max((max(inputs.shape[:2]) // COARSEST).bit_length() - 1, 0)
    owners = np.zeros(inputs[::stride, ::stride].shape[:2], np.int64)
    wanted = np.ones(owners.shape, bool)
    asked = 0
    spent = 0.0
    rested = 0.0  # what had been spent at the last pause
    cost = 1e-9

    while True:
        places = np.argwhere(wanted)
        while len(places):
            if spent - rested + cost >= STINT:
                yield None
                rested = spent
            began = thread_time()
            count = max(int((rested + STINT - spent) / cost), 1)
            (rows, columns) = places[:count].T
            places = places[count:]
            owners[rows, columns] = respond(inputs[rows * stride, columns * stride])
            asked = asked + len(rows)
            spent = spent + thread_time() - began
            cost = max(spent / asked, 1e-9)
        if stride == 1:
            break
        affordable = (seconds - spent) / cost
        shape = inputs[:: stride // 2, :: stride // 2].shape[:2]
        wanted = np.ones(shape, bool)
        wanted[::2, ::2] = False
        if inputs[..., 0].size - asked > affordable:
            wanted &= _enlarged(_borders(owners), 2, shape)
        if wanted.sum() > affordable:
            break
        owners = _enlarged(owners, 2, shape)
        stride = stride // 2
    yield _enlarged(owners, stride, inputs.shape[:2], stride // 2)


def _enlarged(grid: np.ndarray, times: int, shape: tuple[int, ...], lead: int = 0) -> np.ndarray:
    rows, columns = (
        np.minimum((np.arange(new) + lead) // times, old - 1)
        for new, old in zip(shape, grid.shape, strict=True)
    )
    return grid[np.ix_(rows, columns)]


def _borders(owners: np.ndarray) -> np.ndarray:
    """The squares of the grid whose corners differ. Those at the far edges have none to tell by."""
    far = np.pad(owners, (0, 1), constant_values=-1)
    return (owners != far[1:, :-1]) | (owners != far[:-1, 1:]) | (owners != far[1:, 1:])


class Surveyor:
    """Spreads a running lab's surveys over its frames, so that no key waits for a whole one."""

    def __init__(self) -> None:
        self._what: object = None
        self._under_way: Iterator[np.ndarray | None] | None = None
        self._shown = self._shown_markers = np.empty(0)
        self._last_frame = 0.0

    def while_running(self, what: object, bank: Any, inputs: np.ndarray, markers: np.ndarray) -> np.ndarray:
        """The last finished survey. `what` tells this grid of `inputs` from others."""
        outdated = what != self._what or np.abs(markers - self._shown_markers).max() > ASTRAY
        under_way = self._under_way
        self._under_way = None  # one that fails is not taken up again
        if outdated or under_way is None:
            self._asked = bank
            self._asked_markers = markers
            under_way = survey(lambda x: self._asked.respond(x), inputs, RUNNING)
        stints = np.inf if outdated else 1 + (perf_counter() - self._last_frame) // REST
        for done, owners in enumerate(under_way, 1):
            if owners is not None:
                self._what = what
                self._shown = owners
                self._shown_markers = self._asked_markers
            elif done >= stints:
                if self._asked is bank:  # it learns on meanwhile, so a copy answers the rest
                    self._asked = deepcopy(bank)
                self._under_way = under_way
                break
        self._last_frame = perf_counter()
        return self._shown


def shades(owners: np.ndarray, count: int) -> np.ndarray:
    """One of `count` shades for each place, by its owner. Neighbours get different ones, as on a map.

    A neuron keeps to the shade of its number where it can, so that few change from frame to frame.
    """
    present = np.flatnonzero(np.bincount(owners.ravel()))
    if len(present) > owners.size // 16:  # too small to be told apart anyway
        return owners % count
    which = np.searchsorted(present, owners)
    chosen = (present % count).tolist()
    touching = np.zeros((len(present), len(present)), bool)
    touching[which[1:], which[:-1]] = touching[which[:, 1:], which[:, :-1]] = True
    earlier: list[list[int]] = [[] for _ in chosen]
    for index, neighbour in np.argwhere(np.tril(touching | touching.T, -1)).tolist():
        earlier[index].append(neighbour)
    for index, neighbours in enumerate(earlier):
        taken = {chosen[neighbour] for neighbour in neighbours}
        own = chosen[index]
        chosen[index] = next((s % count for s in range(own, own + count) if s % count not in taken), own)
    return np.array(chosen)[which]
