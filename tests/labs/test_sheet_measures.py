import numpy as np
import pytest

from tuisniff.labs.sheet.measures import OrientationMap, probe
from tuisniff.labs.sheet.probing import PROBE_ANGLES
from tuisniff.models.sheet import OrientationSheet
from tuisniff.stimuli.lines import ANY_ANGLE, draw_bars, random_lines


def train(sheet, frames, use_first=ANY_ANGLE, start=0, twins=()):
    for step in range(start, frames, 100):
        lines = random_lines(0, step, 100, sheet.size, use_first)
        for each in sheet, *twins:
            each.teach(lines)
    return sheet


def map_of(preferences):
    return OrientationMap(1 + np.cos(2 * (PROBE_ANGLES - preferences[..., None])))


def test_measures_of_a_lattice_of_pinwheels():
    rows, columns = (np.indices((64, 64)) + 0.5) * 2 * np.pi / 16
    preferences = np.angle(np.sin(rows) + 1j * np.sin(columns)) / 2 % np.pi
    found = map_of(preferences)
    np.testing.assert_allclose(found.preferences, preferences, atol=1e-5)
    assert found.selectivity == pytest.approx(0.5)
    assert (np.count_nonzero(found.pinwheels), found.pinwheels.sum()) == (64, 0)
    assert found.pinwheels[7, 7]
    assert found.spacing == pytest.approx(16, rel=0.02)
    assert found.pinwheel_density == pytest.approx(4, rel=0.04)


def test_neither_noise_nor_silence_is_a_map():
    noise = map_of(np.random.default_rng(0).uniform(0, np.pi, (64, 64)))
    assert noise.neighbour_difference == pytest.approx(45, abs=1)
    assert noise.coverage > 0.9
    silence = OrientationMap(np.zeros((32, 32, 16)))
    assert (silence.selectivity, silence.coverage, silence.pinwheel_density) == (0, 0, 0)
    assert not noise.formed
    assert not silence.formed


def test_the_quick_probe_agrees_with_showing_whole_lines():
    sheet, chance = train(OrientationSheet(32), 6000), np.random.default_rng(0)
    tuning = []
    for angle in PROBE_ANGLES:
        frames = draw_bars(32, chance.uniform(0, 32, (1500, 2)), np.full(1500, angle), 24, 3)
        tuning.append((sheet.respond(frames) * frames).sum(0) / frames.sum(0))
    slow, quick = OrientationMap(np.stack(tuning, -1)), probe(sheet)
    assert quick.selectivity > 0.4
    assert np.abs(slow.tuning - quick.tuning).mean() < 0.015
    assert np.abs(slow.vectors - quick.vectors).mean() < 0.04


def test_a_map_grows_only_with_suppression():
    sheet = train(OrientationSheet(), 7900)
    assert probe(sheet).formed
    grown = probe(train(sheet, 40_000, start=7900))
    assert grown.selectivity >= 0.55
    assert grown.neighbour_difference <= 9
    assert grown.pinwheel_density == pytest.approx(np.pi, rel=0.1)
    unsuppressed = probe(train(OrientationSheet(suppression=0), 20_000))
    assert unsuppressed.selectivity < 0.3
    assert unsuppressed.neighbour_difference > 20


def test_forgetting_keeps_an_old_map_sharp():
    kept = OrientationSheet(32, learning_rate=0.02)
    faded = OrientationSheet(32, learning_rate=0.02, forgetting=0)
    train(kept, 40_000, twins=[faded])
    assert probe(kept).selectivity > 0.55 > probe(faded).selectivity


def test_a_kitten_prefers_the_angle_it_was_reared_on():
    assert probe(train(OrientationSheet(32), 10_000, use_first=1)).histogram(4)[2] > 0.95
