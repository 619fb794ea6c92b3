"""The measures that the model lab adds to a model's own, for those models to which each applies.

A held-out pattern is never taught. `tests` holds the labelled probes: patterns with the lab's noise,
which are answered but not learned.
"""

from functools import cached_property

import numpy as np

from tuisniff.labkit.measure import Companion, Measures, Trivial, measure
from tuisniff.labs.model.damage import Damage
from tuisniff.labs.model.testing import Probes, Tests
from tuisniff.models.custom.model import CustomModel


class Evaluation:
    """The learner's answers to the lab's probes, at one step. A part that no measure needs may be missing."""

    tests: Tests
    damage: Damage

    def __init__(self, learner: CustomModel) -> None:
        self.learner = learner

    def answers(self, probes: Probes) -> np.ndarray:
        """Return the label that a classifier gives each probe."""
        return self.learner.respond(self.tests.inputs_now(probes))

    @cached_property
    def held_out_answers(self) -> np.ndarray:
        return self.answers(self.tests.held_out)

    @cached_property
    def misnamed(self) -> np.ndarray:
        """The places, among the held-out probes, of those that a classifier gets wrong."""
        return np.flatnonzero(self.held_out_answers != self.tests.held_out.labels)

    def codes(self, probes: Probes) -> np.ndarray:
        return self.learner.codes(self.tests.inputs_now(probes))


@measure(
    help="The model is given patterns with an eighth of their pixels flipped. This is how many fewer are "
    "wrong in its Recall. A model that only hands back its input mends nothing."
)
def mended(evaluation: Evaluation) -> float:
    """Up to six probes have 12% of their pixels flipped. This is the share by which `Recall` has fewer wrong
    signs than they had, or 0 if it has more.
    """
    wrong = evaluation.damage.wrong_pixels(evaluation.learner)
    return max(1 - wrong.after / wrong.before, 0.0) if wrong.before else 0.0


@measure(
    companion=Companion("taught_accuracy", "held out", "taught"),
    trivial=Trivial("commonest", "guessing"),
    help="How often it names a pattern that it was never taught, beside how often it names those that it is "
    "taught. A gap between them is overfitting. Guessing is always naming the commonest class.",
)
def accuracy(evaluation: Evaluation) -> float:
    """A classifier's: the share of up to 1,000 held-out patterns that it names rightly."""
    return evaluation.tests.held_out.share_right(evaluation.held_out_answers)


@measure(label="Taught", help="How often it names the patterns that it is being taught.")
def taught_accuracy(evaluation: Evaluation) -> float:
    """The same on up to 250 of the patterns that it is being taught."""
    return evaluation.tests.taught.share_right(evaluation.answers(evaluation.tests.taught))


@measure()
def commonest(evaluation: Evaluation) -> float:
    """The `accuracy` of always naming the class that is taught most often."""
    return evaluation.tests.commonest


@measure(
    low=None,
    high=None,
    form="{:.1%}",
    trivial=Trivial("input_readout", "raw input"),
    help="How well the classes can be read from the model's code, on patterns that it was never shown. A "
    "linear readout sees the labels, and the model does not. Raw input is the same readout with no model.",
)
def readout(evaluation: Evaluation) -> float:
    """For a model with `code`: a ridge regression is fitted from the codes of up to 1,000 patterns to their
    classes. This is its accuracy on the held-out patterns.
    """
    tests = evaluation.tests
    if not len(tests.held_out.indices):
        return 0.0
    return tests.readout(evaluation.codes(tests.fitted), evaluation.codes(tests.held_out))


@measure()
def input_readout(evaluation: Evaluation) -> float:
    """The same readout, from the inputs themselves."""
    return evaluation.tests.input_readout


OF_CLASSIFIERS = (accuracy, taught_accuracy, commonest)
OF_CODES = (readout, input_readout)
ON_HELD_OUT = (accuracy.name, commonest.name, readout.name, input_readout.name)

EVERY_MEASURE = Measures(
    mended,
    *OF_CLASSIFIERS,
    *OF_CODES,
    introduction="""
    A model brings its own measures, and the lab adds those of these that apply. `mended` needs a picture
    called `Recall`, of the input's size. The others need labels, and are taken with the lab's noise.
    """,
)
