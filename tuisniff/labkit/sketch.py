"""The picture that the user is drawing, with the mouse or the keys, to show to a learner."""

from collections.abc import Callable, Iterable

import numpy as np

INKS = {"black": 1.0, "dark grey": 0.5, "grey": 0.0, "light grey": -0.5, "white": -1.0}
BLANK = INKS["white"]
BRUSHES = (1, 2, 3, 5, 9)  # the sides of square brushes


class Sketch:
    """A grid from -1 (white) to 1 (black), with a cursor, a pen and its own undo."""

    def __init__(self, shape: tuple[int, ...], brush: int = 1) -> None:
        self.values = np.full(shape, BLANK, np.float32)
        self.cursor = (0, 0)  # row, column
        self.ink = "black"
        self.brush = brush
        self.pen_down = False
        self._stroke_value = INKS[self.ink]  # what the present stroke paints: the ink, or blank
        self._past: list[np.ndarray] = []
        self._undone: list[np.ndarray] = []

    def change(self, edit: Callable[[np.ndarray], np.ndarray]) -> None:
        """Replace the whole drawing, as one thing to undo."""
        self._past.append(self.values)
        self._undone.clear()
        self.values = np.array(edit(self.values), np.float32)

    def press(self, row: int, column: int) -> None:
        """Start a stroke. One that starts on the pen's own ink erases."""
        self.change(np.copy)
        self.cursor = (row, column)
        self._stroke_value = BLANK if self.values[row, column] == INKS[self.ink] else INKS[self.ink]
        self.drag(row, column)

    def drag(self, row: int, column: int) -> None:
        """Continue the stroke in a straight line, so that a quick mouse leaves no gaps."""
        steps = max(abs(row - self.cursor[0]), abs(column - self.cursor[1])) + 1
        path = np.linspace(self.cursor, (row, column), steps).round().astype(int)
        brush_corners = path - (self.brush - 1) // 2
        for y, x in brush_corners:
            self.values[max(y, 0) : y + self.brush, max(x, 0) : x + self.brush] = self._stroke_value
        self.cursor = (row, column)

    def move(self, columns: int, rows: int) -> None:
        """Move the cursor, within the grid, and draw along the way if the pen is down."""
        height, width = self.values.shape
        row, column = self.cursor
        row = min(max(row + rows, 0), height - 1)
        column = min(max(column + columns, 0), width - 1)
        if self.pen_down:
            self.drag(row, column)
        self.cursor = (row, column)

    def toggle_pen(self) -> None:
        """Lift the pen, or put it down and start a stroke at the cursor."""
        self.pen_down = not self.pen_down
        if self.pen_down:
            self.press(*self.cursor)

    def next_ink(self, offered: Iterable[str] = INKS) -> None:
        """Take the ink after the present one, among those that are `offered`."""
        names = list(offered)
        after = names.index(self.ink) + 1 if self.ink in names else 0
        self.ink = names[after % len(names)]
        self._stroke_value = INKS[self.ink]

    def next_brush(self) -> None:
        """Take the next larger brush that is at most half as wide as the grid, or else the smallest."""
        fitting = [size for size in BRUSHES if size == 1 or 2 * size <= max(self.values.shape)]
        self.brush = next((size for size in fitting if size > self.brush), 1)

    def shift(self, columns: int, rows: int) -> None:
        """Move the whole drawing. What leaves at one edge comes back at the other, so nothing is lost."""
        self.change(lambda values: np.roll(values, (rows, columns), axis=(0, 1)))

    def rotate(self) -> None:
        """Turn the drawing a quarter turn clockwise, or a half turn on a grid that is not square."""
        height, width = self.values.shape
        quarter_turns = -1 if height == width else 2
        self.change(lambda values: np.rot90(values, quarter_turns))

    def undo(self) -> None:
        self._swap(self._past, self._undone)

    def redo(self) -> None:
        self._swap(self._undone, self._past)

    def _swap(self, source: list[np.ndarray], sink: list[np.ndarray]) -> None:
        """Lift the pen, put the drawing on the stack `sink`, and take the latest from `source`, if any."""
        self.pen_down = False
        if source:
            sink.append(self.values)
            self.values = source.pop()
