"""Pictures of more than 8 bits, and the scale that a set of them shares."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from tuisniff.core.errors import UserError
from tuisniff.stimuli.depth import BrightnessScale
from tuisniff.stimuli.images import read_brightness
from tuisniff.stimuli.patterns import load_patterns
from tuisniff.stimuli.recordings import load_recordings, load_suspect

RAMP = np.linspace(0, 1, 64).reshape(8, 8)
SET = np.array([RAMP, RAMP.T / 20, 0.5 + RAMP[::-1] / 4])  # the second alone would pass for fewer bits


def write_tiff(path, pixels, photometric=1, deflate=False):
    """Write a TIFF by hand, since Pillow does not write most of the kinds that are tested."""
    height, width, channels = np.atleast_3d(pixels).shape
    data = zlib.compress(pixels.tobytes()) if deflate else pixels.tobytes()
    tags = {
        256: width,
        257: height,
        258: 8 * pixels.itemsize,  # bits per sample
        259: 8 if deflate else 1,  # compression
        262: photometric,
        273: 8,  # where the data starts
        277: channels,
        278: height,  # rows per strip
        279: len(data),
        339: {"u": 1, "i": 2, "f": 3}[pixels.dtype.kind],  # sample format
    }
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    directory = struct.pack("<H", len(tags)) + entries + bytes(4)
    path.write_bytes(b"II*\0" + struct.pack("<I", 8 + len(data)) + data + directory)
    return path


def write_set(folder, pictures, **how):
    folder.mkdir(exist_ok=True)
    for number, pixels in enumerate(pictures):
        write_tiff(folder / f"{number}.tif", pixels, **how)
    return folder


KINDS = {
    **{f"{bits} bits": (np.uint16(SET * (2**bits - 1) + 0.5), {}) for bits in (10, 12, 14, 16)},
    "32 bits": (np.uint32(SET * (2**32 - 1)), {}),
    "signed": (np.int16(SET * 4000 - 1000), {}),
    "floats": (np.float32(SET), {}),
    "floats to 255": (np.float32(SET * 255), {}),
    "negative floats": (np.float32(SET * 14 - 27), {}),
    "tiny floats": (np.float32(SET * 1e-9), {}),
    "64-bit floats": (SET, {}),
    "deflated 64-bit floats": (SET, {"deflate": True}),
    "white is zero": (np.uint16((1 - SET) * 4095 + 0.5), {"photometric": 0}),
    "white is zero in floats": (np.float32(1 - SET), {"photometric": 0}),
    "12-bit colour": (np.uint16(SET * 4095)[..., None].repeat(3, -1), {"photometric": 2}),
    "deflated colour": (np.uint16(SET * 1023)[..., None].repeat(3, -1), {"photometric": 2, "deflate": True}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_one_scale_serves_a_set_and_its_suspects(tmp_path, kind):
    pictures, how = KINDS[kind]
    write_set(tmp_path, pictures, **how)
    np.testing.assert_allclose(load_patterns(tmp_path).values, 1 - 2 * SET, atol=0.005)
    np.testing.assert_allclose(read_brightness(tmp_path / "0.tif"), RAMP, atol=0.005)
    for colour in False, True:
        saved = load_recordings(tmp_path, colour).state()
        images = saved["images"]
        scale = BrightnessScale.from_state(saved, 1)
        np.testing.assert_allclose(images.mean(-1) if colour else images, SET, atol=0.005)
        assert np.array_equal(load_suspect(tmp_path / "1.tif", images.shape[1:], 0, scale), images[1])


def test_a_glint_changes_no_other_pixel(tmp_path):
    pictures = np.float32(np.kron(0.2 + 0.6 * SET, np.ones((5, 5))))
    pictures[0, 0, 0] = 40
    good = load_recordings(write_set(tmp_path / "good", pictures))
    np.testing.assert_allclose(good.images, pictures)
    for peak in 0.999, 1.001, 300:
        pictures[1, 0, 0] = peak
        np.testing.assert_allclose(
            load_suspect(write_tiff(tmp_path / "a.tif", pictures[1]), (40, 40), 0, good.scale), pictures[1]
        )


@pytest.mark.parametrize("dimming", [1, 16])
def test_a_deep_suspect_is_matched_to_8_bit_files(tmp_path, dimming):
    good = load_recordings(write_set(tmp_path / "good", np.uint8(SET * 255 / dimming)))
    suspect = write_tiff(tmp_path / "a.tif", np.uint16(RAMP * 4095))
    np.testing.assert_allclose(load_suspect(suspect, (8, 8), 0, good.scale), RAMP / dimming, atol=0.005)


def test_depths_mix_in_one_folder(tmp_path):
    write_set(tmp_path, [np.uint8(RAMP * 255), np.uint16(RAMP * 4095), np.float32(RAMP)])
    Image.fromarray(np.uint16(RAMP * 4095)).save(tmp_path / "3.png")
    np.testing.assert_allclose(load_patterns(tmp_path).values, [1 - 2 * RAMP] * 4, atol=0.01)


def test_a_tiff_of_an_unknown_kind_is_named_and_not_called_damaged(tmp_path):
    write_tiff(tmp_path / "a.tif", np.zeros((4, 4, 3), np.float32), photometric=2)
    with pytest.raises(UserError, match=r"kind of TIFF \(32-bit floats, 3 to a pixel\) cannot be read"):
        load_patterns(tmp_path / "a.tif")
