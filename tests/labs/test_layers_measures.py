from functools import partial

import numpy as np
import pytest

from tuisniff.labs.layers import measures
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import movie

emulating = partial(IntraLearningNetwork, rule="emulation")


def trained_scores(steps, size=32, **settings):
    network = emulating(size, **settings)
    for position in range(0, steps, 500):
        network.ponder(movie(0, position, 500, size))
    return measures.scores(network, network.rehearse(movie(1, 0, 4000, size)))


def test_measures_of_a_record_with_one_of_each_outcome():
    network, neuron = emulating(16), 300
    record = np.zeros((4, len(network.targets)), bool)
    target = network.targets[neuron]
    record[:, neuron], record[:, target] = [0, 0, 1, 1], [0, 1, 0, 1]
    expected = [measures.SILENT, measures.MISS, measures.FALSE_ALARM, measures.HIT]
    assert measures.outcomes(network, record)[:, neuron].tolist() == expected
    emulators = np.count_nonzero(network.targets[256:] == target)
    f1 = 2 / (2 + 2 * emulators)
    assert measures.scores(network, record)[1] == pytest.approx((2 / 4 / 1024, 1 / 1024, f1, f1))
    record[2, neuron] = False
    assert measures.scores(network, record)[1].control > 0
    assert measures.scores(network, record[:0])[0] == (0, 0, 0, 0)


def test_neurons_learn_to_emulate_sparsely_and_integrators_help():
    whole, first, *_ = trained_scores(12_000)
    assert whole.firing <= 0.01
    assert whole.alive >= 0.95
    assert whole.f1 >= 10 * whole.control > 0
    assert first.f1 >= 0.3
    assert first.f1 >= 1.4 * trained_scores(12_000, integrators=False)[1].f1


def test_targets_in_any_layer_do_not_run_away_and_anchors_keep_them_alive():
    anchored, free = (trained_scores(15_000, targets=targets)[0] for targets in ("anchored", "free"))
    assert max(anchored.firing, free.firing) < 0.015
    assert anchored.alive > 0.8
    assert free.alive < 0.5
