"""The claims of the article on temporal pooling: its hopes and fears, since it reports no results.

A pooler is a stack of layers that sees words one symbol at a step, with blank steps (gaps) between them. A
layer is made of columns of cells, and `layer.now` has its active `columns` and its `active` cells. A word's
code is the set of columns that are on in the top layer, and pooling should keep it steady through the word.
The article's three episodes are the learning rules `hold`, `segments` and `union`. `ponder` learns, `respond`
moves the activity on without learning, and `rehearse` plays from rest and changes nothing.

A `Report` has these scores. `stability` is the mean cosine between codes within a word. `identified` is the
share of steps at which the code names the right word, and `mid_entry` is the same for words that are entered
in the middle. `prefix` says how well the codes of two words that begin alike differ.

Each `@claim` function returns, for one seed, the number that its `figure` describes. The claim holds if the
mean over the seeds is from `least` to `most`. Its `controls` are baselines that are shown beside it.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from tuisniff.labs.pooling.controls import plain_or
from tuisniff.labs.pooling.evaluation import ENTRY, Evaluation, Report, normalised, resemblance
from tuisniff.models.pooler import Column, TemporalPooler
from tuisniff.stimuli.sequences import GAP, GAPS, WORDS, Stream, StreamCursor, encode
from tuisniff.studies.claims.claim import Claims, Measure, cached_per_seed

CLAIMS = Claims("three episodes of temporal pooling")
claim = CLAIMS.add
SHOWINGS = 30  # of each word, on average
PAUSE = GAP * max(GAPS)  # the longest gap between words
# The settings for a third layer that is spatial: it codes each step's input, and does not pool.
SPATIAL_TOP: dict[str, Any] = {"layers": 3, "third_layer": "spatial"}
ONE_CELL = SPATIAL_TOP | {"upper_cells": 1}  # the top then sees only which of the middle's columns are on


def train_pooler(
    words: Sequence[str], seed: int, showings: int = SHOWINGS, gaps: tuple[int, int] = GAPS, **settings: Any
) -> TemporalPooler:
    """Return a new pooler, trained on `words` in random order. `gaps` is the range of a gap's length."""
    stream = Stream(words, seed, gaps)
    pooler = TemporalPooler(seed=seed, **settings)
    mean_gap = sum(gaps) / 2
    steps = round(showings * sum(len(word) + mean_gap for word in words))
    text = stream.text(stream.play(StreamCursor(), steps))
    pooler.ponder(encode(text, seed))
    return pooler


@cached_per_seed
def trained(seed: int, rule: str, **settings: Any) -> TemporalPooler:
    """Return a pooler under `rule`, trained on the lab's words."""
    return train_pooler(WORDS, seed, rule=rule, **settings)


@cached_per_seed
def evaluation(seed: int) -> Evaluation:
    """Return the lab's test set, which shows each word whole and from its middle."""
    return Evaluation(WORDS, seed, showings=4)


@cached_per_seed
def report(seed: int, rule: str, **settings: Any) -> Report:
    """Return the trained pooler's scores on the test set."""
    return evaluation(seed).report(trained(seed, rule, **settings))


@cached_per_seed
def untrained_report(seed: int, rule: str, **settings: Any) -> Report:
    """Return the scores of a pooler that has learned nothing."""
    return evaluation(seed).report(TemporalPooler(rule=rule, seed=seed, **settings))


@cached_per_seed
def plain_or_report(seed: int) -> Report:
    """Return the scores of no pooler at all: the OR of the input's bits since the last gap."""
    return evaluation(seed).report_on(plain_or)


def controls(score: str, rule: str, **settings: Any) -> dict[str, Measure]:
    """Return the two controls for one of a report's scores: an untrained pooler, and the plain OR."""
    return {
        "untrained": lambda seed: getattr(untrained_report(seed, rule, **settings), score),
        "plain OR": lambda seed: getattr(plain_or_report(seed), score),
    }


def stability_gain(seed: int, report_of: Callable[..., Report], settings: dict[str, Any]) -> float:
    """Return what a third layer with these settings adds to the stability of `hold`.

    `report_of` is `report` or `untrained_report`.
    """
    return report_of(seed, "hold", **settings).stability - report_of(seed, "hold").stability


