"""The pictures that a class returns, and a classifier's panes, against the learner's arrays."""

import re
from pathlib import Path

import numpy as np
import pytest

import tuisniff
from tests import internals
from tests.internals import lab, learner, start
from tests.pictures.reading import NO_PIXEL, Seen, coloured, look_at
from tuisniff import UserError, angles, rgb, tiles
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import DIVERGING, GREYS, HEAT, REGIONS
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.wheel import HUES, WHEEL
from tuisniff.labkit.commands import Command
from tuisniff.labkit.figures import paint_figure
from tuisniff.labkit.view import Look
from tuisniff.labs.model import field
from tuisniff.models.custom.files import Scripts, built_in, on_disk
from tuisniff.models.custom.pictures import Figure
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

CHANCE = np.random.default_rng(0)


def painted(figure, like=(8, 8), size=(100, 50)):
    canvas = Canvas(*size)
    paint_figure(figure, like, Viewport(), canvas)
    return Seen(canvas.cells)


@pytest.mark.parametrize("wrap", [tiles, Figure])
def test_64_faint_filters_are_64_tiles_each_on_its_own_scale(wrap):
    filters = CHANCE.normal(size=(64, 64)) * np.logspace(-6, -1, 64)[:, None]
    shown = painted(wrap(filters))
    for one in filters[::9]:
        assert len(shown.find(coloured(one.reshape(8, 8) / abs(one).max(), DIVERGING))) == 1


def test_positive_filters_of_little_contrast_use_the_whole_ramp():
    filters = 0.5 + CHANCE.uniform(0, 0.01, (4, 12))
    shown = painted(tiles(filters, (3, 4)))
    for one in filters:
        assert shown.find(coloured(one.reshape(3, 4), HEAT, one.min(), one.max()))


def test_a_symmetric_matrix_is_one_picture_and_patterns_stay_grey():
    half = CHANCE.normal(size=(4, 4))
    weights = half + half.T
    assert painted(Figure(weights), (2, 2)).find(coloured(weights / abs(weights).max(), DIVERGING))
    patterns = np.array([[1, -1, 0, 1], [-1, -1, 1, 0.5]])
    assert painted(Figure(patterns), (2, 2)).find(coloured(patterns[1].reshape(2, 2), GREYS))


def test_angles_go_round_the_hues_in_a_half_turn_and_weak_ones_are_grey():
    radians = np.arange(32).reshape(2, 16) * np.pi / 16
    assert painted(angles(radians)).find(np.tile(HUES, (2, 1)))
    assert painted(angles(radians, strength=radians < np.pi)).find(np.stack([HUES, WHEEL[0]]))


@pytest.mark.parametrize(
    "scaled", [lambda unit: unit, lambda unit: 2 * unit - 1, lambda u: (255 * u).astype(int)]
)
def test_rgb_draws_the_same_colours_on_each_usual_scale(scaled):
    colours = np.array([[[1.0, 0, 0], [0, 1, 0]], [[0, 0, 1], [1, 1, 0]]])
    wanted = np.array([[0xFF0000, 0x00FF00], [0x0000FF, 0xFFFF00]])
    assert painted(rgb(scaled(colours))).find(wanted)
    assert painted(rgb(scaled(colours).reshape(4, 3)), (2, 2)).find(wanted)


@pytest.mark.parametrize(
    "wrong",
    [lambda: tiles(np.zeros((2, 5)), (2, 2)), lambda: rgb(np.zeros((3, 4))), lambda: angles([0, 1], [1])],
)
def test_an_array_of_the_wrong_shape_is_refused(wrong):
    with pytest.raises(UserError, match="shape"):
        wrong()


OFFERS = """
import numpy as np

class Offering({parent}):
    def reset(self, *arguments):
        super().reset(*arguments)
        self.lessons = 0

    def learn(self, *arguments):
        self.lessons += 1
        return super().learn(*arguments)

    def pictures(self, x):
        return {{"Ramp": np.array([[0.0, 1, 2], [3, 4, 5 + self.lessons]])}}

    def measures(self, inputs):
        return {{"lessons": self.lessons}}
"""


def offering(name, tmp_path, old="", new=""):
    default = Setup.of(name).settings["rule"]
    original = on_disk()["gas"] if name in ("bank", "stack") else built_in(default)
    path = tmp_path / "mine.py"
    path.write_text(original.text + OFFERS.format(parent=original.load().__name__).replace(old, new))
    scripts = Scripts()
    return Session(Setup.of(name, settings={"rule": scripts.admit(str(path))}, scripts=scripts))


