"""What the lab shows of a user's model: a pane for each of its pictures and, for a classifier, its answers.

The model is a class in the user's file. For any input it returns pictures: arrays, by name. A held-out
pattern is never taught. A view is made anew for each frame. From its base class it has `compared`, the input
in view or the user's drawing; `patterns.shape`, an input's height and width; and `look`, the state of the
screen. The `_paint` methods return the legend for their pane's bottom edge.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import BRIGHT, DIM, DIVERGING, GOLD, PINK, TEAL, shade
from tuisniff.drawing.layout import Layout, Pane, column, key, leaves, row
from tuisniff.drawing.pictures import Picture, show
from tuisniff.labkit.charts import NARROWEST_CHART, charts_of
from tuisniff.labkit.figures import paint_figure
from tuisniff.labkit.help import read_help
from tuisniff.labkit.inspecting import inspect_grid, move_by_rows
from tuisniff.labkit.layouts import BoardParts, page_of
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.pattern_view import PatternView
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labs.model.answers import paint_mistakes, paint_scores
from tuisniff.labs.model.lab import ModelLab
from tuisniff.labs.model.measures import accuracy, mended, readout, taught_accuracy
from tuisniff.labs.model.source import NO_LABEL
from tuisniff.models.custom.files import textbook
from tuisniff.models.custom.pictures import Figure

HELP = read_help(__file__)
MOST_IN_ONE_ROW = 3  # more panes take two rows
MOST_BESIDE_PATTERNS = 2  # pictures; a calm board with more leaves the patterns out
STACK_WEIGHT = 1.5  # a large picture's share of its row, against 1 for a small one
ANSWERS_WEIGHT = 1.5  # the share of the height for a classifier's answers, against 1 for the rest


class ModelPanes(PatternView[ModelLab]):
    """The model lab's view. The units that the user can inspect are the input's pixels, in reading order."""

    SUBJECT = "A model in one file of plain numpy: edit it, and watch it learn again"
    HINT = "Press ‹space› to watch it learn, ‹d› to draw for it, and ‹E› to edit its file"
    GUIDE = HELP.guide
    PANES = HELP.panes
    SHOWS_OWN = True

    def learner(self) -> Layout:
        """Return a pane for each of the model's pictures of the input, under a classifier's answers."""
        pictures = self.picture_panes()
        if not self.lab.is_classifier:
            return _shared_out(pictures or [Pane("Pictures", lambda canvas: "the model has no pictures")])
        answers = row(self._answer_pane(), self._mistakes_pane(), weight=ANSWERS_WEIGHT)
        return column(answers, row(*pictures)) if pictures and not self._is_pared_down else answers

    def arrange(self, parts: BoardParts) -> Layout:
        """Put a classifier's pictures beside its charts, so that its answers have room."""
        room = (self.width - parts.sidebar_width) // NARROWEST_CHART
        if self._is_pared_down and not parts.tool:
            return self._arrange_calmly(parts)
        if not self.lab.is_classifier:
            return super().arrange(parts.with_small_panes(*self.page_of(self.every_chart(), room)))
        answer, mistakes, *pictures = leaves(parts.learner)
        charts = [replace(pane, weight=STACK_WEIGHT) for pane in self.every_chart()]
        below = self.page_of([*charts[:1], *pictures, *charts[1:]], room)
        answers = row(answer, mistakes, weight=ANSWERS_WEIGHT)
        return row(parts.sized_sidebar, column(answers, row(*below)) if below else answers)

    @property
    def _is_pared_down(self) -> bool:
        """Whether some of the model's pictures and charts are left out. Those of a user's file never are."""
        script = self.lab.rule_script
        return self.look.calm and script.path is None and script.name in textbook()

    def _arrange_calmly(self, parts: BoardParts) -> Layout:
        """Lay out the input, one chart, and the model's answers or pictures."""
        input_pane = leaves(parts.sidebar)[0]
        shown = leaves(parts.learner)
        charts = self.every_chart()
        if self.lab.is_classifier:
            answer, mistakes = shown
            parts = replace(parts, sidebar=column(input_pane, answer), learner=mistakes)
        elif len(shown) > MOST_BESIDE_PATTERNS:
            return row(column(input_pane, *charts, size=parts.sidebar_width), parts.learner)
        return super().arrange(parts.with_small_panes(*charts))

    def every_chart(self) -> list[Pane]:
        return charts_of([self.lab], self.look, self.charted())

    def page_of(self, panes: list[Pane], room: int) -> list[Pane]:
        """Return those that there is `room` for. The key for the next view turns to the others."""
        return page_of(panes, room, self.look.view)

    def picture_panes(self) -> list[Pane]:
        return [self.picture_pane(name, figure) for name, figure in self.lab.pictures(self.compared).items()]

    def picture_pane(self, name: str, figure: Figure) -> Pane:
        """Return the pane of one picture. A large one has a greater weight, or share of the room."""
        shape = self.patterns.shape
        inspect = self._make_inspectable if self.units else None
        paint = partial(paint_figure, figure, shape, self.look.viewports[name], on_input_shaped=inspect)
        is_large = figure.values.size > self.source.clean.size and figure.values.ndim > 1
        return Pane(name or " ", paint, weight=STACK_WEIGHT if is_large else 1)

    def _answer_pane(self) -> Pane:
        """Return the pane of the classifier's score for each class, for the input or the drawing."""
        names = self.lab.labels.names
        scores = self.lab.classifier.shouts(self.compared.ravel())
        truth = None if self.look.drawing is not None else self._label_of(self.source.current)

        def paint(canvas: Canvas) -> Text:
            return paint_scores(canvas, names, scores, truth, self.look.viewports["Answer"])

        return Pane("Answer", paint, [(names[scores.argmax()], GOLD)])

    def _label_of(self, pattern: int) -> int | None:
        label = NO_LABEL if pattern == UNLISTED else int(self.lab.labels.of_pattern[pattern])
        return None if label == NO_LABEL else label

    def _mistakes_pane(self) -> Pane:
        """Return the pane of the held-out patterns that the classifier gets wrong."""
        labels = self.lab.tests.held_out.labels
        wrong = len(self.lab.evaluation().misnamed)
        paint = partial(paint_mistakes, lab=self.lab, viewport=self.look.viewports["Wrong"])
        return Pane("Wrong", paint, f"{wrong:,} of {len(labels):,} held out", weight=STACK_WEIGHT)

    def _make_inspectable(self, picture: Picture) -> None:
        """Let a click on the picture inspect a pixel, and mark the pixel that is being inspected."""
        width = self.patterns.shape[1]
        inspect_grid(picture, width)
        if self.look.selected is not None:
            picture.mark(*divmod(self.look.selected, width), "◆", PINK)

    def charted(self) -> list[Measure]:
        """Return the lab's chief measures of the model, and then the model's own."""
        applying = set(self.lab.MEASURES) - set(self.lab.meaningless)
        first = accuracy if accuracy.name in applying else taught_accuracy
        chief = [each for each in (first, readout, mended) if each.name in applying]
        measures = chief + self.lab.own_measures.declared()
        return measures[:1] if self._is_pared_down else measures

    @property
    def units(self) -> int:
        """How many pixels an input has."""
        return self.source.clean.size

    def default_unit(self) -> int:
        """Return the pixel that the inspector opens on."""
        return self.units // 2

    def inspector(self, unit: int) -> Pane:
        """Return the pane that shows one pixel in detail."""
        y, x = divmod(unit, self.patterns.shape[1])
        return Pane("Inspector", partial(self._paint_pixel, unit), title=f"Pixel {x + 1},{y + 1}")

    def _paint_pixel(self, pixel: int, canvas: Canvas) -> Text:
        """List what each picture holds for one pixel, and the model's state, above the pixel's weights."""
        # Tell the arrow keys the input's width here, since the model may have no picture of that shape.
        move_by_rows(canvas, self.patterns.shape[1])
        pictures = {"input": self.compared.ravel()}
        pictures |= {name: figure.values for name, figure in self.lab.pictures(self.compared).items()}
        lines = []
        for name, values in pictures.items():
            if values.shape == (self.units,):
                lines.append((name, f"{values[pixel]:.3g}", BRIGHT))
        for name, values in self.lab.arrays().items():  # the model's attributes
            lines.append((f"self.{name}", _shape_or_value(values), TEAL))
        for y, (name, figure, ink) in enumerate(lines):
            canvas.text(0, y, name, DIM)
            canvas.text(canvas.width - len(figure) - 1, y, f" {figure}", ink)
        return self._paint_weights(canvas.window(0, len(lines) + 1), pictures, pixel)

    def _paint_weights(self, canvas: Canvas, pictures: dict[str, np.ndarray], pixel: int) -> Text:
        """Paint a pixel's row of the first picture that has a value for each pair of pixels, if any has."""
        matrices = [name for name, values in pictures.items() if values.shape == (self.units, self.units)]
        if not matrices or canvas.height <= 2:
            return ""
        name = matrices[0]
        weights = pictures[name][pixel].reshape(self.patterns.shape)
        extreme = _extreme(weights)
        canvas.centre(0, f"its row of {name}", DIM)
        show(canvas.window(0, 1), weights / extreme, lambda values: shade(values, DIVERGING))
        return key(DIVERGING, f"{-extreme:.2g}", f"{extreme:.2g}", 3)

    def sentence(self, fast: bool) -> str:
        """Return the status line: the last step, unless steps are too `fast`, and some measures."""
        if self.lab.is_classifier:
            return self._accuracy_sentence() if fast else self._classifier_step_sentence()
        parts = []
        if not fast:
            shown = int(self.source.dealt[-1])
            is_taught = self.lab.may_teach(np.array(shown))
            name = self.source.name(shown)
            parts.append(f"It was shown {name}" if is_taught else f"That {name} is held out, and not taught")
        if measures := super().sentence(fast):
            parts.append(measures)
        return " · ".join(parts) if parts else "Learning"

    def _accuracy_sentence(self) -> str:
        measures = self.lab.meaningful_measures()
        taught = f"{measures[taught_accuracy.name]:.0%} of those that it is taught"
        if accuracy.name not in measures:
            return f"It names {taught}; there are too few to hold any out"
        return f"It names {measures[accuracy.name]:.0%} of the held-out patterns, and {taught}"

    def _classifier_step_sentence(self) -> str:
        """Say what the classifier was last shown, whether it was taught that, and what it now calls it."""
        shown = int(self.source.dealt[-1])
        label = self._label_of(shown)
        answer = self.lab.classifier.respond(self.source.seen.ravel())
        says = f"“{self.lab.labels.names[answer]}”"
        if label is None:
            return f"It says {says}, and learns nothing, since that has no label. ‹a› gives a drawing one"
        name = self.source.name(shown)
        if self.lab.labels.is_held_out[shown]:
            return f"That {name} is held out, so it is never taught. It says {says}"
        outcome = "gets it right" if answer == label else f"still says {says}"
        measures = self.lab.meaningful_measures()
        scores = f"taught {measures[taught_accuracy.name]:.0%}"
        if accuracy.name in measures:
            scores = f"held out {measures[accuracy.name]:.0%}, {scores}"
        return f"It was taught {name}, and {outcome} · {scores}"

    def answer(self, drawing: np.ndarray) -> str:
        """Return the status line while the user draws."""
        if not self.lab.is_classifier:
            return "The panes show its answer to your drawing. ‹enter› lets it learn from it"
        first, second, *_ = self._ranked_names(drawing)
        return f"It says “{first}”, or else “{second}” · ‹a› adds your drawing to a class"

    def _ranked_names(self, drawing: np.ndarray) -> list[str]:
        scores = self.lab.classifier.shouts(drawing.ravel())
        return [self.lab.labels.names[label] for label in np.argsort(-scores, kind="stable")]

    def suggested_name(self, drawing: np.ndarray) -> str:
        """Suggest a classifier's own answer as the name of a drawing, since a new name makes a new class."""
        return self._ranked_names(drawing)[0] if self.lab.is_classifier else super().suggested_name(drawing)


def _shared_out(panes: list[Pane]) -> Layout:
    """Put a lone large picture beside a column of the small ones, or else all in one row or two."""
    large = [pane for pane in panes if pane.weight > 1]
    small = [pane for pane in panes if pane.weight == 1]
    if len(large) == 1 and 1 < len(small) <= MOST_IN_ONE_ROW:
        return row(replace(large[0], weight=3), column(*small))
    per_row = len(panes) if len(panes) <= MOST_IN_ONE_ROW else math.ceil(len(panes) / 2)
    return column(*(row(*panes[first : first + per_row]) for first in range(0, len(panes), per_row)))


def _extreme(values: np.ndarray) -> float:
    """Return the largest magnitude, for the ends of a colour scale, or 1 if all are 0."""
    return float(np.abs(values).max()) or 1


def _shape_or_value(values: np.ndarray) -> str:
    """Write an array's shape, such as 25x25, or a single number's value."""
    if values.ndim == 0:
        return f"{values.item():.3g}"
    return "x".join(str(side) for side in values.shape)
