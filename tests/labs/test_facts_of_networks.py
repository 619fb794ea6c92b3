import numpy as np
import pytest

from tests.registry import read_fact
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest
from tuisniff.labkit.commands import Command
from tuisniff.labkit.snapshots import state_of
from tuisniff.labs import LABS


def make(name, path=None, **settings):
    kind = LABS[name].lab_class
    data, suited = kind.read(path, None)
    return kind(0, suited | settings, data)


def ask(lab, fact, **arguments):
    before = digest(state_of(lab))
    value = read_fact(lab, fact, arguments)
    assert digest(state_of(lab)) == before
    return value


def show_line(lab, length):
    picture = np.full(lab.source.pad.shape, -1, np.float32)
    picture[5, :length] = 1
    lab.apply(Command("show", {"picture": picture}))


def test_a_sheet_sees_only_the_angle_that_it_was_reared_on():
    lab = make("sheet", use_first=1)
    assert ask(lab, "seeing", angle=90) == 0
    lab.advance(2000)
    assert ask(lab, "seeing", angle=90) > 0.4
    assert ask(lab, "seeing", angle=0) == ask(lab, "seeing", angle=180) == 0
    assert ask(lab, "tuned", angle=90) > 1000
    assert ask(lab, "tuned", angle=0) == ask(lab, "tuned", angle=45) == ask(lab, "least_tuned") == 0
    assert ask(lab, "predicted", angle=90) > 0.5
    assert ask(lab, "predicted", angle=0) == 0


def test_a_symbol_in_no_context_has_the_futures_of_every_context():
    lab = make("pooling", use_first=1)
    lab.apply(Command("add_words", {"text": "1x2 3x4 5x6"}))
    assert ask(lab, "futures", symbol="x") == 0
    lab.advance(300)
    assert [ask(lab, "futures", symbol=symbol) for symbol in "x12"] == [3, 1, 0]


def test_every_learned_continuation_is_expected():
    lab = make("pooling", punishment=0)
    afresh = lab.apply(Command("replace_words", {"text": "cat cow cup"}))
    lab = type(lab)(0, afresh.settings, afresh.data)
    assert ask(lab, "expected") == 0
    lab.advance(300)
    counts = {}
    for _ in range(60):
        lab.advance(1)
        counts[lab.source.symbol] = ask(lab, "expected")
    assert (counts["c"], counts["a"]) == (3, 1)


def test_only_words_in_use_are_counted():
    lab = make("pooling", use_first=2)
    assert (ask(lab, "letters"), ask(lab, "shortest_word")) == (16, 8)
    lab.apply(Command("add_words", {"text": "owl heron"}))
    assert (ask(lab, "letters", after=2), ask(lab, "shortest_word")) == (8, 3)


def test_the_rule_is_a_fact():
    lab = make("pooling", rule="segments")
    assert [ask(lab, "follows", rule=rule) for rule in ("segments", "union")] == [1, 0]


def test_a_word_is_named_only_for_as_long_as_it_has_been_guessed():
    lab = make("pooling", rule="forks", use_first=3)
    lab.advance(300)
    lab.apply(Command("pick", {"number": 3}))
    while lab.source.symbol != "r":
        lab.advance(1)
    assert [ask(lab, "names", word="mnopqrst", steps=steps) for steps in (1, 3, 30)] == [1, 1, 0]
    assert ask(lab, "names", word="abcdefgh") == 0


@pytest.mark.parametrize(("value", "darkest"), [(-1, 0), (-0.5, 0.25), (0, 0.5), (1, 1)])
def test_one_pixel_decides_the_darkest_ink(value, darkest):
    lab = make("anomaly")
    picture = np.full(lab.source.pad.shape, -1, np.float32)
    picture[5, 5] = value
    lab.apply(Command("show", {"picture": picture}))
    assert ask(lab, "darkest") == darkest


def test_the_ink_of_the_latest_drawing_is_counted():
    lab = make("features", size=24)
    assert ask(lab, "drawing_ink") == 0
    for length in 9, 4:
        picture = np.full(lab.source.pad.shape, -1, np.float32)
        picture[5, :length] = 1
        lab.apply(Command("keep", {"picture": picture, "name": f"line {length}"}))
        assert ask(lab, "drawing_ink") == ask(lab, "ink") == length


def test_the_level_ahead_is_the_one_that_is_then_reached():
    lab = make("series")
    lab.advance(400)
    foretold = [ask(lab, "level_ahead", first=first, last=last) for first, last in ((564, 564), (560, 575))]
    lab.advance(200)
    level = lab.record.read(0, 600).level
    assert foretold == pytest.approx([level[563, 0], level[559:575].max()])
    assert ask(lab, "level_ahead", first=560, last=575) == 0


def test_ink_counts_for_as_long_as_it_counts_towards_f1():
    lab = make("layers", size=16)
    assert ask(lab, "ink") == 0
    show_line(lab, 12)
    show_line(lab, 3)
    lab.advance(998)
    assert ask(lab, "ink") == 12
    lab.advance(1)
    assert ask(lab, "ink") == 3


def test_spikes_leave_out_the_pixels():
    lab = make("layers", size=16)
    lab.advance(1)
    spikes = np.unpackbits(lab.tally.latest[-1], bitorder="little")
    assert spikes[: 16 * 16].any()
    assert ask(lab, "spikes") == spikes[16 * 16 :].sum()


@pytest.mark.parametrize(
    ("lab", "fact", "arguments", "cause"),
    [
        ("sheet", "seeing", {"angle": 200}, "from 0 to 180"),
        ("sheet", "seeing", {"angle": "up"}, "from 0 to 180"),
        ("pooling", "futures", {"symbol": "ab"}, "one character"),
        ("pooling", "letters", {"after": -1}, "0 or more"),
        ("pooling", "follows", {"rule": "onion"}, "union"),
        ("pooling", "names", {"word": "cat", "steps": 0}, "from 1 to 256"),
        ("series", "level_ahead", {"first": 9, "last": 8}, "in that order"),
    ],
)
def test_a_bad_argument_is_named(lab, fact, arguments, cause):
    with pytest.raises(UserError, match=cause):
        ask(make(lab), fact, **arguments)
