"""The perceptron, after Rosenblatt (1958): it learns from its mistakes, and its borders are straight."""

import numpy as np

from tuisniff import Classifier, tiles


class Perceptron(Classifier):
    """Each class has a neuron. If straight borders can part the classes, it finds some that do."""

    DATA = "blobs"

    def reset(self, inputs, classes, rng):
        self.weights = np.zeros((classes, inputs))
        self.biases = np.zeros(classes)

    def shout(self, x):
        return self.weights @ x + self.biases

    def learn(self, x, label, rng):
        # Its answer is the loudest class. A right answer teaches nothing.
        answer = self.shout(x).argmax()
        if answer != label:
            # The right class moves towards the input.
            self.weights[label] += x
            self.biases[label] += 1
            # The wrong one moves away from it.
            self.weights[answer] -= x
            self.biases[answer] -= 1

    def pictures(self, x):
        # The weights for two inputs make no picture, so points get a map of each class's shout.
        if len(x) == 2:
            return {"Shouts": self.shout(x)}
        return {"Weights": tiles(self.weights)}
