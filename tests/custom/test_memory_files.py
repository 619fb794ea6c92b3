"""A memory of your own, from the command line and on the screen."""

import json
from pathlib import Path

import pytest

from tuisniff import Mistake
from tuisniff.cli.starting import start
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script, Scripts, built_in
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.scorecard.memory import SUITE

PAIRS = """\
import numpy as np
from tuisniff import Memory, param

class Pairs(Memory):
    boost = param(1.0, "What one sighting counts for", 0, 10)

    def reset(self, rng):
        self.counts = [np.ones((self.symbols, self.symbols))]

    def rest(self):
        self.last = 0

    def step(self, symbol, learning, rng):
        if learning:
            self.counts[0][self.last, symbol] += self.boost
        self.last = symbol
        return [symbol], self.counts[0][symbol]

    def pictures(self, x):
        return {"Counts": self.counts[0]}

    def measures(self, inputs):
        return {"counted": float(self.counts[0].sum() - self.symbols**2)}
"""


def test_a_new_copy_runs_as_the_bundled_memory_does_and_opens_its_own_lab(run):
    def measures(line):
        status, output, _ = run(f"run {line} --data tune --steps 200 --json")
        assert status == 0
        return json.loads(output)["measures"]

    assert run("new rule mine.py --from ngram")[0] == 0
    assert measures("mine.py") == measures("pooling --set memory=ngram") != measures("pooling")


def test_both_slots_take_files_at_once_and_each_keeps_its_settings_as_the_other_changes(rule_file, tmp_path):
    scripts = Scripts({"pool": Script("pool", built_in("hold").text, trusted=True)})
    settings = {"memory": scripts.admit(str(rule_file(PAIRS))), "boost": 2, "union_fall": 7, "columns": 200}
    session = Session(Setup.of("pooling", path=Path("tune"), settings=settings, scripts=scripts))
    session.do(Command("tune", {"rule": "pool", "hold_gain": 2}))
    session.advance(30)
    session.seek(session.timeline.moment_at(20))
    assert session.sides.measures()["counted"] == 2 * 20
    assert list(session.lab.own_pictures()) == ["Counts"]

    session.do(Command("tune", {"memory": "echo"}))
    assert (session.lab.settings["hold_gain"], "boost" in session.lab.settings) == (2, False)
    session.advance(5)
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert (opened.drifts, opened.sides.digest()) == ([], session.sides.digest())


@pytest.mark.parametrize("name", ["spaces", "union_fall", "symbols"])
def test_a_parameter_of_the_labs_is_not_the_memorys_to_declare(rule_file, name):
    with pytest.raises(Mistake, match=f"line 5.*called {name}"):
        start(str(rule_file(PAIRS, "boost", name)), None, None, None, None)


def test_a_memory_is_scored_beside_its_controls():
    untrained, pairs = SUITE.controls
    assert SUITE.score("ngram", "near", 0, {}) == 1
    assert SUITE.score(untrained, "near", 0, {}) <= SUITE.score(pairs, "near", 0, {}) < 0.4


async def test_the_keys_for_the_rule_turn_to_the_memory(playing, home):
    async with playing(Session(Setup.of("pooling", path=Path("tune")))) as user:
        await user.press("Y m")
        assert [user.lab.settings[slot] for slot in ("memory", "rule")] == ["ngram", "lexicon"]
        user.session.advance(60)
        before = user.lab.measures()
        await user.press("E")
        await user.until(lambda: user.lab.settings["memory"] == "my_ngram")
        await user.settle()
        assert user.lab.measures() == before

        copy = home / "rules" / "my_ngram.py"
        copy.write_text(copy.read_text().replace("if learning:", "if False:"))
        await user.until(lambda: "Replayed 60 steps" in user.screen)
        assert user.lab.measures()["next"] < before["next"]
        await user.press("/")
        assert "my_ngram.py" in user.app.screen.picture.canvas.lines()[1]
        await user.press("escape c 1 2")
        assert [lab.settings["memory"] for lab in user.session.sides.labs] == ["my_ngram", "contexts"]


async def test_a_prompt_is_no_part_of_the_history_and_another_reading_is_a_new_session(playing, write):
    Path("book.txt").write_text("The cat sat on the mat. " * 20)
    async with playing(lab="pooling") as user:
        await user.press("Y m p")
        await user.type("book.txt")
        assert "running text" in user.screen
        user.session.advance(200)
        await user.press("P")
        await user.type("cat s")
        assert "cat sat on the" in user.screen
        assert (user.session.timeline.log, user.lab.step) == ([], 200)

        await user.press("t down down left escape")
        assert [user.lab.settings[name] for name in ("reading", "memory")] == ["list", "htm"]
        assert "List 5 of 5" in user.screen
        await user.press("z")
        assert (user.lab.settings["reading"], user.lab.step) == ("text", 200)
