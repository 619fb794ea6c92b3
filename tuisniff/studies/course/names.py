"""Finds people in the names of files and folders, as learning platforms and browsers leave those."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

# What learning platforms call a student's file or folder. Each has a `name`, and may have a `number`.
MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_")
PLATFORMS = [
    MOODLE,
    re.compile(r".+?_(?P<name>[^_]+)_attempt_\d{4}(-\d\d){5}"),  # Blackboard
    re.compile(r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- "),  # Brightspace
    re.compile(r"(?P<name>[^\W\d_][^_]*)_(LATE_|late_)?(?P<number>\d{3,})_\d{3,}_"),  # Canvas
]
COPY_MARK = re.compile(r"( ?\(\d{1,3}\)| - copy| copy( \d+)?)+$|^copy of ", re.IGNORECASE)
SUFFIX = re.compile(r"(\.(sniff|zip))+$", re.IGNORECASE)
# Words that say what was handed in, or when, but not by whom.
LABEL = re.compile(
    r"""
    (?<![^\W_])
    ( (week|wk|lab|hw|homework|assignment|exercise|mission|task|part|unit|session|try|attempt|version)
      [-_ ]?\d{1,2}
    | submissions? | hand(ed)?[-_ ]?ins? | archive | downloads? | missions | scores | tuisniff | late$
    | \d{4}-\d\d-\d\d
    )
    (?![^\W_])
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Logins that come with a computer, a container or a hosted notebook, and so tell nobody apart.
COMMON_LOGINS = {"root", "user", "admin", "administrator", "student", "guest", "owner"}
COMMON_LOGINS |= {"pi", "ubuntu", "debian", "ec2-user", "vagrant", "vboxuser"}
COMMON_LOGINS |= {"jovyan", "vscode", "codespace", "coder", "runner"}
SEPARATORS = " -_."


class Enrolled(NamedTuple):
    """A student as a learning platform names them."""

    name: str
    number: str  # which tells namesakes apart
    keeps_number: bool  # from one assignment to the next


def on_platform(part: str) -> Enrolled | None:
    """Return the student that one part of a path names, if it has a learning platform's form."""
    for pattern in PLATFORMS:
        if match := pattern.match(part):
            return Enrolled(
                _composed(match["name"]), match.groupdict().get("number", ""), pattern is not MOODLE
            )
    return None


def bare(part: str) -> str:
    """Return a file's or folder's name without its suffix, or the marks of a copy, such as " (1)"."""
    return COPY_MARK.sub("", SUFFIX.sub("", _composed(part)))


def person_in(part: str, missions: Iterable[str]) -> str:
    """Return what is left of a name without those of missions, and words such as "week 1". It may be ""."""
    name = bare(part)
    for mission in sorted(missions, key=len, reverse=True):
        name = re.sub(rf"(?<![^\W_]){re.escape(_composed(mission))}(?![^\W_])", "", name, flags=re.IGNORECASE)
    return LABEL.sub("", name).strip(SEPARATORS)


def is_personal(login: str) -> bool:
    """Whether a login is likely to be one person's. Earlier releases wrote other scripts as underscores."""
    return bool(login.strip(SEPARATORS)) and login.casefold() not in COMMON_LOGINS


def _composed(name: str) -> str:
    """Spell each accented letter as one character. macOS spells it as two."""
    return unicodedata.normalize("NFC", name)
