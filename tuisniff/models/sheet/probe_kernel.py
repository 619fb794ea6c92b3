"""What every node would answer to the same few views of its annulus."""

import numpy as np

from tuisniff.models.jit import jit

ZERO, ONE = np.float32(0), np.float32(1)
BLOCK = 512  # nodes at once, so that their weights stay in the processor's cache
FEW = 4  # an annulus is the same after a quarter turn, so this divides its pixels


@jit()
def run(
    weights: np.ndarray,
    wiring: np.ndarray,
    listeners: np.ndarray,
    threshold: np.float32,
    changes: np.ndarray,
    shares: np.ndarray,
    starts: np.ndarray,
    axes: np.ndarray,
    means: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill `means` with each node's mean output on each route, and `sums` with its weights times `axes`."""
    nodes, inputs = weights.shape
    # A node hears the pixel opposite the node that hears its own.
    flat, sources = weights.reshape(-1), np.empty_like(listeners)
    for kind in range(len(listeners)):
        for k in range(inputs):
            sources[kind, k] = listeners[kind, inputs - 1 - k] * inputs + k
    incoming = np.zeros((inputs + 1, BLOCK + 8), np.float32)  # the last row is no pixel's
    drive, total = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for first in range(0, nodes, BLOCK):
        count = np.uint64(min(BLOCK, nodes - first))
        # A few inputs at a time: the rows of a large sheet all compete for the same lines of the cache.
        for low in range(0, inputs, FEW):
            for j in range(count):
                node = np.uint64(first) + j
                kind, corner = wiring[node], node * np.uint64(inputs)
                for i in range(FEW):
                    place = np.uint64(low + i)
                    incoming[place, j] = flat[np.uint32(corner + sources[kind, place])]
        for route in range(len(means)):
            for j in range(count):
                drive[j], total[j] = -threshold, ZERO
            for move in range(starts[route], starts[route + 1]):
                a, b, c, d = changes[move, 0], changes[move, 1], changes[move, 2], changes[move, 3]
                share = shares[move]
                for j in range(count):
                    now = drive[j] + ((incoming[a, j] + incoming[b, j]) - (incoming[c, j] + incoming[d, j]))
                    drive[j] = now
                    total[j] += share * min(max(now, ZERO), ONE)
            for j in range(count):
                means[route, np.uint64(first) + j] = total[j]
        for axis in range(len(axes)):
            for j in range(count):
                total[j] = ZERO
            for k in range(inputs):
                along = axes[axis, k]
                for j in range(count):
                    total[j] += along * incoming[k, j]
            for j in range(count):
                sums[axis, np.uint64(first) + j] = total[j]
