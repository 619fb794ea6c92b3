import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, frozen
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.sessions import memory, savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START, weigh

CROSS = frozen(np.sign(np.eye(5, dtype=np.float32) - 0.5))
COMMANDS = [
    Command("linger"),
    Command("random"),
    Command("brainwash"),
    Command("pick", {"by": 1}),
    Command("show", {"picture": CROSS}),
    Command("keep", {"picture": CROSS, "name": "cross"}),
    Command("tune", {"noise": 40}),
    Command("tune", {"neurons": 9}),
    Command("tune", {"rule": "lasting"}),
    Command("compare", {"neurons": 4}),
    Command("single"),
]
moves = st.lists(st.sampled_from(COMMANDS) | st.integers(1, 70), min_size=1, max_size=12)


def bank(**changes):
    return Session(Setup.of("bank", settings=changes))


def whole(session):
    """Everything, curves included."""
    return digest(session.sides.state())


def play(session, move):
    session.mark_pause()
    try:
        session.do(move) if isinstance(move, Command) else session.advance(move)
    except UserError:
        return False
    return True


@pytest.fixture(autouse=True)
def sparse(monkeypatch):
    """Curves thin out early, so that short runs have gaps between their samples too."""
    monkeypatch.setattr(Lab, "samples_per_doubling", 2)


@pytest.fixture
def eager(monkeypatch):
    """A snapshot after every batch, whatever the machine's speed."""
    monkeypatch.setattr(memory.SnapshotBudget, "due", lambda self, seconds: True)


@settings(max_examples=40)
@given(moves, st.randoms())
def test_seeking_finds_every_moment_as_it_was(moves, random):
    session = bank()
    seen = {START: whole(session)}
    for move in moves:
        play(session, move)
        seen[session.now] = whole(session)
    for moment in random.sample(list(seen), len(seen)):
        session.seek(moment)
        assert whole(session) == seen[moment]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from(COMMANDS)), min_size=1, max_size=8))
def test_undo_and_redo_cover_every_action_even_in_the_past(actions):
    session, before, after = bank(), [], []
    session.advance(40)
    for back, command in actions:
        session.seek(session.timeline.moment_at(session.now.step - back))
        state = whole(session), session.timeline.end
        if play(session, command):
            before.append(state)
            after.append((whole(session), session.timeline.end))
    for state in reversed(before):
        session.changes.undo()
        session.pursue()
        assert (whole(session), session.timeline.end) == state
    for _, end in after:
        session.changes.redo()
        session.pursue()
        assert session.timeline.end == end
    session.seek(session.timeline.end)
    assert not after or whole(session) == after[-1][0]


@settings(max_examples=25)
@given(moves, st.integers(0, 200))
def test_any_session_survives_a_save_and_replays_exactly(tmp_path, moves, left_at):
    session = bank()
    for move in moves:
        play(session, move)
    end = whole(session)
    session.seek(session.timeline.moment_at(left_at))
    savefile.save(session.as_saved(), tmp_path / "s.sniff")
    opened = Session.resume(savefile.load(tmp_path / "s.sniff"))
    assert (opened.now, whole(opened)) == (session.now, whole(session))
    opened.recompute()
    assert (opened.drifts, whole(opened)) == ([], end)


def test_acting_in_the_past_starts_a_new_future_and_undo_brings_the_old_one_back():
    session = bank()
    session.advance(100)
    old = whole(session)
    session.seek(session.timeline.moment_at(30))
    session.do(Command("brainwash"))
    assert session.timeline.end.step == 30
    session.changes.undo()
    session.pursue()
    assert (session.now.step, session.timeline.end.step) == (30, 100)
    session.advance(70)
    assert whole(session) == old


def test_undo_while_running_takes_back_the_action_and_what_followed():
    session = bank()
    session.advance(100)
    before = whole(session)
    session.do(Command("brainwash"))
    session.advance(5)
    assert "Brainwashed" in session.changes.undo()
    session.pursue()
    assert whole(session) == before


def test_a_session_that_is_dropped_is_freed_at_once():
    session = bank()
    session.advance(5)
    session.note("Why?")
    session.changes.undo()
    held = weakref.ref(session)
    del session
    assert held() is None


def test_a_refused_command_keeps_the_future():
    session = bank()
    session.advance(50)
    session.seek(session.timeline.moment_at(10))
    with pytest.raises(UserError):
        session.do(Command("tune", {"noise": -1}))
    assert session.timeline.end.step == 50


def test_a_cancelled_seek_returns_to_where_it_left():
    session = bank()
    session.advance(500)
    before = whole(session)
    session.timeline.snapshots.clear()
    session.aim(session.timeline.moment_at(400))
    assert session.goal is not None
    session.playhead.cancel_seek()
    assert (session.goal, whole(session)) == (None, before)


def test_a_long_run_grows_neither_the_log_nor_the_history(eager):
    session = bank()
    for _ in range(600):
        session.advance(100)
    steps = np.array([snapshot.moment.step for snapshot in session.timeline.snapshots])
    assert not session.timeline.log
    assert len(steps) <= memory.MOST_SNAPSHOTS
    assert np.diff(steps)[-5:].max() < np.diff(steps)[:5].min()


def test_history_keeps_to_its_budget_and_shares_what_did_not_change(eager):
    session = bank(neurons=2000)
    session.limit_memory(2**21)
    session.advance(3)
    session.do(Command("pick", {"by": 1}))
    earlier, later = session.timeline.snapshots[-2:]
    assert earlier.state["A.learner.dendrites"] is later.state["A.learner.dendrites"]
    third = session.sides.digest()
    for step in range(40):
        session.advance(5)
        if step % 7 == 6:
            session.seek(session.timeline.moment_at(session.now.step - 12))
            session.do(Command("linger"))
        abandoned = [snapshot for future in session.changes.snapshots() for snapshot in future]
        live = set(map(id, session.sides.state().values()))
        assert weigh(session.timeline.snapshots + abandoned, live) <= 2**21
    session.seek(session.timeline.moment_at(3))
    assert session.sides.digest() == third


def test_jumps_stop_where_the_user_changed_something():
    session = bank()
    session.advance(950)
    session.do(Command("brainwash"))
    session.advance(50)
    assert [session.timeline.landmark(step, -1) for step in (1000, 950)] == [950, 850]
    assert session.timeline.marks(21) == [(19, True)]