def final_code(pooler: TemporalPooler, text: str) -> np.ndarray:
    """Play `text` without learning, and return the top layer's columns at its last symbol."""
    return pooler.rehearse(encode(text, pooler.seed)).top[-1]


def cosine(one: np.ndarray, other: np.ndarray) -> float:
    """Return the cosine between two boolean vectors."""
    return float(resemblance(one, normalised(other)))


def own_union(pooler: TemporalPooler) -> float:
    """Return how much nearer an unknown word's code is to itself in another context than to another's.

    The unknown words are scrambles of known symbols, and the context is the known word that comes before.
    """
    once = final_code(pooler, WORDS[0] + "tmqxc2")
    again = final_code(pooler, WORDS[2] + "tmqxc2")
    other = final_code(pooler, WORDS[0] + "wh1nla")
    return cosine(once, again) - cosine(once, other)


def step_through(pooler: TemporalPooler, word: str) -> Iterator[TemporalPooler]:
    """Play a word to a copy of the pooler, without learning, and yield that copy after each symbol.

    The first symbol is not yielded, since nothing can have predicted it.
    """
    pooler = deepcopy(pooler)
    pooler.respond(encode(PAUSE + word[0], pooler.seed))
    for bits in encode(word[1:], pooler.seed):
        pooler.respond(bits)
        yield pooler


@cached_per_seed
def held_inputs(seed: int, rule: str, word: str) -> tuple[np.ndarray, list[np.ndarray]]:
    """Play a word to the trained pooler, and return the indices of what was active.

    They are the upper layer's columns at the word's end, and the lower layer's cells at each symbol but the
    first.
    """
    cells_by_symbol = []
    for pooler in step_through(trained(seed, rule), word):
        cells_by_symbol.append(np.flatnonzero(pooler.layers[0].now.active))
    return pooler.layers[1].now.columns, cells_by_symbol


@cached_per_seed
def states_while_repeating(seed: int) -> np.ndarray:
    """Train `union` on one word with no gaps, and repeat it for 200 steps.

    Return the state of each top column, as (step, column). It is a `Column`: OFF, on by its input (PREDICTED
    or BURSTING), or HELD on with the help of pooling.
    """
    word = WORDS[0]
    pooler = train_pooler([word], seed, showings=100, gaps=(0, 0), find_ends=False)
    return pooler.trace(encode(word * 25, seed)).columns[:, -1]


@claim(
    "hold: columns outlast a symbol",
    article='"active longer"',
    figure="stability {}",
    least=0.3,
    controls=controls("stability", "hold"),
)
def hold_lasts(seed: int) -> float:
    return report(seed, "hold").stability


@claim(
    "hold: the columns name the word",
    article='"sequence fingerprint"',
    figure="{} identified",
    style=".0%",
    least=0.9,
    controls=controls("identified", "hold"),
)
def hold_names(seed: int) -> float:
    return report(seed, "hold").identified


@claim(
    "hold: they name a word that is entered midway",
    article='"Maybe"',
    figure="{} identified",
    style=".0%",
    least=0.5,
    controls=controls("mid_entry", "hold"),
)
def hold_from_the_middle(seed: int) -> float:
    return report(seed, "hold").mid_entry


@claim(
    "hold: a word ends on much the same columns wherever it is entered",
    article='"will be similar"',
    figure="cosine {}",
    least=0.5,
)
def entries_are_similar(seed: int) -> float:
    """Return the mean cosine between a word's final codes when it is played whole and from its middle."""
    pooler = trained(seed, "hold")
    return fmean(cosine(final_code(pooler, word), final_code(pooler, word[ENTRY:])) for word in WORDS)


@claim(
    "hold: it ends on much the same cells too",
    article='"will be similar"',
    figure="cosine {}",
    least=0.5,
)
def entries_share_cells(seed: int) -> float:
    """Return the same cosine as `entries_are_similar`, for the upper layer's cells instead of its columns."""

    def last_cells(word: str) -> np.ndarray:
        *_, pooler = step_through(trained(seed, "hold"), word)
        return pooler.layers[1].now.active.ravel()

    return fmean(cosine(last_cells(word), last_cells(word[ENTRY:])) for word in WORDS)


