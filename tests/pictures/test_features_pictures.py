"""The features lab, against its learner's answers."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests import internals
from tests.internals import lab, learner
from tests.pictures.reading import Seen, look_at
from tests.pictures.scenes import scene
from tuisniff.drawing.colours import BRIGHT, GOLD, PANEL, channels
from tuisniff.labs.features.galleries import ROOMS
from tuisniff.labs.features.measures import SCORES
from tuisniff.labs.features.panes import GLOWS

LARGE = (160, 43)


def response():
    return learner(scene("features")).respond(internals.seen_input(scene("features")))


def tiles(canvas, title, side):
    """The pixels of each whole tile, by the feature that a click on it inspects."""
    pane = Seen(canvas.cells).pane(title)
    windows = sliding_window_view(pane.pixels, (side, side))
    corners = np.argwhere(((windows != PANEL) & (windows >= 0)).all(axis=(2, 3))).tolist()
    return {
        internals.unit_under(canvas, pane.x + x + side // 2, pane.y + (y + side // 2) // 2): windows[y, x]
        for y, x in corners
    }


@pytest.mark.parametrize(("layer", "view"), [(1, "corners"), (2, "shapes")])
def test_the_input_marks_where_a_layer_fires_and_fills_in_the_hole(layer, view):
    source = lab(scene("features")).source
    shown = look_at(scene("features"), size=LARGE, view=view).pane("Input").picture
    fires = response()[..., learner(scene("features")).layers[layer]].any(axis=2)
    assert ((shown == BRIGHT) == source.seen).all()
    assert ((shown == GLOWS[layer]) == (fires & ~source.seen & (shown != GOLD))).all()
    assert ((shown == GOLD) == (source.framed(source.clean) & source.hole)).all()


def test_a_top_tile_shows_the_shape_that_its_feature_fires_for_and_is_lit_while_it_does():
    source, network = lab(scene("features")).source, learner(scene("features"))
    shown = list(tiles(internals.paint(scene("features"), LARGE), "Shapes", 13).items())
    assert len(shown) == 24
    fires = network.peaks(np.array([source.framed(shape) for shape in source.patterns.values[:8]])).fired
    for shape, (feature, pixels) in enumerate(shown[:8]):
        light = channels(pixels).sum(axis=2, dtype=int)
        assert (
            (light > (light.min() + light.max()) / 2)[1:-1, 1:-1] == (source.patterns.values[shape] > 0)
        ).all()
        assert np.flatnonzero(fires[:, feature]).tolist() == [shape]
    lit = [pixels.min() > 0 for _, pixels in shown]
    assert any(lit)
    assert lit == [response()[..., feature].any() for feature, _ in shown]


def test_the_inspector_leads_down_to_features_that_fire_with_its_own():
    network, fired = learner(scene("features")), response().any(axis=(0, 1))
    top = list(tiles(internals.paint(scene("features"), LARGE), "Shapes", 13))[1]
    canvas = internals.paint(scene("features"), LARGE, inspect=top)
    for layer, words in (1, "↓ it listens to"), (0, "↓ the first listens to"):
        x, y = Seen(canvas.cells).where(words)
        heard = internals.unit_under(canvas, x, y + 1)
        assert network.layer_of(heard) == layer
        assert fired[heard]


def test_the_scores_stand_deeper_above_shallower_at_their_heights():
    pane, measures = look_at(scene("features"), size=LARGE).pane("Score"), lab(scene("features")).measures()
    for room, name in zip(ROOMS, SCORES, strict=True):
        heights = np.interp(pane.line(room.colour), (0, 1), pane.scale)
        assert heights[~np.isnan(heights)][-1] == pytest.approx(measures[name], abs=0.05)
