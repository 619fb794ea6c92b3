"""No pooling: a plain layer, whose columns follow their input.

For each column j:

    overlap_j = connected synapses from active input, on its best segment
    columns   = the active_columns with the most overlap

This is the layer of Numenta's Hierarchical Temporal Memory, and the control
for the other rules.
"""

from tuisniff import PoolingRule


class NoPooling(PoolingRule):
    def respond(self, below, before, rng):
        # Each column counts its connected synapses from the active cells below.
        overlap = self.layer.overlap(below.active)
        # The columns with the most come on, whichever were on before.
        columns = self.layer.inhibit(overlap, self.active_columns)
        # In each of them the predicted cells fire, or else all burst.
        cells = self.layer.fire(columns)
        # Pooling brought nothing, and no charge is kept for the next step.
        return self.layer.response(cells, overlap, from_pooling=0, charge=0)

    def learn(self, below, before, now, rng):
        # Each winning cell learns which cells came before it.
        self.layer.learn_distal(now.winners)
        # Each column that is on learns its input.
        self.layer.learn_proximal(now.columns, below.active, below.stable)
