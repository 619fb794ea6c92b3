"""What every view gets from labkit: help for its charts, and arrows that follow its units."""

import pytest

from tests.internals import start
from tests.user import User
from tuisniff.labkit.measure import Measures, measure
from tuisniff.ui.launch import make_app


def test_a_measure_takes_its_name_and_definition_from_its_function():
    @measure(short_label="Len", form="{:.0f} letters", short_form="{:.0f}", zero_text="–")
    def word_length(word):
        """How many letters
        it has.
        """
        return len(word)

    short = word_length.shortened()
    assert (word_length.title, word_length.definition) == ("Word length", "How many letters it has.")
    assert (word_length.format(3), word_length.format(0)) == ("3 letters", "–")
    assert (short.title, short.format(3)) == ("Len", "3")
    assert Measures(word_length).take("cat") == {"word_length": 3}
    assert len({Measures(word_length), ("word_length",)}) == 1


async def test_help_on_a_chart_is_its_measures():
    app = make_app(start("bank"))
    async with app.run_test(size=(120, 36)) as pilot:
        user = User(pilot)
        await user.settle()
        await user.press("l V")
        app.tab.look.focus = "Accuracy"
        await user.press("?")
        assert "A naive neuron's answer" in user.screen


@pytest.mark.parametrize("maximised", ["", "Map", "Inspector"])
async def test_down_moves_the_inspector_a_whole_row_even_if_the_map_is_hidden(maximised):
    app = make_app(start("sheet", size=48))
    async with app.run_test(size=(120, 36)) as pilot:
        user = User(pilot)
        await user.settle()
        await user.press("i")
        look = app.tab.current_look()
        before = look.selected
        if maximised:
            look.focus = maximised
            await user.press("f")
        await user.press("down right")
        assert look.selected == before + 48 + 1
