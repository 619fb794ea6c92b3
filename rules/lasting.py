"""A bank that forgets only when it is full and must turn novelty away.

Each neuron has expectations E, evidence n (0 is naive), a usual mismatch S,
and a usual lead U over the runner-up. The bank has a sense of the noise, N,
of how much of it is white, k, and of the inputs' contrast, v.

    plasticity  a = pliancy / (n + 1 + pliancy)
    shout       -(sum of (x - E)^2 + seniority k N a) / inputs
    surprise    s = the winner's mean of (x - E)^2 - S - what is tolerated
    worth       W = (n - probation) max(0, U v - overlap k S)
    s > min W   the cheapest neuron is recruited:  E = x, n = 1
    s > 0       or else the input is turned away, and all evidence fades
    winner      E += a heed (x - E);  n += min(heed, 1)

This rule is tuisniff's own. Nothing in it is random. It recruits much as ART
does (Carpenter and Grossberg, 1987), but a recruit has a price.
"""

import numpy as np

from tuisniff import Rule, param

ALL = slice(None)
WORST = 4  # the mismatch of opposite inputs, in units of the scale
PLAIN = 0.08  # the structure up to which all misses are noise
PATTERNED = 0.18  # and that from which none is


class Lasting(Rule):
    """A surprise recruits the neuron that is worth least, if it can pay."""

    care = param(False, "Dendrites whose input keeps changing count for less")
    care_caution = param(1.0, "The higher, the more alike the care weights stay", 0.1, 100, 0.5)
    discern = param(True, "Misses that line up are structure or drift, not noise")
    pliancy = param(3.0, "The higher, the further a winner moves towards its input", 0.5, 20, 0.5)
    max_evidence = param(100.0, "No neuron counts more wins than this", 1, 100_000, 10)
    settling = param(50.0, "Steps until the bank trusts the contrast that it has seen", 1, 10_000, 10)
    tolerance = param(0.03, "Mismatch above a neuron's usual that is no surprise", 0, 1, 0.01)
    youth_tolerance = param(0.44, "More tolerance, divided by the neuron's evidence", 0, 2, 0.02)
    youth_noise = param(2.0, "Yet more, per unit of noise, divided likewise", 0, 20, 0.5)
    noise_rate = param(0.25, "How quickly the bank's sense of the noise follows it", 0, 1, 0.05)
    seniority = param(22.0, "How much noise favours sure neurons over unsure ones", 0, 200, 2)
    novelty = param(3.0, "A recruit takes the input if surprise is this many usual misses", 0, 10, 0.25)
    heed_doubtful = param(0.25, "How much the winner learns when a recruit only copies", 0, 1, 0.05)
    heed_refused = param(0.03, "How much the winner learns when no recruit can be spared", 0, 1, 0.01)
    probation = param(0.55, "Evidence that adds nothing to a neuron's worth", 0, 1, 0.05)
    overlap = param(0.2, "How much a loose fit takes from a neuron's worth", 0, 2, 0.05)
    fading = param(2.5, "How fast evidence fades while novelty is turned away", 0, 10, 0.1)
    fading_noise = param(1.0, "Surprise under this many usual misses fades nothing", 0, 10, 0.25)
    max_fading = param(0.08, "The largest share of evidence lost in one step", 0, 1, 0.01)
    safe_price = param(0.1, "Nothing fades while some neuron is worth less than this", 0, 10, 0.02)

    DTYPE = np.float32  # as in the compiled twin of this file

    def reset(self, neurons, inputs, rng):
        self.expectations = np.zeros((neurons, inputs), self.DTYPE)
        self.variance = np.zeros_like(self.expectations)  # of each dendrite's input
        self.grain = np.zeros_like(self.expectations)  # the line along which it misses
        self.evidence = np.zeros(neurons, self.DTYPE)  # roughly, its wins
        self.usual = np.zeros_like(self.evidence)  # its usual mismatch
        self.lead = np.zeros_like(self.evidence)  # its usual lead over the runner-up
        self.lag = np.zeros_like(self.evidence)  # how far it misses to one end of its grain
        self.low = 1.0  # the lowest value seen so far
        self.high = -1.0
        self.presumed = 1.0  # how far their opposites are still expected
        self.noise = 0.0
        self.structure = 0.0  # how well the whole bank's misses line up

    def misses(self, x, neurons=ALL):
        # Each dendrite misses the input a little, and big misses count most.
        misses = (x - self.expectations[neurons]) ** 2
        if self.care:
            # A dendrite whose input keeps changing counts for less.
            misses *= self.weights(self.scale(*self.span(x)), neurons)
        return misses

    def shout(self, x):
        # A neuron's mismatch is the sum of its dendrites' misses.
        mismatch = self.misses(x).sum(axis=1)
        # Seniority says how much noise favours the neurons that are sure.
        seniority = self.seniority
        if self.discern and len(x) < 25:
            # With few inputs, all of it would shut every young neuron out.
            seniority *= len(x) / 25
        # In noise, an unsure neuron must win by a margin.
        margin = seniority * self.whiteness() * self.noise * self.plasticity()
        # The least mismatch is the loudest shout. A naive neuron keeps silent.
        return np.where(self.evidence > 0, (mismatch + margin) / -len(x), -np.inf)

    def learn(self, x, winner, shouts, rng):
        if not self.discern:
            # What discernment gathered goes while it is off.
            self.grain[:] = self.lag[:] = self.structure = 0.0
        # The bank notes the lightest and the darkest that it has seen.
        self.low, self.high = self.span(x)
        # They set the scale of every mismatch.
        scale = self.scale(self.low, self.high)
        # With each step it presumes less about what it has not seen.
        self.presumed = max(0, self.presumed - 1 / self.settling)
        # This share of the usual mismatch is put down to noise.
        white = self.whiteness()
        # The winner would usually move this share of the way.
        plasticity = self.plasticity(winner)
        # The winner has won this often, and usually misses by this much.
        evidence, usual = self.evidence[winner], self.usual[winner]
        # This is the way from its expectations to the input.
        miss = x - self.expectations[winner]
        # Its error is the mean square of that. A naive winner's is the worst.
        error = (miss * miss).sum() / len(x) if evidence else WORST * scale
        # Any winner is forgiven a little.
        slack = self.tolerance * scale * (0.5 + 0.5 * white)
        # A young one is forgiven more, and more again in noise.
        youth = self.youth_tolerance * scale + self.youth_noise * self.noise
        # Error beyond the usual and the forgiven is surprise.
        surprise = error - usual - slack - youth / max(evidence, 1)
        # The bank's sense of the noise follows its winners' usual mismatch.
        self.noise += self.noise_rate * (usual - self.noise)

        # Unless it is surprised, the winner heeds the input in full.
        heed = 1.0
        if surprise > 0:
            # A surprise may buy the input a neuron of its own.
            cheapest, price = self.cheapest(scale, white)
            if surprise > price:
                # This one is worth the price.
                self.recruit(cheapest, x, error / scale)
                if cheapest == winner or surprise > self.novelty * usual:
                    # The input is clearly new, so the recruit takes it.
                    return cheapest
                # It may be mere noise, so the recruit is only an understudy.
                heed = self.heed_doubtful
            else:
                # No neuron can be spared, so the input is turned away.
                self.fade(surprise - self.fading_noise * usual, price, scale)
                # The winner hardly listens to it.
                heed = self.heed_refused
        if self.discern:
            # The bank asks whether its misses are noise, or have a pattern.
            self.follow_grain(winner, miss)
            if surprise < usual:
                # A neuron that lags behind a drifting input hurries after it.
                heed += 1.5 * white * self.lag[winner] * self.lag[winner]

        # The winner moves this share of the way to the input.
        rate = min(plasticity * heed, max(plasticity, 0.5))
        # The runner-up is the loudest of the others.
        runner_up = np.delete(shouts, winner).max(initial=-np.inf)
        # The winner led it by this much, which is bounded if it was silent.
        lead = min(shouts[winner] - runner_up, WORST * scale - error) / scale
        # Now the winner learns.
        self.teach(winner, miss, error, lead, rate)
        # The win is more evidence, which will make it slower to move.
        self.evidence[winner] = min(self.evidence[winner] + min(heed, 1), self.max_evidence)
        return winner

    def teach(self, winner, miss, error, lead, rate):
        # The winner's expectations move towards the input.
        self.expectations[winner] += rate * miss
        # Its usual lead follows at the same rate.
        self.lead[winner] += rate * (lead - self.lead[winner])
        # So does its usual mismatch.
        self.usual[winner] = (1 - rate) * (self.usual[winner] + rate * error)
        # So does the variance of each dendrite's input.
        self.variance[winner] = (1 - rate) * (self.variance[winner] + rate * miss * miss)

    def cheapest(self, scale, white):
        # A neuron is distinct if it usually wins by much, and fits closely.
        distinct = np.maximum(0, self.lead * scale - self.overlap * white * self.usual)
        # It is worth more the more often it has won. A naive one is free.
        worth = np.where(self.evidence > 0, (self.evidence - self.probation) * distinct, -1)
        # To recruit the cheapest, the surprise must be greater than its worth.
        return worth.argmin(), max(0, worth.min())

    def recruit(self, neuron, x, lead):
        # The recruit copies the input.
        self.expectations[neuron] = x
        # That is its first win.
        self.evidence[neuron] = 1
        # It leads by as much as the old winner missed.
        self.lead[neuron] = lead
        # It forgets how much it used to miss.
        self.usual[neuron] = self.variance[neuron] = 0
        # It also forgets which way.
        self.lag[neuron] = self.grain[neuron] = 0

    def fade(self, beyond_noise, price, scale):
        # There is pressure if a real surprise finds even the cheapest dear.
        pressure = max(0, beyond_noise) / scale * max(0, price / scale - self.safe_price)
        # The higher it is, the more will fade.
        fading = min(self.fading * pressure, self.max_fading)
        # All evidence fades, until some neuron is cheap enough to recruit.
        self.evidence -= fading * np.maximum(0, self.evidence - 1)

    def follow_grain(self, winner, miss):
        # Each dendrite's miss goes with the winner's grain, or against it.
        terms = self.grain[winner] * miss
        # By chance alone, the square of their sum would be about this.
        spread = (terms * terms).sum()
        # The miss lies this many times further along the grain than chance.
        along = min(max(terms.sum() / np.sqrt(spread), -3), 3) if spread > 1e-20 else 0
        # The grain turns towards the line of this miss.
        self.grain[winner] += 0.1 * ((miss if along >= 0 else -miss) - self.grain[winner])
        if along:
            # Misses that line up are structure, as in clouds that overlap.
            self.structure += 0.005 * (along * (along - self.lag[winner]) - 1 - self.structure)
            # Misses that keep to one end of the line are drift.
            self.lag[winner] += 0.1 * (along - self.lag[winner])

    def whiteness(self):
        # The more the bank's misses line up, the less of them is noise.
        white = (PATTERNED - self.structure) / (PATTERNED - PLAIN)
        # Without discernment, all of them are taken for noise.
        return min(max(white, 0), 1) if self.discern else 1

    def plasticity(self, neurons=ALL):
        # The more evidence a neuron has, the less it moves.
        return self.pliancy / (self.evidence[neurons] + 1 + self.pliancy)

    def span(self, x):
        # The range of values that have been seen grows to hold the input.
        return min(self.low, x.min()), max(self.high, x.max())

    def scale(self, low, high):
        # At first the bank presumes that opposites of its inputs will come too.
        contrast = max((high - low) / 2, self.presumed * max(-low, high), 0)
        # In this unit, faint patterns are learned just as bold ones are.
        return max(contrast * contrast, 1e-6)

    def weights(self, scale, neurons):
        usual = self.usual[neurons, None]
        # With little evidence, every dendrite has the benefit of the doubt.
        benefit = self.care_caution * (usual + scale / np.maximum(self.evidence[neurons, None], 1))
        # A dendrite weighs 1 if its input varies as much as the others' do.
        return (usual + benefit) / (self.variance[neurons] + benefit)

    # The rest is optional: the panes and the stack ask for it.

    @property
    def confidence(self):
        return (1 - 2 / (self.evidence + 3)) * (self.evidence > 0)

    def is_naive(self):
        return self.evidence == 0

    def dendrite_matches(self, x, neuron):
        match = 1 - np.sqrt(self.misses(x, neuron) / self.scale(*self.span(x)))
        return np.maximum(match, -1) if self.evidence[neuron] else np.zeros_like(x)

    def dendrite_weights(self):
        return self.weights(self.scale(self.low, self.high), ALL) if self.care else None

    def take_reward(self, neurons, amount):
        # A naive neuron has nothing to be sure of.
        neurons = neurons[self.evidence[neurons] > 0]
        # The doubt of the others is 1 less their confidence.
        doubt = 2 / (self.evidence[neurons] + 3)
        # A reward from above takes away some doubt.
        left = np.maximum(doubt - amount, 2 / (self.max_evidence + 3))
        # It is paid in evidence.
        self.evidence[neurons] += np.maximum(0, 2 / left - 2 / doubt)
