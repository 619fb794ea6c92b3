"""Real movies, as people save them: read in order, turned into edges, and played in both labs."""

import numpy as np
import pytest
from PIL import Image

from tests import internals
from tests.labs.test_every_lab import look_at_everything
from tests.why.asking import Answer
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest
from tuisniff.labkit.commands import Command
from tuisniff.labs.layers.sentences import describe_progress
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli import footage
from tuisniff.stimuli.edge_movies import edge_movie
from tuisniff.stimuli.footage import read_footage

COUNT = 12


def sliding(count=COUNT, height=32, width=32):
    """A square that moves a pixel to the right in each frame."""
    frames = np.zeros((count, height, width), bool)
    for number, frame in enumerate(frames):
        frame[8:16, 2 + number % 20 : 10 + number % 20] = True
    return frames


def coloured(figure, ground, frames=None):
    frames = sliding() if frames is None else frames
    return np.where(frames[..., None], figure, ground).astype(np.uint8)


def animation(path, pixels, **options):
    first, *rest = map(Image.fromarray, pixels)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def folder(path, pixels, name="frame_{}.png"):
    path.mkdir(exist_ok=True)
    for number, frame in enumerate(pixels, 1):
        Image.fromarray(frame).save(path / name.format(number))
    return path


def stack(path, array):
    np.save(path / "a.npy", array)
    return path / "a.npy"


def with_strays(path):
    for name in "cover.png", "thumb_1.png", "._frame_3.png":
        Image.new("L", (5, 9)).save(path / name)
    (path / "notes.txt").write_text("frames")
    (path / "frame_99.png").mkdir()
    return path


def edges_of(path, size=32):
    return edge_movie(read_footage(path), size).edges


GREY = coloured([200] * 3, [40] * 3)
SAVED = {
    "gif": lambda at: animation(at / "a.GIF", GREY),
    "dark on light": lambda at: animation(at / "a.gif", 255 - GREY),
    "red on a green as bright": lambda at: animation(at / "a.gif", coloured([255, 0, 0], [0, 130, 0])),
    "white on clear": lambda at: animation(at / "a.gif", coloured([255] * 4, [255, 255, 255, 0]), disposal=2),
    "black on clear": lambda at: animation(at / "a.gif", coloured([0, 0, 0, 255], [0] * 4), disposal=2),
    "only what changes": lambda at: animation(at / "a.gif", GREY, disposal=1, optimize=True),
    "ten times the size": lambda at: animation(at / "a.gif", GREY.repeat(10, 1).repeat(10, 2)),
    "animated png": lambda at: animation(at / "a.png", GREY),
    "booleans": lambda at: stack(at, sliding()),
    "small floats": lambda at: stack(at, sliding() * 1e-6 - 3e-6),
    "deep integers": lambda at: stack(at, (sliding() * 900 + 3000).astype(">u2")),
    "colour last": lambda at: stack(at, GREY / 255),
    "colour first": lambda at: stack(at, np.moveaxis(GREY, 3, 1)),
    "unpadded numbers": lambda at: folder(at / "a", GREY),
    "bare numbers": lambda at: folder(at / "a", GREY, "{:04}.BMP"),
    "deep frames": lambda at: folder(at / "a", (sliding() * 900 + 3000).astype(np.uint16)),
    "strays": lambda at: with_strays(folder(at / "a", GREY, "take 2 - Frame_{}.png")),
}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_is_saved_a_movie_is_the_outline_of_each_frame_in_order(form, tmp_path):
    frames = sliding()
    neighbours = [np.roll(frames, by, axis) for by in (1, -1) for axis in (1, 2)]
    assert np.array_equal(edges_of(SAVED[form](tmp_path)), np.any(frames != neighbours, axis=0))


def test_a_gifs_frames_pile_up_if_it_says_that_they_are_not_cleared(tmp_path):
    path = animation(tmp_path / "a.gif", coloured([255] * 4, [0] * 4), disposal=1)
    assert np.array_equal(read_footage(path) > 0, np.logical_or.accumulate(sliding()))


def test_a_frame_that_is_not_square_keeps_its_shape_and_its_border_is_no_edge(tmp_path):
    edges = edges_of(stack(tmp_path, ~sliding(height=32, width=64)))
    rows, columns = np.nonzero(edges[0])
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (11, 16, 0, 5)


