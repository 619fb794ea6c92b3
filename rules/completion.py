"""Several neurons share each pixel, and guess it from round a blind spot.

After Michael Reiss, Intra-Learning Networks: wide layers, and an OR over
their neurons. The shared weights, the aims and the filling in are ours.

    fast += (last pixels - fast) / fast_time
    slow += (last fast - slow) / slow_time
    drive = w . (what is heard in the ring)    it fires if drive > threshold

    its pixel is lit:   error = plasticity * max(0, AIM - drive)
    its pixel is dark:  error = restraint * min(0, REST - drive)
    w += rate * error * input, at every place

    plasticity = max(0, 1 - suppression * behind / CLOSE)

`behind` is how much less driven it is than the best of its pixel and layer.
"""

import numpy as np

from tuisniff import RingRule, param

AIM = 1.45  # the drive that a neuron should reach if its pixel is lit
REST = 0.65  # and stay under if it is dark
CLOSE = 0.05  # being this far behind costs a neuron `suppression`
ROUNDS = 2  # of guessing in a frame, at most


class Completion(RingRule):
    integrators = param(True, "Whether neurons also hear the recent past")
    learning_rate = param(0.04, "How far an error moves a weight", 0, 1, 0.01)
    suppression = param(0.2, "How much a neuron's success slows its rivals' learning", 0, 1, 0.05)
    restraint = param(0.8, "A false alarm teaches this many times as much as a miss", 0.1, 10, 0.1)
    threshold = param(1.0, "A neuron fires when its weighted input passes this", 0.1, 10, 0.1)
    fast_time = param(1.5, "Steps over which the first integrator follows spikes", 1, 20, 0.5)
    slow_time = param(3.0, "Steps over which the second integrator follows the first", 1, 20, 0.5)
    faintest = param(0.15, "A trace that falls below this crumbles to 0", 0.01, 1, 0.01)

    def respond(self, frame, hidden, last):
        last_pixels, last_fast, last_slow = last
        # Each pixel leaves a trace in a leaky integrator.
        fast = last_fast + (last_pixels - last_fast) / self.fast_time
        # A second integrator follows the first, and so lags further behind.
        slow = last_slow + (last_fast - last_slow) / self.slow_time
        # Layer 1 hears both traces, and the frame: dark behind the patch.
        signals = np.array([frame, fast, slow])
        # A faint trace crumbles away, as all do if integrators are off.
        signals[1:] *= signals[1:] >= (self.faintest if self.integrators else np.inf)

        for _ in range(ROUNDS):
            heard = signals
            drives = []
            for layer in self.synapses:
                # Each neuron adds up what it hears in the ring round its pixel.
                drives.append(layer.drive(heard))
                # The next layer, whose ring is wider, hears which of them fire.
                heard = drives[-1] > self.threshold
            drive = np.array(drives)
            spikes = drive > self.threshold
            # The OR: a hidden pixel is guessed if any of its neurons fires.
            filled = hidden & spikes.any(axis=(0, 1))
            # The guess takes the place of what the patch hides.
            signals[0] = frame + filled
            # If it put anything there, another round has more to go on.
            if not filled.any():
                break
        return signals, drive, spikes

    def learn(self, frame, hidden, signals, drive, spikes, rng):
        # A pixel behind the patch is neither lit nor dark, and teaches nothing.
        lit = frame > 0
        dark = ~(lit | hidden)
        # A neuron is mistaken if a dark pixel has not left it at rest.
        mistaken = (drive > REST) & dark
        # It should have been driven less.
        error = self.restraint * (REST - drive) * mistaken

        # The neurons of each lit pixel are rivals for it.
        contest = drive[:, :, lit].copy()
        # In each layer, all are behind the most driven.
        behind = contest.max(axis=1, keepdims=True) - contest
        # It slows them, so that each learns another way for a pixel to be lit.
        plasticity = np.maximum(0, 1 - self.suppression / CLOSE * behind)
        # They should have been driven more, unless they have reached the aim.
        error[:, :, lit] = plasticity * np.maximum(0, AIM - contest)

        # All places teach the same weights, so each counts less in a busy frame.
        rate = self.learning_rate / (np.count_nonzero(lit) + 10)
        heard = signals
        for layer, errors, fired in zip(self.synapses, error, spikes, strict=True):
            # The delta rule moves each weight by the error times its input.
            layer.learn(heard, errors, rate)
            heard = fired
