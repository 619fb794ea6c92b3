"""The pattern set that a lab draws on, kept as arrays so that it travels with a save."""

from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write, bundled, home, locked
from tuisniff.core.parameters import Size
from tuisniff.core.state import State, frozen, pack_names, unpack_names
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.patterns import Patterns, cut_patches, load_patterns
from tuisniff.stimuli.patterns.sets import check_extent
from tuisniff.stimuli.reading import is_table


def pattern_files() -> list[Path]:
    """The bundled sets, the classic one first, and then the user's own."""
    sets = sorted(bundled("patterns").glob("*.txt"), key=lambda path: (path.stem != "classic", path))
    return sets + sorted((home() / "patterns").glob("*.txt"))


def add_to_own(name: str, text: str, heading: str = "", gap: str = "\n") -> Path:
    """Put `text` at the end of a file among the user's own sets. A new file starts with `heading`."""
    path = home() / "patterns" / name
    with locked(path):
        earlier = path.read_bytes().rstrip() + gap.encode() if path.exists() else heading.encode()
        with atomic_write(path) as file:
            file.write(earlier + text.encode())
    return path


def open_patterns(path: Path, size: Size | None) -> Patterns:
    patterns = load_patterns(path, size)
    if patterns.values[0].size == 1 and not size and is_table(path):
        raise UserError(f"{path.name} has one number a row, like a time series; try the series lab")
    return patterns


def pack(patterns: Patterns, title: str) -> State:
    names = pack_names(map(printable, patterns.names))
    data = {"patterns": frozen(patterns.values), "labels": names, "label": title}
    return data if patterns.photograph is None else data | {"photograph": frozen(patterns.photograph)}


def title_of(path: Path) -> str:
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
            check_extent(count, *self.shape)
            self.values = self._resized()
        numbers: dict[str, int] = {}
        self.classes = np.array([numbers.setdefault(name, len(numbers)) for name in self.names])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_labelled(self) -> bool:
        """Whether there are several classes, and nine patterns in ten share their name with another."""
        counts = np.bincount(self.classes)
        shared = counts[counts > 1]
        return bool(len(shared) > 1 and shared.sum() > 0.9 * len(self))

    def _resized(self) -> np.ndarray:
        if self.photograph is not None:
            if any(np.greater(self.shape, self.photograph.shape)):
                raise UserError("the grid would be larger than the photograph")
            return cut_patches(self.photograph, self.shape, uniforms(0, 0, len(self), 2))
        rows, columns = (
            ((np.arange(new) + 0.5) * old / new).astype(int)
            for new, old in zip(self.shape, self.values.shape[1:], strict=True)
        )
        return self.values[:, rows[:, None], columns]

    def inserted(self, index: int, pictures: np.ndarray, name: str) -> State:
        """The packed set with more patterns, all of one name."""
        if self.photograph is not None:
            raise UserError(
                "patches of a photograph are not a set to add to; press ‹p› to pick a pattern set"
            )
        names = [*self.names[:index], *[name] * len(pictures), *self.names[index:]]
        return pack(Patterns(np.insert(self.values, index, pictures, axis=0), names), self.title)
