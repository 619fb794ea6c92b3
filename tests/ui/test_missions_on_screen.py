from pathlib import Path

import pytest

from tests.studies.kinds import KINDS, MENDED
from tuisniff.sessions import savefile


@pytest.fixture
def course(tmp_path):
    for number, (kind, text) in enumerate(KINDS.items()):
        (tmp_path / f"{number}-{kind}.toml").write_text(text)
    return tmp_path


async def test_a_mission_is_briefed_judged_scored_and_replayed(playing):
    async with playing() as user:
        await user.press("L L L g enter h")
        assert all(words in user.screen for words in ("Every neuron starts out naive", "l shows the pattern"))
        await user.press("enter b")
        assert "does not allow brainwash" in user.screen
        await user.press("l l l l l l")
        assert all(words in user.screen for words in ("2/2 Turn to the other", "6 steps · 54 left"))
        await user.press("] L")
        assert all(words in user.screen for words in ("★★★", "Your best yet", "Nobody told a neuron"))
        await user.press("enter home y")
        await user.until(lambda: "The replay has ended" in user.screen)
        assert "Held 2/2" in user.screen


async def test_giving_up_frees_the_controls_and_undo_brings_back_the_sandbox(playing):
    async with playing() as user:
        await user.press("L L L g enter enter z")
        assert "does not allow rewind" in user.screen
        await user.press("g x z")
        assert "step 24 " in user.screen


async def test_a_mission_goes_on_after_quitting_in_the_middle(playing):
    async with playing() as user:
        await user.press("g enter enter L ] l")
    async with playing() as user:
        await user.press("R")
        assert all(words in user.screen for words in ("2/2 Turn to the other", "9 steps"))
        await user.press("L")
        assert (user.session.referee.outcome.stars, user.lab.step) == (3, user.session.referee.outcome.cost)


async def test_a_loss_says_what_went_wrong_and_a_win_is_handed_in_with_its_answer(playing, course):
    async with playing() as user:
        user.app.course = course
        await user.press("g enter h")
        assert ("First hint" in user.screen, "Second hint" in user.screen) == (True, False)
        await user.press("enter l l ?")
        assert ("Linger" in user.screen, "Brainwash" in user.screen) == (True, False)
        await user.press("escape")
        assert f"○ sure of white {user.lab.learner.confidence.max():.0%} of 70%" in user.screen
        await user.press("] L L L")
        assert all(words in user.screen for words in ("Still short: sure of white", "Second hint", "Neurons"))
        await user.press("r L l l enter")
        await user.type("it averages")
        assert "Hand in" in user.screen
    (handed,) = course.glob("*.sniff")
    assert savefile.load(handed).play["answer"] == "it averages"


async def test_a_plan_is_composed_undone_and_submitted(playing, course):
    async with playing() as user:
        user.app.course = course
        await user.press("g right enter enter L ] l l z z L")
        assert "Plan: linger ×8, “black”, linger ×8" in user.screen
        await user.press("enter")
        assert all(words in user.screen for words in ("Passed 5 of 5", "16 steps, 4 neurons", "↑ neurons"))


async def test_a_rule_is_read_agreed_to_mended_and_submitted(playing, course, home):
    async with playing() as user:
        user.app.course = course
        await user.press("g right right enter")
        assert not (home / "answers").exists()
        await user.press("Y enter")
        assert all(words in user.screen for words in ("○ held ? of 2", "enter submit"))
        await user.press("L enter")
        assert "Still short: held 0 of 2" in user.screen
        await user.press("escape")
        Path(user.app.tab.script.path).write_text(MENDED)
        await user.until(lambda: "Replayed 8 steps" in user.screen)
        await user.press("enter")
        assert all(words in user.screen for words in ("★★★ Passed 5 of 5", "1 line"))


async def test_a_duel_hides_the_network_until_a_round_is_over_and_is_resumed(playing, course):
    async with playing() as user:
        user.app.course = course
        await user.press("g end enter enter b space")
        assert ("Neurons" in user.screen, "1 white  2 black" in user.screen) == (False, True)
        await user.press(str(user.session.referee.choices.index(user.session.referee.case.name) + 1))
        assert all(words in user.screen for words in ("Neurons", "Yours", "you 1, the network 0"))
    async with playing() as user:
        await user.press("R")
        assert "you 1, the network 0" in user.screen


async def test_a_mission_names_its_keys_and_with_nothing_to_tune_opens_no_tuning(playing):
    async with playing() as user:
        await user.press("g")
        assert "‹" not in user.screen
        await user.press("enter")
        assert "pick (] [ #)" in user.screen
        await user.press("enter t")
        assert (user.app.tab.toolbox.open, "does not allow tuning" in user.screen) == (None, True)
