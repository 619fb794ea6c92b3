"""The base class of views. A view gives a lab's panes and sentences, and never changes the lab.

A lab is one experiment, in which a source shows inputs to a learner. Its board is all of its panes, and its
measures are its named scores. A unit is one neuron, node or column, and the inspector is the pane that shows
one in detail. The pad is the grid that the user draws on, and `source.pad` is the present stimulus on that
grid, from -1 (white) to 1 (black). Two labs that are compared are called sides.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import GREYS, shade
from tuisniff.drawing.layout import Layout, Pane
from tuisniff.drawing.pictures import Viewport, show, shrink
from tuisniff.labkit.commands import Command
from tuisniff.labkit.curves import Curves
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.layouts import BoardParts, charts_below
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.sketch import INKS

LabType = TypeVar("LabType", bound=Lab)

SIDEBAR_SHARE = 0.285  # of the board's width
NARROWEST_SIDEBAR = 23  # cells
WIDEST_SIDEBAR = 56
CHART_SHARE = 0.28  # of the board's height
LOWEST_CHART = 6  # rows
THUMBNAIL_SIDE = 64  # pixels, at most


@dataclass
class Look:
    """How the user is looking at a lab. None of it is logged or saved."""

    view: int = 0  # counts presses of `v`, the key that steps through a view's `VIEWS`
    selected: int | None = None  # the unit under the inspector
    drawing: np.ndarray | None = None  # the drawing in progress, for the learner to answer without learning
    cursor: tuple[int, int] = (0, 0)  # its row and column in that drawing
    running: bool = False
    fast: bool = False  # whether steps go by too quickly to follow each
    seeking: bool = False  # whether the lab is only on its way to another step
    clock: float | None = None  # seconds, for a view that plays something in real time. An export has none
    plain: bool = False  # whether the terminal has too few colours to tell hues apart
    side: int = 0  # which of two compared sides is in focus
    calm: bool = False  # whether only the few panes that tell the lab's story are shown, drawn large
    chart: str = ""  # the measure that leads the charts, if not the view's usual one
    only: Sequence[str] | None = None  # the names of the panes that may be seen, if the others are secret
    focus: str = ""  # the name of the pane in focus
    maximised: bool = False  # whether that pane fills the board
    slot: str = ""  # of a lab that runs two files, the one that the keys act on, if the user has chosen
    prompt: str = ""  # what the user has typed for the learner to go on from
    earlier_curves: Curves | None = None  # from before an edit of the rule, charted dimly behind
    # How each pane is scrolled and zoomed, by its name: on the first side, and on the second.
    viewports: defaultdict[str, Viewport] = field(default_factory=lambda: defaultdict(Viewport))
    second_viewports: defaultdict[str, Viewport] = field(default_factory=lambda: defaultdict(Viewport))
    # What the view's `history_probe` found at each of the latest steps, likewise.
    recent: Sequence[Any] = ()
    second_recent: Sequence[Any] = ()

    def at(self, side: int | None) -> "Look":
        """Return the look for one of two compared sides, which scroll and zoom apart."""
        return replace(self, viewports=self.second_viewports, recent=self.second_recent) if side else self


class Ink(NamedTuple):
    """How the drawing pad shows one of its inks."""

    label: str
    colour: int


@dataclass(frozen=True)
class Inspect:
    """What a click returns to open the inspector on a unit. A click may also return a `Command`."""

    unit: int | None


@dataclass(frozen=True)
class Probe:
    """What a view wants to know of each of the latest steps. They are replayed on a copy to find out."""

    steps: int

    def sample(self, lab: Lab) -> Any:
        """Return what is wanted of a lab that has just taken a step. It must not change afterwards."""
        raise NotImplementedError


class View(ABC, Generic[LabType]):
    """The panes and sentences that show a lab. Only `learner` must be defined.

    One is made anew for each frame, for a board of `width` x `height` cells. While `look.calm` is set, as it
    is when a lab opens, it should give only the few panes that tell the lab's story.
    """

    SUBJECT: ClassVar[str] = ""  # one line on what the lab is
    HINT: ClassVar[str] = "Press ‹space› to watch it learn"  # for a newcomer; it fits 78 columns
    GUIDE: ClassVar[str] = ""  # a few paragraphs for the help screen
    PANES: ClassVar[Mapping[str, str]] = {}  # the `?` key's help on each pane but the charts, by its name
    VIEWS: ClassVar[tuple[str, ...]] = ("usual",)  # the ways to draw the learner, which `v` steps through
    PLAIN_VIEW: ClassVar[int] = 0  # which of them comes first where there are few colours
    # What the prompt for a drawing's name says will become of it.
    KEPT_DRAWING_HINT: ClassVar[str] = "It goes right after the patterns in use"
    BRUSH: ClassVar[int] = 1  # the size of brush that the drawing pad starts with
    SHOWS_OWN: ClassVar[bool] = False  # whether it has panes for the rule's own pictures and measures

    def __init__(self, lab: LabType, look: Look, width: int = 80, height: int = 20) -> None:
        self.lab = lab
        self.look = look
        self.width = width
        self.height = height
        first = self.PLAIN_VIEW if look.plain else 0
        self.view = self.VIEWS[(first + look.view) % len(self.VIEWS)]

    @abstractmethod
    def learner(self) -> Layout:
        """Return the learner's panes. While two are compared, each side's get half the room."""

    def stimuli(self) -> Layout:
        """Return the sidebar's panes. The drawing pad, the inspector and the tuning pane take their place."""
        return Pane("Input", lambda canvas: show(canvas, self.lab.source.pad, self.pad_colours))

    def charted(self) -> list[Measure]:
        """Return the measures to chart, the most telling first."""
        return [each for each in self.lab.declared_measures() if each.name not in self.lab.meaningless]

    def charts_in_order(self) -> list[Measure]:
        """Return `charted()`, led by any measure that the look asks for. A calm board gets no more."""
        usual = self.charted()
        asked = [each for each in self.lab.declared_measures() if each.name == self.look.chart]
        ordered = asked + [each for each in usual if each.name != self.look.chart]
        return ordered[: len(usual)] if self.look.calm else ordered

    def extra_panes(self) -> list[Pane]:
        """Return the panes to set after the charts."""
        return []

    def history_probe(self) -> Probe | None:
        """Return what to sample at each of the latest steps, for `look.recent`, if the panes need that."""
        return None

    @property
    def units(self) -> int:
        """How many neurons, nodes or columns can be inspected. A view that has any defines `inspector`."""
        return 0

    def unit_order(self) -> Sequence[int]:
        """Return the units in their order on the screen, which is how the arrows step through them."""
        return range(self.units)

    def default_unit(self) -> int:
        """Return the unit that the inspector opens on."""
        return 0

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one unit in detail."""
        raise NotImplementedError

    def arrow_command(self, columns: int, rows: int) -> Command | None:
        """Return what an arrow key does in a pane that is not zoomed, or None if it only scrolls."""
        return None

    def sentence(self, fast: bool) -> str:
        """Say what the last step did or, when steps are too `fast` to read, how things stand."""
        values = self.lab.shown_measures(self.look.running)
        return " · ".join(f"{each.title} {each.format(values[each.name])}" for each in self.charted()[:3])

    def changes(self, before: dict[str, float], after: dict[str, float]) -> list[str]:
        """Say, in a few words for each, how the charted measures went from one set of values to another."""
        return [
            f"{each.title.lower()} {each.format(before[each.name])} → {each.format(after[each.name])}"
            for each in self.charts_in_order()
            if each.name in before and each.name in after
        ]

    def answer(self, drawing: np.ndarray) -> str:
        """Return a sentence on how the learner would answer a drawing. This default only gives a hint."""
        return "Press ‹enter› to show your drawing"

    def inks(self) -> dict[str, Ink]:
        """Return the inks that the drawing pad offers, by their names in `INKS`."""
        return {name: Ink(name, int(shade(value, GREYS))) for name, value in INKS.items()}

    def suggested_name(self, drawing: np.ndarray) -> str:
        """Return the name to offer for a drawing that is to be added to the set."""
        return f"drawing {self.lab.source.stimulus_count + 1}"

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """Return the colours in which the drawing pad shows a drawing."""
        return shade(drawing, GREYS)

    def thumbnail(self) -> np.ndarray:
        """Return the lab as a coloured image of at most 64 x 64 pixels."""
        pad = self.lab.source.pad
        return self.pad_colours(shrink(pad, ceil(max(pad.shape) / THUMBNAIL_SIDE)))

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint data that the user may load, and return a caption for it. This default paints nothing."""
        return data.get("label") or "the built-in data"

    @property
    def sidebar_width(self) -> int:
        return min(max(round(self.width * SIDEBAR_SHARE), NARROWEST_SIDEBAR), WIDEST_SIDEBAR)

    @property
    def chart_height(self) -> int:
        """The height of the row of charts under the learner."""
        return max(round(self.height * CHART_SHARE), LOWEST_CHART)

    def arrange(self, parts: BoardParts) -> Layout:
        """Return the layout of the board's parts. By default, the charts go in a row under the learner."""
        return charts_below(parts, self.chart_height)
