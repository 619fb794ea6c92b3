"""Laying a layer's response, which has a row for each place that matters, out on the frame."""

import numpy as np

from tuisniff.models.jit import jit


@jit()
def lay_out(
    drive: np.ndarray,
    fired: np.ndarray,
    relayed: np.ndarray,
    places: np.ndarray,
    blocks: np.ndarray,
    first: int,
    frame: int,
    above: np.ndarray,
    peaks: np.ndarray,
    pixels: np.ndarray,
    spikes: np.ndarray,
) -> bool:
    """Write the response into the last four, and return whether every drive is finite.

    `above` is for the next layer. The others have a row for each frame, and this layer's features start at
    `first`. `above` and `spikes` may be empty. `blocks` has the pixels that each place answers for.
    """
    features = drive.shape[1]
    peak = np.full(features, -np.inf, np.float32)
    pixel = np.full(features, -1, np.int32)
    broken = np.int32(0)
    for row in range(len(drive)):
        place = places[row]
        here = np.int32(blocks[place, 0])
        firing = np.int32(0)
        for n in range(features):
            new = drive[row, n]
            old = peak[n]
            where = pixel[n]
            is_harder = fired[row, n] & (new > old)
            peak[n] = new if is_harder else old
            pixel[n] = here if is_harder else where
            firing |= np.int32(fired[row, n])
            broken |= np.int32(not abs(new) < np.inf)
        if above.size:
            relay(relayed, row, blocks, place, above)
        if firing and len(spikes):
            for i in range(blocks.shape[1]):
                answer = spikes[frame, blocks[place, i], first:]
                for n in range(features):
                    answer[n] = fired[row, n]
    for n in range(features):
        if pixel[n] >= 0:
            peaks[frame, first + n] = peak[n]
            pixels[frame, first + n] = pixel[n]
    return not broken


@jit(inline="always")
def relay(relayed: np.ndarray, row: int, blocks: np.ndarray, place: int, above: np.ndarray) -> None:
    """Give each of a place's pixels a bit for each feature that is relayed there."""
    bits = np.uint64(0)
    for n in range(relayed.shape[1]):
        bits |= np.uint64(relayed[row, n]) << np.uint64(n)
    if bits:
        for i in range(blocks.shape[1]):
            above.flat[blocks[place, i]] = bits
