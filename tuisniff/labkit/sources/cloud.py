"""Patterns that are points: those of two inputs, and the rows of a table of measurements."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import bundled, home
from tuisniff.core.parameters import Parameters, Settings
from tuisniff.core.state import Ranges, State, frozen, pack_names, unpack_names
from tuisniff.labkit.commands import verb
from tuisniff.labkit.sources.pattern_set import PatternSet, add_to_own
from tuisniff.labkit.sources.patterns import UNLISTED, PatternSource
from tuisniff.stimuli.patterns.plane import FLAT, Plane, cells_of, main_axes, sprayed, turned
from tuisniff.stimuli.patterns.sets import Columns, Patterns

PAD = 16  # cells across the drawing pad, which covers the plane
LAP = 2400  # steps in which the bundled cloud `drift` goes once round
DRAWN = "drawings-cloud.csv"


def is_cloud(data: State, inputs: int) -> bool:
    return "plane" in data or (inputs == 2 and "photograph" not in data)


class Cloud:
    """What packed points hold beyond their values: their plane, and their columns' names and units."""

    def __init__(self, data: State, patterns: PatternSet) -> None:
        inputs = patterns.values[0].size
        plane = data.get("plane", np.vstack(FLAT))
        self.plane = Plane(plane[0], plane[1:])
        self.headings = unpack_names(data.get("label_headings", pack_names(["first", "second"])))
        self.ends: np.ndarray = data.get("label_ends", np.array([[-1.0, -1], [1, 1]]))  # what -1 and 1 mean
        self.shares: np.ndarray = data.get("label_shares", np.ones(2))  # of the variance, on each main axis
        self.filled = int(data.get("label_filled", 0))
        shapes = plane.shape, len(self.headings), self.ends.shape, self.shares.shape
        if shapes != ((3, inputs), inputs, (2, inputs), (2,)) or not (plane[1:] ** 2).sum(axis=1).all():
            raise UserError("the points and their plane do not fit together")
        # A point that shares its name with no other is of no class, which is -1.
        _, first, counts = np.unique(patterns.classes, return_index=True, return_counts=True)
        shared = counts > 1
        self.classes = np.where(shared, shared.cumsum() - 1, -1)[patterns.classes]
        self.class_names = [patterns.names[index] for index in first[shared]]
        self.named = patterns.is_labelled

    def in_units(self, values: np.ndarray) -> np.ndarray:
        return self.ends[0] + (values + 1) / 2 * (self.ends[1] - self.ends[0])


class PatternsOrPoints(PatternSource):
    """Making one gives a `CloudSource` if the data is a cloud."""

    def __new__(cls, seed: int, settings: Settings, data: State) -> Any:
        if not is_cloud(data, settings["width"] * settings["height"]):
            return super().__new__(PatternsOrPoints)
        return super().__new__(DriftingSource if "lap" in data else CloudSource)

    @classmethod
    def library(cls) -> list[Path]:
        clouds = [*sorted(bundled("patterns").glob("*.csv")), *(home() / "patterns").glob(DRAWN)]
        return sorted(super().library() + clouds, key=lambda path: path.parent != bundled("patterns"))

    @classmethod
    def packed(cls, patterns: Patterns, path: Path) -> tuple[State, Settings]:
        if (columns := patterns.columns) is None:
            return super().packed(patterns, path)
        listed = path.resolve() in [known.resolve() for known in cls.library()]
        if listed and len(columns.headings) == 2 and np.abs(columns.ends).max() <= 1:
            patterns, columns = _as_written(patterns, columns)
        values = patterns.values[:, 0]
        plane, shares = main_axes(values) if values.shape[1] > 2 else (FLAT, np.ones(2))
        data, settings = super().packed(patterns, path)
        data |= {"plane": frozen(np.vstack(plane)), "label_shares": frozen(shares)}
        data |= {"label_headings": pack_names(columns.headings), "label_ends": frozen(columns.ends)}
        data |= {"label_filled": columns.filled} | ({"lap": LAP} if listed and path.stem == "drift" else {})
        return data, settings

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        """Measurements cannot be stretched to another grid, as pixels can."""
        sides = zip(("height", "width"), data["patterns"].shape[1:], strict=True) if "plane" in data else ()
        fixed = [replace(cls.PARAMETERS[name], default=side, low=side, high=side) for name, side in sides]
        return Parameters(*super().parameters_for(data), *fixed)


