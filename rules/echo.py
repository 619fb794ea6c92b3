"""A fixed tangle of units echoes the latest symbols, and only its readout learns.

    state   <- tanh(echo_gain W state + the symbol's own weights)
    chances  = softmax(readout state)
    readout <- readout + rate (1 for the symbol that came, less chances) state

W is a random rotation, so each echo fades by echo_gain at every step.
This is an echo state network, after Jaeger (2001).
"""

import numpy as np

from tuisniff import Memory, param


class Echo(Memory):
    echo_units = param(400, "Units in the reservoir", 20, 2000, 20)
    echo_gain = param(0.9, "Share of an echo that lasts to the next step", 0, 1.5, 0.05)
    echo_drive = param(1.0, "How strongly a symbol drives the units", 0, 5, 0.1)
    echo_rate = param(10.0, "How far the readout follows its error", 0, 50, 1)

    def reset(self, rng):
        units = self.echo_units
        rotation, _ = np.linalg.qr(rng.standard_normal((units, units)))
        self.tangle = rotation.astype(np.float32)
        self.inputs = rng.standard_normal((self.symbols, units), np.float32)
        self.readout = np.zeros((self.symbols, units), np.float32)

    def rest(self):
        self.state = np.zeros(self.echo_units, np.float32)
        self.chances = np.full(self.symbols, 1 / self.symbols, np.float32)

    def step(self, symbol, learning, rng):
        if learning:
            # The delta rule, for the symbols whose error is worth mending.
            errors = -self.chances
            errors[symbol] += 1
            wrong = np.flatnonzero(np.abs(errors) > 0.005)
            rate = self.echo_rate / self.echo_units
            self.readout[wrong] += np.outer(rate * errors[wrong], self.state)

        # The symbol stirs the units, which still hold echoes of earlier ones.
        echoes = self.echo_gain * (self.tangle @ self.state)
        self.state = np.tanh(echoes + self.echo_drive * self.inputs[symbol])
        # The readout turns their state into the chance of each symbol.
        votes = self.readout @ self.state
        odds = np.exp(votes - votes.max())
        self.chances = odds / odds.sum()
        # The layer above sees the units that are most active.
        loudest = np.argpartition(self.state, -self.echo_units // 20)
        return loudest[-self.echo_units // 20 :], self.chances
