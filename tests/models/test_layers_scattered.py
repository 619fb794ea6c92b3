from functools import partial

import numpy as np
import pytest

from tuisniff.core.state import digest
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import movie

emulating = partial(IntraLearningNetwork, rule="emulation")


def distance(network, one, other):
    gap = np.abs(network.places[one] - network.places[other])
    return np.hypot(*np.minimum(gap, network.size - gap).T)


def layer_of(network, neurons):
    return np.searchsorted([layer.stop for layer in network.layers], neurons, "right")


def synapses(network):
    """Listener, source, signal and weight of every synapse."""
    each = [network.inputs(neuron) for neuron in range(len(network.targets))]
    listeners = np.repeat(np.arange(len(each)), [len(inputs.weights) for inputs in each])
    return listeners, *map(np.concatenate, zip(*each, strict=True))


def test_the_rule_follows_the_equations():
    network = emulating(16, targets="anchored")
    listener, source, signal, weights = synapses(network)
    count = len(network.targets)
    signals = network.signals.copy()
    layer = layer_of(network, np.arange(count))
    fired = np.zeros(count)
    for frame in movie(0, 0, 26, 16):
        spike, fast, slow, _ = signals
        signals = np.array([spike * 0, fast + (spike - fast) / 1.5, slow + (fast - slow) / 3, spike])
        signals[signals < 0.04] = 0
        signals[0, :256] = frame.reshape(-1)
        for number in (1, 2, 3):
            heard = weights * signals[signal, source]
            forward, recurrent = (np.bincount(listener, heard * on) for on in (signal < 3, signal == 3))
            signals[0, layer == number] = (forward + np.minimum(recurrent, 0.8) > 1)[layer == number]
        error = signals[0, network.targets] - signals[0]
        hit = signals[0, network.targets] * signals[0]
        for each in network.layers[1:]:
            columns = hit[each.neurons].reshape(each.shape).sum(-1)
            near = sum(np.roll(columns, (down, right), (0, 1)) for down in (-1, 0, 1) for right in (-1, 0, 1))
            plasticity = np.maximum(0, 1 - 0.2 * near).repeat(each.depth)
            error[each.neurons] *= np.where(error[each.neurons] > 0, plasticity, 0.8)
        weights += 0.04 * error[listener] * signals[signal, source]
        assert np.array_equal(network.ponder(frame), signals[0])
        fired += signals[0]
    assert all(fired[each.neurons].any() for each in network.layers)
    np.testing.assert_allclose(synapses(network)[3], weights, atol=1e-5)


def test_inputs_are_local_come_from_three_layers_and_avoid_the_target():
    network = emulating(16)
    listener, source, _, _ = synapses(network)
    layer = layer_of(network, listener)
    assert set(layer_of(network, source) - layer) == {-1, 0, 1}
    assert (distance(network, listener, source) <= np.array([0, 3, 5, 7])[layer]).all()
    assert distance(network, network.targets[listener], source).min() >= 2.5
    assert (listener != source).all()


@pytest.mark.parametrize("targets", ["earlier", "anchored", "free"])
def test_targets_lie_where_the_parameter_says(targets):
    network = emulating(targets=targets)
    neurons = np.arange(1024, 1024 + 4096 + 2048 + 512)
    assert np.array_equal(network.targets[:1024], np.arange(1024))
    ways = layer_of(network, network.targets[neurons]) - layer_of(network, neurons)
    assert set(ways) == ({-1} if targets == "earlier" else {-1, 0, 1})
    assert np.abs(distance(network, neurons, network.targets[neurons]) - 5).max() < 1.5
    for _ in range(4):
        neurons = network.targets[neurons]
    assert (neurons < 1024).all() == (targets != "free")


def test_batching_rehearsing_and_restoring_change_no_bit():
    frames = movie(1, 0, 200, 16)
    whole, first, second = (emulating(16, seed=3) for _ in range(3))
    spikes = whole.ponder(frames)
    for frame in frames[:107]:
        first.rehearse(frames[:2])
        first.ponder(frame)
    second.restore(first.state())
    assert np.array_equal(second.spikes, spikes[106])
    assert np.array_equal(second.ponder(frames[107:]), spikes[107:])
    assert digest(second.state()) == digest(whole.state())


def test_a_state_of_release_0_3_0_is_restored():
    taught = emulating(16)
    taught.ponder(movie(0, 0, 10, 16))
    state = {"weights": taught.weights.copy(), "signals": taught.signals.copy(), "brainwashes": 1}
    restored = emulating(16)
    restored.restore(state)
    restored.check()
    assert digest(restored.state()) == digest(state)
    frames = movie(0, 10, 10, 16)
    assert np.array_equal(restored.ponder(frames), taught.ponder(frames))


def test_responding_moves_activity_but_no_weight_and_brainwashing_clears_both():
    network = emulating(16)
    frames = movie(0, 0, 10, 16)
    weights = network.weights.copy()
    assert np.array_equal(network.respond(frames)[:, :256], frames.reshape(10, -1))
    assert np.array_equal(network.weights, weights)
    assert network.signals.any()
    network.ponder(frames)
    network.brainwash()
    assert not network.signals.any()
    assert network.weights.min() >= 0


def test_mistakes_are_refused_and_change_nothing():
    network = emulating(16)
    before = digest(network.state())
    for value in (0.5, 2, -1, np.nan):
        frames = np.ones((2, 16, 16))
        frames[-1, -1, -1] = value
        with pytest.raises(ValueError, match="0 or 1"):
            network.ponder(frames)
    assert digest(network.state()) == before
    with pytest.raises(ValueError, match="multiple of 4"):
        emulating(18)
