"""What the bank lab shows in place of pictures, when its patterns are points.

The points, a cloud, are drawn in a plane, as are the neurons that compete for them. A place is an (x, y) on
the plane, and `plane.lift` turns it into an input. The neuron that wins an input takes or answers it. A
neuron is naive until it has learned something, and is then recruited. The pad is a grid of `PAD` x `PAD`
cells over the plane, on which the user paints points; `sprayed` turns such a drawing into their places.

From its base class, a view has the `width` and `height` of the board (the lab's part of the screen); `units`,
the number of neurons; `watch`, which holds the bank of neurons and its recent winners; and `look`, the state
of the screen.
"""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.charts import counted, meter
from tuisniff.drawing.colours import (
    BRIGHT,
    DIM,
    GOLD,
    PINK,
    PLANE,
)
from tuisniff.drawing.layout import Layout, Pane, column, leaves
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.view import BankPanes
from tuisniff.labkit.banks.watch import accuracy, quantisation_error, recruited
from tuisniff.labkit.charts import NARROWEST_CHART
from tuisniff.labkit.inspecting import inspect_rows
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_beside, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import category
from tuisniff.labkit.plane.sidebar import SymbolKey, paint_point
from tuisniff.labkit.plane.view import CloudPanes, is_class_name
from tuisniff.labkit.sources.cloud import PAD
from tuisniff.labs.bank.lab import BankLab
from tuisniff.labs.bank.plane import PlanePicture, marker_legend
from tuisniff.stimuli.patterns.plane import cells_of, places_of, sprayed

HEIGHT_FOR_SHARES = 26  # rows below the input, from which the sidebar has room for the neurons' shares
LEAST_HISTORY_HEIGHT = 5  # rows of the inspector for the neuron's confidence
MOST_HISTORY_HEIGHT = 12
THUMBNAIL_SIDE = 32
SYMBOL_KEY: SymbolKey = [
    (("╋ ", GOLD), "the input"),
    (("◆ ", GOLD), "the winner"),
    (("● ", BRIGHT), "a neuron"),
    (("○ ", DIM), "one still naive"),
    (("▒ ", DIM), "where each wins"),
]


