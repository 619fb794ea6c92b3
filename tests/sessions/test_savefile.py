import errno
import io
import json
import os
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError, explain
from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.sessions import autosave, memory, migrations, savefile, slots, trash
from tuisniff.sessions.savefile import pieces
from tuisniff.sessions.savefile.pieces import arrays_folder
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.undo import Change


@pytest.fixture
def session():
    session = Session(Setup.of("bank"))
    session.advance(60)
    session.do(Command("tune", {"noise": 25}))
    session.advance(40)
    return session


@pytest.fixture
def saved(session, tmp_path):
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    return tmp_path / "a.sniff"


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path.with_stem("b"), "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path.with_stem("b")


def test_standard_tools_read_a_save(session, saved):
    with zipfile.ZipFile(saved) as archive:
        about, contents = (json.loads(archive.read(name)) for name in ("about.json", "session.json"))
    assert (about["version"], about["lab"], about["step"]) == (savefile.VERSION, "bank", 100)
    assert [(entry["step"], entry["verb"]) for entry in contents["log"]] == [(60, "tune")]
    reference = contents["snapshots"][-1]["state"]["A.learner.dendrites"]["npy"]
    assert np.array_equal(np.load(saved)[f"arrays/{reference}"].T, session.lab.learner.expectations)


def test_a_save_holds_its_data(tmp_path):
    (tmp_path / "mine.txt").write_text("one\n#.\n..\n\ntwo\n.#\n##\n")
    session = Session(Setup.of("bank", path=tmp_path / "mine.txt"))
    session.advance(30)
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    (tmp_path / "mine.txt").unlink()
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert (opened.lab.source.patterns.names, opened.sides.digest()) == (
        ["one", "two"],
        session.sides.digest(),
    )


def test_a_save_goes_through_each_later_migration_in_turn_as_it_is_read(saved, monkeypatch):
    def renaming(letter):
        return lambda saved: replace(saved, name=saved.name + letter)

    done = [renaming("x")] * len(migrations.MIGRATIONS)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*done, renaming("a"), renaming("b")])
    assert savefile.load(saved).name == "ab"


def test_opening_never_recomputes(saved, monkeypatch):
    monkeypatch.delattr(Sides, "advance")
    assert Session.resume(savefile.load(saved)).now.step == 100


def test_ten_busy_minutes_save_to_under_a_megabyte(session, tmp_path, monkeypatch):
    noise, lab = np.random.default_rng(0), session.lab  # quicker than real measures, and harder to compress
    monkeypatch.setattr(lab, "measures", lambda: {name: noise.random() for name in lab.MEASURES})
    session.playhead.memory.paused = True
    for second in range(600):
        session.do(Command("linger") if second % 5 else Command("tune", {"noise": second % 60}))
        session.advance(20)
        session.playhead.take_snapshot()
    assert len(session.timeline.snapshots) == memory.MOST_SNAPSHOTS
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert (tmp_path / "a.sniff").stat().st_size < 10**6


def test_a_replay_that_drifts_rejoins_the_saved_state(session, saved):
    recording = savefile.load(saved)
    last, name = recording.snapshots[-1], "A.learner.dendrites"
    nudged = replace(last, state=last.state | {name: frozen(last.state[name] * np.float32(0.999))})
    opened = Session.resume(replace(recording, snapshots=(nudged,)))
    truth = opened.sides.digest()
    opened.recompute()
    assert opened.drifts == [100]
    assert opened.sides.digest() == truth != session.sides.digest()


def test_bad_files_get_a_refusal_that_names_the_cause(saved, tmp_path, monkeypatch):
    def refusal(path):
        with pytest.raises(UserError) as error:
            Session.resume(savefile.load(path))
        return str(error.value)

    (tmp_path / "cut.sniff").write_bytes(saved.read_bytes()[:-200])
    assert "truncated" in refusal(tmp_path / "cut.sniff")
    np.savez(tmp_path / "foreign.npz", a=1)
    assert "not a tuisniff session" in refusal(tmp_path / "foreign.npz")
    assert "not a file" in refusal(tmp_path)
    newer = rewritten(saved, "about.json", lambda _: b'{"format": "tuisniff", "version": 99}')
    assert "newer tuisniff" in refusal(newer)
    assert "does not fit" in refusal(
        rewritten(saved, "session.json", lambda s: s.replace(b'neurons":26', b'neurons":99'))
    )
    assert "out of order" in refusal(
        rewritten(saved, "session.json", lambda s: s.replace(b'"step":60', b'"step":600'))
    )
    pickled = io.BytesIO()
    np.save(pickled, np.array([[print]], object))
    assert "damaged" in refusal(rewritten(saved, "thumbnail.npy", lambda _: pickled.getvalue()))
    shifted = rewritten(saved, "thumbnail.npy", lambda npy: npy[:130] + b"\n" + npy[130:])
    assert "longer than its header" in refusal(shifted)
    monkeypatch.setattr(savefile.archive, "MAX_BYTES", saved.stat().st_size + 1)
    assert "too large" in refusal(saved)


