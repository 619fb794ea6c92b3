"""The calm boards of the bank, the stack and the model lab, and the plane in both themes."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests import internals
from tests.internals import do, learner, start
from tests.pictures.reading import NO_PIXEL, Seen, coloured
from tests.pictures.scenes import scene
from tuisniff.drawing import colours
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import GREYS, MAT, PINK, TEAL_MAT, to_oklab
from tuisniff.drawing.themes import LIGHT_SURFACES, lighten
from tuisniff.labkit.view import Look
from tuisniff.studies.missions.duel import LOOK, Duel
from tuisniff.studies.missions.progress import find_mission
from tuisniff.ui.terminal.appearance import adapt

SMALL = (80, 20)


@cache
def classifier(data):
    session = start("model", Path(data), model="perceptron")
    session.advance(100)
    return session


def calm(session, size=SMALL, **look):
    canvas = Canvas(*size)
    session.sides.board.paint(canvas, Look(calm=True, **look))
    return canvas


def click(canvas, x, y):
    spot = canvas.spot_at(x, y, "click")
    return spot.act(x - spot.x, y - spot.y)


@pytest.mark.parametrize("size", [SMALL, (160, 44)])
@pytest.mark.parametrize(
    ("make", "name", "panes"),
    [
        (scene, "bank", {"Input", "Patterns", "Neurons", "Held"}),
        (scene, "plane", {"Points", "Plane", "Error"}),
        (scene, "model", {"Input", "Patterns", "Recall", "Weights", "Mended"}),
        (classifier, "digits", {"Input", "Answer", "Wrong", "Accuracy"}),
    ],
)
def test_a_calm_board_has_the_same_few_panes_at_any_size(make, name, panes, size):
    def shown(look):
        return {pane.name for pane, _ in make(name).sides.board.paint(Canvas(*size), look)}

    assert shown(Look(calm=True)) == panes < shown(Look())


def test_a_sure_neuron_is_drawn_like_its_pattern_and_lies_on_teal():
    session = start("bank")
    do(session, "pick", number=3)
    for _ in range(12):
        do(session, "linger")
    sure = internals.winner(session)
    for number in 4, 2:
        do(session, "pick", number=number)
        do(session, "linger")
    canvas = calm(session)
    board = Seen(canvas.cells)
    image = coloured(internals.patterns(session)[2], GREYS)
    for pane in "Neurons", "Patterns":
        ((x, y),) = board.pane(pane).find(image)
        assert board.papers[y + 2, x] == TEAL_MAT
    neurons = board.pane("Neurons")
    on_teal = np.argwhere((neurons.papers == TEAL_MAT) & np.isin(neurons.glyphs, [ord("━"), ord("╸")]))
    assert {internals.unit_under(canvas, neurons.x + x, neurons.y + y) for y, x in on_teal} == {sure}


def test_calm_patterns_are_those_in_use_and_the_one_picked():
    session = start("bank", use_first=4)
    do(session, "pick", number=20)
    canvas = calm(session)
    pane = Seen(canvas.cells).pane("Patterns 4 of 25")
    assert re.findall(r"\d+", " ".join(pane.lines)) == ["1", "2", "3", "4", "20"]
    for number in 3, 4, 20:
        ((x, y),) = pane.find(coloured(internals.patterns(session)[number - 1], GREYS))
        assert click(canvas, x, y).arguments == {"number": number}


@pytest.mark.parametrize("height", [18, 20])
@pytest.mark.parametrize("is_calm", [True, False])
def test_all_25_patterns_keep_their_numbers_and_ticks_on_a_small_board(height, is_calm):
    session = start("bank", use_first=25)
    session.advance(400)
    canvas = Canvas(80, height)
    session.sides.board.paint(canvas, Look(calm=is_calm))
    pane = Seen(canvas.cells).pane("Patterns")
    listed = re.findall(r"(\d+)(✓?)", " ".join(pane.lines[-5:]))
    holds = session.lab.watch.holds().tolist()
    assert 0 < sum(holds) < 25
    assert listed == [(str(number), "✓" * held) for number, held in enumerate(holds, 1)]
    assert click(canvas, pane.x + 2, pane.y + pane.height - 1).arguments == {"number": 21}


def test_the_stack_labels_each_neuron_with_the_numbers_of_its_patterns():
    session = scene("stack")
    stack = learner(session)
    canvas = calm(session)
    patterns = internals.patterns(session).reshape(25, -1)
    expected = [*stack.upper.expectations, *stack.lower.expectations]
    labelled = set()
    for name in "Upper", "Lower":
        pane = Seen(canvas.cells).pane(name)
        for y, line in enumerate(pane.lines):
            for label in re.finditer(r"[\d→]+", line):
                unit = internals.unit_under(canvas, pane.x + label.start(), pane.y + y)
                named = patterns[[int(number) - 1 for number in label[0].split("→")]]
                assert np.array_equal(np.sign(expected[unit]), named.ravel())
                labelled.add(unit)
    assert len(labelled) == 12 + 6


def test_mind_readers_patterns_are_its_answers_and_look_the_same_in_every_round():
    duel = Duel(find_mission("mind-reader"), 0)
    looks = set()
    cases = set()
    while not duel.outcome:
        if not duel.verdict:
            pane = Seen(calm(duel.session, (80, 18)).cells).pane("Patterns")
            looks.add(pane.cells.tobytes())
            cases.add(duel.case.name)
        duel.move(LOOK if duel.looks < 2 else 1)
    assert len(cases) > len(looks) == 1
    assert re.findall(r"\d+", " ".join(pane.lines)) == list("12345")
    assert duel.session.lab.source.patterns.names == duel.choices


@pytest.mark.parametrize(("make", "name"), [(scene, "plane"), (classifier, "moons")])
def test_the_light_plane_is_light_and_has_dark_marks(make, name):
    canvas = calm(make(name), (120, 42))
    lighten(canvas.cells)
    light = Seen(canvas.cells).pane("Plane")
    assert to_oklab(light.papers)[..., 0].min() > 0.7
    assert to_oklab(light.pixels[light.pixels != NO_PIXEL])[..., 0].min() > 0.7
    assert to_oklab(light.inks[light.glyphs >> 8 == 0x28])[..., 0].max() < 0.56


def test_light_territories_stay_apart_in_256_colours():
    cells = calm(scene("plane"), (120, 42)).cells
    dark = Seen(cells).pane("Plane").papers
    light = Seen(adapt(cells, "256", light=True)).pane("Plane").papers
    is_border = dark[:, 1:] != dark[:, :-1]
    assert (light[:, 1:] != light[:, :-1])[is_border].mean() > 0.9


def test_no_two_surfaces_share_a_colour_and_no_picture_has_one():
    assert MAT not in colours.FADED
    assert not np.isin([*GREYS, *colours.DIVERGING, *colours.HEAT], list(LIGHT_SURFACES)).any()


@pytest.mark.parametrize(("make", "name"), [(scene, "plane"), (classifier, "moons")])
def test_the_cursor_has_its_own_ground_anywhere_in_the_plane(make, name):
    for cursor in (0, 0), (5, 4), (8, 8), (11, 10), (15, 15):
        canvas = calm(make(name), drawing=np.full((16, 16), -1, np.float32), cursor=cursor)
        lighten(canvas.cells)
        plane = Seen(canvas.cells).pane("Plane")
        x, y = plane.where("╋")
        assert (y, x) == (int((cursor[0] + 0.5) * 18 / 16), int((cursor[1] + 0.5) * 36 / 16))
        assert (plane.inks[y, x], plane.papers[y, x]) == (colours.DARK, PINK)
