"""`session.json`: a session as JSON, in which each array is known by its fingerprint.

A fingerprint is a hash of an array's contents. A session is an experiment's seed, settings and data, a log of
the user's commands, and snapshots of its state. A moment is (step, number of commands done). A side is one of
two learners that are compared. A script is the text of a user's learning rule.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Annotated

import msgspec
import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State, fingerprint
from tuisniff.labkit.charts import SIDES
from tuisniff.labkit.commands import Command
from tuisniff.models.custom.classes import LiveScript
from tuisniff.models.custom.files import Script, Scripts
from tuisniff.models.custom.receipts import hash_path
from tuisniff.sessions.notes import LONGEST, Note
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.savefile.archive import About, Count, Damaged
from tuisniff.sessions.savefile.pieces import Fingerprint
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START, LogEntry, Moment, Snapshot


class StoredArray(msgspec.Struct):
    """Stands for an array, which is kept outside the JSON under its fingerprint."""

    npy: Fingerprint


Int64 = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
Values = dict[str, bool | Int64 | float | str | StoredArray | None]
Numbers = dict[str, bool | int | float]


class StoredEntry(msgspec.Struct, omit_defaults=True):
    """A log entry and its command, as they are written."""

    step: Count
    end: Count  # the step after the command
    verb: str  # the command's name
    label: str  # a few words on what it did
    arguments: Values = {}
    side: Annotated[int, msgspec.Meta(ge=0, le=1)] | None = None  # None is both
    in_place: bool = False  # the learner carries on, even if the change would usually replace it
    dormant: Numbers = {}  # values that it set, and that the rule has not accepted since an edit


class StoredSnapshot(msgspec.Struct):
    moment: tuple[Count, Count]
    state: Values


class StoredScript(msgspec.Struct):
    """The text of a user's rule, and enough to recognise its file without telling where that is."""

    text: str
    path: str = ""  # only the file's name; format 2 has all of it
    path_hash: str = ""

    @classmethod
    def of(cls, script: Script) -> "StoredScript":
        if isinstance(script, LiveScript):
            raise UserError(f"this run cannot be saved, since {script.obstacle}")
        if script.path is None:
            return cls(script.text)
        return cls(script.text, script.code.filename, hash_path(script.path))

    def script(self, name: str) -> Script:
        """Return the script. It is linked to its file only if this user has run that text from that file."""
        return Script.saved(name, self.text, self.path_hash or hash_path(self.path))


class StoredNote(msgspec.Struct, omit_defaults=True):
    moment: tuple[Count, Count]
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=LONGEST)]
    answer: Annotated[str, msgspec.Meta(max_length=LONGEST)] = ""


class Contents(msgspec.Struct):
    """The whole of `session.json`."""

    seed: int
    settings: Values
    data: Values
    now: tuple[Count, Count]
    end: tuple[Count, Count]
    log: list[StoredEntry]
    snapshots: list[StoredSnapshot]
    drawing: StoredArray | None = None  # the first of the user's unfinished drawings
    other_drawings: list[StoredArray] = []
    mission: str = ""  # the name of the challenge that is being played, if any
    scripts: dict[str, StoredScript] = {}
    play: dict[str, str] = {}  # what that mission needs in order to resume
    notes: list[StoredNote] = []
    dormant: Numbers = {}  # settings that the rule has not accepted since an edit


def encode(saved: SavedSession) -> tuple[bytes, dict[str, np.ndarray]]:
    """Return the JSON, and the arrays that it names, by fingerprint."""
    arrays: dict[str, np.ndarray] = {}

    def store(array: np.ndarray) -> StoredArray:
        key = fingerprint(array)
        arrays[key] = array
        return StoredArray(key)

    def pack(state: State) -> Values:
        """Return a state with each array replaced by a reference to it."""
        return {
            name: store(value) if isinstance(value, np.ndarray) else value for name, value in state.items()
        }

    def pack_entry(entry: LogEntry) -> StoredEntry:
        command = entry.command
        return StoredEntry(
            step=entry.step,
            end=entry.end,
            verb=command.verb,
            label=entry.label,
            arguments=pack(command.arguments),
            side=command.side,
            in_place=command.in_place,
            dormant=entry.dormant,
        )

    log = [pack_entry(entry) for entry in saved.log]
    snapshots = [StoredSnapshot(snapshot.moment, pack(snapshot.state)) for snapshot in saved.essentials()]
    drawings = [store(drawing) for drawing in saved.drawings]
    contents = Contents(
        seed=saved.setup.seed,
        settings=saved.setup.settings,
        data=pack(saved.setup.data),
        now=saved.now,
        end=saved.end,
        log=log,
        snapshots=snapshots,
        drawing=drawings[0] if drawings else None,
        other_drawings=drawings[1:],
        mission=saved.mission,
        scripts={name: StoredScript.of(script) for name, script in saved.scripts_used().items()},
        play=saved.play,
        notes=[StoredNote(moment, note.text, note.answer) for moment, note in sorted(saved.notes.items())],
        dormant=saved.setup.dormant,
    )
    if not _is_in_order(contents):  # it could not be opened, and must not replace a file that can
        raise UserError("the session's timeline is out of order, so it was not saved")
    return msgspec.json.encode(contents), arrays


