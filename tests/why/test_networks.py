"""The sums that are shown for a node or a neuron come to what it really did."""

import numpy as np
import pytest

from tests.pictures.scenes import scene
from tests.registry import view_of
from tests.why.asking import Answer
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS, outcomes


@pytest.mark.parametrize("nth", [None, 20, 60])
def test_a_nodes_guess_and_suppression_explain_the_change_in_its_weights(nth):
    session = scene("sheet")
    frame = session.lab.source.seen
    answer = Answer(session, None if nth is None else int(np.flatnonzero(frame)[nth]))
    node = tuple(map(int, answer.figures("Ring", "node #, #")))
    assert nth is None or node == tuple(np.argwhere(frame)[nth])
    sheet = answer.step.before.learner
    old, output = sheet.receptive_field(*node), sheet.ponder(frame)[node]
    moved = session.lab.learner.receptive_field(*node) - old

    assert answer.figures("Ring", "# of them were lit") == [np.count_nonzero(moved)]
    total, guess = answer.figures("Guess", "ones: #.*its guess #")
    assert guess == pytest.approx(output, abs=0.006)
    assert guess == pytest.approx(np.clip(total - 0.5, 0, 1), abs=0.011)
    rivals, share = answer.figures("Suppression", "# lay that far.*learns at #%")
    assert share == pytest.approx(max(100 - 15 * rivals, 1))
    lesson = (moved - 0.002 * (0.02 - old))[moved != 0]
    assert lesson == pytest.approx(0.012 * share / 100 * (1 - output), rel=0.05, abs=1e-7)


@pytest.mark.parametrize(("number", "kind"), [(1, HIT), (1, MISS), (1, FALSE_ALARM), (2, MISS)])
def test_a_neurons_outcome_and_the_change_in_its_weights_are_its_own(number, kind):
    session = scene("emulation")
    network = session.lab.learner
    layer = network.layers[number]
    found = layer.start + np.flatnonzero(outcomes(network, network.spikes)[layer.neurons] == kind)
    neuron = int(max(found, key=lambda n: network.signals[network.inputs(n)[1::-1]].sum()))
    answer = Answer(session, neuron - network.size**2)
    assert answer.figures("Movie", "follow n#") == [neuron]
    assert {HIT: "was right", MISS: "it missed", FALSE_ALARM: "was wrong"}[kind] in answer.words("Error")
    moved = network.inputs(neuron).weights - answer.step.before.learner.inputs(neuron).weights
    if kind == HIT:
        assert "stay as they were" in answer.words("Learning")
    else:
        told = answer.figures("Learning", "# rose and # fell, by up to #")
        assert told == pytest.approx([(moved > 0).sum(), (moved < 0).sum(), abs(moved).max()], rel=0.01)


def test_the_layers_count_pixels_as_their_sentence_does():
    session = scene("layers")
    count = view_of(session.lab).sentence(False)
    assert "lit pixels" in count
    assert count in Answer(session).words("Error")


def test_both_levels_of_the_stack_name_the_neurons_that_won():
    session = scene("stack")
    lab, answer = session.lab, Answer(session)
    before, now = lab.source.dealt[-2:] + 1  # a neuron is named by the patterns that it stands for
    assert answer.figures("Lower shouts", r"\[#\] was loudest") == [now]
    assert answer.figures("Passed up", r"\[#\], then \[#\]") == [before, now]
    *loudest, shout = answer.figures("Upper shouts", r"\[#→#\] was loudest, at #")
    assert loudest == [before, now]
    heard = lab.learner.heard.ravel()
    assert shout == pytest.approx(answer.step.before.learner.upper.shouts(heard).max(), abs=0.001)
    assert f"{lab.learner.upper.confidence[lab.taker]:.2f}." in answer.words("Upper learning")
