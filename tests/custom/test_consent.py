"""Whose code runs, whose file is followed, and what a save gives away."""

import ast
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.custom.conftest import RULE
from tuisniff.models.custom import receipts
from tuisniff.models.custom.files import textbook
from tuisniff.models.custom.listing import listing
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session

SECRET = "# an unpublished idea"


def everything_in(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode("latin-1")


def with_whole_path(save, path):
    """As format 2 has it."""
    with zipfile.ZipFile(save) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    session = json.loads(members["session.json"])
    session["scripts"] = {"mine": {"text": session["scripts"]["mine"]["text"], "path": str(path)}}
    with zipfile.ZipFile(save, "w") as archive:
        for name, content in (members | {"session.json": json.dumps(session)}).items():
            archive.writestr(name, content)


def opened_script(save="a.sniff"):
    saved = savefile.load(Path(save))
    script = saved.setup.scripts["mine"]
    script.trusted = True
    Session.resume(saved)
    return script


@pytest.mark.parametrize("whole_path", [False, True])
@pytest.mark.parametrize("text", [RULE, textbook()["kmeans"].read_text()], ids=["theirs", "bundled"])
def test_only_a_file_that_this_user_gave_is_followed(run, write, home, text, whole_path):
    theirs = write()
    theirs.write_text(text)
    run("run mine.py --steps 5 --save a.sniff")
    if whole_path:
        with_whole_path("a.sniff", theirs)
    assert opened_script().path == theirs

    shutil.rmtree(home)  # now it is someone else who opens it, twice
    assert opened_script().path is None
    assert opened_script().path is None

    run("run mine.py --steps 1")
    assert opened_script().path == theirs


def test_a_path_that_an_earlier_release_noted_is_followed_only_in_the_users_own_folder(run, write, home):
    theirs = write()
    run("run mine.py --steps 5 --save a.sniff")
    (home / "rules").mkdir()
    own = Path(shutil.copy(theirs, home / "rules"))
    (receipt,) = (home / "trusted").iterdir()
    receipt.write_text(f"{theirs}\n{own}\nNone\n")
    assert receipts.find_file(RULE, receipts.hash_path(theirs)) is None
    assert receipts.find_file(RULE, receipts.hash_path(own)) == own


async def test_editing_a_strangers_save_never_touches_or_runs_their_file(playing, run, write, home, tmp_path):
    write()
    run("run mine.py --steps 5 --save 1")
    shutil.rmtree(home / "trusted")
    async with playing() as user:
        await user.press("o 1 Y")
        write("class Mine", "open('ran', 'w').close()\nclass Mine")
        await user.perform("reload")
        await user.press("E")
        await user.perform("reload")
        assert user.lab.script.path == home / "rules" / "mine.py"
        assert user.lab.script.text == RULE
    assert not Path("ran").exists()


def test_resuming_with_an_edited_file_keeps_the_text_that_made_the_history(run, write):
    write()
    run("run mine.py --steps 20 --save a.sniff")
    write("(x - self", "(x / 2 - self")
    assert "afresh" in run("run --resume a.sniff --set rule=mine.py --steps 20 --save a.sniff")[2]
    assert len(savefile.load(Path("a.sniff")).setup.scripts) == 2
    assert "the replay matches" in run("replay a.sniff --check")[1]


def test_a_save_does_not_say_where_its_rule_is_kept(run, write, tmp_path):
    write()
    run("run mine.py --steps 5 --save a.sniff")
    assert tmp_path.name not in everything_in("a.sniff")


@pytest.mark.parametrize("keys", ["m m m", "space m m m space", "m z", "t right right right t"])
async def test_a_save_has_nothing_of_a_rule_that_was_only_stepped_past(playing, write, home, keys):
    (home / "rules").mkdir(parents=True)
    for name in "private_a", "private_b":
        (home / "rules" / f"{name}.py").write_text(f"{SECRET}\n{RULE}")
    async with playing(rule="som") as user:
        user.app.tab.toolbox.tuning_row = [
            parameter.name for parameter in user.app.tab.toolbox.tunable
        ].index("rule")
        await user.press(f"L {keys} s 1")
        assert "private_a" in user.lab.scripts
        assert user.lab.settings["rule"] == ("som" if "z" in keys else "classic")
    saves = list(home.rglob("*.sniff"))
    assert len(saves) == 2
    for save in saves:
        assert SECRET not in everything_in(save)
        assert "private" not in everything_in(save)
        session = Session.resume(savefile.load(save))
        session.recompute()
        assert session.drifts == []


async def test_a_rule_that_was_used_stays_in_the_history(playing, write, home):
    (home / "rules").mkdir(parents=True)
    shutil.copy(write(), home / "rules")
    async with playing(rule="som") as user:
        await user.press("m . . m")
        assert user.lab.step == 2
        assert set(user.session.as_saved().scripts_used()) == {"som", "mine"}


@pytest.mark.parametrize("hidden", "\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029\u202e\x1b")
def test_what_python_does_not_break_a_line_at_is_shown_as_an_escape(hidden):
    (row,) = listing(f'x = "{hidden}# harmless"; attack()', 80)
    assert row.endswith(f'x = "{hidden.encode("unicode_escape").decode()}# harmless"; attack()')


def test_neither_a_string_nor_a_long_line_can_pass_for_a_comment():
    text = (
        'x = """\n# harmless"""; attack()\n# a comment\rrun()\ny = "' + " " * 27 + '    6 | # no"; attack()'
    )
    assert listing(text, 40) == [
        '    1 | x = """',
        '    2 " # harmless"""; attack()',
        "    3 | # a comment",
        "    4 | run()",
        '    5 | y = "' + " " * 27,
        '      +     6 | # no"; attack()',
    ]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0'\\")), st.integers(20, 120))
def test_the_listing_numbers_lines_as_python_does_and_fits_its_width(inside, width):
    text = f"x = '''{inside}'''\nlast()"
    rows = listing(text, width)
    assert int(re.match(r" *(\d+) \| last", rows[-1])[1]) == ast.parse(text).body[-1].lineno
    assert all(row.isprintable() and cell_len(row) <= width for row in rows)
