"""What is said of a bank's step is what the bank did."""

import re
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

from tests.internals import do, start
from tests.pictures.reading import coloured
from tests.why.asking import Answer
from tuisniff.drawing.colours import DIVERGING, GREYS
from tuisniff.labkit.banks.measures import nearest


@pytest.mark.parametrize("rule", ["classic", "lasting"])
def test_every_shout_is_ranked_and_the_winner_is_shown_before_and_after(rule):
    session = start("bank", rule=rule, noise=30)
    session.advance(40)
    before = deepcopy(session.lab.learner)
    session.advance(1)
    lab, answer = session.lab, Answer(session)
    x, winner = lab.source.seen.ravel(), lab.watch.winner

    listed = re.findall(r"n(\d+) +[━╸]* *(\S+)", "\n".join(answer.seen("Shouts").pane("Shouts").lines))
    shouts = before.shouts(x)
    assert [int(neuron) for neuron, _ in listed] == sorted(range(26), key=lambda neuron: -shouts[neuron])
    assert int(listed[0][0]) == before.respond(x) == winner
    assert all(
        said == (f"{shouts[int(n)]:.3f}" if shouts[int(n)] > -np.inf else "silent") for n, said in listed
    )

    old, new = (bank.expectations[winner].reshape(5, 5) for bank in (before, lab.learner))
    assert f"{np.abs(old.ravel() - x).mean() / 2:.1%} off" in answer.words("Winner")
    seen = answer.seen("Learning")
    assert seen.pane(f"n{winner} before").find(coloured(old, GREYS))
    assert seen.pane("Change").find(coloured((new - old) / np.abs(new - old).max(), DIVERGING))
    assert seen.pane(f"n{winner} after").find(coloured(new, GREYS))
    assert f"moved {np.median((new - old).ravel() / (x - old.ravel())):.0%} of the way" in answer.words(
        "Learning"
    )
    assert f"{lab.learner.confidence[winner]:.2f}." in answer.words("Learning")


def test_a_recruit_is_not_said_to_have_been_loudest():
    session = start("bank", rule="lasting")
    for verb in "linger", "linger", "linger":
        do(session, verb)
    do(session, "pick", by=1)
    do(session, "linger")
    assert session.lab.watch.winner == 1
    assert re.search("n0 was loudest.*gave it to n1, which was naive", Answer(session).words("Winner"))


def test_in_the_plane_the_winner_is_seen_to_move_to_the_input():
    session = start("bank", Path("blobs"), rule="lasting")
    session.advance(1)
    seen = Answer(session).seen("Learning")
    before, after = seen.pane("Before"), seen.pane("After")
    assert after.where("◆") == before.where("╋") != before.where("◆")


@pytest.mark.parametrize("size", [(158, 44), (78, 18)])
def test_a_clean_input_is_also_shown_as_its_numbers(size):
    session = start("bank")
    do(session, "pick", number=3)
    do(session, "linger")
    numbers = re.findall(r"-?\d+", "\n".join(Answer(session).seen("Input", size).pane("As numbers").lines))
    assert list(map(int, numbers)) == session.lab.source.seen.ravel().tolist()


@pytest.mark.parametrize("rule", ["classic", "lasting"])
def test_the_stacks_counts_are_those_of_its_panes(rule):
    session = start("stack", rule=rule, noise=30, reward=True, reward_from=0.3)
    session.advance(24)
    in_use = session.lab.measures()
    session.advance(1)
    answer = Answer(session)
    stack = session.lab.learner

    levels = [
        ("Lower", stack.lower, session.lab.watch.winner, in_use["recruited"]),
        ("Upper", stack.upper, session.lab.taker, in_use["upper_recruited"]),
    ]
    for level, bank, winner, recruited in levels:
        numbers = nearest(bank.expectations[winner].reshape(-1, 25), session.lab.source.patterns.values) + 1
        name = "→".join(f"[{number}?]" for number in numbers)  # "?" is for what is still too blurred
        assert re.match(rf"\[{name}\] ", answer.words(f"{level} learning"))
        assert answer.words(f"{level} learning").count(f"{bank.confidence[winner]:.2f}.") == 1
        if rule == "lasting":
            assert answer.figures(f"{level} shouts", "# kept silent") == [bank.neurons - recruited]
    calls = dict.fromkeys(line.call for line in answer.step.recording.lines)
    assert list(calls) == [("shout", 0), ("learn", 0), ("shout", 1), ("learn", 1), ("take_reward", 0)]


def test_the_neurons_that_are_said_to_have_changed_are_the_rivals_of_the_code():
    session = start("bank", noise=30)
    session.advance(40)
    answer = Answer(session)
    seen = answer.step.recording.lines[-1].after
    assert seen["winner"] == session.lab.watch.winner
    assert answer.figures("The rest", "Only n# learned") == [seen["winner"]]
    assert answer.figures("The rest", "shook # other neuron") == [seen["rivals"].sum() - 1]
