"""Learners whose insides have changed since 0.2.0 pickled them: a pooler of each rule, and a wide bank."""

import gzip
import pickle
from pathlib import Path

import pytest

from tuisniff.core.state import digest

# Each is a pickle, more inputs, and the digest that 0.2.0 had after those.
CASES = pickle.loads(gzip.decompress(Path(__file__).with_name("pickled-by-0.2.0.gz").read_bytes()))


@pytest.mark.parametrize("case", range(len(CASES)))
def test_it_learns_on_as_it_would_have(case):
    pickled, inputs, expected = CASES[case]
    learner = pickle.loads(pickled)
    learner.ponder(inputs)
    assert digest(learner.state()) == expected
