"""What missions can ask about the pooling lab, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. In this lab, words are shown a
symbol at a time. The lowest layer predicts the next symbol, and the upper layers *pool*: they learn, by a
chosen rule, to hold still for a whole word. The top layer's *guess* is the word whose usual activity is
clearly the most like its present activity.
"""

from tuisniff.core.errors import UserError
from tuisniff.labkit.sources.words import RECENT
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.models.pooler.lowest import LIKELY

HALF = 0.5  # of its columns must be predicted, for an HTM to expect a symbol


def expected(lab: PoolingLab) -> int:
    """How many different symbols the lowest layer expects next."""
    return len(lab.expected())


def futures(lab: PoolingLab, symbol: str) -> int:
    """How many different symbols the lowest layer would expect after that `symbol`, shown in no context."""
    if not isinstance(symbol, str) or len(symbol) != 1:
        raise UserError(f"a symbol is one character, not {symbol!r}")
    rested = lab.learner.at_rest()  # a copy with no activity, so the lab is left as it is
    rested.respond(lab.source.encode(symbol))
    _, inputs = lab.candidates()
    least = HALF if rested.lowest.is_htm else LIKELY
    return int((rested.expects(inputs) > least).sum())


def letters(lab: PoolingLab, after: int = 0) -> int:
    """The letters in all the words in use, leaving out the first `after` words."""
    if not isinstance(after, int) or after < 0:
        raise UserError(f"after is a number of words, 0 or more, not {after!r}")
    return sum(len(word) for word in lab.words_in_use[after:])


def shortest_word(lab: PoolingLab) -> int:
    """The letters in the shortest of the words in use."""
    return min(len(word) for word in lab.words_in_use)


def follows(lab: PoolingLab, rule: str) -> bool:
    """1 if the upper layers pool by `rule`, else 0."""
    return bool(lab.settings["rule"] == lab.parameters["rule"].parse(rule))


def names(lab: PoolingLab, word: str, steps: int = 1) -> bool:
    """1 if the top layer's guess was that `word` at each of the latest `steps`, else 0."""
    if not isinstance(steps, int) or not 1 <= steps <= RECENT:
        raise UserError(f"steps is a whole number from 1 to {RECENT}, not {steps!r}")
    # `lab.guesses` gives a word's index for each step, or None where there was no clear guess.
    return all(index is not None and lab.source.words[index] == word for index in lab.guesses(steps))


FACTS = (expected, futures, letters, shortest_word, follows, names)
