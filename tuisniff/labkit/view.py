"""What a lab shows: its panes and its sentences. Looking never changes a lab."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Generic, TypeVar

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import GREYS, shade
from tuisniff.drawing.layout import Layout, Pane
from tuisniff.drawing.pictures import Viewport, show, shrink
from tuisniff.labkit.curves import Curves
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.layouts import BoardParts, charts_below
from tuisniff.labkit.measure import Measure

Shown = TypeVar("Shown", bound=Lab)


@dataclass
class Look:
    """How the user is looking at a lab. None of it is logged or saved."""

    view: int = 0  # counts presses of `v`
    selected: int | None = None  # the unit under the inspector
    drawing: np.ndarray | None = None  # the drawing in progress, for the learner to answer without learning
    cursor: tuple[int, int] = (0, 0)  # its row and column in that drawing
    running: bool = False
    fast: bool = False  # whether steps go by too quickly to follow each
    plain: bool = False  # whether the terminal has too few colours to tell hues apart
    side: int = 0
    focus: str = ""  # a pane's name
    maximised: bool = False
    earlier_curves: Curves | None = None  # from before an edit of the rule, charted dimly behind
    viewports: defaultdict[str, Viewport] = field(default_factory=lambda: defaultdict(Viewport))
    second_viewports: defaultdict[str, Viewport] = field(default_factory=lambda: defaultdict(Viewport))

    def at(self, side: int | None) -> "Look":
        """The look for one of two compared sides, which scroll and zoom apart."""
        return replace(self, viewports=self.second_viewports) if side else self


@dataclass(frozen=True)
class Inspect:
    """What a click returns to open the inspector on a unit. A click may also return a `Command`."""

    unit: int | None


class View(ABC, Generic[Shown]):
    """Made anew for each frame, for a board of `width` x `height` cells. Only `learner` must be defined."""

    SUBJECT: ClassVar[str] = ""  # one line on what the lab is
    HINT: ClassVar[str] = "Press ‹space› to watch it learn"  # for a newcomer; it fits 78 columns
    GUIDE: ClassVar[str] = ""  # a few paragraphs for the help screen
    PANES: ClassVar[Mapping[str, str]] = {}  # what `?` says of each pane but the charts, by the pane's name
    VIEWS: ClassVar[tuple[str, ...]] = ("usual",)  # what `v` steps through
    PLAIN_VIEW: ClassVar[int] = 0  # which of them comes first where there are few colours
    # What the prompt for a drawing's name says will become of it.
    KEPT_DRAWING_HINT: ClassVar[str] = "It goes right after the patterns in use"
    BRUSH: ClassVar[int] = 1

    def __init__(self, lab: Shown, look: Look, width: int = 80, height: int = 20) -> None:
        self.lab = lab
        self.look = look
        self.width = width
        self.height = height
        self.view = self.VIEWS[(look.view + (self.PLAIN_VIEW if look.plain else 0)) % len(self.VIEWS)]

    @abstractmethod
    def learner(self) -> Layout:
        """The heart of the lab. It is shown twice, in half the room, while two learners are compared."""

    def stimuli(self) -> Layout:
        """The sidebar. The drawing pad, the inspector and the tuning pane take its place."""
        return Pane("Input", lambda canvas: show(canvas, self.lab.source.pad, self.pad_colours))

    def charted(self) -> list[Measure]:
        """The measures to chart, the most telling first."""
        return [each for each in self.lab.declared_measures() if each.name not in self.lab.meaningless]

    def extra_panes(self) -> list[Pane]:
        """Panes to set after the charts."""
        return []

    @property
    def units(self) -> int:
        """How many neurons, nodes or columns can be inspected. A view that has any defines `inspector`."""
        return 0

    def unit_order(self) -> Sequence[int]:
        """The units as they lie on the screen, which is how the arrows step through them."""
        return range(self.units)

    def default_unit(self) -> int:
        """The unit that the inspector opens on."""
        return 0

    def inspector(self, unit: int) -> Pane:
        raise NotImplementedError

    def sentence(self, fast: bool) -> str:
        """What the last step did or, when steps are too `fast` to read, how things stand."""
        values = self.lab.measures()
        return " · ".join(f"{each.title} {each.format(values[each.name])}" for each in self.charted()[:3])

    def changes(self, before: dict[str, float], after: dict[str, float]) -> list[str]:
        """How each charted measure went from one set of values to another, in a few words."""
        return [
            f"{each.title.lower()} {each.format(before[each.name])} → {each.format(after[each.name])}"
            for each in self.charted()
            if each.name in before and each.name in after
        ]

    def answer(self, drawing: np.ndarray) -> str:
        """A sentence on how the learner would answer a drawing."""
        return "Press ‹enter› to show your drawing"

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        return shade(drawing, GREYS)

    def thumbnail(self) -> np.ndarray:
        """The lab as a coloured image of at most 64 x 64 pixels."""
        pad = self.lab.source.pad
        return self.pad_colours(shrink(pad, -(-max(pad.shape) // 64)))

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint what `Lab.read` returned, and say in a few words what it is."""
        return data.get("label") or "the built-in data"

    @property
    def sidebar_width(self) -> int:
        return min(max(round(self.width * 0.285), 23), 56)

    @property
    def chart_height(self) -> int:
        """The height of the row of charts under the learner."""
        return max(round(self.height * 0.28), 6)

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay the parts out on the board, usually with one of the functions of `labkit/layouts.py`."""
        return charts_below(parts, self.chart_height)
