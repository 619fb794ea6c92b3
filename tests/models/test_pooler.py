import subprocess
import sys

import numpy as np
import pytest

from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, freeze
from tuisniff.models.pooler import Column, TemporalPooler
from tuisniff.stimuli.sequences import Stream, StreamCursor, encode, scatter

RULES = ("none", "hold", "segments", "union", "forks")


def bits(text):
    return encode(text, 0)


def stream(steps, gaps=(1, 5)):
    words = Stream(gaps=gaps)
    return bits(words.text(words.play(StreamCursor(), steps)))


def taught(text, times=12, **settings):
    pooler = TemporalPooler(layers=1, **settings)
    pooler.ponder(bits(text * times))
    return pooler


def expected(pooler, text, candidates):
    pooler.respond(bits(" " + text))
    return "".join(
        s for s, share in zip(candidates, pooler.expects(bits(candidates)), strict=True) if share > 0.5
    )


def test_the_lowest_layer_predicts_by_context():
    pooler = taught("abcd xbcy ", 30)
    assert expected(pooler, "abc", "abcdxy") == "d"
    assert expected(pooler, "xbc", "abcdxy") == "y"
    assert expected(pooler, "bc", "abcdxy") == "dy"


def test_a_surprise_bursts():
    trace = taught("abcd ").rehearse(bits("abz "))
    assert trace.anomaly == pytest.approx([1, 0, 1, 0], abs=0.11)
    assert (trace.columns[:, 0] == Column.PREDICTED).sum(axis=1)[1] >= 18
    assert (trace.columns[:, 0] == Column.BURSTING).sum(axis=1)[0] == 20
    assert not trace.columns[3].any()


def test_wrong_predictions_are_unlearned_in_gaps_too():
    pooler = taught("ab ", 6)
    assert expected(pooler, "a", "b") == "b"
    pooler.ponder(bits(" a" * 20))
    assert expected(pooler, "a", "b") == ""


def test_a_sequence_starts_on_the_first_cells():
    pooler = taught("abc cba ")
    pooler.respond(bits("b"))
    now = pooler.layers[0].now
    assert now.active[now.columns].all()
    assert not now.winners[now.columns].any()


@pytest.mark.parametrize(("gaps", "ends"), [((0, 0), [False] * 7 + [True]), ((1, 5), [False] * 8)])
def test_ends_are_found_only_where_no_gap_marks_them(gaps, ends):
    pooler = TemporalPooler(layers=1)
    pooler.ponder(stream(2000, gaps))
    pooler.respond(bits(" "))
    assert [pooler.respond(symbol).any() and pooler.layers[0].at_end for symbol in bits("abcdefgh")] == ends


@pytest.mark.parametrize("rule", RULES)
def test_batching_probing_and_restoring_change_nothing(rule):
    inputs = scatter(stream(360), 0.05, 0, 0)
    whole, pieces, restored = (TemporalPooler(rule=rule, layers=3, seed=3) for _ in range(3))
    outputs = whole.ponder(inputs)
    assert outputs[300:].any() or rule == "forks"
    assert np.array_equal([pieces.ponder(row) for row in inputs[:50]], outputs[:50])
    pieces.rehearse(inputs[:20])
    pieces.expects(inputs[:3])
    assert np.array_equal(pieces.trace(inputs[50:300]).top, outputs[50:300])
    saved = freeze(pieces.state(), {})
    restored.ponder(inputs[:9])
    restored.restore(saved)
    for pooler in (pieces, restored):
        assert np.array_equal(pooler.ponder(inputs[300:]), outputs[300:])
        assert digest(pooler.state()) == digest(whole.state())


@pytest.mark.parametrize("rule", RULES)
def test_responding_moves_activity_but_no_synapse(rule):
    pooler = TemporalPooler(rule=rule)
    pooler.ponder(stream(300))
    before = freeze(pooler.state(), {})
    pooler.respond(bits(" abcdzz"))
    changed = [name for name, value in pooler.state().items() if not np.array_equal(value, before[name])]
    assert changed
    assert all(".now." in name for name in changed)


def test_predictions_match_a_scan_of_the_synapses_in_a_crowded_layer():
    """Segments are replaced, synapses cut and dropped, and the threshold moved: the chains must follow."""
    pooler = TemporalPooler(
        columns=60, cells=2, segments=2, distal_synapses=13, layers=1, distal_decrement=0.06
    )
    layer = pooler.layers[0]
    size = sum(np.asarray(value).nbytes for value in pooler.state().values())
    for step, row in enumerate(scatter(stream(600, (0, 0)), 0.1, 0, 0)):
        pooler.tune(connected=0.2 if step < 300 else 0.15)
        pooler.ponder(row)
        used = np.arange(13) < layer.wiring.distal.sizes[..., None]
        strong = layer.wiring.distal.permanences >= round(200 * pooler.settings["connected"])
        scanned = (
            (used & strong & layer.now.active.ravel()[layer.wiring.distal.sources]).sum(axis=2).max(axis=1)
        )
        assert np.array_equal(layer.now.depolarisation.ravel(), scanned)
    assert scanned.max() >= 9
    assert sum(np.asarray(value).nbytes for value in pooler.state().values()) == size


