"""Finds which neuron answers at each place in the plane, within the time that a frame can spare.

The bank lab draws points, and a bank of neurons that compete for them, in a plane. The neuron that wins at a
place is its owner, and a neuron's territory is the places that it owns. A survey finds them all, by sampling
the plane: `respond` takes a batch of inputs, and returns the index of the winner for each. A neuron's marker
is its own (x, y) in the plane, which runs from -1 to 1.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from time import perf_counter, thread_time
from typing import Any

import numpy as np

FEWEST_SAMPLES_ACROSS = 6  # however slow the rule
RUNNING_SECONDS = 0.025  # what a survey may take while the lab runs
PAUSED_SECONDS = 0.15  # and while it is paused
SLICE_SECONDS = 0.003  # of a survey in one frame, while frames come quickly
SECONDS_PER_EXTRA_SLICE = 16 * SLICE_SECONDS  # a frame may do another for each such time since the last
LEAST_COST = 1e-9  # seconds for an answer, so that it can be divided by
MOST_DRIFT = 0.3  # how far a marker may move before the territories that were surveyed would mislead
SMALLEST_SHADED = 16  # places in the average territory; smaller ones cannot be told apart anyway

Respond = Callable[[np.ndarray], np.ndarray]


class TimedSampler:
    """Asks for the answers at places on a grid of inputs, in slices of time, and tracks what they cost."""

    def __init__(self, respond: Respond, inputs: np.ndarray) -> None:
        self._respond = respond
        self._inputs = inputs
        self._spent_at_last_pause = 0.0
        self.asked = 0
        self.spent = 0.0  # seconds
        self.cost = LEAST_COST  # the mean seconds for an answer

    def fill(self, owners: np.ndarray, wanted: np.ndarray, stride: int) -> Iterator[None]:
        """Fill the `wanted` places of `owners`, which samples every `stride`th input. Yield to pause."""
        places = np.argwhere(wanted)
        while len(places):
            if self.spent - self._spent_at_last_pause + self.cost >= SLICE_SECONDS:
                yield None
                self._spent_at_last_pause = self.spent
            began = thread_time()
            left_of_slice = self._spent_at_last_pause + SLICE_SECONDS - self.spent
            count = max(int(left_of_slice / self.cost), 1)
            rows, columns = places[:count].T
            places = places[count:]
            owners[rows, columns] = self._respond(self._inputs[rows * stride, columns * stride])
            self.asked += len(rows)
            self.spent = self.spent + thread_time() - began
            self.cost = max(self.spent / self.asked, LEAST_COST)


def survey(respond: Respond, inputs: np.ndarray, seconds: float) -> Iterator[np.ndarray | None]:
    """Yield None at each pause, and at last the answer to each of a grid of `inputs`, (rows, columns, size).

    It asks on ever finer grids. Where `seconds` would not do for the whole of one, it asks only beside the
    borders found so far, and where they would not do for that either, the picture stays coarse.

    The answer is (rows, columns): the index of a neuron for each input. Pauses let the caller draw a frame.
    """
    respond(inputs[0, :1])  # compiled code may have to be loaded, which must not count in the cost
    height, width = inputs.shape[:2]
    stride = 1
    while 2 * stride * FEWEST_SAMPLES_ACROSS <= max(height, width):
        stride *= 2
    sampler = TimedSampler(respond, inputs)
    owners = np.zeros(inputs[::stride, ::stride].shape[:2], np.int64)
    yield from sampler.fill(owners, np.ones(owners.shape, bool), stride)

    while stride > 1:
        finer_stride = stride // 2
        finer_shape = inputs[::finer_stride, ::finer_stride].shape[:2]
        wanted = np.ones(finer_shape, bool)
        wanted[::2, ::2] = False  # the coarser grid has these
        affordable = (seconds - sampler.spent) / sampler.cost
        if height * width - sampler.asked > affordable:
            wanted &= _enlarged(_borders(owners), 2, finer_shape)
        if wanted.sum() > affordable:
            break
        owners = _enlarged(owners, 2, finer_shape)
        stride = finer_stride
        yield from sampler.fill(owners, wanted, stride)
    yield _enlarged(owners, stride, (height, width), shift=stride // 2)


def _enlarged(grid: np.ndarray, times: int, shape: tuple[int, ...], shift: int = 0) -> np.ndarray:
    """Repeat each value so many `times` each way to fill `shape`, all moved up and left by `shift`."""
    rows = np.minimum((np.arange(shape[0]) + shift) // times, grid.shape[0] - 1)
    columns = np.minimum((np.arange(shape[1]) + shift) // times, grid.shape[1] - 1)
    return grid[np.ix_(rows, columns)]


def _borders(owners: np.ndarray) -> np.ndarray:
    """Mark the squares of the grid whose corners differ, and those at the far edges, which lack corners."""
    padded = np.pad(owners, (0, 1), constant_values=-1)
    return (owners != padded[1:, :-1]) | (owners != padded[:-1, 1:]) | (owners != padded[1:, 1:])


class Surveyor:
    """Spreads a running lab's surveys over its frames, so that no key waits for a whole one."""

    def __init__(self) -> None:
        # The last survey to finish: its grid's key, its result, and where the neurons then were.
        self._grid_key: object = None
        self._owners = np.empty(0)
        self._markers = np.empty(0)
        # The survey under way, with the bank that it asks and where that one's neurons are.
        self._pending: Iterator[np.ndarray | None] | None = None
        self._pending_bank: Any = None
        self._pending_markers = np.empty(0)
        self._last_frame = 0.0

    def while_running(
        self, grid_key: object, bank: Any, inputs: np.ndarray, markers: np.ndarray
    ) -> np.ndarray:
        """Do a frame's share of surveying, and return the last finished survey.

        If that is of another grid, by `grid_key`, or the neurons' `markers` have since moved far, a whole
        new one is done at once.
        """
        outdated = grid_key != self._grid_key or np.abs(markers - self._markers).max() > MOST_DRIFT
        pending = self._pending
        self._pending = None  # one that fails is not taken up again
        if outdated or pending is None:
            self._pending_bank = bank
            self._pending_markers = markers
            # The bank is looked up at each call, since a copy may take its place.
            pending = survey(lambda x: self._pending_bank.respond(x), inputs, RUNNING_SECONDS)
        extra_slices = (perf_counter() - self._last_frame) // SECONDS_PER_EXTRA_SLICE
        for slices_done, owners in enumerate(pending, 1):
            if owners is not None:
                self._grid_key = grid_key
                self._owners = owners
                self._markers = self._pending_markers
            elif not outdated and slices_done > extra_slices:
                if self._pending_bank is bank:  # it learns on meanwhile, so a copy answers the rest
                    self._pending_bank = deepcopy(bank)
                self._pending = pending
                break
        self._last_frame = perf_counter()
        return self._owners


