"""A wide `lasting` bank rules neurons out by bounds. That must never show in a result."""

import numpy as np
import pytest

from tuisniff.core.state import digest, freeze
from tuisniff.models.bank import NeuronBank, twins
from tuisniff.models.bank.twins.wide_bounds import allocate_copies, fill_bounds

EAGER = {"tolerance": 0, "youth_tolerance": 0, "youth_noise": 0}  # the least surprise recruits a neuron
ROWS = 200


def clusters(chance, inputs):
    centres = chance.uniform(-0.8, 0.8, (12, inputs))
    return chance.choice(centres, ROWS) + chance.uniform(-0.2, 0.2, (ROWS, inputs))


WORLDS = {
    "clusters": clusters,
    "noise": lambda chance, inputs: chance.uniform(-1, 1, (ROWS, inputs)),
    "ties": lambda chance, inputs: chance.choice(np.eye(inputs)[:40], ROWS) * 2 - 1,
    "opposites": lambda chance, inputs: np.ones(inputs) * chance.choice([-1, 1], (ROWS, 1)),
    "finer than 16 bits": lambda chance, inputs: 0.5 + clusters(chance, inputs) / 1000,
    "level but for rounding": lambda chance, inputs: chance.permuted(
        np.tile(chance.uniform(-1, 1, inputs), (ROWS, 1)) * chance.integers(2, size=(ROWS, 1)), axis=1
    ),
    "underflowing": lambda chance, inputs: clusters(chance, inputs) * 1e-22,
}


def story(stream, neurons, **settings):
    """All that a bank says of a stream that comes in uneven batches, and its state at the end."""
    bank = NeuronBank(stream.shape[1], neurons, "lasting", **settings)
    said = []
    for batch in np.split(stream, [1, 3, 40, 48, 55, 120]):
        said += [*bank.ponder(batch), *bank.respond(stream), bank.respond(batch[0]), *bank.shouts(stream[-1])]
        bank.restore(freeze(bank.state(), {}))
    return said, digest(bank.state())


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("settings", [{}, EAGER, EAGER | {"care": True}], ids=["usual", "eager", "care"])
def test_bounds_change_no_bit(monkeypatch, world, settings):
    for inputs, neurons in (256, 1), (259, 5), (784, 30):
        stream = WORLDS[world](np.random.default_rng(0), inputs)
        assert inputs in twins.WIDE
        bounded = story(stream, neurons, **settings)
        with monkeypatch.context() as patch:
            patch.setattr(twins, "WIDE", ())
            assert bounded == story(stream, neurons, **settings)


@pytest.mark.parametrize("world", WORLDS)
def test_bounds_hold_and_are_close(world):
    batch = np.float32(WORLDS[world](np.random.default_rng(1), 300))
    expectations = batch[::7].copy()
    copies = allocate_copies(29, 300)
    moved = np.int32([4])
    evidence, least, most = np.ones((3, 29), np.float32)
    for t, x in enumerate(batch):
        expectations[moved] = -batch[t - 1]
        fill_bounds(copies, batch, t, expectations, evidence, moved, least, most)
        exact = ((expectations.astype(float) - x) ** 2).sum(axis=1)
        assert ((least <= exact + 1e-30) & (exact <= most)).all()
        assert (np.sqrt(most) - np.sqrt(least) < 0.02).all()
