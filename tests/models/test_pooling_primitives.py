"""Each operation of a pooling layer, beside a twin in numpy."""

import numba
import numpy as np
import pytest

from tuisniff import PoolingRule, TemporalPooler
from tuisniff.core.state import freeze, unnest
from tuisniff.models.primitives.pooling.kernels.ends import sum_like_numpy
from tuisniff.stimuli.sequences import encode

SIZES = {"columns": 90, "cells": 3, "upper_cells": 4, "active_columns": 15, "segments": 2, "label_votes": 255}
INPUTS = 270
CONNECTED = 40
CHANCE = np.random.default_rng(0)
ACTIVE = CHANCE.random(INPUTS) < 0.4
STABLE = ACTIVE & (CHANCE.random(INPUTS) < 0.7)
COLUMNS = CHANCE.random(90) < 0.3
LAST = CHANCE.random((4, 90)) < 0.2


class Bench:
    """An upper layer with random synapses, whose cells `LAST` have just fired."""

    def __init__(self):
        bench = self

        class Calling(PoolingRule):
            NEEDS = ("field", "proximal", "distal", "votes")

            def respond(self, below, before, rng):
                return self.layer.response(bench.responding(self.layer), 0, 0, 0)

            def learn(self, below, before, now, rng):
                bench.learning(self.layer)

        self.pooler = TemporalPooler(rule=Calling, **SIZES)
        chance = np.random.default_rng(1)
        state = freeze(self.pooler.state(), {})
        for kind, sources in ("distal", 360), ("proximal", INPUTS):
            shape = state[f"layer1.{kind}.sources"].shape
            distinct = chance.random((*shape[:2], sources)).argsort()[..., : shape[2]]
            state[f"layer1.{kind}.sources"] = distinct.astype(np.uint16)
            state[f"layer1.{kind}.permanences"] = chance.integers(30, 90, shape, np.uint8)
            state[f"layer1.{kind}.sizes"] = np.full(shape[:2], shape[2], np.uint8)
        self.pooler.restore(state)
        self.pooler.tune(predict_threshold=6, match_threshold=4, new_synapses=6)
        self.step(lambda layer: LAST)

    def step(self, responding, learning=lambda layer: None):
        self.old = unnest("layer1", freeze(self.pooler.state(), {}))
        self.responding = responding
        self.learning = learning
        self.pooler.ponder(encode("a", 0))
        self.new = unnest("layer1", self.pooler.state())

    def ask(self, question):
        answers = []

        def responding(layer):
            answers.append(question(layer))
            return LAST

        self.step(responding)
        return answers[0]

    def field_sources(self):
        """(runs, columns). A source past the end of the input stands for no synapse."""
        field = self.pooler.layers[1].wiring.field
        return np.arange(len(field.picks))[:, None] * field.spacing + field.picks

    def born(self, bits):
        return (np.pad(bits, (0, 4))[self.field_sources()] & (self.old["field"] >= CONNECTED)).sum(axis=0)

    def counts(self, kind, bits):
        """(owners, segments): the connected synapses from `bits`."""
        return (bits[self.old[f"{kind}.sources"]] & (self.old[f"{kind}.permanences"] >= CONNECTED)).sum(
            axis=2
        )


@pytest.fixture
def bench():
    return Bench()


def adapted(permanences, active, stable, stable_gain):
    change = np.where(stable, stable_gain, np.where(active, 8, -2))
    return (permanences.astype(int) + change).clip(0, 200)


@pytest.mark.parametrize("dtype", [bool, float, np.int32])
def test_overlap(bench, dtype):
    found = bench.ask(lambda layer: layer.overlap(np.repeat(ACTIVE.astype(dtype), 2)[::2]))
    best = np.maximum(bench.born(ACTIVE), bench.counts("proximal", ACTIVE).max(axis=1))
    assert np.array_equal(found, best * (best >= 2))


@pytest.mark.parametrize("scale", [1, 1e-9, 1e30])
@pytest.mark.parametrize("count", [0, 7, 5000])
def test_inhibit(bench, scale, count):
    excitation = (np.random.default_rng(2).permutation(90) - 30) * scale
    found = bench.ask(lambda layer: layer.inhibit(excitation, count))
    assert np.array_equal(found, (excitation > 0) & ((-excitation).argsort().argsort() < count))


