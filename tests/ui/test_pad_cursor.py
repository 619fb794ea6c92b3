"""The drawing pad's cursor, over the sheet's colours."""

import numpy as np

from tests import internals
from tests.pictures.reading import Seen
from tests.pictures.test_cursors import VISIBLE, contrast


async def test_the_pads_cursor_shows_and_dots_mark_the_corners_of_what_a_wide_brush_inks(playing):
    async with playing(lab="sheet", size=(80, 24)) as user:
        user.session.advance(500)
        await user.press("d b b b down down down right right right")
        cells = internals.screen(user.app).cells
        pad = Seen(cells).pane("Drawing")
        pad = pad.part(height=pad.where(" ink")[1])
        corners = np.argwhere(pad.glyphs == ord("·"))
        for y, x in [*corners, pad.where("◆")[::-1]]:
            assert contrast(cells, pad.x + x, pad.y + y) > VISIBLE

        await user.press("p")
        inked = np.argwhere(internals.drawing(user.app) > -1)
        assert len(corners) == 4
        assert (np.ptp(corners, axis=0) == np.ptp(inked, axis=0) * [1, 2]).all()  # a pixel is two cells wide
