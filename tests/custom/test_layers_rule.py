"""The layers lab under a rule of the user's."""

import pickle

import numpy as np
import pytest

from tests import internals
from tests.why.asking import Answer
from tuisniff import IntraLearningNetwork
from tuisniff.cli.starting import start
from tuisniff.core.files import bundled
from tuisniff.core.state import digest
from tuisniff.labkit.commands import Command
from tuisniff.labs.layers import scenes
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.stimuli.movies import movie

FRAMES = movie(0, 0, 30, 16)
BUNDLED = {name: (bundled("rules") / f"{name}.py").read_text("utf-8") for name in ("completion", "emulation")}
# It has none of the bundled parameters, but has one of its own, and state that `respond` changes.
TIRING = """\
import numpy as np
from tuisniff import LayersRule, Signals, param

class Tiring(LayersRule):
    effort = param(0.3, "How much a spike tires")

    def reset(self, neurons, rng):
        self.fatigue = np.zeros(neurons)

    def respond(self, frame, last):
        self.fatigue *= 0.9
        spikes = self.synapses.drive(spikes=last.spikes) > 0.5 + self.fatigue
        spikes[self.neurons.pixels] = frame.ravel()
        self.fatigue += self.effort * spikes
        return Signals(spikes, self.fatigue - 2, 0, 0)

    def learn(self, signals, rng):
        error = signals.spikes[self.neurons.targets] - signals.spikes
        self.synapses.learn(signals, error * rng.uniform(0, 0.05))
"""


def opened(path):
    return start(str(path), None, None, None, ["size=16"])


@pytest.mark.parametrize("name", ["completion", "emulation"])
def test_an_unedited_copy_learns_the_same_weights(rule_file, name):
    ours = IntraLearningNetwork(16, rule=name)
    theirs = IntraLearningNetwork(16, rule=rule_file(BUNDLED[name]))
    assert np.array_equal(ours.ponder(FRAMES), theirs.ponder(FRAMES))
    assert digest(ours.state()) == digest(theirs.state())


def test_a_change_to_the_output_shows_in_the_measures_and_the_guess(rule_file):
    ours = internals.start("layers", size=16, rule="emulation")
    mute = opened(rule_file(BUNDLED["emulation"], "> self.threshold", "> 100"))
    for session in ours, mute:
        session.advance(30)
    assert ours.lab.measures()["f1_layer_1"] > mute.lab.measures()["f1_layer_1"] == 0
    assert ours.lab.untrained()["firing"] > mute.lab.untrained()["firing"] == 0
    guesses = [internals.paint(session, (80, 20), maximise="Guess").cells for session in (ours, mute)]
    assert not np.array_equal(*guesses)


def test_a_rule_with_other_parameters_and_state_keeps_the_whole_lab(rule_file, tmp_path):
    session = opened(rule_file(TIRING))
    session.advance(25)
    earlier = session.now
    before = session.sides.digest()
    session.do(Command("tune", {"effort": 0.1}))
    session.do(Command("switch", {"name": "integrators"}))
    session.advance(25)
    after = session.sides.digest()

    for view in internals.views(session):
        internals.paint(session, (80, 20), view)
    assert "target" in "".join(internals.paint(session, (80, 20), inspect=5).lines())
    assert "Learning" in Answer(session).titles
    scenes.of_drawing(session.lab, np.ones((16, 16)))
    assert session.sides.digest() == after

    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert Session.resume(savefile.load(tmp_path / "a.sniff")).sides.digest() == after
    session.seek(earlier)
    assert session.sides.digest() == before


def test_neither_batching_nor_pickling_changes_what_a_users_rule_learns(rule_file):
    whole, pieces = (IntraLearningNetwork(16, rule=rule_file(TIRING)) for _ in range(2))
    whole.ponder(FRAMES)
    for frame in FRAMES[:10]:
        pieces.ponder(frame)
    pieces = pickle.loads(pickle.dumps(pieces))
    pieces.ponder(FRAMES[10:])
    assert digest(pieces.state()) == digest(whole.state())


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("return Signals(spikes, self.fatigue - 2, 0, 0)", "return spikes", "line 10.*must return Signals"),
        ("Signals(spikes,", "Signals(spikes[1:],", r"line 15.*spikes must have shape \(1920,\)"),
        ("- 2, 0, 0", "- 2, np.nan, 0", "line 19.*slow has become NaN"),
        ("error *", "np.nan *", "line 19.*the lesson has become NaN"),
        ("spikes=last", "spike=last", "line 12.*no signal called spike"),
    ],
)
def test_a_mistake_is_told_at_its_line(rule_file, old, new, complaint):
    network = IntraLearningNetwork(16, rule=rule_file(TIRING, old, new))
    with pytest.raises(Mistake, match=complaint):
        network.ponder(FRAMES)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("return signals, drive, spikes", "return spikes", "must return signals, drive, spikes"),
        (
            "return signals, drive, spikes",
            "return signals, drive, spikes[0]",
            r"spikes must have shape \(2, 8",
        ),
        ("layer.drive(heard)", "layer.drive(signals)", r"hears must have shape \(8, 16, 16\)"),
        ("heard, errors, rate", "heard, errors * np.nan, rate", "the error, .* has become NaN"),
    ],
)
def test_so_is_one_in_a_rule_of_rings(rule_file, old, new, complaint):
    network = IntraLearningNetwork(16, rule=rule_file(BUNDLED["completion"], old, new))
    with pytest.raises(Mistake, match=complaint):
        network.ponder(FRAMES)


def test_a_copy_may_give_the_wiring_another_default_and_its_saves_keep_what_was_set(rule_file, tmp_path):
    session = opened(
        rule_file(BUNDLED["completion"], "    integrators =", "    per_target = 3\n    integrators =")
    )
    assert session.lab.learner.layers[1].depth == 3
    session.do(Command("tune", {"per_target": 8}))
    session.advance(5)
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert Session.resume(savefile.load(tmp_path / "a.sniff")).lab.learner.layers[1].depth == 8
