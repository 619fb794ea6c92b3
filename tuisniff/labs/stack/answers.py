"""How the upper bank answers noisy probes, and the stack lab's measures, which are taken from that."""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.banks.watch import BANK_MEASURES
from tuisniff.labkit.measure import Measures, measure


class UpperAnswers(NamedTuple):
    """How the upper bank answers noisy probes of each of the lab's `sequences`."""

    usual: np.ndarray  # for each sequence, the commonest answer
    shares: np.ndarray  # how often that is given, or 0 if it belongs to another sequence
    family_shares: np.ndarray  # the same for each family
    naive: np.ndarray  # for each upper neuron, whether its answers count for nothing


@measure(
    short_label="Apart",
    by_luck=True,
    help="The share of noisy sequences that go to an upper neuron of their own. On the usual walk, knowing "
    "only the latest pattern would score 50%.",
)
def told_apart(answers: UpperAnswers) -> float:
    """The share of noisy probes that get their sequence's usual answer. A sequence scores nothing if that
    neuron is naive, or more often answers another.
    """
    return float(answers.shares.mean())


@measure(
    label="Family",
    by_luck=True,
    help="How often patterns of one family get the same upper neuron, and no other family's.",
)
def families_told_apart(answers: UpperAnswers) -> float:
    """The same as `told_apart`, for whole families of patterns."""
    return float(answers.family_shares.mean())


@measure(form="{:.0f}", high=None)
def upper_recruited(answers: UpperAnswers) -> int:
    """The upper neurons that are not naive."""
    return int((~answers.naive).sum())


UPPER_MEASURES = Measures(told_apart, families_told_apart, upper_recruited)
MEASURES = Measures(
    *UPPER_MEASURES.declared.values(),
    *BANK_MEASURES.declared.values(),
    introduction="The lower bank has [the bank's measures](#bank).",
    details="""
    As in the bank, the levels marked "by luck" count naive neurons' answers. One neuron that answers
    everything has one sequence right, and one family.
    """,
)
