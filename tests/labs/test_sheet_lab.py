import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.registry import entry_of, view_of
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, freeze
from tuisniff.drawing.canvas import Canvas, length
from tuisniff.drawing.colours import CUBE, channels, to_oklab
from tuisniff.drawing.wheel import HUES, WHEEL, angle_colours
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides


def seldom_measured():
    """Sampling the curves takes a fifth of a run's time, and changes no learning."""
    sides = Sides(Setup.of("sheet"))
    sides.labs[0].sample_every = 4096
    return sides


@pytest.fixture(scope="module")
def grown_state():
    sides = seldom_measured()
    sides.advance(20_000)
    return freeze(sides.state(), {})


@pytest.fixture
def sides(grown_state):
    sides = seldom_measured()
    sides.restore(grown_state)
    return sides


@pytest.fixture
def lab(sides):
    return sides.labs[0]


def play(lab, label, steps=0, **given):
    """Choose one of the actions under `x`, run on, and return the measures."""
    (command,) = [extra.command for extra in lab.EXTRAS if extra.label.startswith(label)]
    lab.apply(Command(command.verb, command.arguments | given))
    lab.advance(steps)
    return lab.measures()


def stroke(lab, rows, columns):
    picture = np.full(lab.source.pad.shape, -1, np.float32)
    picture[rows, columns] = 1
    return picture


def painted(sides, look, size=(160, 44)):
    canvas = Canvas(*size)
    return canvas, {pane.name: part for pane, part in sides.board.paint(canvas, look)}


def test_spacing_and_pinwheels_wait_for_a_map_which_forms_in_seconds():
    lab = Setup.of("sheet").build()
    lab.advance(500)
    assert np.count_nonzero(lab.map().pinwheels) > 100
    assert not any(lab.measures()[name] for name in ("formed", "spacing", "pinwheels", "pinwheel_density"))
    lab.advance(3 * lab.SPEED)
    assert lab.measures()["formed"]
    assert lab.measures()["spacing"] == pytest.approx(16, abs=1)


def test_a_kitten_sees_only_vertical_and_then_recovers(lab):
    reared = play(lab, "Rear", 6000)
    assert reared["vertical"] > 0.95
    assert reared["spacing"] == 0
    assert "near 90°" in view_of(lab).sentence(True)
    recovered = play(lab, "Let it recover", 30_000)
    assert recovered["vertical"] < 0.35
    assert recovered["formed"]


def test_a_grown_map_melts_without_suppression_and_returns_with_it(lab):
    assert play(lab, "Switch suppression", 30_000)["selectivity"] < 0.3
    assert play(lab, "Switch suppression", 30_000)["formed"]


def test_the_spacing_follows_the_ring_within_seconds(lab):
    assert play(lab, "Widen", 10 * lab.SPEED)["spacing"] > 19.5
    assert 10 < play(lab, "Narrow", 15 * lab.SPEED)["spacing"] < 13


def test_what_the_brush_covers_is_wiped_and_heals(lab):
    before = lab.map().selectivities
    play(lab, "Wipe with", picture=stroke(lab, slice(2, 8), slice(10, 20)))
    inside, outside = np.s_[8:22, 32:58], np.s_[28:]
    assert lab.map().selectivities[inside].mean() < 0.1
    assert np.array_equal(lab.map().selectivities[outside], before[outside])
    lab.advance(10_000)
    assert lab.map().selectivities[inside].mean() > 0.5
    with pytest.raises(UserError, match="draw over"):
        play(lab, "Wipe with", picture=stroke(lab, [], []))


@pytest.mark.parametrize(
    ("rows", "columns", "degrees"),
    [(10, slice(2, 19), 0), (slice(2, 19), 10, 90), (range(2, 19), range(2, 19), 135)],
)
def test_a_stroke_fires_the_nodes_that_prefer_its_angle(lab, rows, columns, degrees):
    lab.apply(Command("show", {"picture": stroke(lab, rows, columns)}))
    liking, fired = (lab.map().vectors / np.exp(2j * np.radians(degrees))).real, lab.activity().successes
    assert fired.sum() > 20
    assert liking[fired].mean() > liking[lab.source.seen & ~fired].mean() + 0.3


def test_picking_turns_the_line_and_lingering_repeats_it(lab):
    lab.apply(Command("pick", {"number": 2}))
    assert lab.source.clean.any(axis=1).sum() == 3
    assert lab.apply(Command("pick", {"by": -2})) == "Picked a line at 135°"
    line = lab.source.clean
    lab.apply(Command("tune", {"noise": 30}))
    lab.apply(Command("linger"))
    assert np.array_equal(lab.source.clean, line)
    assert 0.5 < (lab.source.seen & line).sum() / line.sum() < 0.9