def test_fire(bench):
    keep = np.arange(90) % 2 == 0
    free, kept = bench.ask(lambda layer: (layer.fire(COLUMNS), layer.fire(COLUMNS, keep=keep)))
    depolarisation = bench.counts("distal", LAST.T.ravel()).max(axis=1).reshape(90, 4).T
    predicted = depolarisation >= 6
    bursting = COLUMNS & ~predicted.any(axis=0)
    assert bursting.any()
    assert np.array_equal(free.bursting, bursting)
    assert np.array_equal(free.active, COLUMNS & predicted | bursting)
    assert np.array_equal((free.winners & free.active).sum(axis=0), COLUMNS)

    staying = keep & COLUMNS & LAST.any(axis=0)
    last_winners = np.arange(4)[:, None] == LAST.argmax(axis=0)
    assert np.array_equal(kept.active, np.where(staying, last_winners, free.active))
    assert np.array_equal(kept.bursting, bursting & ~staying)


def test_a_charged_cell_fires_alone(bench):
    charge = np.zeros((4, 90))
    charge[2] = 100
    cells = bench.ask(lambda layer: layer.fire(COLUMNS, charge))
    assert np.array_equal(cells.active, (charge > 0) & COLUMNS)


def test_adapt_field(bench):
    bench.step(lambda layer: LAST, lambda layer: layer.adapt_field(COLUMNS, ACTIVE, STABLE))
    sources = bench.field_sources()
    moved = adapted(bench.old["field"], np.pad(ACTIVE, (0, 4))[sources], np.pad(STABLE, (0, 4))[sources], 30)
    assert np.array_equal(
        bench.new["field"], np.where(COLUMNS & (sources < INPUTS), moved, bench.old["field"])
    )


def test_learn_proximal(bench):
    bench.step(lambda layer: LAST, lambda layer: layer.learn_proximal(COLUMNS, ACTIVE, STABLE))
    grown = bench.counts("proximal", ACTIVE)
    at_birth = COLUMNS & (bench.born(ACTIVE) >= np.maximum(grown.max(axis=1), 6))
    assert np.array_equal((bench.new["field"] != bench.old["field"]).any(axis=0), at_birth)

    sources = bench.old["proximal.sources"]
    learning = (COLUMNS & ~at_birth)[:, None] & (np.arange(2) == grown.argmax(axis=1)[:, None])
    moved = adapted(bench.old["proximal.permanences"], ACTIVE[sources], STABLE[sources], 30)
    assert learning.any()
    expected = np.where(learning[..., None], moved, bench.old["proximal.permanences"])
    assert np.array_equal(bench.new["proximal.permanences"], expected)


def test_learn_distal(bench):
    last = LAST.T.ravel()
    bench.step(lambda layer: LAST)
    counts = bench.counts("distal", last)
    learners = (counts.max(axis=1) >= 6) & (np.arange(360) % 2 == 0)
    cells = learners.reshape(90, 4).T
    bench.step(lambda layer: cells, lambda layer: layer.learn_distal(cells))

    old = bench.old["distal.permanences"].astype(int)
    heard = last[bench.old["distal.sources"]]
    best = learners[:, None] & (np.arange(2) == counts.argmax(axis=1)[:, None])
    wrong = ~learners[:, None] & (counts >= 6)
    assert best.any()
    assert wrong.any()
    expected = (
        old + best[..., None] * np.where(heard, 10, -2) - (wrong[..., None] & heard & (old >= CONNECTED))
    )
    assert np.array_equal(bench.new["distal.permanences"], expected)


def test_vote_and_support(bench):
    votes = np.zeros((INPUTS, 90), int)
    for bits, label in (ACTIVE, COLUMNS), (STABLE, LAST[0]), (ACTIVE, LAST[1]):
        bench.step(lambda layer: LAST, lambda layer, b=bits, c=label: layer.vote(b, c, 0.5, 0.8))
        votes[bits] = np.where(label, votes + 0.5 * (200 - votes), 0.8 * votes)[bits]
    assert bench.ask(lambda layer: layer.support(STABLE)) == pytest.approx(votes[STABLE].sum(axis=0) / 200)


def test_doubt_is_summed_to_the_bit_as_numpy_sums_it():
    compiled = numba.njit(lambda values, cells: sum_like_numpy(values, cells))  # Python cannot call it
    rng = np.random.default_rng(0)
    values = rng.random(1000, np.float32)
    for count in range(249):  # a layer has at most 200 winners
        cells = rng.integers(1000, size=count, dtype=np.uint16)
        assert compiled(values, cells) == values[cells].sum()
