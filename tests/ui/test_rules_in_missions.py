"""Which missions let the player edit the rule, or choose another."""

import pytest

from tests.studies.kinds import mission_in
from tuisniff.labs import LABS
from tuisniff.models.custom.files import built_in
from tuisniff.sessions import savefile
from tuisniff.studies.missions import starting
from tuisniff.studies.missions.rule import YOURS

NEVER = 'fact = "use_first", at_least = 10000'


@pytest.fixture(autouse=True)
def editor(monkeypatch):
    monkeypatch.setenv("VISUAL", "true")


def attempt_at(tmp_path, *arguments, **more):
    path = tmp_path / "task.toml"
    path.write_text(mission_in(*arguments, **more))
    return starting.begin(path)


@pytest.mark.parametrize("lab", [name for name, entry in LABS.items() if hasattr(entry.lab_class, "KIND")])
async def test_only_a_rule_mission_lets_the_rule_be_edited_or_changed(playing, tmp_path, home, lab):
    attempt = attempt_at(tmp_path, lab, NEVER, more='controls = ["go"]')
    async with playing(attempt.session) as user:
        await user.press("E")
        assert "does not allow edit" in user.screen
        await user.press("m")
        assert f"does not allow {user.lab.RULE}" in user.screen
        assert user.session is attempt.session
        assert not (home / "rules").exists()


async def test_a_file_of_ones_own_cannot_be_typed_in_where_a_mission_offers_rules(playing, tmp_path, home):
    (home / "rules").mkdir(parents=True)
    (home / "rules" / "mine.py").write_text(built_in("forks").text)
    async with playing(attempt_at(tmp_path, "pooling", NEVER, more='controls = ["rule"]').session) as user:
        await user.press("t enter")
        await user.type("mine")
        assert "only the bundled rules" in user.screen
        assert (user.lab.settings["rule"], user.lab.scripts) == ("union", {})


async def test_a_pooling_rule_is_edited_submitted_and_handed_in(playing, tmp_path):
    (tmp_path / "week").mkdir()
    goal = 'fact = "score", of = { task = "middle" }, at_least = 0.8'
    (tmp_path / "week" / "task.toml").write_text(mission_in("pooling", goal, built_in("none").text))
    async with playing() as user:
        user.app.course = tmp_path / "week"
        await user.press("g enter enter E")
        user.app.tab.script.path.write_text(built_in("forks").text)
        await user.perform("reload")
        await user.press("enter")
        await user.until(lambda: "Hand in" in user.screen)
    (hand_in,) = tmp_path.glob("*.sniff")
    assert savefile.load(hand_in).setup.scripts[YOURS].text == built_in("forks").text
