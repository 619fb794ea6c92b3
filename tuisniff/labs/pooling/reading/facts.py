"""What missions can ask about the pooling lab on running text, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. A *cut* is a letter at which the
upper layer changed, and a *start* is one that does begin a word. Each fact covers the steps that the measure
`boundaries` does, which is the F1 of the cuts against the starts.
"""

from tuisniff.labs.pooling.evaluation import mean_or_zero
from tuisniff.labs.pooling.reading.lab import ReadingLab
from tuisniff.labs.pooling.reading.measures import f1


def starts_found(lab: ReadingLab) -> float:
    """The share of the words at whose first letter the upper layer changed, in the last 20,000 symbols."""
    letters = lab.letters()
    return mean_or_zero(letters.cuts[letters.starts])


def cuts_right(lab: ReadingLab) -> float:
    """The share of the upper layer's changes that came at the first letter of a word, in those symbols."""
    letters = lab.letters()
    return mean_or_zero(letters.starts[letters.cuts])


def miscut(lab: ReadingLab) -> int:
    """What the F1 of those two lacks of 100%, in whole points, as a cost."""
    letters = lab.letters()
    return round(100 * (1 - f1(letters.cuts, letters.starts)))


FACTS = (starts_found, cuts_right, miscut)
