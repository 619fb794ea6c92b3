from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.progress import find_mission


async def test_a_duels_panes_fill_the_board_and_its_labels_are_its_keys(playing):
    duel = Duel(find_mission("mind-reader"), 1)
    async with playing(duel.session) as user:
        await user.press("V space")
        assert [pane.name for pane in user.app.main.panes] == ["Patterns", "Neurons"]
        assert user.screen.split("\n")[20].startswith("╰")
        assert duel.choices == duel.session.lab.source.patterns.names
        assert "1 A  2 F  3 H  4 P  5 R" in user.screen
        await user.press("1")
        assert "Input" in user.screen
