"""Excitation builds up, and a column learns each input on its own segment.

For each cell c of column j, with steady_j the overlap with stable input alone:

    charge_c <- max(charge_c - segments_fall - (overlap_j - steady_j), 0)
    pooled_j  = the most charge in any of its cells
    columns   = the active_columns with the most overlap_j + pooled_j
    charge_c <- min(charge_c + segments_gain steady_j, max_pooling), if c wins

After the second of three episodes in an article on temporal pooling in HTM.
It was written from that description, and shares no code with Comportex.
"""

import numpy as np

from tuisniff import PoolingRule, param


class Segments(PoolingRule):
    segments_gain = param(5.0, "Pooling excitation added per stable input bit", 0, 50, 0.5)
    segments_fall = param(10.0, "Pooling excitation lost each step", 0, 100, 1)
    survive_defeat = param(True, "A beaten cell keeps its pooling excitation")
    max_pooling = param(50.0, "Most pooling excitation in a cell", 0, 500, 5)

    def respond(self, below, before, rng):
        # Each column counts its connected synapses from the active cells below.
        overlap = self.layer.overlap(below.active)
        # It also counts those from the cells that were predicted there.
        steady = self.layer.overlap(below.stable)
        # Charge drains at each step, and faster for input that was a surprise.
        drain = self.segments_fall + overlap - steady
        left = np.maximum(before.charge - drain, 0)
        # A column has as much pooling excitation as its most charged cell.
        pooled = left.max(axis=0)
        # The columns with the most from input and pooling together come on.
        columns = self.layer.inhibit(overlap + pooled, self.active_columns)
        # Their cells are chosen by prediction and by charge.
        cells = self.layer.fire(columns, left)

        # Predicted input adds to a charge, up to a limit.
        raised = np.minimum(left + self.segments_gain * steady, self.max_pooling)
        # Only the winners get that. A beaten cell may keep what it had left.
        charge = np.where(cells.winners, raised, left * self.survive_defeat)
        # The lab draws what input and pooling brought, and keeps the charge.
        return self.layer.response(cells, overlap, pooled, charge)

    def learn(self, below, before, now, rng):
        # Each winning cell learns which cells came before it.
        self.layer.learn_distal(now.winners)
        # Each column that is on learns the input, on a new segment if none fits.
        self.layer.learn_proximal(now.columns, below.active, below.stable)
