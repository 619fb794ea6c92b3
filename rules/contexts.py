"""A cell for each length of context, and they all vote for the next symbol.

For each active cell c, and each symbol s that it has a synapse to:

    chance_s ~ sqrt(count_s) exp(sum of w_cs)
    rate_c   = contexts_rate / used_c ^ contexts_settling
    w_cs    <- w_cs + rate_c (1 if s came, else 0, less chance_s)

A cell with no synapse to the symbol that came grows one, the stronger the more
of a surprise it was. Where an HTM cell stands for all that came before, these
stand for the last few symbols, so a new sentence is still mostly known.
This memory is ours.
"""

import math

import numpy as np

from tuisniff import Memory, lengthen, param


class Contexts(Memory):
    contexts_length = param(8, "Symbols in the longest context", 1, 24, 1)
    contexts_rate = param(0.5, "How far a new cell's votes follow their error", 0, 2, 0.05)
    contexts_settling = param(0.35, "How quickly a cell's rate falls with use", 0, 1, 0.05)
    contexts_boldness = param(0.25, "What a new synapse gains from surprise", 0, 1, 0.05)

    NEEDS = ("synapses",)  # a few on each cell, each a vote for one symbol

    def reset(self, rng):
        self.used = np.zeros(self.CELLS, np.float32)
        self.counts = np.full(self.symbols, 10 / self.symbols, np.float32)

    def rest(self):
        self.contexts = np.zeros(self.contexts_length + 1, int)
        self.word = 0
        self.chances = self.counts / self.counts.sum()

    def step(self, symbol, learning, rng):
        if learning:
            self.learn(symbol, self.active())
        # Each context grows by the symbol, and so becomes another cell.
        self.contexts = lengthen(self.contexts, symbol, self.CELLS)
        # With feedback, one more cell stands for the word that is held above.
        self.word = 0
        if 0 < self.held < self.contexts_length:
            self.word = self.CELLS - int(self.contexts[self.held + 1])

        # The active cells vote, and a common symbol needs fewer votes.
        cells = self.active()
        votes = self.synapses.votes(cells)
        odds = np.sqrt(self.counts) * np.exp(votes - votes.max())
        self.chances = odds / odds.sum()
        return cells, self.chances

    def active(self):
        cells = self.contexts[1:]
        return np.append(cells, self.word) if self.word else cells

    def learn(self, symbol, cells):
        self.counts[symbol] += 1
        # A cell learns quickly at first, and then more slowly.
        used = self.used[cells] + 1
        self.used[cells] = used
        rates = self.contexts_rate * used**-self.contexts_settling
        # The delta rule: each vote moves by its symbol's error.
        errors = -self.chances
        errors[symbol] += 1
        self.synapses.adjust(cells, rates, errors)
        # A cell that had no vote for this symbol grows one.
        chance = max(float(self.chances[symbol]), 1e-9)
        strength = 1 - chance - self.contexts_boldness * math.log(chance)
        self.synapses.grow(cells, symbol, strength * rates)
