"""What the article on temporal pooling hopes and fears of its three episodes. It reports no results."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from tuisniff.labs.pooling.controls import plain_or
from tuisniff.labs.pooling.measures import ENTRY, Exam, Report, resemblance, unit
from tuisniff.models.pooler import Column, TemporalPooler
from tuisniff.stimuli.sequences import GAP, GAPS, WORDS, Place, Stream, encode
from tuisniff.studies.claims.claim import Claims, Measure, shared

CLAIMS = Claims("three episodes of temporal pooling")
claim = CLAIMS.add
SHOWINGS = 30  # of each word, on average
PAUSE = GAP * GAPS[1]
SPATIAL_TOP: dict[str, Any] = {"layers": 3, "third_layer": "spatial"}
ONE_CELL = SPATIAL_TOP | {"upper_cells": 1}  # the top then sees only which of the middle's columns are on


def taught(
    words: Sequence[str], seed: int, showings: int = SHOWINGS, gaps: tuple[int, int] = GAPS, **settings: Any
) -> TemporalPooler:
    stream = Stream(words, seed, gaps)
    pooler = TemporalPooler(seed=seed, **settings)
    steps = round(showings * sum(len(word) + sum(gaps) / 2 for word in words))
    pooler.ponder(encode(stream.text(stream.play(Place(), steps)), seed))
    return pooler


@shared
def trained(seed: int, rule: str, **settings: Any) -> TemporalPooler:
    return taught(WORDS, seed, rule=rule, **settings)


@shared
def exam(seed: int) -> Exam:
    return Exam(WORDS, seed, showings=4)


@shared
def report(seed: int, rule: str, **settings: Any) -> Report:
    return exam(seed).report(trained(seed, rule, **settings))


@shared
def untrained_report(seed: int, rule: str, **settings: Any) -> Report:
    return exam(seed).report(TemporalPooler(rule=rule, seed=seed, **settings))


@shared
def plain_or_report(seed: int) -> Report:
    return exam(seed).report_on(plain_or)


def controls(score: str, rule: str, **settings: Any) -> dict[str, Measure]:
    """One of a report's scores, for a pooler that has learned nothing and for no pooler at all."""
    return {
        "untrained": lambda seed: getattr(untrained_report(seed, rule, **settings), score),
        "plain OR": lambda seed: getattr(plain_or_report(seed), score),
    }


def steadying(seed: int, report_of: Callable[..., Report], settings: dict[str, Any]) -> float:
    """What a third layer adds to the stability of `hold`."""
    return report_of(seed, "hold", **settings).stability - report_of(seed, "hold").stability


def codes(seed: int, rule: str, text: str) -> np.ndarray:
    return trained(seed, rule).rehearse(encode(text, seed)).top


def cosine(one: np.ndarray, other: np.ndarray) -> float:
    return float(resemblance(one, unit(other)))


def own_union(pooler: TemporalPooler) -> float:
    """Two scrambles of known symbols, one of them shown after two different words."""
    once, again, other = (
        pooler.rehearse(encode(text, pooler.seed)).top[-1]
        for text in (WORDS[0] + "tmqxc2", WORDS[2] + "tmqxc2", WORDS[0] + "wh1nla")
    )
    return cosine(once, again) - cosine(once, other)


def stepping(pooler: TemporalPooler, word: str) -> Iterator[TemporalPooler]:
    """A copy of the pooler after each symbol of a word but the first, which nothing can have predicted."""
    pooler = deepcopy(pooler)
    pooler.respond(encode(PAUSE + word[0], pooler.seed))
    for bits in encode(word[1:], pooler.seed):
        pooler.respond(bits)
        yield pooler


@shared
def held_inputs(seed: int, rule: str, word: str) -> tuple[np.ndarray, list[np.ndarray]]:
    """The upper columns at the end of a word, and the lower cells at each symbol."""
    steps = [
        (pooler.layers[1].now.columns, np.flatnonzero(pooler.layers[0].now.active))
        for pooler in stepping(trained(seed, rule), word)
    ]
    return steps[-1][0], [cells for _, cells in steps]


@shared
def repeating(seed: int) -> np.ndarray:
    """Under `union`, why each top column is on at each of 200 steps, while a known word repeats unbroken."""
    pooler = taught(WORDS[:1], seed, 100, (0, 0), find_ends=False)
    return pooler.trace(encode(WORDS[0] * 25, seed)).columns[:, -1]


