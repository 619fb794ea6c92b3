from pathlib import Path

import numpy as np

from tests.internals import start


async def test_a_user_asks_at_the_cursor_paints_a_cloud_and_keeps_it(playing, home):
    session = start("bank", Path("moons"))
    session.advance(400)
    async with playing(session) as user:
        await user.press("d")
        before = session.sides.digest()
        left, top = user.find("Drawing")
        assert f"n{user.lab.learner.respond([-15 / 16, 15 / 16])}" in user.screen.split("\n")[-3]
        await user.mouse((left - 1, top + 14), (left + 14, top + 14))
        assert f"n{user.lab.learner.respond([-1 / 16, -11 / 16])}" in user.screen.split("\n")[-3]
        assert "a adds 48 points" in user.screen
        assert session.sides.digest() == before
        await user.press("enter")
        assert user.lab.step == 401
        assert abs(user.lab.source.seen[0, 1] + 11 / 16) <= 1 / 16
        await user.press("a")
        await user.type("floor")
        assert "548 of 548" in user.screen
        assert np.ptp(user.lab.source.patterns.values[500:, 0, 0]) > 0.9
        await user.press("v")
        assert "Neurons" in user.screen
    assert (home / "patterns" / "drawings-cloud.csv").read_text().count("floor") == 48
