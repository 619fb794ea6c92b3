"""The pattern set that a lab draws on, kept as arrays so that it travels with a save.

A pattern is a small picture with a name, from -1 (white) to 1 (black), and a lab is an experiment that shows
patterns to a learner. The packed form of a set is a dictionary: "patterns" is (count, height, width),
"labels" has their names, and "label" is the set's title. If they are patches, "photograph" has the pixels of
all the photographs that they were cut from, "photograph_shapes" their shapes and "label_photographs" their
names. Data from before 0.5.0 has only the first of those three, as one picture.
"""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write, bundled, home, locked
from tuisniff.core.parameters import Size
from tuisniff.core.state import State, frozen, pack_names, unpack_names
from tuisniff.stimuli.patterns import Patterns, load_patterns
from tuisniff.stimuli.patterns.patches import CLIPPED, EDGE, PatchCutter, Photographs
from tuisniff.stimuli.patterns.sets import check_extent
from tuisniff.stimuli.reading import is_table

WHOLE = "whole"  # in place of a kind of patch: each photograph is scaled to one pattern


def pattern_files() -> list[Path]:
    """Return the bundled sets, the classic one first, and then the user's own."""
    sets = sorted(bundled("patterns").glob("*.txt"), key=lambda path: (path.stem != "classic", path))
    return sets + sorted((home() / "patterns").glob("*.txt"))


def add_to_own(name: str, text: str, heading: str = "", gap: str = "\n") -> Path:
    """Append `text` to the file `name` in the user's folder of patterns, and return its path.

    A new file starts with `heading`. In an existing one, `gap` goes before the text.
    """
    path = home() / "patterns" / name
    with locked(path):
        earlier = heading.encode()
        if path.exists():
            earlier = path.read_bytes().rstrip() + gap.encode()
        with atomic_write(path) as file:
            file.write(earlier + text.encode())
    return path


def open_patterns(
    path: Path, size: Size | None, prefer_patches: bool = False, column: str | None = None
) -> Patterns:
    """Load a file of patterns, but refuse a table that is really a time series."""
    patterns = load_patterns(path, size, column=column, prefer_patches=prefer_patches)
    if patterns.values[0].size == 1 and not size and is_table(path):
        raise UserError(f"{path.name} has one number a row, like a time series; try the series lab")
    return patterns


def pack(patterns: Patterns, title: str) -> State:
    """Return patterns as a lab's data: read-only arrays, and text that is safe to print."""
    names = pack_names(map(printable, patterns.names))
    data: State = {"patterns": frozen(patterns.values), "labels": names, "label": title}
    if patterns.class_column:
        data["label_column"] = patterns.class_column
    if patterns.ends:
        data["label_pixel_ends"] = frozen(np.array(patterns.ends, float))
    if patterns.photographs is not None:
        data["photograph"] = patterns.photographs.pixels
        data["photograph_shapes"] = patterns.photographs.shapes
        data["label_photographs"] = pack_names(patterns.photograph_names)
    return data


def photographs_in(data: State) -> Photographs | None:
    """Return the photographs of a packed set, if it has any."""
    if "photograph_shapes" in data:
        return Photographs(data["photograph"], data["photograph_shapes"])
    return Photographs.single(data["photograph"]) if "photograph" in data else None


def title_of(path: Path) -> str:
    """Return a file's name without its ending, made safe to print."""
    return printable(path.resolve().stem)


class PatternSet:
    """Packed patterns, at the size of the lab's grid. Of photographs, they are a fixed sample of patches."""

    def __init__(
        self,
        data: State,
        shape: tuple[int, ...] | None = None,
        patches: str = EDGE,
        in_use: int | None = None,
    ) -> None:
        """`patches` is their kind, or `WHOLE`. They are cut from the first `in_use` photographs, or all."""
        self.title: str = data["label"]
        self.names = unpack_names(data["labels"])
        self.photographs = photographs_in(data)
        self.cutter: PatchCutter | None = None
        self.values: np.ndarray = data["patterns"]
        count, height, width = self.values.shape
        self.shape = shape or (height, width)
        if self.photographs is None:
            if self.shape != (height, width):
                check_extent(count, *self.shape)  # refuses a set that would be too large
                self.values = self._stretched()
        elif patches == WHOLE:
            self.values = self.photographs.whole(self.shape)
            self.names = unpack_names(data["label_photographs"])
        else:
            kind = patches if "photograph_shapes" in data else CLIPPED
            self.cutter = PatchCutter(self.photographs, self.shape, kind, in_use)
            self.values, self.names = self.cutter.sample()
        if len(self.values) != len(self.names):
            raise UserError("the patterns and their names do not fit together")
        # Patterns of one name are a class. Classes are numbered in the order in which they first appear.
        numbers = {name: number for number, name in enumerate(dict.fromkeys(self.names))}
        self.classes = np.array([numbers[name] for name in self.names])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def are_patches(self) -> bool:
        return self.cutter is not None

    @property
    def is_labelled(self) -> bool:
        """Whether there are several classes, and nine patterns in ten share their name with another."""
        counts = np.bincount(self.classes)
        shared = counts[counts > 1]
        return bool(len(shared) > 1 and shared.sum() > 0.9 * len(self))

    def _stretched(self) -> np.ndarray:
        """Return the patterns stretched to `shape`."""
        _, old_height, old_width = self.values.shape
        height, width = self.shape
        rows = _nearest_pixels(old_height, height)
        columns = _nearest_pixels(old_width, width)
        return self.values[:, rows[:, None], columns]

    def inserted(self, index: int, pictures: np.ndarray, name: str) -> State:
        """Return the packed set with more patterns, all of one name, put in before `index`."""
        if self.photographs is not None:
            raise UserError("photographs are not a set to add to; press ‹p› to pick a pattern set")
        names = [*self.names[:index], *[name] * len(pictures), *self.names[index:]]
        return pack(Patterns(np.insert(self.values, index, pictures, axis=0), names), self.title)


def _nearest_pixels(old: int, new: int) -> np.ndarray:
    """Return which of `old` pixels lies under the middle of each of `new` pixels."""
    return ((np.arange(new) + 0.5) * old / new).astype(int)
