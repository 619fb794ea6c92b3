"""Compares a bank's neurons with the patterns that it is shown, to measure how well it knows them.

A bank is a group of neurons that compete for each input. A neuron's expectation is its weights: a flat
picture from -1 (white) to 1 (black), as a pattern is. `expectations` is (neurons, pixels), `confidence` has a
number from 0 to 1 for each neuron, and `patterns` is (count, height, width). Only the measures see the
patterns' labels; the bank never does.
"""

import numpy as np

SURE = 0.7  # the confidence from which a neuron counts as holding a pattern
GREY = 0.1  # a pixel this near to mid grey has no sign to get right
WRONG = 0.9  # a pixel that is this far off is of another colour
BLURRED = 0.65  # a mean miss that is more than the strongest noise leaves


class PatternSigns:
    """The signs that a neuron must get right to hold each of some patterns."""

    def __init__(self, patterns: np.ndarray) -> None:
        flat = patterns.reshape(len(patterns), -1)
        self._signs = np.sign(flat) * (np.abs(flat) > GREY)
        self._needed = np.abs(self._signs).sum(axis=1, keepdims=True)  # how many pixels of each have a sign

    def held(self, expectations: np.ndarray, confidence: np.ndarray) -> np.ndarray:
        """Return, for each pattern, whether some sure neuron has all of its signs."""
        agreeing = self._signs @ np.sign(expectations[confidence >= SURE]).T
        return ((agreeing == self._needed) & (self._needed > 0)).any(axis=1)


def held(expectations: np.ndarray, confidence: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    """Return, for each pattern, whether some sure neuron has its sign at every pixel."""
    return PatternSigns(patterns).held(expectations, confidence)


def nearest(expectations: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    """Return, for each expectation, the index of the pattern that it is nearest to, and so stands for."""
    flat = patterns.reshape(len(patterns), -1)
    squared_lengths = np.einsum("ij,ij->i", flat, flat)
    # This is the squared distance, less the expectation's own squared length, which is the same for all.
    return np.argmin(squared_lengths - 2 * expectations @ flat.T, axis=-1)


def resembles(expectation: np.ndarray, pattern: np.ndarray) -> bool:
    """Return whether an expectation is near enough to a pattern to go by its name.

    Its wrong pixels may number a fifth of the pattern's ink: the pixels that are not white, or not black if
    those are fewer. So a few strokes on white do not pass for white.
    """
    misses = np.abs(expectation - pattern.ravel())
    not_white = np.count_nonzero(pattern > -0.5)
    not_black = np.count_nonzero(pattern < 0.5)
    ink = min(not_white, not_black)
    return bool(np.count_nonzero(misses > WRONG) <= ink / 5 and misses.mean() < BLURRED)


def fixed_sample(count: int, most: int) -> np.ndarray:
    """Return up to `most` indices below `count`, in order, the same every time and with no regular gaps."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))
