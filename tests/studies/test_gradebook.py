import codecs
import csv
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from tests.in_process import InProcess
from tests.studies.kinds import KINDS, MENDED, PLAY, STARTER
from tuisniff.cli import main
from tuisniff.core.workers import pool
from tuisniff.models.custom.files import Script
from tuisniff.studies.missions import handing_in, marking, starting
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.rule import YOURS, RuleAssignment

BEST = [{"do": "linger", "times": 6}]
SLOW = [{"do": "pick", "number": 2}, {"do": "linger", "times": 2}, {"do": "pick", "number": 1}, *BEST]
ROUNDABOUT = [*({"do": "pick", "number": number} for number in (5, 3, 9, 4, 8, 6, 7)), *SLOW]
ESSAY = "Each look moves the neuron a little nearer, so it grows surer."


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "Pool", InProcess)
    Path("course").mkdir()
    for kind, text in KINDS.items():
        Path(f"course/{kind}.toml").write_text(text)


@pytest.fixture
def book(capsys):
    def book(*options):
        capsys.readouterr()
        assert main(["mark", "course", "in", "--json", *options]) == 0
        return {row["student"]: row for row in json.loads(capsys.readouterr().out)}

    return book


def hand(name, saved):
    path = Path(f"in/{name}.sniff")
    path.parent.mkdir(parents=True, exist_ok=True)
    handing_in.write_hand_in(path, saved)


def hand_play(name, script=BEST, answer="", mission="course/play.toml"):
    attempt = starting.begin(Path(mission))
    attempt.play(script)
    attempt.answer = answer
    hand(name, attempt.session.as_saved())


def hand_code(name, text):
    attempt = RuleAssignment(Path("course/rule.toml"), None, Script(YOURS, STARTER, None, True))
    saved = attempt.session.as_saved()
    saved.setup.scripts[YOURS].text = text
    hand(name, saved)


def flags(rows, mission="play"):
    """Each flag as (student, what, the others, whether it may be chance)."""
    return {
        (student, flag["same"], " ".join(flag["as"]), bool(flag["caveat"]))
        for student, row in rows.items()
        for flag in row["missions"][mission]["identical"]
    }


def test_work_on_the_students_copy_earns_its_stars_under_the_lecturers(book):
    main(["handout", "course", "out"])
    for kind in "play", "lesson":
        hand_play(
            f"ann/{kind}", read_mission(Path(f"course/{kind}.toml")).solution, mission=f"out/{kind}.toml"
        )
    hand("ann/duel", starting.solve(Path("out/duel.toml")).session.as_saved())
    mended = RuleAssignment(Path("out/rule.toml"), script=Script(YOURS, MENDED, None, True))
    hand("ann/rule", mended.session.as_saved())
    ann = book("--trust")["ann"]
    assert {name: each["stars"] for name, each in ann["missions"].items()} == dict.fromkeys(KINDS, 3)
    assert (ann["total"], ann["not_counted"], ann["doubts"]) == (12, [], [])


def test_the_best_try_counts_and_no_answer_or_file_goes_unreported(book, capsys):
    hand_play("ann/a", SLOW, "First thoughts")
    hand_play("ann/b", BEST)
    hand_play("ann/c", SLOW, "Second thoughts")
    hand_play("bob/a", BEST[:0])
    hand_code("bob/b", MENDED)
    Path("in/bob/essay.txt").write_text("Dear lecturer")
    Path("in/stray.txt").write_text("Whose?")
    rows = book("--out", "marks.csv")
    ann = rows["ann"]["missions"]["play"]
    assert (ann["stars"], ann["file"], ann["tries"]) == (3, "ann/b.sniff", 3)
    assert {ann["answer"], *ann["other_answers"]} == {"First thoughts", "Second thoughts"}
    statuses = {name: each["status"] for name, each in rows["bob"]["missions"].items()}
    assert statuses == {"duel": "missing", "lesson": "missing", "play": "marked", "rule": "not run"}
    assert [len(row["not_counted"]) for row in rows.values()] == [2, 3]

    ann, bob = csv.DictReader(Path("marks.csv").read_text().splitlines())
    assert [bob[f"{name} stars"] for name in ("play", "duel", "rule")] == ["0", "", ""]
    assert "First" in ann["play answer"]
    assert "Second" in ann["play answer"]
    main(["mark", "course", "in"])
    text = capsys.readouterr().out
    assert "bob   -   -  ☆☆☆  ?       0" in text
    for words in "First thoughts", "ann/a.sniff: another try", "essay.txt: it is not", "stray.txt: it is not":
        assert words in text
    main(["mark", "course", "in", "--json"])
    assert "stray.txt" in capsys.readouterr().err


def test_equal_work_is_played_once_and_other_work_is_not_taken_for_it(book, monkeypatch):
    for name, script in ("ann", BEST), ("bob", BEST), ("cy", SLOW), ("di", [{"do": "linger", "times": 2}]):
        hand_play(f"{name}/a", script, answer=name)
    played = []
    mark_one = marking._mark_one
    monkeypatch.setattr(marking, "_mark_one", lambda *job: played.append(job) or mark_one(*job))
    results = [(row["total"], row["missions"]["play"]["answer"]) for row in book().values()]
    assert results == [(3, "ann"), (3, "bob"), (2, "cy"), (0, "di")]
    assert len(played) == 3


