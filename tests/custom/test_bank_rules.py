"""The bank and the stack under copies of the built-in rules, and under rules that are nothing like them."""

import numpy as np
import pytest

from tests import internals
from tests.why.asking import Answer
from tuisniff import NeuronBank, NeuronStack
from tuisniff.cli.starting import start
from tuisniff.core.files import bundled
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.studies.claims.lessons import PATTERNS


@pytest.fixture
def edited(tmp_path):
    def write(name, old, new):
        text = (bundled("rules") / f"{name}.py").read_text(encoding="utf-8")
        assert text.count(old) == 1
        path = tmp_path / "mine.py"
        path.write_text(text.replace(old, new), encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize("lab", ["bank", "stack"])
@pytest.mark.parametrize("rule", ["classic", "lasting"])
async def test_a_copy_replays_the_same_history_to_the_same_picture(playing, monkeypatch, lab, rule):
    async def no_editor(*arguments):
        pass

    def picture():
        arrays = user.lab.arrays()
        return [arrays[name].copy() for name in ("expectations", "confidence", "sequences") if name in arrays]

    monkeypatch.setattr("tuisniff.ui.actions.editing.open_editor", no_editor)
    session = start(lab, None, None, 3, [f"rule={rule}", "noise=50"])
    session.advance(20)
    session.do(Command("brainwash"))
    session.advance(20)
    session.do(Command("tune", {"reward": True} if lab == "stack" else {"care": True, "min_confidence": 0.1}))
    session.advance(60)
    async with playing(session) as user:
        before = picture()
        measures = user.lab.measures()
        await user.press("E")
        assert (user.lab.settings["rule"], user.lab.step) == (f"my_{rule}", 100)
        assert user.lab.measures() == pytest.approx(measures, abs=1e-6)
        for ours, theirs in zip(before, picture(), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_a_change_to_a_copys_match_shows_in_the_measures_and_in_the_inspector(edited):
    path = edited("classic", "agreement = 1 - abs(x - self", "agreement = 1 - abs(x + self")
    sessions = [start("bank", None, None, None, [f"rule={rule}"]) for rule in ("classic", path)]
    for session in sessions:
        session.advance(100)
    assert sessions[0].lab.measures()["accuracy"] == 1 > sessions[1].lab.measures()["accuracy"]
    bank = sessions[1].lab.learner
    assert bank.matches(-bank.expectations[0], 0) == pytest.approx(1)


def test_the_stack_keeps_its_whole_lab_under_a_rule_with_other_parameters_and_state(write, tmp_path):
    write(more="self.expectations[winner] *= 1.05")  # they pass black and white
    session = start("stack", None, None, None, ["rule=mine.py", "rate=0.5", "any_member=on", "reward=on"])
    session.advance(30)
    earlier = session.now
    before = session.sides.digest()
    session.do(Command("compare", {"rule": "lasting"}))
    session.do(Command("tune", {"rate": 0.2}, side=0))
    session.advance(30)
    after = session.sides.digest()

    stack = session.sides.labs[0].learner
    assert stack.upper.settings["rate"] == stack.lower.settings["rate"] == 0.2
    assert abs(stack.lower.expectations).max() > 1 == abs(stack.heard).max()
    assert session.sides.labs[1].learner.settings["any_member"]
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert Session.resume(savefile.load(tmp_path / "a.sniff")).sides.digest() == after

    session.seek(earlier)
    assert session.sides.digest() == before
    for view in internals.views(session):
        internals.paint(session, (80, 20), view)
    assert "Upper neuron [" in "".join(internals.paint(session, (80, 20), inspect=1).lines())
    assert "Upper learning" in Answer(session).titles


def test_a_rule_in_the_stack_may_not_take_the_name_of_one_of_its_parameters(write):
    path = write("    rate =", '    habit_span = param(20, "Mine")\n    rate =')
    with pytest.raises(Mistake, match=r"line 5.*the lab has a parameter called habit_span"):
        NeuronStack(rule=path)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("return cheapest\n", "return 26\n", "learn may return the neuron that took the input, 0 to 25"),
        ("self.evidence == 0", "self.evidence[1:] == 0", r"is_naive must give numbers of shape \(26,\)"),
        ("(1 - 2 / (self.evidence + 3))", "(1 / self.evidence)", "1 / self.evidence.*confidence gave a NaN"),
        ("return np.maximum(match, -1)", "return np.most(match, -1)", r"np\.most.*AttributeError"),
        ("DTYPE = np.float32", "DTYPE = int", "DTYPE must be float or np.float32"),
    ],
)
def test_a_mistake_in_an_optional_part_is_told_at_its_line(edited, old, new, complaint):
    def use(bank):
        return bank.ponder(PATTERNS[0]), bank.naive, bank.confidence, bank.matches(PATTERNS[0], 0)

    with pytest.raises(Mistake, match=f"mine.py, line .*{complaint}"):
        use(NeuronBank(rule=edited("lasting", old, new)))
