import io
import os
import zipfile
from pathlib import Path

import pytest

from tuisniff.core.errors import UserError
from tuisniff.studies.missions import hand_ins


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


SAVE = zipped({"about.json": "{}", "session.json": "{}"})


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("scratch").mkdir()


def found(source="in"):
    """Each name with its problem, which is empty for a save."""
    gathered = hand_ins.gather(Path(source), Path("scratch"))
    assert all(one.path.read_bytes() == SAVE for one in gathered if not one.problem)
    return {one.name: one.problem for one in gathered}


def test_links_are_followed_without_looping_and_nothing_is_skipped_in_silence():
    Path("away").mkdir()
    Path("away/won.sniff").write_bytes(SAVE)
    links = {"in/ann": "../away", "in/bob": "../away", "in/gone": "nowhere", "in/knot": "knot", "in/up": ".."}
    for link, target in (links | {"away/back": "../in"}).items():
        Path(link).symlink_to(target)
    os.mkfifo("in/pipe")
    loop = "it is a link to a folder that holds it, so it was not followed"
    assert found() == {
        "ann/back": loop,
        "ann/won.sniff": "",
        "bob/back": loop,
        "bob/won.sniff": "",
        "gone": "it is a link that leads nowhere",
        "knot": "it is a link that leads nowhere",
        "pipe": "it is not an ordinary file",
        "up": loop,
    }


def test_a_folder_that_cannot_be_listed_gets_a_row(monkeypatch):
    Path("in/locked").mkdir()
    listing = Path.iterdir

    def refusing(path):
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return listing(path)

    monkeypatch.setattr(Path, "iterdir", refusing)
    assert found() == {"locked": "it cannot be read: Permission denied"}


def test_a_platforms_zip_of_zips_is_read_as_folders():
    litter = {"work/": "", "__MACOSX/work/._won.sniff": "x", "work/.DS_Store": "x"}
    members = {
        "Ann/ann.zip": zipped({"work/won.sniff": SAVE} | litter),
        "Bob\\renamed.zip": SAVE,
        "Cat/zipped.sniff": zipped({"won.sniff": SAVE}),
        "Dan/essay.docx": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
        "Dan/notes.txt": "Hello",
        "Eve/cut.zip": SAVE[:50],
        "Zoë/empty.zip": zipped(litter),
    }
    Path("class.zip").write_bytes(zipped(members))
    assert found("class.zip") == {
        "Ann/ann.zip/work/won.sniff": "",
        "Bob/renamed.zip": "",
        "Cat/zipped.sniff/won.sniff": "",
        "Dan/essay.docx": "it is not a tuisniff session",
        "Dan/notes.txt": "it is not a tuisniff session",
        "Eve/cut.zip": "it is truncated or damaged",
        "Zoë/empty.zip": "it is a zip with no files in it",
    }


def test_no_name_in_a_zip_decides_where_a_file_goes(tmp_path):
    Path("in/a.zip").write_bytes(zipped({"../up.sniff": SAVE, f"{tmp_path}/rooted.sniff": SAVE}))
    assert list(found().values()) == ["", ""]
    assert {path.parent for path in Path().rglob("*.sniff")} == {Path("scratch")}


def test_a_damaged_or_locked_member_costs_only_itself():
    data = bytearray(zipped({"a": SAVE, "b": SAVE, "c": SAVE}))
    data[data.index(b"{}")] ^= 1
    data[data.rindex(b"PK\x01\x02") + 8] |= 1  # the last member's flag for encryption
    Path("in/x.zip").write_bytes(data)
    assert found() == {"x.zip/a": "its zip is damaged", "x.zip/b": "", "x.zip/c": "its zip has a password"}


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("DEEPEST_ZIP", 1, "too deep"),
        ("LARGEST_MEMBER", 9, "unpacks to over"),
        ("MOST_UNPACKED", 9, "in all"),
    ],
)
def test_what_is_beyond_a_limit_gets_a_row(monkeypatch, limit, value, cause):
    monkeypatch.setattr(hand_ins, limit, value)
    Path("in/a.zip").write_bytes(zipped({"b.zip": zipped({"won.sniff": SAVE})}))
    assert cause in found()["a.zip/b.zip"]


def test_too_few_or_too_many_files_are_refused(monkeypatch):
    with pytest.raises(UserError, match="no files"):
        found()
    with pytest.raises(UserError, match="not a folder or a zip"):
        found("nowhere")
    monkeypatch.setattr(hand_ins, "MOST_FILES", 1)
    Path("in/a").touch()
    Path("in/b").touch()
    with pytest.raises(UserError, match="in parts"):
        found()
