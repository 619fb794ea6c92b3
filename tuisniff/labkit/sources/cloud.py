"""Sources of patterns that are points: those of two inputs, and the rows of a table of measurements.

A source chooses the inputs that a learner is shown. A cloud is a set of such points, each kept as a pattern
with values from -1 to 1. It is drawn on a plane through the inputs' space, where a place is (across, up). The
pad is the grid that the user draws on, and `sprayed` turns a drawing into places: the darker a cell, the
more. Only the first `use_first` points are in use. `data` is the dictionary of arrays that is saved with the
lab, and to pack patterns is to make it. A verb is a method that a user's command may call.
"""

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
DRAWN = "drawings-cloud.csv"  # the user's own file of painted points
NO_CLASS = -1


def is_cloud(data: State, inputs: int) -> bool:
    """Return whether the data is a table of measurements, or else patterns of two `inputs`."""
    return "plane" in data or (inputs == 2 and "photograph" not in data)


class Cloud:
    """What packed points hold beyond their values: their plane, and their columns' names and units."""

    def __init__(self, data: State, patterns: PatternSet) -> None:
        plane = data.get("plane", np.vstack(FLAT))  # its centre, above its two axes
        self.plane = Plane(plane[0], plane[1:])
        self.headings = unpack_names(data.get("label_headings", pack_names(["first", "second"])))
        self.ends: np.ndarray = data.get("label_ends", _unit_ends())  # what -1 and 1 mean in each column
        self.shares: np.ndarray = data.get("label_shares", np.ones(2))  # of the variance, on each main axis
        self.filled = int(data.get("label_filled", 0))  # how many blank cells of the table were filled in
        self._check(plane, inputs=patterns.values[0].size)

        # A point that shares its name with no other is of no class.
        _, first_of_name, counts = np.unique(patterns.classes, return_index=True, return_counts=True)
        shared = counts > 1
        class_of_name = np.where(shared, shared.cumsum() - 1, NO_CLASS)
        self.classes = class_of_name[patterns.classes]
        self.class_names = [patterns.names[index] for index in first_of_name[shared]]
        self.named = patterns.is_labelled  # whether there are several classes, and most points have one

    def _check(self, plane: np.ndarray, inputs: int) -> None:
        """Refuse saved data whose shapes disagree, or whose plane has an axis of no length."""
        shapes_agree = (
            plane.shape == (3, inputs)
            and len(self.headings) == inputs
            and self.ends.shape == (2, inputs)
            and self.shares.shape == (2,)
        )
        if not shapes_agree or not (plane[1:] ** 2).sum(axis=1).all():
            raise UserError("the points and their plane do not fit together")

    def in_units(self, values: np.ndarray) -> np.ndarray:
        """Convert values from -1 to 1 into the units of their columns."""
        return _stretched(values, self.ends)


