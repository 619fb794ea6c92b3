"""Walks through a set of patterns."""

import numpy as np
import pytest

from tuisniff.stimuli.walks import STAY, Walk

CHANCE = np.random.default_rng(0).random((6000, 2))


@pytest.mark.parametrize(("walk", "ways"), [(Walk(6), 12), (Walk(7, 3), 21), (Walk(2), 2), (Walk(1), 1)])
def test_a_walk_takes_all_of_its_transitions_and_no_other(walk, ways):
    steps = walk.steps(0, CHANCE)
    taken = np.unique(np.transpose([steps[:-1], steps[1:]]), axis=0)
    assert len(taken) == ways
    assert np.array_equal(taken, walk.sequences(2, 100))


def test_every_transition_has_its_reverse_so_that_order_matters():
    transitions = set(map(tuple, Walk(6).sequences(2, 100).tolist()))
    assert transitions == {(after, before) for before, after in transitions}


def test_families_are_left_only_by_rare_hops():
    walk = Walk(7, 1, 2)
    families = walk.family(walk.steps(0, CHANCE))
    assert np.diff(families).astype(bool).mean() == pytest.approx(0.5 / STAY, rel=0.3)
    assert not np.ptp(walk.family(walk.sequences(4, 100)), axis=1).any()


@pytest.mark.parametrize("start", [-1, 20])
def test_it_comes_back_from_a_pattern_that_is_not_in_use(start):
    assert set(Walk(3, families=9).steps(start, CHANCE).tolist()) == {0, 1, 2}


def test_many_sequences_are_sampled():
    assert Walk(70_000, 8).sequences(6, 256).shape == (256, 6)
