"""Names the stack's neurons by the patterns that they stand for, so that only patterns have numbers.

A lower neuron expects one pattern, and is called "3". An upper one expects a sequence, and is called "3→4".
A naive neuron has learned nothing, and has no name.
"""

import numpy as np

from tuisniff.labkit.banks.measures import resembles
from tuisniff.labkit.banks.watch import BankWatch
from tuisniff.models.bank import NeuronBank

ARROW = "→"


def expected_patterns(watch: BankWatch, expectations: np.ndarray) -> list[list[int | None]]:
    """Return, for each row of `expectations`, the pattern at each moment: None where it is like none."""
    patterns = watch.source.patterns.values
    moments = expectations.reshape(-1, patterns[0].size)
    nearest = watch.nearest_to_each(moments).tolist()
    found = [
        pattern if resembles(moment, patterns[pattern]) else None
        for moment, pattern in zip(moments, nearest, strict=True)
    ]
    length = expectations.shape[1] // patterns[0].size
    return [found[first : first + length] for first in range(0, len(found), length)]


def neuron_names(watch: BankWatch, bank: NeuronBank, neurons: np.ndarray) -> dict[int, str]:
    """Return the name of each of some `neurons`, of either bank, that is not naive."""
    recruited = neurons[~bank.naive[neurons]]
    sequences = expected_patterns(watch, bank.expectations[recruited])
    return {
        neuron: ARROW.join("?" if pattern is None else str(pattern + 1) for pattern in sequence)
        for neuron, sequence in zip(recruited.tolist(), sequences, strict=True)
    }


def neuron_name(watch: BankWatch, bank: NeuronBank, neuron: int) -> str:
    """Return what a sentence or a title calls one neuron, such as "[3→4]" or "[naive]"."""
    return f"[{neuron_names(watch, bank, np.array([neuron])).get(neuron, 'naive')}]"
