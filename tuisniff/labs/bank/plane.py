"""Draws a bank in the plane: the cloud, a marker for each neuron, and the territory that each answers for.

A bank is a group of neurons that compete for each input; the winner answers it. Here the inputs are a cloud
of points, such as the rows of a table, and each neuron expects one point. The plane is the points' two
columns or, if they have more, their first two principal components. A place is an (x, y) on it:
`plane.flatten` turns points into places, and `plane.lift` does the reverse. A place's owner is the neuron
that answers there, and a neuron's territory is the places that it owns. A naive neuron has learned nothing.
A rule may join neurons by edges, and keep some unborn, which are not drawn. `marks` maps a few neurons to
colours, whose meanings are in `MARK_MEANINGS`.
"""

from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text, length
from tuisniff.drawing.colours import (
    BORDER,
    BRIGHT,
    CLASS_TERRITORIES,
    DIM,
    GOLD,
    MARKED_TERRITORIES,
    PINK,
    PLANE,
    TERRITORIES,
    TEXT,
)
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.banks.measures import fixed_sample, nearest
from tuisniff.labkit.banks.watch import BankWatch
from tuisniff.labkit.inspecting import inspect_on_click, move_by_rows
from tuisniff.labkit.plane.cloud import MOST_DOTS, dot_colours
from tuisniff.labkit.plane.scatter import CURSOR, Scatter
from tuisniff.labkit.sources.cloud import CloudSource
from tuisniff.labs.bank.territories import PAUSED_SECONDS, Surveyor, shades, survey
from tuisniff.models.custom.mistakes import Mistake

NEAR = 0.25  # how far a neuron may lie from a point, along a typical column, to be among its class
LINK = 0xE4E4E4  # a rule's edges, or the lines between neighbours on its grid
PIXELS_FOR_NUMBERS = 150  # of the plane for each neuron, from which all have their numbers beside them
MARK_MEANINGS = {PINK: "inspected", GOLD: "winner"}

_surveyors: WeakKeyDictionary[BankWatch, Surveyor] = WeakKeyDictionary()


