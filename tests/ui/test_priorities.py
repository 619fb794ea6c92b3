"""What is sent first when the link cannot carry a whole frame."""

import re
from math import inf

import numpy as np
import pyte
import pytest

from tests import internals

FOCUS = (10, 8, 20, 6)  # x, y, width and height
WORD = r"[A-Za-np-z]{2,}|\d+"  # ASCII pictures are drawn with `o`
EVERYTHING = np.ones((24, 80), bool)


async def test_the_status_lines_go_first_then_the_focus_then_the_rest(playing):
    async with playing() as user:

        def sent(cells):
            return internals.choose(user.app, EVERYTHING, FOCUS, cells)

        status = np.zeros_like(EVERYTHING)
        status[-3:] = True
        focus = status.copy()
        focus[0] = focus[8:14, 10:30] = True  # the tabs count as focus
        assert (sent(0) == status).all()
        assert (sent(focus.sum()) == focus).all()
        more = sent(focus.sum() + 200)
        assert more[focus].all()
        assert 200 <= more.sum() - focus.sum() < 280
        assert sent(EVERYTHING.size).all()


async def test_rows_take_turns_when_all_keep_changing(playing):
    async with playing() as user:
        frames = [internals.choose(user.app, EVERYTHING, FOCUS, 700) for _ in range(6)]
        assert all(frame.sum() < 780 for frame in frames)
        assert np.any(frames, axis=0).all()


async def test_on_a_slow_link_all_the_words_arrive_first_and_the_rest_follows(playing):
    async with playing() as user:
        await user.press("L d")
        terminal = pyte.Screen(80, 24)
        stream = pyte.Stream(terminal)
        screens = []
        for frame in internals.frames(user.app, 1500):
            stream.feed(frame)
            screens.append("\n".join(terminal.display))

        def arrival(words):
            return next(number for number, screen in enumerate(screens) if words in screen)

        assert 0 == arrival("step 8 ") == arrival("Held") < arrival("black ╯") < arrival("╭ Held")


@pytest.mark.parametrize("glyphs", ["blocks", "ascii"])
async def test_no_old_word_stands_beside_a_new_picture(playing, glyphs):
    async with playing(lab="anomaly", size=(160, 48)) as user:
        user.app.preferences.glyphs = glyphs
        await user.press("L")
        terminal = pyte.Screen(160, 48)
        stream = pyte.Stream(terminal)
        stream.feed("".join(internals.frames(user.app, inf)))
        for key in "h", "?", "escape":
            await user.press(key)
            first, *later = internals.frames(user.app, 1200, afresh=False)
            stream.feed(first)
            early = re.findall(WORD, "\n".join(terminal.display))
            stream.feed("".join(later))
            assert later
            assert early == re.findall(WORD, "\n".join(terminal.display))
