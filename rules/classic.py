"""The Pattern Sniffer's rule: the loudest neuron learns, and grows surer.

Each neuron has expectations E, random at first, and a confidence C.

    match    s = (1 - |x - E|) / match_divisor, times penalty C if below 0
    shout    m = the mean of s over a neuron's dendrites; the best m wins
    winner   C += gain best;  E += (1 - C) (x - E)
    losers   C -= decay (1 - best)
             E += luck (1 - C) jitter, if best - m <= rivalry
             E += luck (1 - C) drift drift_scale (x - E), if not

`luck` is a random number from -1 to 1 for each dendrite.

After the article Pattern Sniffer, with one correction: a loser's loss is
taken from its confidence, where the article multiplies the two.
"""

import numpy as np

from tuisniff import Luck, Rule, param

ALL = slice(None)


class Classic(Rule):
    """The winner moves towards the input. Losers that came close are shaken."""

    gain = param(0.8, "Confidence that the winner gains, per unit of match", 0, 10, 0.1)
    decay = param(0.001, "Confidence that a loser loses, per unit of the winner's mismatch", 0, 1, 0.0005)
    max_confidence = param(0.9, "No neuron grows surer than this", 0, 1, 0.05)
    min_confidence = param(0.05, "A naive neuron's confidence", 0, 1, 0.05)
    match_divisor = param(6.0, "A dendrite's match is divided by this", 1, 100, 0.5)
    penalty = param(6.0, "A mismatch counts this many times, scaled by confidence", 0, 100, 0.5)
    rivalry = param(0.1, "A loser this near to the winner's match is a rival", 0, 2, 0.01)
    jitter = param(0.05, "How far a rival's expectations are shaken", 0, 1, 0.01)
    drift = param(1e-5, "The random step of any other loser, to or from the input", 0, 1, 1e-5)
    drift_scale = param(0.2, "Scales that step", 0, 1, 0.05)

    # With these, a copy of this file does just what its compiled twin does.
    DTYPE = np.float32
    luck = Luck()
    LIVE = ("min_confidence",)  # tuning it does not start the lab afresh

    def reset(self, neurons, inputs, rng):
        self.expectations = self.luck.at_birth()
        self.confidence = np.full(neurons, self.min_confidence)

    def match(self, x, neurons=ALL):
        # A dendrite agrees by 1 if it expected this, and by -1 if the opposite.
        agreement = 1 - abs(x - self.expectations[neurons])
        # The surer a neuron is, the more a disagreement costs it.
        cost = self.confidence[neurons, None] * (self.penalty / self.match_divisor)
        # So a sure neuron matches little but its own pattern.
        return agreement * np.where(agreement < 0, cost, 1 / self.match_divisor)

    def shout(self, x):
        # Each neuron shouts the mean of its dendrites' matches.
        return self.match(x).sum(axis=1) / len(x)

    def learn(self, x, winner, shouts, rng):
        # The loudest neuron has won.
        best = shouts[winner]
        # The better it matched, the surer it will be.
        surer = max(0, self.confidence[winner] + self.gain * best)
        # The worse it matched, the more all the others lose heart.
        loss = self.decay * (1 - best)
        # Their confidence falls no lower than a naive neuron's.
        self.confidence = np.maximum(self.confidence - loss, self.min_confidence)
        # No neuron is ever quite sure, so the winner can always learn.
        self.confidence[winner] = min(surer, self.max_confidence)
        # A neuron moves only as far as it is in doubt.
        doubt = 1 - self.confidence
        # This is the way from each neuron's expectations to the input.
        error = x - self.expectations
        # The winner and the losers that came close to it are rivals.
        rivals = best - shouts <= self.rivalry
        # Rivals are shaken, so that no two stay alike.
        shake = self.jitter * doubt * rivals
        # The rest wander a little, towards the input or away from it.
        wander = self.drift * self.drift_scale * doubt * ~rivals
        # Luck decides which way each of their dendrites goes.
        moves = self.luck.now() * (shake[:, None] + wander[:, None] * error)
        # The winner alone moves straight towards the input.
        moves[winner] = doubt[winner] * error[winner]
        # Expectations stay between white and black.
        self.expectations[:] = (self.expectations + moves).clip(-1, 1)

    # The rest is optional: the panes and the stack ask for it.

    def is_naive(self):
        return self.confidence <= self.min_confidence

    def dendrite_matches(self, x, neuron):
        match = self.match(x, neuron)
        return np.where(match > 0, match * self.match_divisor, match)

    def take_reward(self, neurons, amount):
        # A reward from above makes these neurons surer, up to the ceiling.
        surer = np.minimum(self.confidence[neurons] + amount, self.max_confidence)
        # It never makes one less sure.
        self.confidence[neurons] = np.maximum(self.confidence[neurons], surer)
