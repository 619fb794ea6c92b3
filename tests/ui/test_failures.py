import errno
import io
import os
import zipfile
from unittest.mock import Mock

import numpy as np
import pytest

from tuisniff.cli import main
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.autosave import Autosave


@pytest.fixture
def full_home(monkeypatch):
    monkeypatch.setattr(Autosave, "write", Mock(side_effect=OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))))


async def test_quitting_while_autosave_fails_offers_to_save_elsewhere(playing, full_home, tmp_path):
    async with playing() as user:
        await user.press("L q")
        assert all(words in user.screen for words in ("not saved", "No space left", "Save it elsewhere"))
        await user.press("escape l q 1")
        await user.type("nowhere/a")
        assert "No such file" in user.screen
        user.app.ending.leave = Mock()
        await user.press("1 enter")
        assert user.app.ending.leave.called
        assert user.app.workspace.close() == []
    assert savefile.load(tmp_path / "bank-9.sniff").now.step == 9


async def test_work_that_was_just_saved_does_not_hold_up_quitting(playing, full_home):
    async with playing() as user:
        user.app.ending.leave = Mock()
        await user.press("L s 1 q")
        assert user.app.ending.leave.called


def structured_array(_):
    file = io.BytesIO()
    np.save(file, np.zeros((2, 2), "f4,f4"))
    return file.getvalue()


@pytest.mark.parametrize(
    ("member", "damage"),
    [
        ("thumbnail.npy", structured_array),
        ("about.json", lambda old: old.replace(b'"saved": "20', b'"saved": "00')),
    ],
)
async def test_a_damaged_save_is_listed_as_such_and_kept(playing, home, tmp_path, member, damage):
    main(["run", "bank", "--steps", "3", "--save", "a.sniff"])
    paths = slots.slot(2), home / "autosaves" / "a.sniff"
    for path in paths:
        path.parent.mkdir(parents=True)
        with zipfile.ZipFile(tmp_path / "a.sniff") as old, zipfile.ZipFile(path, "w") as new:
            for name in old.namelist():
                new.writestr(name, damage(old.read(name)) if name == member else old.read(name))
    async with playing() as user:
        await user.press("s")
        assert "2 damaged" in user.screen
        await user.press("escape R")
        assert "the session is damaged" in user.screen
    assert all(path.exists() for path in paths)
