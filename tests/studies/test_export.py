import csv

import numpy as np
import pytest
from PIL import Image

from tuisniff import load_patterns
from tuisniff.core.errors import UserError
from tuisniff.drawing.colours import GOLD, channels
from tuisniff.labkit.commands import Command
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.export import export


@pytest.fixture
def session():
    session = Session(Setup.of("bank"))
    session.advance(12)
    return session


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_a_picture_frames_the_winner(session, tmp_path):
    export(session, tmp_path / "a.PNG")
    pixels = np.asarray(Image.open(tmp_path / "a.PNG"))
    assert (pixels[:, pixels.shape[1] // 3 :] == channels(GOLD)).all(axis=2).sum() > 1000


def test_a_film_has_a_frame_for_each_step_of_a_short_session(session, tmp_path):
    export(session, tmp_path / "a.gif")
    assert Image.open(tmp_path / "a.gif").n_frames == 13


def test_the_table_runs_from_the_start_to_now(session, tmp_path):
    session.advance(989)
    export(session, tmp_path / "a.csv")
    table = rows(tmp_path / "a.csv")
    assert [(row["step"], row["held"]) for row in (table[0], table[-1])] == [("0", "0"), ("1001", "6")]


def test_both_sides_of_a_comparison_are_exported(session, tmp_path):
    session.do(Command("compare", {"neurons": 3}))
    session.advance(200)
    export(session, tmp_path / "a.csv")
    export(session, tmp_path / "a.npz")
    last = rows(tmp_path / "a.csv")[-1]
    arrays = np.load(tmp_path / "a.npz")
    assert int(last["held"]) > int(last["b_held"])
    assert np.array_equal(arrays["expectations"], session.lab.learner.expectations)
    assert arrays["b_confidence"].shape == (3,)


def test_text_in_a_table_is_never_a_formula(session, tmp_path, monkeypatch):
    monkeypatch.setattr(session.lab, "table", lambda: {"row": [1, 2], "=name": ["=1+1", -0.5]})
    export(session, tmp_path / "a.csv")
    assert [row["'=name"] for row in rows(tmp_path / "a.csv")] == ["'=1+1", "-0.5"]


@pytest.mark.parametrize("name", ["set.txt", "set.bmp", "set.patterns.png"])
def test_the_pattern_set_can_be_edited_elsewhere(session, tmp_path, name):
    export(session, tmp_path / name)
    assert np.array_equal(load_patterns(tmp_path / name).values, session.lab.source.patterns.values)


def test_an_unknown_extension_lists_the_known_ones(session, tmp_path):
    with pytest.raises(UserError, match=r"\.png, \.gif, \.csv, \.npz"):
        export(session, tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())
