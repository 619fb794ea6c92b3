"""The zip around a session: its label, its limits, and plain words for whatever is wrong with it."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated, Literal

import msgspec
import numpy as np

from tuisniff.core.errors import UserError, plainly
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
    lab: str
    name: str
    step: Count
    length: Count
    saved: Annotated[datetime, msgspec.Meta(tz=True)]


@contextmanager
def writing(path: Path, about: About) -> Iterator[zipfile.ZipFile]:
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("about.json", msgspec.json.format(msgspec.json.encode(about)))
        yield archive


@contextmanager
def reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, About]]:
    try:
        if path.exists() and not path.is_file():
            raise UserError("it is not a file")
        check_size(path.stat().st_size, 0)
        with zipfile.ZipFile(path) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            if "about.json" not in sizes:
                raise UserError("it is not a tuisniff session")
            check_size(
                sum(sizes.values()), sum(size for name, size in sizes.items() if "arrays/" not in name)
            )
            version = msgspec.json.decode(archive.read("about.json"), type=Header).version
            if version > VERSION:
                raise UserError(f"it was saved by a newer tuisniff (format {version}); upgrade to open it")
            about = msgspec.json.decode(archive.read("about.json"), type=About)
            if not 2000 <= about.saved.year < 3000:
                raise Damaged(f"it is dated in the year {about.saved.year}")
            yield archive, about
    except UserError as error:
        raise UserError(f"{shorten(path)}: {error}") from None
    except zipfile.BadZipFile:
        raise UserError(
            f"{shorten(path)}: it is not a tuisniff session, or it is truncated or damaged"
        ) from None
    except (msgspec.DecodeError, Damaged) as error:
        raise UserError(f"{shorten(path)}: the session is damaged: {plainly(error)}") from None
    except OSError:
        raise
    except Exception:  # zipfile, zlib and numpy each fail in their own ways
        raise UserError(f"{shorten(path)}: the session is damaged: a part is missing or unreadable") from None


def read_array(file: IO[bytes]) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # numpy takes a garbled header for one of Python 2's
        array = np.lib.format.read_array(file, allow_pickle=False)
    if file.read(1):
        raise Damaged("an array is longer than its header says")
    return frozen(array)


def check_size(total: int, text: int) -> None:
    if total > MAX_BYTES or text > MAX_JSON_BYTES:
        raise UserError(
            f"it is too large: the limits are {MAX_BYTES >> 30} GB, and {MAX_JSON_BYTES >> 20} MB of log"
        )
