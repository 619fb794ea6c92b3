"""Photographs, alone and in folders: what counts as one, and the patches and edges that they give."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits, load_sample_image

from tuisniff.core.errors import UserError
from tuisniff.core.state import nest
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli import edges
from tuisniff.stimuli.lines import Views
from tuisniff.stimuli.patterns import cut_patches, load_patterns, photographs
from tuisniff.stimuli.randomness import uniforms

CHINA = Image.fromarray(load_sample_image("china.jpg")).convert("L")
DRAWS = uniforms(0, 0, 2000, 2)
GREYS = (40, 128, 220)


def values_of(image):
    return 1 - np.asarray(image) / np.float32(127.5)


def grain(grey, shape):
    return np.uint8(grey + np.random.default_rng(grey).integers(-10, 11, shape))


@pytest.fixture
def folder(tmp_path):
    """Three photographs, each of its own grey, in other shapes, formats and depths, among stray files."""
    dark, middling, light = GREYS
    Image.fromarray(grain(dark, (90, 140))).convert("RGB").save(tmp_path / "a.JPG", quality=95)
    Image.fromarray(grain(middling, (200, 70)).astype(np.uint16) * 257).save(tmp_path / "b.png")
    Image.fromarray(grain(light, (20, 300))).save(tmp_path / "c.tif")
    Image.new("L", (32, 32)).save(tmp_path / "folder.png")
    for stray in "Thumbs.db", "._a.JPG", "notes.txt":
        (tmp_path / stray).write_text("not a picture")
    return tmp_path


def sources_of(patches):
    """Which of the folder's photographs each patch is from. It fails if one has pixels of two."""
    which = np.abs((1 - patches[..., None]) * 127.5 - GREYS).argmin(axis=-1).reshape(len(patches), -1)
    assert (which == which[:, :1]).all()
    return which[:, 0]


@pytest.mark.parametrize("lab", ["bank", "model"])
@pytest.mark.parametrize("side", [None, 10, 16])
def test_a_folder_gives_patches_from_each_photograph_alike(folder, lab, side):
    source = Setup.of(lab, 0, folder, side and (side, side), {"patches": "raw"}).build().source
    patches = source.stream(0, 900)
    assert patches.shape == (900, (side or 8) ** 2)
    assert np.bincount(sources_of(patches)) == pytest.approx([300] * 3, abs=45)
    assert source.in_use == 48


def test_a_photograph_gives_no_patches_if_it_is_too_small_or_not_in_use(folder):
    session = Session(Setup.of("bank", 0, folder, (24, 24), {"patches": "raw"}))
    assert set(sources_of(session.lab.source.stream(0, 99))) == {0, 1}
    session.do(Command("tune", {"use_first": 1}))
    assert set(sources_of(session.lab.source.stream(0, 99))) == {0}
    assert set(sources_of(session.lab.source.patterns.values)) == {0}
    (folder / "c.tif").rename(folder / "0.tif")
    lab = Setup.of("bank", 0, folder, (24, 24), {"patches": "raw", "use_first": 1}).build()
    assert set(sources_of(lab.source.stream(0, 99))) == {0}


def test_each_photograph_can_still_be_scaled_to_one_pattern(folder):
    (folder / "folder.png").unlink()
    scaled = load_patterns(folder, (6, 5))
    assert scaled.names == ["a", "b", "c"]
    for lab, settings in ("bank", {"patches": "whole"}), ("stack", {}):
        lab = Setup.of(lab, 0, folder, (6, 5), settings).build()
        assert lab.source.patterns.names == scaled.names
        np.testing.assert_allclose(lab.source.patterns.values, scaled.values, atol=0.005)
        lab.advance(100)
        assert lab.measures()["accuracy"] == 1


def test_a_folder_of_large_drawings_is_scaled_to_the_size(tmp_path):
    for radius in 40, 80:
        image = Image.new("L", (200, 200), "white")
        ImageDraw.Draw(image).circle((100, 100), radius, "black")
        image.resize((150, 150), Image.Resampling.LANCZOS).save(tmp_path / f"{radius}.png")
    assert Setup.of("bank", 0, tmp_path, (9, 9)).build().source.patterns.names == ["40", "80"]


def test_the_kind_of_patch_is_tuned_saved_and_left_behind_with_its_photographs(folder):
    session = Session(Setup.of("bank", path=folder))
    session.advance(20)
    session.do(Command("tune", {"patches": "whitened"}))
    np.testing.assert_array_equal(session.lab.source.clean, session.lab.source.patterns.values[0])
    session.advance(20)
    assert session.sides.entry.view_class.preview(Canvas(30, 12), session.lab.source.data).endswith(
        "3 photographs"
    )
    data, settings = session.lab.read(None, None)
    session.do(Command("load", nest("data", data) | nest("settings", settings)))
    assert "patches" not in session.lab.settings
    savefile.save(session.as_saved(), folder / "a.sniff")
    resumed = Session.resume(savefile.load(folder / "a.sniff"))
    resumed.recompute()
    assert (resumed.drifts, resumed.sides.digest()) == ([], session.sides.digest())


