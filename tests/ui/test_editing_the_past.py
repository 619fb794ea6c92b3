"""An edited history must end as one that was played that way in the first place."""

import numpy as np
import pytest

from tests.studies.kinds import LESSON
from tuisniff.labkit.commands import Command
from tuisniff.labs import LABS
from tuisniff.sessions import savefile
from tuisniff.sessions.autosave import autosaves
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.missions import starting
from tuisniff.studies.missions.moves import make_move, moves


def look(number, times):
    return [{"do": "pick", "number": number}, {"do": "linger", "times": times}]


def played(*script, lab="bank"):
    session = Session(Setup.of(lab))
    for move in moves(list(script), session.lab):
        make_move(session, move)
    return session


NOISY = {"do": "tune", "noise": 10}
GO = {"do": "go", "steps": 30}
FIRST = {"do": "linger", "times": 8}


@pytest.mark.parametrize(
    ("keys", "script"),
    [
        ("up up X", [FIRST, *look(3, 8), NOISY]),
        ("up up up numbersign", [FIRST, *look(9, 1), *look(2, 8), *look(3, 8), NOISY]),
        ("< <", [FIRST, NOISY, *look(2, 8), *look(3, 8)]),
        ("up up up >", [*look(2, 8), *look(1, 8), *look(3, 8), NOISY]),
        ("up left left", [FIRST, *look(2, 8), *look(3, 6), NOISY]),
        ("right", [FIRST, *look(2, 8), *look(3, 8), {"do": "tune", "noise": 15}]),
        ("up enter 7 enter", [FIRST, *look(2, 8), *look(7, 8), NOISY]),
        ("enter 4 0 enter", [FIRST, *look(2, 8), *look(3, 8), {"do": "tune", "noise": 40}]),
        ("pageup space 3 0 enter", [GO, *look(1, 8), *look(2, 8), *look(3, 8), NOISY]),
        ("pageup n n l", [NOISY, {"do": "linger"}, FIRST, *look(2, 8), *look(3, 8), NOISY]),
    ],
    ids=["delete", "insert", "up", "down", "fewer", "nudge", "pattern", "value", "run", "several"],
)
async def test_an_edit_ends_as_that_history_would_and_is_undone(playing, keys, script):
    async with playing() as user:
        await user.press("L ] L ] L n n")
        before = user.session.sides.digest()
        await user.press("J " + keys.replace("numbersign", "# 9 enter l"))
        assert "Replayed to step" in user.screen
        assert user.session.sides.digest() == played(*script).sides.digest()

        after = user.session.sides.digest()
        edits = user.session.rewrites
        await user.press("z " * edits)
        assert (user.session.sides.digest(), user.app.tab.look.earlier_curves) == (before, None)
        await user.press("Z " * edits + "escape")
        assert (user.session.sides.digest(), "Actions" in user.screen) == (after, False)


async def test_the_old_curves_stay_as_ghosts_and_the_cursor_shows_the_lab_as_it_was(playing):
    async with playing(played(*look(1, 8), *look(2, 8), *look(3, 8))) as user:
        old = user.lab.curves["held"].copy()
        await user.press("J up")
        assert (user.lab.step, "Held 2/6" in user.screen) == (16, True)
        await user.press("X")
        assert all(words in user.screen for words in ("held 3/6 → 2/6", "before"))
        assert np.array_equal(user.app.tab.look.earlier_curves["held"], old)


async def test_an_action_goes_into_the_middle_of_a_run_and_notes_keep_their_actions(playing):
    session = played(GO, *look(3, 2))
    session.note("the top bar")
    async with playing(session) as user:
        await user.press(", , , , , J b")
        expected = played(
            {"do": "go", "steps": 27}, {"do": "brainwash"}, {"do": "go", "steps": 3}, *look(3, 2)
        )
        assert user.session.sides.digest() == expected.sides.digest()
        await user.press("up left down down down X")
        assert "a note is on this action" in user.screen
        assert list(user.session.notes) == [user.session.timeline.end]
        assert user.session.timeline.end.step == 31


async def test_a_drawing_is_changed_on_the_pad(playing):
    async with playing() as user:
        await user.press("d space enter enter escape L J up enter right space enter")
        drawing = {"do": "show", "picture": "##", "times": 2}
        assert user.session.sides.digest() == played(drawing, FIRST).sides.digest()


async def test_an_action_that_an_edit_breaks_is_named_and_can_be_deleted(playing):
    session = played({"do": "keep", "picture": "#", "name": "dot"}, FIRST, *look(26, 1))
    async with playing(session) as user:
        await user.press("J up up X")
        assert all(words in user.screen for words in ("cannot be replayed", "from 1 to 25"))
        await user.press("down X")
        assert user.session.sides.digest() == played(FIRST).sides.digest()


@pytest.mark.parametrize("lab", LABS)
async def test_every_labs_past_can_be_edited_and_the_autosave_replays(playing, lab):
    async with playing(played({"do": "go", "steps": 6}, {"do": "linger"}, lab=lab)) as user:
        await user.press("J up n left up left")
        script = {"do": "go", "steps": 5}, {"do": "tune", "noise": 0}, {"do": "linger"}
        digest = user.session.sides.digest()
        assert digest == played(*script, lab=lab).sides.digest()
    resumed = Session.resume(savefile.load(autosaves()[0]))
    resumed.recompute()
    assert (resumed.sides.digest(), resumed.drifts) == (digest, [])


async def test_a_plan_is_edited_within_its_controls_and_outlives_quitting_in_its_middle(playing, tmp_path):
    (path := tmp_path / "lesson.toml").write_text(LESSON)
    async with playing(starting.begin(path).session) as user:
        await user.press("l ] L J up b")
        assert "does not allow brainwash" in user.screen
        await user.press("L left up")
    async with playing() as user:
        await user.press("R }")
        assert "Plan: Linger on #1 ×8, #2 black ×8" in user.screen
        await user.press("enter")
        assert "Passed 5 of 5" in user.screen


async def test_a_mission_that_is_judged_live_has_no_past_to_edit(playing):
    async with playing() as user:
        await user.press("g enter enter l J")
        assert ("time runs only forward" in user.screen, user.app.tab.journal.is_open) == (True, False)


async def test_many_edits_keep_one_autosave(playing):
    session = played(*look(1, 20), *look(2, 20))
    async with playing(session) as user:
        await user.press("J up")
        for _ in range(3):
            await user.press("right")
            user.app.workspace.flush()
    assert len(autosaves()) == 1
    assert [entry.command.verb for entry in savefile.load(autosaves()[0]).log].count("linger") == 43


def test_rehearsing_changes_nothing():
    session = played(GO)
    before = session.sides.digest()
    entries = session.rehearse([Command("brainwash"), Command("linger")])
    assert [entry.takes_step for entry in entries] == [False, True]
    assert (session.sides.digest(), session.timeline.log) == (before, [])
