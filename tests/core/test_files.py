"""Files are replaced whole, and what they held is kept."""

import os
import time

import pytest

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write, overwrite
from tuisniff.stimuli.patterns import read_text, save_patterns


def write(path):
    with atomic_write(path) as file:
        file.write(b"new")


def test_where_a_file_needs_a_name_from_the_start_a_later_write_clears_what_a_kill_left(
    tmp_path, monkeypatch
):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    for name in ".0123456789ab.partial", ".mine.partial":
        (tmp_path / name).touch()
    write(tmp_path / "a")
    assert len(list(tmp_path.iterdir())) == 3  # it may be another copy's write, still under way
    tomorrow = time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    write(tmp_path / "a")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.partial", "a"]


def test_a_link_is_written_through_and_a_read_only_file_is_left_alone(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "link").symlink_to("real")
    assert overwrite(tmp_path / "link", write).read_text() == "old"
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "real").read_text()) == (True, "new")
    (tmp_path / "real").chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        overwrite(tmp_path / "link", write)


def test_saving_patterns_from_python_keeps_what_it_replaces(tmp_path):
    (tmp_path / "a.txt").write_text("precious")
    assert save_patterns(read_text(["#.", ".#"]), tmp_path / "a.txt").read_text() == "precious"
