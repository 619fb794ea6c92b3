"""The pooling lab's one-line status sentences: on the last step, on its progress, and on a drawing.

Words are shown a symbol at a time, with blank gaps between them. The lowest layer predicts each symbol, and
the top layer should keep the same columns (groups of cells) on throughout a word. `lab.anomalies` has the
share of the lowest layer's active columns that were unpredicted at each recent step, or `IN_GAP`. Text in ‹›
is shown as a key.
"""

import numpy as np

from tuisniff.labkit.sources.words import DRAWING
from tuisniff.labs.pooling.evaluation import IN_GAP
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.models.pooler import Engagement
from tuisniff.stimuli.sequences import GAP

SURPRISING = 0.5  # the anomaly score from which a symbol counts as unexpected
ALIKE = 0.25  # the share of its columns that a drawing must have in common with a symbol to be likened to it
# A drawing is compared with so many symbols at most, from so many words.
COMPARED_SYMBOLS = 64
COMPARED_WORDS = 100


def symbol_name(symbol: str) -> str:
    if symbol == GAP:
        return "a gap"
    if symbol == DRAWING:
        return "your drawing"
    return f"“{symbol}”"


def describe_progress(lab: PoolingLab) -> str:
    """Give the leading measure, beside what it would be with no learning.

    That is how often a word is named when it is entered in the middle or, if these words do not allow that
    measure (it is `meaningless`), when it is seen from its start.
    """
    if "mid_entry" in lab.meaningless:
        measure = "identified"
        subject = "Words named"
    else:
        measure = "mid_entry"
        subject = "Words named with their start missed"
    words = f"{subject}: {lab.measures()[measure]:.0%}"
    untrained = lab.untrained_levels().get(measure)
    if untrained is not None:
        words += f", untrained {untrained:.0%}"
    return f"{words}. Slow it with ‹-›"


def describe_step(lab: PoolingLab) -> str:
    """Say how the lowest layer took the last symbol, and what the top layer did."""
    if lab.anomalies[-1] == IN_GAP:
        columns_on = len(lab.learner.layers[-1].now.columns)
        if columns_on:
            return f"A gap: the upper layer keeps {columns_on} columns on"
        return "A gap: all is quiet"
    name = symbol_name(chr(lab.source.tape[-1]))  # the tape has the code point of each recent symbol
    words = f"{name[0].upper()}{name[1:]} {_lowest_layers_verdict(lab)}"
    if lab.settings["layers"] == 1:
        return words
    words += f"; the upper layer {_top_layers_action(lab)}"
    guessed = lab.guesses()[0]  # the index of the word that the top layer's activity is most like
    if guessed is not None:
        words += f", and reads “{lab.source.words[guessed]:.14}”"
    return words


def _lowest_layers_verdict(lab: PoolingLab) -> str:
    """Say whether the last symbol was expected, the first of a word, or a surprise."""
    if lab.anomalies[-1] < SURPRISING:
        return "was expected"
    if lab.anomalies[-2] == IN_GAP:
        return "begins a word"
    return "was a surprise"


def _top_layers_action(lab: PoolingLab) -> str:
    """Say whether the top layer recognises a word (is *engaged*), and if it keeps its columns on."""
    top = lab.learner.layers[-1].now
    if top.engagement == Engagement.NOT:
        return "is lost"
    if top.engagement == Engagement.NEWLY:
        return "starts a word"
    stayed_on = int(lab.activity[-2:, -1].all(axis=0).sum())  # `activity` is (steps, layers, columns)
    return "holds" if 2 * stayed_on >= len(top.columns) else "changes"


def describe_drawing(lab: PoolingLab, drawing: np.ndarray) -> str:
    """Say which known symbol turns on most of the same columns as a drawing, if any is like it."""
    source = lab.source
    columns = np.flatnonzero(lab.learner.columns_of(source.bits(drawing)))
    if not len(columns):
        return "Draw a symbol; too little ink is a gap. ‹enter› shows it, and ‹a› names it"
    spelled = "".join([*source.drawn, *source.words[:COMPARED_WORDS]])
    symbols = "".join(dict.fromkeys(spelled))[:COMPARED_SYMBOLS]
    shared = lab.learner.columns_of(source.encode(symbols))[:, columns].sum(axis=1)
    if shared.max() < ALIKE * len(columns):
        return "This would be a new symbol. ‹enter› shows it, and ‹a› names it for use in words"
    return f"This shares {shared.max()} of its {len(columns)} columns with “{symbols[shared.argmax()]}”"
