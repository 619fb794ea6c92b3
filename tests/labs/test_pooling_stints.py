import numpy as np
import pytest

from tuisniff.labkit.commands import Command
from tuisniff.labkit.measure import Measures
from tuisniff.labs.pooling.measures import Observations, pooled, returns, span
from tuisniff.labs.pooling.stints import count_stints
from tuisniff.models.pooler import Column
from tuisniff.sessions.setup import Setup


def raster(*columns):
    kinds = {".": Column.OFF, "p": Column.PREDICTED, "h": Column.HELD}
    return np.array([[kinds[step] for step in column] for column in columns], np.uint8).T


def stints(top, words, dwell):
    seen = Observations({}, np.empty(0), count_stints(top, words, dwell))
    return Measures(span, returns, pooled).take(seen)


def test_only_whole_showings_count():
    top, words = raster("hhphhhhh", "..p..p.p"), np.array([0, -1, 1, 1, 1, 1, -1, 0])
    assert stints(top, words, 1) == pytest.approx({"span": 2, "returns": 1 / 3, "pooled": 1 / 2})
    assert stints(top, words, 2)["span"] == 1


def test_a_word_that_fills_the_record_counts_and_a_gap_does_not():
    assert stints(raster("hhhh"), np.zeros(4), 1) == {"span": 4, "returns": 0, "pooled": 1}
    assert stints(raster("hhhh"), np.full(4, -1), 1) == {"span": 0, "returns": 0, "pooled": 0}


def test_dwell_slows_the_symbols_and_not_the_gaps():
    lab = Setup.of("pooling", settings={"dwell": 3, "use_first": 1, "longest_gap": 1, "columns": 100}).build()
    lab.advance(30)
    assert "aaabbbcccdddeeefffggghhh aaa" in "".join(map(chr, lab.source.tape))
    lab.apply(Command("enter_midway"))
    lab.advance(3)
    assert "".join(map(chr, lab.source.tape[-4:])) == "ddde"


@pytest.mark.parametrize(("rule", "low", "high"), [("none", 1, 1.2), ("forks", 6, 8)])
def test_span_tells_pooling_from_none(rule, low, high):
    lab = Setup.of("pooling", settings={"rule": rule, "use_first": 1}).build()
    lab.advance(300)
    assert low <= lab.measures()["span"] <= high