def test_a_photograph_grows_a_map_and_travels_with_its_save(tmp_path):
    image, path = Image.new("L", (400, 300)), tmp_path / "discs.png"
    for x, y in (70, 80), (200, 200), (320, 90):
        ImageDraw.Draw(image).ellipse((x - 55, y - 55, x + 55, y + 55), 255)
    image.save(path)
    session = Session(Setup.of("sheet", path=path, size=(48, 48)))
    session.advance(10_000)
    assert session.lab.measures()["formed"]
    session.do(Command("pick", {"by": 1}), Command("linger"))
    with pytest.raises(UserError, match="photograph"):
        session.do(Command("rear"))
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    path.unlink()
    resumed = Session.resume(savefile.load(tmp_path / "a.sniff"))
    for one in session, resumed:
        one.advance(50)
    assert digest(resumed.sides.state()) == digest(session.sides.state())
    assert "edges" in entry_of(session.lab).view_class.preview(Canvas(26, 12), session.lab.source.data)


def test_what_it_cannot_take_names_the_cause(tmp_path):
    Image.new("L", (50, 50)).save(tmp_path / "blank.png")
    (tmp_path / "words.txt").write_text("hello")
    for options, cause in [
        ({"size": (64, 32)}, "square"),
        ({"size": (16, 16)}, "from 32 to 256"),
        ({"path": tmp_path}, "no long edges"),
        ({"path": tmp_path / "blank.png"}, "blank.png: .*no long edges"),
        ({"path": tmp_path / "words.txt"}, "not an image"),
    ]:
        with pytest.raises(UserError, match=cause):
            Setup.of("sheet", **options)


@pytest.mark.parametrize("size", [(80, 20), (100, 36), (120, 36), (160, 44), (240, 60)])
def test_the_map_is_as_high_as_the_board_and_has_its_company(sides, size):
    _, parts = painted(sides, Look(), size)
    assert parts["Map"].height == size[1]
    assert {"Input", "Key", "Angles"} < parts.keys()
    assert any(name.startswith("Selectiv") for name in parts)


def test_the_views_show_the_model(sides, lab):
    def map_of(view):
        return painted(sides, Look(entry_of(lab).view_class.VIEWS.index(view)))[1]["Map"].window(1, 1, 84, 42)

    assert len({map_of(view).cells.tobytes() for view in entry_of(lab).view_class.VIEWS}) == 5
    marked = "".join(map_of("pinwheels").lines()).count("●")
    assert 0.9 * lab.measures()["pinwheels"] <= marked <= lab.measures()["pinwheels"]
    play(lab, "Rear", 3000)
    assert "".join(map_of("lines").lines()).count("│") > 0.9 * 84 * 42


def test_a_click_inspects_the_node_under_it(sides):
    canvas, parts = painted(sides, Look())
    x, y = parts["Map"].origin
    spot = canvas.spot_at(x + 84, y + 1, "click")
    assert spot.act(x + 84 - spot.x, y + 1 - spot.y).unit == 63


def test_silent_nodes_do_not_pass_for_neighbours_that_agree(sides):
    newborn = Sides(Setup.of("sheet"))
    newborn.advance(1)
    assert "Neighbours 45°" in painted(newborn, Look(), (160, 43))[1]["Neighbours"].lines()[0]
    assert "°" not in view_of(newborn.labs[0]).sentence(True)
    assert "°" in painted(sides, Look(), (160, 43))[1]["Neighbours"].lines()[0]


@pytest.mark.parametrize("turns", [0, 1])
def test_ink_stands_out_on_the_pad_and_the_legend_has_the_colour_of_what_fires(sides, lab, turns):
    drawing = np.full(lab.source.pad.shape, -1, np.float32)
    np.rot90(drawing, turns)[5] = 1
    lightness = to_oklab(view_of(lab).pad_colours(drawing))[..., 0]
    assert lightness[drawing < 0].min() - lightness[drawing > 0].max() > 0.7
    glyphs, inks, papers = painted(sides, Look(drawing=drawing))[1]["Map"].cells
    _, *swatches = inks[-1][glyphs[-1] == ord("■")]
    assert len(swatches) == 3
    assert set(swatches) <= set(WHEEL[1:].ravel()) & {*inks[1:-1].ravel(), *papers[1:-1].ravel()}


def test_sentences_fit(lab):
    lab.apply(Command("random"))
    view, full = view_of(lab), np.ones(lab.source.pad.shape)
    assert max(map(length, [view.sentence(True), view.sentence(False), view.answer(full)])) <= 78


def test_the_hues_go_once_round_in_256_colours():
    assert np.isin(channels(HUES), CUBE).all()
    lightness, green_red, blue_yellow = to_oklab(HUES).T
    hues = green_red + 1j * blue_yellow
    turns = np.degrees(np.angle(np.roll(hues, -1) / hues))
    assert 10 < turns.min() < turns.max() < 35
    assert turns.sum() == pytest.approx(360)
    assert np.ptp(lightness) < 0.16
    assert (np.diff(to_oklab(angle_colours(np.array([0, 0.2, 0.3, 0.6])))[:, 0]) > 0).all()
