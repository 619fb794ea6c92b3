"""Columns say which symbol came, and their cells say in what context.

    columns   = the active_columns with the most overlap with the symbol's bits
    cells     = in each, those that were predicted, or else all, in a burst
    doubt_c  <- doubt_c + doubt_rate (wrong guesses - doubt_c), if c just won

One cell of each column learns the last step's winners. Where no gap marks the
ends of sequences, the layer starts afresh after cells that have much doubt.

This is the sequence memory of Numenta's Hierarchical Temporal Memory. The
search for ends is ours.
"""

import numpy as np

from tuisniff import Memory


class Htm(Memory):
    NEEDS = ("layer",)  # columns of cells, with segments that predict them

    def step(self, symbol, learning, rng):
        previous = self.layer.previous
        # A sequence has ended if what followed these cells was often wrong.
        doubt = self.layer.doubt[previous].sum()
        has_ended = self.find_ends and doubt > self.end_doubt * len(previous)

        # Each column counts its connected synapses from the symbol's bits.
        overlap = self.layer.overlap(self.layer.input)
        # The columns with the most come on, in any context.
        columns = self.layer.inhibit(overlap, self.active_columns)
        # In each of them the predicted cells fire, or else all burst.
        cells = self.layer.fire(columns)

        if learning:
            # Each winning cell learns which cells came before it.
            self.layer.learn_distal(cells.winners)
            # A burst predicts in every context, and so says nothing of this one.
            if self.find_ends and 2 * self.layer.previous_bursts < len(previous):
                self.learn_doubt(previous, cells)
        if has_ended:
            cells = self.layer.burst()

        # A symbol is likely if nearly all of its columns are predicted.
        shares = self.layer.predict()
        return cells, shares**4 + 0.1 / self.symbols

    def learn_doubt(self, previous, cells):
        wrong = 0.0
        if self.layer.unbroken > self.patience:
            # Wrong guesses are columns that were predicted and did not come on.
            unmet = int(np.count_nonzero(self.layer.predicted & ~cells.columns))
            # A surprise counts as several more.
            bursts = int(np.count_nonzero(cells.bursting))
            anomaly = bursts / max(int(np.count_nonzero(cells.columns)), 1)
            wrong = unmet / len(previous) + self.surprise_doubt * anomaly
        doubt = self.layer.doubt
        doubt[previous] += self.doubt_rate * (wrong - doubt[previous])
