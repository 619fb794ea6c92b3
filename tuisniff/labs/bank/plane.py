"""The bank in the plane: the cloud, a marker for each neuron, and the territory that each answers for."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import (
    BORDER,
    BRIGHT,
    CATEGORIES,
    DARK,
    DIM,
    GOLD,
    PINK,
    TEAL,
    TEXT,
    from_oklab,
    to_oklab,
)
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.banks.measures import nearest, spread
from tuisniff.labkit.banks.watch import BankWatch
from tuisniff.labkit.inspecting import (
    inspect_on_click,
    move_by_rows,
)
from tuisniff.labkit.sources.cloud import Cloud, CloudSource
from tuisniff.labs.bank.scatter import Scatter
from tuisniff.labs.bank.territories import PAUSED, Surveyor, shades, survey

GREYS = np.array([0x121212, 0x303030, 0x1C1C1C, 0x3A3A3A, 0x262626], np.uint32)
# The greys again for each class, with so little of its hue that 256 colours still show them apart, as greys.
TINTS = from_oklab(to_oklab(GREYS) + to_oklab(CATEGORIES)[:, None] * [0, 0.33, 0.33])
LIT = {GOLD: 0x765200, TEAL: 0x005F5F, PINK: 0x5F005F}  # the territory of a marked neuron
NEAR = 0.25  # how far a neuron may lie from a point, along a typical column, to be among its class
LINK = 0xA8A8A8
MOST_DOTS = 5000
NUMBERED = 150  # pixels of the plane for each neuron, from which all have their numbers beside them

_surveyors: WeakKeyDictionary[BankWatch, Surveyor] = WeakKeyDictionary()


def class_colours(classes: np.ndarray) -> np.ndarray:
    return np.where(classes < 0, CATEGORIES[0], CATEGORIES[classes % len(CATEGORIES)])


class PlanePicture:
    def __init__(self, watch: BankWatch, source: CloudSource, running: bool = False) -> None:
        self.watch = watch
        self.source = source
        self.running = running
        self.bank = watch.bank
        self.plane = source.cloud.plane
        self.markers = self.plane.flatten(self.bank.expectations)

    def owners(self, places: np.ndarray, key: object) -> np.ndarray:
        """The neuron that answers at each of a grid of places. `key` tells that grid from others."""
        memo = self.watch.step_cache
        key = ("territories", key)
        if key not in memo:
            if self.running:
                surveyor = _surveyors.setdefault(self.watch, Surveyor())
                return surveyor.while_running(key, self.bank, self.plane.lift(places), self.markers)
            *_, memo[key] = survey(self.bank.respond, self.plane.lift(places), PAUSED)
        return memo[key]

    def among(self, neurons: np.ndarray) -> np.ndarray:
        """The class of the point nearest to each neuron. It is -1 for one that is naive or far from all."""
        expectations = self.bank.expectations[neurons]
        judged = self.watch.judged
        points = self.source.now(self.source.patterns.values[judged]).reshape(len(judged), -1)
        closest = nearest(expectations, points)
        near = np.mean((expectations - points[closest]) ** 2, axis=-1) < NEAR**2
        return np.where(near & ~self.bank.naive[neurons], self.source.cloud.classes[judged[closest]], -1)

    def ground(self, owners: np.ndarray, lit: dict[int, int]) -> np.ndarray:
        """The colour of each place: a shade for its owner, tinted by the class that this lies among."""
        present = np.flatnonzero(np.bincount(owners.ravel()))
        of_neuron = np.zeros(self.bank.neurons, int)
        of_neuron[present] = self.among(present)
        classes = of_neuron[owners]
        shade = shades(owners, len(GREYS))
        colours = np.where(classes < 0, GREYS[shade], TINTS[classes % len(TINTS), shade])
        for neuron, colour in lit.items():
            colours[owners == neuron] = LIT[colour]
        return colours

    def dots(self) -> tuple[np.ndarray, np.ndarray]:
        """The places and colours of the points in use, or of a sample if they are very many."""
        if "dots" not in self.watch.step_cache:
            shown = spread(self.source.settings["use_first"], MOST_DOTS)
            self.watch.step_cache["dots"] = self.source.places(shown), dot_colours(self.source.cloud, shown)
        return self.watch.step_cache["dots"]

    def paint(
        self,
        canvas: Canvas,
        viewport: Viewport,
        marks: dict[int, int],
        present: np.ndarray | None,
        painted: np.ndarray | None = None,
        plain: bool = False,
    ) -> None:
        """`marks` colours some neurons. `present` is the input, and `painted` holds a drawing's places."""
        scatter = Scatter(canvas, viewport)
        naive = self.bank.naive
        owners = self.owners(scatter.places(), scatter.extent)
        # The winner changes at every step, so while the lab runs its territory would only flash.
        lit = {
            n: colour for n, colour in marks.items() if colour != GOLD or not (self.running or len(marks) > 1)
        }
        if plain:  # sixteen colours have no dark shades, so borders are drawn instead
            scatter.canvas.fill(DARK)
            scatter.borders(owners, BORDER)
            for neuron, colour in lit.items():
                scatter.borders(owners == neuron, colour)
        else:
            scatter.canvas.pixels(0, 0, self.ground(owners, lit))
        scatter.dots(*self.dots())
        if painted is not None:
            scatter.dots(painted, PINK)
        if columns := self.bank.columns:
            starts, ends = self.markers[links(self.bank.neurons, columns)]
            scatter.lines(starts, ends, LINK)
        scatter.mark(self.markers[naive], "○", DIM)
        scatter.mark(self.markers[~naive], "●", BRIGHT)
        if present is not None:
            scatter.mark(self.plane.flatten(present.ravel()), "╋", TEAL if TEAL in marks.values() else GOLD)
        for neuron, colour in marks.items():
            scatter.mark(self.markers[neuron], "◆", colour)
        numbered = dict(lit)
        if scatter.side**2 >= NUMBERED * self.bank.neurons:
            numbered |= {neuron: marks.get(neuron, TEXT) for neuron in np.flatnonzero(~naive).tolist()}
        scatter.number(self.markers, numbered)
        inspect_on_click(scatter.canvas, partial(self._neuron_at, scatter, owners))
        move_by_rows(scatter.canvas, self.bank.columns or 1)

    def _neuron_at(self, scatter: Scatter, owners: np.ndarray, x: int, y: int) -> int:
        """The neuron whose marker is on that cell or, failing that, whose territory is."""
        across, down = scatter.cells(self.markers)
        here = np.flatnonzero((across == x) & (down == y)).tolist()
        naive = self.bank.naive
        return min(here, key=naive.__getitem__, default=int(owners[2 * y + 1, x]))


