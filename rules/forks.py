"""One label stays on while the layer below is sure, and changes at a fork.

A label is a set of columns. Each input bit i votes for the labels that it has
come under, so a label can be recalled from anywhere in its stretch:

    support_j = sum of vote_ij, over the stable bits i
    quorum    = recall (the stable columns below)
    vote_ij  <- vote_ij + label_gain (1 - vote_ij), if j is in the label
    vote_ij  <- label_decay vote_ij, if it is not

A fork is a step at which the layer below expected something else too.
This rule is ours.
"""

import numpy as np

from tuisniff import PoolingRule, param


class Forks(PoolingRule):
    fork = param(0.5, "Wrong predictions per active column that make a fork", 0.05, 5, 0.05)
    clear = param(1.5, "Most active cells per predicted column that allow learning", 1, 10, 0.1)
    recall = param(0.25, "Share of the stable columns that must vote for a label", 0.05, 1, 0.05)
    label_gain = param(0.5, "How far a vote for the current label moves towards 1", 0, 1, 0.05)
    label_decay = param(0.8, "Share that a vote for another label keeps", 0, 1, 0.05)

    NEEDS = ("votes", "endings")  # no segments, and one cell to a column

    def rest(self):
        self.is_clear = False

    def is_engaged(self, below):
        # The input is known if most of the columns below were predicted.
        return below.stable_columns > self.engage * below.active_columns

    def respond(self, below, before, rng):
        nothing = np.zeros(self.columns, bool)
        if not self.layer.engaged:
            # Input that is not known has no label.
            self.is_clear = False
            return self.layer.response(nothing, 0, 0, 0)

        # It is a fork if the layer below also expected other input, or a gap.
        doubted = below.wrong_columns >= self.fork * below.active_columns
        at_fork = doubted or below.expected_gap
        # A branch may not take the label of its stem, if that was clear.
        stem = before.columns & (at_fork and self.is_clear)
        # Input is clear if it has one reading: about one cell to a column.
        stable_cells = int(np.count_nonzero(below.stable))
        self.is_clear = stable_cells <= self.clear * below.stable_columns
        # The stable bits vote for the columns that they have come under.
        support = self.layer.support(below.stable)
        quorum = self.recall * below.stable_columns

        # The label stays, unless there is a reason to look for another.
        label = before.columns
        if at_fork or not label.any() or self.is_outvoted(label, support, quorum):
            # The columns that have a quorum compete.
            eligible = support * (support >= quorum) * ~stem
            recalled = self.layer.inhibit(eligible, self.active_columns)
            if np.count_nonzero(recalled) == self.active_columns:
                # The votes have recalled a whole label.
                label = recalled
            elif self.layer.learning and self.is_clear:
                # This stretch is new, so it gets a label of random columns.
                new = rng.choice(self.columns, self.active_columns, replace=False)
                label = np.bincount(new, minlength=self.columns) > 0
            elif at_fork:
                # The old label no longer holds, and there is no other.
                label = nothing

        # A label is charged by the stable columns, and held if it was on before.
        charge = label * below.stable_columns
        pooled = label * before.charge.max(axis=0)
        return self.layer.response(label, support, pooled, charge)

    def learn(self, below, before, now, rng):
        if self.is_clear and now.columns.any():
            # Each stable bit votes more for this label, and less for others.
            voters = below.stable
            self.layer.vote(voters, now.columns, self.label_gain, self.label_decay)

    def is_outvoted(self, label, support, quorum):
        # While it learns, a label has yet to win the votes of its stretch.
        return not self.layer.learning and support[label].mean() < quorum
