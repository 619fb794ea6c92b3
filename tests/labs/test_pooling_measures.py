"""The measures, and the end results of the rules."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from tuisniff.core.state import digest
from tuisniff.labs.pooling.evaluation import NO_GUESS, Evaluation, guess, resemblance
from tuisniff.models.pooler import TemporalPooler
from tuisniff.stimuli.sequences import GAPS, WORDS, Stream, StreamCursor, encode


def measure(pooler, *arguments, **options):
    return Evaluation(*arguments, **options).report(pooler)


@cache
def learned(rule, gaps=GAPS, **settings):
    pooler, stream = TemporalPooler(rule=rule, seed=7, **settings), Stream(WORDS, 7, gaps)
    pooler.ponder(encode(stream.text(stream.play(StreamCursor(), 3200)), 7))
    return pooler, measure(pooler, WORDS, 7, showings=4, gaps=gaps)


def scripted(top):
    return SimpleNamespace(rehearse=lambda bits: SimpleNamespace(top=top(bits)))


def test_a_frozen_layer_is_stable_but_identifies_nothing():
    report = measure(scripted(np.ones_like), WORDS, 0)
    assert (report.stability, report.overlap) == pytest.approx((1, 1))
    assert (report.identified, report.mid_entry, report.prefix) == pytest.approx((0, 0, 0), abs=1e-5)


def test_a_layer_that_copies_its_input_identifies_nothing():
    report = measure(scripted(lambda bits: bits), ("abcdef", "ghijkl"), 0)
    assert report.stability < 0.15
    assert report.identified == 0


def test_without_pooling_nothing_is_identified():
    report = learned("none")[1]
    assert report.identified < 0.05
    assert report.stability < 0.1


@pytest.mark.parametrize("rule", ["hold", "segments"])
def test_the_first_two_episodes_name_most_sequences_but_not_branches(rule):
    report = learned(rule)[1]
    assert report.identified > 0.6
    assert report.prefix < 0.5


def test_union_names_sequences_even_from_the_middle():
    report = learned("union")[1]
    assert report.identified >= 0.95
    assert report.mid_entry >= 0.85
    assert report.overlap < 0.15


@pytest.mark.parametrize("layers", [2, 3])
def test_forks_tells_branches_apart_too(layers):
    report = learned("forks", layers=layers)[1]
    assert report.identified >= 0.98
    assert report.mid_entry >= 0.95
    assert report.prefix >= 0.9
    assert report.similarity == pytest.approx(np.eye(6), abs=0.16)


def test_finding_ends_makes_up_for_missing_gaps():
    assert learned("union", (0, 0))[1].identified >= 0.95
    assert learned("union", (0, 0), find_ends=False)[1].identified < 0.9


def test_measuring_disturbs_nothing_and_the_guess_follows_the_word():
    pooler, report = learned("union")
    top = pooler.respond(encode("  mnopqr", 7))[-1]
    before = digest(pooler.state())
    assert np.array_equal(measure(pooler, WORDS, 7, showings=4).similarity, report.similarity)
    assert measure(pooler, WORDS, 7, showings=2, noise=0.9).identified < 0.5
    assert digest(pooler.state()) == before
    assert guess(resemblance(top, report.signatures)) == WORDS.index("mnopqrst")
    assert guess(resemblance(np.zeros_like(top), report.signatures)) == NO_GUESS


@pytest.mark.parametrize("words", [("ab",), ("ab", "abc"), ("aa", "aaa", "bb")])
def test_words_with_no_step_to_count_give_numbers(words):
    report = measure(TemporalPooler(), words, 0, showings=1)
    assert np.isfinite([report.stability, report.overlap, report.prefix, *report.similarity.flat]).all()