class PlanePicture:
    """The bank that `watch` follows, projected on its cloud's plane. `markers` are the neurons' places.

    `watch` holds the bank, and a `step_cache` that is emptied at every step. `running` is False while paused.
    """

    def __init__(self, watch: BankWatch, source: CloudSource, running: bool = False) -> None:
        self.watch = watch
        self.source = source
        self.running = running
        self.bank = watch.bank
        self.plane = source.cloud.plane
        self.markers = self.plane.flatten(self.bank.expectations)
        self.edges: np.ndarray | None = None
        self.mistake: Mistake | None = None  # in the rule's edges, which is told but stops nothing
        try:
            self.edges = self.bank.edges
        except Mistake as mistake:
            self.mistake = mistake

    @cached_property
    def born(self) -> np.ndarray:
        """Whether each neuron is drawn. One that has an edge always is, and one that is silent may not be."""
        is_silent = self.bank.shouts(self.source.clean.ravel()) == -np.inf
        if self.edges is None:
            return ~(self.bank.naive & is_silent)
        born = ~(self.bank.naive | is_silent)
        born[self.edges] = True
        return born

    @property
    def any_naive(self) -> bool:
        """Whether any of the neurons that are drawn is naive."""
        return bool((self.born & self.bank.naive).any())

    @property
    def recruited(self) -> np.ndarray:
        """Whether each neuron is drawn, and has learned something."""
        return self.born & ~self.bank.naive

    def links(self) -> np.ndarray:
        """Return the pairs of neurons to draw lines between, (2, links): the rule's edges, or its grid."""
        if self.edges is not None:
            return self.edges.T
        if not self.bank.columns:
            return np.empty((2, 0), int)
        links = grid_links(self.bank.neurons, self.bank.columns)
        return links[:, self.born[links].all(axis=0)]

    def owners(self, places: np.ndarray, grid_key: object) -> np.ndarray:
        """Return the neuron that answers at each of a grid of places. `grid_key` identifies the grid."""
        cache = self.watch.step_cache
        key = ("territories", grid_key)
        if key in cache:
            return cache[key]
        inputs = self.plane.lift(places)
        # A survey asks the bank about the grid, as finely as time allows. A `Surveyor` spreads it over
        # frames.
        if self.running:
            surveyor = _surveyors.setdefault(self.watch, Surveyor())
            return surveyor.while_running(key, self.bank, inputs, self.markers)
        *_pauses, owners = survey(self.bank.respond, inputs, PAUSED_SECONDS)
        cache[key] = owners
        return cache[key]

    def nearby_classes(self, neurons: np.ndarray) -> np.ndarray:
        """Return the class of the point nearest to each neuron, or -1 if it is naive or far from all."""
        expectations = self.bank.expectations[neurons]
        judged = self.watch.judged  # the indices of the points in use, or of a sample if they are many
        # `now` gives the points where they are at present, since a cloud may drift.
        points = self.source.now(self.source.patterns.values[judged]).reshape(len(judged), -1)
        closest = nearest(expectations, points)
        is_near = np.mean((expectations - points[closest]) ** 2, axis=-1) < NEAR**2
        return np.where(is_near & ~self.bank.naive[neurons], self.source.cloud.classes[judged[closest]], -1)

    def ground(self, owners: np.ndarray, highlighted: dict[int, int]) -> np.ndarray:
        """Return the colour of each place: a shade for its owner, tinted by the class near that neuron."""
        neurons = np.flatnonzero(np.bincount(owners.ravel()))
        class_of_neuron = np.zeros(self.bank.neurons, int)
        class_of_neuron[neurons] = self.nearby_classes(neurons)
        classes = class_of_neuron[owners]
        shade = shades(owners, len(TERRITORIES))  # an index for each place, which differs between neighbours
        tinted = CLASS_TERRITORIES[classes % len(CLASS_TERRITORIES), shade]
        colours = np.where(classes < 0, TERRITORIES[shade], tinted)
        for neuron, mark in highlighted.items():
            if (
                mark != GOLD or not self.source.cloud.named
            ):  # among classes, gold would pass for the orange one
                colours[owners == neuron] = MARKED_TERRITORIES[mark]
        return colours

    def dots(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the places and colours of the points in use, or of a sample if they are very many."""
        if "dots" not in self.watch.step_cache:
            # The points in use are the first `use_first`.
            shown = fixed_sample(self.source.settings["use_first"], MOST_DOTS)
            self.watch.step_cache["dots"] = self.source.places(shown), dot_colours(self.source.cloud, shown)
        return self.watch.step_cache["dots"]

    def paint(
        self,
        canvas: Canvas,
        viewport: Viewport,
        marks: dict[int, int],
        point: np.ndarray | None,
        drawn: np.ndarray | None = None,
        plain: bool = False,
    ) -> None:
        """Paint the territories, the cloud, the neurons and the input `point`, and make them inspectable.

        `marks` gives some neurons a colour, and `plain` is for a terminal with few colours. While the user
        draws, `drawn` holds the drawing's places, and `point` is the cursor.
        """
        scatter = Scatter(canvas, viewport)
        owners = self.owners(scatter.places(), scatter.extent)
        highlighted = self._highlighted(marks) if drawn is None else marks
        self._paint_territories(scatter, owners, highlighted, plain)
        scatter.dots(*self.dots())
        if drawn is not None:
            scatter.dots(drawn, PINK)
        starts, ends = self.markers[self.links()]
        scatter.lines(starts, ends, LINK)
        self._paint_markers(scatter, marks, point)
        self._paint_numbers(scatter, marks, highlighted)
        if drawn is not None and point is not None:
            scatter.cursor(self.plane.flatten(point.ravel()))
        inspect_on_click(scatter.canvas, partial(self._neuron_at, scatter, owners))
        move_by_rows(scatter.canvas, self.bank.columns or 1)
        if self.mistake:
            canvas.paragraph(1, str(self.mistake), PINK)

    def _highlighted(self, marks: dict[int, int]) -> dict[int, int]:
        """Return the marks whose territories stand out. The winner's does only if it is the one mark.

        The winner changes at every step, so while the lab runs its territory would only flash.
        """
        if self.running or len(marks) > 1:
            return {neuron: colour for neuron, colour in marks.items() if colour != GOLD}
        return marks

    def _paint_territories(
        self, scatter: Scatter, owners: np.ndarray, highlighted: dict[int, int], plain: bool
    ) -> None:
        """Fill the territories with their shades or, on a `plain` terminal, outline them."""
        if plain:  # sixteen colours have no dark shades, so borders are drawn instead
            scatter.canvas.fill(PLANE)
            scatter.borders(owners, BORDER)
            for neuron, colour in highlighted.items():
                scatter.borders(owners == neuron, colour)
        else:
            scatter.canvas.pixels(0, 0, self.ground(owners, highlighted))

    def _paint_markers(self, scatter: Scatter, marks: dict[int, int], point: np.ndarray | None) -> None:
        """Draw a circle for each neuron, a cross for the input, and a diamond for each neuron in `marks`."""
        scatter.mark(self.markers[self.born & self.bank.naive], "○", DIM)
        scatter.mark(self.markers[self.recruited], "●", BRIGHT)
        if point is not None:
            scatter.mark(self.plane.flatten(point.ravel()), "╋", GOLD)
        for neuron, colour in marks.items():
            scatter.mark(self.markers[neuron], "◆", colour)

    def _paint_numbers(self, scatter: Scatter, marks: dict[int, int], highlighted: dict[int, int]) -> None:
        """Number the highlighted neurons and, given room, all that are not naive."""
        inks = dict(highlighted)
        if scatter.side**2 >= PIXELS_FOR_NUMBERS * self.bank.neurons:
            for neuron in np.flatnonzero(self.recruited).tolist():
                inks[neuron] = marks.get(neuron, TEXT)
        scatter.number(self.markers, inks)

    def _neuron_at(self, scatter: Scatter, owners: np.ndarray, x: int, y: int) -> int:
        """Return a neuron whose marker is on a cell, a naive one last, or else the cell's owner."""
        xs, ys = scatter.cells(self.markers)
        marked_here = np.flatnonzero((xs == x) & (ys == y) & self.born)
        if not len(marked_here):
            return int(owners[2 * y + 1, x])
        recruited = marked_here[~self.bank.naive[marked_here]]
        return int(recruited[0] if len(recruited) else marked_here[0])


def grid_links(neurons: int, columns: int) -> np.ndarray:
    """Return the pairs of neurons that are side by side on a grid, or one above the other, as (2, links)."""
    every = np.arange(neurons)
    has_right = every[:-1][every[1:] % columns > 0]
    has_below = every[: max(neurons - columns, 0)]
    return np.concatenate([[has_right, has_right + 1], [has_below, has_below + columns]], axis=1)


def marker_legend(marks: dict[int, int], any_naive: bool, width: int, is_drawing: bool = False) -> Text:
    """Say what the markers mean, as far as that fits in `width`."""
    entries: list[tuple[Span, str]]
    if is_drawing:
        entries = [(CURSOR, "cursor"), (("◆", GOLD), "would answer")]
    else:
        entries = [(("◆", ink), meaning) for ink, meaning in MARK_MEANINGS.items() if ink in marks.values()]
        entries.append((("╋", GOLD), "input"))
    entries.append((("●", BRIGHT), "neuron"))
    if any_naive:
        entries.append((("○", DIM), "naive"))
    spans: list[Span] = []
    for symbol, meaning in entries:
        entry = ["  " if spans else "", symbol, f" {meaning}"]
        if length(spans + entry) > width - 2:
            break
        spans += entry
    return spans
