"""Two copies of the program change one of the user's files at once."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest

from tuisniff.core import files
from tuisniff.core.errors import UserError
from tuisniff.labkit.sources.pattern_set import add_to_own
from tuisniff.sessions import trash
from tuisniff.ui.preferences import read_preferences, remember


@contextmanager
def interrupted_by(other_copy, owner=os, name="fsync"):
    """At the first call of that function, the other copy gets a moment in which to do all that it can."""
    real = getattr(owner, name)
    jobs = []

    def interrupt(*arguments):
        patch.undo()
        jobs.append(pool.submit(other_copy))
        wait(jobs, 0.1)
        return real(*arguments)

    with ThreadPoolExecutor() as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, interrupt)
        yield
    jobs[0].result()


def test_both_drawings_are_kept():
    with interrupted_by(lambda: add_to_own("mine.txt", "theirs")):
        path = add_to_own("mine.txt", "ours")
    assert path.read_text().split() == ["ours", "theirs"]


def test_a_drawing_outlasts_the_undoing_of_an_export_over_its_file():
    def export(path):
        with files.atomic_write(path) as file:
            file.write(b"exported")

    path = add_to_own("mine.txt", "first")
    change = trash.alter(path, "Overwrite", export)
    with interrupted_by(lambda: add_to_own("mine.txt", "theirs"), trash, "overwrite"):
        change.revert()
    assert path.read_text().split() == ["first", "theirs"]


def test_both_preferences_are_kept():
    with interrupted_by(lambda: remember("glyphs", "ascii")):
        remember("theme", "light")
    preferences = read_preferences()
    assert (preferences.theme, preferences.glyphs) == ("light", "ascii")


def test_a_lock_that_is_never_released_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LOCK_TIMEOUT", 0)
    path = tmp_path / "a"
    with files.locked(path), pytest.raises(UserError, match="another copy"), files.locked(path):
        pass
