"""The portraits' kernels. Only lit pixels are visited."""

import numpy as np

from tuisniff.models.jit import jit


@jit()
def expose(
    frames: np.ndarray,
    spikes: np.ndarray,
    means: np.ndarray,
    exposure: np.ndarray,
    rates: np.ndarray,
    reach: np.ndarray,
    slack: np.ndarray,
) -> None:
    """Move each feature's mean towards the frame round its spike. A spike is a pixel, or -1 for none."""
    middle = means.shape[1] // 2
    for t in range(len(frames)):
        lit = np.argwhere(frames[t])
        offsets = np.empty_like(lit)
        for n in range(len(means)):
            if spikes[t, n] < 0:
                continue
            mean = means[n]
            rate = rates[n]
            down, right = line_up(lit, np.int64(spikes[t, n]), frames.shape[1], mean, slack[n], offsets)
            for row in range(middle - reach[n], middle + reach[n] + 1):
                for column in range(mean.shape[1]):
                    faded = mean[row, column] * (np.float32(1) - rate)
                    mean[row, column] = faded if faded > np.float32(1e-3) else np.float32(0)
            for i in range(len(offsets)):
                row, column = offsets[i, 0] + down, offsets[i, 1] + right
                if max(abs(row), abs(column)) <= reach[n]:
                    mean[middle + row, middle + column] = min(mean[middle + row, middle + column] + rate, 1)
            exposure[n] += rate * (np.float32(1) - exposure[n])


@jit()
def lay(
    frame: np.ndarray, features: np.ndarray, spikes: np.ndarray, means: np.ndarray, slack: np.ndarray
) -> np.ndarray:
    """At each pixel, the mean of the portraits that lie over it, weighted by how well each fits the frame."""
    size = len(frame)
    middle = means.shape[1] // 2
    lit = np.argwhere(frame)
    total = np.zeros(frame.shape, np.float32)
    weight = np.full(frame.shape, 1e-6, np.float32)
    offsets = np.empty_like(lit)
    for n, spike in zip(features, spikes):  # noqa: B905
        down, right = line_up(lit, spike, size, means[n], slack[n], offsets)
        fit = (overlap(offsets, means[n], down, right) / max(means[n].sum(), 1)) ** 4
        inked = np.argwhere(means[n] > 0.5)
        if not len(inked):
            continue
        for row in range(inked[:, 0].min(), inked[:, 0].max() + 1):
            for column in range(inked[:, 1].min(), inked[:, 1].max() + 1):
                y = (spike // size + row - middle - down) % size
                x = (spike + column - middle - right) % size
                total[y, x] += fit * means[n, row, column]
                weight[y, x] += fit
    # A pixel that only a stray portrait covers is not to be trusted as much as those that many do.
    return total / np.maximum(weight, weight.max() / np.float32(4))


@jit()
def line_up(
    lit: np.ndarray, spike: int, size: int, mean: np.ndarray, slack: int, offsets: np.ndarray
) -> tuple[int, int]:
    """Put in `offsets` the way from a spike to each lit pixel, and return the slide that best fits `mean`."""
    half = size // 2
    for axis, start in enumerate(divmod(spike, size)):
        for i in range(len(lit)):
            way = lit[i, axis] - start
            offsets[i, axis] = way - size if way >= size - half else way + size if way < -half else way
    best = overlap(offsets, mean, 0, 0)
    slide = (0, 0)
    for down in range(-slack, slack + 1):
        for right in range(-slack, slack + 1):
            fit = overlap(offsets, mean, down, right)
            if fit > best:
                best = fit
                slide = (down, right)
    return slide


@jit(inline="always")
def overlap(offsets: np.ndarray, mean: np.ndarray, down: int, right: int) -> np.float32:
    side = np.uint64(len(mean))
    total = np.float32(0)
    down = down + len(mean) // 2
    right = right + len(mean) // 2
    for i in range(len(offsets)):
        row = np.uint64(offsets[i, 0] + down)
        column = np.uint64(offsets[i, 1] + right)
        if row < side and column < side:
            total += mean[row, column]
    return total
