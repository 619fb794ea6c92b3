"""The features lab must not flatter the network, nor misreport what it did."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from tests.registry import entry_of
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.layout import frame, place
from tuisniff.labkit.why import Step
from tuisniff.labs.features.measures import best_feature_f1, votes, winners
from tuisniff.labs.features.why import stages
from tuisniff.models.features import FeatureHierarchy
from tuisniff.sessions.setup import Setup
from tuisniff.studies.claims import features as claims


def lab_after(steps):
    lab = Setup.of("features").build()
    lab.advance(steps)
    return lab


def test_why_tells_strengthened_features_from_weakened_ones():
    before = lab_after(1)
    after = lab_after(1)
    strokes = after.learner.synapses(0)
    strokes[..., :5] += 0.01
    strokes[..., 5:7] -= 0.01

    *_, lesson = stages(Step(before, after))
    canvas = Canvas(80, 20)
    for pane, part in place(lesson.picture, canvas):
        frame(pane, part)
    screen = "\n".join(canvas.lines())
    headings = re.search(r"features +(\w+) +(\w+) +(\w+)", screen).groups()
    counts = re.search(r"Strokes +(\d+) +(\d+) +(\d+)", screen).groups()
    assert dict(zip(headings, map(int, counts), strict=True)) == {
        "strengthened": 5,
        "weakened": 2,
        "unchanged": strokes.shape[-1] - 7,
    }


def test_one_good_detector_outvotes_many_poor_ones():
    f1 = np.array([[0.9] + [0] * 10, [0] + [0.4] * 10])
    assert winners(votes(np.ones(11, bool), f1)) == 0


def test_a_shapes_support_is_by_scores_to_the_fourth_power_as_why_says():
    lab = lab_after(400)
    top = lab.learner.layers[-1]
    firing = lab.answer(lab.source.seen).fired[top]
    shapes, f1 = lab.shape_scores()
    assert firing.any()
    for shape, scores in zip(shapes.tolist(), f1[:, top], strict=True):
        support = entry_of(lab).read_fact(lab, "support", {"number": shape + 1})
        assert support == pytest.approx(sum(score**4 for score in scores[firing]), rel=1e-4)


# Among many features that fire at random, some match each shape on any one set of frames, by luck.
# With 8 shapes and this rate of firing, chance is an F1 of 0.125. The luckiest feature gets twice that.
RATE = 1 / 8
CHANCE_AT_MOST = 0.17


def random_firing(frames, features):
    return np.random.default_rng(0).random((frames, features)) < RATE


def test_the_luckiest_of_many_random_features_scores_only_chance():
    shown = np.random.default_rng(1).integers(8, size=600)
    (score,) = best_feature_f1(random_firing(600, 500), shown, [slice(0, 500)])
    assert score < CHANCE_AT_MOST


def test_the_labs_scores_are_at_chance_for_features_that_fired_at_random():
    lab = lab_after(600)
    lab.fired = random_firing(*lab.fired.shape)
    lab.step_cache.clear()
    assert lab.measures()["shapes_f1"] < CHANCE_AT_MOST


def test_the_claims_scores_are_at_chance_for_features_that_fire_at_random(monkeypatch):
    network = FeatureHierarchy()

    def fire_at_random(frames):
        fired = random_firing(len(frames), network.features)
        return SimpleNamespace(fired=fired)

    monkeypatch.setattr(network, "peaks", fire_at_random)
    assert claims.world().scores(network)[-1] < CHANCE_AT_MOST
