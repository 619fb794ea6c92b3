"""The compiled kernels of the spike-triggered averages. They visit only a frame's lit pixels.

A frame is a square of booleans whose edges join up (a torus). A *spike* is the flat index of the pixel at
which a feature, a learned detector, fired. `means` is (features, side, side): the running mean of the frames
round each feature's spikes, with the spike in the middle.
"""

import numpy as np

from tuisniff.models.jit import jit

FAINTEST = 1e-3  # a mean's pixel that fades below this is set to 0
INKED = 0.5  # above this, a mean's pixel counts as part of a stroke


@jit()
def update_means(
    frames: np.ndarray,
    spikes: np.ndarray,
    means: np.ndarray,
    exposure: np.ndarray,
    rates: np.ndarray,
    reach: np.ndarray,
    slack: np.ndarray,
) -> None:
    """Move each feature's mean towards the part of each frame round its spike, and its exposure towards 1.

    `spikes` is (frames, features), with -1 where a feature did not fire. The later arrays are by feature:
    `exposure` starts at 0 and tells how much it has fired, `rates` is the weight of a new frame, `reach` is
    how many pixels each way are taken in, and `slack` is how far a frame may be shifted to fit the mean.
    """
    size = frames.shape[1]
    middle = means.shape[1] // 2
    for step in range(len(frames)):
        lit = np.argwhere(frames[step])
        offsets = np.empty_like(lit)
        for feature in range(len(means)):
            spike = np.int64(spikes[step, feature])
            if spike < 0:
                continue
            mean = means[feature]
            rate = rates[feature]
            find_offsets(lit, spike, size, offsets)
            down, right = best_shift(offsets, mean, slack[feature])
            fade(mean, rate, reach[feature])
            for i in range(len(offsets)):
                row = offsets[i, 0] + down
                column = offsets[i, 1] + right
                if max(abs(row), abs(column)) <= reach[feature]:
                    mean[middle + row, middle + column] = min(mean[middle + row, middle + column] + rate, 1)
            exposure[feature] += rate * (np.float32(1) - exposure[feature])


@jit(inline="always")
def fade(mean: np.ndarray, rate: np.float32, reach: int) -> None:
    """Take `rate` of each pixel away, in the rows within `reach` of the middle."""
    middle = len(mean) // 2
    for row in range(middle - reach, middle + reach + 1):
        for column in range(mean.shape[1]):
            faded = mean[row, column] * (np.float32(1) - rate)
            mean[row, column] = faded if faded > np.float32(FAINTEST) else np.float32(0)


@jit()
def reconstruct(
    frame: np.ndarray, features: np.ndarray, spikes: np.ndarray, means: np.ndarray, slack: np.ndarray
) -> np.ndarray:
    """Lay the features' means where they fired, and blend them by how well each fits the frame.

    `spikes` has one spike for each of `features`. Return the blend, which has the shape of the frame.
    """
    size = len(frame)
    middle = means.shape[1] // 2
    lit = np.argwhere(frame)
    total = np.zeros(frame.shape, np.float32)
    weight = np.full(frame.shape, 1e-6, np.float32)
    offsets = np.empty_like(lit)
    for feature, spike in zip(features, spikes):  # noqa: B905
        mean = means[feature]
        inked = np.argwhere(mean > INKED)
        if not len(inked):
            continue
        find_offsets(lit, spike, size, offsets)
        down, right = best_shift(offsets, mean, slack[feature])
        fit = (overlap(offsets, mean, down, right) / max(mean.sum(), 1)) ** 4
        spike_row, spike_column = divmod(spike, size)
        for row in range(inked[:, 0].min(), inked[:, 0].max() + 1):
            for column in range(inked[:, 1].min(), inked[:, 1].max() + 1):
                y = (spike_row + row - middle - down) % size
                x = (spike_column + column - middle - right) % size
                total[y, x] += fit * mean[row, column]
                weight[y, x] += fit
    # A pixel that only a stray mean covers is not to be trusted as much as those that many do.
    return total / np.maximum(weight, weight.max() / np.float32(4))


@jit(inner=True)
def find_offsets(lit: np.ndarray, spike: int, size: int, offsets: np.ndarray) -> None:
    """Fill `offsets` with the rows and columns from a spike to each lit pixel, the shorter way round.

    `lit` and `offsets` are (pixels, 2), and `size` is the frame's side.
    """
    half = size // 2
    for axis, start in enumerate(divmod(spike, size)):
        for i in range(len(lit)):
            offset = lit[i, axis] - start
            if offset >= size - half:
                offset -= size
            elif offset < -half:
                offset += size
            offsets[i, axis] = offset


@jit(inner=True)
def best_shift(offsets: np.ndarray, mean: np.ndarray, slack: int) -> tuple[int, int]:
    """Return the shift down and right, of at most `slack` each way, with which the pixels best fit `mean`."""
    best_fit = overlap(offsets, mean, 0, 0)
    shift = (0, 0)
    for down in range(-slack, slack + 1):
        for right in range(-slack, slack + 1):
            fit = overlap(offsets, mean, down, right)
            if fit > best_fit:
                best_fit = fit
                shift = (down, right)
    return shift


@jit(inner=True, forceinline=True)
def overlap(offsets: np.ndarray, mean: np.ndarray, down: int, right: int) -> np.float32:
    """Sum `mean` at the pixels that lie at `offsets` from its middle, once they are shifted."""
    side = np.uint64(len(mean))
    origin_row = down + len(mean) // 2
    origin_column = right + len(mean) // 2
    total = np.float32(0)
    for i in range(len(offsets)):
        # Unsigned, a negative index is huge, so one comparison checks both ends.
        row = np.uint64(offsets[i, 0] + origin_row)
        column = np.uint64(offsets[i, 1] + origin_column)
        if row < side and column < side:
            total += mean[row, column]
    return total
