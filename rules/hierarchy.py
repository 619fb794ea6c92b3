"""Rival features learn to predict the layer below, from round a blind spot.

Every place of a layer has the same weights. With x for the inputs that are on
in the ring round a place, at each place and for each feature:

    drive = weights . x                it fires if drive > 1
    error = max(0, 1.7 - drive)        if it is the pupil of a target
            cost (0.7 - drive)         if it fired by mistake
    weights += rate error x / (sum(x) + 2)

A target is a place at which the layer below is on. Each layer has its own rate
and costs, and a feature's rate is less in a frame that teaches it much.

After Michael Reiss, "Intra-Learning Networks". The shared weights, the costs
and the way that pupils are chosen are ours.
"""

import numpy as np

from tuisniff import FeatureRule, loudest, param, take_turns

THRESHOLD = 1.0  # the drive above which a feature fires
AIM = 1.7  # the drive that a pupil moves towards
REST = 0.7  # the drive that a mistaken feature moves towards


class Hierarchy(FeatureRule):
    """At each step, the lowest layer responds and learns, and then the next."""

    suppression = param(True, "Whether a success stops rivals from learning")
    learning_rate = param(1.0, "Scales how far an error moves a weight", 0, 3, 0.1)
    fatigue = param(1.0, "Scales how much a busy feature gives way", 0, 5, 0.25)

    def reset(self, features, rng):
        self.busy = np.zeros(features, np.float32)

    def respond(self, layer, below):
        # Each feature adds up its weights for what is on in the ring.
        drive = layer.drive(below, floor=THRESHOLD)
        # If it fires, it expects activity in its blind spot: a target.
        fired = drive > THRESHOLD
        # The next layer hears only the loudest of those that fire at a place.
        relayed = fired & loudest(drive)
        return drive, fired, relayed

    def learn(self, layer, drive, fired, relayed, rng):
        # A feature is busy if it has taken many targets of late.
        busy = self.busy[layer.features]
        if self.suppression:
            # Each target goes to one pupil: the most driven, less its fatigue.
            # One that drives no feature enough is new, and goes to the idlest.
            pupils = take_turns(
                drive,
                busy,
                where=layer.target,
                fatigue=self.fatigue * layer.fatigue,
                vigilance=layer.vigilance,
                tiring=THRESHOLD,
            )
            # The loudest is excused if it only just missed a target.
            excused = relayed & (layer.near & ~layer.target)
        else:
            # Every feature learns every target, so they all learn alike.
            pupils = layer.target & np.ones_like(fired)
            # None is blamed for firing near one.
            excused = layer.near
        # Any other firing is a mistake.
        mistaken = fired & ~(pupils | excused)
        # A false alarm costs more than firing for a rival's target.
        cost = np.where(layer.near, layer.rivalry, layer.false_alarm)
        # A mistaken feature should have been driven less.
        error = cost * (REST - drive) * mistaken
        # A pupil should have been driven more, unless it has reached its aim.
        error[pupils] = np.maximum(AIM - drive[pupils], 0)
        if self.suppression and layer.once:
            # Each pupil finds the place at which it came nearest to its aim.
            least = error.min(axis=0, where=error > 0, initial=np.inf)
            # That success suppresses its lessons at other places.
            error[error > least] = 0
        # The delta rule. A feature with many lessons takes each more slowly.
        layer.learn(error, self.learning_rate * layer.rate, crowding=0.45)
        # Every feature rests a little.
        busy *= 0.98