def test_one_frame_small_pictures_and_named_pictures_are_still_patterns(tmp_path):
    assert read_footage(animation(tmp_path / "one.gif", GREY[:1])) is None
    assert read_footage(stack(tmp_path, sliding()[:, 6:18, :12])) is None
    assert read_footage(stack(tmp_path, GREY[0])) is None
    folder(tmp_path / "shapes", 255 - GREY[:3], "cat{}.png")
    assert read_footage(folder(tmp_path / "shapes", 255 - GREY[:3], "dog{}.png")) is None
    assert len(Setup.of("layers", path=tmp_path / "shapes").data["shapes"]) == 6


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-150])
    return path


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda at: stack(at, np.where(sliding(), np.nan, 0)), "frame 1 are not finite"),
        (lambda at: stack(at, np.ones((3, 20, 20))), "no edges"),
        (lambda at: stack(at, np.ones((3, 20, 20, 7))), "a movie is two or more frames"),
        (lambda at: cut_short(stack(at, GREY)), "truncated"),
        (
            lambda at: folder(folder(at / "a", GREY), GREY[:1, :20], "frame_4{}.png"),
            "frame_41.png: it is 32x20",
        ),
        (lambda at: folder(folder(at / "a", GREY), GREY[:1], "frame_{}.bmp"), "2 images are called frame_1"),
        (lambda at: cut_short(animation(at / "a.gif", GREY)), "damaged"),
    ],
)
def test_a_bad_movie_is_refused_with_the_cause(make, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        read_footage(make(tmp_path))


@pytest.mark.parametrize("form", ["gif", "booleans", "unpadded numbers"])
@pytest.mark.parametrize(("limit", "most"), [("MAX_FRAMES", COUNT - 1), ("MAX_PIXELS", COUNT * 32 * 32 - 1)])
def test_a_movie_past_a_limit_is_refused_before_a_frame_is_read(form, limit, most, tmp_path, monkeypatch):
    path = SAVED[form](tmp_path)
    monkeypatch.setattr(footage, limit, most)
    monkeypatch.setattr(footage, "fit_within", None)
    with pytest.raises(UserError, match=f"{most:,}"):
        read_footage(path)


@pytest.mark.parametrize("name", ["layers", "features"])
def test_a_lab_plays_a_movie_in_order_round_and_round_and_never_learns_its_last_fifth(name, tmp_path):
    path = animation(tmp_path / "a.gif", GREY[:10])
    lab = Setup.of(name, path=path).build()
    edges = edge_movie(read_footage(path), 32, thin=name == "features").edges
    learned = []
    for step in range(12):
        before = digest({key: np.copy(value) for key, value in lab.arrays().items() if "weights" in key})
        lab.advance(1)
        assert np.array_equal(lab.source.seen, edges[step % 10])
        learned.append(
            before != digest({key: value for key, value in lab.arrays().items() if "weights" in key})
        )
    assert learned[7:11] == [True, False, False, True]


@pytest.mark.parametrize("name", ["layers", "features"])
def test_a_movie_is_learned_shown_saved_and_replayed_like_any_data(name, tmp_path):
    path = animation(tmp_path / "a.gif", coloured([200] * 3, [40] * 3, sliding(40)))
    session, pieces = internals.start(name, path), internals.start(name, path)
    session.advance(300)
    for count in 33, 1, 266:
        pieces.advance(count)
    assert digest(pieces.sides.state()) == digest(session.sides.state())
    assert session.lab.measures()["guessed"] > session.lab.untrained()["guessed"] + 0.3

    drawing = np.where(np.eye(len(session.lab.source.pad)), 1.0, -1.0)
    verbs = [Command("linger"), Command("random"), Command("pick", {"number": 40}), Command("linger")]
    for command in *verbs, Command("show", {"picture": drawing}), Command("tune", {"size": 24}):
        session.do(command)
        session.advance(1)
        look_at_everything(session.sides, (80, 20))
    assert Answer(session).titles
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert (opened.drifts, opened.sides.digest()) == ([], session.sides.digest())


def test_a_strong_still_border_or_a_stuck_pixel_hides_nothing_that_moves(tmp_path):
    faint = np.where(sliding(), 200, 255).astype(np.uint16)
    bordered = faint.copy()
    bordered[:, 26::2] = 0  # so many edges that they alone are over `MOST_LIT`
    stuck = faint.copy()
    stuck[:, 28, 28] = 65535
    plain, *others = (
        edge_movie(read_footage(stack(tmp_path, frames)), 32).edges[:, :24]
        for frames in (faint, bordered, stuck)
    )
    assert plain.any()
    for other in others:
        assert np.array_equal(other, plain)


@pytest.mark.parametrize("name", [lambda n: f"t{n / 4:g}", lambda n: f"1.{n + 1}"], ids=["time", "shot"])
def test_frames_whose_numbers_have_a_point_play_in_order(tmp_path, name):
    pixels = coloured(255, 0)[..., 0]
    (tmp_path / "timed").mkdir()
    for number, frame in enumerate(pixels):
        Image.fromarray(frame).save(tmp_path / "timed" / f"{name(number)}.png")
    assert np.array_equal(
        read_footage(tmp_path / "timed"), read_footage(folder(tmp_path / "counted", pixels))
    )


def test_the_layers_say_when_a_movie_repeats_or_the_last_frame_wins(tmp_path):
    def lab_on(frames):
        return Setup.of("layers", path=stack(tmp_path, frames)).build()

    assert lab_on(sliding(20)).cautions() == []
    looped = lab_on(sliding(60))
    assert "repeats itself" in looped.cautions()[0]
    assert "but repeating the last frame scores" in describe_progress(looped)
