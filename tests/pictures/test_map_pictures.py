"""The sheet, the layers and the error map, against their learners' answers."""

import numpy as np
import pytest

from tests import internals
from tests.internals import learner
from tests.pictures.reading import NO_PIXEL, Seen, coloured, levels, likeness, look_at, stretched
from tests.pictures.scenes import scene
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import BRIGHT, DIVERGING, GOLD, HEAT, PINK, channels
from tuisniff.drawing.layout import Pane
from tuisniff.labkit.view import Look

HIT, FALSE_ALARM, MISS = 0x5FD7AF, 0xFF5F5F, 0x6C6C6C


def whole(name, pane, shape, **how):
    """A maximised pane that has room for just so many pixels."""
    return look_at(scene(name), size=(shape[1] + 2, shape[0] // 2 + 2), maximise=pane, **how).part(
        1, 1, shape[1], shape[0] // 2
    )


def brightness(pixels):
    return np.where(pixels == NO_PIXEL, np.nan, channels(pixels.clip(0)) @ [0.3, 0.6, 0.1])


def test_a_node_has_the_hue_that_the_key_gives_to_its_angle():
    found, shown = internals.orientation_map(scene("sheet")), whole("sheet", "Map", (48, 48)).pixels
    protractor = whole("sheet", "Key", (64, 122)).picture
    radius, selective = protractor.shape[1] / 2, found.selectivities > 0.45
    angles = found.preferences[selective]
    rows, columns = len(protractor) - 0.9 * radius * np.sin(angles), radius + 0.9 * radius * np.cos(angles)
    keyed = protractor[np.minimum(rows.astype(int), len(protractor) - 1), columns.astype(int)]
    assert selective.mean() > 0.1
    assert np.mean(keyed == shown[selective]) > 0.9
    assert brightness(shown[selective]).min() > brightness(shown[found.selectivities < 0.1]).max()


def test_the_lines_view_draws_the_angle_that_a_node_prefers():
    found, shown = internals.orientation_map(scene("sheet")), whole("sheet", "Map", (96, 96), view="lines")
    for degrees, glyph in {0: "─", 45: "╱", 90: "│", 135: "╲"}.items():
        near = (np.cos(2 * (found.preferences - np.radians(degrees))) > 0.8) & (found.selectivities > 0.3)
        assert set(shown.glyphs[:, ::2][near]) == {ord(glyph)}


def test_the_sheet_shows_its_input_and_the_nodes_that_predict_it():
    seen = internals.seen_input(scene("sheet"))
    assert ((whole("sheet", "Input", (48, 48)).pixels == BRIGHT) == seen).all()
    successes = learner(scene("sheet")).activity(seen).successes
    assert successes.any()
    assert ((whole("sheet", "Map", (48, 48), view="suppression").pixels == GOLD) == successes).all()


@pytest.mark.parametrize("node", [(10, 30), (33, 17)])
def test_the_sheets_inspector_shows_the_chosen_nodes_weights(node):
    sheet, unit = learner(scene("sheet")), node[0] * 48 + node[1]
    canvas, weights = internals.paint(scene("sheet"), inspect=unit), sheet.receptive_field(*node)
    pane, limit = Seen(canvas.cells).pane(f"Node {node[0]}, {node[1]} "), max(abs(weights).max(), 0.1)
    shown = stretched(pane.picture[: pane.picture.shape[1]], weights.shape)
    assert (shown == coloured(weights, DIVERGING, -limit, limit))[sheet.annulus].all()
    pane.where(f" {np.degrees(internals.orientation_map(scene('sheet')).preferences[node]):.0f}°")
    marked = divmod(internals.unit_under(canvas, *Seen(canvas.cells).where("◆")), 48)
    assert marked == pytest.approx(node, abs=1)


@pytest.mark.parametrize("number", [1, 2])  # the third is still silent
def test_each_neuron_of_a_layer_is_coloured_as_a_hit_a_false_alarm_or_a_miss(number):
    network = learner(scene("emulation"))
    side = 6 * network.size
    canvas = internals.paint(
        scene("emulation"), (side + 2, side // 2 + 2), "outcomes", maximise=f"Layer {number}"
    )
    pane, shown = Seen(canvas.cells).pane(f"Layer {number}"), {}
    for y, x in np.ndindex(pane.height, pane.width // 2):
        neuron = network.size**2 + internals.unit_under(canvas, 1 + 2 * x, 1 + y)
        shown[neuron] = pane.inks[y, 2 * x]
    layer = network.layers[number]
    assert sorted(shown) == list(range(layer.start, layer.stop))
    colours = np.array([shown[neuron] for neuron in sorted(shown)])
    fired, wanted = network.spikes[layer.neurons], network.spikes[network.targets[layer.neurons]]
    assert (fired | wanted).any()
    assert ((colours == HIT) == (fired & wanted)).all()
    assert ((colours == FALSE_ALARM) == (fired & ~wanted)).all()
    assert ((colours == MISS) == (~fired & wanted)).all()


@pytest.mark.parametrize("unit", [700, 2222])
def test_the_layers_inspector_shows_the_chosen_neuron_and_its_target(unit):
    network, canvas = (
        learner(scene("emulation")),
        internals.paint(scene("emulation"), (240, 90), "outcomes", inspect=unit),
    )
    neuron = network.size**2 + unit
    row, column = divmod(int(network.targets[neuron]), network.size)
    Seen(canvas.cells).pane(f"◆ n{neuron}, layer 1").where(f"target pixel {column},{row}")
    pane = Seen(canvas.cells).pane("Layer 1")
    x, y = pane.where("◆")
    assert internals.unit_under(canvas, pane.x + x, pane.y + y) == unit


def test_the_spectrogram_and_its_prediction_are_bright_where_they_are_loud():
    image = internals.seen_input(scene("anomaly"))
    predicted = learner(scene("anomaly")).predict(image)
    shown, expected = (
        brightness(whole("anomaly", pane, image.shape).pixels) for pane in ("Input", "Prediction")
    )
    assert likeness(shown, image) > max(0.9, likeness(shown, predicted))
    assert likeness(expected, predicted) > max(0.9, likeness(expected, image))


def test_the_error_map_is_hot_where_the_fault_is_and_points_at_it():
    image = internals.seen_input(scene("anomaly"))
    scores, shown = learner(scene("anomaly")).respond(image), whole("anomaly", "Error map", image.shape)
    heat = levels(shown.pixels, HEAT)
    assert np.nanmean(heat[scores > scores.max() / 2]) > len(HEAT) * 0.6
    assert np.nanmedian(heat) < len(HEAT) * 0.2
    (left, y), (right, _) = shown.where("▶"), shown.where("◀")
    assert scores[2 * y : 2 * y + 2, left:right].max() > scores.max() / 2
    look_at(scene("anomaly")).pane("Verdict").where("✗ SUSPECT")


@pytest.mark.parametrize("node", [(20, 40), (45, 13)])
def test_the_anomaly_inspector_shows_the_chosen_pixel(node):
    image = internals.seen_input(scene("anomaly"))
    canvas = internals.paint(scene("anomaly"), (160, 45), inspect=node[0] * image.shape[1] + node[1])
    pane = Seen(canvas.cells).pane(f"Row {node[0]}, column {node[1]} ")
    for name, value in ("pixel", image[node]), ("predicted", learner(scene("anomaly")).predict(image)[node]):
        assert pane.lines[pane.where(name)[1]].split() == [name, f"{value:.1f}", "dB"]
    errors = Seen(canvas.cells).pane("Error map")
    x, y = errors.where("◆")
    assert PINK in (errors.inks[y, x], errors.papers[y, x])
    marked = divmod(internals.unit_under(canvas, errors.x + x, errors.y + y), image.shape[1])
    assert marked == pytest.approx(node, abs=2)


def test_the_map_outlines_the_ring_of_suppression_while_it_is_tuned():
    session = internals.start("sheet", size=48, ring_inner=8, ring_outer=16)
    canvas = Canvas(100, 26)
    session.sides.board.paint(canvas, Look(calm=True), Pane("Tuning", lambda canvas: "", tool="tune"))
    shown = Seen(canvas.cells).pane("Map").pixels
    assert shown.shape == (48, 48)
    distances = np.hypot(*(np.argwhere(shown == BRIGHT) - 24).T)
    assert set(np.rint(distances)) == {8, 9, 15, 16}
