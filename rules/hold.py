"""Predicted input keeps a column on, until a rival beats it.

For each column j, with steady_j its overlap with the stable input alone:

    excitation_j = max(overlap_j, pooled_j) + noise
    columns      = the active_columns with the most excitation
    carried_j    = hold_decay pooled_j, or 0 if overlap_j > pooled_j
    pooled_j    <- max(hold_gain steady_j, carried_j)

A column loses its pooled excitation if it is off, or if no input is stable.

After the first of three episodes in an article on temporal pooling in HTM.
It was written from that description, and shares no code with Comportex.
"""

import numpy as np

from tuisniff import PoolingRule, param


class Hold(PoolingRule):
    hold_gain = param(1.1, "Pooling excitation per stable input bit", 0, 10, 0.1)
    hold_decay = param(0.9, "Share of its pooling excitation that a column keeps each step", 0, 1, 0.02)
    hold_noise = param(0.5, "Random excitation that breaks ties", 0, 5, 0.1)

    NEEDS = ("field", "distal")  # a column grows no proximal segments

    def respond(self, below, before, rng):
        # Each column counts its connected synapses from the active cells below.
        overlap = self.layer.overlap(below.active)
        # A column that was on may still have a charge from earlier input.
        pooled = before.charge.max(axis=0)
        # It competes with whichever of the two is greater.
        excitation = np.maximum(overlap, pooled)
        # A little noise breaks the ties between excited columns.
        noise = self.hold_noise * rng.random(self.columns) * (excitation > 0)
        # The most excited columns come on.
        columns = self.layer.inhibit(excitation + noise, self.active_columns)

        # Input that the layer below predicted earns a new charge.
        earned = self.hold_gain * self.layer.overlap(below.stable)
        # The old charge decays, and is lost if the input has outdone it.
        carried = self.hold_decay * pooled * (overlap <= pooled)
        # The greater is kept, unless nothing at all was predicted below.
        renewed = np.maximum(earned, carried) * below.stable.any()
        # A charged column that was on already stays on the same cell.
        cells = self.layer.fire(columns, keep=renewed > 0)
        # Only the winners keep a charge, so a beaten column loses its own.
        charge = cells.winners * renewed
        # The lab draws what input and pooling brought, and keeps the charge.
        return self.layer.response(cells, overlap, pooled, charge)

    def learn(self, below, before, now, rng):
        # Each winning cell learns which cells came before it.
        self.layer.learn_distal(now.winners)
        # A column learns if it is on and some of the input reaches it.
        learners = now.columns & (now.from_input > 0)
        # Its one segment adapts to this input, and weakens for all others.
        self.layer.adapt_field(learners, below.active, below.stable)
