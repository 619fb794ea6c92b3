import shutil
import sys
from pathlib import Path

import numpy as np

from tuisniff.cli.starting import start
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script
from tuisniff.sessions import slots
from tuisniff.sessions.revisions import revised


def opened():
    return start("mine.py", None, None, None, None, mendable=True)


def history(session):
    session.advance(40)
    session.do(Command("tune", {"noise": 20}), Command("pick", {"by": 1}), Command("linger"))
    session.advance(59)
    return session


async def saved_and_shown(user, words):
    await user.until(lambda: words in user.screen)
    await user.settle()


async def test_saving_the_file_plays_the_same_history_again_and_z_goes_back(playing, write):
    write()
    async with playing(history(opened())) as user:
        before = user.session.sides.digest()
        curves = user.lab.curves
        write("param(0.1", "param(0.6")
        await saved_and_shown(user, "Replayed 100 steps")
        assert user.session.sides.digest() == history(opened()).sides.digest() != before
        assert user.app.tab.look.earlier_curves is curves
        await user.press("z")
        assert (user.session.sides.digest(), user.app.tab.look.earlier_curves) == (before, None)


async def test_mistakes_pause_show_their_line_and_lose_nothing(playing, write):
    write()
    async with playing(history(opened())) as user:
        before = user.session.sides.digest()
        write("count += 1", "count += [b]1")
        await saved_and_shown(user, "SyntaxError")
        assert "▸ 15          self.count += [b]1" in user.screen
        assert user.session.sides.digest() == before
        write(more="assert self.count != 70, 'seventy'")
        await saved_and_shown(user, "AssertionError: seventy")
        assert (user.lab.step, user.session.timeline.end.step) == (69, 100)
        write(more="print('count', self.count)")
        await saved_and_shown(user, "Replayed 100 steps")
        assert all(words in user.screen for words in ("Output", "count 100"))
        assert user.session.sides.digest() == before


async def test_a_file_that_is_broken_from_the_start_opens_and_goes_on_once_mended(playing, write):
    write("def learn(self, x, rng):", "def learn(self, x, rng)", model=True)
    async with playing(opened()) as user:
        await saved_and_shown(user, "SyntaxError")
        await user.press("l")
        assert user.lab.step == 0
        write("self.mean.clip(-1, 1)", "self.meen", model=True)
        await saved_and_shown(user, "no attribute 'meen'")
        write(model=True)
        await saved_and_shown(user, "Outer")
        await user.press("L i c 2")
        await user.type("0.5")
        assert all(words in user.screen for words in ("step 8 ", "self.mean", "Mean error", "rate 0.5"))


async def test_e_gives_you_a_copy_of_a_textbook_rule_in_your_editor(playing, write, home, monkeypatch):
    Path("editor.py").write_text("import sys; open(sys.argv[1], 'a').write('        print(7 * 6)')")
    monkeypatch.delenv("VISUAL")
    monkeypatch.setenv("EDITOR", f"{sys.executable} editor.py")
    async with playing(rule="kmeans") as user:
        await user.press("L E")
        await saved_and_shown(user, "Replayed 8 steps")
        assert (user.lab.settings["rule"], "42" in user.screen) == ("my_kmeans", True)
        assert "7 * 6" in (home / "rules" / "my_kmeans.py").read_text()


async def test_a_copy_that_was_never_changed_serves_again(playing, home, monkeypatch):
    monkeypatch.setenv("VISUAL", f"{sys.executable} -c pass")
    copy = home / "rules" / "my_classic.py"
    for expected in "my_classic", "my_classic", "my_classic-2":
        if expected.endswith("2"):
            copy.write_text(copy.read_text() + "# mine\n")
        async with playing() as user:
            await user.press("L E")
            assert user.lab.settings["rule"] == expected
    assert copy.read_text().endswith("# mine\n")


async def test_an_edit_names_the_tuning_that_it_sets_aside(playing, write):
    write()
    session = opened()
    session.do(Command("tune", {"rate": 0.5}))
    async with playing(history(session)) as user:
        write("rate", "pace")
        await saved_and_shown(user, "without your rate=0.5")
        write("rate", "pace", more="pass")
        await saved_and_shown(user, "Replayed 100 steps: ")


