"""The random numbers that every stimulus is made from, and the noise that they add to patterns."""

import numpy as np


def uniforms(seed: int, step: int, count: int, width: int, channel: int = 0) -> np.ndarray:
    """Return `width` numbers in [0, 1) for each of `count` steps from `step` on, as (count, width).

    A step's numbers depend on the seed, the channel and the step's number alone. So batching and
    previews change nothing, two learners can be shown the same inputs, and there is no state to save.
    A step is the showing of one input. Each channel is an independent stream, for one use of randomness.
    """
    generator = np.random.PCG64([seed, channel])
    generator.advance(step * width)
    return np.random.Generator(generator).random((count, width))


def degrade(patterns: np.ndarray, level: float, draws: np.ndarray) -> np.ndarray:
    """Return the patterns with noise that moves each pixel by up to `2 * level` either way, within -1 to 1.

    `draws` has a number in [0, 1) for each pixel. It is the noise of Pattern Sniffer, the demonstration of
    neural learning that this program reproduces.
    """
    noisy = draws.astype(np.float32)
    noisy -= 0.5
    noisy *= 4 * level
    noisy += patterns
    return np.clip(noisy, -1, 1, out=noisy)
