from functools import cache

import numpy as np
import pytest

from tests.registry import view_of
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, freeze, frozen
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.snapshots import state_of
from tuisniff.labkit.view import Inspect, Look
from tuisniff.labs.pooling.lab import PoolingLab
from tuisniff.labs.pooling.maps import kept_share, locate
from tuisniff.labs.pooling.raster_order import pick_columns
from tuisniff.models.pooler import Column
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides


@cache
def snapshot(rule):
    """Fifteen seconds at the default speed, and on to a gap."""
    sides = Sides(Setup.of("pooling", settings={"rule": rule}))
    sides.advance(15 * PoolingLab.SPEED)
    while sides.labs[0].source.symbol != " ":
        sides.advance(1)
    return freeze(sides.state(), {})


def learned(rule="union"):
    sides = Sides(Setup.of("pooling"))
    sides.restore(snapshot(rule))
    return sides, sides.labs[0]


def do(lab, verb, **arguments):
    return lab.apply(Command(verb, arguments))


def tape(lab, steps):
    return "".join(map(chr, lab.source.tape[-steps:]))


def sentence(lab):
    return view_of(lab).sentence(False)


def screen(sides, look=None, size=(120, 36)):
    canvas, look, lab = Canvas(*size), look or Look(), sides.labs[0]
    tool = None if look.selected is None else view_of(lab, look, *size).inspector(look.selected)
    sides.board.paint(canvas, look, tool)
    return canvas


def words_on(sides, look=None):
    return "\n".join(screen(sides, look).lines())


def ring():
    return frozen(np.where(np.abs(np.hypot(*np.ogrid[-7:8, -10:10]) - 4) < 0.5, 1, -1).astype(np.float32))


def test_the_lower_layer_flickers_and_the_upper_holds_still():
    _, lab = learned()
    assert kept_share(lab.activity[:, 0]) < 0.1 < 0.8 < kept_share(lab.activity[:, 1])
    assert lab.measures()["identified"] >= 0.95
    assert lab.similarity[:6, :6].argmax(axis=1).tolist()[2:] == [2, 3, 4, 5]


@pytest.mark.parametrize(("rule", "steady"), [("union", True), ("none", False)])
def test_the_raster_and_the_guess_do_not_flatter_a_layer(rule, steady):
    _, lab = learned(rule)
    do(lab, "pick", number=3)
    lab.advance(7)
    for merits in lab.merits, lab.usage:
        shown = lab.activity[:, 1, pick_columns(lab.ranks[1], merits[1], 10)] > 0
        assert (np.sum(shown[1:] & shown[:-1]) / shown.sum() > 0.5) == steady
    assert ("reads “mnopqrst”" in sentence(lab)) == steady


def test_the_panes_show_both_guesses_and_the_lamp():
    sides, lab = learned()
    do(lab, "pick", number=1)
    for lamp in "○ lost", "◐ starting a word", "● in a word", "● in a word":
        lab.advance(1)
        assert lamp in words_on(sides)
    assert sorted(lab.expected()) == ["e", "i"]
    lab.advance(2)
    assert "expects g " in words_on(sides)
    assert "reads “abcdefgh”" in sentence(lab)


def test_a_surprise_bursts_and_the_word_goes_on():
    _, lab = learned()
    do(lab, "pick", number=3)
    lab.advance(3)
    assert lab.anomalies[-1] == 0
    do(lab, "surprise")
    assert lab.anomalies[-1] > 0.8
    assert "surprise; the upper layer is lost" in sentence(lab)
    lab.advance(2)
    assert (tape(lab, 6)[:3], tape(lab, 2)) == ("mno", "pq")


def test_a_word_entered_in_the_middle_is_recognised():
    _, lab = learned("forks")
    do(lab, "pick", number=5)
    do(lab, "enter_midway")
    lab.advance(3)
    assert tape(lab, 5) == " edcb"
    assert "reads “hgfedcba”" in sentence(lab)


