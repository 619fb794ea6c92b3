"""Backpropagation through one hidden layer, after Rumelhart, Hinton and Williams (1986)."""

import numpy as np

from tuisniff import Classifier, param, tiles


class Backprop(Classifier):
    """Each hidden unit draws one soft, straight border, and the outputs combine them into a bent one."""

    hidden = param(24, "How many hidden units it has", 1, 1000, 1)
    rate = param(0.2, "How far each step goes down the gradient, at first", 0, 2)
    cooling = param(5000, "Steps until the rate has halved", 1, 1_000_000)

    def reset(self, inputs, classes, rng):
        self.hidden_weights = rng.normal(0, 1 / np.sqrt(inputs), (self.hidden, inputs))
        self.hidden_biases = rng.normal(0, 0.5, self.hidden)
        self.output_weights = rng.normal(0, 0.1 / np.sqrt(self.hidden), (classes, self.hidden))
        self.output_biases = np.zeros(classes)
        self.time = 0

    def activity(self, x):
        return np.tanh(self.hidden_weights @ x + self.hidden_biases)

    def chances(self, activity):
        # The softmax. Taking off the largest drive changes nothing, but keeps exp from overflowing.
        drives = self.output_weights @ activity + self.output_biases
        odds = np.exp(drives - drives.max())
        return odds / odds.sum()

    def shout(self, x):
        return self.chances(self.activity(x))

    def learn(self, x, label, rng):
        # Forwards: the hidden units' activity, and from that the chance of each class.
        activity = self.activity(x)
        chances = self.chances(activity)
        # The error is what each chance should have been, less what it was.
        error = -chances
        error[label] += 1
        # Backwards: each hidden unit's share of the blame, times the slope of its tanh.
        blame = (error @ self.output_weights) * (1 - activity**2)
        # Each layer takes the delta rule. The more inputs it has, the smaller its steps.
        rate = self.rate / (1 + self.time / self.cooling)
        output_step = rate / np.sqrt(self.hidden) * error
        hidden_step = rate / np.sqrt(len(x)) * blame
        self.output_weights += output_step[:, None] * activity
        self.output_biases += output_step
        self.hidden_weights += hidden_step[:, None] * x
        self.hidden_biases += hidden_step
        self.time += 1

    def pictures(self, x):
        # The weights for two inputs make no picture, so points get a map of each unit's activity.
        if len(x) == 2:
            return {"Hidden units": self.activity(x)}
        return {"Hidden weights": tiles(self.hidden_weights)}
