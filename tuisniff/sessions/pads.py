"""The drawing pads of a session.

A pad (a `Sketch`) is a grid on which the user draws an input for the learner. Its `values` run from -1
(white) to 1 (black). The playhead holds the running labs, whose source of inputs decides the grid's shape.
"""

from collections.abc import Iterable

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.labkit.sketch import Sketch
from tuisniff.sessions.playhead import Playhead

BLANK = -1  # the value of a cell with no ink on it


class DrawingPads:
    """Keeps a pad for each shape of grid, so that changing the shape loses no drawing."""

    def __init__(self, playhead: Playhead) -> None:
        self._playhead = playhead
        self._by_shape: dict[tuple[int, ...], Sketch] = {}

    @property
    def current(self) -> Sketch:
        """The pad that fits the lab's present input."""
        return self._pad(self._current_shape)

    def drawings(self) -> tuple[np.ndarray, ...]:
        """Return a copy of each pad that is not blank, the current one first."""
        drawn = [frozen(pad.values.copy()) for pad in self._by_shape.values() if (pad.values > BLANK).any()]
        return tuple(sorted(drawn, key=lambda drawing: drawing.shape != self._current_shape))

    def restore(self, drawings: Iterable[np.ndarray]) -> None:
        """Put a copy of each drawing on the pad of its shape."""
        for drawing in drawings:
            self._pad(drawing.shape).values = drawing.copy()

    @property
    def _current_shape(self) -> tuple[int, ...]:
        return self._playhead.sides.labs[0].source.pad_shape

    def _pad(self, shape: tuple[int, ...]) -> Sketch:
        """Return the pad of this shape. If there is none yet, make a blank one."""
        if shape not in self._by_shape:
            brush = self._playhead.sides.entry.view_class.BRUSH  # the size of brush that this lab starts with
            self._by_shape[shape] = Sketch(shape, brush)
        return self._by_shape[shape]
