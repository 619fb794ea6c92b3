"""Thinning patterns to strokes, and drawing them with noise."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from tuisniff import load_patterns
from tuisniff.core.files import bundled
from tuisniff.stimuli.shapes import Shapes, holes, speckle
from tuisniff.stimuli.thinning import BOX, thin, to_strokes

DRAWN = load_patterns(bundled("patterns") / "shapes.txt").values
SQUARE = DRAWN[0] > 0


def pieces(ink):
    _, count = ndimage.label(ink, np.ones((3, 3)))
    return count


@settings(max_examples=40, deadline=None)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=20)))
def test_thinning_breaks_no_stroke_and_any_pattern_fits_the_box(ink):
    assert pieces(thin(ink)) == pieces(ink)
    assert not (thin(ink) & ~ink).any()
    strokes = to_strokes(np.where(ink, 1.0, -1.0))
    assert (strokes.shape, strokes.any()) == ((BOX, BOX), ink.any())


def test_thin_strokes_stay_a_thick_one_becomes_a_line_and_an_area_its_outline():
    assert all((to_strokes(shape) == (shape > 0)).all() for shape in DRAWN[:7])
    bar = to_strokes(np.pad(np.ones((3, 24)), 2, constant_values=-1))
    assert bar.sum(axis=0).tolist() == [1] * BOX
    assert (to_strokes(np.ones((30, 30))) == SQUARE).all()


@pytest.mark.parametrize(("mixed", "sides"), [(False, {11}), (True, {9, 11, 13})])
def test_a_shape_is_whole_at_its_place_in_every_size(mixed, sides):
    frames, places = Shapes([SQUARE]).frames(np.zeros(60, int), 0, 0, 32, mixed)
    found = set()
    for frame, place in zip(frames, places, strict=True):
        lit = np.argwhere(np.roll(frame, 16 - place, (0, 1)))
        height, width = np.ptp(lit, axis=0) + 1
        assert (len(lit), lit.mean(axis=0).tolist()) == (2 * (height + width) - 4, [16, 16])
        found |= {height, width}
    assert found == sides


def test_a_steps_frame_depends_on_its_number_alone():
    def draw(step, count, wobbly=True):
        frames, _ = Shapes([SQUARE]).frames(np.zeros(count, int), 3, step, 32, mixed=True, wobbly=wobbly)
        return speckle(frames, 0.1, 3, step)

    assert (draw(0, 9)[5:] == draw(5, 4)).all()
    assert (draw(0, 9) != draw(0, 9, wobbly=False)).any(axis=(1, 2)).all()


def test_noise_drops_its_share_and_adds_twice_as_many_and_a_hole_takes_ink():
    frames = Shapes([SQUARE]).frames(np.zeros(300, int), 0, 0, 32)[0]
    noisy = speckle(frames, 0.15, 0, 0)
    rubbed = holes(frames, 0, 0)
    assert (frames & ~noisy).sum() / frames.sum() == pytest.approx(0.15, abs=0.015)
    assert (noisy & ~frames).sum() / frames.sum() == pytest.approx(0.3, abs=0.02)
    assert set(rubbed.sum(axis=(1, 2))) == {25}
    assert (rubbed & frames).sum(axis=(1, 2)).min() >= 5
