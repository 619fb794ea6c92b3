"""The forms that a lab draws its rule's values in. A value takes the first that its shape fits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, prod
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import DIM, PINK
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.stepper.palette import LIGHT, PATTERN, Palette, palette_for

SMALLEST_MAP = 16  # pixels across
Shape = tuple[int, ...]


class Value(NamedTuple):
    name: str
    array: np.ndarray
    is_change: bool = False  # the difference that a line made to the array of that name


class Choice(NamedTuple):
    """The unit that is followed from line to line."""

    unit: int
    name: Callable[[int], str]
    choose: Callable[[int], object]


class Form:
    """Any array, as a matrix or, if that would be too thin to see, folded."""

    def fits(self, value: Value) -> bool:
        return True

    def number(self, value: Value, unit: int) -> np.generic | None:
        """The unit's own number, if the array has one for each."""
        return None

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        """A picture of the unit's own share, if it has many numbers in the array."""
        return None

    def palette(self, value: Value) -> Palette:
        return palette_for(value.array, value.is_change)

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        """Return a legend."""
        array = value.array.squeeze()
        columns = array.size // len(array) if array.ndim > 1 and array.size else None
        if columns and array.size > 100 and not 1 / 16 <= columns / len(array) <= 16:
            columns = None
        palette = self.palette(value)
        paint_grid(canvas, array, palette, columns)
        return palette.legend


@dataclass
class LikeInput(Form):
    """An array of the input's size. With `greys`, `x` itself is drawn as the patterns are."""

    shape: Shape
    greys: bool = False
    ambiguous: bool = False  # the units are as many as the inputs, so only `x` is known to be one

    def fits(self, value: Value) -> bool:
        return value.array.shape in (self.shape, (prod(self.shape),)) and (
            value.name == "x" or not self.ambiguous
        )

    def palette(self, value: Value) -> Palette:
        return PATTERN if self.greys and value.name == "x" else super().palette(value)

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        palette = self.palette(value)
        paint_grid(canvas, value.array, palette, self.shape[-1] if len(self.shape) > 1 else None)
        return palette.legend


@dataclass
class PerUnit(Form):
    """A number for each unit. They lie in so many `columns`, or else in as many as suit the pane."""

    count: int
    columns: int | None = None
    pictures: tuple[str, ...] = ()  # the names of the arrays that are drawn from dark to light

    def palette(self, value: Value) -> Palette:
        if value.name in self.pictures and not value.is_change:
            return palette_for(value.array, colour_map=LIGHT)
        return super().palette(value)

    def fits(self, value: Value) -> bool:
        across = self.columns or 1
        return value.array.shape in ((self.count,), (self.count, 1), (self.count // across, across))

    def number(self, value: Value, unit: int) -> np.generic | None:
        return value.array.flat[unit]

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        palette = self.palette(value)
        paint_grid(canvas, value.array, palette, self.columns, choice.unit, choice.choose, choice.name)
        return palette.legend


@dataclass
class TilePerUnit(Form):
    """A picture of `shape` for each unit, along the first axis or the last."""

    count: int
    shape: Shape
    columns: int | None = None
    patterns: tuple[str, ...] = ()  # the names of the arrays that are drawn in greys, as patterns are

    def fits(self, value: Value) -> bool:
        size = prod(self.shape)
        return value.array.shape in ((self.count, size), (self.count, *self.shape), (size, self.count))

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        return self._rows(value)[unit].reshape(self.shape)

    def palette(self, value: Value) -> Palette:
        return PATTERN if value.name in self.patterns and not value.is_change else super().palette(value)

    def _rows(self, value: Value) -> np.ndarray:
        return value.array if len(value.array) == self.count else value.array.T

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        palette = self.palette(value)
        tiles = Tiles(canvas, self.count, self.shape, Viewport(), reveal=choice.unit, columns=self.columns)
        tiles.paint(palette.colours(tiles.sample(self._rows(value)).astype(float)), {choice.unit: PINK})

        def click(x: int, y: int) -> None:
            if (unit := tiles.under(x, y)) is not None:
                choice.choose(unit)

        canvas.on("click", click)
        return palette.legend


@dataclass
class Mapped(Form):
    """A number for each unit, on square maps that have a unit at each pixel, such as one for each layer.

    A pane that is too small for them all shows the map that holds the followed unit.
    """

    count: int
    maps: Mapping[str, np.ndarray]  # by title

    def fits(self, value: Value) -> bool:
        return value.array.shape == (self.count,)

    def number(self, value: Value, unit: int) -> np.generic | None:
        return value.array[unit]

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        palette = self.palette(value)
        count = len(self.maps)

        def side(across: int) -> int:
            return min(canvas.width // across - 1, 2 * (canvas.height // ceil(count / across) - 1))

        across = max(range(1, count + 1), key=side)
        if side(across) < SMALLEST_MAP:
            seats = next(seats for seats in self.maps.values() if choice.unit in seats)
            _paint_map(canvas, value.array, seats, palette, choice)
            return palette.legend

        width = canvas.width // across
        height = canvas.height // ceil(count / across)
        for index, (title, seats) in enumerate(self.maps.items()):
            part = canvas.window(index % across * width, index // across * height, width - 1, height)
            part.centre(0, title, DIM)
            _paint_map(part.window(0, 1), value.array, seats, palette, choice)
        return palette.legend


def _paint_map(
    canvas: Canvas, values: np.ndarray, seats: np.ndarray, palette: Palette, choice: Choice
) -> None:
    found = np.flatnonzero(seats == choice.unit)
    chosen = int(found[len(found) // 2]) if len(found) else None
    paint_grid(
        canvas, values[seats], palette, len(seats), chosen, lambda at: choice.choose(int(seats.flat[at]))
    )


@dataclass
class Synapses(Form):
    """The weights of all units. Each unit's sum is drawn in the form of `units`, and its own as a picture."""

    name: str
    units: Form
    sums: Callable[[np.ndarray], np.ndarray]
    field: Callable[[np.ndarray, int], np.ndarray]  # with NaN where the unit has no synapse

    def fits(self, value: Value) -> bool:
        return value.name == self.name

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        return self.field(value.array, unit)

    def paint(self, canvas: Canvas, value: Value, choice: Choice) -> Text:
        legend = self.units.paint(canvas, value._replace(array=self.sums(value.array)), choice)
        return ["sums ", *([legend] if isinstance(legend, str) else legend)]


@dataclass
class Forms:
    """How one call of a rule is drawn."""

    forms: Sequence[Form]
    units: int = 0  # how many there are to choose from
    unit: int = 0  # the one to follow until the user chooses another
    unit_name: Callable[[int], str] = "n{}".format
    place: str = ""  # such as "layer 2", if the rule runs in several
    hidden: tuple[str, ...] = ()  # the endings of names whose arrays are only bookkeeping

    def of(self, value: Value) -> Form:
        return next((form for form in self.forms if form.fits(value)), Form())
