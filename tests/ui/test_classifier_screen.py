"""Drawing for a classifier, and painting points of its classes."""

from pathlib import Path

import numpy as np
import pytest

from tests import internals
from tests.internals import start


async def test_painted_points_join_their_classes_move_the_border_and_can_be_undone(playing):
    session = start("model", Path("moons"), model="backprop")
    session.advance(1500)
    corner = np.array([-0.85, 0.95])
    async with playing(session) as user:
        await user.press("d")
        assert "It says “upper” here" in user.screen
        await user.press("p l l j h h p g j j j space enter")
        assert not (internals.drawing(user.app) > -1).any()
        assert user.lab.source.patterns.names[500:] == ["lower"] * 36 + ["upper"] * 6
        user.session.advance(4000)
        assert user.lab.learner.class_names[user.lab.learner.respond(corner)] == "lower"
        await user.press("escape z z")
        user.session.pursue()
        assert len(user.lab.source.patterns) == 500


async def test_it_names_a_drawing_as_it_changes_and_offers_that_name_for_it(playing):
    session = start("model", Path("digits"), model="backprop")
    session.advance(3000)
    async with playing(session) as user:
        for digit in "37":
            number = user.lab.source.patterns.names.index(digit) + 1
            internals.do(user.session, "pick", number=number)
            await user.press("d t")
            assert f"It says “{digit}”" in user.screen
            assert f"Answer {digit}" in user.screen
            await user.press("escape")
        await user.press("d space a enter")
        assert user.lab.source.patterns.names[-1] == "7"
        assert len(user.lab.source.patterns) == 1798


@pytest.mark.parametrize(("model", "data"), [("backprop", "drift"), ("rbm", "moons"), ("hopfield", "rings")])
async def test_a_model_on_a_cloud_can_be_drawn_for_explained_and_inspected(playing, model, data):
    session = start("model", Path(data), model=model)
    session.advance(20)
    async with playing(session) as user:
        assert "Plane" in user.screen
        await user.press("d space enter escape l /")
        assert f"{model}.py" in user.screen
        await user.press("tab tab tab escape i escape")
        assert "Plane" in user.screen
