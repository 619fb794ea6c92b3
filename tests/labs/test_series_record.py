"""The paged record against one plain array."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.labs.series import record
from tuisniff.labs.series.record import Record, RecordedRows

writes = st.tuples(st.floats(0, 1) | st.just(1.0), st.integers(1, 20))


@pytest.fixture(autouse=True, scope="module")
def small_pages():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(record, "PAGE", 8)
        yield


@settings(max_examples=40, deadline=None)
@given(st.lists(writes | st.sampled_from(["snapshot", "restore"]), max_size=12))
def test_writing_never_reaches_a_snapshot_and_the_alarms_follow(moves):
    chance, kept, plain = np.random.default_rng(0), Record(2), np.empty((0, 2))
    snapshots = [({}, plain)]
    for move in [*moves, "restore"]:
        if move == "snapshot":
            snapshots.append((kept.state(), plain))
        elif move == "restore":
            state, plain = snapshots[-1]
            kept.restore(state)
        else:
            first, new = round(move[0] * len(plain)), chance.random((move[1], 2))
            kept.write(first, RecordedRows(*[new] * 5, new > 0.7, np.zeros((*new.shape, 8), np.uint8)))
            plain = np.vstack([plain[:first], new, plain[first + len(new) :]])
        assert len(kept) == len(plain)
        assert np.array_equal(kept.read(3, 50).value, plain[3:50])
        begun = np.diff((plain > 0.7).astype(int), axis=0, prepend=0) > 0
        assert kept.alarms() == [tuple(place) for place in np.argwhere(begun).tolist()]
