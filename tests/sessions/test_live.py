import numpy as np
import pytest

from tuisniff.core.errors import UserError
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sources.series import pack
from tuisniff.labkit.view import Look
from tuisniff.sessions import autosave, live, savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.series.shop import shop

SERIES = shop(0)
VALUES = np.column_stack([SERIES.values, SERIES.values[::-1]])


def watching(rows):
    data = pack(VALUES[:rows].copy(), SERIES.times[:rows], ["up", "down"], "test") | {"live": True}
    return live.LiveSession(Setup("series", 0, {"noise": 5}, data))


def arrive(session, end):
    session.extend(VALUES[session.rows : end], SERIES.times[session.rows : end])


def test_it_waits_at_the_last_row():
    session = watching(10)
    assert (session.advance(100), session.advance(100), session.waiting) == (10, 0, True)
    with pytest.raises(UserError, match="repeating a value uses up rows that have not come yet"):
        session.do(Command("linger"))
    assert "not come yet" in session.sides.board.view(Look()).answer(session.lab.source.pad)
    arrive(session, 15)
    assert session.advance(100) == 5


def test_how_rows_arrive_changes_nothing_and_a_save_replays(tmp_path):
    whole, dripped = watching(900), watching(1)
    for end in 2, 70, 71, 600, 900:
        arrive(dripped, end)
        for session in whole, dripped:
            session.advance(end - 1 - session.now.step)
            session.do(Command("inject", {"incident": "spike"}))
            session.as_saved()
    assert whole.sides.digest() == dripped.sides.digest()
    savefile.save(dripped.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert (opened.drifts, opened.sides.digest()) == ([], whole.sides.digest())
    assert {column for _, column in opened.lab.alarms()} == {0, 1}


def test_rewinding_and_undoing_lose_no_row():
    session = watching(100)
    session.advance(100)
    session.do(Command("brainwash"))
    arrive(session, 200)
    session.advance(100)
    session.seek(session.timeline.moment_at(50))
    session.do(Command("inject", {"incident": "drift"}))
    arrive(session, 300)
    session.changes.undo()
    session.pursue()
    while session.advance(1000):
        pass
    assert np.array_equal(session.lab.source.values, VALUES[:300])
    assert (session.now.step, len(session.timeline.log)) == (300, 1)


def test_past_its_limit_it_keeps_what_fits_and_says_so(monkeypatch):
    monkeypatch.setattr(live, "MAX_ROWS", 50)
    session = watching(10)
    with pytest.raises(UserError, match="50 rows"):
        arrive(session, 80)
    assert session.advance(100) == 50


def test_an_autosave_of_a_long_series_writes_little_for_each_new_row(home):
    values = np.random.default_rng(0).normal(size=(150_020, 1))
    times = np.arange(len(values)).astype("datetime64[m]").astype("datetime64[ms]")
    data = pack(values[:150_000].copy(), times[:150_000], ["load"], "test") | {"live": True}
    session = live.LiveSession(Setup("series", 0, {}, data))
    session.playhead.memory.paused = True  # where snapshots fall depends on the clock
    session.advance(150_000)
    saver = autosave.Autosave(session)
    saver.rescue()

    def files():
        return {(file, file.stat().st_ino, file.stat().st_size) for file in home.rglob("*.npy")}

    written = 0
    for row in range(150_000, 150_020):
        before = files()
        session.extend(values[row : row + 1], times[row : row + 1])
        session.advance(1)
        saver.flush()
        written += saver.path.stat().st_size + sum(size for _, _, size in files() - before)
    assert written / 20 < values.nbytes / 5
    assert Session.resume(savefile.load(saver.path)).sides.digest() == session.sides.digest()
