"""The scorecard's tasks, and harder or other variants of them, for any online clusterer.

Each is one pass over a stream, with no warning of a change. Peers have no confidence, so to hold a pattern
they need only its signs. The wine is scikit-learn's set.

The defaults of `lasting` were tuned on all but the last two tasks, with other seeds. It loses clearly on
those, and lower margins for noise do not help. The likely cause is that a recruit starts as a copy of one
noisy input, too far from the next of its class to win it.
"""

from functools import partial

import numpy as np
from sklearn.datasets import load_wine, make_blobs, make_classification

from tuisniff.studies.claims.lessons import PATTERNS, SIX, shuffled
from tuisniff.studies.scorecard import bank
from tuisniff.studies.scorecard.lessons import marked_by_classifying, marked_by_holding, marked_by_probes


def all_patterns(chance, steps, level):
    return marked_by_probes(shuffled(PATTERNS, steps, level, chance)[0], PATTERNS, level, chance)


def kept_from_lingers(chance):
    others = shuffled(PATTERNS[6:], 100_000, 0.5, chance)[0]
    return marked_by_holding(np.concatenate([np.repeat(SIX, 8, axis=0), others]), SIX)


def own_random_pixels(chance):
    """12 patterns, in each of which a different 15 of the 25 pixels are tossed afresh every time."""
    patterns = chance.choice(bank.SIGNS, (12, 25))
    tossed = chance.permuted(np.tile(np.arange(25) < 15, (12, 1)), axis=1)
    labels = chance.integers(12, size=2500)
    x = np.where(tossed[labels], chance.choice(bank.SIGNS, (2500, 25)), patterns[labels])
    return marked_by_classifying(x, labels, chance)


def faint_digits(chance, by_class=False, shift=0.0):
    x, labels = bank.load_digits()
    return marked_by_classifying(x / 4 + shift, labels, chance, by_class)


def wine(chance, by_class=False):
    x, labels = load_wine(return_X_y=True)
    return marked_by_classifying(bank.stretched(x), labels, chance, by_class)


def made(chance, make, **shape):
    x, labels = make(3000, random_state=chance.integers(2**31), **shape)
    return marked_by_classifying(bank.stretched(x), labels, chance)


TASKS = {
    "Digits, shuffled": bank.digits,
    "Digits, class by class": partial(bank.digits, by_class=True),
    "Digits at 1/4 contrast, shuffled": faint_digits,
    "Digits at 1/4 contrast, class by class": partial(faint_digits, by_class=True),
    "Digits at 1/4 contrast on white, class by class": partial(faint_digits, by_class=True, shift=-0.75),
    "25 patterns held, clean, 500 steps": bank.rote,
    "25 patterns, 50% noise, 500 steps": partial(all_patterns, steps=500, level=0.5),
    "25 patterns, 75% noise, 2,000 steps": partial(all_patterns, steps=2000, level=0.75),
    "6 patterns, 75% noise, live": bank.noise,
    "6 kept, taught in noise": partial(bank.keeping, steps=100_000),
    "6 kept, taught by 8 lingers": kept_from_lingers,
    "A full bank learns 25 new": bank.renewing,
    "Own random pixels": own_random_pixels,
    "Wine, shuffled": wine,
    "Wine, class by class": partial(wine, by_class=True),
    "Clouds, shuffled": bank.clouds,
    "Clouds, class by class": partial(bank.clouds, by_class=True),
    "Drift": bank.drift,
    # No constant of `lasting` was chosen on these.
    "Round blobs": partial(made, make=make_blobs, n_features=40, centers=20, cluster_std=10),
    "Clouds among idle inputs": partial(
        made, make=make_classification, n_features=50, n_informative=8, n_classes=4, class_sep=2
    ),
}
