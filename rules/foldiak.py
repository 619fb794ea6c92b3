"""Sparse coding, after Földiák (1990): units learn to fire seldom and apart, and so find an input's parts."""

import numpy as np

from tuisniff import Model, param, tiles

ROUNDS = 20  # in which the units settle
STRIDE = 0.25  # how far their activity moves in a round
SHARPNESS = 15  # of a unit's threshold
MEAN_MEMORY = 1000  # inputs


class Foldiak(Model):
    """Hebbian filters, anti-Hebbian inhibition between the units, and thresholds that keep each one rare."""

    DATA = "bars"

    units = param(36, "How many units there are", 2, 256)
    sparseness = param(0.06, "The share of the inputs that each unit should fire for", 0.01, 0.5, 0.01)
    rate = param(0.1, "How far a filter moves at first, when its unit fires", 0, 1, 0.01)
    cooling = param(2000, "Steps until that rate has halved", 1, 100_000, 500)
    inhibition_rate = param(0.2, "How fast units that fire together come to inhibit each other", 0, 1)
    threshold_rate = param(0.003, "How fast the thresholds follow", 0, 0.1, 0.001)

    def reset(self, inputs, rng):
        self.weights = unit_length(rng.normal(size=(self.units, inputs)))
        self.inhibition = np.zeros((self.units, self.units))
        self.thresholds = np.full(self.units, 0.2)
        self.mean = np.zeros(inputs)
        self.seen = 0

    def contrast(self, x):
        # The units see how an input differs from the usual, so bold bars and faint photographs are alike.
        return unit_length(x - self.mean)

    def code(self, x):
        drive = self.contrast(x) @ self.weights.T - self.thresholds
        activity = np.zeros_like(drive)
        for _ in range(ROUNDS):
            # Each unit moves towards on or off, by whether its drive outweighs the others' inhibition.
            wanted = (1 + np.tanh(SHARPNESS * (drive - activity @ self.inhibition))) / 2
            activity += STRIDE * (wanted - activity)
        return (activity > 0.5).astype(float)

    def learn(self, x, rng):
        self.seen += 1
        self.mean += (x - self.mean) / min(self.seen, MEAN_MEMORY)
        fired = self.code(x)
        # Hebb: the filter of each unit that fired moves towards the input.
        rate = self.rate / (1 + self.seen / self.cooling)
        moved = self.weights + rate * fired[:, None] * (self.contrast(x) - self.weights)
        self.weights = unit_length(moved)
        # Anti-Hebb: two units that fire together more often than by chance inhibit each other more.
        together = np.outer(fired, fired) - self.sparseness**2
        self.inhibition = np.maximum(self.inhibition + self.inhibition_rate * together, 0)
        np.fill_diagonal(self.inhibition, 0)
        # A unit that fires too often raises its threshold, and one that fires too seldom lowers it.
        self.thresholds += self.threshold_rate * (fired - self.sparseness)

    def pictures(self, x):
        return {"Filters": tiles(self.weights), "Rebuilt": tiles(self.code(x) @ self.weights)}

    def measures(self, patterns):
        sample = patterns[:: len(patterns) // 200 + 1]
        rebuilt = self.code(sample) @ self.weights
        # The cosine between an input and the sum of the filters that fire for it.
        likeness = (unit_length(rebuilt) * self.contrast(sample)).sum(axis=1)
        return {"likeness": likeness.mean()}


def unit_length(rows):
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
