"""The layers lab's movie and guess, against its network."""

import numpy as np

from tests import internals
from tests.pictures.reading import Seen
from tests.pictures.scenes import scene
from tuisniff.core.state import digest
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labs.layers.guesses import PALETTE


def pictures(sides, look=None):
    """The 32x32 pixels of the movie and of the guess, on a board of the usual size."""
    canvas = Canvas(80, 20)
    sides.board.paint(canvas, look or Look(calm=True))
    panes = [Seen(canvas.cells).pane(title) for title in ("Movie", "The network's guess")]
    return [pane.part(3, 0, 32, 16).pixels for pane in panes]


def has(pixels, *names):
    return np.isin(pixels, [PALETTE[name] for name in names])


def test_the_movie_is_the_frame_under_its_patch_and_the_guess_is_the_networks():
    sides = scene("layers").sides
    network, source = sides.labs[0].learner, sides.labs[0].source
    seen, hidden = source.seen, source.hidden
    guess = network.guess(network.spikes, hidden)
    movie, shown = pictures(sides)
    assert (has(movie, "lit") == (seen & ~hidden)).all()
    assert (has(movie, "hidden") == (seen & hidden)).all()
    assert (has(movie, "patch", "hidden") == hidden).all()
    assert (has(shown, "right") == (guess & seen & ~hidden)).all()
    assert (has(shown, "filled", "filled deeper") == (guess & seen & hidden)).all()
    assert (has(shown, "filled") == (network.guess(network.spikes) & seen & hidden)).all()
    assert (has(shown, "wrong") == (guess & ~seen)).all()
    assert (has(shown, "missed") == (seen & ~guess & ~hidden)).all()


def test_the_bar_carries_on_behind_the_patch_until_the_network_is_brainwashed():
    sides = scene("layers").sides.copy()
    source = sides.labs[0].source
    behind = source.seen & source.hidden
    assert has(pictures(sides)[1], "filled", "filled deeper").sum() >= 0.7 * behind.sum() > 5
    sides.apply(Command("brainwash"))
    _, shown = pictures(sides)
    assert (has(shown, "patch") == source.hidden).all()
    assert (has(shown, "missed") == (source.seen & ~source.hidden)).all()


def test_a_fast_run_plays_in_slow_motion_by_the_clock_and_changes_nothing():
    sides = scene("layers").sides
    before = digest(sides.state())
    first, soon, later = (
        pictures(sides, Look(calm=True, running=True, fast=True, clock=at)) for at in (0.5, 0.55, 0.6)
    )
    assert np.array_equal(first, soon)
    assert has(first[0], "lit", "hidden").sum() == has(later[0], "lit", "hidden").sum() > 0
    assert not np.array_equal(first[0], later[0])
    assert has(first[1], "right").any()
    assert digest(sides.state()) == before


def test_a_click_on_a_guess_inspects_a_neuron_that_made_it():
    session = scene("layers")
    network = session.lab.learner
    canvas = Canvas(80, 20)
    session.sides.board.paint(canvas, Look(calm=True))
    y, x = np.argwhere(has(pictures(session.sides)[1], "right")[::2])[0]
    neuron = 32**2 + internals.unit_under(canvas, 44 + x, 1 + y)
    assert network.spikes[neuron]
    assert network.targets[neuron] == 2 * y * 32 + x
