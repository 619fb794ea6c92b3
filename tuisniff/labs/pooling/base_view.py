"""The panes that the pooling lab has on any data: maps of its layers, the inspector, and the prompt.

A layer is made of *columns* (groups of cells). Its *height* counts from 0 at the lowest, and a *unit* is a
column's number among those of all layers. The *board* is the area that the panes share. `self.view` is the
one of `VIEWS` that the user chose with `v`, and `self.look` holds the rest of the screen's state.
"""

from abc import abstractmethod
from functools import partial
from typing import TypeVar

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas, Text, wrap
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DIM, GREYS, TEXT, shade
from tuisniff.drawing.layout import Layout, Pane, column
from tuisniff.labkit.layouts import BoardParts, leading_chart_in_sidebar
from tuisniff.labkit.sources.sequence_data import reading_of
from tuisniff.labkit.view import Probe, View
from tuisniff.labs.pooling import maps, through_time
from tuisniff.labs.pooling.base import PoolerLab
from tuisniff.labs.pooling.inspector import paint_column
from tuisniff.labs.pooling.layer_panes import paint_layer
from tuisniff.labs.pooling.prompting import Written, paint_prompt
from tuisniff.stimuli.sequences import GAP

AnyPoolerLab = TypeVar("AnyPoolerLab", bound=PoolerLab)
THROUGH_TIME = "segments"  # the view of two columns through time
COLUMN_COUNTS_WIDTH = 100  # the narrowest board on which a map's title counts its active columns
PROMPT_HEIGHT = 4
WIDEST_CALM_SIDEBAR = 38
CALM_CHART_SHARE = 0.4  # of the board's height
MOST_PROBED = 240  # steps
PREVIEWED = 600  # symbols


class PoolerView(View[AnyPoolerLab]):
    """A subclass gives the panes of its own views in `layers`."""

    @abstractmethod
    def layers(self) -> Layout:
        """Return the main panes, in any view but that through time."""

    @abstractmethod
    def usual_input(self) -> np.ndarray:
        """Return a common input. One of its columns is followed through time, unless another is inspected."""

    def learner(self) -> Layout:
        """Return the main panes, under the prompt if there is one."""
        main = self._through_time() if self.view == THROUGH_TIME else self.layers()
        return column(self._prompt(), main) if self.look.prompt else main

    @property
    def sidebar_width(self) -> int:
        usual = super().sidebar_width
        return min(usual, WIDEST_CALM_SIDEBAR) if self.look.calm else usual

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board. On a calm one the main panes have the whole height, beside a single chart."""
        if self.look.calm:
            return leading_chart_in_sidebar(parts, round(self.height * CALM_CHART_SHARE))
        return super().arrange(parts)

    @property
    def heights(self) -> range:
        """The layers' heights, from the top down."""
        return range(self.lab.settings["layers"])[::-1]

    def layer_pane(self, height: int) -> Pane:
        """Return the pane with a map of all of one layer's columns."""
        layer = self.lab.learner.layers[height]
        by_excitation = self.view == "excitation"
        paint = partial(paint_layer, lab=self.lab, height=height, look=self.look, by_excitation=by_excitation)
        detail: Text = ""
        if self.width >= COLUMN_COUNTS_WIDTH:
            detail = [(f"{len(layer.now.columns)} of {layer.columns:,} columns on", DIM)]
        return Pane(maps.layer_name(height, len(self.heights)), paint, detail)

    def _prompt(self) -> Pane:
        """Return the pane in which the learner, as it is now, goes on from the user's prompt."""
        lab = self.lab

        def go_on(count: int) -> list[Written]:
            key = "prompt", self.look.prompt, count
            if key not in lab.step_cache:
                lab.step_cache[key] = lab.go_on_from(self.look.prompt, count)
            return lab.step_cache[key]

        has_tokens = lab.settings["reading"] == "tokens"
        shows_cuts = not lab.settings["spaces"] and lab.settings["reading"] != "list"
        paint = partial(paint_prompt, go_on=go_on, shows_cuts=shows_cuts, padding=GAP * has_tokens)
        return Pane("Prompt", paint, [("with learning off", DIM)], size=PROMPT_HEIGHT)

    # Through time

    def history_probe(self) -> Probe | None:
        if self.view != THROUGH_TIME:
            return None
        return through_time.ColumnProbe(min(self.width, MOST_PROBED), self._followed_lower_column())

    def _followed_lower_column(self) -> int:
        inspected = maps.inspected_column(self.lab, self.look.selected, 0)
        if inspected is not None:
            return inspected
        return int(self.lab.learner.columns_of(self.usual_input()).argmax())

    def _through_time(self) -> Layout:
        """Return the panes of an upper column's excitation, and of a lower column's segments."""
        samples = self.look.recent
        top = self.heights[0]
        upper = maps.inspected_column(self.lab, self.look.selected, top)
        if upper is None:
            upper = through_time.busiest_column(samples)
        name = maps.layer_name(top, len(self.heights)).lower()
        paint = partial(through_time.paint_excitation, samples=samples, column=upper)
        excitation = Pane("Excitation", paint, [(f"of {name} column {upper}", DIM)], weight=2)
        if not self.lab.learner.lowest.is_htm:  # no other memory has segments
            return excitation
        paint = partial(
            through_time.paint_segments, samples=samples, viewport=self.look.viewports["Segments"]
        )
        detail = [(f"of lower column {self._followed_lower_column()}", DIM)]
        return column(excitation, Pane("Segments", paint, detail, weight=3))

    # The inspector

    @property
    def units(self) -> int:
        """How many columns can be inspected."""
        return len(self.heights) * self.lab.settings["columns"]

    def default_unit(self) -> int:
        """Return the most excited active column of the highest layer that has one, or else `idle_unit`."""
        if self.view == THROUGH_TIME and self.lab.learner.lowest.is_htm:
            return maps.unit_of(self.lab, 0, self._followed_lower_column())
        for height in self.heights:
            now = self.lab.learner.layers[height].now
            if len(now.columns):
                excitation = (now.from_input + now.from_pooling)[now.columns]
                return maps.unit_of(self.lab, height, int(now.columns[excitation.argmax()]))
        return self.idle_unit()

    def idle_unit(self) -> int:
        """Return the unit that the inspector opens on while no column is active."""
        return 0

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one column close up."""
        height, number = maps.locate(self.lab, unit)
        viewport = self.look.viewports["Inspector"]
        paint = partial(paint_column, lab=self.lab, height=height, column=number, viewport=viewport)
        return Pane("Inspector", paint, title=f"{maps.layer_name(height, len(self.heights))} column {number}")

    def pad_colours(self, drawing: np.ndarray) -> np.ndarray:
        """Colour a drawing (-1 is blank, 1 is ink) in two shades, as the bits that it would turn on."""
        return shade(np.where(drawing >= 0, 1, -1), GREYS)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the start of some data that the user may open, and return a caption on how it is read."""
        if reading_of(data) == "list":
            start = data["words"][:PREVIEWED]
            caption = f"a list of {counted(data['words'].count(GAP) + 1, 'word')}"
        else:
            alphabet = [GAP, *data["alphabet"].split(GAP)]
            has_tokens = reading_of(data) == "tokens"
            start = (GAP * has_tokens).join(alphabet[symbol] for symbol in data["symbols"][:PREVIEWED])
            count = len(data["symbols"]) - 1
            caption = f"{count:,} tokens" if has_tokens else f"a text of {count:,} symbols"
        for y, line in enumerate(wrap(start, canvas.width)[: canvas.height]):
            canvas.centre(y, line, TEXT)
        return caption
