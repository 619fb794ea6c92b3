"""The primitives of the layered network, each against its twin in numpy."""

import numpy as np
import pytest

from tuisniff.core.errors import UserError
from tuisniff.models.primitives.fanout import ColumnGrids, Fanout, FanoutSynapses, kernel

NEURONS = 37  # no multiple of the kernels' block
CHANCE = np.random.default_rng(0)
WIRED = CHANCE.random((2 * NEURONS, NEURONS)) < CHANCE.random((2 * NEURONS, 1)) ** 3  # (source, listener)
MATRIX = WIRED * CHANCE.normal(size=WIRED.shape)
NOW, PAST = CHANCE.normal(size=(2, NEURONS)) * (CHANCE.random((2, NEURONS)) < 0.4)


@pytest.fixture
def synapses():
    first_synapse = np.append(0, WIRED.sum(axis=1).cumsum()).astype(np.uint32)
    fanout = Fanout(first_synapse, WIRED.nonzero()[1].astype(np.uint16), MATRIX[WIRED].astype(np.float32))
    return FanoutSynapses(("now", "past"), NEURONS, lambda: fanout)


def test_the_drive_is_a_product_with_the_matrix_of_weights(synapses):
    assert synapses.drive(now=NOW, past=PAST) == pytest.approx(np.append(NOW, PAST) @ MATRIX, abs=1e-5)
    assert synapses.drive(now=1) == pytest.approx(MATRIX[:NEURONS].sum(axis=0), abs=1e-5)
    plus = np.arange(NEURONS, dtype=np.float32)
    expected = plus.copy()
    expected[5:-9] += (PAST @ MATRIX[NEURONS:])[5:-9]
    assert synapses.drive(past=PAST, into=slice(5, -9), plus=plus) == pytest.approx(expected, abs=1e-5)
    assert plus.tolist() == list(range(NEURONS))


def test_learning_adds_an_outer_product(synapses):
    lesson = np.linspace(-1, 1, NEURONS)
    synapses.learn((NOW, PAST), lesson)
    expected = MATRIX + np.outer(np.append(NOW, PAST), lesson)
    assert synapses.weights == pytest.approx(expected[WIRED], abs=1e-5)


@pytest.mark.parametrize("radius", [0, 1, 2, 10**30])
def test_around_sums_a_square_of_columns_within_each_grid(radius):
    shapes = [(3, 1), (6, 4), (4, 2)]
    values = np.random.default_rng(1).integers(-1, 3, 185)
    expected = []
    for (side, depth), grid in zip(shapes, np.split(values, [9, 153]), strict=True):
        gaps = abs(np.subtract.outer(range(side), range(side)))
        near = np.minimum(gaps, side - gaps) <= radius
        expected += list((near @ grid.reshape(side, side, depth).sum(axis=2) @ near).repeat(depth))
    assert ColumnGrids(shapes).around(values, radius).tolist() == expected


def test_any_type_of_array_works_without_a_new_compilation(synapses):
    lit = NOW > 0
    expected = synapses.drive(now=lit.astype(np.float32))
    compiled = len(kernel.spread.signatures)
    fixed = lit.astype(np.float32)
    fixed.flags.writeable = False
    for signal in lit, lit.tolist(), lit * 1.0, fixed, fixed.repeat(2)[::2]:
        assert np.array_equal(synapses.read_only().drive(now=signal), expected)
    assert len(kernel.spread.signatures) == compiled


def test_new_weights_are_the_ones_that_drive(synapses):
    synapses.weights = np.ones(WIRED.sum())
    synapses.weights *= 2
    assert synapses.drive(now=1).tolist() == (2 * WIRED[:NEURONS].sum(axis=0)).tolist()


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda synapses: synapses.drive(now=NOW[1:]), r"now must have shape \(37,\)"),
        (lambda synapses: synapses.drive(now=NOW * 1j), "real numbers"),
        (lambda synapses: synapses.drive(then=NOW), "choose from now, past"),
        (lambda synapses: synapses.drive(now=NOW, into=1), "must be a layer"),
        (lambda synapses: synapses.drive(now=np.nan), "NaN"),
        (lambda synapses: synapses.learn([NOW], NOW), "all of the signals"),
        (lambda synapses: synapses.learn([NOW, PAST], np.inf), "the lesson has become"),
        (lambda synapses: synapses.learn([NOW, np.nan], NOW), "past has become"),
        (lambda synapses: synapses.read_only().learn([NOW, PAST], NOW), "read-only"),
        (lambda synapses: ColumnGrids([(3, 1)]).around(1, 0.5), "whole number"),
    ],
)
def test_a_wrong_call_is_refused_and_changes_no_weight(synapses, call, complaint):
    before = synapses.weights.copy()
    with pytest.raises(UserError, match=complaint):
        call(synapses)
    assert np.array_equal(synapses.weights, before)
