"""Each neuron learns to fire with a target that it cannot hear.

After Michael Reiss, Intra-Learning Networks: the full system. The form of
the integrators, the cap and the restraint are ours.

    fast += (last spike - fast) / fast_time
    slow += (last fast - slow) / slow_time
    spike = w . (spikes, fast, slow) + min(w . recurrent, cap) > threshold

    on a miss:         w += rate * max(0, 1 - suppression * rivals) * input
    on a false alarm:  w -= rate * restraint * input

`rivals` counts the neurons nearby that fired with their targets.
"""

import numpy as np

from tuisniff import LayersRule, Signals, param


class Emulation(LayersRule):
    integrators = param(True, "Whether neurons also hear the recent past")
    learning_rate = param(0.04, "How far an error moves a weight", 0, 1, 0.01)
    suppression = param(0.2, "How much a neuron's success slows its rivals' learning", 0, 1, 0.05)
    restraint = param(0.8, "A false alarm teaches this many times as much as a miss", 0.1, 10, 0.1)
    threshold = param(1.0, "A neuron fires when its weighted input passes this", 0.1, 10, 0.1)
    recurrent_cap = param(0.8, "The most that the same and later layers can add", 0, 10, 0.1)
    fast_time = param(1.5, "Steps over which the first integrator follows spikes", 1, 20, 0.5)
    slow_time = param(3.0, "Steps over which the second integrator follows the first", 1, 20, 0.5)
    crumble = param(0.04, "An integrator that falls below this drops to 0", 0.01, 1, 0.01)

    def respond(self, frame, last):
        # Each spike leaves a trace in a leaky integrator.
        fast = last.fast + (last.spikes - last.fast) / self.fast_time
        # A second integrator follows the first, and so lags further behind.
        slow = last.slow + (last.fast - last.slow) / self.slow_time
        # A faint trace crumbles away, as all do if integrators are off.
        faintest = self.crumble if self.integrators else np.inf
        fast *= fast >= faintest
        slow *= slow >= faintest

        # A neuron is driven by the traces in the layer before its own.
        drive = self.synapses.drive(fast=fast, slow=slow)
        # Its own layer and the next add their last spikes, up to a cap.
        recurrent = self.synapses.drive(recurrent=last.spikes)
        recurrent = np.minimum(recurrent, self.recurrent_cap)

        # The pixels fire where the frame is lit.
        spikes = np.zeros_like(last.spikes)
        spikes[self.neurons.pixels] = frame.ravel()
        # The layers take turns, so the frame reaches them all in one step.
        for layer in self.neurons.layers:
            # This layer hears the new spikes of the one before it.
            drive = self.synapses.drive(spikes=spikes, into=layer, plus=drive)
            # Its neurons fire if all that they hear passes the threshold.
            spikes[layer] = drive[layer] + recurrent[layer] > self.threshold
        return Signals(spikes, fast, slow, recurrent=last.spikes)

    def learn(self, signals, rng):
        # Each neuron should have fired if its target did.
        wanted = signals.spikes[self.neurons.targets]
        # It has a hit if they both fired.
        hits = signals.spikes * wanted
        # It has missed if only the target fired.
        misses = wanted - hits
        # It has raised a false alarm if it fired alone.
        false_alarms = signals.spikes - hits

        # Its rivals are the hits in the 3x3 columns around its own.
        rivals = self.neurons.around(hits, radius=1)
        # They slow it, so that neighbours learn different things.
        plasticity = np.maximum(0, 1 - self.suppression * rivals)
        # Only misses are slowed, or a layer that all fired could never stop.
        error = plasticity * misses - self.restraint * false_alarms
        # The delta rule moves each weight by the error times its input.
        self.synapses.learn(signals, self.learning_rate * error)
