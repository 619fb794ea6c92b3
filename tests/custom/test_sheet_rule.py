"""The sheet lab under a rule of the user's."""

import pickle

import numpy as np
import pytest

from tests import internals
from tests.why.asking import Answer
from tuisniff import OrientationSheet
from tuisniff.cli.starting import start
from tuisniff.core.files import bundled
from tuisniff.core.state import digest
from tuisniff.labkit.commands import Command
from tuisniff.labs.sheet.measures import probe
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.stimuli.lines import random_lines

FRAMES = random_lines(0, 0, 30, 32)
BUNDLED = (bundled("rules") / "rivalry.py").read_text(encoding="utf-8")
OUTPUT = "(drive - self.threshold).clip(0, 1)"
# It has none of the bundled parameters, but has one of its own, and state.
TIRING = """\
import numpy as np
from tuisniff import SheetRule, around, param

class Tiring(SheetRule):
    effort = param(0.3, "How much an output tires")

    def reset(self, size, rng):
        self.fatigue = np.zeros((size, size))

    def respond(self, x):
        return np.tanh(self.synapses.drive(x) - self.fatigue)

    def learn(self, x, output, rng):
        self.fatigue += 0.01 * (self.effort * output - self.fatigue)
        self.synapses.learn(x, rng.uniform(0, 0.01) * (x - output))
        self.synapses.weights = self.synapses.weights.clip(0, 1)
"""


@pytest.fixture(scope="module")
def grown():
    sheet = OrientationSheet(32)
    sheet.teach(random_lines(0, 0, 4000, 32))
    return sheet


def with_weights_of(grown, rule):
    sheet = OrientationSheet(32, rule=rule)
    sheet.weights = grown.weights
    return sheet


def opened(path):
    return start(str(path), None, None, None, ["size=32"])


def test_an_unedited_copy_learns_the_same_weights(rule_file):
    ours = OrientationSheet(32)
    theirs = OrientationSheet(32, rule=rule_file(BUNDLED))
    assert np.array_equal(ours.ponder(FRAMES), theirs.ponder(FRAMES))
    assert digest(ours.state()) == digest(theirs.state())


def test_a_change_to_the_output_shows_in_the_measures_and_the_map(rule_file):
    ours = internals.start("sheet", size=32)
    mute = opened(rule_file(BUNDLED, OUTPUT, "0 * drive"))
    for session in ours, mute:
        session.advance(300)
    assert ours.lab.measures()["selectivity"] > mute.lab.measures()["selectivity"] == 0
    assert ours.lab.untrained()["selectivity"] == pytest.approx(ours.lab.curves["selectivity"][0])
    maps = [internals.paint(session, (80, 20), maximise="Map").cells for session in (ours, mute)]
    assert not np.array_equal(*maps)


@pytest.mark.parametrize(
    ("output", "is_pointwise"),
    [
        (f"np.where(drive > 0, {OUTPUT}, 0) * np.tri(32)", True),
        (f"{OUTPUT} * np.tri(32) * (x == 1)", False),
        (f"{OUTPUT} * np.tri(32) * (drive.max() > 0)", False),
    ],
)
def test_the_probe_asks_the_rule_by_views_or_by_whole_lines(grown, rule_file, output, is_pointwise):
    sheet = with_weights_of(grown, rule_file(f"import numpy as np\n{BUNDLED}", OUTPUT, output))
    assert sheet.is_pointwise == is_pointwise
    found = probe(sheet)
    assert not found.tuning[np.triu_indices(32, 1)].any()
    error = (found.vectors - probe(grown).vectors)[np.tril_indices(32)]
    assert np.abs(error).mean() < (1e-6 if is_pointwise else 0.08)


def test_nodes_that_compete_are_probed_with_one_line_at_a_time(grown, rule_file):
    lonely = with_weights_of(grown, rule_file(BUNDLED, OUTPUT, "drive == drive.max()"))
    assert 0 < probe(lonely).tuning.mean() <= 1 / 60  # one of a line's 72 pixels at most


def test_a_rule_with_other_parameters_and_state_keeps_the_whole_lab(rule_file, tmp_path):
    session = opened(rule_file(TIRING))
    session.advance(25)
    earlier = session.now
    before = session.sides.digest()
    session.do(Command("tune", {"effort": 0.1}))
    assert "no parameter called suppression" in session.do(Command("switch_suppression"))
    session.do(Command("wipe_middle"))
    session.advance(25)
    after = session.sides.digest()

    for view in internals.views(session):
        internals.paint(session, (80, 20), view)
    assert "Node 0, 5" in "".join(internals.paint(session, (80, 20), inspect=5).lines())
    assert Answer(session).titles == ["Ring"]
    assert session.sides.digest() == after

    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert Session.resume(savefile.load(tmp_path / "a.sniff")).sides.digest() == after
    session.seek(earlier)
    assert session.sides.digest() == before


def test_neither_batching_looking_nor_pickling_changes_what_a_users_rule_learns(rule_file):
    whole, pieces = (OrientationSheet(32, rule=rule_file(TIRING)) for _ in range(2))
    whole.ponder(FRAMES)
    for frame in FRAMES[:10]:
        pieces.activity(frame)
        pieces.ponder(frame)
    pieces = pickle.loads(pickle.dumps(pieces))
    pieces.ponder(FRAMES[10:])
    assert digest(pieces.state()) == digest(whole.state())


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("- self.fatigue)\n\n", "- self.fatigue).ravel()\n\n", r"line 11.*shape, \(32, 32\)"),
        ("np.tanh(", "np.log(-1 - ", "line 11.*NaN"),
        ("np.tanh(", "print(", "line 11.*not NoneType"),
        ("(x - output)", "np.nan * x", "line 15.*NaN"),
        ("weights.clip(0, 1)", "weights[1:]", "line 16.*shape"),
        ("weights.clip(0, 1)", "weights * np.nan", "line 16.*NaN"),
        ("self.synapses.weights = self.synapses.weights.clip(0, 1)", "return x", "line 16.*success and"),
    ],
)
def test_a_mistake_is_told_at_its_line(rule_file, old, new, complaint):
    sheet = OrientationSheet(32, rule=rule_file(TIRING, old, new))
    with pytest.raises(Mistake, match=complaint):
        sheet.activity(FRAMES[0])