class PlanePanes(CloudPanes[BankLab], BankPanes[BankLab]):
    """The parts of the bank's view that differ for points. `PlaneView` joins them to the rest."""

    VIEWS = ("plane", *BankPanes.VIEWS)  # `v` chooses one as `self.view`; the others show tiles
    HINT = "Press ‹space› to watch the neurons share out the cloud, or ‹d› to paint your own"

    @cached_property
    def picture(self) -> PlanePicture:
        """The painter of the plane, which also knows the neurons' places and the classes around them."""
        return PlanePicture(self.watch, self.source, self.look.running)

    def probe(self) -> np.ndarray | None:
        """Return the input that the neurons are asked about, without learning, while the user draws."""
        return self.cursor

    # The board.

    def arrange(self, parts: BoardParts) -> Layout:
        """Put the charts beside the plane, which is square and takes the whole height."""
        if self.view != "plane":
            return charts_below(parts, self.chart_height)
        if self.look.calm and not parts.tool:
            return self.calm_plane(leaves(parts.learner)[0], SYMBOL_KEY, parts.charts)
        spare = self.width - parts.sidebar_width - self.plane_width
        if spare < NARROWEST_CHART:
            return no_charts(parts)
        return charts_beside(parts, spare)

    def plane(self) -> Pane:
        """Return the pane of the plane, with the number of recruited neurons after its title."""
        detail = f"{self.lab.measures()['recruited']} of {self.units:,} recruited"
        return Pane("Plane", self._paint_plane, detail)

    def _paint_plane(self, canvas: Canvas) -> Text:
        """Paint the plane, and return its legend: the markers' meanings, or else the name of the x axis."""
        look = self.look
        marks = self.marks()  # a colour for the winner, or for the neuron that would answer the cursor
        if look.selected is not None:
            marks[look.selected] = PINK
            if not self.picture.born[look.selected]:
                del marks[look.selected]
        drawn = None if look.drawing is None else sprayed(look.drawing)
        self.picture.paint(canvas, look.viewports["Plane"], marks, self.compared, drawn, look.plain)
        legend = marker_legend(marks, self.picture.any_naive, canvas.width, is_drawing=drawn is not None)
        return self.name_axes(canvas) or legend

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """Colour the pad as a small copy of the plane, with the ink over it."""
        picture = PlanePicture(self.watch, self.source)
        owners = picture.owners(places_of(np.mgrid[:PAD, :PAD], PAD), grid_key=PAD)  # the winner at each cell
        colours = np.full(owners.shape, PLANE, np.uint32) if self.look.plain else picture.ground(owners, {})
        return self.pad_over(colours, drawing)

    def stimuli(self) -> Layout:
        """Return the sidebar: the input's values, the classes and, given room, each neuron's share."""
        input_pane = self.input_pane()
        points_pane = self.points_pane(SYMBOL_KEY if self.view == "plane" else [])
        if self.height - self.input_height < HEIGHT_FOR_SHARES:
            return column(input_pane, points_pane)
        points_pane.size = self.points_height(SYMBOL_KEY)
        shares_pane = Pane("Shares", lambda canvas: _paint_shares(canvas, self.picture), "of the inputs")
        return column(input_pane, points_pane, shares_pane)

    def charted(self) -> list[Measure]:
        """Return the measures to chart: the error and, unless calm, the accuracy or else the recruited."""
        if self.look.calm:
            return [quantisation_error]
        if self.source.cloud.named:
            return [quantisation_error, accuracy]
        return [quantisation_error, replace(recruited, high=self.units)]

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one neuron in detail."""
        return Pane("Inspector", partial(self._paint_neuron, unit), title=f"Neuron {unit}")

    def _paint_neuron(self, neuron: int, canvas: Canvas) -> Text:
        """Paint a neuron's class and share, the point that it expects, and its confidence over time."""
        bank = self.watch.bank
        if bank.naive[neuron]:
            canvas.centre(0, "naive")
        elif class_name := self._class_near(neuron):
            canvas.centre(0, [("among ", DIM), class_name])
        share = np.mean(self.watch.answers() == neuron)  # `answers` has the winner of each test point
        canvas.centre(1, [("takes ", DIM), f"{share:.0%}", (" of inputs", DIM)])

        point_top = 3
        point_height = min(2 * self.source.clean.size, canvas.height - point_top - 1 - LEAST_HISTORY_HEIGHT)
        point_area = canvas.window(0, point_top, height=point_height)
        viewport = self.look.viewports["Inspector"]
        legend = paint_point(point_area, self.source.cloud, bank.expectations[neuron], viewport, PINK)

        history = canvas.window(0, point_top + max(point_height, 0) + 1, height=MOST_HISTORY_HEIGHT)
        panes.paint_confidence(history, 0, self.lab.curves.trace(neuron), float(bank.confidence[neuron]))
        return legend

    def thumbnail(self) -> np.ndarray:
        """Return a small coloured image of the points and the recruited neurons."""
        picture = PlanePicture(self.watch, self.source)
        image = np.full((THUMBNAIL_SIDE, THUMBNAIL_SIDE), PLANE, np.uint32)
        places, colours = picture.dots()
        image[cells_of(places, THUMBNAIL_SIDE)] = colours
        image[cells_of(picture.markers[picture.recruited], THUMBNAIL_SIDE)] = BRIGHT
        return image

    # Sentences. `BankView.sentence` chooses between the summary and the step.

    def _class_near(self, neuron: int) -> str:
        """Return the quoted name of the class that a neuron lies among, or "" if there is none."""
        (nearby,) = self.picture.nearby_classes(np.array([neuron]))
        return f"“{self.source.cloud.class_names[nearby]}”" if nearby >= 0 else ""

    def _summary_sentence(self) -> str:
        """Say how far inputs lie from their neurons, with the accuracy or else the number recruited."""
        measures = self.lab.measures()
        error = f"A point lies {measures['mismatch']:.1%} from its neuron"
        if self.source.cloud.named:
            return f"{error}, and {measures['accuracy']:.0%} go to a neuron of their class"
        return f"{error} on average, and {measures['recruited']:,} neurons have learned"

    def _step_sentence(self, winner: int) -> str:
        """Say which point the winner took, and that it was naive, is in another class, or how near it is."""
        name = self.source.name(int(self.source.dealt[-1]))
        point = f"a point of {name}" if is_class_name(name) else name
        if self.watch.was_naive:
            return f"n{winner} was naive, and took {point}"
        nearby = self._class_near(winner)
        if nearby and nearby != name:
            return f"n{winner} took {point}, though it lies among {nearby}"
        distance = np.abs(self.watch.bank.expectations[winner] - self.source.seen.ravel()).mean() / 2
        return f"n{winner} took {point}, and now lies {distance:.1%} off it"

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: which neuron would answer at the cursor."""
        count = len(sprayed(drawing))
        hint = f"‹a› adds {counted(count, 'point')}" if count else "paint a cloud"
        if self.cursor is None:
            return f"‹enter› shows one point of your cloud; {hint}"
        neuron = self.watch.bank.respond(self.cursor.ravel())
        who = f"n{neuron}, naive," if self.watch.bank.naive[neuron] else f"n{neuron}"
        nearby = self._class_near(neuron)
        where = f", from among {nearby}" if nearby else ""
        return f"{who} would answer here{where} · {hint}"


def _paint_shares(canvas: Canvas, picture: PlanePicture) -> Text:
    """Chart how much of the cloud each neuron answers for, the busiest first."""
    neuron_count = picture.bank.neurons
    answers = picture.watch.answers()  # the neuron that answers each of some noisy test points
    shares = np.bincount(answers, minlength=neuron_count) / len(answers)
    busy = np.count_nonzero(shares)
    listed = np.argsort(-shares, kind="stable")[: min(canvas.height, busy)]
    inks = category(picture.nearby_classes(listed)).tolist()  # the colour of the class around each
    digits = len(str(neuron_count - 1))
    bar_width = canvas.width - digits - len("n  100%")
    for y, (neuron, ink) in enumerate(zip(listed.tolist(), inks, strict=True)):
        bar = meter(shares[neuron] / shares.max(), bar_width, ink)
        canvas.text(0, y, [f"n{neuron:<{digits}} ", *bar, (f" {shares[neuron]:4.0%}", DIM)])
    inspect_rows(canvas, listed.tolist())
    more = f"{busy - len(listed):,} more · " if busy > len(listed) else ""
    return f"{more}{neuron_count - busy:,} idle"
