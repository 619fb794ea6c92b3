"""Records which code the user has agreed to run, so that code in someone else's save is not run unasked.

A text is the source of a learning rule or a model. Each text that has been run has a receipt, which is a file
in the user's `trusted` folder that is named after the text's hash. It lists the files in which the user gave
that text, that is, the files that they chose to run while those held it.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from tuisniff.core.files import home

GIVEN = "given "  # it starts each line of a receipt that names a file


def has_run(text: str) -> bool:
    """Whether this user has run this very text before."""
    return _receipt_path(text).exists()


def note_run(text: str, given_in: Path | None) -> None:
    """Record that `text` was run and, if the user gave it in a file, which."""
    with suppress(OSError):
        _receipt_path(text).parent.mkdir(parents=True, exist_ok=True)
        is_new = given_in is not None and given_in not in _files_of(text)
        with _receipt_path(text).open("a", encoding="utf-8", errors="replace") as receipt:
            if is_new:
                print(f"{GIVEN}{given_in}", file=receipt)


def find_file(text: str, path_hash: str) -> Path | None:
    """The file that this user gave `text` in, if its path has that hash."""
    return next((path for path in _files_of(text) if hash_path(path) == path_hash), None)


def hash_path(path: Path | str) -> str:
    """Return what a save holds in place of a path. It means something only to the user who gave the file."""
    return _hash(str(path))[:16]


def _files_of(text: str) -> list[Path]:
    """Return the files that the user has given `text` in, according to its receipt."""
    if not has_run(text):
        return []
    files = []
    for line in _receipt_path(text).read_text("utf-8", "replace").split("\n"):
        if line.startswith(GIVEN):
            files.append(Path(line.removeprefix(GIVEN)))
        # A bare path is from a release that also noted the paths in other people's saves.
        elif Path(line).parent in (home() / "rules", home() / "answers"):
            files.append(Path(line))
    return files


def _receipt_path(text: str) -> Path:
    return home() / "trusted" / _hash(text)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
