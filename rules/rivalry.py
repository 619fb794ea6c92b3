"""Each node predicts its own pixel, and its success slows its rivals.

For node i and input x, with k running over the annulus round the node:

    output_i     = clip(sum of w_ik x_k - threshold, 0, 1)
    success_i    = x_i if output_i > success, else 0
    rivals_i     = sum of success_j, for j from ring_inner to ring_outer away
    plasticity_i = max(least_plasticity, 1 - suppression rivals_i)
    lesson_i     = learning_rate plasticity_i (x_i - output_i)
    w_ik        += (lesson_i + forgetting (naive_weight / 2 - w_ik)) x_k

After simulation 2 of Michael Reiss's Intra-Learning Networks. The ring, which
spares the nearest nodes, and the forgetting are ours.
"""

from tuisniff import SheetRule, around, param


class Rivalry(SheetRule):
    suppression = param(0.15, "How much a success slows the learning of nodes in its ring", 0, 1, 0.05)
    least_plasticity = param(0.01, "The share of its learning that a node always keeps", 0, 1, 0.01)
    ring_inner = param(7, "Suppression starts this far from a success", 0, 32, 1)
    ring_outer = param(13, "Suppression ends this far from a success", 1, 32, 1)
    learning_rate = param(0.012, "How far an error moves a weight", 0, 0.02, 0.001)
    forgetting = param(0.002, "How far each use takes a weight back towards naive", 0, 0.01, 0.0005)
    threshold = param(0.5, "A node is silent until its weighted input passes this", 0, 5, 0.1)
    success = param(0.3, "A node whose pixel is lit succeeds if its output passes this", 0, 1, 0.05)

    def respond(self, x):
        # Each node adds up its weights from the lit pixels round its own.
        drive = self.synapses.drive(x)
        # What passes the threshold is its guess that its own pixel is lit.
        output = (drive - self.threshold).clip(0, 1)
        return output

    def learn(self, x, output, rng):
        # A node succeeds if it fired for a lit pixel.
        success = x * (output > self.success)
        # Each node counts the successes in a ring round it: its rivals.
        rivals = around(success, self.ring_inner, self.ring_outer)
        # Each rival slows its learning, which leaves it free for other angles.
        plasticity = (1 - self.suppression * rivals).clip(self.least_plasticity, 1)
        # The error is positive for a missed pixel, negative for a false alarm.
        error = x - output
        # By the delta rule, a node learns in proportion to its error.
        lesson = self.learning_rate * plasticity * error
        # Weights from lit pixels take the lesson, and fade a little to naive.
        self.synapses.learn(x, lesson, self.forgetting, self.naive_weight / 2)
        # The map draws these two in its view of suppression.
        return success, plasticity
