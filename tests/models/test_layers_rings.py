"""The layered network under its default rule, and the stencils that it is made of."""

import pickle

import numpy as np
import pytest

from tuisniff import IntraLearningNetwork
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest
from tuisniff.labs.layers.exam import Exam
from tuisniff.models.primitives.stencil import Stencil, ring
from tuisniff.stimuli.movies import disc, movie


@pytest.fixture(scope="module")
def trained():
    network = IntraLearningNetwork()
    network.ponder(movie(0, 0, 3000, 32))
    return pickle.dumps(network)


@pytest.mark.parametrize(("channels", "neurons"), [(3, 8), (1, 1), (5, 11)])
def test_a_stencil_does_what_numpy_does(channels, neurons):
    rng = np.random.default_rng(0)
    stencil = Stencil(12, channels, neurons, ring(1.5, 4, 12))
    stencil.weights[:] = rng.normal(size=stencil.weights.shape)
    heard = rng.normal(size=(channels, 12, 12)) * (rng.random((channels, 12, 12)) < 0.3)
    error = rng.normal(size=(neurons, 12, 12))
    by_tap = np.array([np.roll(heard, -tap, (1, 2)) for tap in stencil.taps])
    assert stencil.drive(heard) == pytest.approx(
        np.einsum("nct,tcyx->nyx", stencil.weights, by_tap), abs=1e-4
    )
    expected = stencil.weights + 0.5 * np.einsum("nyx,tcyx->nct", error, by_tap)
    stencil.learn(heard, error, 0.5)
    assert stencil.weights == pytest.approx(expected, abs=1e-4)
    with pytest.raises(UserError, match="read-only"):
        stencil.read_only().learn(heard, error, 0.5)


def test_it_passes_both_targets_on_unseen_bars(trained):
    marks = Exam(movie(1, 0, 400, 32)).sit(pickle.loads(trained))
    assert marks.guessed >= 0.85
    assert marks.filled_in >= 0.75


def test_the_same_weights_do_worse_without_integrators(trained):
    network, exam = pickle.loads(trained), Exam(movie(1, 0, 200, 32), radius=5)
    with_them = exam.sit(network)
    network.tune(integrators=False)
    assert exam.sit(network).filled_in < with_them.filled_in - 0.05


@pytest.mark.parametrize("rule", ["completion", "emulation"])
def test_no_neuron_hears_or_is_taught_by_a_pixel_behind_the_patch(trained, rule):
    frames = movie(2, 0, 100, 32)
    hidden = np.array([disc(32, 16, 10 + step // 10, 6) for step in range(100)])
    scribbled = frames ^ (hidden & (np.random.default_rng(0).random(frames.shape) < 0.5))

    def after(frames, hidden):
        network = pickle.loads(trained) if rule == "completion" else IntraLearningNetwork(rule=rule)
        spikes = network.ponder(frames, hidden)
        return digest(network.state() | {"spikes": spikes})

    assert after(frames, hidden) == after(scribbled, hidden)
    assert after(frames, None) != after(scribbled, None)


def test_a_hidden_pixel_is_not_taught_as_a_dark_one(trained):
    network = pickle.loads(trained)
    network.respond(movie(2, 0, 10, 32))
    weights = network.weights.copy()
    network.ponder(np.zeros((32, 32)), hidden=np.ones((32, 32)))
    assert np.array_equal(network.weights, weights)
    network.respond(movie(2, 0, 10, 32))
    network.ponder(movie(2, 10, 1, 32), hidden=disc(32, 0, 0, 1))
    assert not np.array_equal(network.weights, weights)


@pytest.mark.parametrize(("size", "reach"), [(32, 5.5), (16, 5.5), (16, 8), (20, 3)])
def test_no_neuron_of_the_first_two_layers_hears_its_own_pixel_now_or_before(size, reach):
    network = IntraLearningNetwork(size, reach=reach, naive_weight=1)
    frames = np.random.default_rng(0).random((6, size, size)) < 0.2
    flipped = frames.copy()
    flipped[:, 5, 7] ^= True
    differs = (network.rehearse(frames) != network.rehearse(flipped)).any(axis=0)[size**2 :]
    assert differs.any()
    assert not differs[network.targets[size**2 :] == 5 * size + 7].any()


@pytest.mark.parametrize("rule", ["completion", "emulation"])
def test_the_guess_is_the_or_of_the_first_layers_neurons_that_have_each_pixel_as_their_target(rule):
    network = IntraLearningNetwork(16, rule=rule)
    spikes = np.random.default_rng(0).random((3, len(network.targets))) < 0.05
    first = network.layers[1].neurons
    guesses = network.guess(spikes)
    assert (guesses.shape, guesses.dtype) == ((3, 16, 16), bool)
    for guess, fired in zip(guesses, spikes, strict=True):
        assert set(np.flatnonzero(guess)) == set(network.targets[first][fired[first]])
        assert np.array_equal(network.guess(fired), guess)


def test_behind_the_patch_the_pixels_fire_for_the_guess_of_every_layer(trained):
    network, exam = pickle.loads(trained), Exam(movie(1, 0, 100, 32), radius=5)
    spikes = network.rehearse(exam.shown, exam.hidden)
    guess = network.guess(spikes, exam.hidden)
    assert np.array_equal(spikes[:, :1024].reshape(-1, 32, 32), np.where(exam.hidden, guess, exam.shown))
    by_later_layers = guess & ~network.guess(spikes)
    assert (by_later_layers & exam.shown).any()
    assert not (by_later_layers & ~exam.hidden).any()


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_neuron_fires_for_the_inputs_that_are_listed_for_it(number):
    network = IntraLearningNetwork(32, layers=3, per_target=3, naive_weight=0.5)
    network.respond(movie(0, 0, 8, 32))
    layer = network.layers[number]
    fired = network.spikes[layer.neurons]
    for neuron in layer.start + np.r_[np.flatnonzero(fired)[:5], np.flatnonzero(~fired)[::500]]:
        sources, signals, weights = network.inputs(neuron)
        assert (network.signals[signals, sources] @ weights > 1) == network.spikes[neuron]
    assert fired.any()
