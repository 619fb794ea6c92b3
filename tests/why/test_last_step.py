"""The step that is taken apart is the one that was really taken, in every lab."""

import textwrap
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.internals import do, start
from tests.labs.test_every_lab import script
from tests.why.asking import Answer
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, frozen
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.snapshots import state_of
from tuisniff.labkit.view import Look
from tuisniff.labs import LABS
from tuisniff.sessions.last_step import LastStep
from tuisniff.sessions.session import Session

MOVES = [
    None,
    Command("linger"),
    Command("random"),
    Command("brainwash"),
    Command("pick", {"by": 1}),
    Command("tune", {"noise": 30}),
    Command("tune", {"neurons": 5}),
]


def whole(lab):
    return digest(state_of(lab))


@settings(max_examples=15, deadline=None)
@given(st.lists(st.sampled_from(MOVES), max_size=10), st.integers(1, 10))
def test_the_copies_are_the_lab_on_either_side_of_the_step(moves, back_to):
    session, around = start("bank"), {}
    for move in [*moves, None, Command("brainwash")]:
        step, before = session.now.step, whole(session.lab)
        session.do(move) if move else session.advance(1)
        if session.now.step > step:
            around[session.now.step] = before, whole(session.lab)
    session.seek(session.timeline.moment_at(back_to))
    untouched = whole(session.lab), session.revision, session.now, list(session.timeline.snapshots)
    step = LastStep(session).take()
    assert (whole(step.before), whole(step.after)) == around[session.now.step]
    assert (whole(session.lab), session.revision, session.now, session.timeline.snapshots) == untouched


def test_a_side_is_followed_back_through_the_start_and_end_of_a_comparison():
    session = start("bank", rule="classic")
    session.advance(3)
    do(session, "compare", rule="lasting")
    assert LastStep(session, 1).take().after.settings["rule"] == "classic"
    session.advance(1)
    assert [LastStep(session, side).take().after.settings["rule"] for side in (0, 1)] == [
        "classic",
        "lasting",
    ]
    session.do(Command("single", side=1))
    assert LastStep(session).take().after.settings["rule"] == "lasting"


def test_a_save_that_does_not_replay_is_not_explained_with_other_numbers():
    session = start("bank")
    session.advance(5)
    saved = session.as_saved()
    last = replace(saved.snapshots[-1], saved=True)
    assert whole(LastStep(Session.resume(replace(saved, snapshots=(last,)))).take().after) == whole(
        session.lab
    )
    other = replace(
        last, state=last.state | {"A.learner.dendrites": frozen(-last.state["A.learner.dendrites"])}
    )
    with pytest.raises(UserError, match="does not replay"):
        LastStep(Session.resume(replace(saved, snapshots=(other,)))).take()


@pytest.mark.parametrize("name", LABS)
def test_every_lab_explains_every_kind_of_step_in_words_that_fit(name):
    session = start(name)
    for command in script(session.lab):
        step = session.now.step
        session.do(command)
        if session.now.step == step:
            continue
        answer = Answer(session)
        assert 3 <= len(set(answer.titles)) == len(answer.titles) <= 9
        for title in answer.titles:
            lines = textwrap.wrap(answer.words(title), 76)
            assert len(lines) <= 4
            assert " nan" not in answer.words(title)
            assert lines[-1] in "".join(answer.seen(title, (78, 20)).lines)
    for title in answer.titles:
        for size in (0, 0), (9, 7), (48, 10), (158, 44):
            answer.seen(title, size)


def test_a_lab_with_no_stages_shows_what_changed_and_the_measures(monkeypatch):
    monkeypatch.setitem(LABS, "bank", replace(LABS["bank"], why=""))
    session = start("bank", rule="classic")
    before = session.lab.learner.expectations.copy()
    session.advance(1)
    answer, moved = Answer(session), session.lab.learner.expectations - before
    assert answer.titles == ["Input", "Change", "Measures"]
    rows = [line.split() for title in answer.titles[1:] for line in answer.seen(title).pane("").lines]
    assert ["dendrites", str(np.count_nonzero(moved)), "650", f"{np.abs(moved).max():.3g}"] in rows
    assert ["recruited", "0", "1"] in rows


@pytest.mark.parametrize("name", [name for name in LABS if name != "model"])
def test_help_has_words_for_every_pane(name):
    session = start(name)
    view, names = session.entry.view_class, set()
    for size, number in product([(80, 20), (200, 50)], range(len(view.VIEWS))):
        placed = session.sides.board.paint(Canvas(*size), Look(number))
        names |= {pane.name for pane, _ in placed if not pane.help}
    assert names <= view.PANES.keys()