@claim(
    "hold: columns outlast a symbol",
    '"active longer"',
    "stability {}",
    least=0.3,
    controls=controls("stability", "hold"),
)
def hold_lasts(seed: int) -> float:
    return report(seed, "hold").stability


@claim(
    "hold: the columns name the word",
    '"sequence fingerprint"',
    "{} identified",
    ".0%",
    least=0.9,
    controls=controls("identified", "hold"),
)
def hold_names(seed: int) -> float:
    return report(seed, "hold").identified


@claim(
    "hold: they name a word that is entered midway",
    '"Maybe"',
    "{} identified",
    ".0%",
    least=0.5,
    controls=controls("mid_entry", "hold"),
)
def hold_from_the_middle(seed: int) -> float:
    return report(seed, "hold").mid_entry


@claim(
    "hold: a word ends on much the same columns wherever it is entered",
    '"will be similar"',
    "cosine {}",
    least=0.5,
)
def entries_are_similar(seed: int) -> float:
    return fmean(
        cosine(codes(seed, "hold", word)[-1], codes(seed, "hold", word[ENTRY:])[-1]) for word in WORDS
    )


@claim("hold: it ends on much the same cells too", '"will be similar"', "cosine {}", least=0.5)
def entries_share_cells(seed: int) -> float:
    def last_cells(word: str) -> np.ndarray:
        *_, pooler = stepping(trained(seed, "hold"), word)
        return pooler.layers[1].now.active.ravel()

    return fmean(cosine(last_cells(word), last_cells(word[ENTRY:])) for word in WORDS)


@claim(
    "hold: a column loses inputs from its own word",
    '"too much weakening"',
    "{} of them stay connected",
    ".0%",
    most=0.9,
)
def hold_weakens(seed: int) -> float:
    newborn = TemporalPooler(rule="hold", seed=seed)
    kept = []
    for columns, symbols in (held_inputs(seed, "hold", word) for word in WORDS):
        for column in columns:
            (born,), (grown,) = (
                each.layers[1].proximal_segments(column) for each in (newborn, trained(seed, "hold"))
            )
            connected = newborn.settings["connected"]
            own = np.isin(born.sources, np.concatenate(symbols)) & (born.permanences >= connected)
            kept += (grown.permanences[own] >= connected).tolist()
    return fmean(kept)


@claim(
    "hold: a spatial third layer names a word that is entered midway",
    '"successfully name the sequence"',
    "{} identified",
    ".0%",
    least=0.9,
    controls=controls("mid_entry", "hold", **SPATIAL_TOP),
)
def third_layer_names(seed: int) -> float:
    return report(seed, "hold", **SPATIAL_TOP).mid_entry


@claim(
    "hold: that layer is steadier than the second",
    '"amplify temporal pooling"',
    "stability {}",
    "+z.2f",
    least=0.05,
    controls={"untrained": lambda seed: steadying(seed, untrained_report, SPATIAL_TOP)},
)
def third_layer_amplifies(seed: int) -> float:
    return steadying(seed, report, SPATIAL_TOP)


@claim(
    "hold: with one cell in a column, that layer names such a word",
    '"successfully name the sequence"',
    "{} identified",
    ".0%",
    least=0.9,
    controls=controls("mid_entry", "hold", **ONE_CELL),
)
def one_cell_names(seed: int) -> float:
    return report(seed, "hold", **ONE_CELL).mid_entry


@claim(
    "hold: with one cell in a column, that layer is steadier",
    '"amplify temporal pooling"',
    "stability {}",
    "+z.2f",
    least=0.05,
    controls={"untrained": lambda seed: steadying(seed, untrained_report, ONE_CELL)},
)
def one_cell_amplifies(seed: int) -> float:
    return steadying(seed, report, ONE_CELL)


@claim(
    "segments: the columns name the word",
    "the aim of pooling",
    "{} identified",
    ".0%",
    least=0.9,
    controls=controls("identified", "segments"),
)
def segments_name(seed: int) -> float:
    return report(seed, "segments").identified


@claim(
    "segments: a column learns every symbol of its word",
    '"learn each pattern"',
    "{} of symbols match it",
    ".0%",
    least=0.9,
)
def segments_learn_each(seed: int) -> float:
    upper = trained(seed, "segments").layers[1]
    return fmean(
        np.mean(upper.overlap(cells)[columns] >= upper.settings["match_threshold"])
        for columns, symbols in (held_inputs(seed, "segments", word) for word in WORDS)
        for cells in symbols
    )


