from math import inf
from pathlib import Path

import pytest
from PIL import Image

from tests.studies.kinds import KINDS, MENDED, PLAY
from tuisniff.sessions import savefile
from tuisniff.studies.missions.assignment import UNSEEN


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
        assert f"○ sure of white: {user.lab.learner.confidence.max():.0%}, needs 70%" in user.screen
        await user.press("] L L L")
        assert all(words in user.screen for words in ("Still short", "○ sure of white", "Neurons"))
        assert "Second hint" not in user.screen
        await user.press("h")
        assert "Second hint" in user.screen
        await user.press("r L l l enter")
        await user.type("it averages")
        assert "Hand in" in user.screen
    (handed,) = course.glob("*.sniff")
    assert savefile.load(handed).play["answer"] == "it averages"


async def test_a_plan_is_composed_undone_and_submitted(playing, course):
    async with playing() as user:
        user.app.course = course
        await user.press("g down enter enter L ] l l z z L")
        assert "Plan: Linger on #1 ×8, #2 black ×8" in user.screen
        await user.press("enter")
        assert all(words in user.screen for words in ("Passed 5 of 5", "16 steps, 4 neurons", "↑ neurons"))


async def test_a_rule_is_read_agreed_to_mended_and_submitted(playing, course, home):
    async with playing() as user:
        user.app.course = course
        await user.press("g down down enter")
        assert not (home / "answers").exists()
        await user.press("Y enter")
        assert all(words in user.screen for words in ("○ held: ?, needs 2", "enter submit"))
        await user.press("L enter")
        assert "○ held: 0, needs 2" in user.screen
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


@pytest.mark.parametrize(("keys", "is_told"), [("L", True), ("] l l l [ L", False)])
async def test_the_secret_is_told_only_for_three_stars(playing, tmp_path, keys, is_told):
    (tmp_path / "1.toml").write_text(PLAY.replace('question = "Why?"', 'secret = "Waste nothing."'))
    async with playing() as user:
        user.app.course = tmp_path
        await user.press(f"g enter enter {keys}")
        assert ("Done." in user.screen, "Waste nothing." in user.screen) == (True, is_told)


async def test_one_key_shows_the_failing_run_where_the_rule_can_be_mended(playing, course):
    async with playing() as user:
        user.app.course = course
        await user.press("g down down enter Y enter enter w")
        user.app.tab.pace.speed = inf
        await user.until(lambda: "How seed 1 of 5 ended" in user.screen)
        assert (user.lab.seed, user.lab.step) == (UNSEEN, 40)
        assert "A seed that failed: ○ held: 0, needs 2" in user.screen
        Path(user.app.tab.script.path).write_text(MENDED)
        await user.until(lambda: "Replayed 40 steps" in user.screen)
        await user.press("enter")
        assert "Passed 5 of 5" in user.screen


async def test_the_map_names_the_missions_and_the_last_win_leads_to_the_story_and_its_card(playing, tmp_path):
    for number in 1, 2:
        text = PLAY.replace('question = "Why?"', "").replace('"Play"', f'"[b]Task {number}"')
        (tmp_path / f"{number}.toml").write_text(text)
    async with playing() as user:
        user.app.course = tmp_path
        await user.press("g enter enter L enter")
        assert all(words in user.screen for words in ("[b]Task 1", "▸ [b]Task 2", "1/2", "3 of 6 stars"))
        await user.press("enter enter L")
        assert "missions is won" in user.screen
        await user.press("enter")
        await user.until(lambda: "step 3" in user.screen or "step 6" in user.screen)
        await user.press("end")
        assert "6 of 6 stars · 2 of 2 missions" in user.screen
        await user.press("e enter")
    assert Image.open(tmp_path / "tuisniff-card.png").size == (1920, 1080)


async def test_submitting_in_the_middle_of_a_failing_runs_replay_loses_none_of_the_plan(playing, course):
    async with playing() as user:
        user.app.course = course
        await user.press("g down enter enter L L enter w ] L enter")
        assert "Passed 5 of 5 new seeds. 24 steps" in user.screen


async def test_a_mission_chooses_its_chart_and_a_lesson_says_what_each_step_did(playing, tmp_path):
    (tmp_path / "1.toml").write_text('chart = "accuracy"' + KINDS["lesson"])
    async with playing() as user:
        user.app.course = tmp_path
        await user.press("g enter enter l")
        assert all(words in user.screen for words in ("╭ Accuracy", "was naive, and took", "enter submit"))
        assert "╭ Held" not in user.screen
