"""Paints a model in the plane: a classifier's regions and border, the points, and the model's own markers.

The lab's patterns are points, a cloud. A place is an (x, y) on the plane: `plane.flatten` turns inputs into
places, and `plane.lift` does the reverse. A held-out point is never taught. A field has a few numbers for
each pixel, such as the score of each class there.
"""

from math import ceil, sqrt

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, CATEGORIES, GOLD, ORANGE, PINK, PLANE, REGIONS, TEAL, TEXT
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks.measures import fixed_sample
from tuisniff.labkit.figures import each_on_its_scale
from tuisniff.labkit.plane.cloud import MOST_DOTS, dot_colours
from tuisniff.labkit.plane.scatter import EDGE, Scatter
from tuisniff.labkit.sources.cloud import CloudSource
from tuisniff.labs.model.field import PAUSED_SECONDS, RUNNING_SECONDS, Field, Respond, sample_field
from tuisniff.labs.model.lab import ModelLab
from tuisniff.models.custom.pictures import Figure
from tuisniff.stimuli.patterns.plane import places_of

FEW_TAUGHT = 60  # up to so many taught points get a marker each, so that overfitting can be seen
CELLS_PER_CROSS = 8  # at the fewest, or the crosses would hide the rest
MOST_MAPS = 64
SMALLEST_MAP = 3  # pixels a side
LARGEST_MAP = 32


