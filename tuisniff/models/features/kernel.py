"""The compiled code that maps a feature layer's response from its places back on to the pixels of the frame.

The layer is convolutional. A feature is one of its filters, a place is a position at which they are applied,
and a drive is a feature's weighted input there. The features that are relayed are those that the next layer
receives. Pixels and places are numbered in reading order.
"""

import numpy as np

from tuisniff.models.jit import jit


@jit()
def record_response(
    drive: np.ndarray,
    fired: np.ndarray,
    relayed: np.ndarray,
    places: np.ndarray,
    own_pixels: np.ndarray,
    first_feature: int,
    frame: int,
    above: np.ndarray,
    peaks: np.ndarray,
    pixels: np.ndarray,
    spikes: np.ndarray,
) -> bool:
    """Write one layer's response to frame number `frame`, and return whether every drive is finite.

    `drive`, `fired` and `relayed` are (rows, this layer's features), with a row for each place that `places`
    lists. `own_pixels`, (places, any), has the pixels that each place stands for. The outputs are:

    - `above`, (size, size): the next layer's input, a bit for each relayed feature. Empty for the top layer;
    - `peaks`, (frames, features): the greatest drive with which each feature fired;
    - `pixels`, (frames, features): where that was;
    - `spikes`, (frames, pixels, features): which features fired where. Empty if it is not wanted.

    The last three have the features of all layers, and this layer's start at `first_feature`.
    """
    features = drive.shape[1]
    peak = np.full(features, -np.inf, np.float32)
    pixel = np.full(features, -1, np.int32)
    any_not_finite = np.int32(0)
    for row in range(len(drive)):
        place = places[row]
        here = np.int32(own_pixels[place, 0])
        any_fired = np.int32(0)
        for feature in range(features):
            new = drive[row, feature]
            old = peak[feature]
            old_pixel = pixel[feature]
            is_new_peak = fired[row, feature] & (new > old)
            peak[feature] = new if is_new_peak else old
            pixel[feature] = here if is_new_peak else old_pixel
            any_fired |= np.int32(fired[row, feature])
            any_not_finite |= np.int32(not abs(new) < np.inf)
        if above.size:
            relay(relayed, row, own_pixels, place, above)
        if any_fired and len(spikes):
            for i in range(own_pixels.shape[1]):
                pixel_spikes = spikes[frame, own_pixels[place, i], first_feature:]
                for feature in range(features):
                    pixel_spikes[feature] = fired[row, feature]
    for feature in range(features):
        if pixel[feature] >= 0:
            peaks[frame, first_feature + feature] = peak[feature]
            pixels[frame, first_feature + feature] = pixel[feature]
    return not any_not_finite


@jit(inline="always")
def relay(relayed: np.ndarray, row: int, own_pixels: np.ndarray, place: int, above: np.ndarray) -> None:
    """Set each of a place's pixels in `above` to a bit for each feature that is on in `relayed[row]`."""
    bits = np.uint64(0)
    for feature in range(relayed.shape[1]):
        bits |= np.uint64(relayed[row, feature]) << np.uint64(feature)
    if bits:
        for i in range(own_pixels.shape[1]):
            above.flat[own_pixels[place, i]] = bits
