"""Who a student is, in the folders that platforms and people make."""

import re
from pathlib import Path

import msgspec
import pytest

from tests.studies.kinds import PLAY
from tuisniff.studies.course.students import identify
from tuisniff.studies.course.syllabus import Task
from tuisniff.studies.course.work import Work
from tuisniff.studies.missions.format import Mission

MISSION = msgspec.toml.decode(PLAY, type=Mission)
TASKS = {"1": Task(Path("course/1-a.toml"), MISSION), "2": Task(Path("course/2-b.toml"), MISSION)}


def students_in(layout):
    """A file is `PATH|LOGIN|AUTHOR`, of which old files have only the path. `2-b` in it is its mission."""
    works = []
    for file in layout:
        path, login, author = f"{file}||".split("|")[:3]
        task = TASKS["2" if "2-b" in path else "1"]
        works.append(Work(path, Path(path), task, checksum=path, login=login, author=author))
    return identify(works, list(TASKS.values()))


def files(text):
    return re.split(r",\s+", text.strip())


CLEAR = {
    "flat": ("1-a-ann.sniff, 2-b-ann.sniff, 1-a-bob.sniff", {"ann": 2, "bob": 1}),
    "second try": ("1-a-ann-2.sniff|ann, 2-b-ann.sniff|ann", {"ann": 2}),
    "numbered logins": ("1-a-s.sniff|s, 1-a-s-2.sniff|s-2", {"s": 1, "s-2": 1}),
    "browser": ("1-a-ann.sniff|ann, 1-a-ann (1).sniff|ann, 1-a-ann-final.sniff|ann", {"ann": 3}),
    "folders": ("ann/1-a-root.sniff, ann/1-a-root-2.sniff, bob.zip/x/1-a-root.sniff", {"ann": 2, "bob": 1}),
    "one student": ("ann/1-a-root.sniff, ann/2-b-root.sniff", {"ann": 2}),
    "wrapped": ("cs 101/ann/1-a-user.sniff, cs 101/bob/2-b-user.sniff", {"ann": 1, "bob": 1}),
    "weeks": ("week 1/1-a-ann.sniff, week2/2-b-ann.sniff, week2/2-b-bob.sniff", {"ann": 2, "bob": 1}),
    "odd weeks": ("mon/1-a-ann.sniff, mon/1-a-bob.sniff, tue/2-b-ann.sniff", {"ann": 2, "bob": 1}),
    "weeks of folders": (
        "mon/ann/1-a-pi.sniff, mon/bob/1-a-pi.sniff, tue/ann/2-b-pi.sniff, tue/cy/2-b-pi.sniff",
        {"ann": 2, "bob": 1, "cy": 1},
    ),
    "folders of weeks": (
        "ann/lab1/1-a-pi.sniff, ann/lab2/2-b-pi.sniff, bob/1-a-pi.sniff",
        {"ann": 2, "bob": 1},
    ),
    "zips by week": (
        "ann-hw1.zip/1-a-pi.sniff, ann_hw2.zip/2-b-pi.sniff, 1-a-bob.zip/x",
        {"ann": 2, "bob": 1},
    ),
    "accents": ("Zoe\u0308/1-a-pi.sniff, Zo\u00eb.zip/2-b-pi.sniff", {"Zoë": 2}),
    "moodle": (
        """a.zip/Ann Lee_11_assignsubmission_file/x.sniff, b.zip/Ann Lee_57_assignsubmission_file_/2-b.sniff,
        a.zip/李明_12_assignsubmission_file_1-a-user.sniff""",
        {"Ann Lee": 2, "李明": 1},
    ),
    "canvas": (
        "leeann_123_456_1-a-pi-1.sniff, leeann_LATE_123_999_2-b-pi.sniff, raybob_124_457_1-a-pi.sniff",
        {"leeann": 2, "raybob": 1},
    ),
    "blackboard": ("Lab 1_alee_attempt_2027-01-05-10-00-00_1-a-pi.sniff", {"alee": 1}),
    "brightspace": ("123-456 - Ann Lee-Ray - Jan 5 2027 1000 AM/1-a-pi.sniff", {"Ann Lee-Ray": 1}),
}
DOUBTFUL = {
    "common login": ("1-a-user.sniff, 1-a-user (1).sniff", {"user": 2}),
    "common login, tagged": (
        "all/1-a-user.sniff|user|aa, all/1-a-user (1).sniff|user|bb, all/2-b-user.sniff|user|bb",
        {"user #aa": 1, "user #bb": 2},
    ),
    "one login, two computers": ("1-a-al.sniff|al|aa, 2-b-al.sniff|al|bb", {"al": 2}),
    "old copies": ("1-a-al.sniff, 1-a-al (1).sniff", {"al": 2}),
    "old second try": ("1-a-ann.sniff, 1-a-ann-2.sniff", {"ann": 2}),
    "renamed": ("1-a-ann.sniff|ann, my 2-b.sniff|ann", {"ann": 2}),
    "renamed, with no clue": ("ann.sniff|root, bob.sniff|root", {"ann": 1, "bob": 1}),
    "renamed copy": ("1-a-ann.sniff|ann, 1-a-bob.sniff|ann", {"ann": 1, "bob": 1}),
    "a friend's file": ("A/1-a-ann.sniff|ann, B/1-a-ann.sniff|ann, B/1-a-bob.sniff|bob", {"A": 1, "B": 2}),
    "moodle namesakes": (
        "Li_1_assignsubmission_file/1-a-pi.sniff, Li_2_assignsubmission_file/1-a-pi.sniff",
        {"Li #1": 1, "Li #2": 1},
    ),
    "canvas namesakes": ("a/li_111_456_1-a.sniff, b/li_222_457_2-b.sniff", {"li #111": 1, "li #222": 1}),
    "zips of one name": ("work.zip/1-a-pi.sniff, work (1).zip/1-a-pi.sniff", {"work": 2}),
}


@pytest.mark.parametrize("case", CLEAR | DOUBTFUL)
def test_files_go_to_their_students_and_every_guess_is_owned_up_to(case):
    layout, expected = (CLEAR | DOUBTFUL)[case]
    students = students_in(files(layout))
    assert {student.name: len(student.works) for student in students} == expected
    assert [bool(student.doubts) for student in students] == [case in DOUBTFUL] * len(students)


def test_a_group_among_students_folders_is_not_taken_for_a_student_in_silence():
    layout = "ann/1-a-pi.sniff, bob/1-a-pi.sniff, rest/cy/1-a-pi.sniff, rest/di/1-a-pi.sniff"
    assert [student.name for student in students_in(files(layout)) if student.doubts] == ["rest"]
