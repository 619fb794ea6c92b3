"""A restricted Boltzmann machine, after Smolensky (1986) and Hinton's contrastive divergence (2002)."""

import numpy as np

from tuisniff import Model, param, tiles


def sigmoid(drive):
    return (1 + np.tanh(drive / 2)) / 2


class RestrictedBoltzmannMachine(Model):
    """Hidden units stand for strokes. It learns until what it dreams from them is like what it sees."""

    DATA = "digits"

    hidden = param(100, "How many hidden units it has", 1, 1000, 1)
    rate = param(0.05, "How far the weights move", 0, 1)

    def reset(self, inputs, rng):
        self.weights = rng.normal(0, 0.1, (self.hidden, inputs))
        self.hidden_biases = np.zeros(self.hidden)
        self.visible_biases = np.zeros(inputs)

    def up(self, visible):
        return sigmoid(self.weights @ visible + self.hidden_biases)

    def down(self, hidden):
        return sigmoid(hidden @ self.weights + self.visible_biases)

    def code(self, x):
        return self.up((x + 1) / 2)

    def learn(self, x, rng):
        # Awake: a pixel's ink is the chance that its unit is on, and that gives each hidden unit's chance.
        seen = (x + 1) / 2
        awake = self.up(seen)
        # Asleep: the hidden units fire at random, dream an input, and answer the dream.
        fired = rng.random(self.hidden) < awake
        dream = self.down(fired)
        asleep = self.up(dream)
        # What goes together while awake is learned, and what goes together in the dream is unlearned.
        self.weights += self.rate * (np.outer(awake, seen) - np.outer(asleep, dream))
        self.hidden_biases += self.rate * (awake - asleep)
        self.visible_biases += self.rate * (seen - dream)

    def pictures(self, x):
        code = self.code(x)
        return {"Filters": tiles(self.weights), "Dream": 2 * self.down(code) - 1, "Code": code}
