"""Each pixel is guessed from a ring of others. Faults are where guesses fail.

For the t-th image x, v is the ring of u around a pixel, and G is a blur:

    a = 1 / min(t, memory)
    mean += a (x - mean)
    spread^2 += a (mean over pixels of (x - mean)^2 - spread^2)
    u = (x - mean) / spread
    e = u - w . v
    w += rate e v / (1 + |v|^2) + leak (plain average - w)
    usual += a ((G e)^2 - usual)
    allowed = (1 - sharing) usual + sharing (mean over pixels of usual)
    score = G((G e)^2 / allowed)

The scale of x makes no difference. It comes divided by 4, against overflow.
After the first simulation in Michael Reiss's "Intra-Learning Networks".
"""

import numpy as np

from tuisniff import ErrorMapRule, param, rms, scaled, shrink, smooth


class Annulus(ErrorMapRule):
    rate = param(0.02, "How much of its error a node corrects at each showing", 0, 1, 0.005)
    leak = param(0.003, "How fast a node's weights return to a plain average", 0, 0.5, 0.001)
    memory = param(200, "Showings that the mean image and usual errors span", 2, 100_000, 50)
    blur = param(1.0, "Errors are pooled over about this many pixels", 0, 5, 0.25)
    sharing = param(0.5, "At 0 each pixel learns its own usual error; at 1 all share one", 0, 1, 0.05)

    def reset(self, height, width, rng):
        self.mean = np.zeros((height, width))
        self.spread = 0.0
        self.usual = np.zeros((height, width), np.float32)

    def learn(self, x, showings, rng):
        # The first images count equally. Later, the old ones fade.
        share = 1 / min(showings, self.memory)
        # The mean image moves towards this one.
        self.mean += share * (x - self.mean)
        # The spread is how far a good pixel tends to lie from the mean.
        latest = np.sqrt(share) * rms(x - self.mean)
        self.spread = float(np.hypot(np.sqrt(1 - share) * self.spread, latest))
        departure, error, surprise = self.compare(x)
        # The delta rule: each node corrects a share of its error, however
        # strong its inputs are.
        lesson = self.rate * error / self.synapses.power(departure, plus=1)
        # Without the leak, a node would learn to copy a line from the line's
        # own continuation, and so would not notice that it was missing.
        self.synapses.learn(departure, lesson, leak=self.leak)
        # Each pixel keeps track of how much surprise is usual there. The
        # 1e-20 stops it fading into numbers so small that they are slow.
        self.usual += share * (surprise - self.usual + 1e-20)
        return self.score(surprise)

    def respond(self, x):
        _, _, surprise = self.compare(x)
        return self.score(surprise)

    def predict(self, x):
        departure, error, _ = self.compare(x)
        return self.mean + (departure - error) * np.float64(self.spread)

    def compare(self, x):
        # Only how this image differs from the mean good one matters.
        difference = x - self.mean
        # It counts in spreads. If there is none, any difference stands out.
        departure = scaled(difference, self.spread or rms(difference))
        # Each node guesses its own pixel, as a weighted sum of its ring.
        guess = self.synapses.drive(departure)
        # The error is what the ring could not explain.
        error = departure - guess
        # Blurred, the errors of noise cancel, and those of a fault add up.
        surprise = smooth(error, self.blur) ** 2
        return departure, error, surprise

    def score(self, surprise):
        # A pixel is allowed a blend of its own usual surprise and everyone's.
        allowed = shrink(self.usual, self.sharing, floor=1e-6)
        # The map is near 1 wherever the surprise is only what is usual.
        return smooth(surprise / allowed, self.blur)
