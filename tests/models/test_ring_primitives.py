"""Each primitive on rings, beside its twin in plain numpy."""

import numpy as np
import pytest

from tuisniff import around
from tuisniff.core.errors import UserError
from tuisniff.models.primitives.rings import RingSynapses, kernels, ring_mask
from tuisniff.models.primitives.rings.routes import Routes

SHAPES = [(35, 3, 5), (32, 1, 1), (32, 1, 8)]


def neighbours(sheet, inner, outer):
    """What lies in the ring round each node, (size, size, pixels of the ring)."""
    offsets = np.argwhere(ring_mask(inner, outer)) - int(outer)
    return np.stack([np.roll(sheet, -offset, (0, 1)) for offset in offsets], -1)


def sparse(size):
    chance = np.random.default_rng(size)
    sheet = chance.normal(size=(size, size)) * (chance.random((size, size)) < 0.1)
    sheet[-1, -1] = 1
    return sheet


def random_synapses(size, inner, outer):
    synapses = RingSynapses(size, inner, outer)
    weights = np.random.default_rng(0).normal(size=synapses.incoming().shape)
    synapses.set_incoming(weights)
    return synapses, weights


@pytest.mark.parametrize(("size", "inner", "outer"), [(35, 7, 13), (32, 0, 0), (9, 1.5, 2.9), (8, 19, 20)])
def test_around_sums_a_ring_even_one_that_laps_the_sheet(size, inner, outer):
    sheet = sparse(size)
    np.testing.assert_allclose(
        around(sheet, inner, outer), neighbours(sheet, inner, outer).sum(-1), atol=1e-4
    )
    assert np.array_equal(around(sheet > 0, inner, outer), neighbours(sheet > 0, inner, outer).sum(-1))
    assert around(np.abs(sheet), inner, outer).min() >= 0


@pytest.mark.parametrize(("size", "inner", "outer"), SHAPES)
def test_synapses_are_summed_and_taught(size, inner, outer):
    synapses, weights = random_synapses(size, inner, outer)
    x = sparse(size)
    heard = neighbours(x, inner, outer)
    np.testing.assert_allclose(synapses.drive(x), (weights * heard).sum(-1), atol=1e-4)
    lesson = np.random.default_rng(1).normal(size=(size, size))
    synapses.learn(x, lesson, decay=0.1, rest=0.3)
    weights += (lesson[..., None] + 0.1 * (0.3 - weights)) * heard
    np.testing.assert_allclose(synapses.incoming(), weights, atol=1e-5)


@pytest.mark.parametrize(("size", "inner", "outer"), SHAPES)
def test_a_survey_gives_the_drive_for_each_view_and_a_projection_that_for_each_axis(size, inner, outer):
    synapses, weights = random_synapses(size, inner, outer)
    groups = np.random.default_rng(0).random((3, 20, weights.shape[-1])) < 0.3
    routes = Routes.through(groups)
    drives = synapses.survey(routes, range(size - 3, size))
    means = np.einsum("gv,vrc->rcg", routes.shares, drives)
    np.testing.assert_allclose(means, weights[-3:] @ groups.mean(axis=1).T, atol=1e-4)
    axes = groups[0, :2].astype(np.float32)
    np.testing.assert_allclose(synapses.project(axes), np.moveaxis(weights @ axes.T, -1, 0), atol=1e-4)


def test_no_kind_of_array_needs_another_compilation():
    synapses, _ = random_synapses(32, 3, 5)
    frozen = np.broadcast_to(np.float32(1), (32, 32))
    for sheet in np.eye(32), np.eye(32, dtype=bool), np.eye(32, dtype=np.float32).T, frozen.tolist(), frozen:
        synapses.learn(sheet, around(sheet, 1, 2), 0, np.float32(1))
        synapses.read_only().drive(sheet)
    assert [len(each.signatures) for each in (kernels.drive, kernels.learn, kernels.sum_rings)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        (lambda s, x: s.drive(x[1:]), "shape"),
        (lambda s, x: s.learn(x, x.ravel()), "shape"),
        (lambda s, x: s.learn(x, x, decay=x), "single number"),
        (lambda s, x: s.learn(x, x + np.nan), "NaN"),
        (lambda s, x: s.read_only().learn(x, x), "read-only"),
        (lambda s, x: setattr(s, "size", 99), "cannot be changed"),
        (lambda s, x: around(x[1:], 1, 2), "square"),
        (lambda s, x: around(x * 1j, 1, 2), "real numbers"),
        (lambda s, x: around(x + np.inf, 1, 2), "infinity"),
        (lambda s, x: around(x, 3, 2), "inner <= outer"),
        (lambda s, x: around(x, x, 2), "single number"),
    ],
)
def test_misuse_is_refused(misuse, complaint):
    with pytest.raises(UserError, match=complaint):
        misuse(RingSynapses(32, 3, 5), np.ones((32, 32)))
