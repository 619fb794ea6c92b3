from pathlib import Path


async def test_a_table_picked_in_the_pooling_lab_opens_in_the_series_lab_and_pauses_at_its_end(playing):
    rows = (f"{3 * row % 7},{900 if row == 200 else 2 * row % 5}\n" for row in range(300))
    Path("two.csv").write_text("wind,rain\n" + "".join(rows))
    async with playing(lab="pooling", columns=100) as user:
        await user.press("p")
        await user.type("two.csv")
        await user.until(lambda: "Which column" in user.screen)
        await user.press("2 space")
        await user.until(lambda: not user.app.tab.pace.running)
        assert (user.app.tab.name, user.lab.step) == ("series", 300)
        await user.press("k")
        assert "row 201: rain 900" in user.screen
        await user.press("3")
        assert user.app.tab.name == "pooling"