def dot_colours(cloud: Cloud, points: np.ndarray) -> np.ndarray:
    """Points of no class are blue where all are so, and grey among those that have one."""
    classes = cloud.classes[points]
    return np.where((classes < 0) & bool(cloud.class_names), TEXT, class_colours(classes))


def links(neurons: int, columns: int) -> np.ndarray:
    """(2, links): the pairs of neurons that are side by side on a grid, or one above the other."""
    every = np.arange(neurons)
    beside = every[:-1][every[1:] % columns > 0]
    above = every[: max(neurons - columns, 0)]
    return np.concatenate([[beside, beside + 1], [above, above + columns]], axis=1)


def axis_names(cloud: Cloud, room: int) -> list[str]:
    """What lies across and what lies up, in at most about `room` cells each."""
    if len(cloud.headings) == 2:
        return [
            heading if (low, high) == (-1, 1) else f"{heading[: max(room - 16, 8)]} {low:.4g} to {high:.4g}"
            for heading, low, high in zip(cloud.headings, *cloud.ends, strict=True)
        ]
    names = []
    for number, axis, share in zip((1, 2), cloud.plane.axes, cloud.shares, strict=True):
        first, *others = np.argsort(-np.abs(axis), kind="stable")[:3]
        title = (
            f"main axis {number}, {share:.0%} of the variance" if room >= 70 else f"PC{number} {share:.0%}"
        )
        name = f"{title}: {cloud.headings[first]}"
        for index in others:
            more = f" {'+' if axis[index] > 0 else '−'} {cloud.headings[index]}"
            if abs(axis[index]) < abs(axis[first]) / 2 or len(name + more) > room:
                break
            name += more
        names.append(name)
    return names


def legend(marks: dict[int, int], naive: bool, width: int) -> Text:
    """As much as fits of what the markers mean."""
    meanings = {TEAL: "would answer", PINK: "inspected", GOLD: "winner"}
    entries = [("◆", colour, meaning) for colour, meaning in meanings.items() if colour in marks.values()]
    entries += [("╋", TEAL, "cursor") if TEAL in marks.values() else ("╋", GOLD, "input")]
    entries += [("●", BRIGHT, "neuron"), *([("○", DIM, "naive")] if naive else [])]
    spans: list[Span] = []
    for glyph, colour, meaning in entries:
        if (width := width - len(meaning) - 4) >= 0:
            spans += ["  ", (glyph, colour), f" {meaning}"]
    return spans[1:]
