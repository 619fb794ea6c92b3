"""What keys and the mouse do to the pixels."""

import numpy as np

from tests import internals
from tests.pictures import scenes
from tests.pictures.reading import Seen, coloured, stretched
from tuisniff.drawing.colours import GOLD, GREYS


def seen(user):
    return Seen(internals.screen(user.app).cells)


async def test_a_click_on_a_tile_inspects_its_neuron_and_the_arrows_move_on(playing):
    session = scenes.bank()
    bank = internals.learner(session)
    tiles = coloured(bank.expectations.reshape(-1, 5, 5), GREYS)
    neuron = int(np.flatnonzero(bank.confidence > 0.8)[3])
    async with playing(session, size=(120, 40)) as user:
        await user.mouse(seen(user).pane("Neurons").find(tiles[neuron])[0])
        assert seen(user).pane(f"Neuron {neuron} ").find(tiles[neuron])
        await user.press("left")
        assert seen(user).pane(f"Neuron {neuron - 1} ").find(tiles[neuron - 1])


async def test_the_pad_shows_ink_where_it_was_put_and_the_learner_is_shown_just_that(playing):
    async with playing(size=(120, 40)) as user:
        await user.press("d l space j j space")
        pad = seen(user).pane("Drawing")
        rows, columns = np.nonzero(pad.pixels >= 0)
        await user.mouse((pad.x + columns.max(), pad.y + rows.min() // 2))
        wanted = np.full((5, 5), -1)
        wanted[[0, 2, 0], [1, 1, 4]] = 1
        assert (internals.drawing(user.app) == wanted).all()
        await user.press("j j j j")  # the cursor would cover some ink
        assert ((stretched(seen(user).pane("Drawing").picture, (5, 5)) == GREYS[-1]) == (wanted == 1)).all()
        await user.press("enter escape")
        assert seen(user).pane("Input").halves()[1].find(coloured(wanted, GREYS))


async def test_the_timeline_marks_the_present_and_what_the_user_changed(playing):
    session = internals.start("bank")
    session.advance(200)
    internals.do(session, "tune", noise=35)
    session.advance(800)
    async with playing(session, size=(103, 40)) as user:
        await user.press("< < <")
        timeline = seen(user).part(1, 36, 101, 1)
        assert (timeline.where("◆"), timeline.where("●")) == ((20, 0), (70, 0))
        assert timeline.inks[0, 70] == GOLD
        assert set(timeline.lines[0][21:70]) == {"━"}
        assert set(timeline.lines[0][71:]) == {"─"}
