"""A list that scrolls within its pane.

The canvas is the pane's grid of terminal cells. The viewport outlasts each frame, and its `y` is how many
rows the list is scrolled by.
"""

from collections.abc import Callable, Iterator
from math import ceil

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.pictures import Viewport


class ScrollingList:
    """Says which of `count` items are in view and where, and keeps the viewport within the list."""

    def __init__(
        self,
        canvas: Canvas,
        count: int,
        viewport: Viewport,
        *,
        pitch: int = 1,
        centred: bool = False,
        reveal: int | None = None,
        reveal_key: object = None,
    ) -> None:
        """Items lie `pitch` rows apart. If they all fit, `centred` puts them midway down the canvas.

        The item at index `reveal` is scrolled into view once, and again whenever that index changes or, if
        it is given, `reveal_key`. In between, the user may scroll away from it.
        """
        self._canvas = canvas
        self._pitch = pitch
        height = (count - 1) * pitch + 1
        if reveal is not None:
            key = reveal if reveal_key is None else reveal_key
            viewport.show(key, (0, reveal * pitch, 0, 1), canvas)  # scroll to this x, y, width and height
        viewport.confine(0, height, canvas)  # do not scroll past either end

        self.overflows = height > canvas.height
        self._top = max((canvas.height - height) // 2, 0) if centred else 0
        first = viewport.y // pitch
        self.visible = range(first, min(first + ceil(canvas.height / pitch), count))

    def rows(self) -> Iterator[tuple[int, Canvas]]:
        """Yield the index of each item in view, with the `pitch` rows that it is to be painted on."""
        for place, index in enumerate(self.visible):
            yield index, self._canvas.window(0, self._top + place * self._pitch, height=self._pitch)

    def on_click(self, act: Callable[[int], object]) -> None:
        """Answer a click on an item with `act(index)`. A click on the rest of the canvas does nothing."""

        def click(x: int, y: int) -> object:
            place = (y - self._top) // self._pitch
            return act(self.visible[place]) if 0 <= place < len(self.visible) else None

        self._canvas.on("click", click)