class ModelPlane:
    """The lab's model and its points, on the cloud's plane. `running` is False while the lab is paused."""

    def __init__(self, lab: ModelLab, source: CloudSource, running: bool) -> None:
        self.lab = lab
        self.source = source
        self.plane = source.cloud.plane
        self.seconds = RUNNING_SECONDS if running else PAUSED_SECONDS
        self.is_rough = False  # whether the model was too slow for the regions last painted to be trusted

    def _field(self, name: object, respond: Respond, places: np.ndarray) -> Field:
        """Return a field over a grid of places. It is cached under its `name` until the next step."""
        key = ("field", name, self.seconds)
        if key not in self.lab.step_cache:
            self.lab.step_cache[key] = sample_field(respond, self.plane.lift(places), self.seconds)
        return self.lab.step_cache[key]

    def scores(self, places: np.ndarray, grid_key: object) -> np.ndarray:
        """Return each class's score at a grid of places. `grid_key` identifies the grid."""
        field = self._field(grid_key, self.lab.classifier.shouts, places)
        self.is_rough = field.is_rough
        return field.values

    def palette_indices(self) -> np.ndarray:
        """Return the place in `CATEGORIES` of each label's colour, which is that of its points."""
        place_of = {name: place for place, name in enumerate(self.source.cloud.class_names)}
        spare = len(place_of)  # for a class of one point, which the cloud does not count
        return np.array([place_of.get(name, spare) for name in self.lab.labels.names]) % len(CATEGORIES)

    def ground(self, scores: np.ndarray) -> np.ndarray:
        """Colour each place by the class that leads there, more strongly the further it leads."""
        second, first = np.partition(scores, -2, axis=0)[-2:]
        lead = first - second
        strength = np.sqrt(np.minimum(lead / (np.median(lead) or 1), 1))  # scores may be on any scale
        shade = np.rint(strength * (REGIONS.shape[1] - 1)).astype(int)
        return REGIONS[self.palette_indices()[scores.argmax(axis=0)], shade]

    def paint(self, canvas: Canvas, viewport: Viewport, plain: bool) -> Scatter:
        """Paint the classifier's regions, or only its border on a `plain` terminal, and then the points."""
        scatter = Scatter(canvas, viewport)
        scatter.canvas.fill(PLANE)
        if self.lab.is_classifier:
            scores = self.scores(scatter.places(), scatter.extent)
            if plain:
                scatter.borders(scores.argmax(axis=0), BRIGHT)
            else:
                scatter.canvas.pixels(0, 0, self.ground(scores))
        shown = self.shown_points()
        scatter.dots(self.source.places(shown), dot_colours(self.source.cloud, shown))
        if self.lab.is_classifier:
            self._mark_points(scatter)
        return scatter

    def shown_points(self) -> np.ndarray:
        """Return the indices of the points in use and of those held out, or of a sample if they are many."""
        shown = np.arange(len(self.source.patterns)) < self.lab.settings["use_first"]
        if self.lab.is_classifier:
            shown |= self.lab.labels.is_held_out
        indices = np.flatnonzero(shown)
        return indices[fixed_sample(len(indices), MOST_DOTS)]

    def _mark_points(self, scatter: Scatter) -> None:
        """Cross the misnamed held-out points, and mark the taught ones if they are few."""
        wrong = self.lab.tests.held_out.indices[self.lab.evaluation().misnamed]
        room = scatter.canvas.width * scatter.canvas.height // CELLS_PER_CROSS
        if len(wrong) and room:
            scatter.mark(self.source.places(wrong[fixed_sample(len(wrong), room)]), "×", BRIGHT)
        taught = self.lab.tests.taught.indices
        if len(taught) <= FEW_TAUGHT:
            colours = dot_colours(self.source.cloud, taught)
            for colour in np.unique(colours):
                scatter.mark(self.source.places(taught[colours == colour]), "●", int(colour))

    def mark_figures(self, scatter: Scatter, figures: dict[str, Figure]) -> list[tuple[str, int]]:
        """Mark the points that the model's pictures hold. Return each such picture's name and colour."""
        inputs = self.source.clean.size
        marked = []
        as_points = [
            (name, figure.values)
            for name, figure in figures.items()
            if figure.style == "plain" and figure.values.ndim <= 2 and figure.values.shape[-1] == inputs
        ]
        for (name, points), colour in zip(as_points, (BRIGHT, PINK, TEAL, ORANGE), strict=False):
            # A classifier's vector is more likely its scores, and a symmetric matrix its weights.
            if not (self.lab.is_classifier if points.ndim == 1 else np.array_equal(points, points.T)):
                places = self.plane.flatten(np.atleast_2d(points))
                scatter.mark(places[(np.abs(places) <= EDGE).all(axis=1)], "◆", colour)
                marked.append((name, colour))
        return marked

    def mark_input(self, scatter: Scatter, x: np.ndarray, is_cursor: bool) -> None:
        place = self.plane.flatten(x.ravel())
        if is_cursor:
            scatter.cursor(place)
        else:
            scatter.mark(place, "╋", GOLD)

    def paint_maps(self, name: str, count: int, viewport: Viewport, canvas: Canvas) -> Text:
        """Paint how each number of a vector, such as a hidden unit's activity, varies over the plane."""
        shown = min(count, MOST_MAPS)
        side = _map_side(canvas, shown)

        def respond(batch: np.ndarray) -> np.ndarray:
            return self.lab.learner.picture_of_each(batch, name)[:, :shown]

        maps = self._field((name, side), respond, places_of(np.mgrid[:side, :side], side)).values
        tiles = Tiles(canvas, len(maps), (side, side), viewport)
        colours, legend = each_on_its_scale(tiles.sample(maps), is_signed=bool(maps.min() < 0))
        tiles.paint(colours, {})
        if tiles.position() or shown < count:
            return f"{tiles.position() or shown} of {count:,}"
        return [("over the plane ", TEXT), *legend] if canvas.width > 30 else legend


def _map_side(canvas: Canvas, count: int) -> int:
    """Return the largest side, in pixels, at which so many square maps fit a canvas."""
    for side in range(min(LARGEST_MAP, ceil(sqrt(2 * canvas.width * canvas.height))), SMALLEST_MAP, -1):
        across = (canvas.width - 1) // (side + 1)
        down = canvas.height // (side // 2 + 1)
        if across * down >= count:
            return side
    return SMALLEST_MAP
