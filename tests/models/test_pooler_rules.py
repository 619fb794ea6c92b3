"""What sets each rule apart, on one layer that is fed by hand."""

import numpy as np
import pytest

from tuisniff.models.custom.files import built_in
from tuisniff.models.custom.hosted import HostedRunner
from tuisniff.models.pooler import Column, Engagement
from tuisniff.models.pooler.parameters import PARAMETERS
from tuisniff.models.pooler.upper import UpperLayer
from tuisniff.models.primitives.pooling.buffers import STEP, InputBatch

INPUTS = 2000
PATTERNS = np.random.default_rng(0).permutation(INPUTS).reshape(-1, 20)


def make(rule, **settings):
    return UpperLayer(INPUTS, PARAMETERS.settle(settings), 0, 1, HostedRunner(built_in(rule).load(), 0))


def show(layer, pattern, stable=True, learning=True, wrong_columns=0):
    """Take one step on a pattern's number, a list of them, or [] for a gap."""
    on = np.sort(PATTERNS[pattern].ravel())
    step = np.zeros(1, STEP)
    step["end"] = len(on)
    step["active_columns"] = min(len(on), 20)
    step["wrong_columns"] = wrong_columns
    if stable:
        step["stable_end"] = step["end"]
        step["stable_columns"] = step["active_columns"]
    layer.run(InputBatch(on.astype(np.uint16), step), learning, np.zeros((1, 1000), np.uint8))
    return layer.now


def shared(a, b):
    return len(np.intersect1d(a.columns, b.columns))


def synapses(layer, kind):
    return {name: array.copy() for name, array in layer.state().items() if name.startswith(kind)}


def unchanged(before, layer):
    return all(np.array_equal(array, layer.state()[name]) for name, array in before.items())


def test_none_follows_its_input_and_is_silent_in_a_gap():
    layer = make("none")
    first = show(layer, 0)
    second = show(layer, 1)
    assert len(first.columns) == len(second.columns) == 20
    assert shared(first, second) <= 3
    assert not show(layer, []).active.any()


def test_hold_keeps_a_column_and_its_cell_through_a_weaker_input():
    layer = make("hold")
    first = show(layer, [0, 1, 2])
    second = show(layer, 3)
    assert shared(first, second) == 20
    assert np.array_equal(first.winners, second.winners)
    assert second.active.sum() == 20
    assert set(second.kinds[second.columns]) == {Column.HELD}


def test_hold_decays_and_is_renewed_by_input():
    layer = make("hold")
    first = show(layer, [0, 1, 2, 3], learning=False)
    assert show(layer, 4, learning=False).pooling == pytest.approx(0.9 * first.pooling)
    assert show(layer, [0, 1, 2, 3], learning=False).pooling.max() == first.pooling.max()


def test_hold_loses_its_excitation_when_beaten():
    layer = make("hold")
    first = show(layer, 0)
    second = show(layer, [1, 2, 3, 4])
    beaten = np.setdiff1d(first.columns, second.columns)
    assert first.pooling[beaten].any()
    assert not second.pooling[beaten].any()


def test_hold_lets_go_when_nothing_was_predicted():
    layer = make("hold")
    assert show(layer, [0, 1, 2]).pooling.any()
    assert not show(layer, 3, stable=False).pooling.any()


def test_hold_weakens_the_inputs_that_it_outlasts_and_grows_nothing():
    layer = make("hold")
    first = show(layer, [0, 1, 2])
    column = next(c for c in first.columns if layer.overlap(PATTERNS[3])[c])
    (before,) = layer.proximal_segments(column)
    show(layer, 3)
    (after,) = layer.proximal_segments(column)
    change = after.permanences - before.permanences
    assert change[np.isin(before.sources, PATTERNS[:3])] == pytest.approx(-0.01)
    assert change[np.isin(before.sources, PATTERNS[3])] == pytest.approx(0.15)


@pytest.mark.parametrize(("rule", "learns"), [("hold", True), ("segments", True), ("union", False)])
def test_a_cell_that_stays_on_goes_on_learning_except_in_a_union(rule, learns):
    layer = make(rule)
    first = show(layer, [0, 1, 2])
    second = show(layer, 3)
    stayed = first.columns[first.winners[first.columns] == second.winners[first.columns]]
    assert len(stayed) >= 15
    assert any(layer.distal_segments(column, second.winners[column]) for column in stayed) == learns


def test_segments_accumulates_excitation_up_to_a_maximum():
    layer = make("segments")
    peaks = [show(layer, 0, learning=False).pooling.max() for _ in range(4)]
    assert peaks[0] < peaks[1] <= peaks[3] == 50


@pytest.mark.parametrize("survives", [True, False])
def test_segments_excitation_survives_defeat_unless_switched_off(survives):
    layer = make("segments", survive_defeat=survives)
    first = show(layer, 0)
    second = show(layer, list(range(1, 30)))
    beaten = np.setdiff1d(first.columns, second.columns)
    assert len(beaten)
    assert second.pooling[beaten].any() == survives


