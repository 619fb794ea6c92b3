"""The stack lab's measures: how well the upper bank tells sequences apart, when it is given noisy probes.

A bank is a group of neurons that compete for each input, and the winner is its answer. The lower bank sees
patterns, and the upper one sees short sequences of them. The patterns come in a random walk, which may keep
for a while to one family (group) of them. A probe is a noisy sequence that is answered but not learned. A
naive neuron has learned nothing. Only these measures see labels; the banks never do.

A measure's docstring is its definition in the manual. `by_luck` says that the untrained level on its chart
counts the answers of naive neurons.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.banks.watch import BANK_MEASURES
from tuisniff.labkit.measure import Measures, measure


class UpperAnswers(NamedTuple):
    """How the upper bank answers noisy probes of each sequence that the walk can take."""

    usual: np.ndarray  # for each sequence, the commonest answer
    shares: np.ndarray  # how often that answer is given; 0 if its neuron is naive, or another sequence's
    family_shares: np.ndarray  # the same for each family
    naive: np.ndarray  # for each upper neuron, whether its answers count for nothing


def usual_answers(kinds: np.ndarray, answers: np.ndarray, naive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each kind of probe, its commonest neuron and the share of its probes that went to it.

    `kinds`, numbered from 0, and `answers` have an entry for each probe. The share is 0 if that neuron is
    `naive`, or more often answers another kind. So the shares fall if one kind is split among neurons, or
    if several kinds go to one.
    """
    counts = np.zeros((kinds.max() + 1, len(naive)), int)  # by kind and neuron
    np.add.at(counts, (kinds, answers), 1)
    usual_neuron = counts.argmax(axis=1)
    usual_kind = counts.argmax(axis=0)
    has_own_neuron = (usual_kind[usual_neuron] == np.arange(len(counts))) & ~naive[usual_neuron]
    shares = counts.max(axis=1) / counts.sum(axis=1)
    return usual_neuron, np.where(has_own_neuron, shares, 0.0)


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
