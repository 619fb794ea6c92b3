"""What the sheet lab shows."""

from dataclasses import replace

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import DIM
from tuisniff.drawing.layout import Layout, Pane, column, leaves
from tuisniff.drawing.pictures import Picture, shrink
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import (
    inspect_grid,
)
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_beside, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import View
from tuisniff.labs.sheet import panes
from tuisniff.labs.sheet.colours import HUES, LEVELS, angle_colours, pale_colours
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.labs.sheet.measures import neighbour_difference, pinwheel_density, selectivity, spacing
from tuisniff.stimuli import lines, strokes

HELP = read_help(__file__)
NARROWEST_SIDEBAR = 24
NARROWEST_CHARTS = 18
ROOMY_CHARTS = 24  # columns from which the charts have their full labels
LOWEST_CHART = 6
ACTIVITIES = ("firing", "suppression")  # the views of what one frame does


def _paint_silence(canvas: Canvas) -> None:
    canvas.paragraph((canvas.height - 1) // 2, "most nodes are silent", DIM)


class SheetView(View[SheetLab]):
    SUBJECT = "Nodes that predict their own pixel grow a map like the visual cortex's"
    HINT = "Press ‹space› to watch a map of angles grow out of noise; ‹v› changes the view"
    GUIDE = HELP.guide
    PANES = HELP.panes
    VIEWS = ("angles", "lines", "pinwheels", *ACTIVITIES)
    PLAIN_VIEW = 1

    @property
    def _map_width(self) -> int:
        """The width of a square map as high as the board."""
        return 2 * self.height - 2

    @property
    def sidebar_width(self) -> int:
        spare = self.width - self._map_width
        shared = spare >= NARROWEST_SIDEBAR + NARROWEST_CHARTS
        return max(min(spare // 2, self.height + 4) if shared else spare, NARROWEST_SIDEBAR)

    def arrange(self, parts: BoardParts) -> Layout:
        """The map is as large as it can be, and the charts take whatever room that leaves."""
        small = parts.extra_panes + [self._unless_silent(chart) for chart in parts.charts]
        width = self.width - parts.sidebar_width
        room_beside = width - self._map_width
        room_below = self.height - (width + 3) // 2
        if room_beside >= NARROWEST_CHARTS:
            fitting = small[: max(self.height // LOWEST_CHART, 1)]
            return charts_beside(parts.with_small_panes(*fitting), room_beside)
        if room_below >= LOWEST_CHART:
            fitting = small[: max(width // NARROWEST_CHARTS, 1)]
            return charts_below(parts.with_small_panes(*fitting), room_below)
        if parts.tool:
            return no_charts(parts)  # a tool needs the whole sidebar
        shown_input, *others = leaves(parts.sidebar)
        fitting = (others + small)[: max((self.height - 8) // LOWEST_CHART, 1)]
        parts = replace(parts, sidebar=replace(shown_input, size=None))
        return charts_in_sidebar(parts.with_small_panes(*fitting), LOWEST_CHART)

    def _unless_silent(self, chart: Pane) -> Pane:
        """Return a chart as it is, or with words in place of a curve that silent nodes would dominate."""
        if chart.name == neighbour_difference.title and self._silent:
            return replace(chart, paint=_paint_silence, axis=False)
        return chart

    def stimuli(self) -> Layout:
        lab = self.lab
        side = self.sidebar_width - 2
        name = (
            lab.source.shown.removeprefix("a ") if lab.source.photograph is None else lab.source.data["label"]
        )
        shown = Pane("Input", lambda canvas: panes.paint_frame(canvas, lab.source.seen), name)
        colour_key = Pane(
            "Key", panes.paint_key, size=min(side // 4 + 2 + (side >= 28), self.height * 2 // 5)
        )
        if self.extra_panes():
            return column(shown, colour_key)
        return column(replace(shown, size=(side + 1) // 2 + 2), colour_key, self._histogram())

    def extra_panes(self) -> list[Pane]:
        """The histogram, unless the sidebar has room for it."""
        return [] if self.height - self.sidebar_width * 3 // 4 >= 12 else [self._histogram()]

    def _histogram(self) -> Pane:
        def paint(canvas: Canvas) -> None:
            shares = self.lab.map().histogram(len(HUES))
            panes.paint_bars(canvas, shares, max(shares.max(), 2 / len(HUES)))

        return Pane("Angles", paint, [("liked" if self.width < 130 else "how many nodes like each", DIM)])

    def learner(self) -> Layout:
        detail = {
            "firing": "who fires for the input" if self._strokes is None else "who fires for your strokes",
            "suppression": "whose learning is slowed",
            "pinwheels": f"{self.lab.measures()['pinwheels']:,} spots where all angles meet",
        }
        return Pane("Map", self._map, detail.get(self._showing, "each node's favourite angle"))

    @property
    def _silent(self) -> bool:
        """Whether most nodes answer no line, and so have no angle."""
        return self.lab.map().silence > 0.5

    @property
    def _strokes(self) -> np.ndarray | None:
        """The drawing in progress as a frame, once it has some ink."""
        drawing = self.look.drawing
        if drawing is None or drawing.shape != self.lab.source.pad.shape or drawing.max() == -1:
            return None
        return strokes.to_frame(drawing, self.lab.size)

    @property
    def _showing(self) -> str:
        return "firing" if self.view == "angles" and self._strokes is not None else self.view

    def _map(self, canvas: Canvas) -> Text:
        lab = self.lab
        look = self.look
        found = self.lab.map()
        node = None if look.selected is None else divmod(look.selected, lab.size)
        picture = Picture(canvas, lab.source.seen.shape, look.viewports["Map"], fill=True, reveal=node)
        inspect_grid(picture, lab.size)
        if self._showing in ACTIVITIES:
            legend = self._activity(picture)
        elif self.view == "lines":
            legend = panes.paint_lines(picture, self._vectors())
        else:
            legend = panes.paint_angles(picture, self._vectors())
            if self.view == "pinwheels":
                legend = panes.mark_pinwheels(picture, found)
        if node:
            panes.mark_node(picture, *node)
        return legend

    def _vectors(self) -> np.ndarray:
        """The map, in which a node that is still silent shows faintly the angle that its weights lean to."""
        found = self.lab.map()
        if not found.silence:
            return found.vectors
        leanings = self.lab.leanings()
        faint = leanings * (LEVELS[1] * 0.95 / np.maximum(np.abs(leanings), 1e-9))
        return np.where(found.selectivities == 0, faint, found.vectors)

    def _activity(self, picture: Picture) -> Text:
        lab = self.lab
        drawn = self._strokes
        frame, activity = (
            (lab.source.seen, lab.activity()) if drawn is None else (drawn, lab.learner.activity(drawn))
        )
        if self._showing == "firing":
            return panes.paint_firing(picture, lab.map(), frame, activity.outputs)
        legend = panes.paint_suppression(picture, frame, activity.successes, activity.suppression)
        return legend if activity.is_reported else "learn returns no plasticity"

    def charted(self) -> list[Measure]:
        spacings = [spacing.high, self.lab.measures()["spacing"], *self.lab.curves["spacing"]]
        widest = float(np.nanmax(np.array(spacings)))
        charted = [selectivity, neighbour_difference, replace(spacing, high=widest), pinwheel_density]
        if self.width - self._map_width - self.sidebar_width >= ROOMY_CHARTS:
            return charted
        if self.width < 130:
            charted = charted[:2]  # the sentence has the spacing
        return [each.shortened() for each in charted]

    @property
    def units(self) -> int:
        return self.lab.size**2

    def default_unit(self) -> int:
        """The most selective node of those near the middle."""
        found = self.lab.map()
        size = self.lab.size
        near = np.abs(np.indices((size, size)) - size // 2).max(axis=0) <= 4
        return int((near * (1 + found.selectivities * found.tuning.max(axis=-1))).argmax())

    def inspector(self, unit: int) -> Pane:
        sheet = self.lab.learner
        found = self.lab.map()
        node = divmod(unit, self.lab.size)

        def paint(canvas: Canvas) -> Text:
            angle = float(found.preferences[node])
            own_selectivity = found.selectivities[node]
            likes: list[Span] = [
                ("likes ", DIM),
                panes.angle_glyph(angle),
                f" {round(np.degrees(angle)) % 180}°",
            ]
            how: list[Span] = [
                (" · selectivity " if canvas.width > 33 else " · ", DIM),
                f"{own_selectivity:.2f}",
            ]
            canvas.centre(0, [*likes, *how] if own_selectivity else "silent at every angle")
            return panes.paint_node(
                canvas.window(0, 1), sheet.receptive_field(*node), sheet.annulus, found.tuning[node]
            )

        return Pane("Inspector", paint, title=f"Node {node[0]}, {node[1]}")

    def sentence(self, fast: bool) -> str:
        lab = self.lab
        found = self.lab.map()
        measures = self.lab.measures()
        # One line among thousands says little, unless the user chose it or is watching what it does.
        singled_out = self.look.running or lab.step <= lab.curves.last_command_step or self.view in ACTIVITIES
        if singled_out and not fast:
            return self._response()
        if found.has_columns:
            return (
                "A map has grown: neighbours like similar angles, which repeat every "
                f"{measures['spacing']:.0f} nodes"
            )
        if found.selectivity > 0.3 and found.bias > 0.5:
            shares = found.histogram(4)
            return (
                f"One angle rules: {shares.max():.0%} of nodes like lines near {45 * shares.argmax()}° best"
            )
        if self._silent:
            return f"No map yet: {found.silence:.0%} of nodes answer no line at all"
        state = f"{np.mean(found.selectivities >= LEVELS[-1]):.0%} of nodes have a clear favourite angle"
        if lab.settings.get("suppression") == 0:
            return f"No suppression, and no map: {state}"
        return f"No map yet: {state}"

    def _response(self) -> str:
        name = self.lab.source.shown.capitalize()
        frame = self.lab.source.seen
        predicted = np.count_nonzero(self.lab.activity().successes & frame)
        return f"{name} lights {frame.sum():,} pixels, and the sheet predicts {predicted or 'none'} of them"

    def answer(self, drawing: np.ndarray) -> str:
        frame = strokes.to_frame(drawing, self.lab.size)
        if not frame.any():
            return "Draw strokes to see who fires, or cover a region and press ‹W› to wipe it"
        firing = np.count_nonzero(self.lab.learner.activity(frame).successes & frame)
        return f"{firing:,} of {frame.sum():,} nodes under your strokes fire; ‹enter› teaches, ‹W› wipes"

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        return np.where(drawing > -1, panes.BLACK, pale_colours(strokes.coarsen(self._vectors())))

    def thumbnail(self) -> np.ndarray:
        return angle_colours(shrink(self._vectors(), -(-self.lab.size // 64)))

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        if data:
            panes.paint_frame(canvas, data["edges"])
            return "a photograph's edges"
        panes.paint_frame(canvas, lines.random_lines(0, 0, 3, 64).max(axis=0))
        return "random lines"