def decode(
    text: bytes, about: About, thumbnail: np.ndarray, read_array: Callable[[str], np.ndarray]
) -> SavedSession:
    """Check the JSON, and return its session. `read_array` reads the array that has a given fingerprint."""

    def unpack(values: Values) -> State:
        """Return a state with each reference replaced by its array."""
        state: State = dict(values)
        for name, value in values.items():
            if isinstance(value, StoredArray):
                state[name] = _checked_numbers(name, read_array(value.npy))
        return state

    def unpack_entry(stored: StoredEntry) -> LogEntry:
        command = Command(stored.verb, unpack(stored.arguments), stored.side, stored.in_place)
        return LogEntry(stored.step, stored.end, command, stored.label, stored.dormant)

    def unpack_snapshot(stored: StoredSnapshot) -> Snapshot:
        return Snapshot(Moment(*stored.moment), unpack(stored.state), saved=True)

    contents = msgspec.json.decode(text, type=Contents)
    if not _is_in_order(contents):
        raise Damaged("its timeline is out of order")
    scripts = Scripts({name: stored.script(name) for name, stored in contents.scripts.items()})
    setup = Setup(
        about.lab, contents.seed, contents.settings, unpack(contents.data), scripts, contents.dormant
    )
    drawings = [drawing for drawing in (contents.drawing, *contents.other_drawings) if drawing]
    return SavedSession(
        setup=setup,
        log=tuple(map(unpack_entry, contents.log)),
        snapshots=tuple(map(unpack_snapshot, contents.snapshots)),
        now=Moment(*contents.now),
        end=Moment(*contents.end),
        thumbnail=thumbnail,
        name=about.name,
        mission=contents.mission,
        play=contents.play,
        drawings=tuple(_checked_drawing(read_array(drawing.npy)) for drawing in drawings),
        notes={Moment(*note.moment): Note(note.text, note.answer) for note in contents.notes},
    )


def _checked_numbers(name: str, values: np.ndarray) -> np.ndarray:
    """Refuse an array of anything but real numbers. Only a user's own learner may hold complex ones."""
    allowed_kinds = "biufc" if ".learner." in name else "biuf"  # numpy's letters for kinds of dtype
    if values.dtype.kind not in allowed_kinds:
        raise Damaged(f"its array {name[:60]} holds something other than real numbers")
    return values


def _checked_drawing(values: np.ndarray) -> np.ndarray:
    """Return a drawing as float32. Refuse it unless it is a matrix of floats from -1 to 1."""
    if values.ndim != 2 or values.dtype.kind != "f" or not (np.abs(values) <= 1).all():
        raise Damaged("its drawing is not a picture")
    return values.astype(np.float32)


def _is_in_order(contents: Contents) -> bool:
    """Whether a replay could follow the timeline to its end, and meet each snapshot and note on the way."""
    end = Moment(*contents.end)
    # For each number of commands done, the first and the last step that a moment can have.
    first_steps = [0, *(entry.end for entry in contents.log)]
    last_steps = [*(entry.step for entry in contents.log), end.step]
    log_is_in_order = (
        end.done == len(contents.log)
        and all(entry.step <= entry.end for entry in contents.log)
        and all(first <= last for first, last in zip(first_steps, last_steps, strict=True))
    )

    def is_on_timeline(moment: Moment) -> bool:
        return moment.done <= end.done and first_steps[moment.done] <= moment.step <= last_steps[moment.done]

    snapshot_moments = [Moment(*stored.moment) for stored in contents.snapshots]
    note_moments = [Moment(*note.moment) for note in contents.notes]
    return (
        log_is_in_order
        and all(earlier < later for earlier, later in pairwise(snapshot_moments))
        and all(map(is_on_timeline, snapshot_moments + note_moments))
        and all(map(_is_at_its_step, contents.snapshots))
        and contents.now in (START, *snapshot_moments)
    )


def _is_at_its_step(snapshot: StoredSnapshot) -> bool:
    """Whether each side's state is of the step that the snapshot is filed under."""
    step, _ = snapshot.moment
    return all(snapshot.state.get(f"{side}.step", step) == step for side in SIDES)
