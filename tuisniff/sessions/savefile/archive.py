"""Opens the zip of a save file, checks its size and version, and turns its faults into clear errors.

A save holds a session, which is an experiment with its history. A `UserError` is shown to the user as it is.
"""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated, Literal

import msgspec
import numpy as np

from tuisniff.core.errors import UserError, explain_invalid
from tuisniff.core.files import atomic_write, shorten
from tuisniff.core.state import frozen
from tuisniff.sessions.migrations import VERSION

MAX_BYTES = 4 * 2**30  # unpacked
MAX_JSON_BYTES = 2**27

Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Damaged(Exception):
    """What is wrong with a file that was once a save."""


class Header(msgspec.Struct):
    """What every version of `about.json` starts with."""

    format: Literal["tuisniff"]
    version: Annotated[int, msgspec.Meta(ge=1)]


class About(Header):
    """A save's label, in `about.json`, which can be read without the rest."""

    lab: str  # the name of the experiment
    name: str
    step: Count  # where it was left
    length: Count  # the last step of its timeline
    saved: Annotated[datetime, msgspec.Meta(tz=True)]


@contextmanager
def writing(path: Path, about: About) -> Iterator[zipfile.ZipFile]:
    """Open a new zip with its label in it. It replaces `path` only once it is complete."""
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("about.json", msgspec.json.format(msgspec.json.encode(about)))
        yield archive


@contextmanager
def reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, About]]:
    """Open a save, and yield its zip and label. What is wrong with it becomes a `UserError` that names it."""
    try:
        if path.exists() and not path.is_file():
            raise UserError("it is not a file")
        check_size(path.stat().st_size)
        with zipfile.ZipFile(path) as archive:
            yield archive, _checked_label(archive)
    except UserError as error:
        raise UserError(f"{shorten(path)}: {error}") from None
    except zipfile.BadZipFile:
        raise UserError(
            f"{shorten(path)}: it is not a tuisniff session, or it is truncated or damaged"
        ) from None
    except (msgspec.DecodeError, Damaged) as error:
        raise UserError(f"{shorten(path)}: the session is damaged: {explain_invalid(error)}") from None
    except OSError:
        raise
    except Exception:  # zipfile, zlib and numpy each fail in their own ways
        raise UserError(f"{shorten(path)}: the session is damaged: a part is missing or unreadable") from None


def _checked_label(archive: zipfile.ZipFile) -> About:
    """Read the label, once the zip is known to be a save of a size and a version that can be opened."""
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if "about.json" not in sizes:
        raise UserError("it is not a tuisniff session")
    text_bytes = sum(size for name, size in sizes.items() if "arrays/" not in name)
    check_size(sum(sizes.values()), text=text_bytes)
    label = archive.read("about.json")
    version = msgspec.json.decode(label, type=Header).version
    if version > VERSION:
        raise UserError(f"it was saved by a newer tuisniff (format {version}); upgrade to open it")
    about = msgspec.json.decode(label, type=About)
    if not 2000 <= about.saved.year < 3000:
        raise Damaged(f"it is dated in the year {about.saved.year}")
    return about


def read_array(file: IO[bytes]) -> np.ndarray:
    """Read an `.npy` file, without unpickling anything, as a read-only array."""
    with warnings.catch_warnings(action="ignore"):  # numpy takes a garbled header for one of Python 2's
        array = np.lib.format.read_array(file, allow_pickle=False)
    if file.read(1):
        raise Damaged("an array is longer than its header says")
    return frozen(array)


def check_size(total: int, text: int = 0) -> None:
    """Raise `UserError` if a save's `total` bytes, or its `text` bytes of JSON, are over the limit."""
    if total > MAX_BYTES or text > MAX_JSON_BYTES:
        raise UserError(
            f"it is too large: the limits are {MAX_BYTES >> 30} GB, and {MAX_JSON_BYTES >> 20} MB of log"
        )
