"""A state is checked once, where it is opened: what gets past that must play without a fault."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.sessions.small import SMALL
from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.labs import LABS
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

PYTHON_WORDING = re.compile(r"NoneType|ndarray|operand|object|index \S+ is out|dtype")


def damages(value):
    yield None
    if isinstance(value, np.ndarray):
        yield frozen(value.ravel()[1:])
        whole = np.iinfo(value.dtype) if value.dtype.kind in "iu" else None
        for filling in (whole.min, whole.max) if whole else (np.nan, -1e4) if value.dtype.kind == "f" else ():
            yield frozen(np.full_like(value, filling))
    else:
        yield from {str: ["", "\x1b[2J"], int: [-7, 2**62], float: [-7.0, 1e300]}.get(type(value), [])


def play(session):
    board = session.sides.board
    tool = board.view(Look()).inspector(board.view(Look()).default_unit())
    board.paint(Canvas(80, 20), Look(), tool)
    board.view(Look()).sentence(False)
    session.do(Command("linger"))
    session.advance(1)
    assert np.isfinite(list(session.sides.measures().values())).all()
    session.as_saved()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", LABS)
def test_a_state_with_any_one_value_damaged_plays_or_is_refused_in_plain_words(name):
    session = Session(Setup.of(name, settings=SMALL.get(name)))
    session.advance(12)
    saved, faults, refused = session.as_saved(), [], 0
    snapshot = saved.snapshots[-1]
    for key, value in snapshot.state.items():
        for damage in () if ".settings." in key else damages(value):
            damaged = replace(snapshot, state=snapshot.state | {key: damage}, saved=True)
            try:
                play(Session.resume(replace(saved, snapshots=(damaged,))))
            except Mistake:  # the shapes of a user's own arrays are theirs to choose
                refused += 1
            except UserError as error:
                refused += 1
                faults += [(key, str(error))] if PYTHON_WORDING.search(str(error)) else []
            except Exception as error:
                faults.append((key, str(np.ravel(damage)[:1]), repr(error)))
    assert faults == []
    assert refused > 30


def test_a_damaged_snapshot_is_refused_even_if_the_save_opens_at_another():
    session = Session(Setup.of("bank"))
    session.advance(5)
    early = session.as_saved().snapshots[-1]
    session.advance(5)
    saved, name = session.as_saved(), "A.learner.dendrites"
    damaged = replace(early, state=early.state | {name: frozen(early.state[name] * np.nan)}, saved=True)
    with pytest.raises(UserError, match="dendrites"):
        Session.resume(replace(saved, snapshots=(damaged, saved.snapshots[-1])))


@pytest.mark.parametrize("name", ["A.stimuli.clean", "A.learner.mean"])
def test_a_picture_that_would_overflow_is_refused(name):
    last = (saved := Session(Setup.of("anomaly")).as_saved()).snapshots[-1]
    vast = last.state | {name: frozen(np.full_like(last.state[name], 3e38))}
    with pytest.raises(UserError, match=r"impossible value|out of range"):
        Session.resume(replace(saved, snapshots=(replace(last, state=vast, saved=True),)))


@pytest.mark.filterwarnings("error")
def test_a_photograph_that_would_overflow_is_refused_without_a_warning():
    saved = Session(Setup.of("bank")).as_saved()
    data = saved.setup.data | {"photograph": frozen(np.full((40, 40), 3e38, np.float32))}
    with pytest.raises(UserError, match="impossible value"):
        Session.resume(replace(saved, setup=replace(saved.setup, data=data)))
