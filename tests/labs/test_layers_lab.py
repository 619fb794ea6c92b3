import numpy as np
import pytest

from tests.registry import view_of
from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.core.state import digest, freeze
from tuisniff.drawing.canvas import INK, PAPER, Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.snapshots import state_of
from tuisniff.labkit.view import Look
from tuisniff.labs.layers import maps, measures, tally
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.stimuli.movies import CLIP, MOVING, movie


def small(path=None, **settings):
    return Setup.of("layers", 0, path, (16, 16), settings).build()


@pytest.fixture(scope="module")
def trained():
    sides = Sides(Setup.of("layers"))
    sides.advance(15 * sides.labs[0].SPEED + 8)
    return sides


def test_fifteen_seconds_of_play_show_the_result(trained):
    now = trained.labs[0].measures()
    assert now["firing"] <= 0.01
    assert now["alive"] >= 0.95
    assert now["f1"] >= 10 * now["control"] > 0
    assert now["f1_layer_1"] >= 0.3


def test_the_leading_chart_starts_at_an_untrained_level_that_learning_leaves_behind(trained):
    lab = trained.labs[0]
    leading = view_of(lab).charted()[0].name
    naive = IntraLearningNetwork()
    level = measures.scores(naive, naive.rehearse(movie(1, 0, 400, 32)))[1].f1
    assert lab.untrained()[leading] == pytest.approx(level, abs=0.02)
    assert lab.curves[leading][0] == pytest.approx(level, abs=0.02)
    assert lab.measures()[leading] > 2 * level


def test_the_first_layers_pane_shows_each_neurons_outcome_and_a_click_inspects_it(trained):
    canvas, network = Canvas(160, 43), trained.labs[0].learner
    pane = next(part for pane, part in trained.board.paint(canvas, Look(1)) if pane.name == "Layer 1")
    inside = pane.window(1, 1, pane.width - 2, pane.height - 2).cells[[INK, PAPER]]
    outcomes = measures.outcomes(network, network.spikes)
    for outcome, (_, colour) in maps.OUTCOMES.items():
        assert (inside == colour).sum() == (outcomes[network.layers[1].neurons] == outcome).sum() > 0
    y, x = np.argwhere(inside[0] == maps.OUTCOMES[measures.HIT][1])[0] + pane.origin[::-1] + 1
    spot = canvas.spot_at(x, y, "click")
    assert outcomes[spot.act(x - spot.x, y - spot.y).unit + 32**2] == measures.HIT


def test_a_skilled_neurons_average_stimulus_covers_its_target(trained):
    lab = trained.labs[0]
    neuron = view_of(lab).default_unit() + 32**2
    average = lab.tally.average_frame(lab.tally.ages(neuron))
    assert average.flat[lab.learner.targets[neuron]] > 0.5 > 10 * average.mean()


def test_the_tally_agrees_with_the_whole_record():
    network, neuron = IntraLearningNetwork(16), 300
    counted = tally.Tally(network)
    record = network.ponder(movie(0, 0, 400, 16))
    record[::7, neuron] = True
    for part in np.split(record, [1, 90]):
        counted.add(part, np.zeros(len(part), int))
    for live, whole in zip(counted.scores(), measures.scores(network, record), strict=True):
        assert live[:3] == pytest.approx(whole[:3])
    own, wanted = record[:, 256:], record[:, network.targets[256:]]
    flukes = (own[tally.SHIFT :] & wanted[: -tally.SHIFT]).sum()
    assert counted.scores()[0].control == pytest.approx(2 * flukes / (own.sum() + wanted.sum()))
    steps = np.flatnonzero(record[:, neuron])
    assert (399 - counted.ages(neuron)).tolist() == steps.tolist()
    earlier = record[steps[steps >= 3] - 3, :256].mean(axis=0)
    assert counted.average_frame(399 - steps[steps >= 3] + 3).ravel() == pytest.approx(earlier)


def test_halving_the_counts_does_not_depend_on_batches():
    whole, pieces = small(), small()
    whole.advance(tally.HALF_LIFE + 50)
    for count in tally.HALF_LIFE - 7, 13, 44:
        pieces.advance(count)
    assert digest(state_of(whole)) == digest(state_of(pieces))


def test_linger_holds_the_frame_and_random_starts_a_clip():
    lab = small()
    lab.advance(5)
    before = lab.source.seen
    lab.apply(Command("linger"))
    assert np.array_equal(lab.source.seen, before)
    lab.apply(Command("random"))
    assert lab.source.position == CLIP
    assert lab.source.seen.any()
    assert not np.array_equal(lab.source.seen, before)


def test_a_drawing_sets_off_from_where_it_was_drawn_until_it_is_put_away():
    lab, drawing = small(), np.full((16, 16), -1.0)
    drawing[3:6, 4] = drawing[5, 4:8] = 1
    lab.apply(Command("pick", {"number": 2}))
    lab.apply(Command("show", {"picture": drawing}))
    assert np.array_equal(lab.source.seen, drawing > 0)
    lab.advance(3)
    assert np.array_equal(lab.source.seen, np.roll(drawing > 0, -3, axis=1))
    lab.advance(CLIP)
    assert lab.source.seen.sum() == 6
    lab.apply(Command("put_away"))
    lab.advance(1)
    assert lab.source.seen.sum() > 20


def test_use_first_limits_the_directions_and_one_is_easier_than_eight():
    one, eight = small(use_first=1), small()
    for lab in one, eight:
        lab.advance(3000)
    assert one.tally.fired.any(axis=1).tolist() == [True] + [False] * 7
    assert eight.tally.fired.any(axis=1).all()
    assert one.measures()["f1"] > 1.5 * eight.measures()["f1"]


def test_without_integrators_a_copy_falls_behind(trained):
    sides = Sides(trained.setup)
    sides.restore(freeze(trained.state(), {}))
    sides.apply(Command("compare", {"integrators": False}))
    sides.advance(2000)
    assert sides.measures()["f1"] > 1.3 * sides.measures()["b_f1"]


def test_a_pattern_sets_shapes_move_in_turn():
    lab = small(bundled("patterns") / "letters.txt")
    for shape in lab.source.data["shapes"][1:4]:
        lab.apply(Command("random"))
        lab.advance(MOVING - 1)
        assert lab.source.seen.sum() == shape.sum() > 0


def test_what_it_cannot_take_is_refused(tmp_path):
    np.save(tmp_path / "blank.npy", np.full((2, 5, 5), -1.0))
    with pytest.raises(UserError, match="no shape"):
        small(tmp_path / "blank.npy")
    with pytest.raises(UserError, match="square"):
        Setup.of("layers", size=(32, 16))
    with pytest.raises(UserError, match="multiple of 4"):
        Setup.of("layers", size=(18, 18))
