import numpy as np
import pytest

from tuisniff import load_patterns
from tuisniff.drawing.canvas import PAPER
from tuisniff.drawing.colours import GOLD
from tuisniff.labkit.sources.pattern_set import pattern_files
from tuisniff.ui.actions import keymap

SIX = "L ] " * 6


async def test_a_newcomer_teaches_six_patterns_and_draws_a_seventh(playing, home):
    async with playing() as user:
        assert "space just to watch" in user.screen
        assert "Neurons 0 of 26" in user.screen
        await user.press(SIX + "n " * 10)
        assert all(words in user.screen for words in ("step 48", "noise 50%", "Held 6/6"))
        await user.press("d p l l l l j j j j h h h h k k k a")
        await user.type("[red]ring")
        assert all(words in user.screen for words in ("use first 7", "#7 [red]ring", "Held 6/7"))
        await user.press("+ + + space")
        await user.until(lambda: "Held 7/7" in user.screen)
    kept = load_patterns(home / "patterns" / "drawings-5x5.txt")
    assert (kept.names, (kept.values > 0).sum()) == (["[red]ring"], 16)


async def test_drawing_lights_up_the_neuron_that_would_answer_and_teaches_nothing(playing):
    async with playing() as user:
        await user.press(SIX + "d")
        before = user.session.sides.digest()
        left, top = user.find("Drawing")
        await user.mouse((left, top + 2), (79, top + 2))
        await user.mouse((left + 18, top + 4), (0, top + 4))
        assert np.array_equal(user.app.tab.sketch.values, user.lab.source.patterns.values[2])
        neuron = user.lab.learner.respond(user.lab.source.patterns.values[2].ravel())
        assert f"n{neuron} would answer: it stands for “top bar”" in user.screen
        ys, xs = np.nonzero(user.app.main.canvas.cells[PAPER, :14, 23:] == GOLD)
        assert f"n{neuron}" in user.screen.split("\n")[ys.max()][23 + xs.min() : 23 + xs.max()]
        assert user.session.sides.digest() == before
        await user.press("enter")
        assert (user.lab.step, user.lab.watch.winner) == (49, neuron)


@pytest.mark.parametrize(
    ("keys", "inked"),
    [
        ("", {(0, 1): 1}),
        ("c", {}),
        ("c z", {(0, 1): 1}),
        ("f", {(0, 3): 1}),
        ("F", {(4, 1): 1}),
        ("r", {(1, 4): 1}),
        ("J L", {(1, 2): 1}),
        ("i i", {(0, 1): 1}),
        ("down g g space", {(0, 1): 1, (1, 1): 0}),
        ("space", {}),
    ],
)
async def test_the_drawing_tools(playing, keys, inked):
    async with playing() as user:
        await user.press(f"d right space {keys}")
        values = user.app.tab.sketch.values
        assert {tuple(place): values[tuple(place)] for place in np.argwhere(values > -1).tolist()} == inked


async def test_the_inspector_opens_by_key_or_click(playing):
    async with playing() as user:
        await user.press("V ] ] L i")
        assert all(
            words in user.screen
            for words in (f"Neuron {user.lab.watch.winner}", "“top bar”", "confidence 0.90")
        )
        x, y = user.find("n13")
        await user.mouse((x + 2, y - 1))
        assert "Neuron 13" in user.screen
        await user.press("down left")
        assert "Neuron 21" in user.screen


async def test_the_winner_is_framed_even_among_a_thousand(playing):
    async with playing(neurons=1000) as user:
        await user.press("l")
        user.app.main.catch_up()
        ys, xs = np.nonzero(user.app.main.canvas.cells[PAPER, :14, 23:] == GOLD)
        assert str(user.lab.watch.winner) in user.screen.split("\n")[ys.max()][23 + xs.min() : 23 + xs.max()]
        await user.press("pagedown " * 50)
        assert "999" in user.screen


async def test_tuning_edits_the_living_bank(playing):
    async with playing() as user:
        await user.press("L t " + "down " * 6 + "right right")
        assert (user.lab.learner.settings["gain"], user.lab.measures()["held"]) == (1, 1)
        await user.press("enter")
        await user.type("99")
        assert "gain must be a number from 0 to 10" in user.screen
        await user.press("0 up right")
        assert (user.lab.learner.settings["gain"], user.lab.learner.neurons) == (0.8, 27)
        await user.press("z")
        assert (user.lab.learner.neurons, user.lab.measures()["held"]) == (26, 1)


async def test_pattern_number_and_use_first(playing):
    async with playing() as user:
        await user.press("# 1 5 enter l u u U")
        assert all(words in user.screen for words in ("Input #15 plus", "use first 7", "step 1 "))
        await user.press("U " * 7)
        assert "goes no lower than 1" in user.screen


async def test_help_and_the_palette_offer_every_action(playing):
    async with playing(size=(160, 120)) as user:
        await user.press("?")
        assert all(
            action.label in user.screen
            for action in keymap({}).shared.values()
            if action.applies(user.app.tab) and user.app.keymap.offers(action, user.app.tab)
        )
        await user.press("escape L ctrl+p")
        await user.type("brainw")
        assert (user.lab.step, user.lab.measures()["held"]) == (8, 0)


async def test_sets_and_files_are_picked_with_a_preview(playing, tmp_path):
    (tmp_path / "[b]mine.txt").write_text("##\n..\n\n#.\n#.\n")
    (tmp_path / "ragged.txt").write_text("a\n##\n.\n")
    async with playing(size=(80, 30)) as user:
        await user.press("p" + " down" * [path.stem for path in pattern_files()].index("letters"))
        await user.until(lambda: "26 patterns, 5x7" in user.screen)
        assert "[b]mine.txt" in user.screen
        await user.press("enter")
        assert "6 of 26" in user.screen
        await user.press("p /")
        await user.type("ragged.txt")
        assert "ragged.txt: line" in user.screen
        await user.press("p")
        await user.type("[b]mine.txt")
        assert "2 of 2" in user.screen
        await user.press("z z")
        assert "6 of 25" in user.screen


async def test_comparing_splits_the_screen_and_m_acts_on_the_side_in_focus(playing):
    async with playing() as user:
        await user.press("L c 1 1 l")
        assert all(words in user.screen for words in ("A · rule classic", "B · rule lasting"))
        await user.press("m")
        assert [lab.settings["rule"] for lab in user.session.sides.labs] == ["classic", "art"]
        await user.press("z c 2")
        assert [lab.settings["rule"] for lab in user.session.sides.labs] == ["lasting"]


async def test_a_lab_that_is_left_pauses_and_keeps_its_state(playing):
    async with playing() as user:
        await user.press("L space 2 l")
        left_at = user.app.workspace.tabs["bank"].session.sides.digest()
        assert (user.session.entry.name, user.lab.step) == ("sheet", 1)
        await user.press("1")
        assert (user.session.sides.digest(), user.app.tab.pace.running) == (left_at, False)


async def test_a_tiny_terminal_gets_a_notice_and_growing_restores_the_view(playing):
    async with playing() as user:
        await user.pilot.resize_terminal(20, 6)
        await user.press("l d i tab f f")
        assert "Too small" in user.screen
        await user.pilot.resize_terminal(100, 30)
        assert "step 1 " in user.screen


async def test_paging_through_a_list_that_has_no_room_does_nothing(playing):
    async with playing(size=(80, 1)) as user:
        await user.press("o down pageup pagedown escape l")
        assert user.lab.step == 1
