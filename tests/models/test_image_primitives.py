"""Each primitive on images, beside its twin in plain numpy."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from tuisniff import rms, scaled, shrink, smooth
from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.primitives.images import annulus_kernels, filter_kernels
from tuisniff.models.primitives.images.annulus import AnnulusSynapses
from tuisniff.models.primitives.rings import ring_mask

CHANCE = np.random.default_rng(0)
every_shape = pytest.mark.parametrize("shape", [(1, 1), (2, 9), (50, 47)])


def rings(image, inner, outer):
    """(row, input, column)"""
    height, width = image.shape
    padded = np.pad(image, outer)
    return np.stack(
        [padded[y : y + height, x : x + width] for y, x in np.argwhere(ring_mask(inner, outer))], 1
    )


@every_shape
def test_the_filters(shape):
    image = CHANCE.normal(size=shape)
    assert rms(image) == pytest.approx(np.sqrt(np.mean(image**2)))
    assert rms(image * 1e300) == pytest.approx(1e300 * rms(image))
    np.testing.assert_allclose(scaled(image, 1e-6), (image / 1e-6).clip(-1e6, 1e6), rtol=1e-6)
    assert not scaled(image, 0).any()
    np.testing.assert_allclose(shrink(image, 0.3, 2), 0.7 * image + 0.3 * image.mean() + 2, atol=1e-5)
    for width in 0, 1, 2.5:
        blurred = gaussian_filter(image, width, mode="constant", radius=round(3 * width))
        np.testing.assert_allclose(smooth(image, width), blurred, atol=1e-5)


@every_shape
@pytest.mark.parametrize("ring", [(1, 1), (2, 5)])
def test_the_synapses(shape, ring):
    image, lesson = CHANCE.normal(size=(2, *shape))
    inputs = rings(image, *ring)
    even = 1 / np.maximum(rings(np.ones(shape), *ring).sum(1, keepdims=True), 1)
    synapses = AnnulusSynapses(shape, *ring)
    np.testing.assert_allclose(synapses.drive(image), (even * inputs).sum(1), atol=1e-5)
    np.testing.assert_allclose(synapses.power(image, 2), 2 + (inputs**2).sum(1), rtol=1e-5)

    weights = CHANCE.normal(size=inputs.shape)
    synapses.weights = weights
    np.testing.assert_allclose(synapses.drive(image), (weights * inputs).sum(1), atol=1e-4)
    synapses.learn(image, lesson, leak=0.2)
    learned = weights + 0.2 * (even - weights) + lesson[:, None] * inputs
    np.testing.assert_allclose(synapses.weights, learned, atol=1e-5)


def test_any_kind_of_array_serves_without_another_compilation():
    lit = CHANCE.random((6, 8)) < 0.5
    synapses = AnnulusSynapses(lit.shape, 1, 2)
    for image in lit, lit.astype(int), np.asfortranarray(lit, float), frozen(lit.astype(np.float32)):
        for operation in rms, synapses.drive, synapses.read_only().drive, synapses.power:
            assert np.array_equal(operation(image), operation(lit.tolist()))
        assert np.array_equal(smooth(image, 1), smooth(lit, 1.0))
    for kernel in (
        annulus_kernels.drive,
        annulus_kernels.ring_sums,
        filter_kernels.rms,
        filter_kernels.convolve,
    ):
        assert len(kernel.signatures) == 1


def test_what_a_kernel_could_not_take_is_refused():
    image = np.ones((4, 5))
    synapses = AnnulusSynapses(image.shape, 1, 2)
    for call, words in [
        (lambda: synapses.drive(image.T), r"shape \(4, 5\)"),
        (lambda: synapses.learn(image, image[0]), "the lesson"),
        (lambda: synapses.learn(image, image, leak=image), "one number"),
        (lambda: synapses.read_only().learn(image, image), "read-only"),
        (lambda: smooth(image.ravel(), 1), "height and a width"),
        (lambda: smooth(image, -1), "from 0"),
        (lambda: rms(image * 1j), "real numbers"),
    ]:
        with pytest.raises(UserError, match=words):
            call()
    synapses.weights = synapses.weights[:2]
    with pytest.raises(UserError, match="must keep shape"):
        synapses.drive(image)
