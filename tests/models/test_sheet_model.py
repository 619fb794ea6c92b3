import subprocess
import sys

import numpy as np
import pytest

from tuisniff.core.state import digest
from tuisniff.models.sheet import OrientationSheet
from tuisniff.stimuli.lines import random_lines


def offsets(inner, outer):
    span = range(-outer, outer + 1)
    return [(down, right) for down in span for right in span if inner <= np.hypot(down, right) <= outer]


def literal_step(weights, frame, rule):
    """The equations of rules/rivalry.py, on weights of shape (size, size, annulus)."""

    def around(image, name):
        ring = offsets(rule[f"{name}_inner"], rule[f"{name}_outer"])
        return np.stack([np.roll(image, (-down, -right), (0, 1)) for down, right in ring], -1)

    inputs = around(frame, "annulus")
    output = np.clip((weights * inputs).sum(-1) - rule["threshold"], 0, 1)
    success = frame * (output > rule["success"])
    plasticity = np.maximum(
        rule["least_plasticity"], 1 - rule["suppression"] * around(success, "ring").sum(-1)
    )
    lesson = rule["learning_rate"] * plasticity * (frame - output)
    weights += (lesson[..., None] + rule["forgetting"] * (rule["naive_weight"] / 2 - weights)) * inputs
    return output, 1 - plasticity


@pytest.mark.parametrize(("size", "inner", "outer"), [(32, 7, 13), (35, 0, 4), (32, 30, 32)])
def test_the_rule_follows_the_equations_with_a_ring_tuned_live(size, inner, outer):
    sheet = OrientationSheet(size, naive_weight=0.15, suppression=0.02)
    sheet.tune(ring_inner=inner, ring_outer=outer)
    weights = sheet.incoming_weights().reshape(size, size, -1).astype(float)
    frames = random_lines(0, 0, 6, size) * np.random.default_rng(0).uniform(0.6, 1, (6, size, size))
    frames[:, -1, -1] = 1
    for frame in frames:
        output, suppression = literal_step(weights, frame, sheet.settings)
        assert suppression.any()
        np.testing.assert_allclose(sheet.activity(frame).suppression, suppression, atol=1e-5)
        np.testing.assert_allclose(sheet.ponder(frame), output, atol=1e-5)
    np.testing.assert_allclose(sheet.incoming_weights().reshape(weights.shape), weights, atol=1e-6)
    np.testing.assert_allclose(sheet.receptive_field(3, 20)[sheet.annulus], weights[3, 20], atol=1e-6)


def test_batching_looking_and_restoring_change_no_bit():
    frames = random_lines(1, 0, 600, 32)
    whole, first, second = (OrientationSheet(32, seed=4) for _ in range(3))
    outputs = whole.ponder(frames)
    for frame in frames[:300]:
        first.respond(frames[0])
        first.ponder(frame.astype(float))
    second.restore(first.state())
    assert np.array_equal(second.ponder(frames[300:]), outputs[300:])
    assert digest(second.state()) == digest(whole.state())


def test_it_learns_to_the_bit_what_release_0_3_0_did_and_takes_its_state():
    sheet = OrientationSheet(32)
    sheet.ponder(random_lines(0, 0, 2000, 32))
    assert digest(sheet.state()) == "1c5022ca35861613"
    other = OrientationSheet(32)
    other.restore({"weights": sheet.weights.copy(), "wipes": 1})
    assert np.array_equal(other.respond(np.eye(32)), sheet.respond(np.eye(32)))


def test_wiping_makes_naive_only_the_nodes_in_the_region():
    sheet = OrientationSheet(32)
    sheet.ponder(random_lines(0, 0, 2000, 32))
    before = sheet.incoming_weights()
    region = np.zeros((32, 32), bool)
    region[3:9, 20:] = True
    sheet.wipe(region)
    after = sheet.incoming_weights()
    assert np.array_equal((before != after).any(axis=1), region.reshape(-1))
    assert after[region.reshape(-1)].max() <= 0.04 < after.max()
    sheet.brainwash()
    assert 0 <= sheet.weights.min() < sheet.weights.max() <= 0.04


@pytest.mark.parametrize("value", [np.nan, np.inf, -0.1, 1.1])
def test_a_bad_pixel_anywhere_in_a_batch_changes_nothing(value):
    sheet = OrientationSheet(32)
    frames = random_lines(0, 0, 3, 32).astype(float)
    before = digest(sheet.state())
    frames[-1, -1, -1] = value
    with pytest.raises(ValueError, match="from 0 to 1"):
        sheet.ponder(frames)
    assert digest(sheet.state()) == before


def test_other_mistakes_are_refused():
    sheet = OrientationSheet(32)
    for mistake in (sheet.ponder, sheet.wipe, sheet.activity):
        with pytest.raises(ValueError, match="shape"):
            mistake(np.zeros((32, 33)))
    with pytest.raises(ValueError, match="ring_inner"):
        sheet.tune(ring_inner=14)
    assert sheet.settings["ring_inner"] == 7
    assert sheet.ponder(np.zeros((0, 32, 32))).shape == (0, 32, 32)


def test_the_largest_sheet_wraps_round_at_its_last_node():
    sheet = OrientationSheet(256, threshold=0)
    frame = np.zeros((256, 256))
    frame[2, 2] = 1
    assert sheet.respond(frame)[255, 255] == sheet.receptive_field(255, 255)[8, 8] > 0


def test_building_imports_nothing_heavy():
    code = (
        "import sys, tuisniff.stimuli.movies, tuisniff.labs.sheet.measures as s, "
        "tuisniff.labs.layers.measures as n; s.OrientationSheet(); n.IntraLearningNetwork(16); "
        "sys.exit('numba' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
