"""A student's code, stars and written answer are never lost."""

import shutil

import pytest
from textual import events

from tests.studies.kinds import KINDS, MENDED
from tuisniff.models.custom import receipts
from tuisniff.sessions import savefile
from tuisniff.studies.missions import progress, starting
from tuisniff.studies.missions.format import read_mission

WIN = "g enter enter L l l"


def course_of(folder, kind):
    folder.mkdir(parents=True)
    (folder / "1-task.toml").write_text(KINDS[kind])
    return folder


def stars(course):
    (listed,) = progress.catalogue(course)
    return listed.best.stars if listed.best else 0


def win(course):
    assert progress.record(starting.solve(course / "1-task.toml", trust=True))


def handed_in(folder):
    return [
        savefile.load(path).play["answer"] for path in sorted(folder.glob("*.sniff"), key=lambda p: p.stem)
    ]


async def paste(user, text):
    await user.app.on_event(events.Paste(text))
    await user.settle()


async def test_restarting_keeps_the_students_code_unless_asked_and_z_brings_it_back(playing, tmp_path):
    async with playing() as user:
        user.app.course = course_of(tmp_path / "week1", "rule")
        await user.press("g enter Y enter")
        file = user.app.tab.script.path
        file.write_text(MENDED)
        await user.perform("reload")

        await user.press("g r enter enter")
        assert file.read_text() == user.lab.script.text == MENDED

        await user.press("g r 2 enter")
        assert file.read_text() == user.lab.script.text == user.session.referee.mission.starter
        await user.press("z")
        assert file.read_text() == MENDED
        await user.until(lambda: user.lab.script.text == MENDED)


def test_missions_of_one_name_in_two_folders_have_their_own_stars_and_files(tmp_path):
    first = course_of(tmp_path / "week1", "rule")
    second = course_of(tmp_path / "week2", "rule")
    win(first)
    assert [stars(first), stars(second)] == [3, 0]

    files = []
    receipts.note_run(read_mission(first / "1-task.toml").starter, None)
    for course in second, first, second:
        attempt = starting.begin(course / "1-task.toml")
        attempt.lay_out()
        files.append(attempt.script.path)
    assert files[0] == files[2] != files[1]
    assert all(file.exists() for file in files)


@pytest.mark.parametrize("owners_are_noted", [True, False], ids=["now", "from an earlier release"])
def test_stars_stay_with_their_mission_when_its_folder_moves(tmp_path, home, owners_are_noted):
    first = course_of(tmp_path / "week1", "play")
    second = course_of(tmp_path / "week2", "play")
    win(second)
    if not owners_are_noted:
        (home / "scores" / "own-1-task.owner").unlink()
    assert [stars(first), stars(second)] == [0, 3]
    assert stars(shutil.move(second, tmp_path / "moved")) == 3


async def test_a_win_and_half_an_answer_outlast_the_program_and_the_question_is_asked_again(
    playing, tmp_path
):
    course = course_of(tmp_path / "week1", "play")
    async with playing() as user:
        user.app.course = course
        await user.press(WIN)
        assert stars(course) > 0
        assert handed_in(tmp_path) == [""]
        await user.press("enter i t space q")
    assert handed_in(tmp_path) == ["it q"]

    async with playing() as user:
        await user.press("R")
        await user.until(lambda: "You have won" in user.screen)
        await user.press("enter")
        await user.type("uiets")
        assert "Hand in" in user.screen
    assert handed_in(tmp_path) == ["it quiets"]


async def test_a_pasted_answer_is_kept_whole_and_as_text(playing, tmp_path):
    async with playing() as user:
        user.app.course = course_of(tmp_path / "week1", "play")
        await user.press(f"{WIN} enter")
        await paste(user, "One [b]paragraph.\r\rAnother\x1b[2J.\r\n" + "word " * 400)
        await user.press("alt+enter")
        await user.type("end")
    assert handed_in(tmp_path) == ["One [b]paragraph.\n\nAnother [2J.\n" + "word " * 400 + "\nend"]


async def test_a_paste_into_a_note_keeps_every_line_or_says_that_it_is_too_long(playing):
    async with playing() as user:
        await user.press("B")
        await paste(user, "one\r\rtwo\tthree\n")
        await user.press("enter")
        assert user.session.notes[user.session.now].text == "one two three"
        await user.press("B")
        await paste(user, "x" * 300)
        await user.press("enter")
        assert "That is 313 characters; shorten it to 220" in user.screen
