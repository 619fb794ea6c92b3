"""Growing neural gas, after Fritzke (1995): a graph of neurons grows until it has the data's shape."""

import numpy as np

from tuisniff import Rule, param


class GrowingGas(Rule):
    """Each input joins its two nearest neurons. Idle edges die, and neurons are born where error gathers."""

    rate = param(0.1, "How far the winner moves", 0, 1)
    neighbour_rate = param(0.012, "How far the neurons that are joined to it move", 0, 0.1, 0.002)
    lifetime = param(22, "The age at which an edge dies", 1, 1000)
    interval = param(60, "Steps from one birth to the next", 1, 1000)
    forgetting = param(0.005, "The share of each neuron's error that fades at each step", 0, 0.1, 0.001)

    def reset(self, neurons, inputs, rng):
        self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs))
        self.born = np.arange(neurons) < 2
        self.edges = np.zeros((neurons, neurons), np.int16)  # each edge's age, from 1; 0 where there is none
        self.errors = np.zeros(neurons)
        self.time = 0

    def is_naive(self):
        return ~self.born

    def shout(self, x):
        distances = ((self.expectations - x) ** 2).sum(axis=1)
        return np.where(self.born, -distances, -np.inf)

    def learn(self, x, winner, shouts, rng):
        if len(shouts) > 1:
            self.rewire(winner, shouts)
        # The winner moves towards the input, and its neighbours follow a little.
        rates = self.neighbour_rate * (self.edges[winner] > 0)
        rates[winner] = self.rate
        self.expectations += rates[:, None] * (x - self.expectations)
        # The winner's squared distance adds to its error, and all errors fade.
        self.errors[winner] -= shouts[winner]
        self.errors *= 1 - self.forgetting
        self.time += 1
        if self.time % self.interval == 0 and not self.born.all():
            self.give_birth()

    def rewire(self, winner, shouts):
        others = shouts.copy()
        others[winner] = -np.inf
        runner_up = others.argmax()
        # The winner's edges grow older, but the one to the runner-up is made new.
        ages = self.edges[winner] + (self.edges[winner] > 0)
        ages[runner_up] = 1
        too_old = ages > self.lifetime
        ages[too_old] = 0
        self.edges[winner] = ages
        self.edges[:, winner] = ages
        if too_old.any():
            # A neuron dies with its last edge.
            self.born = self.edges.any(axis=1)

    def give_birth(self):
        # The child lies halfway from the neuron with the most error to the worst of its neighbours.
        worst = np.where(self.born, self.errors, -1).argmax()
        neighbour = np.where(self.edges[worst] > 0, self.errors, -1).argmax()
        parents = [worst, neighbour]
        child = self.born.argmin()
        self.born[child] = True
        self.expectations[child] = self.expectations[parents].mean(axis=0)
        # It splits their edge in two, and takes a share of their error.
        self.edges[worst, neighbour] = 0
        self.edges[neighbour, worst] = 0
        self.edges[child, parents] = 1
        self.edges[parents, child] = 1
        self.errors[parents] /= 2
        self.errors[child] = self.errors[worst]