def _as_written(patterns: Patterns, columns: Columns) -> tuple[Patterns, Columns]:
    """Bundled and painted clouds were made for the plane, so they keep their places in it."""
    low, high = columns.ends
    values = np.clip(low + (patterns.values + 1) / 2 * (high - low), -1, 1).astype(np.float32)
    return replace(patterns, values=values), columns._replace(ends=np.array([[-1.0, -1], [1, 1]]))


class CloudSource(PatternsOrPoints):
    """A drawing is a painted cloud, or else one point, in the shape of a pattern."""

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.cloud = Cloud(data, self.patterns)

    @property
    def scored(self) -> tuple[str, ...]:
        """A point has no pixels to hold, and only one with a class can be answered rightly."""
        if "plane" not in self.data:
            return super().scored
        return ("accuracy",) if self.cloud.named else ()

    @property
    def pad_shape(self) -> tuple[int, ...]:
        return PAD, PAD

    @property
    def pad(self) -> np.ndarray:
        """The points in use, as a drawing: those cells that hold any."""
        drawing = np.full(self.pad_shape, -1, np.float32)
        drawing[cells_of(self.places(slice(self.settings["use_first"])), PAD)] = 1
        return drawing

    def places(self, which: np.ndarray | slice) -> np.ndarray:
        """Where some of the points are in the plane, now."""
        values = self.now(self.patterns.values[which])
        return self.cloud.plane.flatten(values.reshape(len(values), -1))

    def name(self, index: int) -> str:
        if index == UNLISTED:
            return "a point of yours"
        name = self.patterns.names[index]
        return f"point {index + 1}" if name.startswith("pattern ") else f"“{name}”"

    def checked(self, picture: np.ndarray) -> np.ndarray:
        """The points that a drawing stands for."""
        if picture.shape == self.patterns.shape and (np.abs(picture) <= 1).all():
            return np.array(picture[None], np.float32)
        if not len(places := sprayed(super().checked(picture))):
            raise UserError("the pad is empty; paint some points first")
        return self.cloud.plane.lift(places).reshape(-1, *self.patterns.shape)

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """One of the `checked` points, at random."""
        return super().show(step, picture[int(self._chance(step, 1)[0, 0] * len(picture))])

    def ranges(self) -> Ranges:
        finite = dict.fromkeys(("data.label_ends", "data.label_shares"), (-1e300, 1e300))
        return super().ranges() | finite | {"data.plane": (-100, 100)}

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        return self._add(self.checked(picture), name)

    def _add(self, pictures: np.ndarray, name: str) -> str:
        said = super()._add(pictures, name)
        self.cloud = Cloud(self.data, self.patterns)
        return said if len(pictures) == 1 else f"Added {len(pictures):,} points of “{name}”"

    def save_drawing(self, picture: np.ndarray, name: str) -> Path:
        label = printable(name).lstrip("=+-@ ").replace('"', '""')  # a spreadsheet must find no formula
        rows = "".join(f'{x:.3f},{y:.3f},"{label}"\n' for x, y in sprayed(picture))
        return add_to_own(DRAWN, rows, heading="x,y,label\n")


class DriftingSource(CloudSource):
    """The cloud turns about the middle of the plane, a little at each step."""

    STATE = (*CloudSource.STATE, "age")

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.lap = data["lap"]  # steps to go once round
        self.age = 0  # steps so far
        if self.clean.size != 2 or not isinstance(self.lap, int) or self.lap < 1:
            raise UserError("the cloud's drift is impossible")

    def now(self, values: np.ndarray) -> np.ndarray:
        return turned(values, self.age / self.lap)

    def stream(self, step: int, count: int) -> np.ndarray:
        chance = self._chance(step, count)
        indices = (chance[:, 0] * self.settings["use_first"]).astype(np.int32)
        laps = (self.age + 1 + np.arange(count)) / self.lap
        return self._present(indices, turned(self.cut(indices, chance), laps), chance)

    def _present(self, indices: np.ndarray, clean: np.ndarray, chance: np.ndarray) -> np.ndarray:
        self.age += len(indices)
        return super()._present(indices, clean, chance)

    def _add(self, pictures: np.ndarray, name: str) -> str:
        """Painted points set out from where they were painted."""
        return super()._add(turned(pictures, -self.age / self.lap), name)

    def ranges(self) -> Ranges:
        return super().ranges() | {"stimuli.age": (0, 2**62)}
