"""Forms: the ways to draw the arrays of a learning rule, while the user steps through its code.

Each lab (experiment) lists its forms, and an array takes the first that it fits. A unit is one neuron, node
or column of the learner, and the user follows one from line to line. `x` is the rule's name for its input. To
fold an array is to wrap its numbers into rows of any length that suits the pane. A palette is a colour map
with its range and its legend, and every `paint` returns that legend.
"""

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
THINNEST = 16  # how many times one side of a matrix may be the other, before it is folded
SMALL_MATRIX = 100  # numbers, up to which a matrix is never folded
Shape = tuple[int, ...]


class Value(NamedTuple):
    """An array that a line read or made, with its name in the rule."""

    name: str
    array: np.ndarray
    is_change: bool = False  # the difference that a line made to the array of that name


class FollowedUnit(NamedTuple):
    """The unit that is followed from line to line."""

    unit: int
    name: Callable[[int], str]  # gives any unit's name
    choose: Callable[[int], object]  # makes another unit the followed one


class Form:
    """A way to draw an array. This base draws any, as a matrix or, if that is too thin to see, folded."""

    def fits(self, value: Value) -> bool:
        """Return whether the value can be drawn in this form."""
        return True

    def number(self, value: Value, unit: int) -> np.generic | None:
        """Return the unit's own number, if the array has one for each."""
        return None

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        """Return a picture of the unit's own share, if it has many numbers in the array."""
        return None

    def palette(self, value: Value) -> Palette:
        """Return the colours to draw the value in. By default, they suit its range and its signs."""
        return palette_for(value.array, value.is_change)

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Draw the value, and return a legend."""
        array = value.array.squeeze()
        palette = self.palette(value)
        paint_grid(canvas, array, palette, _matrix_columns(array))
        return palette.legend


def _matrix_columns(array: np.ndarray) -> int | None:
    """Return the columns of an array as a matrix, or None if it should be folded to suit the pane."""
    if array.ndim < 2 or not array.size:
        return None
    rows = len(array)
    columns = array.size // rows
    is_thin = max(rows, columns) > THINNEST * min(rows, columns)
    return None if is_thin and array.size > SMALL_MATRIX else columns


@dataclass
class LikeInput(Form):
    """An array of the input's size. With `greys`, `x` itself is drawn as the patterns are."""

    shape: Shape
    greys: bool = False
    ambiguous: bool = False  # the units are as many as the inputs, so only `x` is known to be one

    def fits(self, value: Value) -> bool:
        """Return whether the array has the input's shape, or is that shape flattened."""
        if self.ambiguous and value.name != "x":
            return False
        flat = (prod(self.shape),)
        return value.array.shape in (self.shape, flat)

    def palette(self, value: Value) -> Palette:
        return PATTERN if self.greys and value.name == "x" else super().palette(value)

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Draw the array in the input's shape, and return a legend."""
        palette = self.palette(value)
        columns = self.shape[-1] if len(self.shape) > 1 else None
        paint_grid(canvas, value.array, palette, columns)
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
        """Return whether the array has one number for each unit: flat, as a column, or as their grid."""
        across = self.columns or 1
        return value.array.shape in ((self.count,), (self.count, 1), (self.count // across, across))

    def number(self, value: Value, unit: int) -> np.generic | None:
        return value.array.flat[unit]

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Draw the units' numbers as a grid, in which a click follows a unit, and return a legend."""
        palette = self.palette(value)
        paint_grid(canvas, value.array, palette, self.columns, followed.unit, followed.choose, followed.name)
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
        """Return one unit's picture."""
        return self._rows(value)[unit].reshape(self.shape)

    def palette(self, value: Value) -> Palette:
        return PATTERN if value.name in self.patterns and not value.is_change else super().palette(value)

    def _rows(self, value: Value) -> np.ndarray:
        """Return the array with the units along its first axis."""
        return value.array if len(value.array) == self.count else value.array.T

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Draw the units' pictures, with the followed one framed, and return a legend.

        A click on a picture follows that unit.
        """
        palette = self.palette(value)
        tiles = Tiles(canvas, self.count, self.shape, Viewport(), reveal=followed.unit, columns=self.columns)
        in_view = tiles.sample(self._rows(value)).astype(float)
        tiles.paint(palette.colours(in_view), {followed.unit: PINK})

        def click(x: int, y: int) -> None:
            if (unit := tiles.under(x, y)) is not None:
                followed.choose(unit)

        canvas.on("click", click)
        return palette.legend


@dataclass
class Mapped(Form):
    """A number for each unit, on square maps that have a unit at each pixel, such as one for each layer.

    A pane that is too small for them all shows the map that holds the followed unit.
    """

    count: int
    maps: Mapping[str, np.ndarray]  # the unit at each pixel of each map, by the map's title

    def fits(self, value: Value) -> bool:
        return value.array.shape == (self.count,)

    def number(self, value: Value, unit: int) -> np.generic | None:
        return value.array[unit]

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Draw the maps under their titles, as large as they fit, and return a legend."""
        palette = self.palette(value)
        count = len(self.maps)

        def side(across: int) -> int:
            """Return the pixels across each map, less a gap and a title, with so many maps in a row."""
            down = ceil(count / across)
            return min(canvas.width // across - 1, 2 * (canvas.height // down - 1))

        across = max(range(1, count + 1), key=side)
        if side(across) < SMALLEST_MAP:
            unit_map = next(unit_map for unit_map in self.maps.values() if followed.unit in unit_map)
            _paint_map(canvas, value.array, unit_map, palette, followed)
            return palette.legend

        width = canvas.width // across
        height = canvas.height // ceil(count / across)
        for index, (title, unit_map) in enumerate(self.maps.items()):
            row, column = divmod(index, across)
            part = canvas.window(column * width, row * height, width - 1, height)
            part.centre(0, title, DIM)
            _paint_map(part.window(0, 1), value.array, unit_map, palette, followed)
        return palette.legend


def _paint_map(
    canvas: Canvas, values: np.ndarray, unit_map: np.ndarray, palette: Palette, followed: FollowedUnit
) -> None:
    """Draw the value of the unit at each pixel of a map, and mark the middle of the followed unit's."""
    pixels = np.flatnonzero(unit_map == followed.unit)
    marked = int(pixels[len(pixels) // 2]) if len(pixels) else None

    def choose(pixel: int) -> object:
        return followed.choose(int(unit_map.flat[pixel]))

    paint_grid(canvas, values[unit_map], palette, len(unit_map), marked, choose)


@dataclass
class Synapses(Form):
    """The weights of all units. Each unit's sum is drawn in the form of `units`, and its own as a picture."""

    name: str  # of the array of weights
    units: Form
    sums: Callable[[np.ndarray], np.ndarray]  # gives each unit's sum, from the weights
    field: Callable[[np.ndarray, int], np.ndarray]  # gives one unit's picture, with NaN for no synapse

    def fits(self, value: Value) -> bool:
        return value.name == self.name

    def part(self, value: Value, unit: int) -> np.ndarray | None:
        """Return the picture of one unit's weights."""
        return self.field(value.array, unit)

    def paint(self, canvas: Canvas, value: Value, followed: FollowedUnit) -> Text:
        """Draw the sum of each unit's weights, and return a legend."""
        legend = self.units.paint(canvas, value._replace(array=self.sums(value.array)), followed)
        spans = [legend] if isinstance(legend, str) else legend
        return ["sums ", *spans]


@dataclass
class Forms:
    """The forms for one call of a rule's method, and the units that can be followed in it."""

    forms: Sequence[Form]
    units: int = 0  # how many there are to choose from
    unit: int = 0  # the one to follow until the user chooses another
    unit_name: Callable[[int], str] = "n{}".format
    place: str = ""  # such as "layer 2", if the rule runs in several
    hidden: tuple[str, ...] = ()  # the endings of names whose arrays are only bookkeeping

    def of(self, value: Value) -> Form:
        """Return the first form that the value fits, or else the plain one."""
        return next((form for form in self.forms if form.fits(value)), Form())
