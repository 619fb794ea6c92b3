import numpy as np
import pytest

from tuisniff import FeatureHierarchy
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest
from tuisniff.models.features.wiring import SHAPES, STROKES, ring
from tuisniff.studies.claims.features import world


@pytest.fixture(scope="module")
def grown():
    return world().train(FeatureHierarchy(seed=1), 0, 600)


def frames(network, count, step=10**6):
    return world().sample(network, step, count)[0]


def plain_response(network, frame):
    """The forward pass as its equation has it."""
    below = frame[..., None]
    layers = []
    for index, plan in enumerate(network.plans):
        span = np.arange(plan.patch) - (plan.patch - plan.stride) // 2
        heard = np.any([np.roll(below, (-y, -x), (0, 1)) for y in span for x in span], axis=0)
        heard = heard[:: plan.stride, :: plan.stride]
        weights = network.synapses(index)
        drive = sum(np.roll(heard, -way, (0, 1)) @ weights[:, k] for k, way in enumerate(ring(plan)))
        layers.append((drive > 1).repeat(plan.stride, 0).repeat(plan.stride, 1))
        below = (drive > 1) & (drive == drive.max(axis=2, keepdims=True))
    return np.concatenate(layers, axis=2)


def test_the_response_is_the_equations(grown):
    for frame in frames(grown, 3):
        response = grown.respond(frame)
        assert response.shape == (32, 32, 312)
        assert all(response[..., layer].any() for layer in grown.layers)
        assert (response == plain_response(grown, frame)).all()


def test_peaks_name_a_place_of_each_feature_that_fired(grown):
    batch = frames(grown, 5)
    response = grown.respond(batch).reshape(5, 32 * 32, -1)
    peaks = grown.peaks(batch)
    assert (peaks.fired == response.any(axis=1)).all()
    steps, features = np.nonzero(peaks.fired)
    assert response[steps, peaks.pixels[peaks.fired], features].all()


def test_a_moved_frame_moves_the_response(grown):
    frame = frames(grown, 1)[0]
    assert (
        grown.respond(np.roll(frame, (14, 22), (0, 1))) == np.roll(grown.respond(frame), (14, 22), (0, 1))
    ).all()


def test_batching_changes_nothing_and_responding_teaches_nothing():
    whole = FeatureHierarchy(25, seed=2)
    pieces = FeatureHierarchy(25, seed=2)
    batch = frames(whole, 270)
    answers = whole.ponder(batch)
    pieces.peaks(batch[:200], learn=True)
    for frame, answer in zip(batch[200:], answers[200:], strict=True):
        assert (pieces.respond(frame) == answer).all()
        pieces.ponder(frame.astype(int).tolist())
    assert answers.any()
    assert digest(whole.state()) == digest(pieces.state())


@pytest.mark.parametrize(("suppression", "pupils"), [(True, 1), (False, 8)])
def test_suppression_leaves_one_pupil_for_a_target(suppression, pupils):
    network = FeatureHierarchy(plans=[STROKES], suppression=suppression)
    frame = np.zeros((32, 32))
    frame[5, 5:7] = 1
    before = network.synapses(0).copy()
    network.ponder(frame)
    moved = (network.synapses(0) - before)[0]
    assert moved.any(axis=0).sum() == pupils
    assert ring(STROKES)[moved.max(axis=1) > 0].tolist() == [[0, -1], [0, 1]]


def test_the_random_control_fires_as_often(grown):
    batch = frames(grown, 200, step=0)
    learned, random = (net.peaks(batch).fired.sum(axis=0) for net in (grown, world().random_twin(grown)))
    assert np.abs(learned - random).sum() < 0.05 * learned.sum()


def test_blank_and_full_frames_leave_it_sound():
    network = FeatureHierarchy(24, learning_rate=3)
    assert not network.ponder(np.zeros((24, 24))).any()
    network.ponder(np.ones((30, 24, 24)))
    network.check()
    assert network.respond([]).shape == (0, 24, 24, 312)


@pytest.mark.parametrize("frame", [np.full((32, 32), 0.5), np.full((32, 32), np.nan), np.zeros((8, 8)), "x"])
def test_a_bad_frame_is_refused(grown, frame):
    with pytest.raises(UserError):
        grown.ponder(frame)


@pytest.mark.parametrize("plans", [[], [SHAPES, SHAPES], [SHAPES._replace(features=2000)], [SHAPES, STROKES]])
def test_layers_that_cannot_be_wired_are_refused(plans):
    with pytest.raises(UserError):
        FeatureHierarchy(plans=plans)
