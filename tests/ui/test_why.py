from tuisniff.core.files import bundled
from tuisniff.sessions.last_step import LastStep
from tuisniff.studies.missions.attempt import LiveAttempt


async def test_why_goes_a_stage_to_a_key_and_changes_nothing(playing):
    async with playing() as user:
        await user.press("/")
        assert "no step to explain yet. Press l, and then /" in user.screen
        await user.press("L ] l ,")
        kept = user.session.sides.digest(), user.session.revision
        await user.press("/ tab right")
        assert "Why? Step 8" in user.screen
        assert f"n{user.lab.watch.winner} was loudest" in user.screen
        assert "step 8 · noise 0%" in user.screen
        await user.press("space left left")
        assert "The input was" in user.screen
        await user.press("6 right")
        assert user.app.in_dialog
        await user.press("/")
        assert not user.app.in_dialog
        assert (user.session.sides.digest(), user.session.revision) == kept


async def test_escape_cancels_a_long_replay_to_the_last_step(playing, monkeypatch):
    monkeypatch.setattr(LastStep, "pursue", lambda self, seconds: False)
    async with playing() as user:
        await user.press("l / escape l")
        assert not user.app.in_dialog
        assert user.session.now.step == 2


async def test_help_explains_the_pane_in_focus_first(playing):
    async with playing() as user:
        await user.press("?")
        assert "To have one pane explained" in user.screen
        await user.press("escape tab tab ?")
        assert user.find("The pictures that inputs are drawn from") < user.find("Each tile is a neuron")


async def test_why_costs_nothing_in_a_mission_that_forbids_rewinding(playing):
    async with playing(LiveAttempt(bundled("missions") / "01-first-lesson.toml").session) as user:
        await user.press("l l")
        cost = user.session.referee.costs()
        await user.press("/")
        assert "Why? Step 2" in user.screen
        await user.press("escape")
        assert user.session.referee.in_play
        assert user.session.referee.costs() == cost


async def test_the_code_goes_a_line_to_a_key_and_comes_back_after_an_export(playing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with playing() as user:
        await user.press("l l /")
        assert "def shout(self, x):" in user.screen
        winner = user.lab.watch.winner
        assert f"following ◆ n{winner} " in user.screen
        await user.press("right space left right ]")
        assert " 3 of " in user.screen
        assert f"following ◆ n{(winner + 1) % 26} " in user.screen
        await user.press("e enter")
        assert (tmp_path / "bank-2-code.png").exists()
        assert "Exported " in user.screen
        assert " 3 of " in user.screen
        await user.press("home down")
        assert "def shout(self, x):" in user.screen  # not in the method that it calls
        assert " 2 of " not in user.screen
        await user.press("end right")
        assert "The input was" in user.screen


async def test_a_click_on_a_title_opens_its_stage_and_one_on_nothing_stays_on_the_line(playing):
    async with playing() as user:
        await user.press("l l /")
        await user.pilot.click(offset=user.find("following"))
        await user.settle()
        assert " 1 of " in user.screen
        await user.pilot.click(offset=user.find("Input"))
        await user.settle()
        assert "The input was" in user.screen