@claim(
    "hold: a column loses inputs from its own word",
    article='"too much weakening"',
    figure="{} of them stay connected",
    style=".0%",
    most=0.9,
)
def hold_weakens(seed: int) -> float:
    """Return the share of the synapses from a word's cells to its columns that training leaves connected.

    A column's proximal segment is its synapses from the layer below. Each has a source cell and a permanence
    (a strength), and is connected if that reaches the setting `connected`.
    """
    untrained = TemporalPooler(rule="hold", seed=seed)
    connected = untrained.settings["connected"]
    still_connected = []
    for word in WORDS:
        columns, cells_by_symbol = held_inputs(seed, "hold", word)
        word_cells = np.concatenate(cells_by_symbol)
        for column in columns:
            (before,) = untrained.layers[1].proximal_segments(column)
            (after,) = trained(seed, "hold").layers[1].proximal_segments(column)
            from_word = np.isin(before.sources, word_cells) & (before.permanences >= connected)
            still_connected += (after.permanences[from_word] >= connected).tolist()
    return fmean(still_connected)


@claim(
    "hold: a spatial third layer names a word that is entered midway",
    article='"successfully name the sequence"',
    figure="{} identified",
    style=".0%",
    least=0.9,
    controls=controls("mid_entry", "hold", **SPATIAL_TOP),
)
def third_layer_names(seed: int) -> float:
    return report(seed, "hold", **SPATIAL_TOP).mid_entry


@claim(
    "hold: that layer is steadier than the second",
    article='"amplify temporal pooling"',
    figure="stability {}",
    style="+z.2f",
    least=0.05,
    controls={"untrained": lambda seed: stability_gain(seed, untrained_report, SPATIAL_TOP)},
)
def third_layer_amplifies(seed: int) -> float:
    return stability_gain(seed, report, SPATIAL_TOP)


@claim(
    "hold: with one cell in a column, that layer names such a word",
    article='"successfully name the sequence"',
    figure="{} identified",
    style=".0%",
    least=0.9,
    controls=controls("mid_entry", "hold", **ONE_CELL),
)
def one_cell_names(seed: int) -> float:
    return report(seed, "hold", **ONE_CELL).mid_entry


@claim(
    "hold: with one cell in a column, that layer is steadier",
    article='"amplify temporal pooling"',
    figure="stability {}",
    style="+z.2f",
    least=0.05,
    controls={"untrained": lambda seed: stability_gain(seed, untrained_report, ONE_CELL)},
)
def one_cell_amplifies(seed: int) -> float:
    return stability_gain(seed, report, ONE_CELL)


@claim(
    "segments: the columns name the word",
    article="the aim of pooling",
    figure="{} identified",
    style=".0%",
    least=0.9,
    controls=controls("identified", "segments"),
)
def segments_name(seed: int) -> float:
    return report(seed, "segments").identified


@claim(
    "segments: a column learns every symbol of its word",
    article='"learn each pattern"',
    figure="{} of symbols match it",
    style=".0%",
    least=0.9,
)
def segments_learn_each(seed: int) -> float:
    """Return the share of a word's columns that one of its symbols matches, on average.

    `overlap(cells)` counts, for each column, its connected synapses from those cells on its best segment.
    """
    upper = trained(seed, "segments").layers[1]
    shares = []
    for word in WORDS:
        columns, cells_by_symbol = held_inputs(seed, "segments", word)
        for cells in cells_by_symbol:
            matched = upper.overlap(cells)[columns] >= upper.settings["match_threshold"]
            shares.append(np.mean(matched))
    return fmean(shares)


@claim(
    "segments: a patchwork of its symbols does not excite a column",
    article='no "undesired patterns"',
    figure="{} of a symbol's excitation",
    style=".0%",
    most=0.5,
)
def segments_refuse_mixtures(seed: int) -> float:
    """Return how much a random mix of a word's cells excites its columns, as a share of a real symbol."""
    upper = trained(seed, "segments").layers[1]
    rng = np.random.default_rng(seed)
    shares = []
    for word in WORDS:
        columns, cells_by_symbol = held_inputs(seed, "segments", word)
        size = round(fmean(len(cells) for cells in cells_by_symbol))
        patchwork = rng.choice(np.unique(np.concatenate(cells_by_symbol)), size, replace=False)
        by_symbol = fmean(upper.overlap(cells)[columns].mean() for cells in cells_by_symbol)
        by_patchwork = upper.overlap(patchwork)[columns].mean()
        shares.append(by_patchwork / by_symbol)
    return fmean(shares)


