"""The anomaly lab under an edited rule."""

import pickle

import numpy as np
import pytest

from tests.internals import paint
from tests.labs.test_anomaly_lab import inject, papers
from tests.why.asking import Answer
from tuisniff import ErrorMap
from tuisniff.core.state import digest
from tuisniff.labs.anomaly.view import AnomalyView
from tuisniff.models.custom.files import Script, built_in
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import savefile
from tuisniff.sessions.revisions import revised
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

BUNDLED = built_in("errormap")
# It guesses the opposite, and has a parameter and a state of its own.
CONTRARY = (
    BUNDLED.text.replace("guess = self.synapses", "guess = self.gain * self.synapses")
    .replace("    def reset(", '    gain = param(-9.0, "Scales the guess", -9, 9)\n\n    def reset(')
    .replace("self.spread = 0.0", "self.spread = 0.0\n        self.luck = 0.0")
    .replace("share = 1 /", "self.luck += rng.random()\n        share = 1 /")
)
# It has none of the bundled parameters or attributes, and cannot score until it has learned.
Z_SCORE = """
import numpy as np
from tuisniff import ErrorMapRule, param, smooth

class ZScore(ErrorMapRule):
    pace = param(0.2, "How fast it follows", 0, 1)

    def reset(self, height, width, rng):
        self.centre = np.zeros((height, width))
        self.variance = 0.0

    def learn(self, x, showings, rng):
        self.variance += self.pace * (float(((x - self.centre) ** 2).mean()) - self.variance)
        self.centre += max(self.pace, 1 / showings) * (x - self.centre)

    def respond(self, x):
        return smooth(x - self.centre, 1) ** 2 / self.variance

    def predict(self, x):
        return self.centre
"""


def played(path=None):
    session = Session(Setup.of("anomaly", path=path))
    session.advance(10)
    session.do(inject("blob"))
    return session


def edited(session, text):
    twin = revised(session, BUNDLED, Script("mine", text, trusted=True))
    twin.seek(session.now)
    return twin


def learner(tmp_path, text):
    (tmp_path / "mine.py").write_text(text)
    return ErrorMap((6, 8), rule=tmp_path / "mine.py")


def test_an_unedited_copy_learns_and_judges_alike():
    session = played()
    copy = edited(session, BUNDLED.text)
    assert digest(copy.lab.learner.state()) == digest(session.lab.learner.state())
    assert copy.lab.measures() == session.lab.measures()


@pytest.mark.parametrize("text", [CONTRARY, Z_SCORE], ids=["contrary", "z-score"])
def test_an_edited_rule_keeps_the_whole_lab(tmp_path, text):
    session = played()
    mine = edited(session, text)
    for measure in "auroc", "score", "threshold":
        assert mine.lab.measures()[measure] != session.lab.measures()[measure]
    assert not np.allclose(mine.lab.finding().alarm, session.lab.finding().alarm)

    predicted = [f"{one.lab.learner.predict(one.lab.seen())[30, 40]:.1f} dB" for one in (session, mine)]
    assert predicted[0] != predicted[1]
    for view in AnomalyView.VIEWS:
        assert predicted[1] in "".join(paint(mine, (80, 20), view, inspect=30 * 96 + 40).lines())
    assert "Ring" in Answer(session).titles
    assert "Ring" not in Answer(mine).titles

    end, state = mine.now, mine.sides.digest()
    mine.seek(mine.timeline.moment_at(3))
    mine.seek(end)
    assert mine.sides.digest() == state
    savefile.save(mine.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert (opened.sides.digest(), opened.drifts) == (state, [])
    assert digest(pickle.loads(pickle.dumps(mine.lab.learner)).state()) == digest(mine.lab.learner.state())


def test_on_pictures_the_rule_is_edited_and_the_texture_layer_is_said_not_to_be(tmp_path):
    session = played(papers(tmp_path / "good", 8))
    mine = edited(session, CONTRARY)
    while job := mine.lab.background_job(stepping=False):
        job()
    assert mine.lab.marks.threshold != session.lab.marks.threshold
    assert mine.lab.album.results()[0] == session.lab.album.results()[0]
    assert "texture layer" in mine.lab.editing_caveat
    assert not played().lab.editing_caveat


def test_step_0_is_measured_and_is_the_untrained_level():
    lab = Setup.of("anomaly").build()
    first = lab.measures()
    assert 0.5 != first["auroc"] < 0.6
    assert first["caught"] < 0.2
    lab.advance(20)
    lab.prepare()
    assert lab.untrained().items() <= first.items()
    assert lab.measures()["caught"] > 0.8


def test_why_steps_through_a_lesson_or_the_scoring_of_a_probe_and_never_the_exam():
    session = played()
    assert {line.call for line in Answer(session).step.recording.lines} == {("respond", 0)}
    session.advance(1)
    assert {line.call for line in Answer(session).step.recording.lines} == {("learn", 0)}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("smooth(surprise / allowed, self.blur)", "surprise[1:]", r"return self.score.*shape \(6, 8\)"),
        ("smooth(surprise / allowed, self.blur)", "-surprise", "below 0"),
        ("surprise / allowed", "surprise / 0", "surprise / 0.*NaN"),
        ("departure, lesson,", "departure, lesson[0],", r"synapses.learn.*the lesson must have shape"),
        ("self.rate * error", "1e30 * error", "NaN"),
        ("self.usual += share", "self.synapses.weights /= 0; self.usual += share", "weights /= 0.*NaN"),
        ("self.usual += share", "self.synapses.weights = x; self.usual += share", "must keep shape"),
        ("_, _, surprise =", "self.synapses.learn(x, x); _, _, surprise =", "only reset and learn"),
    ],
)
def test_a_mistake_is_told_with_its_line(tmp_path, old, new, words):
    errors = learner(tmp_path, BUNDLED.text.replace(old, new))
    images = np.random.default_rng(0).random((5, 6, 8))
    with pytest.raises(Mistake, match=words):
        errors.respond(errors.ponder(images))
