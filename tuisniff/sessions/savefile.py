"""The `.sniff` format: a zip of JSON and `.npy`. See docs/reference/save-format.md.

An autosave is the same file, except that its large arrays lie in a folder beside it and are written once.
"""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from tuisniff.core.errors import UserError, plainly, refusing_misfits
from tuisniff.core.files import atomic_write, shorten
from tuisniff.core.state import State, fingerprint, frozen
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.sessions.migrations import VERSION, migrate
from tuisniff.sessions.notes import LONGEST, Note
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START, Entry, Moment, Snapshot

MAX_BYTES = 4 * 2**30  # unpacked
MAX_JSON_BYTES = 2**27
LARGE = 2**17  # bytes, from which an autosave keeps an array outside the zip

Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Damaged(Exception):
    """What is wrong with a file that was once a save."""


class Array(msgspec.Struct):
    npy: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]


Values = dict[
    str, bool | Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)] | float | str | Array | None
]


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


class Logged(msgspec.Struct, omit_defaults=True):
    step: Count
    end: Count
    verb: str
    label: str
    arguments: Values = {}
    side: Annotated[int, msgspec.Meta(ge=0, le=1)] | None = None


class Stored(msgspec.Struct):
    moment: tuple[Count, Count]
    state: Values


class StoredScript(msgspec.Struct):
    text: str
    path: str = ""


class StoredNote(msgspec.Struct, omit_defaults=True):
    moment: tuple[Count, Count]
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=LONGEST)]
    answer: Annotated[str, msgspec.Meta(max_length=LONGEST)] = ""


class Contents(msgspec.Struct):
    """`session.json`."""

    seed: int
    settings: Values
    data: Values
    now: tuple[Count, Count]
    end: tuple[Count, Count]
    log: list[Logged]
    snapshots: list[Stored]
    drawing: Array | None = None
    other_drawings: list[Array] = []
    mission: str = ""
    scripts: dict[str, StoredScript] = {}
    play: dict[str, str] = {}
    notes: list[StoredNote] = []


def save(saved: SavedSession, path: Path, *, apart: bool = False) -> None:
    """Write a session. With `apart`, large arrays go beside the file, unless they are there already."""
    arrays: dict[str, np.ndarray] = {}

    def named(array: np.ndarray) -> Array:
        arrays[fingerprint(array)] = array
        return Array(fingerprint(array))

    def pack(state: State) -> Values:
        return {
            name: named(value) if isinstance(value, np.ndarray) else value for name, value in state.items()
        }

    setup = saved.setup
    log = [
        Logged(e.step, e.end, e.command.verb, e.label, pack(e.command.arguments), e.command.side)
        for e in saved.log
    ]
    stored = [Stored(snapshot.moment, pack(snapshot.state)) for snapshot in saved.essentials()]
    drawings = [named(drawing) for drawing in saved.drawings]
    contents = msgspec.json.encode(
        Contents(
            setup.seed,
            setup.settings,
            pack(setup.data),
            saved.now,
            saved.end,
            log,
            stored,
            next(iter(drawings), None),
            drawings[1:],
            saved.mission,
            {name: StoredScript(s.text, str(s.path or "")) for name, s in list(setup.scripts.items())},
            saved.play,
            [StoredNote(moment, *note) for moment, note in sorted(saved.notes.items())],
        )
    )
    _check_size(sum(array.nbytes + 256 for array in arrays.values()) + 2 * len(contents), len(contents))
    steps = saved.now.step, saved.end.step
    about = About("tuisniff", VERSION, setup.lab, saved.name, *steps, datetime.now(UTC))

    outside = {
        _beside(path, key): arrays.pop(key) for key in list(arrays) if apart and arrays[key].nbytes >= LARGE
    }
    for target, array in outside.items():
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
            with atomic_write(target) as file:
                np.save(file, array, allow_pickle=False)
    with _writing(path, about) as archive:
        archive.writestr("session.json", contents)
        members = {"thumbnail": saved.thumbnail} | {f"arrays/{key}": array for key, array in arrays.items()}
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, array, allow_pickle=False)
    if apart:
        for unused in set(arrays_folder(path).glob("*")) - outside.keys():
            unused.unlink()


