"""The synthetic engine run-ups and their faults."""

import numpy as np
import pytest

from tuisniff.core.errors import UserError
from tuisniff.stimuli.engines import FAULTS, fault, run_ups


def test_an_engine_depends_on_its_seed_and_number_alone():
    assert np.array_equal(run_ups(3, 0, 9)[7], run_ups(3, 7, 1)[0])
    assert not np.allclose(run_ups(3, 7, 1), run_ups(4, 7, 1), atol=1)


@pytest.mark.parametrize("kind", FAULTS)
def test_a_mask_marks_a_small_part_that_really_changed(kind):
    for number in range(20):
        change, mask = fault(kind, 0, number)
        assert 0 < mask.mean() < 0.05
        assert (change[mask] < -2).all() if kind == "missing line" else (change[mask] > 2).all()


def test_an_unknown_fault():
    with pytest.raises(UserError, match="choose from"):
        fault("rust", 0, 0)