def test_a_symbol_is_lingered_on_and_held():
    lab = Setup.of("pooling").build()
    do(lab, "linger")
    lab.advance(2)
    do(lab, "hold")
    lab.advance(3)
    do(lab, "hold")
    lab.advance(1)
    assert tape(lab, 7) == "abccccd"
    for _ in range(2):
        do(lab, "pick", by=1)
    lab.advance(3)
    assert tape(lab, 4) == "d mn"


def test_typed_words_are_learned_beside_the_old():
    sides, lab = learned()
    do(lab, "add_words", text="Zebra, violin!")
    assert lab.source.words[6:9] == ["zebra", "violin", "planet"]
    assert lab.settings["use_first"] == 8
    assert np.diag(lab.similarity)[2:6].min() > 0.5
    lab.advance(5)
    assert tape(lab, 5) == "zebra"
    lab.advance(800)
    assert lab.measures()["identified"] >= 0.9
    do(sides, "replace_words", text="one two")
    sides.advance(40)
    assert set(tape(sides.labs[0], 40)) == set("one two")


@pytest.mark.parametrize(("name", "symbol"), [("sun", "S"), ("*", "*"), ("日 の 出", "A")])
def test_a_named_drawing_can_be_spelled_with(name, symbol):
    lab = Setup.of("pooling").build()
    assert f"symbol {symbol}." in do(lab, "keep", picture=ring(), name=name)
    do(lab, "add_words", text=f"{symbol}Up")
    lab.advance(1)
    assert lab.source.words[6] == f"{symbol}up"
    assert np.array_equal(lab.source.pad, ring())


def test_what_cannot_be_taken_is_refused():
    lab = Setup.of("pooling").build()
    before = digest(state_of(lab))
    for verb, arguments in [
        ("add_words", {"text": "a !"}),
        ("add_words", {"text": " ".join(f"w{n}" for n in range(20_000))}),
        ("keep", {"picture": -np.ones((15, 20)), "name": "x"}),
    ]:
        with pytest.raises(UserError):
            do(lab, verb, **arguments)
    assert digest(state_of(lab)) == before
    with pytest.raises(UserError, match="no size"):
        Setup.of("pooling", size=(5, 5))


def test_all_of_a_long_text_is_played_and_a_few_words_are_measured(tmp_path):
    (path := tmp_path / "text.txt").write_text("\n".join(f"語{n}" for n in range(500)), "utf-8")
    sides = Sides(Setup.of("pooling", path=path, settings={"longest_gap": 0}))
    sides.advance(200)
    lab = sides.labs[0]
    assert lab.source.tape_words.max() > 400
    assert " " not in tape(lab, 200)
    assert lab.measured_words == [*range(6), *range(494, 500)]
    assert "500 of 500" in words_on(sides)


def test_the_inspector_splits_excitation_and_clicks_reach_both_layers():
    sides, lab = learned()
    do(lab, "pick", number=4)
    lab.advance(5)
    unit, now = view_of(lab).default_unit(), lab.learner.layers[1].now
    lines = [line[:33].strip("│ ").split() for line in screen(sides, Look(selected=unit)).lines()]
    assert lines[1][1] == "kept"
    assert [float(line[-1]) for line in lines[2:4]] == [now.from_input[unit], now.from_pooling[unit]]
    canvas = screen(sides)
    for y, height in (5, 1), (25, 0):
        clicked = canvas.spot_at(100, y, "click").act(3, 2)
        assert isinstance(clicked, Inspect)
        assert locate(lab, clicked.unit)[0] == height


def test_a_spatial_third_layer_follows_a_second_that_pools():
    sides = Sides(Setup.of("pooling", settings={"rule": "hold"}))
    do(sides, "tune", third_layer="spatial")
    sides.advance(400)
    lab = sides.labs[0]
    assert (lab.activity == Column.HELD).any(axis=(0, 2)).tolist() == [False, True, False]
    assert kept_share(lab.activity[:, 2]) > 0.3

    restored = Sides(Setup.of("pooling"))
    restored.restore(freeze(sides.state(), {}))
    for each in sides, restored:
        each.advance(20)
    assert restored.digest() == sides.digest()
