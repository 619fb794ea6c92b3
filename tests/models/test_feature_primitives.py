"""The features' primitives, each beside a twin in plain numpy."""

import numpy as np
import pytest

from tuisniff import loudest, take_turns
from tuisniff.core.errors import UserError
from tuisniff.models.features.wiring import CORNERS, SHAPES, ring, wire
from tuisniff.models.primitives.features import contest_kernels, shared_kernels
from tuisniff.models.primitives.features.shared import SharedSynapses

SIZE = 24
INPUTS = 3


def made(plan, features):
    """Synapses, and what is on below them: as a mask for each input, and as bits."""
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.3, (INPUTS, len(ring(plan)), features)).astype(np.float32)
    lit = rng.random((SIZE, SIZE, INPUTS)) < 0.004
    return SharedSynapses(weights, wire(plan, SIZE), SIZE), lit, lit @ 2 ** np.arange(INPUTS)


def pooled(lit, plan, width):
    """The OR over a square round each place."""
    span = np.arange(width) - (width - plan.stride) // 2
    anywhere = np.any([np.roll(lit, (-y, -x), (0, 1)) for y in span for x in span], axis=0)
    return anywhere[:: plan.stride, :: plan.stride]


def heard(lit, plan):
    """(places, inputs, offsets)."""
    patches = pooled(lit, plan, plan.patch)
    rings = np.stack([np.roll(patches, -way, (0, 1)) for way in ring(plan)], axis=-1)
    return rings.reshape(-1, *rings.shape[2:])


@pytest.mark.parametrize(("plan", "features"), [(CORNERS, 5), (SHAPES, 256 + 48 + 2 * 8 + 3)])
@pytest.mark.parametrize("floor", [-np.inf, 1.2])
def test_the_drive_is_the_sum_at_each_place_that_matters(plan, features, floor):
    synapses, lit, below = made(plan, features)
    x = heard(lit, plan)
    sums = np.tensordot(x, synapses.weights)
    target = pooled(lit, plan, plan.stride).any(axis=2).ravel()
    near = pooled(lit, plan, plan.patch).any(axis=2).ravel()
    places = np.flatnonzero(x.any(axis=(1, 2)) & (target | (sums > floor).any(axis=1)))

    drive = synapses.drive(below, floor)
    assert np.array_equal(synapses.places, places)
    assert np.allclose(drive, sums[places], atol=1e-5)
    assert np.array_equal(synapses.target[:, 0], target[places])
    assert np.array_equal(synapses.near[:, 0], near[places])


@pytest.mark.parametrize(("share", "crowding"), [(0.05, 0), (0.05, 0.45), (1, 0.45)])
def test_learning_is_the_delta_rule_slowed_by_crowding(share, crowding):
    synapses, lit, below = made(CORNERS, 20)
    rng = np.random.default_rng(1)
    shape = synapses.drive(below, 0.5).shape
    error = rng.normal(size=shape) * (rng.random(shape) < share)
    x = heard(lit, CORNERS)[synapses.places]
    counts = x.sum(axis=(1, 2))[:, None]
    lesson = error / (counts + 2)
    rates = 0.3 / np.maximum(1, crowding * (abs(lesson) * counts).sum(axis=0))
    expected = synapses.weights + rates * np.tensordot(x, lesson, (0, 0))

    synapses.learn(error, 0.3, crowding)
    assert np.allclose(synapses.weights, expected, atol=1e-5)


def test_the_loudest_is_the_first_of_the_greatest():
    drive = np.random.default_rng(0).integers(-20, 20, (50, 37)) / 8
    assert np.array_equal(loudest(drive), np.arange(37) == drive.argmax(axis=1)[:, None])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_places_are_given_out_in_turn(dtype):
    rng = np.random.default_rng(0)
    drive = rng.random((60, 5)) * rng.uniform(0.3, 2, (60, 1))
    where = rng.random(60) < 0.7
    busy = rng.random(5).astype(dtype)
    tally = busy.copy()
    expected = np.zeros(drive.shape, bool)
    for place in np.flatnonzero(where):
        most = drive[place].max()
        keenness = drive[place] - 2 * tally / tally.mean() if most >= 0.6 else -tally
        expected[place, keenness.argmax()] = True
        tally[keenness.argmax()] += most > 1

    assert np.array_equal(take_turns(drive, busy, where, fatigue=2, vigilance=0.6, tiring=1), expected)
    assert np.allclose(busy, tally)


def test_odd_arguments_are_safe_and_compile_nothing_new():
    synapses, _, below = made(CORNERS, 5)
    drive = synapses.drive(below)
    assert np.array_equal(synapses.read_only().drive(below + 2**40), drive)  # no input has that bit
    synapses.learn(np.asfortranarray(drive > 0), 1)
    drive.flags.writeable = False
    assert take_turns(drive, np.zeros(10)[::2], fatigue=1).sum() == len(drive)
    assert loudest([[np.nan, 0, np.inf]]).tolist() == [[False, False, True]]
    for kernel in shared_kernels.drive, shared_kernels.learn, contest_kernels.take_turns:
        assert len(kernel.signatures) == 1


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda synapses, drive: synapses.drive(np.zeros((5, 5))), "below must have the shape"),
        (lambda synapses, drive: synapses.learn(drive[1:], 1), "the error must have the shape"),
        (lambda synapses, drive: synapses.learn(None, 1), "real numbers"),
        (lambda synapses, drive: synapses.learn(drive, np.inf), "NaN or infinite"),
        (lambda synapses, drive: synapses.read_only().learn(drive, 1), "read-only"),
        (lambda synapses, drive: loudest(drive[0]), "the drive must have the shape"),
        (lambda synapses, drive: loudest(drive[:, :0]), "1 to 1024 features"),
        (lambda synapses, drive: take_turns(drive, np.zeros(4)), "5 floats"),
        (lambda synapses, drive: take_turns(drive, np.zeros(5), drive > 0), "a value for each"),
    ],
)
def test_a_bad_argument_is_refused_and_changes_no_weight(call, complaint):
    synapses, _, below = made(CORNERS, 5)
    before = synapses.weights.copy()
    with pytest.raises(UserError, match=complaint):
        call(synapses, synapses.drive(below))
    assert np.array_equal(synapses.weights, before)
