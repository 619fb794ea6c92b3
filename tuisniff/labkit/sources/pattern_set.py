"""The pattern set that a lab draws on, kept as arrays so that it travels with a save.

A pattern is a small picture with a name, from -1 (white) to 1 (black), and a lab is an experiment that shows
patterns to a learner. The packed form of a set is a dictionary: "patterns" is (count, height, width),
"labels" has their names, "label" is the set's title, and "photograph", if present, is the picture that they
were cut from.
"""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write, bundled, home, locked
from tuisniff.core.parameters import Size
from tuisniff.core.state import State, frozen, pack_names, unpack_names
from tuisniff.stimuli.patterns import Patterns, cut_patches, load_patterns
from tuisniff.stimuli.patterns.sets import check_extent
from tuisniff.stimuli.randomness import uniforms
from tuisniff.stimuli.reading import is_table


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


def open_patterns(path: Path, size: Size | None) -> Patterns:
    """Load a file of patterns, but refuse a table that is really a time series."""
    patterns = load_patterns(path, size)
    if patterns.values[0].size == 1 and not size and is_table(path):
        raise UserError(f"{path.name} has one number a row, like a time series; try the series lab")
    return patterns


def pack(patterns: Patterns, title: str) -> State:
    """Return patterns as a lab's data: read-only arrays, and text that is safe to print."""
    names = pack_names(map(printable, patterns.names))
    data: State = {"patterns": frozen(patterns.values), "labels": names, "label": title}
    if patterns.photograph is not None:
        data["photograph"] = frozen(patterns.photograph)
    return data


def title_of(path: Path) -> str:
    """Return a file's name without its ending, made safe to print."""
    return printable(path.resolve().stem)


class PatternSet:
    """Packed patterns, at the size of the lab's grid."""

    def __init__(self, data: State, shape: tuple[int, ...] | None = None) -> None:
        self.title: str = data["label"]
        self.names = unpack_names(data["labels"])
        self.photograph: np.ndarray | None = data.get("photograph")
        self.values: np.ndarray = data["patterns"]
        count, height, width = self.values.shape
        if count != len(self.names):
            raise UserError("the patterns and their names do not fit together")
        self.shape = shape or (height, width)
        if self.shape != (height, width):
            check_extent(count, *self.shape)  # refuses a set that would be too large
            self.values = self._resized()
        # Patterns of one name are a class. Classes are numbered in the order in which they first appear.
        numbers = {name: number for number, name in enumerate(dict.fromkeys(self.names))}
        self.classes = np.array([numbers[name] for name in self.names])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_labelled(self) -> bool:
        """Whether there are several classes, and nine patterns in ten share their name with another."""
        counts = np.bincount(self.classes)
        shared = counts[counts > 1]
        return bool(len(shared) > 1 and shared.sum() > 0.9 * len(self))

    def _resized(self) -> np.ndarray:
        """Return the patterns stretched to `shape`, or patches of that shape cut from the photograph."""
        if self.photograph is not None:
            if any(np.greater(self.shape, self.photograph.shape)):
                raise UserError("the grid would be larger than the photograph")
            # Two random numbers place each patch. They come from seed 0, so they are always the same.
            return cut_patches(self.photograph, self.shape, uniforms(0, step=0, count=len(self), width=2))
        _, old_height, old_width = self.values.shape
        height, width = self.shape
        rows = _nearest_pixels(old_height, height)
        columns = _nearest_pixels(old_width, width)
        return self.values[:, rows[:, None], columns]

    def inserted(self, index: int, pictures: np.ndarray, name: str) -> State:
        """Return the packed set with more patterns, all of one name, put in before `index`."""
        if self.photograph is not None:
            raise UserError(
                "patches of a photograph are not a set to add to; press ‹p› to pick a pattern set"
            )
        names = [*self.names[:index], *[name] * len(pictures), *self.names[index:]]
        return pack(Patterns(np.insert(self.values, index, pictures, axis=0), names), self.title)


def _nearest_pixels(old: int, new: int) -> np.ndarray:
    """Return which of `old` pixels lies under the middle of each of `new` pixels."""
    return ((np.arange(new) + 0.5) * old / new).astype(int)
