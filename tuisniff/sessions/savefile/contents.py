"""`session.json`: a session as JSON, in which each array is known by its fingerprint."""

from collections.abc import Callable
from itertools import pairwise
from typing import Annotated

import msgspec
import numpy as np

from tuisniff.core.state import State, fingerprint
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.models.custom.receipts import hash_path
from tuisniff.sessions.notes import LONGEST, Note
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.savefile.archive import About, Count, Damaged
from tuisniff.sessions.savefile.pieces import Fingerprint
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START, Entry, Moment, Snapshot


class Array(msgspec.Struct):
    npy: Fingerprint


Values = dict[
    str, bool | Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)] | float | str | Array | None
]


Numbers = dict[str, bool | int | float]


class Logged(msgspec.Struct, omit_defaults=True):
    step: Count
    end: Count
    verb: str
    label: str
    arguments: Values = {}
    side: Annotated[int, msgspec.Meta(ge=0, le=1)] | None = None
    in_place: bool = False
    dormant: Numbers = {}


class Stored(msgspec.Struct):
    moment: tuple[Count, Count]
    state: Values


class StoredScript(msgspec.Struct):
    text: str
    path: str = ""  # only the file's name; format 2 has all of it
    path_hash: str = ""

    @classmethod
    def of(cls, script: Script) -> "StoredScript":
        if script.path is None:
            return cls(script.text)
        return cls(script.text, script.code.filename, hash_path(script.path))

    def script(self, name: str) -> Script:
        return Script.saved(name, self.text, self.path_hash or hash_path(self.path))


class StoredNote(msgspec.Struct, omit_defaults=True):
    moment: tuple[Count, Count]
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=LONGEST)]
    answer: Annotated[str, msgspec.Meta(max_length=LONGEST)] = ""


class Contents(msgspec.Struct):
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
    dormant: Numbers = {}


def encode(saved: SavedSession) -> tuple[bytes, dict[str, np.ndarray]]:
    """The JSON, and the arrays that it names."""
    arrays: dict[str, np.ndarray] = {}

    def named(array: np.ndarray) -> Array:
        arrays[fingerprint(array)] = array
        return Array(fingerprint(array))

    def pack(state: State) -> Values:
        return {
            name: named(value) if isinstance(value, np.ndarray) else value for name, value in state.items()
        }

    def logged(entry: Entry) -> Logged:
        command = entry.command
        return Logged(
            entry.step,
            entry.end,
            command.verb,
            entry.label,
            pack(command.arguments),
            command.side,
            command.in_place,
            entry.dormant,
        )

    setup = saved.setup
    log = [logged(entry) for entry in saved.log]
    stored = [Stored(snapshot.moment, pack(snapshot.state)) for snapshot in saved.essentials()]
    drawings = [named(drawing) for drawing in saved.drawings]
    contents = Contents(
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
        {name: StoredScript.of(script) for name, script in saved.scripts_used().items()},
        saved.play,
        [StoredNote(moment, *note) for moment, note in sorted(saved.notes.items())],
        setup.dormant,
    )
    return msgspec.json.encode(contents), arrays


def decode(
    text: bytes, about: About, thumbnail: np.ndarray, array: Callable[[str], np.ndarray]
) -> SavedSession:
    """`array` reads the one that has a given fingerprint."""

    def unpack(values: Values) -> State:
        return {
            name: _numbers(name, array(v.npy)) if isinstance(v, Array) else v for name, v in values.items()
        }

    def entry(logged: Logged) -> Entry:
        command = Command(logged.verb, unpack(logged.arguments), logged.side, logged.in_place)
        return Entry(logged.step, logged.end, command, logged.label, logged.dormant)

    contents = msgspec.json.decode(text, type=Contents)
    _check_order(contents)
    scripts = Scripts({name: stored.script(name) for name, stored in contents.scripts.items()})
    return SavedSession(
        Setup(about.lab, contents.seed, contents.settings, unpack(contents.data), scripts, contents.dormant),
        tuple(map(entry, contents.log)),
        tuple(Snapshot(Moment(*stored.moment), unpack(stored.state), True) for stored in contents.snapshots),
        Moment(*contents.now),
        Moment(*contents.end),
        thumbnail,
        about.name,
        contents.mission,
        contents.play,
        tuple(_drawing(array(d.npy)) for d in (contents.drawing, *contents.other_drawings) if d),
        {Moment(*note.moment): Note(note.text, note.answer) for note in contents.notes},
    )


def _numbers(name: str, values: np.ndarray) -> np.ndarray:
    """Only a user's own learner may hold complex ones."""
    if values.dtype.kind not in ("biufc" if ".learner." in name else "biuf"):
        raise Damaged(f"its array {name[:60]} holds something other than real numbers")
    return values


def _drawing(values: np.ndarray) -> np.ndarray:
    if values.ndim != 2 or values.dtype.kind != "f" or not (np.abs(values) <= 1).all():
        raise Damaged("its drawing is not a picture")
    return values.astype(np.float32)


def _check_order(contents: Contents) -> None:
    """Refuse a timeline that a replay could not follow to its end."""
    log = contents.log
    (last, count) = contents.end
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
