"""The pooling lab under an edited rule."""

import pickle

import numpy as np
import pytest

from tests.internals import do, paint, start
from tests.why.asking import Answer
from tuisniff import TemporalPooler
from tuisniff.core.state import digest
from tuisniff.labs.pooling.view import PoolingView
from tuisniff.models.custom.files import Script, built_in
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.pooler import Column
from tuisniff.models.pooler.parameters import RULES
from tuisniff.sessions import savefile
from tuisniff.sessions.revisions import revised
from tuisniff.sessions.session import Session
from tuisniff.stimuli.sequences import encode

HOLD = built_in("hold").text
WORDS = encode("abcd efgh " * 12, 0)
# It has none of the bundled parameters and none of the layer's synapses, and its charge is negative.
TRACE = """
import numpy as np
from tuisniff import PoolingRule, param

class Trace(PoolingRule):
    depth = param(3, "Steps that it remembers", 1, 9)
    NEEDS = ()

    def reset(self, rng):
        self.weights = rng.random((self.inputs, self.columns))

    def rest(self):
        self.recent = np.zeros((self.depth, self.columns))

    def respond(self, below, before, rng):
        drive = self.weights[below.active].sum(axis=0)
        self.recent = np.vstack([drive, self.recent[:-1]])
        pooled = self.recent[1:].sum(axis=0)
        columns = self.layer.inhibit(drive + pooled, 5)
        return self.layer.response(columns, drive, pooled, -drive)

    def learn(self, below, before, now, rng):
        self.weights[np.ix_(below.stable, now.columns)] += rng.random()
"""


def pooler(tmp_path, text, **settings):
    (tmp_path / "mine.py").write_text(text)
    return TemporalPooler(rule=tmp_path / "mine.py", columns=100, **settings)


@pytest.mark.parametrize("rule", RULES)
def test_an_unedited_copy_has_the_same_state(tmp_path, rule):
    bundled = TemporalPooler(rule=rule, columns=100, layers=3)
    copy = pooler(tmp_path, built_in(rule).text, layers=3)
    assert np.array_equal(copy.ponder(WORDS[:-2]), bundled.ponder(WORDS[:-2]))
    assert digest(copy.state()) == digest(bundled.state())


def test_an_edited_rule_keeps_the_whole_lab(tmp_path):
    session = start("pooling", rule="hold", columns=100, use_first=2, layers=3, hold_gain=2)
    session.advance(40)
    do(session, "pick", number=1)
    session.advance(3)
    mine = revised(session, built_in("hold"), Script("mine", TRACE, trusted=True))
    mine.seek(session.now)
    assert mine.lab.measures()["stability"] != session.lab.measures()["stability"]
    assert (mine.lab.activity[-1, 1:] == Column.HELD).sum(axis=1).tolist() == [5, 5]
    for view in PoolingView.VIEWS:
        assert "its rule needs no" in "".join(paint(mine, (80, 20), view, inspect=3).lines())
    answer = Answer(mine)
    assert answer.figures("Upper", "has # column") == [5]
    assert {line.call for line in answer.step.recording.lines} >= {("respond", 0), ("learn", 1)}
    assert mine.lab.starts_afresh("depth")

    end = mine.now
    state = mine.sides.digest()
    mine.seek(mine.timeline.moment_at(35))
    mine.seek(end)
    assert mine.sides.digest() == state
    savefile.save(mine.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    assert opened.sides.digest() == state
    opened.recompute()
    assert opened.drifts == []

    do(mine, "compare", rule="union")
    mine.advance(2)
    assert [np.count_nonzero(lab.activity[-1, 1]) > 5 for lab in mine.sides.labs] == [False, True]


def test_a_rehearsal_starts_from_rest_and_leaves_a_rules_own_state_alone(tmp_path):
    mine = pooler(tmp_path, TRACE)
    mine.ponder(WORDS[:-2])
    before = digest(mine.state())
    first = mine.rehearse(WORDS[:4]).columns
    assert digest(mine.state()) == before
    mine.respond(WORDS[:3])
    assert np.array_equal(mine.rehearse(WORDS[:4]).columns, first)


def test_a_pickled_pooler_learns_on_alike(tmp_path):
    mine = pooler(tmp_path, HOLD)
    mine.ponder(WORDS[:33])
    twin = pickle.loads(pickle.dumps(mine))
    assert np.array_equal(twin.ponder(WORDS), mine.ponder(WORDS))
    assert digest(twin.state()) == digest(mine.state())
    assert np.array_equal(
        twin.layers[1].runner.instance.layer.field_permanences, mine.state()["layer1.field"]
    )


@pytest.mark.parametrize("condition", ["self.height == 2", "self.is_top"])
def test_a_rule_can_differ_by_height(tmp_path, condition):
    plain = f"if {condition}: return self.layer.response(self.layer.inhibit(overlap, 3), overlap, 0, 0)"
    mine = pooler(tmp_path, HOLD.replace("pooled = before", f"{plain}\n        pooled = before"), layers=3)
    columns = mine.trace(WORDS).columns
    assert np.count_nonzero(columns, axis=2).max(axis=0).tolist() == [20, 20, 3]
    assert (columns == Column.HELD).any(axis=(0, 2)).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("text", "old", "new", "words"),
    [
        (HOLD, "return self.layer.response(", "return (", r"def respond.*must end with return"),
        (HOLD, "pooled, charge)", "pooled)", r"layer.response.*'charge'"),
        (HOLD, "cells, overlap, pooled", "cells, overlap, charge", r"from_pooling must have shape \(100,\)"),
        (HOLD, "fire(columns,", "fire(columns.nonzero()[0],", r"layer.fire.*must be a mask of shape"),
        (HOLD, "overlap(below.stable)", "overlap(below.stable / 2 + 0.1)", "True and False"),
        (HOLD, "excitation + noise,", "excitation / 0,", r"excitation / 0.*NaN"),
        (HOLD, "winners * renewed", "winners * np.nan", "charge has become NaN"),
        (HOLD, "noise, self.active_columns", "noise, 2.5", "whole number"),
        (HOLD, "adapt_field", "learn_proximal", r'learn_proximal.*needs "proximal"'),
        (HOLD, "below.stable.any()", "below.expected_gap", r'expected_gap.*needs "endings"'),
        (HOLD, '"distal")', '"distil")', "NEEDS must be"),
        (HOLD, "charge = cells", "self.layer.learn_distal(cells.winners); charge = cells", "only learn may"),
        (HOLD, "learners = now", "self.layer.fire(now.columns); learners = now", "only respond may"),
        (HOLD, "charge = cells", "cells.active[0] = True; charge = cells", r"active\[0\].*Make a new one"),
        (HOLD, "response(cells,", "response(cells._replace(active=~cells.active),", "one winner"),
        (TRACE, "    def rest(self):\n", "", r"self.recent = np.zeros.*make it in rest"),
        (TRACE, "pooled = self", "self.weights *= 0.9; pooled = self", r"weights \*= 0.9.*make in rest"),
    ],
    ids=lambda value: value[:20].strip(),
)
def test_a_mistake_is_told_with_its_line(tmp_path, text, old, new, words):
    def learn_and_measure():
        mine = pooler(tmp_path, text.replace(old, new))
        mine.ponder(WORDS[:8])
        mine.rehearse(WORDS[:8])

    with pytest.raises(Mistake, match=words):
        learn_and_measure()