def _stretched(values: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Map -1 to the low end of each column, and 1 to its high end."""
    low, high = ends
    return low + (values + 1) / 2 * (high - low)


def _unit_ends() -> np.ndarray:
    """Return the ends of two columns that already run from -1 to 1."""
    return np.array([[-1.0, -1.0], [1.0, 1.0]])


class PatternsOrPoints(PatternSource):
    """A source of patterns. If the data is a cloud, calling this class makes a `CloudSource`."""

    def __new__(cls, seed: int, settings: Settings, data: State) -> Any:
        if not is_cloud(data, settings["width"] * settings["height"]):
            return super().__new__(PatternsOrPoints)
        return super().__new__(DriftingSource if "lap" in data else CloudSource)

    @classmethod
    def library(cls) -> list[Path]:
        """Return the pattern sets and the clouds, the bundled ones before the user's own."""
        folder = bundled("patterns")
        clouds = [*sorted(folder.glob("*.csv")), *(home() / "patterns").glob(DRAWN)]
        return sorted(super().library() + clouds, key=lambda path: path.parent != folder)

    @classmethod
    def packed(cls, patterns: Patterns, path: Path) -> tuple[State, Settings]:
        """Pack patterns. A table of measurements also gets its columns, and the plane to be drawn in."""
        columns = patterns.columns
        if columns is None:
            return super().packed(patterns, path)
        in_library = path.resolve() in [known.resolve() for known in cls.library()]
        if in_library and len(columns.headings) == 2 and np.abs(columns.ends).max() <= 1:
            patterns, columns = _as_written(patterns, columns)

        points = patterns.values[:, 0]
        if points.shape[1] > 2:
            plane, shares = main_axes(points)
        else:
            plane = FLAT
            shares = np.ones(2)
        data, settings = super().packed(patterns, path)
        data["plane"] = frozen(np.vstack(plane))
        data["label_shares"] = frozen(shares)
        data["label_headings"] = pack_names(columns.headings)
        data["label_ends"] = frozen(columns.ends)
        data["label_filled"] = columns.filled
        if in_library and path.stem == "drift":
            data["lap"] = LAP
        return data, settings

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        """Fix the grid's size for measurements, which cannot be stretched to another as pixels can."""
        parameters = super().parameters_for(data)
        if "plane" not in data:
            return parameters
        sides = zip(("height", "width"), data["patterns"].shape[1:], strict=True)
        fixed = [replace(cls.PARAMETERS[name], default=side, low=side, high=side) for name, side in sides]
        return Parameters(*parameters, *fixed)


def _as_written(patterns: Patterns, columns: Columns) -> tuple[Patterns, Columns]:
    """Undo the scaling of each column, since bundled and painted clouds were made to lie in the plane."""
    values = np.clip(_stretched(patterns.values, columns.ends), -1, 1).astype(np.float32)
    return replace(patterns, values=values), columns._replace(ends=_unit_ends())


class CloudSource(PatternsOrPoints):
    """Shows a cloud's points. A drawing is a painted cloud, or one point in the shape of a pattern."""

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.cloud = Cloud(data, self.patterns)

    @property
    def scored(self) -> tuple[str, ...]:
        """The names of the scores that apply. A table has no `held`, and no `accuracy` without classes.

        `held` counts the patterns whose every pixel has been learned, and a point has no pixels. `accuracy`
        is how often an input's class is recognised.
        """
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
        """Return where some of the points now are in the plane."""
        values = self.now(self.patterns.values[which])
        return self.cloud.plane.flatten(values.reshape(len(values), -1))

    def name(self, index: int) -> str:
        """Return what a sentence calls a point. `UNLISTED` stands for one that is not in the set."""
        if index == UNLISTED:
            return "a point of yours"
        name = self.patterns.names[index]
        return f"point {index + 1}" if name.startswith("pattern ") else f"“{name}”"

    def checked(self, picture: np.ndarray) -> np.ndarray:
        """Return the points that a drawing stands for, or raise `UserError` if there are none."""
        if picture.shape == self.patterns.shape and (np.abs(picture) <= 1).all():
            return np.array(picture[None], np.float32)
        places = sprayed(super().checked(picture))
        if not len(places):
            raise UserError("the pad is empty; paint some points first")
        return self.cloud.plane.lift(places).reshape(-1, *self.patterns.shape)  # from places to inputs

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Show one of the points that `checked` returned, at random."""
        index = int(self._random_numbers(step, 1)[0, 0] * len(picture))
        return super().show(step, picture[index])

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be."""
        finite = dict.fromkeys(("data.label_ends", "data.label_shares"), (-1e300, 1e300))
        return super().ranges() | finite | {"data.plane": (-100, 100)}

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        """Add a drawing's points to the cloud, all with one name."""
        return self._add(self.checked(picture), name)

    def _add(self, pictures: np.ndarray, name: str) -> str:
        """Insert points after those in use, work out the classes again, and return a message."""
        message = super()._add(pictures, name)
        self.cloud = Cloud(self.data, self.patterns)
        return message if len(pictures) == 1 else f"Added {len(pictures):,} points of “{name}”"

    def save_drawing(self, picture: np.ndarray, name: str) -> Path:
        """Append a drawing's points to the user's own CSV file, labelled `name`, and return its path."""
        label = printable(name).lstrip("=+-@ ").replace('"', '""')  # a spreadsheet must find no formula
        rows = "".join(f'{x:.3f},{y:.3f},"{label}"\n' for x, y in sprayed(picture))
        return add_to_own(DRAWN, rows, heading="x,y,label\n")


class DriftingSource(CloudSource):
    """A cloud that turns about the middle of the plane, a little at each step."""

    STATE = (*CloudSource.STATE, "age")  # the attributes that are saved

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.lap = data["lap"]  # steps to go once round
        self.age = 0  # steps so far
        if self.clean.size != 2 or not isinstance(self.lap, int) or self.lap < 1:
            raise UserError("the cloud's drift is impossible")

    def now(self, values: np.ndarray) -> np.ndarray:
        """Return points turned by the drift so far."""
        return turned(values, self.age / self.lap)

    def stream(self, step: int, count: int) -> np.ndarray:
        """Return `count` random points with noise, each turned as far as the cloud is at its own step."""
        draws = self._random_numbers(step, count)
        indices = self._random_indices(draws)
        laps = (self.age + 1 + np.arange(count)) / self.lap
        return self._present(indices, turned(self.cut(indices, draws), laps), draws)

    def _present(self, indices: np.ndarray, clean: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """Return noisy inputs for a batch of points, and move the drift on by a step for each."""
        self.age += len(indices)
        return super()._present(indices, clean, draws)

    def _add(self, pictures: np.ndarray, name: str) -> str:
        """Add points, turned back by the drift so far, so that they set out from where they were painted."""
        return super()._add(turned(pictures, -self.age / self.lap), name)

    def ranges(self) -> Ranges:
        """Return the limits on the values in an opened save, including the drift's age."""
        return super().ranges() | {"stimuli.age": (0, 2**62)}