def test_predictions_match_a_scan_when_every_cell_is_on_and_the_store_is_full():
    """The chains are then many rows long, and more than the queue holds."""
    pooler = TemporalPooler(columns=20, cells=16, layers=1, distal_initial=0.2, predict_threshold=30)
    chance = np.random.default_rng(0)
    state = freeze(pooler.state(), {})
    for name, low, high in ("sources", 0, 320), ("permanences", 30, 60), ("sizes", 22, 23):
        old = state[f"layer0.distal.{name}"]
        state[f"layer0.distal.{name}"] = chance.integers(low, high, old.shape, old.dtype)
    pooler.restore(state)
    for row in chance.random((30, 300)) < 0.5:
        pooler.ponder(row)
        layer = pooler.layers[0]
        assert layer.now.active.all()
        scanned = (layer.wiring.distal.permanences >= 40).sum(axis=2).max(axis=1)
        assert np.array_equal(layer.now.depolarisation.ravel(), scanned)


RELEASED = {
    "none": "bd414a98f2149f32",
    "hold": "2ac87857a0805d5a",
    "segments": "e9361baa7b667d9b",
    "union": "9cc86d59e7354fc2",
    "forks": "2bbb301a8e122c58",
}


@pytest.mark.parametrize("rule", RULES)
def test_runs_come_out_as_they_did_when_sessions_were_saved(rule):
    size = {"columns": 400, "cells": 3, "segments": 2, "active_columns": 141 if rule == "none" else 21}
    pooler = TemporalPooler(rule=rule, layers=3, seed=5, **size)
    pooler.ponder(scatter(np.vstack([stream(300), stream(300, (0, 0))]), 0.02, 0, 0))
    assert digest(pooler.state()) == RELEASED[rule]


def test_an_activity_that_was_read_does_not_change_with_later_steps():
    pooler = TemporalPooler(columns=200)
    pooler.ponder(np.vstack([stream(200), bits(" abc")]))
    live = {name: value for name, value in pooler.state().items() if ".now." in name}
    before = digest(live)
    pooler.ponder(bits("dx"))
    assert digest(live) == before != digest({name: pooler.state()[name] for name in live})


def test_overlap_matches_the_segments_that_the_inspector_shows():
    pooler = TemporalPooler(rule="union")
    pooler.ponder(np.vstack([stream(500), bits(" mnop")]))
    lower, upper = pooler.layers
    on = np.flatnonzero(lower.now.active)
    for column in upper.now.columns:
        best = max(
            (np.isin(s.sources, on) & (s.permanences >= 0.2)).sum() for s in upper.proximal_segments(column)
        )
        assert upper.overlap(on)[column] == (best if best >= 2 else 0)


def test_brainwash_makes_it_newborn():
    pooler = TemporalPooler()
    pooler.ponder(stream(50))
    pooler.brainwash()
    assert (
        digest(pooler.state()) == digest(TemporalPooler().state()) != digest(TemporalPooler(seed=1).state())
    )


@pytest.mark.parametrize("x", [np.zeros(299), [[0] * 300, [2] * 300], [np.nan] * 300, [0.5] * 300, "a", None])
def test_a_bad_input_is_refused_and_changes_nothing(x):
    pooler = TemporalPooler(layers=1)
    before = digest(pooler.state())
    with pytest.raises(UserError):
        pooler.ponder(x)
    assert digest(pooler.state()) == before


def test_lists_of_numbers_do_as_well_as_booleans():
    top = TemporalPooler().ponder(bits("a")[0].astype(int).tolist())
    assert top.dtype == bool
    assert np.array_equal(top, TemporalPooler().ponder(bits("a"))[0])


@pytest.mark.parametrize(
    "settings",
    [{"inputs": 0}, {"rule": "x"}, {"columns": 8000, "cells": 9}, {"columns": 16}, {"field_low": 0.9}],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(UserError):
        TemporalPooler(**settings)


@pytest.mark.parametrize(
    "name", ["layer0.distal.sources", "layer0.distal.sizes", "layer0.now.winners", "layer1.candidates"]
)
def test_saved_indices_out_of_bounds_are_refused(name):
    pooler = TemporalPooler(rule="forks")
    saved = freeze(pooler.state(), {})
    pooler.ponder(stream(20))
    before = digest(pooler.state())
    with pytest.raises(UserError):
        pooler.restore(saved | {name: np.full_like(saved[name], np.iinfo(saved[name].dtype).max)})
    assert digest(pooler.state()) == before


def test_building_one_does_not_import_numba():
    code = "import sys, tuisniff.models.pooler as m; p = m.TemporalPooler(); p.restore(p.state()); "
    subprocess.run([sys.executable, "-c", code + "sys.exit('numba' in sys.modules)"], check=True)


def test_forks_changes_its_label_where_a_sequence_could_have_ended():
    pooler = TemporalPooler(rule="forks")
    pooler.ponder(bits("abcd abcdefg " * 30))
    top = pooler.rehearse(bits("abcdefg")).top.astype(int)
    assert top[1] @ top[3] == top[4] @ top[6] == 20
    assert top[3] @ top[4] <= 3


@pytest.mark.parametrize("rule", RULES)
def test_the_parameters_of_other_rules_change_nothing(rule):
    foreign = [p for p in TemporalPooler.PARAMETERS if p.rules and not {rule, "htm"} & set(p.rules)]
    usual = TemporalPooler(rule=rule, columns=200)
    changed = TemporalPooler(rule=rule, columns=200, **{p.name: p.nudge(p.default, 5) for p in foreign})
    assert np.array_equal(usual.ponder(stream(300)), changed.ponder(stream(300)))
    assert digest(usual.state()) == digest(changed.state())


def test_every_exported_name_exists():
    exec("from tuisniff.models.pooler import *", {})
