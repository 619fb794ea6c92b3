"""Memories, their primitives against plain numpy, and any of them under any rule."""

import pickle

import numpy as np
import pytest

from tuisniff import Memory, Mistake, TemporalPooler, UserError, hindsight, lengthen
from tuisniff.core.state import digest, freeze
from tuisniff.labkit.sources.text import codes_for
from tuisniff.models.custom.files import Script, built_in
from tuisniff.models.custom.kinds import MEMORY, POOLING
from tuisniff.models.pooler.reader import Reader
from tuisniff.models.primitives.pooling.symbols import SymbolSynapses
from tuisniff.stimuli.sequences import Stream, StreamCursor, encode, scatter

SMALL = {"columns": 300, "cells": 4}


def words(steps, gaps=(1, 3)):
    stream = Stream(gaps=gaps)
    return encode(stream.text(stream.play(StreamCursor(), steps)), 0)


def test_a_contexts_cell_depends_on_its_own_symbols_alone():
    def after(symbols):
        contexts = np.zeros(5, int)
        for symbol in symbols:
            contexts = lengthen(contexts, symbol, 2**18)
        return contexts

    assert (after([9, 1, 2, 3]) == after([7, 7, 1, 2, 3])).tolist() == [True, True, True, True, False]
    assert after([1, 1, 1, 1])[0] == 0
    assert len(set(after([1, 1, 1, 1]))) == 5


def test_hindsight_is_the_backward_pass_of_a_markov_chain():
    rng = np.random.default_rng(0)
    belief, *endings = np.pad(rng.dirichlet(np.ones(5), 4), ((0, 0), (1, 0)))
    expected = belief
    for ending in endings:
        came_from = np.eye(6, k=-1)  # a word of k symbols had k - 1 before
        came_from[1] = ending  # unless it had just begun
        began = expected[1]
        expected = expected @ came_from
    went_on, ended = hindsight(belief, endings)
    assert ended == pytest.approx(began * endings[-1])
    assert (went_on + ended)[1:] == pytest.approx(expected[1:])
    assert went_on[0] == pytest.approx(began)


def test_synapses_with_room_for_every_symbol_act_as_a_dense_matrix():
    rng = np.random.default_rng(0)
    synapses = SymbolSynapses(cells=6, synapses=4, symbols=4)
    synapses.learning = True
    dense = np.zeros((6, 4))
    for _ in range(30):
        cells = rng.permutation(6)[:3]
        symbol = rng.integers(4)
        rates = rng.random(3)
        changes = rng.normal(size=4)
        synapses.adjust(cells, rates, changes)
        synapses.grow(cells, symbol, rates)
        dense[cells] += np.outer(rates, changes) * (dense[cells] != 0)
        dense[cells, symbol] += rates * (dense[cells, symbol] == 0)
        assert synapses.votes(cells, rates) == pytest.approx(rates @ dense[cells], abs=1e-4)


def test_a_full_cell_gives_up_its_weakest_synapse_and_bad_arguments_are_refused():
    synapses = SymbolSynapses(cells=1, synapses=2, symbols=4)
    with pytest.raises(UserError, match="only if learning"):
        synapses.grow([0], 1, 1)
    synapses.learning = True
    for symbol, weight in (1, -3), (2, 1), (3, 2):
        synapses.grow([0], symbol, weight)
    for bad in ([1], 1, 1), ([-1], 1, 1), ([0.5], 1, 1), ([0], 4, 1), ([0], 0, np.nan), ([0], 0, [1, 2]):
        with pytest.raises(UserError):
            synapses.grow(*bad)
    assert synapses.votes([0]).tolist() == [0, -3, 0, 2]


@pytest.mark.parametrize("gaps", [(1, 3), (0, 0)])
def test_the_htms_compiled_twin_does_what_its_file_does(gaps):
    bits = scatter(words(700, gaps), 0.03, 0, 0)
    from_file = Script("mine", built_in("htm").text, trusted=True).load()
    twin = TemporalPooler(rule="forks")
    plain = TemporalPooler(rule="forks", memory=from_file)
    for one, other in zip(twin.trace(bits), plain.trace(bits), strict=True):
        assert np.array_equal(one, other)
    assert digest(twin.state()) == digest({name: plain.state()[name] for name in twin.state()})
    assert twin.state()["layer0.endings" if any(gaps) else "layer0.doubt"].max() > 0.5


@pytest.mark.parametrize("memory", MEMORY.built_in)
def test_each_memory_learns_a_context_and_drives_every_rule(memory):
    ambiguous = np.tile([1, 3, 4, 0, 2, 3, 5, 0], 40)  # what follows 3 depends on what came before
    assert Reader(codes_for(6, 0), memory=memory, layers=1).read(ambiguous).guessed[-40:].all()
    bits = words(150)
    for rule in POOLING.built_in:
        trace = TemporalPooler(rule=rule, memory=memory, **SMALL).trace(bits)
        assert np.array_equal(trace.columns[:, 0].any(axis=1), bits.any(axis=1))
        assert trace.top[-50:].any() or (memory, rule) == ("htm", "forks")  # which needs longer


@pytest.mark.parametrize("memory", MEMORY.built_in)
def test_a_memory_is_restored_and_pickled_whole_and_a_rehearsal_changes_nothing(memory):
    bits = words(90)
    pooler = TemporalPooler(rule="lexicon", memory=memory, feedback=True, **SMALL)
    pooler.ponder(bits[:60])
    saved = freeze(pooler.state(), {})
    pooler.rehearse(encode("xyz! abc", 0))
    assert digest(pooler.state()) == digest(saved)
    restored = TemporalPooler(rule="lexicon", memory=memory, feedback=True, **SMALL)
    restored.restore(saved)
    restored.check()
    copies = [restored, pickle.loads(pickle.dumps(pooler)), pooler]
    for each in copies:
        each.ponder(bits[60:])
    assert len({digest(each.state()) for each in copies}) == 1


def test_feedback_tells_the_memory_how_long_the_layer_above_has_held():
    heard = []

    class Listener(built_in("contexts").load()):
        def step(self, symbol, learning, rng):
            heard.append(self.held)
            return super().step(symbol, learning, rng)

    symbols = np.random.default_rng(0).integers(1, 6, 60)
    cuts = Reader(codes_for(6, 0), memory=Listener, feedback=True).read(symbols).cuts
    since_cut = [step - np.flatnonzero(cuts[:step])[-1] for step in range(1, 60)]
    assert heard == [0, *since_cut]
    assert max(heard) > 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda memory: np.ones(3), "two things"),
        (lambda memory: ([1], np.ones(2)), "must be 3 numbers"),
        (lambda memory: ([1], [1, -1, 1]), "negative"),
        (lambda memory: ([0.5], np.ones(3)), "whole numbers"),
        (lambda memory: memory.weights.fill(1), "only if learning"),
    ],
)
def test_a_memorys_mistake_is_named(answer, cause):
    class Faulty(Memory):
        def reset(self, rng):
            self.weights = np.zeros(3)

        def step(self, symbol, learning, rng):
            return answer(self)

    with pytest.raises(Mistake, match=cause):
        Reader(codes_for(3, 0), memory=Faulty).rehearse([1, 2])
