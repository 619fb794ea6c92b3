"""Random lines, the edges of photographs, and movies of drifting bars."""

import numpy as np
import pytest

from tuisniff.stimuli import lines, movies


def test_a_bar_lights_the_pixels_inside_it_and_wraps_round():
    chance = np.random.default_rng(0)
    centres = chance.uniform(-32, 64, (60, 2))
    angles = chance.uniform(0, 2 * np.pi, 60)
    for frame, centre, angle in zip(
        lines.draw_bars(32, centres, angles, 24, 3), centres, angles, strict=True
    ):
        down, right = (np.indices((32, 32)) - centre[:, None, None] + 16) % 32 - 16
        along = right * np.cos(angle) - down * np.sin(angle)
        across = right * np.sin(angle) + down * np.cos(angle)
        depth = np.minimum(12 - np.abs(along), 1.5 - np.abs(across))
        assert np.array_equal(frame[np.abs(depth) > 1e-3], depth[np.abs(depth) > 1e-3] > 0)


def test_use_first_limits_the_angles():
    kitten = lines.random_lines(0, 0, 20, 64, use_first=1)
    assert (kitten.any(axis=1).sum(axis=1) == 3).all()
    assert (kitten.any(axis=2).sum(axis=1) == 48).all()
    assert len(set(lines.line_angles(0, 0, 200, 3))) == 3
    assert len(set(lines.line_angles(0, 0, 200))) == 200
    for stream in (lines.random_lines, movies.movie):
        with pytest.raises(ValueError, match="use first"):
            stream(0, 0, 1, 32, 0)


@pytest.mark.parametrize(
    "stream",
    [
        lambda step, count: lines.scatter(lines.random_lines(5, step, count, 32), 0.3, 5, step),
        lambda step, count: lines.Views(np.eye(20, 90, dtype=bool), 32).frames(5, step, count),
        lambda step, count: movies.movie(5, step, count, 32),
        lambda step, count: movies.movie(5, step, count, 32, shapes=np.eye(4)),
    ],
)
def test_a_frame_does_not_depend_on_batching(stream):
    whole = stream(0, 70)
    assert whole.shape == (70, 32, 32)
    assert np.array_equal(
        whole, np.concatenate([stream(0, 19), stream(19, 22), stream(41, 0), stream(41, 29)])
    )
    assert not np.array_equal(whole[0], whole[1])


def test_noise_moves_its_share_of_the_ink():
    clean = lines.random_lines(0, 0, 100, 64)
    noisy = lines.scatter(clean, 0.25, 0, 0)
    assert (noisy & clean).sum() / clean.sum() == pytest.approx(0.75, abs=0.03)
    assert noisy.sum() / clean.sum() == pytest.approx(1, abs=0.03)


def test_edges_lie_on_an_outline_whichever_side_is_brighter():
    disc = (np.hypot(*np.ogrid[-255.5:256, -255.5:256]) < 100).astype(np.uint8) * 200
    radius = np.hypot(*np.ogrid[-511.5:512, -511.5:512])
    for edges in map(lines.find_edges, (disc, 255 - disc)):
        assert np.abs(radius[edges] - 200).max() < 3
        assert edges[np.abs(radius - 200) < 0.5].mean() > 0.95


@pytest.mark.parametrize(
    "photograph", [np.ones((9, 9)), np.ones((9, 9, 3)), np.full((9, 9), np.nan), [["a"]]]
)
def test_a_useless_photograph_is_refused(photograph):
    with pytest.raises(ValueError, match="photograph"):
        lines.find_edges(photograph)


@pytest.mark.parametrize("shape", [None, np.tri(5)])
def test_a_shape_drifts_a_pixel_a_frame_and_then_the_screen_rests(shape):
    frames = movies.movie(2, 0, 400, 32, 3, shape).reshape(20, movies.CLIP, 32, 32)
    headings = np.degrees(movies.directions(2, 0, 400, 3)[:: movies.CLIP]).round()
    assert set(headings) == {0, 180, 90}
    for clip, heading in zip(frames, headings, strict=True):
        shift = {0: (0, 15), 180: (0, -15), 90: (-15, 0)}[heading]
        assert clip[0].sum() == (28 if shape is None else 15)
        assert np.array_equal(np.roll(clip[0], shift, (0, 1)), clip[15])
        assert not clip[16:].any()
    assert [movies.next_clip(position) for position in (0, 1, 20, 39)] == [0, 20, 20, 40]


def test_views_of_a_lone_edge_are_never_blank_and_favour_no_place():
    edges = np.zeros((200, 200), bool)
    edges[199, 170:] = True
    views = lines.Views(edges, 33).frames(0, 0, 3000)
    assert views.sum(axis=(1, 2)).min() >= 17
    assert views.mean(axis=0).max() < 1.8 * views.mean()
