"""Parameters that `reset` reads, and values that an edit has no room for."""

import json
from pathlib import Path

import pytest

from tests.sessions.small import SMALL
from tuisniff.cli.starting import start
from tuisniff.core.state import digest
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script
from tuisniff.sessions import savefile
from tuisniff.sessions.revisions import revised
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

SPREAD = ("    rate = ", '    spread = param(0.1, "How far apart they start", 0, 1)\n    rate = ')


def opened(*changes):
    return start("mine.py", None, None, None, list(changes))


def learned(lab):
    return digest(lab.learner.state())


def edited(session, path):
    again = revised(session, session.lab.script, Script.read(path, trusted=True))
    again.seek(session.now)
    return again


def reopened(session):
    savefile.save(session.as_saved(), Path("a.sniff"))
    return Session.resume(savefile.load(Path("a.sniff")))


@pytest.mark.parametrize(
    "reading",
    [
        ("-0.1, 0.1,", "-self.spread, self.spread,"),
        ("count = 0", "count = self.helper()\n\n    def helper(self): return self.spread"),
        ("    def shout", "    def __init__(self): self.first = self.spread\n\n    def shout"),
    ],
    ids=["in reset", "in a helper", "in __init__"],
)
def test_comparing_a_parameter_that_reset_reads_gives_each_side_its_own_learner(write, reading):
    write(*SPREAD, *reading)
    session = opened()
    assert "both afresh" in session.do(Command("compare", {"spread": 0.9}))
    session.advance(30)
    for lab, alone in zip(session.sides.labs, [opened(), opened("spread=0.9")], strict=True):
        alone.advance(30)
        assert learned(lab) == learned(alone.lab)
    assert len({learned(lab) for lab in session.sides.labs}) == 2


def test_a_model_that_is_resumed_with_another_size_starts_afresh_and_says_so(run, write):
    sized = ("    rate = ", '    hidden = param(4, "Units", 1, 9)\n    rate = ')
    write(*sized, "zeros(inputs)", "zeros(inputs); self.units = np.ones(self.hidden)", model=True)
    run("run mine.py --steps 20 --save a.sniff")
    _, out, err = run("run --resume a.sniff --set hidden=2 --steps 5 --save a.sniff --json")
    assert "started afresh with hidden 2" in err
    assert json.loads(out)["step"] == 25
    assert Session.resume(savefile.load(Path("a.sniff"))).lab.arrays()["units"].shape == (2,)
    assert "the replay matches" in run("replay a.sniff --check")[1]


def test_a_parameter_that_only_learning_reads_keeps_what_was_learned(write):
    write(*SPREAD, "-0.1, 0.1,", "-self.spread, self.spread,")
    session = opened()
    session.advance(20)
    before = learned(session.lab)
    session.do(Command("tune", {"rate": 0.5}))
    assert learned(session.lab) == before
    assert [session.lab.starts_afresh(name) for name in ("rate", "spread")] == [False, True]


@pytest.mark.parametrize("lab", ["sheet", "layers"])
def test_the_same_holds_for_a_bundled_learners_first_weights(lab):
    session = Session(Setup.of(lab, settings=SMALL[lab]))
    session.do(Command("compare", {"naive_weight": 0.5}))
    alone = Setup.of(lab, settings=SMALL[lab] | {"naive_weight": 0.5}).build()
    assert learned(session.sides.labs[1]) == learned(alone) != learned(session.lab)


@pytest.mark.parametrize("between", [lambda session: session, reopened], ids=["at once", "after a save"])
@pytest.mark.parametrize(
    "slip",
    [("rate", "speed"), ('moves", 0, 1', 'moves", 0, 0.2'), ("param(0.1", "param(0.3")],
    ids=["renamed", "narrowed", "made the default"],
)
def test_tuning_comes_back_after_an_edit_that_had_no_room_for_it(write, slip, between):
    write()
    session = opened("rate=0.3")
    session.advance(10)
    session.do(Command("tune", {"rate": 0.6}))
    session.advance(10)
    session.do(Command("compare", {"rate": 0.9}))
    session.advance(10)
    slipped = between(edited(session, write(*slip)))
    mended = edited(slipped, write())
    assert mended.sides.setup.settings["rate"] == 0.3
    assert [lab.settings["rate"] for lab in mended.sides.labs] == [0.6, 0.9]
    assert mended.sides.digest() == session.sides.digest()
