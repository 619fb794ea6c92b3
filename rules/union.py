"""A growing union of cells gathers for as long as the input is predicted.

The layer is engaged while most of its input is stable, and starts afresh when
that changes. For each cell c of column j:

    charge_c <- max(charge_c - union_fall, 0), or 0 at a fresh start
    pooled_j  = the most charge in any of its cells
    count     = the last count + union_growth active_columns, up to union_limit
    columns   = the count with the most overlap_j + pooled_j
    charge_c <- max_pooling, if c has just turned on

After the third of three episodes in an article on temporal pooling in HTM.
It was written from that description, and shares no code with Comportex.
"""

import numpy as np

from tuisniff import PoolingRule, param


class Union(PoolingRule):
    union_fall = param(5.0, "Pooling excitation lost each step", 0, 100, 1)
    union_growth = param(0.5, "Growth of the union each step, as a share of active_columns", 0, 5, 0.1)
    union_limit = param(0.1, "Largest share of the columns in a union", 0, 1, 0.01)
    reset_on_disengage = param(True, "Unrecognised input gets a union of its own")
    max_pooling = param(50.0, "Most pooling excitation in a cell", 0, 500, 5)

    def respond(self, below, before, rng):
        fresh = self.starts_afresh(before)
        # Charge falls at each step, and is all lost at a fresh start.
        left = np.maximum(before.charge - self.union_fall, 0) * (not fresh)
        # A column has as much pooling excitation as its most charged cell.
        pooled = left.max(axis=0)
        # Each column counts its connected synapses from the active cells below.
        overlap = self.layer.overlap(below.active)

        count = self.active_columns
        if not self.layer.engaged and not self.reset_on_disengage:
            # No union gathers, and only well learned input gets through.
            overlap = overlap * (overlap >= self.new_synapses)
        elif not fresh:
            # More columns may be on than at the last step, up to a limit.
            grown = np.count_nonzero(before.columns) + self.union_growth * count
            count = max(count, round(min(grown, self.union_limit * self.columns)))
        # The columns with the most from input and pooling together come on.
        columns = self.layer.inhibit(overlap + pooled, count)
        # Their cells are chosen by prediction and charge, and tend to stay on.
        cells = self.layer.fire(columns, left, loyal=True)

        # A cell gets a full charge as it turns on, and none for staying on.
        turned_on = cells.active if fresh else cells.active & ~before.active
        charge = np.where(turned_on, self.max_pooling, left)
        # A column has stayed if its winner is the same cell as before.
        stayed = (cells.winners & before.winners).any(axis=0) & (not fresh)
        # A new winner is a surprise if it had neither prediction nor charge.
        surprise = cells.bursting & (cells.winners & (left == 0)).any(axis=0)
        # A column that has stayed bursts only if all of its cells fire.
        burst = np.where(stayed, cells.active.all(axis=0), surprise)
        # The lab draws what input and pooling brought, and keeps the charge.
        return self.layer.response(cells, overlap, pooled, charge, bursting=burst)

    def learn(self, below, before, now, rng):
        fresh = self.starts_afresh(before)
        # A cell joins the union when it first wins in its column.
        joined = now.winners if fresh else now.winners & ~before.winners
        # Only then does it learn which cells came before it.
        self.layer.learn_distal(joined)
        if self.layer.engaged:
            # The whole union learns each input that was predicted.
            self.layer.learn_proximal(now.columns, below.active, below.stable)

    def starts_afresh(self, before):
        # A union starts as the layer engages, and perhaps as it disengages.
        changed = self.layer.engaged != before.engaged
        return changed and (self.layer.engaged or self.reset_on_disengage)
