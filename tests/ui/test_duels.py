import numpy as np

from tuisniff.drawing.colours import CATEGORIES
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.progress import find_mission


async def test_the_colour_of_a_word_is_hidden_until_it_is_named(playing):
    def tinted():
        glyphs, _, papers = user.app.main.canvas.cells
        return np.isin(papers[(glyphs >= ord("a")) & (glyphs <= ord("z"))], CATEGORIES).any()

    async with playing(Duel(find_mission("name-that-word"), 1).session) as user:
        await user.press("enter")
        assert ("Name it" in user.screen, tinted()) == (True, False)
        await user.press("1")
        assert tinted()