def test_segments_is_drained_faster_by_bursting_input():
    def left(pattern):
        layer = make("segments")
        first = show(layer, 0)
        return show(layer, pattern, stable=False).pooling[first.columns].sum() / 20

    assert left([]) > left([1, 2, 3]) + 2


def test_segments_learns_each_pattern_on_its_own_segment():
    layer = make("segments", segments_fall=1)
    first, *_ = (show(layer, pattern) for pattern in range(3))
    grown = [layer.proximal_segments(c)[1:] for c in first.columns]
    homes = [[set(np.argwhere(np.isin(PATTERNS, s.sources))[:, 0]) for s in own] for own in grown]
    assert homes.count([{0}, {1}, {2}]) >= 15


def test_segments_grows_synapses_only_from_predicted_bits():
    layer = make("segments")
    assert len(show(layer, 0, stable=False).columns) == 20
    assert not layer.wiring.proximal.sizes.any()


def test_segments_freezes_on_the_opening_of_a_sequence():
    layer = make("segments")
    for _ in range(5):
        steps = [show(layer, pattern) for pattern in range(6)]
        for _ in range(6):
            show(layer, [])
    assert shared(steps[0], steps[-1]) >= 18


def test_union_is_newly_then_still_then_not_engaged():
    layer = make("union")
    engagements = [show(layer, 0, stable).engagement for stable in (False, True, True, False)]
    assert engagements == [Engagement.NOT, Engagement.NEWLY, Engagement.STILL, Engagement.NOT]


def test_union_grows_at_a_constant_rate_up_to_a_limit_and_keeps_its_members():
    layer = make("union")
    steps = [show(layer, pattern) for pattern in range(11)]
    assert [len(step.columns) for step in steps] == [*range(20, 101, 10), 100, 100]
    assert shared(steps[0], steps[5]) == 20


def test_union_excitation_starts_at_the_maximum_and_staying_on_does_not_renew_it():
    layer = make("union")
    steps = [show(layer, 0) for _ in range(4)]
    assert [step.pooling[steps[0].columns].max() for step in steps] == [50, 45, 40, 35]


def test_union_starts_afresh_when_newly_engaged():
    layer = make("union", reset_on_disengage=False)
    old = [show(layer, pattern) for pattern in range(4)][-1]
    assert show(layer, 4, stable=False).pooling.any()
    new = show(layer, 5)
    assert len(new.columns) == 20
    assert shared(old, new) <= 5
    assert not new.pooling[~new.active].any()


def test_union_learns_its_input_only_when_engaged():
    layer = make("union")
    before = synapses(layer, ("field", "proximal"))
    show(layer, list(range(8)), stable=False)
    assert unchanged(before, layer)
    show(layer, 0)
    assert not unchanged(before, layer)


def test_union_cells_that_stay_on_remain_learnable():
    layer = make("union")
    first, second, third = (show(layer, pattern) for pattern in range(3))
    joined = np.setdiff1d(third.columns, second.columns)
    sources = [s.sources for column in joined for s in layer.distal_segments(column, third.winners[column])]
    assert np.isin(np.concatenate(sources) // layer.cells, first.columns).mean() > 0.4


@pytest.mark.parametrize("resets", [True, False])
def test_union_gives_unrecognised_input_its_own_union_unless_switched_off(resets):
    layer = make("union", reset_on_disengage=resets)
    known = [show(layer, pattern) for pattern in range(3)][-1]
    unknown = [show(layer, pattern, stable=False) for pattern in range(10, 13)]
    assert [len(step.columns) for step in unknown] == ([20, 30, 40] if resets else [20, 20, 20])
    assert (shared(known, unknown[0]) <= 5) == resets


def test_forks_holds_one_label_until_it_is_disengaged():
    layer = make("forks")
    first, *rest = (show(layer, pattern) for pattern in range(5))
    assert [shared(first, step) for step in rest] == [20] * 4
    assert not show(layer, 5, stable=False).active.any()


def test_forks_gives_each_branch_its_own_label_and_recalls_it_from_the_middle():
    layer = make("forks")
    labels = []
    for branch in (10, 20):
        stem = show(layer, 0)
        show(layer, branch, wrong_columns=20)
        labels.append(show(layer, branch + 1))
        show(layer, [])
    assert max(shared(*labels), shared(stem, labels[0]), shared(stem, labels[1])) <= 3
    assert shared(show(layer, 11, learning=False), labels[0]) == 20
    assert shared(show(layer, 21, learning=False), labels[1]) == 20


def test_forks_makes_no_label_from_unclear_input_or_without_learning():
    layer = make("forks")
    assert not show(layer, [0, 1]).active.any()
    assert not show(layer, 0, learning=False).active.any()
    assert not layer.wiring.votes.strengths.any()


def test_forks_votes_rise_for_the_label_and_fade_for_others():
    layer = make("forks")
    old = show(layer, 0).columns
    show(layer, 0)
    assert layer.proximal_segments(old[0])[0].permanences == pytest.approx([0.75] * 20)
    new = show(layer, 0, wrong_columns=20).columns
    assert layer.proximal_segments(np.setdiff1d(old, new)[0])[0].permanences == pytest.approx([0.6] * 20)