@pytest.mark.parametrize("kind", [complex, "M8[s]", "U2"])
def test_an_array_of_anything_but_real_numbers_is_refused(saved, kind):
    recording, name = savefile.load(saved), "A.notes.curves.values"
    last = recording.snapshots[-1]
    odd = replace(last, state=last.state | {name: np.zeros(last.state[name].shape, kind)})
    savefile.save(replace(recording, snapshots=(odd,)), saved)
    with pytest.raises(UserError, match="other than real numbers"):
        savefile.load(saved)


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_file_opens_whole_or_is_refused(session, saved, data):
    content = bytearray(saved.read_bytes())
    content[int(data.draw(st.floats(0, 0.9999)) * len(content))] ^= data.draw(st.integers(1, 255))
    saved.with_stem("b").write_bytes(content)
    try:
        opened = Session.resume(savefile.load(saved.with_stem("b")))
    except (UserError, OSError):
        return
    assert opened.sides.digest() == session.sides.digest()


def test_a_kill_during_a_save_leaves_the_old_file(saved):
    before = saved.read_bytes()
    code = """
import os, sys, pathlib, numpy
from tuisniff.sessions import savefile
path = pathlib.Path(sys.argv[1])
recording = savefile.load(path)
numpy.save = lambda *a, **k: os.kill(os.getpid(), 9)
savefile.save(recording, path)
"""
    assert subprocess.run([sys.executable, "-c", code, saved], check=False).returncode == -9
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(("call", "number"), [("os.fsync", errno.ENOSPC), ("os.open", errno.EROFS)])
def test_a_full_disk_or_read_only_folder_leaves_the_old_file(session, saved, monkeypatch, call, number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    before = saved.read_bytes()
    session.advance(5)
    with monkeypatch.context() as patch:
        patch.setattr(call, fail)
        with pytest.raises(OSError, match=os.strerror(number)) as error:
            savefile.save(session.as_saved(), saved)
    assert explain(error.value) == f"{os.strerror(number)}: {saved}"
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_overwriting_renaming_and_deleting_a_slot_can_be_undone(session):
    slot = slots.slot(3)

    def save(path):
        savefile.save(session.as_saved(), path)

    assert trash.alter(slot, "", save) is None
    first = slot.read_bytes()
    session.advance(1)
    for change in save, lambda path: savefile.rename(path, "new"), Path.unlink:
        session.changes.push(trash.alter(slot, "", change))
    session.changes.undo()
    about, _ = savefile.describe(slot)
    assert (about.name, about.step, savefile.load(slot).now.step) == ("new", 101, 101)
    session.changes.undo()
    session.changes.undo()
    assert slot.read_bytes() == first
    session.changes.redo()
    assert savefile.load(slot).now.step == 101


@given(st.text(min_size=1).filter(lambda text: not slots.is_path(text)))
def test_any_name_stays_a_file_among_the_saves(home, name):
    path = slots.path_for(name)
    assert (path.parent, path.suffix) == (home / "saves", ".sniff")
    assert len(path.name.encode()) < 255


def test_an_autosave_writes_large_unchanged_data_once(tmp_path):
    np.save(tmp_path / "big.npy", np.random.default_rng(0).random((2000, 8, 8)))
    session = Session(Setup.of("bank", path=tmp_path / "big.npy"))
    saver, written = autosave.Autosave(session), []
    assert saver.pending() is None
    for _ in range(2):
        session.advance(10)
        saver.write(*saver.pending())
        files = arrays_folder(saver.path).iterdir()
        written.append({file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files})
    assert written[0] == written[1]
    assert saver.pending() is None
    assert saver.path.stat().st_size < 50_000
    assert Session.resume(savefile.load(saver.path)).sides.digest() == session.sides.digest()


def test_an_autosave_whose_large_array_is_changed_or_gone_is_refused(session, monkeypatch):
    monkeypatch.setattr(pieces, "SMALLEST", 2000)
    path = autosave.Autosave(session).rescue()
    array = min(arrays_folder(path).iterdir())
    array.write_bytes(array.read_bytes()[:-4] + b"\1\0\0\0")
    with pytest.raises(UserError, match=r"damaged: an array in .*arrays has changed"):
        savefile.load(path)
    array.unlink()
    with pytest.raises(UserError, match=r"needs its folder .*arrays beside it"):
        savefile.load(path)


def test_only_autosaves_both_old_and_far_down_the_list_are_tidied(session):
    savers = [autosave.Autosave(session) for _ in range(24)]
    session.advance(1)
    for days, saver in enumerate(savers, 9):
        saver.write(*saver.pending())
        os.utime(saver.path, (time.time() - (days - 0.5) * 86400,) * 2)
    autosave.tidy()
    assert autosave.autosaves() == [saver.path for saver in savers[:22]]


def test_a_future_that_is_given_up_keeps_its_autosave(session):
    saver = autosave.Autosave(session)
    session.advance(5000)
    saver.write(*saver.pending())
    session.do(Command("linger"))
    saver.write(*saver.pending())
    session.seek(session.timeline.moment_at(0))
    session.do(Command("pick", {"by": 1}))
    saver.write(*saver.pending())
    assert sorted(savefile.load(path).end.step for path in autosave.autosaves()) == [0, 5101]


def test_a_drawing_in_progress_is_autosaved():
    session = Session(Setup.of("bank"))
    saver = autosave.Autosave(session)
    session.sketch.press(1, 2)
    saver.write(*saver.pending())
    assert np.argwhere(Session.resume(savefile.load(saver.path)).sketch.values > 0).tolist() == [[1, 2]]


def test_a_drawing_is_autosaved_whatever_the_shape_of_the_grid_is_now():
    session = Session(Setup.of("bank"))
    saver = autosave.Autosave(session)
    session.sketch.press(1, 2)
    session.do(Command("tune", {"width": 6}))
    session.sketch.press(0, 5)
    saver.flush()
    opened = Session.resume(savefile.load(saver.path))
    assert np.argwhere(opened.sketch.values > 0).tolist() == [[0, 5]]
    opened.do(Command("tune", {"width": 5}))
    assert np.argwhere(opened.sketch.values > 0).tolist() == [[1, 2]]


def test_renaming_closes_a_save_before_it_replaces_it(saved, monkeypatch):
    def replace_unless_open(source, target):
        assert str(target) not in [file.path for file in psutil.Process().open_files()]
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    savefile.rename(saved, "new")
    assert savefile.describe(saved)[0].name == "new"


@pytest.mark.parametrize("typed", ["C:\\runs\\a", "c:/a.sniff", ".\\a", "\\\\server\\share\\a", "~/a"])
def test_a_path_of_any_system_is_not_taken_for_a_name(typed):
    assert slots.is_path(typed)
    assert not slots.is_path("c: the third try")


def test_undo_leaves_alone_a_file_that_someone_else_has_written_since(session, saved):
    session.changes.push(trash.alter(saved, "", lambda path: savefile.save(session.as_saved(), path)))
    saved.write_text("newer work")
    with pytest.raises(UserError, match="changed since"):
        session.changes.undo()
    assert saved.read_text() == "newer work"
    assert session.changes.undo() == "Set noise 25%"


def test_different_names_never_share_a_file_and_a_renamed_save_goes_by_its_new_name(session):
    for name in "a?b", "a!b", "slot-1", "old":
        session.name = name
        trash.alter(slots.path_for(name), "", lambda path: savefile.save(session.as_saved(), path))
    savefile.rename(slots.find("old"), "precious")
    assert sorted(slots.named().values()) == ["a!b", "a?b", "precious", "slot-1"]
    assert slots.path_for("old") != slots.path_for("precious") == slots.find("precious")


def test_a_session_that_only_undo_can_reach_is_saved_whole_however_little_room_it_has(tmp_path):
    """Its snapshots are then among those that the budget drops first, even one that was just taken."""
    session = Session(Setup.of("bank"))
    session.advance(5)
    session.changes.push(Change("Open another", None, session.timeline.snapshots))
    session.limit_memory(0)
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert Session.resume(savefile.load(tmp_path / "a.sniff")).sides.digest() == session.sides.digest()
