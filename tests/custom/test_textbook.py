"""Each file of the textbook shelf against a known result."""

from pathlib import Path

import numpy as np
import pytest
from minisom import MiniSom
from PIL import Image
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.datasets import load_sample_image

from tuisniff import NeuronBank
from tuisniff.models.custom.files import on_disk, textbook
from tuisniff.models.custom.model import CustomModel
from tuisniff.sessions.doubts import doubt_about
from tuisniff.sessions.setup import Setup
from tuisniff.studies.claims.lessons import PATTERNS, SIX, shuffled


@pytest.fixture
def chance():
    return np.random.default_rng(99)


@pytest.mark.parametrize("name", textbook())
def test_each_is_short_credited_and_repeatable(name):
    script = on_disk()[name]
    assert len(script.text.splitlines()) < 100
    assert "after" in script.summary
    assert not doubt_about(script)


@pytest.mark.parametrize("name", ["kmeans", "som", "gas", "art", "oja"])
def test_each_rule_holds_the_labs_six_patterns(name):
    lab = Setup.of("bank", settings={"rule": name}).build()
    lab.advance(400)
    assert (lab.measures()["held"], lab.measures()["accuracy"]) == (6, 1)


def test_kmeans_without_a_least_rate_ends_at_the_means(chance):
    centres = np.array([[-0.7, -0.7], [0.7, -0.6], [0, 0.7]])
    labels = chance.integers(3, size=900)
    points = centres[labels] + chance.uniform(-0.2, 0.2, (900, 2))
    bank = NeuronBank(2, 3, "kmeans", rate=0)
    bank.ponder(points)
    means = [points[labels == label].mean(axis=0) for label in range(3)]
    np.testing.assert_allclose(bank.expectations[bank.respond(centres)], means, atol=0.005)


def test_som_takes_the_same_steps_as_minisom(chance):
    bank, peer = NeuronBank(3, 16, "som"), MiniSom(4, 4, 3, sigma=1.5, learning_rate=0.5)
    peer.get_weights()[:] = bank.expectations.reshape(4, 4, 3)
    for step, x in enumerate(chance.uniform(-1, 1, (400, 3)).astype(np.float32)):
        winner = peer.winner(x)
        peer.update(x, winner, step, 2 * 150)  # it halves both at half of the steps that it is told of
        assert divmod(bank.ponder(x), bank.columns) == winner
    np.testing.assert_allclose(bank.expectations, peer.get_weights().reshape(16, 3), atol=1e-9)


def test_som_unfolds_over_a_square(chance):
    bank = NeuronBank(2, 25, "som")
    bank.ponder(chance.uniform(-1, 1, (1500, 2)))
    places = np.column_stack(np.divmod(np.arange(25), 5))
    assert spearmanr(cdist(places, places).ravel(), cdist(*[bank.expectations] * 2).ravel())[0] > 0.9


def test_gas_spreads_evenly_along_a_line(chance):
    bank = NeuronBank(1, 5, "gas", last_rate=0.005, cooling=3000)
    bank.ponder(chance.uniform(-1, 1, (4000, 1)))
    np.testing.assert_allclose(np.sort(bank.expectations[:, 0]), [-0.8, -0.4, 0, 0.4, 0.8], atol=0.06)


@pytest.mark.parametrize("seed", range(4))
def test_growing_gas_splits_into_a_piece_for_each_moon(seed):
    lab = Setup.of("bank", seed, Path("moons"), settings={"rule": "growing"}).build()
    lab.advance(3000)
    joined = np.zeros((26, 26))
    joined[tuple(lab.learner.edges.T)] = 1
    count, piece_of = connected_components(joined)
    moons = lab.source.patterns
    pieces = piece_of[lab.learner.respond(moons.values[:, 0])]
    assert count == 2
    assert np.mean((pieces == pieces[0]) == (moons.classes == moons.classes[0])) > 0.99


@pytest.mark.parametrize("neurons", [1, 2, 3])
def test_growing_gas_runs_in_the_smallest_banks(neurons, chance):
    bank = NeuronBank(2, neurons, "growing", interval=1, lifetime=1)
    bank.ponder(chance.uniform(0.5, 0.6, (300, 2)))
    assert bank.expectations[bank.respond([0.55, 0.55])] == pytest.approx(0.55, abs=0.05)


