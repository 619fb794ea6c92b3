"""The features lab under a rule of the user's."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from tests import internals
from tests.pictures.scenes import scene
from tests.why.asking import Answer
from tuisniff import FeatureHierarchy
from tuisniff.cli.starting import start
from tuisniff.core.files import bundled
from tuisniff.core.state import digest, unnest
from tuisniff.drawing.canvas import INK, Canvas
from tuisniff.labkit.charts import EARLIER_COLOUR
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.studies.claims.features import world

BUNDLED = (bundled("rules") / "hierarchy.py").read_text(encoding="utf-8")
# It has none of the bundled parameters, but has its own, other state, and spikes from a drive below 1.
EAGER = """\
import numpy as np
from tuisniff import FeatureRule, loudest, param

class Eager(FeatureRule):
    pace = param(0.1, "How fast it learns")

    def reset(self, features, rng):
        self.bias = np.zeros(features)

    def respond(self, layer, below):
        drive = layer.drive(below, floor=0.03) - self.bias[layer.features]
        fired = loudest(drive) & (drive > 0.03)
        return drive, fired, fired

    def learn(self, layer, drive, fired, relayed, rng):
        self.bias[layer.features] += 1e-4 * fired.any(axis=0)
        layer.weights *= 0.999
        layer.learn(fired * (layer.target - drive), self.pace * rng.random(), crowding=1)
"""


@pytest.fixture(scope="module")
def frames():
    return world().sample(FeatureHierarchy(24), 0, 100)[0]


def opened(path):
    return start(str(path), None, None, None, ["size=24"])


def test_an_unedited_copy_learns_the_same_weights(rule_file, frames):
    ours = FeatureHierarchy(24)
    theirs = FeatureHierarchy(24, rule=rule_file(BUNDLED))
    assert np.array_equal(ours.ponder(frames), theirs.ponder(frames))
    assert digest(ours.state()) == digest(theirs.state())


def test_a_released_state_is_restored_under_the_same_names():
    recording = savefile.load(Path(__file__).parents[1] / "sessions" / "frozen" / "2-features.sniff")
    state = unnest("A.learner", recording.snapshots[-1].state)
    network = FeatureHierarchy()
    network.restore(state)
    network.check()
    assert digest(network.state()) == digest(state)


def test_a_change_to_the_output_shows_in_the_measures_and_the_pictures(rule_file):
    ours = internals.start("features", size=24)
    loud = opened(rule_file(BUNDLED, "THRESHOLD = 1.0", "THRESHOLD = 0.0"))
    assert ours.lab.measures()["shapes_f1"] == 0
    assert loud.lab.measures()["shapes_f1"] == pytest.approx(2 / 9, abs=0.01)  # that of always firing
    for session in ours, loud:
        session.advance(3)
    assert loud.lab.untrained()["shapes_f1"] > ours.lab.untrained()["shapes_f1"] == 0
    screens = ["\n".join(internals.paint(session).lines()) for session in (ours, loud)]
    assert ["256 firing" in screen for screen in screens] == [False, True]
    assert "untrained 0.22" in screens[1]


def test_the_scores_before_an_edit_are_charted_behind_the_new_ones():
    earlier = internals.lab(scene("features"))
    session = internals.start("features", size=24)
    session.advance(1)
    for ghost in None, earlier.curves:
        canvas = Canvas(80, 20)
        session.sides.board.paint(canvas, Look(earlier_curves=ghost), None)
        assert (canvas.cells[INK] == EARLIER_COLOUR).any() == (ghost is not None)


def test_a_rule_with_other_parameters_and_state_keeps_the_whole_lab(rule_file, tmp_path):
    session = opened(rule_file(EAGER))
    session.advance(25)
    earlier = session.now
    before = session.sides.digest()
    session.do(Command("tune", {"pace": 0.2}))
    session.do(Command("switch", {"name": "suppression"}))
    session.do(Command("rub_out"))
    session.advance(25)
    after = session.sides.digest()

    assert "Feature 61" in "".join(internals.paint(session, (80, 20), inspect=60).lines())
    assert "have a feature" in session.sides.board.view(Look(), 80, 20).sentence(True)
    firing = session.lab.answer(session.lab.source.seen).fired[-256:].sum()
    assert Answer(session).figures("Shapes", "Here # of") == [firing] != [0]
    assert session.sides.digest() == after

    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert Session.resume(savefile.load(tmp_path / "a.sniff")).sides.digest() == after
    session.seek(earlier)
    assert session.sides.digest() == before


def test_neither_batching_nor_pickling_changes_what_a_users_rule_learns(rule_file, frames):
    whole, pieces = (FeatureHierarchy(24, rule=rule_file(EAGER)) for _ in range(2))
    whole.ponder(frames[:20])
    for frame in frames[:10]:
        pieces.ponder(frame)
    pieces = pickle.loads(pickle.dumps(pieces))
    pieces.ponder(frames[10:20])
    assert digest(pieces.state()) == digest(whole.state())


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("return drive, fired, fired", "return fired", "line 10.*three arrays"),
        ("return drive, fired,", "return drive, fired.T,", "line 10.*fired must have the shape"),
        ("return drive,", "return drive * np.nan,", "line 10.*the drive has become NaN"),
        ("self.pace *", "np.nan *", "line 18.*NaN"),
        ("layer.weights *= 0.999", "fired = fired / np.zeros(1)", "line 17.*NaN"),
        ("*= 0.999", "= np.nan", "line 17.*the weights have become NaN"),
        ("return drive,", "layer.weights *= 0.9; return drive,", "line 13.*only reset and learn may change"),
    ],
)
def test_a_mistake_is_told_at_its_line(rule_file, frames, old, new, complaint):
    network = FeatureHierarchy(24, rule=rule_file(EAGER, old, new))
    with pytest.raises(Mistake, match=complaint):  # noqa: PT012
        network.ponder(frames[0])
        network.respond(frames[0])