def shades(owners: np.ndarray, count: int) -> np.ndarray:
    """Give each place one of `count` shades, by its owner. Neighbours get different ones, as on a map.

    A neuron keeps to the shade of its number where it can, so that few change from frame to frame.
    """
    neurons = np.flatnonzero(np.bincount(owners.ravel()))
    if len(neurons) > owners.size // SMALLEST_SHADED:
        return owners % count
    territories = np.searchsorted(neurons, owners)  # numbered from 0
    shade_of = (neurons % count).tolist()
    for territory, neighbours in enumerate(_earlier_neighbours(territories, len(neurons))):
        taken = {shade_of[neighbour] for neighbour in neighbours}
        for offset in range(count):
            candidate = (shade_of[territory] + offset) % count
            if candidate not in taken:
                shade_of[territory] = candidate
                break
    return np.array(shade_of)[territories]


def _earlier_neighbours(territories: np.ndarray, count: int) -> list[list[int]]:
    """List, for each of `count` territories on a map, those with lower numbers that touch it."""
    touching = np.zeros((count, count), bool)
    touching[territories[1:], territories[:-1]] = True
    touching[territories[:, 1:], territories[:, :-1]] = True
    earlier: list[list[int]] = [[] for _ in range(count)]
    for territory, neighbour in np.argwhere(np.tril(touching | touching.T, -1)).tolist():
        earlier[territory].append(neighbour)
    return earlier