@claim(
    "segments: a patchwork of its symbols does not excite a column",
    'no "undesired patterns"',
    "{} of a symbol's excitation",
    ".0%",
    most=0.5,
)
def segments_refuse_mixtures(seed: int) -> float:
    upper = trained(seed, "segments").layers[1]
    chance = np.random.default_rng(seed)
    shares = []
    for columns, symbols in (held_inputs(seed, "segments", word) for word in WORDS):
        size = round(fmean(map(len, symbols)))
        patchwork = chance.choice(np.unique(np.concatenate(symbols)), size, replace=False)
        whole = fmean(upper.overlap(cells)[columns].mean() for cells in symbols)
        shares.append(upper.overlap(patchwork)[columns].mean() / whole)
    return fmean(shares)


@claim(
    "segments: its columns name a word that is entered midway",
    "the aim of pooling",
    "{} identified",
    ".0%",
    least=0.9,
    controls=controls("mid_entry", "segments"),
)
def segments_name_midway(seed: int) -> float:
    return report(seed, "segments").mid_entry


@claim(
    "segments: it beats hold on a word that is entered midway",
    '"addresses the worries"',
    "{} identified",
    "+z.0%",
    least=0.05,
)
def segments_from_the_middle(seed: int) -> float:
    return report(seed, "segments").mid_entry - report(seed, "hold").mid_entry


@claim(
    "segments: words that begin alike are confused",
    '"fixates on the first few patterns"',
    "prefix {}",
    most=0.1,
    controls=controls("prefix", "segments"),
)
def segments_fixate(seed: int) -> float:
    return report(seed, "segments").prefix


@claim(
    "union: the endings of such words show",
    '"solves the problem"',
    "prefix {}",
    least=0.2,
    controls=controls("prefix", "union"),
)
def union_shows_endings(seed: int) -> float:
    return report(seed, "union").prefix


@claim(
    "union: the columns name the word",
    "the aim of pooling",
    "{} identified",
    ".0%",
    least=0.9,
    controls=controls("identified", "union"),
)
def union_names(seed: int) -> float:
    return report(seed, "union").identified


@claim(
    "union: they name a word that is entered midway",
    "the aim of pooling",
    "{} identified",
    ".0%",
    least=0.9,
    controls=controls("mid_entry", "union"),
)
def union_from_the_middle(seed: int) -> float:
    return report(seed, "union").mid_entry


@claim(
    "union: the upper layer predicts which columns will join",
    '"behave like lower layers"',
    "{} foreseen",
    ".0%",
    least=0.5,
)
def union_predicts(seed: int) -> float:
    foreseen = []
    for word in WORDS:
        uppers = (pooler.layers[1] for pooler in stepping(trained(seed, "union"), word))
        for (before, predicted), (after, _) in pairwise((up.now.columns, up.predicted) for up in uppers):
            foreseen += np.isin(np.setdiff1d(after, before), predicted).tolist()
    return fmean(foreseen)


@claim(
    "union: an unknown word gets a union of its own",
    '"their own union representation"',
    "cosine {} nearer to itself than to another",
    least=0.5,
    controls={"untrained": lambda seed: own_union(TemporalPooler(rule="union", seed=seed))},
)
def unknown_union(seed: int) -> float:
    return own_union(trained(seed, "union"))


@claim(
    "union: a column whose pattern stays in view is beaten, and returns",
    '"reactivates again soon afterward"',
    "{} do within 20 steps",
    ".0%",
    least=0.5,
)
def long_in_view(seed: int) -> float:
    top = repeating(seed) != Column.OFF
    absences = (np.diff(np.flatnonzero(column)) - 1 for column in top.T[top[0]])
    return fmean(((gaps > 0) & (gaps <= 20)).any() for gaps in absences)


@claim(
    "union: before that, its input alone keeps it on",
    '"the column stays active"',
    "{} ever outlast their excitation",
    ".0%",
    least=0.5,
)
def outlasts_excitation(seed: int) -> float:
    kinds = repeating(seed)
    kinds = kinds[:, kinds[0] != Column.OFF]
    unaided = np.isin(kinds, (Column.PREDICTED, Column.BURSTING))
    return ((kinds[:-1] == Column.HELD) & unaided[1:]).any(axis=0).mean()