@pytest.mark.parametrize("name", ["bank", "stack", "sheet", "pooling", "anomaly", "layers", "features"])
def test_a_rule_of_any_kind_has_its_pictures_drawn_and_its_measures_charted(name, tmp_path):
    session = offering(name, tmp_path)
    session.advance(10)
    session.sides.restore(session.sides.copy().state())
    session.advance(10)
    lessons = session.sides.measures()["lessons"]
    assert lessons >= 20
    assert lab(session).curves["lessons"][0] == 0
    screen = look_at(session, size=(80, 20))
    assert screen.pane("Lessons").title == f"Lessons {lessons:.3g}"
    ramp = np.array([[0, 1, 2], [3, 4, 5 + lessons]])
    assert screen.pane("Ramp").find(coloured(ramp, HEAT, 0, ramp.max()))


def test_a_rule_with_measures_can_be_compared_with_one_that_has_none(tmp_path):
    session = offering("bank", tmp_path)
    session.do(Command("compare", {"rule": "classic"}))
    session.advance(20)
    screen = look_at(session)
    assert screen.pane("Lessons").title == "Lessons 20"
    assert screen.pane("A · Ramp").picture.size
    assert "b_lessons" not in session.sides.measures()


def test_a_mistake_in_a_rules_pictures_is_told_and_spoils_no_other_pane(tmp_path):
    screen = look_at(offering("bank", tmp_path, "5 + self.lessons", "self.misspelt"))
    assert "misspelt" in "".join(screen.pane("Mistake").lines)
    assert screen.pane("Neurons").picture.size


def test_a_mistake_in_a_rules_measures_stops_a_new_run(tmp_path):
    with pytest.raises(tuisniff.Mistake, match="misspelt"):
        offering("bank", tmp_path, ": self.lessons}", ": self.misspelt}")


@pytest.mark.parametrize("seconds", [0, 1e9])
def test_each_place_in_the_plane_has_the_colour_of_the_class_that_is_named_there(seconds, monkeypatch):
    monkeypatch.setattr("tuisniff.labs.model.plane.PAUSED_SECONDS", seconds)
    session = start("model", Path("blobs"), model="perceptron")
    session.advance(1000)
    side = 40
    pane = Seen(internals.paint(session, (100, 22)).cells).pane("Plane")
    pixels = pane.part((pane.width - side) // 2, 0, side, side // 2).pixels
    middles = (np.arange(side) + 0.5) / side * 2 - 1
    inputs = np.stack(np.meshgrid(middles, -middles), axis=-1).reshape(-1, 2)
    names = np.array(learner(session).class_names)[learner(session).respond(inputs)].reshape(side, side)
    coloured_in = (pixels != NO_PIXEL) & (pixels != REGIONS[0, 0])
    assert coloured_in.mean() > 0.6
    for place, name in enumerate(lab(session).source.cloud.class_names):
        assert set(pixels[coloured_in & (names == name)]) <= set(REGIONS[place])


def test_a_field_is_exact_given_time_and_survives_a_class_that_is_ruled_out():
    inputs = CHANCE.uniform(-1, 1, (20, 30, 2))
    np.testing.assert_allclose(
        field.sample_field(np.square, inputs, 1e9).values, np.moveaxis(inputs**2, -1, 0)
    )
    ruled_out = field.sample_field(lambda x: np.where(x > 0, x, -np.inf), inputs, 0)
    assert np.isfinite(ruled_out.values).all()
    assert ruled_out.is_rough


def test_the_wrong_pane_shows_the_held_out_digits_that_are_misnamed():
    session = start("model", Path("digits"), model="backprop")
    session.advance(5000)
    held_out = lab(session).labels.is_held_out
    digits = lab(session).source.patterns.values[held_out]
    truths = lab(session).labels.of_pattern[held_out]
    answers = learner(session).respond(digits.reshape(-1, 64))
    wrong = answers != truths
    pane = look_at(session, size=(120, 44), maximise="Wrong").pane("Wrong")
    assert pane.title.startswith(f"Wrong {wrong.sum()} of {len(digits)}")
    captions = re.findall(r"\d→\d", "".join(pane.lines))
    assert captions == [
        f"{truth}→{answer}" for truth, answer in zip(truths[wrong], answers[wrong], strict=True)
    ]
    assert pane.find(coloured(digits[wrong][0], GREYS))
    assert not pane.find(coloured(digits[~wrong][0], GREYS))


def test_the_next_view_turns_to_the_pictures_that_do_not_fit(tmp_path):
    session = offering("bank", tmp_path, '{"Ramp":', '{**{name: x for name in "PQRST"}, "Ramp":')
    titles = set()
    for view in 0, 1:
        canvas = Canvas(80, 20)
        session.sides.board.paint(canvas, Look(view))
        text = "".join(Seen(canvas.cells).lines)
        assert f"view {view + 1} of 2" in text
        titles |= set(re.findall(r"╭ (\w+)", text))
    assert titles >= {*"PQRST", "Ramp", "Lessons"}
