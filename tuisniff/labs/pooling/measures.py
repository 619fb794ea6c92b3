"""The pooling lab's measures: the scores of an evaluation, and tallies of the recent steps.

The pooler is shown words a symbol at a time, and its top layer should keep the same columns (groups of cells)
on throughout each. A `Column` says whether a column is off or why it is on; `HELD` means that it had *pooling
excitation*, a charge left by earlier steps. A column *bursts* if its input was not predicted. A *showing* is
one pass through a word, and a *rehearsal* is a run through the words with learning off.

A rehearsal counts only steps where the symbols so far fit one word. It has at most 12 words, or about 100
letters: the first and the last in use. With one word there is no `overlap` or `prefix`, and if no word can be
told from its second half there is no `mid_entry`. At step 0, and after a brainwash, all nine measures come
from a rehearsal of the untrained network.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, measure
from tuisniff.labs.pooling.evaluation import IN_GAP, mean_or_zero
from tuisniff.models.pooler import Column, Trace

STINT_SHOWINGS = 4  # the words that stints are counted over; few, because that is done for each frame


class Stints(NamedTuple):
    """Counts of the top layer's activity, each summed over the latest showings of words.

    A stint is an unbroken run of steps for which one column stays on.
    """

    begun: int  # stints
    columns: int  # columns that were on at all in a showing
    active: int  # steps for which a column was on
    pooled: int  # those of them that had pooling excitation behind them
    dwell: int  # steps to a symbol


def count_stints(top: np.ndarray, words: np.ndarray, dwell: int) -> Stints:
    """Count the stints in `top`, which has a `Column` for each recent step and column.

    `words` has the word at each step, and is negative outside a word.
    """
    active = pooled = begun = columns = 0
    for showing in _latest_showings(words):
        on = top[showing] != Column.OFF.value
        turned_on = on[1:] & ~on[:-1]
        active += int(np.count_nonzero(on))
        pooled += int(np.count_nonzero(top[showing] == Column.HELD.value))
        begun += int(np.count_nonzero(on[0]) + np.count_nonzero(turned_on))
        columns += int(np.count_nonzero(on.any(axis=0)))
    return Stints(begun, columns, active, pooled, dwell)


def _latest_showings(words: np.ndarray) -> list[slice]:
    """Return the steps of the latest whole showings of words or, failing those, of the one under way."""
    changes = (np.flatnonzero(words[1:] != words[:-1]) + 1).tolist()
    whole = [slice(start, end) for start, end in pairwise(changes) if words[start] >= 0]
    if not whole and words[-1] >= 0:
        return [slice(max(changes, default=0), None)]
    return whole[-STINT_SHOWINGS:]


def anomalies_of(trace: Trace) -> np.ndarray:
    """Return the anomaly score of each step, or `IN_GAP` if no column of the lowest layer was on."""
    # `trace.columns` is (steps, layers, columns), and `trace.anomaly` is the share that burst at each step.
    return np.where(trace.columns[:, 0].any(axis=1), trace.anomaly, IN_GAP)


class Observations(NamedTuple):
    """What the lab's measures are taken from."""

    scores: Mapping[str, float]  # those of the latest evaluation, by name
    anomalies: np.ndarray  # the anomaly score of each recent step, or `IN_GAP`
    stints: Stints


@measure(
    help="How often the upper layer names a word that it has seen from its first symbol, in a rehearsal with "
    "learning off. Merely gathering the symbols does much of that, so see where the untrained level is."
)
def identified(seen: Observations) -> float:
    """The share of steps at which the true word leads every other by 0.1."""
    return seen.scores["identified"]


@measure(
    label="Midway",
    help="How often the upper layer names a word whose opening it missed, in a rehearsal with learning off. "
    "That takes learning: the rest of the word must call up the code of the whole. ‹M› tries it.",
)
def mid_entry(seen: Observations) -> float:
    """The same as `identified`, for words that are entered at the fourth symbol, or halfway if that is
    sooner.
    """
    return seen.scores["mid_entry"]


@measure()
def prefix(seen: Observations) -> float:
    """Stability less overlap, among the words that share the longest beginning."""
    return seen.scores["prefix"]


@measure(
    label="Steadiness",
    help="Stability: how alike the upper layer looks at different symbols of one word. Higher is better.",
)
def stability(seen: Observations) -> float:
    """The similarity within a word."""
    return seen.scores["stability"]


@measure(
    label="Words alike", help="Overlap: how alike the upper layer looks in different words. Lower is better."
)
def overlap(seen: Observations) -> float:
    """The similarity between words. A frozen layer scores 1 on both this and `stability`."""
    return seen.scores["overlap"]


@measure(
    label="Surprise",
    help="The share of the lower layer's columns that had not predicted their symbol, lately: the anomaly "
    "score. After a gap, nothing foretells the first symbol of a word.",
)
def anomaly(seen: Observations) -> float:
    """The share of the lowest layer's columns that burst, over the last 64 steps."""
    return mean_or_zero(seen.anomalies[seen.anomalies != IN_GAP])


@measure(form="{:.1f}", high=None)
def span(seen: Observations) -> float:
    """The mean length in symbols of a *stint*, for which one top column stays on, over the last four
    words.
    """
    stints = seen.stints
    return stints.active / stints.begun / stints.dwell if stints.active else 0.0


@measure()
def returns(seen: Observations) -> float:
    """The share of those stints in which a column comes back within one showing of a word."""
    stints = seen.stints
    return 1 - stints.columns / stints.begun if stints.active else 0.0


@measure()
def pooled(seen: Observations) -> float:
    """The share of the top layer's activity, in those words, that has pooling excitation behind it."""
    stints = seen.stints
    return stints.pooled / stints.active if stints.active else 0.0


MEASURES = Measures(
    identified,
    mid_entry,
    prefix,
    stability,
    overlap,
    anomaly,
    span,
    returns,
    pooled,
    introduction="""
    The first five come from a rehearsal of at most 12 words with learning off, at least every 2,048 steps.
    They compare the top layer's columns, by cosine, with those at *other positions* of each word.
    """,
)