def load(path: Path) -> SavedSession:
    with _reading(path) as (archive, about):
        arrays: dict[str, np.ndarray] = {}
        members = set(archive.namelist())

        def array(key: str) -> np.ndarray:
            if key not in arrays:
                member = f"arrays/{key}.npy"
                with archive.open(member) if member in members else _beside(path, key).open("rb") as file:
                    arrays[key] = frozen(np.lib.format.read_array(file, allow_pickle=False))
            return arrays[key]

        def unpack(values: Values) -> State:
            return {
                name: array(value.npy) if isinstance(value, Array) else value
                for name, value in values.items()
            }

        contents = msgspec.json.decode(archive.read("session.json"), type=Contents)
        _check_order(contents)
        scripts = Scripts({name: Script.saved(name, s.text, s.path) for name, s in contents.scripts.items()})
        saved = SavedSession(
            Setup(about.lab, contents.seed, contents.settings, unpack(contents.data), scripts),
            tuple(
                Entry(e.step, e.end, Command(e.verb, unpack(e.arguments), e.side), e.label)
                for e in contents.log
            ),
            tuple(
                Snapshot(Moment(*stored.moment), unpack(stored.state), True) for stored in contents.snapshots
            ),
            Moment(*contents.now),
            Moment(*contents.end),
            _thumbnail(archive),
            about.name,
            contents.mission,
            contents.play,
            tuple(_drawing(array(d.npy)) for d in (contents.drawing, *contents.other_drawings) if d),
            {Moment(*note.moment): Note(note.text, note.answer) for note in contents.notes},
        )
        with refusing_misfits(f"it cannot be brought up from format {about.version}"):
            return migrate(saved, about.version)


def describe(path: Path) -> tuple[About, np.ndarray]:
    """What a browser shows of a save, with its thumbnail. It reads nothing else."""
    with _reading(path) as (archive, about):
        return about, _thumbnail(archive)


def rename(path: Path, name: str) -> None:
    """Change the name inside a save, and nothing else."""
    about = msgspec.structs.replace(describe(path)[0], name=name)
    # The old file is closed first, since Windows will not replace one that is open.
    with _writing(path, about) as archive, _reading(path) as (source, _):
        for member in source.infolist():
            if member.filename != "about.json":
                with source.open(member) as old, archive.open(member.filename, "w", force_zip64=True) as new:
                    shutil.copyfileobj(old, new)


def arrays_folder(path: Path) -> Path:
    return path.with_suffix(".arrays")


def _beside(path: Path, key: str) -> Path:
    return arrays_folder(path) / f"{key}.npy"


@contextmanager
def _writing(path: Path, about: About) -> Iterator[zipfile.ZipFile]:
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("about.json", msgspec.json.format(msgspec.json.encode(about)))
        yield archive


@contextmanager
def _reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, About]]:
    try:
        if path.exists() and not path.is_file():
            raise UserError("it is not a file")
        _check_size(path.stat().st_size, 0)
        with zipfile.ZipFile(path) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            if "about.json" not in sizes:
                raise UserError("it is not a tuisniff session")
            _check_size(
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


def _thumbnail(archive: zipfile.ZipFile) -> np.ndarray:
    with archive.open("thumbnail.npy") as file:
        image = np.lib.format.read_array(file, allow_pickle=False)
    if image.ndim != 2 or not image.size or image.dtype.kind not in "iu":
        raise Damaged("its thumbnail is not a picture")
    return image.astype(np.uint32) & 0xFFFFFF


def _drawing(values: np.ndarray) -> np.ndarray:
    if values.ndim != 2 or values.dtype.kind != "f" or not (np.abs(values) <= 1).all():
        raise Damaged("its drawing is not a picture")
    return values.astype(np.float32)


def _check_size(total: int, text: int) -> None:
    if total > MAX_BYTES or text > MAX_JSON_BYTES:
        raise UserError(
            f"it is too large: the limits are {MAX_BYTES >> 30} GB, and {MAX_JSON_BYTES >> 20} MB of log"
        )


def _check_order(contents: Contents) -> None:
    """Refuse a timeline that a replay could not follow to its end."""
    log, (last, count) = contents.log, contents.end
    steps = [0, *(step for entry in log for step in (entry.step, entry.end)), last]
    moments = [Moment(*stored.moment) for stored in contents.snapshots]
    placed = [*moments, *(note.moment for note in contents.notes)]
    if not (
        count == len(log)
        and all(a <= b for a, b in pairwise(steps))
        and all(a < b for a, b in pairwise(moments))
        and all(done <= count and steps[2 * done] <= step <= steps[2 * done + 1] for step, done in placed)
        and all(
            s.state.get(f"{side}.step", s.moment[0]) == s.moment[0]
            for s in contents.snapshots
            for side in "AB"
        )
        and contents.now in (START, *moments)
    ):
        raise Damaged("its timeline is out of order")
