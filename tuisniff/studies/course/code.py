"""Lays out the students' code as files to read. None of it is run."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from tuisniff.core.files import numbered_paths
from tuisniff.studies.course.gradebook import Gradebook

LONGEST_NAME = 50  # characters, each of which may take four bytes
RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # Windows has no files of these names


def code_files(book: Gradebook) -> dict[str, bytes]:
    """Return the text of each STUDENT/MISSION.py. Versions other than the best get -2 and so on."""
    files = {}
    folder_for = _namer()
    for student in book.students:
        folder = folder_for(student.name)
        file_for = _namer()
        for task in book.tasks:
            for code in dict.fromkeys(work.code for work in book.tries(student, task) if work.code):
                files[f"{folder}/{file_for(task.name)}.py"] = _readable(code).encode()
    return files


def _namer() -> Callable[[str], str]:
    """Return a function that makes a name safe for a file, and unlike all that it has made before."""
    taken = set()

    def safe_name(name: str) -> str:
        plain = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in name)
        plain = "-".join(plain.split())[:LONGEST_NAME] or "unnamed"
        if RESERVED.fullmatch(plain):
            plain += "_"
        free = next(path.name for path in numbered_paths(Path(plain)) if path.name.casefold() not in taken)
        taken.add(free.casefold())
        return free

    return safe_name


def _readable(code: str) -> str:
    """End each line where Python does, and spell out what a terminal would act on or hide."""
    code = re.sub(r"\r\n?", "\n", code)
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in code)
