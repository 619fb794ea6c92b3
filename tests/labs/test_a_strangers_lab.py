"""The lab that docs/architecture.md shows, run as it stands there."""

import sys

import numpy as np
import pytest

from tests import internals
from tests.test_docs import ROOT, blocks
from tests.user import User
from tuisniff.cli import main
from tuisniff.labs import LABS, register
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.ui.launch import make_app

SOURCE, LINE = blocks(ROOT / "docs" / "architecture.md", "py")


@pytest.fixture(autouse=True)
def hopfield(tmp_path, monkeypatch):
    (tmp_path / "hopfield.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    before = dict(LABS)
    exec(LINE, {"register": register})
    yield
    LABS.clear()
    LABS.update(before)
    sys.modules.pop("hopfield", None)


def test_it_is_one_short_file_and_one_line_and_learns_saves_replays_and_exports(tmp_path):
    assert (SOURCE.count("\n") < 60, LINE.count("\n")) == (True, 1)
    assert main(["run", "hopfield", "--steps", "200", "--set", "use_first=2", "--save", "a.sniff"]) == 0
    assert main(["replay", "a.sniff", "--check"]) == main(["export", "a.sniff", "a.png"]) == 0
    lab = Session.resume(savefile.load(tmp_path / "a.sniff")).lab
    assert (lab.curves["recalled"][0], lab.measures()["recalled"]) == (0, 1)


BY_NAME = """
class HopfieldLab(HopfieldLab):
    MEASURES = ("recalled",)

    def measures(self):
        return {"recalled": recalled.function(self)}
"""


@pytest.mark.parametrize(("addition", "figure"), [("", "100%"), (BY_NAME, "1")])
def test_its_measures_may_be_declared_or_only_named(addition, figure, tmp_path):
    (tmp_path / "hopfield.py").write_text(SOURCE + addition)
    session = Session(Setup.of("hopfield", settings={"use_first": 2}))
    session.advance(200)
    assert session.lab.MEASURES == ("recalled",)
    assert f" Recalled {figure} " in "".join(internals.paint(session).lines())


async def test_it_gets_a_key_and_a_tab_among_a_dozen_at_80_columns_and_is_drawn_for_and_compared():
    for key in "!@$%^"[: 12 - len(LABS)]:
        register(f"another{ord(key)}", key, LABS["bank"].lab, LABS["bank"].view)
    app = make_app(Session(Setup.of("bank")))
    async with app.run_test(size=(80, 24)) as pilot:
        user = User(pilot)
        await user.press("0 L i d space enter escape c 1")
        await user.type("0.5")
        await user.press("l c 1")
        tabs = user.screen.split("\n")[0]
        assert all(f" {entry.key}" in tabs for entry in LABS.values())
        assert all(words in user.screen for words in ("0 Hopfield", "Recall", "Weights", "step 10 "))
        assert np.abs(user.lab.learner.weights).max() > 0
