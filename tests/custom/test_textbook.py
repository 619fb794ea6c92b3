"""Each file of the textbook shelf against a known result."""

import numpy as np
import pytest
from minisom import MiniSom
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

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
