import numpy as np
import pytest

from tuisniff.core.state import digest
from tuisniff.models.stack import NOBODY, NeuronStack

PATTERNS = np.random.default_rng(0).choice([-1.0, 1.0], (6, 25))
CYCLE = PATTERNS[[0, 1, 2] * 20]


def test_each_upper_neuron_learns_a_sequence_in_order():
    stack = NeuronStack(moments=3)
    lower, upper, answers = stack.ponder(CYCLE)
    assert upper[:2].tolist() == [NOBODY, NOBODY]
    assert len(set(upper[2:])) == 3
    assert np.array_equal(answers, upper)
    assert stack.sequences[upper[-1]] == pytest.approx(PATTERNS[:3])
    assert stack.members()[upper[-1]].tolist() == lower[-3:].tolist()


@pytest.mark.parametrize("rule", ["classic", "lasting"])
def test_a_batch_equals_its_steps(rule):
    whole, pieces = (NeuronStack(rule=rule, reward=True, any_member=True) for _ in range(2))
    assert np.transpose(whole.ponder(CYCLE)).tolist() == [list(pieces.ponder(x)) for x in CYCLE]
    assert digest(whole.state()) == digest(pieces.state())


def test_respond_moves_the_moments_on_and_recognise_changes_nothing():
    stack = NeuronStack(reward=True)
    taught = stack.ponder(CYCLE).upper
    before = digest(stack.state())
    banks = [digest(bank.state()) for bank in (stack.lower, stack.upper)]
    assert stack.recognise([PATTERNS[:2], PATTERNS[1:3]]).tolist() == taught[-2:].tolist()
    assert digest(stack.state()) == before
    assert stack.respond(PATTERNS[:2]).upper.tolist() == taught[-3:-1].tolist()
    assert [digest(bank.state()) for bank in (stack.lower, stack.upper)] == banks


def test_only_a_sure_upper_neuron_rewards_and_only_those_that_fed_it():
    plain = NeuronStack()
    rewarded = NeuronStack(reward=True)
    for stack in plain, rewarded:
        stack.ponder(np.vstack([PATTERNS[5], CYCLE[:9]]))
    assert np.array_equal(rewarded.lower.confidence, plain.lower.confidence)
    for stack in plain, rewarded:
        fed = stack.ponder(CYCLE[:12]).lower
    surer = rewarded.lower.confidence > plain.lower.confidence
    assert set(np.flatnonzero(surer)) == set(fed)


def test_any_member_gives_one_answer_to_a_whole_cycle_and_changes_no_learning():
    plain = NeuronStack(moments=3)
    pooled = NeuronStack(moments=3, any_member=True)
    for stack in plain, pooled:
        stack.ponder(np.vstack([CYCLE, PATTERNS[[3, 4, 5] * 20]]))
    assert digest(plain.state()) == digest(pooled.state())
    answers = pooled.respond(PATTERNS[[0, 4, 2, 3, 1, 5]]).answer  # in an order that it never saw
    assert len(set(answers[::2])) == len(set(answers[1::2])) == 1
    assert answers[0] != answers[1]


def test_tuning_reaches_both_banks_and_mistakes_change_nothing():
    stack = NeuronStack()
    stack.tune(care=True)
    assert stack.lower.settings["care"]
    assert stack.upper.settings["care"]
    before = digest(stack.state())
    settings = stack.settings
    with pytest.raises(ValueError, match="from -1"):
        stack.ponder([PATTERNS[0], PATTERNS[1] * np.nan])
    with pytest.raises(ValueError, match="min_confidence"):
        stack.tune(min_confidence=1)
    assert (digest(stack.state()), stack.settings) == (before, settings)
