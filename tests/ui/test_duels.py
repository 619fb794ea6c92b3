import numpy as np

from tuisniff.drawing.colours import CATEGORIES
from tuisniff.studies.missions.duel import Duel

CASE = """
[[case]]
name = "{word}"
deal = [{{ do = "pick", number = {number} }}, {{ do = "go", steps = 1 }}]
looks = [{{ do = "go", steps = 1, times = 8 }}]
found = [{{ fact = "names", of = {{ word = "{word}", steps = 8 }}, at_least = 1 }}]
"""
WORDS = """
title = "Words"
kind = "duel"
lab = "pooling"
brief = "Name the word."
hint = "Read it."
lesson = "Well read."
settings = { longest_gap = 1 }
start = [{ do = "pick", number = 1 }, { do = "go", steps = 3 }]
show = ["Tape"]
cost = "lost"
par = [1, 2]
goal = [{ text = "Win", when = [{ fact = "won", at_least = 4 }] }]
"""


async def test_the_colour_of_a_word_is_hidden_until_it_is_named(playing, tmp_path):
    def tinted():
        glyphs, _, papers = user.app.main.canvas.cells
        return np.isin(papers[(glyphs >= ord("a")) & (glyphs <= ord("z"))], CATEGORIES).any()

    path = tmp_path / "words.toml"
    path.write_text(WORDS + CASE.format(word="abcdefgh", number=1) + CASE.format(word="mnopqrst", number=3))
    async with playing(Duel(path, 1).session) as user:
        await user.press("enter")
        assert ("Name it" in user.screen, tinted()) == (True, False)
        await user.press("1")
        assert tinted()
