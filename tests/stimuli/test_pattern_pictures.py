"""Patterns that are read from images and saved as strips."""

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from tuisniff.core.errors import UserError
from tuisniff.models.bank import NeuronBank
from tuisniff.stimuli.patterns import Patterns, cut_patches, load_patterns, save_patterns
from tuisniff.stimuli.randomness import uniforms

GREY = np.random.default_rng(0).integers(0, 256, (6, 4, 4), np.uint8)
VALUES = 1 - GREY / 127.5
COLUMN = np.vstack(GREY)


def turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6  # the orientation: turn it clockwise to view it
    Image.fromarray(np.rot90(COLUMN)).save(path, exif=exif)


def palette(path):
    image = Image.fromarray(255 - COLUMN)
    image.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    image.save(path)


SAVERS = {
    "row.bmp": Image.fromarray(np.hstack(GREY)).convert("RGB").save,
    "deep.png": Image.fromarray(COLUMN.astype(np.uint16) * 257).save,
    "deep.pgm": Image.fromarray(COLUMN.astype(np.uint16) * 257).save,
    "float.tif": Image.fromarray(COLUMN / np.float32(255)).save,
    "cmyk.tif": Image.fromarray(COLUMN).convert("CMYK").save,
    "ink.png": Image.fromarray(np.dstack([0 * COLUMN] * 3 + [255 - COLUMN])).save,
    "turned.png": turned,
    "palette.png": palette,
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_kind_of_strip_gives_the_same_patterns(tmp_path, name):
    SAVERS[name](tmp_path / name)
    np.testing.assert_allclose(load_patterns(tmp_path / name).values, VALUES, atol=0.01)


def test_a_transparent_16_bit_grey_is_white(tmp_path):
    Image.fromarray(np.uint16([[0, 300], [300, 0]])).save(tmp_path / "a.png", transparency=300)
    assert load_patterns(tmp_path / "a.png").values.tolist() == [[[1, -1], [-1, 1]]]


def test_a_grid_is_one_pattern_until_it_has_a_size(tmp_path):
    Image.fromarray(np.vstack([np.hstack(GREY[:3]), np.hstack(GREY[3:])])).save(path := tmp_path / "a.png")
    assert load_patterns(path).values.shape == (1, 8, 12)
    np.testing.assert_allclose(load_patterns(path, (4, 4)).values, VALUES, atol=1e-6)
    with pytest.raises(UserError, match="do not divide"):
        load_patterns(path, (5, 5))


@pytest.mark.parametrize("suffix", [".png", ".BMP", ".tif"])
def test_a_long_strip_of_oblong_tiles_comes_back(tmp_path, suffix):
    values = np.random.default_rng(0).uniform(-1, 1, (100, 3, 5))
    save_patterns(Patterns(values, ["a"] * 100), path := tmp_path / f"a{suffix}")
    np.testing.assert_allclose(load_patterns(path, (5, 3)).values, values, atol=0.005)


def test_a_lossy_format_is_refused(tmp_path):
    with pytest.raises(UserError, match="saved as"):
        save_patterns(Patterns(VALUES, list("abcdef")), tmp_path / "a.jpg")
    assert not any(tmp_path.iterdir())


def test_a_folder(tmp_path):
    for name, grey in zip(["a1", "A2", "a10", ".hidden"], GREY, strict=False):
        Image.fromarray(grey).save(tmp_path / f"{name}.png")
    (tmp_path / "notes.txt").write_text("mine")
    patterns = load_patterns(tmp_path)
    assert patterns.names == ["a1", "A2", "a10"]
    np.testing.assert_allclose(patterns.values, VALUES[:3], atol=1e-6)
    Image.new("L", (9, 9)).save(tmp_path / "b.png")
    with pytest.raises(UserError, match=r"b\.png is 9x9, unlike a1\.png"):
        load_patterns(tmp_path)
    assert load_patterns(tmp_path, (3, 2)).values.shape == (4, 2, 3)


@pytest.mark.parametrize("keep", [0, 20, 90])
def test_a_truncated_image(tmp_path, keep):
    Image.fromarray(COLUMN).save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(UserError, match=r"a\.png: .*damaged"):
        load_patterns(path)


@pytest.mark.parametrize("name", ["china.jpg", "flower.jpg"])
def test_a_bank_finds_edges_at_every_angle_in_a_photograph(tmp_path, name):
    Image.fromarray(load_sample_image(name)).save(tmp_path / "a.bmp")
    patterns = load_patterns(tmp_path / "a.bmp")
    assert patterns.values.shape == (48, 8, 8)
    patches = cut_patches(patterns.photograph, (8, 8), chance := uniforms(0, 0, 3000, 2))
    assert np.array_equal(patches[7:8], cut_patches(patterns.photograph, (8, 8), chance[7:8]))
    bank = NeuronBank(inputs=64)
    bank.ponder(patches.reshape(-1, 64))
    ramps = np.indices((8, 8)).reshape(2, 64) - 3.5
    slopes = bank.expectations @ ramps.T / np.linalg.norm(ramps[0])
    edges = slopes[np.hypot(*slopes.T) > 0.7 * np.linalg.norm(bank.expectations, axis=1)]
    assert len(edges) >= 10
    assert len(set(np.rint(np.arctan2(*edges.T) / (np.pi / 4)) % 4)) == 4
