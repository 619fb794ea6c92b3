import tomllib
from pathlib import Path

import pytest

from tests.studies.kinds import KINDS, MENDED, PLAY
from tuisniff.cli import main
from tuisniff.core.files import bundled
from tuisniff.studies.missions.starting import begin

PATTERNS = "one\n#.\n.#\n\ntwo\n.#\n#.\n"


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind, text in KINDS.items():
        write(f"course/{kind}.toml", text)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("[!.]*"))
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def hand_out(course="course", folder="out"):
    return main(["handout", course, folder])


def test_every_bundled_mission_loses_its_answers_and_nothing_else():
    assert hand_out(str(bundled("missions"))) == 0
    originals = {
        path.name: tomllib.loads(path.read_text("utf-8")) for path in bundled("missions").glob("*.toml")
    }
    for table in originals.values():
        for key in "solution", "mended", "secret":
            table.pop(key, None)
    assert {name: tomllib.loads(text) for name, text in contents("out").items()} == originals


def test_no_answer_comes_through_however_it_is_spelt(capsys):
    text = PLAY.replace('solution = [{ do = "linger", times = 6 }]', '"secret" = """\nSPOILER"""  # SPOILER')
    write("course/play.toml", f"# SPOILER\n{text}[[ 'solution' ]]\ndo = 'SPOILER'\n")
    for name in "answers.toml", "marks.csv", "in/ann.sniff":
        write(f"course/{name}", "SPOILER = 1")
    assert hand_out() == 0
    assert set(contents("out")) == {f"{kind}.toml" for kind in KINDS}
    assert "SPOILER" not in str(contents("out"))
    assert MENDED.splitlines()[-1] not in contents("out")["rule.toml"]
    assert "Left out:\n  answers.toml\n  in/\n  marks.csv\n" in capsys.readouterr().out


@pytest.mark.parametrize("text", [r"\nA\r\nB\\", r"a\n\"\"\"'''\"", r"é\t\\n\n"])
def test_awkward_text_is_copied_exactly(text):
    write("course/play.toml", PLAY.replace("Do it.", text))
    assert hand_out("course/play.toml") == 0
    original = tomllib.loads(contents("course")["play.toml"])
    assert tomllib.loads(contents("out")["play.toml"])["brief"] == original["brief"]


@pytest.mark.parametrize(
    ("named", "kept"),
    [
        ("sets/mine.txt", "course/sets/mine.txt"),
        ("../mine.txt", "mine.txt"),
        ("mine", "home/patterns/mine.txt"),
    ],
)
def test_the_students_copy_has_its_data_wherever_the_lecturer_keeps_that(named, kept):
    write(kept, PATTERNS)
    write("course/sets/private.txt", PATTERNS)
    write("course/play.toml", f'data = "{named}"\n{PLAY}')
    expected = begin(Path("course/play.toml")).session.sides.digest()
    assert hand_out("course/play.toml") == 0
    Path(kept).unlink()
    assert begin(Path("out/play.toml")).session.sides.digest() == expected
    assert len(contents("out")) == 2


def test_a_folder_of_data_and_a_named_rule_are_copied_but_not_the_solutions_rule(capsys):
    for name in (
        "course/pictures/a/1.png",
        "course/pictures/won.sniff",
        "home/rules/mine.py",
        "home/rules/best.py",
    ):
        write(name, MENDED)
    text = PLAY.replace('do = "linger", times = 6', 'do = "tune", rule = "best"')
    write("course/play.toml", f'data = "pictures"\nsettings.rule = "mine"\n{text}')
    assert hand_out("course/play.toml") == 0
    assert set(contents("out")) == {"play.toml", "pictures/a/1.png", "rules/mine.py"}
    assert "their own rules folder" in capsys.readouterr().err


@pytest.mark.parametrize("line", ['data = "."', 'data = "gone.txt"', "titel = 1", "= ="])
def test_a_mistake_in_any_mission_stops_it_before_anything_is_written(line, capsys):
    write("course/play.toml", f"{line}\n{PLAY}")
    assert hand_out() == 1
    assert "play.toml" in capsys.readouterr().err
    assert not Path("out").exists()


@pytest.mark.parametrize("folder", ["course", "course/out", ".", "link", "mine", "mine/notes.txt"])
def test_it_writes_neither_in_the_course_nor_among_other_files(folder):
    write("mine/notes.txt", "mine")
    Path("link").symlink_to("course")
    before = contents(".")
    assert hand_out(folder=folder) == 1
    assert contents(".") == before


def test_running_it_again_brings_the_copy_up_to_date_and_keeps_what_was_added(capsys):
    hand_out()
    write("out/README", "Welcome")
    write("course/play.toml", PLAY.replace("Do it.", "Do it now."))
    Path("course/duel.toml").unlink()
    assert hand_out() == 0
    assert set(contents("out")) == {"README", "play.toml", "lesson.toml", "rule.toml"}
    assert "Do it now." in contents("out")["play.toml"]
    assert "README is no part" in capsys.readouterr().err


@pytest.mark.parametrize("change", ["edited", "linked", "added"])
def test_a_file_that_it_did_not_write_is_never_replaced(change):
    hand_out()
    if change == "edited":
        write("out/rule.toml", "Mine")
    elif change == "linked":
        Path("out/rule.toml").unlink()
        Path("out/rule.toml").symlink_to("../course/rule.toml")
    else:
        write("course/new.toml", PLAY)
        write("out/new.toml", "Mine")
    before = contents(".")
    assert hand_out() == 1
    assert contents(".") == before