@claim(
    "segments: its columns name a word that is entered midway",
    article="the aim of pooling",
    figure="{} identified",
    style=".0%",
    least=0.9,
    controls=controls("mid_entry", "segments"),
)
def segments_name_midway(seed: int) -> float:
    return report(seed, "segments").mid_entry


@claim(
    "segments: it beats hold on a word that is entered midway",
    article='"addresses the worries"',
    figure="{} identified",
    style="+z.0%",
    least=0.05,
)
def segments_from_the_middle(seed: int) -> float:
    return report(seed, "segments").mid_entry - report(seed, "hold").mid_entry


@claim(
    "segments: words that begin alike are confused",
    article='"fixates on the first few patterns"',
    figure="prefix {}",
    most=0.1,
    controls=controls("prefix", "segments"),
)
def segments_fixate(seed: int) -> float:
    return report(seed, "segments").prefix


@claim(
    "union: the endings of such words show",
    article='"solves the problem"',
    figure="prefix {}",
    least=0.2,
    controls=controls("prefix", "union"),
)
def union_shows_endings(seed: int) -> float:
    return report(seed, "union").prefix


@claim(
    "union: the columns name the word",
    article="the aim of pooling",
    figure="{} identified",
    style=".0%",
    least=0.9,
    controls=controls("identified", "union"),
)
def union_names(seed: int) -> float:
    return report(seed, "union").identified


@claim(
    "union: they name a word that is entered midway",
    article="the aim of pooling",
    figure="{} identified",
    style=".0%",
    least=0.9,
    controls=controls("mid_entry", "union"),
)
def union_from_the_middle(seed: int) -> float:
    return report(seed, "union").mid_entry


@claim(
    "union: the upper layer predicts which columns will join",
    article='"behave like lower layers"',
    figure="{} foreseen",
    style=".0%",
    least=0.5,
)
def union_predicts(seed: int) -> float:
    """Return the share of the upper columns that turn on within a word which were predicted a step before."""
    foreseen = []
    for word in WORDS:
        steps = []
        for pooler in step_through(trained(seed, "union"), word):
            upper = pooler.layers[1]
            steps.append((upper.now.columns, upper.predicted))
        for (before, predicted), (after, _) in pairwise(steps):
            joined = np.setdiff1d(after, before)
            foreseen += np.isin(joined, predicted).tolist()
    return fmean(foreseen)


@claim(
    "union: an unknown word gets a union of its own",
    article='"their own union representation"',
    figure="cosine {} nearer to itself than to another",
    least=0.5,
    controls={"untrained": lambda seed: own_union(TemporalPooler(rule="union", seed=seed))},
)
def unknown_union(seed: int) -> float:
    return own_union(trained(seed, "union"))


@claim(
    "union: a column whose pattern stays in view is beaten, and returns",
    article='"reactivates again soon afterward"',
    figure="{} do within 20 steps",
    style=".0%",
    least=0.5,
)
def long_in_view(seed: int) -> float:
    """Return the share of the columns on at first that ever go off and are back within 20 steps."""
    is_on = states_while_repeating(seed) != Column.OFF
    returned = []
    for column in np.flatnonzero(is_on[0]):
        steps_on = np.flatnonzero(is_on[:, column])
        absences = np.diff(steps_on) - 1
        returned.append(((absences > 0) & (absences <= 20)).any())
    return fmean(returned)


@claim(
    "union: before that, its input alone keeps it on",
    article='"the column stays active"',
    figure="{} ever outlast their excitation",
    style=".0%",
    least=0.5,
)
def outlasts_excitation(seed: int) -> float:
    """Return the share of the columns on at first that ever go from being held to being on by their input."""
    states = states_while_repeating(seed)
    states = states[:, states[0] != Column.OFF]
    held = states == Column.HELD
    on_by_input = np.isin(states, (Column.PREDICTED, Column.BURSTING))
    return (held[:-1] & on_by_input[1:]).any(axis=0).mean()