def test_missions_of_one_title_are_told_apart(book):
    Path("course/twin.toml").write_text(PLAY)
    hand_play("ann/renamed", mission="course/twin.toml")
    missions = book()["ann"]["missions"]
    assert (missions["twin"]["stars"], missions["play"]["status"]) == (3, "missing")


def test_students_with_one_common_login_are_told_apart_by_their_own_folders(book, monkeypatch):
    monkeypatch.setenv("LOGNAME", "user")
    for name, home in ("play-user", "a"), ("play-user (1)", "b"), ("play-user-2", "b"):
        monkeypatch.setenv("TUISNIFF_HOME", home)
        hand_play(name)
    assert sorted(row["missions"]["play"]["tries"] for row in book().values()) == [1, 2]


def test_copies_are_flagged_but_not_a_short_best_way_or_a_students_own_copy(book, capsys):
    hand_play("ann/a", answer="Mine alone")
    shutil.copy("in/ann/a.sniff", "in/ann/a (1).sniff")
    hand_play("bob/a", answer=ESSAY)
    hand_play("cy/a", SLOW, f" {ESSAY.upper()}\n")
    hand_play("di/a", ROUNDABOUT)
    hand_play("ed/a", ROUNDABOUT)
    hand_play("flo/a", answer="Shared with Gus")
    shutil.copytree("in/flo", "in/gus")
    pairs = [("bob", "answer", "cy"), ("di", "actions", "ed"), ("flo", "file", "gus")]
    expected = {flag for a, what, b in pairs for flag in ((a, what, b, False), (b, what, a, False))}
    assert flags(book()) == expected
    main(["mark", "course", "in"])
    assert "play: the same actions from 4 students" in capsys.readouterr().out
    main(["mark", "course/play.toml", "in", "--out", "marks.csv"])
    assert "[same file as gus]" in capsys.readouterr().out
    header, *_, last = Path("marks.csv").read_text().splitlines()
    assert header == "file,stars,cost,second_cost,answer,problem,identical"
    assert last.endswith(",same file as flo")


def test_code_is_compared_without_its_comments_and_layout(book):
    longer = MENDED + "a = 1\nb = 2\nc = 3\nd = '#4'\n"
    hand_code("ann/a", longer)
    hand_code("bob/a", '"""Mine."""' + longer.replace("    ", "\t").replace("= 1", "=(1)  # one\n"))
    hand_code("cy/a", longer.replace("#4", "#5"))
    for name, text in ("di", STARTER), ("ed", STARTER), ("flo", MENDED), ("gus", MENDED), ("hal", "def ("):
        hand_code(f"{name}/a", text)
    found = {flag for flag in flags(book(), "rule") if flag[0] < flag[2]}
    assert found == {("ann", "code", "bob", False), ("flo", "code", "gus", True)}
    for name in "ida", "jo", "kim":
        hand_code(f"{name}/a", MENDED)
    assert {student for student, *_ in flags(book(), "rule")} == {"ann", "bob"}


def test_code_is_written_out_under_safe_names_and_none_of_it_is_run(book):
    code = "open('ran', 'w').close()  # \x1b[2J\rhidden = 1" + MENDED
    hand_code("-a: b\x1b/x", code)
    hand_code("A b/x", MENDED)
    hand_code("con/x", MENDED)
    hand_code("con/y", STARTER)
    for _ in range(2):
        assert len(book("--code", "in/code")) == 3
    written = {path.relative_to("in/code").as_posix(): path.read_text() for path in Path("in").rglob("*.py")}
    assert set(written) == {"A-b/rule.py", "a-b-2/rule.py", "con_/rule.py", "con_/rule-2.py"}
    assert written["a-b-2/rule.py"] == "open('ran', 'w').close()  # \\x1b[2J\nhidden = 1" + MENDED
    assert not Path("ran").exists()
    assert main(["mark", "course", "in", "--code", "course"]) == 1


def test_spreadsheets_get_text_as_text_and_numbers_as_numbers(book):
    hand_play("=Zoë 李/a", answer="=1+1\nand so on")
    hand_play("007/a", answer="so;=1+1")
    book("--out", "marks.csv")
    data = Path("marks.csv").read_bytes()
    assert data.startswith(codecs.BOM_UTF8)
    assert b',"so;=1+1"' in data
    _, zoe = csv.DictReader(data.decode("utf-8-sig").splitlines(keepends=True))
    assert (zoe["student"], zoe["play cost"], zoe["play answer"]) == ("'=Zoë 李", "6", "'=1+1\nand so on")

    book("--out", "marks.xlsx")
    sheet = openpyxl.load_workbook("marks.xlsx").active
    columns = {
        heading.value: [(cell.value, cell.data_type) for cell in cells] for heading, *cells in sheet.columns
    }
    assert columns["student"] == [("007", "s"), ("=Zoë 李", "s")]
    assert columns["total"] == [(3, "n"), (3, "n")]
    assert columns["play answer"][1] == ("=1+1\nand so on", "s")