def test_fast_art_makes_boxes_no_larger_than_vigilance_allows_and_is_stable_after_one_pass(chance):
    points = chance.uniform(-1, 1, (200, 2))
    bank = NeuronBank(2, 80, "art", vigilance=0.8, rate=1, choice=0.001)
    bank.ponder(points)
    weights = bank.state()["array.weights"].copy()
    sizes = 2 - weights[~bank.naive].sum(axis=1)
    assert 0.3 < sizes.max() <= 2 * (1 - 0.8) + 1e-6
    bank.ponder(points)
    np.testing.assert_allclose(bank.state()["array.weights"], weights, atol=1e-12)


def test_one_neuron_of_oja_finds_the_first_principal_component(chance):
    points = chance.normal(size=(3000, 4)) * [0.2, 0.08, 0.05, 0.05] @ np.linalg.qr(chance.random((4, 4)))[0]
    bank = NeuronBank(4, 1, "oja", rate=0.01)
    bank.ponder(np.clip(points + 0.2, -1, 1))
    first = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    assert abs(bank.expectations[0] @ first) / 2 == pytest.approx(1, abs=0.01)  # a length of sqrt(inputs)


@pytest.mark.parametrize("patterns", [SIX, PATTERNS[:10]])
def test_hopfield_cleans_up_three_wrong_pixels(patterns, chance):
    model = CustomModel(on_disk()["hopfield"].load(), 25)
    model.ponder(shuffled(patterns, 400, 0, chance)[0])
    assert model.measures(patterns) == {"recalled": 1}
    clean = np.repeat(patterns, 10, axis=0)
    wrong = chance.permuted(np.tile(np.arange(25) < 3, (len(clean), 1)), axis=1)
    recalled = np.array([model.respond(x)["Recall"].ravel() for x in np.where(wrong, -clean, clean)])
    assert (abs(recalled - clean) < 0.1).all(axis=1).mean() > 0.95


BARS = np.vstack([np.repeat(np.eye(8), 8, axis=1), np.tile(np.eye(8), 8)])


def filters_of(model):
    return model.state()["array.weights"].copy()


def bars_found(model):
    return (cdist(BARS, filters_of(model), "correlation").min(axis=1) < 0.1).sum()


@pytest.mark.parametrize("seed", range(2))
def test_foldiak_finds_all_the_bars_though_none_comes_alone(seed):
    lab = Setup.of("model", seed, settings={"model": "foldiak"}).build()
    assert (lab.source.patterns.values > 0).sum(axis=(1, 2)).min() > 8
    assert bars_found(lab.learner) == 0
    lab.advance(5000)
    assert bars_found(lab.learner) == 16


def test_foldiak_finds_bars_that_each_come_one_time_in_eight(chance):
    model = CustomModel(on_disk()["foldiak"].load(), (8, 8))
    model.ponder(np.where((chance.random((4000, 16)) < 1 / 8) @ BARS, 1, -1))
    assert bars_found(model) == 16


def orientations(filters):
    """The mean of each filter's power spectrum, with its angles doubled: 1 long for stripes, 0 for a blob."""
    power = np.abs(np.fft.fft2(filters.reshape(-1, 8, 8), (32, 32))) ** 2
    frequencies = np.fft.fftfreq(32) + 1j * np.fft.fftfreq(32)[:, None]
    power *= np.abs(frequencies) < 0.5
    return (power * np.exp(2j * np.angle(frequencies))).sum(axis=(1, 2)) / power.sum(axis=(1, 2))


def test_foldiak_grows_oriented_filters_on_whitened_photographs(tmp_path):
    for name in "china.jpg", "flower.jpg":
        Image.fromarray(load_sample_image(name)).save(tmp_path / f"{name}.bmp")
    lab = Setup.of("model", 0, tmp_path, settings={"model": "foldiak", "patches": "whitened"}).build()
    untrained = orientations(filters_of(lab.learner))
    lab.advance(8000)
    trained = orientations(filters_of(lab.learner))
    assert np.abs(untrained).mean() < 0.2 < 0.4 < np.abs(trained).mean()
    assert np.abs(trained.mean()) < 0.25  # they lie at many angles