async def test_the_notice_of_a_mistake_goes_when_the_file_is_put_back(playing, write):
    write()
    async with playing(history(opened())) as user:
        write("count += 1", "count +=")
        await saved_and_shown(user, "not taken up")
        write()
        await saved_and_shown(user, "is back as it was")
        assert "SyntaxError" not in user.screen


async def test_a_session_saved_while_its_rule_failed_replays_whole_once_mended(playing, write):
    write()
    session = history(opened())
    broken = Script.read(write(more="assert self.count != 1"), trusted=True)
    session = revised(session, session.lab.script, broken)
    async with playing(session) as user:
        assert user.lab.step == 0
        write()
        await saved_and_shown(user, "Replayed 100 steps")


async def test_c_1_sets_your_rule_beside_the_original_and_stays_on_yours(playing, run):
    run("new rule mine.py --from sheet")
    async with playing(opened()) as user:
        await user.press("L c 1")
        assert [lab.settings["rule"] for lab in user.session.sides.labs] == ["mine", "rivalry"]
        assert user.lab.settings["rule"] == "mine"
        assert "Both start afresh. space trains them" in user.screen


async def test_a_file_in_the_rules_folder_is_compared_with_a_built_in_rule(playing, write, home):
    (home / "rules").mkdir(parents=True)
    shutil.copy(write(), home / "rules")
    async with playing() as user:
        await user.press("c 1 end enter L t")
        assert [lab.settings["rule"] for lab in user.session.sides.labs] == ["classic", "mine"]
        assert all(words in user.screen for words in ("rate", "B: rule mine"))
        assert np.array_equal(*(lab.source.seen for lab in user.session.sides.labs))


async def test_a_strangers_code_is_shown_and_runs_only_once_agreed_to(playing, run, write, home):
    write("import numpy", "# harmless\x0c\nopen('ran', 'w').close()\nimport numpy")
    run("run mine.py --steps 5 --save 1")
    shutil.rmtree(home / "trusted")
    Path("ran").unlink()
    async with playing() as user:
        await user.press("o 1")
        assert "open('ran', 'w')" in user.screen
        await user.press("y enter escape")
        assert (Path("ran").exists(), user.lab.step, slots.slot(1).exists()) == (False, 0, True)
        await user.press("o 1 Y")
        assert (Path("ran").exists(), user.lab.step) == (True, 5)


def test_an_edit_leaves_another_rules_tuning_alone_and_may_make_compared_sides_alike(write):
    write()
    session = opened()
    session.do(Command("compare", {"rate": 0.5}), Command("linger"), Command("single", side=0))
    session.do(Command("compare", {"rule": "kmeans"}), Command("tune", {"rate": 0.9}, 1), Command("linger"))
    for change in ("param(0.1", "param(0.5"), ("rate", "eta"):
        again = revised(session, session.lab.script, Script.read(write(*change), trusted=True))
        again.seek(session.now)
        assert (again.now, again.sides.labs[1].settings["rate"]) == (session.now, 0.9)


async def test_a_save_whose_file_has_changed_says_so_and_waits_for_its_next_save(playing, run, write):
    write()
    run("run mine.py --steps 9 --save 1")
    write(more="print('second')")
    async with playing() as user:
        await user.press("o 1 escape")
        assert "mine.py has changed since" in user.screen
        await user.press("E")
        await saved_and_shown(user, "second")
        assert (user.lab.step, user.lab.script.path.name) == (9, "mine.py")


async def test_a_broken_file_in_the_rules_folder_is_named_and_passed_over(playing, write, home):
    (home / "rules").mkdir(parents=True)
    shutil.copy(write("count += 1", "count +="), home / "rules" / "aa.py")
    shutil.copy(write(), home / "rules" / "zz.py")
    async with playing(rule="som") as user:
        await user.press("m")
        assert (user.lab.settings["rule"], "Passed over aa.py, line 15" in user.screen) == ("zz", True)
