"""The measures on running text. Each is taken from the `Record` of the latest steps.

A *cut* is a step at which the upper layer changed, and a *start* is a letter that does begin a word.

For tokens, a line counts as a word. A text with no space in it has no `boundaries`. The untrained level is
that of the first 1,000 symbols, with learning off.

A second reading is partly recalled, which raises `next` and spoils the cuts. So if a pass takes 20,000 steps
or more, the scores stay as they were at the end of the first, until a setting changes. A shorter text, such
as a tune, is scored on every pass.
"""

import numpy as np

from tuisniff.labkit.measure import Measures, Trivial, measure
from tuisniff.labs.pooling.evaluation import mean_or_zero
from tuisniff.labs.pooling.reading.record import GUESSED, Record


def f1(cuts: np.ndarray, starts: np.ndarray) -> float:
    """Return the harmonic mean of the share of cuts that are starts, and of starts that are cuts."""
    both = np.count_nonzero(cuts & starts)
    return 2 * int(both) / max(int(np.count_nonzero(cuts) + np.count_nonzero(starts)), 1)


@measure(
    trivial=Trivial("commonest", "commonest"),
    help="How often the memory's likeliest symbol was the one that came, over the last 20,000. Each is "
    "guessed before it is learned. One dashed level is what always guessing the commonest would score.",
)
def next(record: Record) -> float:
    """The share of the symbols that the memory had thought likeliest."""
    return mean_or_zero(record.latest("flags") & GUESSED > 0)


@measure(
    form="{:.2f}",
    trivial=Trivial("everywhere", "cut all"),
    help="How well the upper layer's changes match the starts of words, as F1, over the last 20,000 symbols. "
    "It never sees what comes next. One dashed level is what a cut at every letter would score.",
)
def boundaries(record: Record) -> float:
    """The F1 of the cuts, against the first letters of words. A *cut* is a step at which most of the top
    layer's active columns have just come on. One at a space counts for the next letter.
    """
    letters = record.letters()
    return f1(letters.cuts, letters.starts)


@measure(
    form="{:.2f}",
    high=None,
    help="How surprised the memory was by each symbol, in bits. It is what the text would shrink to, if the "
    "memory were used to compress it. Lower is better.",
)
def bits(record: Record) -> float:
    """The mean of -log2 of the chance that the memory had given each symbol."""
    if not record.counted:  # every symbol still has the same chance
        return float(np.log2(record.alphabet))
    return float(record.latest("surprises").mean())


@measure()
def commonest(record: Record) -> float:
    """What `next` would be for a guess that is always the commonest symbol."""
    return int(np.bincount(record.latest("symbols")).max(initial=0)) / max(record.counted, 1)


@measure(form="{:.2f}")
def everywhere(record: Record) -> float:
    """What `boundaries` would be with a cut at every letter."""
    starts = record.letters().starts
    return f1(np.ones_like(starts), starts)


@measure(form="{:.2f}", high=None)
def passes(record: Record) -> float:
    """How many times over it has read the pages in use."""
    return record.read / record.pass_length


MEASURES = Measures(
    next,
    boundaries,
    bits,
    commonest,
    everywhere,
    passes,
    introduction="""
    These are the pooling lab's, on running text. They cover the last 20,000 symbols, each guessed before it
    was learned. A text of that length or more is scored only on its first pass.
    """,
)