def test_many_photographs_share_the_memory_and_too_many_are_refused(folder, monkeypatch):
    monkeypatch.setattr(photographs, "SHARED_PIXELS", 15_000)
    assert load_patterns(folder).photographs.pixels.size == pytest.approx(15_000, rel=0.03)
    monkeypatch.setattr(photographs, "MAX_PHOTOGRAPHS", 2)
    for lab in "bank", "sheet":
        with pytest.raises(UserError, match="more than 2 photographs"):
            Setup.of(lab, path=folder)


def test_a_damaged_photograph_is_named(folder):
    (folder / "b.png").write_bytes((folder / "b.png").read_bytes()[:200])
    with pytest.raises(UserError, match=r"b\.png: .*damaged"):
        load_patterns(folder)


def test_raw_patches_are_the_photographs_own_greys(tmp_path):
    CHINA.save(tmp_path / "a.bmp")
    photograph = load_patterns(tmp_path / "a.bmp").photograph
    corners = cut_patches(photograph, (5, 7), np.array([[0, 0], [0.9999, 0.9999]]), "raw")
    np.testing.assert_allclose(corners, [values_of(CHINA)[:5, :7], values_of(CHINA)[-5:, -7:]], atol=0.001)


@pytest.mark.parametrize("kind", ["edge", "whitened"])
def test_patches_are_bold_but_not_clipped(kind):
    patches = cut_patches(values_of(CHINA), (8, 8), DRAWS, kind)
    assert patches.std() > 0.2
    assert np.abs(patches).max() <= 1
    assert (np.abs(patches) == 1).sum(axis=(1, 2)).max() <= 1


def test_whitening_flattens_the_spectrum():
    def slow_against_quick(kind):
        patches = cut_patches(values_of(CHINA), (32, 32), DRAWS[:300], kind)
        patches -= patches.mean(axis=(1, 2), keepdims=True)
        power = (np.abs(np.fft.fft2(patches)) ** 2).mean(axis=0)
        return power[2, 2] / power[6, 6]

    assert slow_against_quick("raw") > 4
    assert 0.5 < slow_against_quick("whitened") < 1.5


@pytest.mark.parametrize(("name", "options"), [("a.png", {}), ("a.jpg", {"quality": 10})])
@pytest.mark.parametrize("side", [8, 12, 16, 32])
def test_a_photograph_gives_patches_whether_or_not_the_size_divides_it(tmp_path, name, options, side):
    CHINA.crop((100, 100, 356, 292)).save(tmp_path / name, **options)
    patterns = load_patterns(tmp_path / name, (side, side))
    assert (patterns.values.shape, patterns.photograph.shape) == ((48, side, side), (192, 256))


DIGITS = np.uint8(255 - load_digits().images[:144] * 15)
TILES = {
    "few greys": np.uint8(np.random.default_rng(0).choice([0, 255], (144, 8, 8))),
    "margins": np.array(
        [np.pad(Image.fromarray(d).resize((20, 20)), 4, constant_values=255) for d in DIGITS]
    ),
    "clashes": np.uint8((1 - cut_patches(values_of(CHINA), (16, 16), DRAWS[:144], "raw")) * 127.5),
}


@pytest.mark.parametrize("kind", TILES)
def test_a_grid_gives_its_tiles_and_never_patches(tmp_path, kind):
    tiles = TILES[kind]
    rows = [np.hstack(row) for row in np.split(tiles, 12)]
    Image.fromarray(np.vstack(rows)).save(path := tmp_path / "a.png")
    np.testing.assert_allclose(load_patterns(path, tiles.shape[1:]).values, values_of(tiles), atol=1e-6)
    with pytest.raises(UserError, match="do not divide"):
        load_patterns(path, (11, 11))
    if kind != "few greys":
        assert load_patterns(path).values.shape == tiles.shape


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.tif"])
def test_each_frame_of_an_animation_is_a_pattern(tmp_path, name):
    first, *rest = map(Image.fromarray, DIGITS[:4])
    first.save(tmp_path / name, save_all=True, append_images=rest)
    for path in tmp_path / name, tmp_path:
        patterns = load_patterns(path)
        assert patterns.names == ["a #1", "a #2", "a #3", "a #4"]
        np.testing.assert_allclose(patterns.values, values_of(DIGITS[:4]), atol=1e-6)


def test_the_sheet_takes_a_folder_and_passes_over_a_photograph_with_no_edges(tmp_path, monkeypatch):
    monkeypatch.setattr(edges, "MOST_USED", 2)
    halves = np.uint8(np.mgrid[:80, :80] >= 40) * 255  # an edge across, and an edge down
    Image.new("L", (300, 70)).save(tmp_path / "d.png")
    with pytest.raises(UserError, match="no long edges"):
        Setup.of("sheet", path=tmp_path)
    for name, picture in zip("abc", [*halves, halves[0]], strict=True):
        Image.fromarray(picture).save(tmp_path / f"{name}.png")
    data = Setup.of("sheet", path=tmp_path).data
    assert data["label"].endswith("2 of 4")
    frames = Views(data["edges"], 256).frames(0, 0, 200)
    rows = frames.any(axis=2).sum(axis=1)
    columns = frames.any(axis=1).sum(axis=1)
    assert np.minimum(rows, columns).max() < 8  # no view has both
    assert 0.35 < np.mean(rows < columns) < 0.65
