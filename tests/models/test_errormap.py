import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from tuisniff.core.state import digest
from tuisniff.models.errormap import ErrorMap
from tuisniff.stimuli.engines import run_ups

SHAPE = (15, 20)
IMAGES = run_ups(0, 0, 30)[:, :15, :20].astype(float)


def taught(images=IMAGES, **settings):
    learner = ErrorMap(SHAPE, **settings)
    learner.ponder(images)
    return learner


def test_the_rule_follows_the_equations():
    ring = [(y, x) for y in range(13) for x in range(13) if 4 <= np.hypot(y - 6, x - 6) <= 6]
    even = 1 / sum(np.pad(np.ones(SHAPE), 6)[y : y + 15, x : x + 20] for y, x in ring)
    mean = 0
    variance = 0
    usual = 0
    weights = np.array([even] * len(ring))
    expected = []
    for t, image in enumerate(IMAGES, 1):
        share = 1 / min(t, 10)
        mean += share * (image - mean)
        variance += share * (np.mean((image - mean) ** 2) - variance)
        u = (image - mean) / (variance**0.5 or 1)
        v = np.array([np.pad(u, 6)[y : y + 15, x : x + 20] for y, x in ring])
        error = u - (weights * v).sum(0)
        weights += 0.003 * (even - weights) + 0.02 * error * v / (1 + (v**2).sum(0))
        squared = gaussian_filter(error, 1, mode="constant", radius=3) ** 2
        usual += share * (squared - usual)
        ratio = squared / (0.5 * usual + 0.5 * usual.mean() + 1e-6)
        expected.append(gaussian_filter(ratio, 1, mode="constant", radius=3))
    learner = ErrorMap(SHAPE, memory=10)
    np.testing.assert_allclose(learner.ponder(IMAGES), expected, rtol=1e-3)
    np.testing.assert_allclose(learner.predict(image), mean + variance**0.5 * (weights * v).sum(0), atol=1e-4)
    np.testing.assert_allclose(learner.annulus(7, 9)[*np.transpose(ring)], weights[:, 7, 9], atol=1e-6)
    assert np.isnan(learner.annulus(0, 9)[:6]).all()


def test_batches_probes_and_restoring_change_nothing():
    first = taught(IMAGES[:11])
    second = ErrorMap(SHAPE)
    second.restore(first.state())
    for image in IMAGES[11:]:
        second.respond(-image)
        second.predict(image)
        second.ponder(image)
    assert digest(second.state()) == digest(taught().state())
    second.brainwash()
    assert digest(second.state()) == digest(ErrorMap(SHAPE).state())


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1e9, 4e306])
def test_scale_makes_no_difference(scale):
    probe = -IMAGES[0]
    np.testing.assert_allclose(taught(IMAGES * scale).respond(probe * scale), taught().respond(probe), 1e-3)


def test_any_change_stands_out_among_identical_images():
    learner = taught(np.ones((5, *SHAPE)))
    probe = np.ones(SHAPE)
    assert not learner.respond(probe).any()
    probe[7, 9] = 1.001
    assert learner.respond(probe).argmax() == probe.argmax()


def test_a_learner_that_has_seen_nothing_scores_0():
    assert not ErrorMap(SHAPE).respond(IMAGES).any()


def test_a_state_as_0_3_0_kept_it_is_restored():
    kept = {
        "weights": np.zeros((15, 68, 20), np.float32),
        "mean": np.full(SHAPE, 0.5),
        "spread": 0.25,
        "usual": np.ones(SHAPE, np.float32),
        "showings": 7,
    }
    learner = ErrorMap(SHAPE, blur=0)
    learner.restore(kept)
    learner.check()
    assert digest(learner.state()) == digest(kept)
    np.testing.assert_allclose(learner.respond(np.full(SHAPE, 5)), 9, rtol=1e-5)  # three spreads out


def test_a_wild_probe_scores_finitely():
    assert np.isfinite(taught().respond(IMAGES[0] * 1e300)).all()


@pytest.mark.parametrize("bad", [np.zeros((3, 3)), [IMAGES[0], IMAGES[0] * np.nan], IMAGES[0] + np.inf, "x"])
def test_bad_input_changes_nothing(bad):
    learner = taught()
    with pytest.raises(ValueError, match="must"):
        learner.ponder(bad)
    assert digest(learner.state()) == digest(taught().state())


@pytest.mark.parametrize(
    "given", [{"shape": (0, 4)}, {"shape": 5}, {"shape": (9999, 9999)}, {"inner_radius": 7}]
)
def test_impossible_learners(given):
    with pytest.raises(ValueError, match=r"must|at most"):
        ErrorMap(**given)
