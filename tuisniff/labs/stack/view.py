"""What the stack lab shows: both banks' tiles, the inspector of an upper neuron, and its sentences.

A bank is a group of neurons that compete for each input. A neuron's tile is a picture of the input that it
expects, and a naive one has learned nothing. The lower bank learns patterns, which come in a random walk. The
upper one learns sequences of a few `moments`. Neurons are named by the patterns that they stand for. The
stack's `feeders` are the latest lower winners, and `heard`, (moments, pixels), is what they expected: the
upper bank's input. `lab.taker` is the upper neuron that won and learned. `lab.answers` ends with the one that
answered, which differs only under the setting `any_member`. Both are `NOBODY` until enough moments have
passed.

A view is made anew for each frame, for a board of `width` x `height` cells. `look` is the state of the
screen, and a tool is a pane that opens in the sidebar, such as the inspector.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.colours import DIM, DIVERGING, GOLD, GREYS, MAT, PANEL, PINK, shade
from tuisniff.drawing.layout import Layout, Pane, column, key, leaves, row
from tuisniff.drawing.pictures import mosaic, show, shrink
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.banks import panes
from tuisniff.labkit.banks.view import BANK_HELP, BankPanes
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import inspect_tiles
from tuisniff.labkit.layouts import BoardParts, charts_below, charts_in_sidebar, no_charts
from tuisniff.labkit.measure import Measure
from tuisniff.labs.stack.lab import StackLab
from tuisniff.labs.stack.measures import families_told_apart, told_apart
from tuisniff.labs.stack.names import expected_patterns, neuron_name, neuron_names
from tuisniff.labs.stack.panes import paint_walk, strips
from tuisniff.models.bank import NeuronBank
from tuisniff.models.stack import NOBODY

HELP = read_help(__file__)
TALL_BOARD = 30  # rows from which the charts have a strip of their own
SHORT_BOARD = 24  # rows below which the lower bank has a fixed height
WIDE_BOARD = 100  # columns below which the sidebar is narrow
NARROW_SIDEBAR = 17
NARROWEST_TOOL = 29  # a tool needs more room than the usual sidebar has
WIDTH_FOR_NAMES_NOTE = 58  # of the upper pane, from which its legend explains the labels
SMALL_PANE_HEIGHT = 6
ROWS_AROUND_TILE = 4  # for its frame, its label and the pane's border
THUMBNAIL_NEURONS = 8
THUMBNAIL_COLUMNS = 2
THUMBNAIL_TILE_SIDE = 15
DARK_GOLD = 0xAF875F  # the frame of a neuron that has a lesser part in this step


class StackView(BankPanes[StackLab]):
    """The stack lab's view. The inspector numbers its units with the upper neurons first, then the lower."""

    SUBJECT = "A bank above a bank learns which pattern follows which"
    HINT = "Press ‹space›: the lower bank learns the patterns, the upper which follows which"
    GUIDE = HELP.guide
    PANES = BANK_HELP.panes | HELP.panes

    # The board.

    @property
    def sidebar_width(self) -> int:
        return NARROW_SIDEBAR if self.width < WIDE_BOARD else super().sidebar_width - 4

    def arrange(self, parts: BoardParts) -> Layout:
        """Lay out the board: charts below if it is tall, or else one at the right if no tool is open."""
        if parts.tool:
            parts = replace(parts, sidebar_width=max(parts.sidebar_width, NARROWEST_TOOL))
        elif self.look.calm:
            return self._arrange_calmly(parts)
        if self.height >= TALL_BOARD:
            return charts_below(parts, self.height // 5)
        if parts.tool:
            return no_charts(parts)
        chart = replace(parts.charts[0], size=SMALL_PANE_HEIGHT)
        beside = column(self._walk_pane(), chart, size=parts.sidebar_width)
        sidebar = column(
            parts.sidebar, size=parts.sidebar_width + 1
        )  # for the legend of patterns that scroll
        return row(sidebar, parts.learner, beside)

    def _arrange_calmly(self, parts: BoardParts) -> Layout:
        """Put one chart under the patterns. The input is shown only if noise makes it differ from them."""
        input_pane, patterns_pane = leaves(parts.sidebar)
        if not self.lab.settings["noise"]:
            parts = replace(parts, sidebar=patterns_pane)
        elif self.height < TALL_BOARD:  # there is no room for both
            return row(column(input_pane, *parts.charts, size=parts.sidebar_width), parts.learner)
        return charts_in_sidebar(parts, max(self.height // 4, SMALL_PANE_HEIGHT))

    def stimuli(self) -> Layout:
        """Return the sidebar: the input, the patterns and, on a tall board that is not calm, the walk."""
        if self.look.calm or self.height < TALL_BOARD:
            return super().stimuli()
        input_pane, patterns_pane = leaves(super().stimuli())
        walk_height = min(len(self.lab.sequences) + 2, self.height // 3)  # its frame takes two rows
        return column(input_pane, patterns_pane, replace(self._walk_pane(), size=walk_height))

    def _walk_pane(self) -> Pane:
        paint = partial(paint_walk, lab=self.lab, viewport=self.look.viewports["Walk"])
        return Pane("Walk", paint, f"{len(self.lab.sequences)} moves")

    def learner(self) -> Layout:
        """Return the panes of the two banks, the upper above the lower."""
        measures = self.lab.measures()
        stack = self.lab.learner
        upper_detail = f"learns order · {measures['upper_recruited']} of {stack.upper.neurons} recruited"
        for option in "reward", "any_member":
            if stack.settings[option]:
                upper_detail += f" · {option}"
        lower_detail = f"learns patterns · {measures['recruited']} of {stack.lower.neurons} recruited"
        lower_height = None
        if self.height < SHORT_BOARD:
            one_row = self.patterns.shape[0] // 2 + ROWS_AROUND_TILE
            lower_height = max(min(one_row, self.height * 2 // 5), SMALL_PANE_HEIGHT)
        lower_weight = 6 if self.look.calm else 3
        return column(
            Pane("Upper", self._paint_upper, upper_detail, weight=7),
            Pane("Lower", self._paint_lower, lower_detail, weight=lower_weight, size=lower_height),
        )

    def charted(self) -> list[Measure]:
        """Return the measures to chart: one for each bank, after one for any families. Calm has the first."""
        of_upper = told_apart if self.width >= WIDE_BOARD else told_apart.shortened()
        measures = [of_upper, super().charted()[0]]
        if self.lab.settings["families"] > 1:
            measures.insert(0, families_told_apart)
        return measures[:1] if self.look.calm else measures

    def thumbnail(self) -> np.ndarray:
        """Return a mosaic of the sequences that the surest upper neurons expect."""
        upper = self.lab.learner.upper
        surest = np.argsort(-upper.confidence, kind="stable")[:THUMBNAIL_NEURONS]
        pictures = self._strips(upper.expectations[surest])
        factor = math.ceil(max(pictures.shape[1:]) / THUMBNAIL_TILE_SIDE)
        return mosaic(_shade_with_seams(GREYS, shrink(pictures, factor)), THUMBNAIL_COLUMNS)

    # The banks' tiles.

    @property
    def _upper_count(self) -> int:
        return self.lab.learner.upper.neurons

    def _strips(self, sequences: np.ndarray) -> np.ndarray:
        """Turn flat sequences into pictures, with their moments side by side and NaN between them."""
        return strips(sequences, self.patterns.shape, self.lab.learner.moments)

    def _paint_upper(self, canvas: Canvas) -> Text:
        """Paint the upper bank, framing the neurons that learned, answered, or would answer a drawing."""
        lab = self.lab
        stack = lab.learner
        marks = {lab.taker: DARK_GOLD, int(lab.answers[-1]): GOLD}
        legend: list[Span] = [("■", GOLD), " winner"]
        if self.look.drawing is not None:
            marks = {self._upper_answer_to(self.look.drawing): GOLD}
            legend = [("■", GOLD), " would answer"]
        elif stack.settings["any_member"]:
            legend = [("■", GOLD), " answers · ", ("■", DARK_GOLD), " learns"]
        if canvas.width >= WIDTH_FOR_NAMES_NOTE:
            legend.append(" · 1→2: pattern 1, then 2")
        return self._paint_bank(canvas, "Upper", stack.upper, stack.heard, marks, legend, first_unit=0)

    def _paint_lower(self, canvas: Canvas) -> Text:
        """Paint the lower bank, framing its latest winners, and the neuron that would answer any drawing.

        While an upper neuron is inspected, it frames that one's members instead: the lower neuron for each
        moment.
        """
        stack = self.lab.learner
        drawing = self.look.drawing
        inspected = self.look.selected
        marks = dict.fromkeys(stack.feeders.tolist(), DARK_GOLD)
        marks[int(stack.feeders[-1])] = GOLD
        legend: list[Span] = [("■", GOLD), " winner · ", ("■", DARK_GOLD), " won just before"]
        if drawing is not None:
            marks = {stack.lower.respond(drawing.ravel()): GOLD}
            legend = [("■", GOLD), " would answer"]
        elif inspected is not None and inspected < self._upper_count:
            marks = dict.fromkeys(stack.members()[inspected].tolist(), PINK)
            legend = [("■", PINK), " make up the inspected neuron"]
        return self._paint_bank(
            canvas, "Lower", stack.lower, self.compared, marks, legend, first_unit=self._upper_count
        )

    def _paint_bank(
        self,
        canvas: Canvas,
        pane: str,
        bank: NeuronBank,
        bank_input: np.ndarray,
        marks: dict[int, int],
        legend: list[Span],
        first_unit: int,
    ) -> Text:
        """Paint one bank's tiles in the pane of that name, and return the legend.

        `marks` gives some neurons a coloured frame, and the last of them is kept in view while paused. The
        inspector knows the bank's first neuron as `first_unit`. If the user has chosen that the tiles show
        something other than expectations, such as their match with `bank_input`, its legend replaces
        `legend`.
        """
        look = self.look
        units = range(first_unit, first_unit + bank.neurons)
        marks.pop(NOBODY, None)
        reveal = None if look.running else next(reversed(marks), None)
        if look.selected is not None and look.selected in units:
            reveal = look.selected - first_unit
            marks[reveal] = PINK

        moments = bank_input.size // self.source.clean.size
        as_strips = partial(strips, shape=self.patterns.shape, moments=moments)
        input_strip = as_strips(bank_input)
        tile_shape = input_strip.shape[1:]
        tiles = Tiles(
            canvas,
            bank.neurons,
            tile_shape,
            look.viewports[pane],
            labelled=True,
            reveal=reveal,
            parted=moments > 1,
        )
        inspect_tiles(tiles, units, look.selected)

        colours, view_legend = self._colours(
            bank, tiles.visible, bank_input, lambda rows: tiles.shrink(as_strips(rows))
        )
        is_seam = np.isnan(tiles.shrink(input_strip))
        # A tile's moments lie on one card, whose colour shows between them.
        frames = panes.frames_of(tiles.visible, bank.confidence, bank.naive, marks)
        cards = np.array([frames.get(neuron, MAT) for neuron in tiles.visible.tolist()], np.uint32)
        colours = np.where(is_seam, cards[:, None, None], colours)
        names = neuron_names(self.watch, bank, tiles.visible)
        with_figures = not look.calm
        panes.paint_neurons(
            tiles,
            colours,
            bank.confidence,
            bank.naive,
            marks,
            lambda neuron: names.get(neuron, ""),
            with_figures,
        )
        position = f"{tiles.position()} · " if tiles.position() else ""
        return [position, *(view_legend or legend)]

    # The inspector.

    @property
    def units(self) -> int:
        """How many neurons can be inspected, in both banks. `watch.bank` is the lower one."""
        return self._upper_count + self.watch.bank.neurons

    def default_unit(self) -> int:
        """Return the upper neuron that answered last, or the first if none has."""
        return max(int(self.lab.answers[-1]), 0)

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one neuron, upper or lower, in detail."""
        stack = self.lab.learner
        if unit >= self._upper_count:
            neuron = unit - self._upper_count
            title = f"Lower neuron {neuron_name(self.watch, stack.lower, neuron)}"
            return replace(super().inspector(neuron), title=title)
        title = f"Upper neuron {neuron_name(self.watch, stack.upper, unit)}"
        return Pane("Inspector", partial(self._paint_upper_neuron, unit), title=title)

    def _paint_upper_neuron(self, neuron: int, canvas: Canvas) -> Text:
        """Paint what an upper neuron stands for, how that matches its input, and its confidence over time."""
        stack = self.lab.learner
        canvas.centre(0, self._sequence_name(neuron) or "it has learned nothing")

        pictures = [
            ("expects", stack.sequences[neuron], GREYS),
            ("given", stack.heard, GREYS),
            ("match", stack.upper.matches(stack.heard.ravel(), neuron), DIVERGING),
        ]
        y = 1
        history_height = 1 + max(canvas.height // 6, 2)
        picture_height = (canvas.height - y - history_height) // len(pictures)
        for caption, values, colour_map in pictures:
            area = canvas.window(0, y, height=picture_height)
            area.centre(0, caption, DIM)
            show(area.window(0, 1), self._strips(values)[0], partial(_shade_with_seams, colour_map))
            y += picture_height

        history = self.lab.curves.trace(stack.lower.neurons + neuron)  # the trace has the lower bank first
        panes.paint_confidence(canvas, y, history, float(stack.upper.confidence[neuron]))
        return key(DIVERGING, "miss", "match")

    # Sentences.

    def _sequence_name(self, neuron: int) -> str:
        """Name the patterns that an upper neuron's moments are nearest to. A naive one has no name."""
        stack = self.lab.learner
        if stack.upper.naive[neuron]:
            return ""
        (sequence,) = expected_patterns(self.watch, stack.upper.expectations[[neuron]])
        names = self.patterns.names
        return " → ".join("something new" if pattern is None else names[pattern] for pattern in sequence)

    def _upper_answer_to(self, drawing: np.ndarray) -> int:
        """Return the upper neuron that would answer if the drawing were shown next."""
        stack = self.lab.learner
        sequence = np.vstack([stack.heard[1:], drawing.ravel()])
        return int(stack.recognise(sequence)[0])

    def sentence(self, fast: bool) -> str:
        """Return the status line: what the last step did, or a summary if steps are too `fast` to read."""
        if fast or self.watch.winner is None:
            return self._summary_sentence()
        return self._step_sentence()

    def _summary_sentence(self) -> str:
        """Say how well the upper bank tells apart the sequences and any families (groups) of patterns."""
        measures = self.lab.measures()
        if self.lab.source.walk.families > 1:
            return (
                f"{measures['families_told_apart']:.0%} of inputs get their family's answer, "
                f"and {measures['told_apart']:.0%} their sequence's"
            )
        count = len(self.lab.sequences)
        words = f"Upper neurons tell apart {measures['told_apart']:.0%} of the {count} sequences"
        return f"{words}: ‹t› adds more neurons" if count > self._upper_count else words

    def _step_sentence(self) -> str:
        """Say which upper neuron took or answered the latest sequence, or that the upper bank still waits."""
        lab = self.lab
        stack = lab.learner
        latest = self.source.name(self.source.dealt[-1])  # `dealt` has the indices of the recent patterns
        if lab.taker == NOBODY:
            return f"A lower neuron took {latest}; the upper bank waits for what follows"
        answer = int(lab.answers[-1])
        if answer != lab.taker:
            return f"The neuron for {self._sequence_name(answer)} answered {latest}"
        names = [self.source.name(index).strip("“”") for index in self.source.dealt[-stack.moments :]]
        sequence = " → ".join(names)
        if lab.taker_was_naive:
            return f"A naive upper neuron learned {sequence}"
        took = f"Upper neuron {neuron_name(self.watch, stack.upper, answer)} took {sequence}"
        if stack.rewards(answer):  # it adds to its feeders' confidence
            return f"{took}, and rewarded those below"
        return f"{took} (confidence {stack.upper.confidence[answer]:.2f})"

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws: the upper neuron that the drawing would go to."""
        name = self._sequence_name(self._upper_answer_to(drawing))
        if not name:
            return "Shown next, it would go to a naive upper neuron, as something new"
        return f"Shown next, it would go to the neuron for {name}"


def _shade_with_seams(colour_map: np.ndarray, strip: np.ndarray) -> np.ndarray:
    """Colour a strip of pictures, whose NaNs are the seams between its moments."""
    return np.where(np.isnan(strip), PANEL, shade(strip, colour_map))
