"""The forms that a lab draws its rule's values in. A value takes the first that its shape fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import PINK
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.stepper.grids import paint_grid
from tuisniff.labkit.stepper.palette import PATTERN, Palette, palette_for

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
class Forms:
    """How one call of a rule is drawn."""

    forms: Sequence[Form]
    units: int = 0  # how many there are to choose from
    unit: int = 0  # the one to follow until the user chooses another
    unit_name: Callable[[int], str] = "n{}".format
    place: str = ""  # such as "layer 2", if the rule runs in several

    def of(self, value: Value) -> Form:
        return next((form for form in self.forms if form.fits(value)), Form())
