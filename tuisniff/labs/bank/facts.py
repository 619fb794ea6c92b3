"""What missions can ask about the bank lab, beyond its measures.

A mission is a puzzle for the user, and its goals test these facts. The first line of each fact's docstring is
in the manual. A pattern is a small picture, from -1 (white) to 1 (black). Each neuron has an expectation of
every pixel, and a confidence from 0 to 1. The neuron that wins an input answers it, and a naive one has
learned nothing. A pixel is right if the expectation has its sign. A neuron is sure from a confidence of
`SURE`, 0.7, and a pattern is held if a sure neuron has every pixel right.
"""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labkit.banks.measures import GREY, SURE
from tuisniff.labs.bank.lab import BankLab


def _check_pattern(lab: BankLab, pattern: int) -> None:
    count = len(lab.source.patterns)
    if type(pattern) is not int or not 1 <= pattern <= count:
        raise UserError(f"a pattern is a whole number from 1 to {count:,}, not {pattern!r}")


def _pixels_of(lab: BankLab, pattern: int) -> np.ndarray:
    """Return the pattern of that number, counted from 1 as on the screen."""
    _check_pattern(lab, pattern)
    return lab.source.patterns.values[pattern - 1].ravel()


def _worst_pixels(lab: BankLab, pattern: int) -> np.ndarray:
    """Return each neuron's agreement with a pattern at its worst pixel. Below 0, that has the wrong sign."""
    pixels = _pixels_of(lab, pattern)
    has_sign = np.abs(pixels) > GREY  # pixels near mid grey, which is 0, do not count
    if not has_sign.any():  # mid grey is never held
        return np.zeros(lab.learner.neurons)
    agreement = lab.learner.expectations[:, has_sign] * np.sign(pixels[has_sign])
    return agreement.min(axis=1)


def sureness(lab: BankLab, pattern: int) -> float:
    """The top confidence among neurons with every pixel of that pattern right. From 0.7 it is held."""
    return float(lab.learner.confidence[_worst_pixels(lab, pattern) > 0].max(initial=0))


def grip(lab: BankLab, pattern: int) -> float:
    """How right the best sure neuron's worst pixel of that pattern is, from -1 to 1. Above 0 it is held."""
    return float(_worst_pixels(lab, pattern)[lab.learner.confidence >= SURE].max(initial=-1))


def imprint(lab: BankLab, pattern: int) -> float:
    """How right the best neuron's worst pixel of that pattern is, however unsure. At 0 it is forgotten."""
    return float(_worst_pixels(lab, pattern).max(initial=0))


def changed(lab: BankLab, pattern: int) -> float:
    """In how many pixels the input in view differs from that pattern, before noise. Greys count in part."""
    return float(np.abs(lab.source.clean.ravel() - _pixels_of(lab, pattern)).sum() / 2)


def mistaken(lab: BankLab, pattern: int) -> bool:
    """1 if the last input went to a neuron that was not naive, and stands for another pattern than that."""
    _check_pattern(lab, pattern)
    watch = lab.watch  # it records the last winner, and whether that was naive before it won
    if watch.winner is None or watch.was_naive:
        return False
    stands_for = watch.stands_for(watch.winner)  # the index of the pattern nearest to its expectation
    classes = lab.source.patterns.classes  # patterns with the same name have the same class
    return stands_for is not None and bool(classes[stands_for] != classes[pattern - 1])


def _patterns_in_use(lab: BankLab) -> np.ndarray:
    """Return the patterns that the lab is showing, or a sample if they are very many, a flat row each."""
    # `judged` holds their indices, and `now` moves those of a drifting set to where they are at present.
    patterns = lab.source.now(lab.source.patterns.values[lab.watch.judged])
    return patterns.reshape(len(patterns), -1)


def _answers(lab: BankLab) -> np.ndarray:
    """Return the neuron that answers each pattern in use."""
    return lab.learner.respond(_patterns_in_use(lab))


def owned(lab: BankLab) -> int:
    """How many different neurons answer the held patterns. Two that share a neuron count once."""
    # `holds` says whether each pattern in use is held.
    return len(set(_answers(lab)[lab.watch.holds()].tolist()))


def area(lab: BankLab) -> int:
    """How many pixels are not the same in all the patterns in use."""
    return int(np.count_nonzero(np.ptp(_patterns_in_use(lab), axis=0)))


def idle(lab: BankLab) -> int:
    """How many neurons answer none of the patterns in use."""
    return lab.learner.neurons - len(set(_answers(lab).tolist()))


def busiest(lab: BankLab) -> float:
    """The largest share of the patterns in use that one neuron answers."""
    return float(np.bincount(_answers(lab)).max() / len(lab.watch.judged))


def wrong(lab: BankLab) -> int:
    """How many of every 100 inputs are answered wrongly: what accuracy lacks, as a cost."""
    return round(100 * (1 - lab.measures()["accuracy"]))


FACTS = (sureness, grip, imprint, changed, mistaken, owned, area, idle, busiest, wrong)
