"""Count what followed each context, and trust the longest that has been seen.

With n_k the times that the last k symbols have come, d_k the different symbols
that followed them, and chance_0 each symbol's share of the text:

    trust_k  = n_k / (n_k + ngram_caution d_k)
    chance_k = trust_k count_k / n_k + (1 - trust_k) chance_(k-1)

This is an n-gram model with the smoothing of Witten and Bell (1991). Its table
has a fixed size, so rare contexts share their counts.
"""

import numpy as np

from tuisniff import Memory, lengthen, param


class Ngram(Memory):
    ngram_length = param(5, "Symbols in the longest context", 1, 12, 1)
    ngram_caution = param(4.0, "How much a varied context defers to shorter ones", 0.5, 20, 0.5)

    NEEDS = ("synapses",)  # here a synapse's weight is a count
    SYNAPSES = 10  # the different symbols that one context can count

    def reset(self, rng):
        self.counts = np.full(self.symbols, 10 / self.symbols, np.float32)

    def rest(self):
        self.contexts = np.zeros(self.ngram_length + 1, int)

    def step(self, symbol, learning, rng):
        if learning:
            # Each context that has just ended counts the symbol.
            came = np.zeros(self.symbols, np.float32)
            came[symbol] = 1
            self.counts += came
            self.synapses.adjust(self.contexts[1:], 1, came)
            self.synapses.grow(self.contexts[1:], symbol, 1)

        # Each context grows by the symbol. The longest comes first here.
        self.contexts = lengthen(self.contexts, symbol, self.CELLS)
        cells = self.contexts[:0:-1]
        # A context is trusted if it has come often, and led to few symbols.
        counts = self.synapses.weights[cells]
        seen = counts.sum(axis=1) + 1e-9
        trust = seen / (seen + self.ngram_caution * np.maximum((counts > 0).sum(axis=1), 1))
        # What it is not trusted with is left to the shorter ones.
        left = np.cumprod(np.append(1, 1 - trust))
        shares = trust * left[:-1]
        chances = self.synapses.votes(cells, shares / seen)
        return cells, chances + left[-1] * self.counts / self.counts.sum()
