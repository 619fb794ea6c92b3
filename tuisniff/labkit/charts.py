"""The chart of one measure, for a lab or for two that are compared: sides A (0) and B (1).

A measure is a named score. Its chart has the lab's curve of it, and a level at what an untrained learner
scores.
"""

from collections.abc import Iterable
from itertools import cycle

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span
from tuisniff.drawing.colours import BLUE, CATEGORIES, DIM, GOLD, TEAL
from tuisniff.drawing.layout import Pane
from tuisniff.drawing.plots import Level, Line, plot
from tuisniff.drawing.scales import step_scale, value_scale
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.measure import Measure
from tuisniff.labkit.view import Look

SIDES = "AB"
SIDE_COLOURS = (BLUE, GOLD)
CURVE_COLOURS = (TEAL, BLUE, *CATEGORIES[3:].tolist())
EARLIER_COLOUR = 0x767676  # of the curves from before an edit of the rule
NARROWEST_CHART = 19  # cells
FULL_LEGEND = (50, 10)  # cells, from which a chart's legend says how two sides differ
LONG_LEGEND_WIDTH = 30  # cells, from which it calls the earlier curve by its long name
COMPANION_COLOUR = 0xD787FF  # of the curve that is charted beside a measure


def differences(labs: list[Lab]) -> list[str]:
    """Describe, for each side, the settings in which it differs from the other. Return [] if none does."""
    first = labs[0]
    last = labs[-1]
    # `PARAMETERS` declares the learner's settings, and `RULE` names the one that chooses its rule.
    shared = [p for p in first.PARAMETERS if p.name in last.PARAMETERS]
    differing = [p for p in shared if first.settings[p.name] != last.settings[p.name]]
    if not differing:
        return []
    differing.sort(key=lambda p: p.name != first.RULE)  # the rule goes first, since titles are cut short
    return [", ".join(f"{p.name} {p.show(lab.settings[p.name])}" for p in differing) for lab in labs]


def untrained_scores(lab: Lab, look: Look) -> dict[str, float]:
    """Return a lab's untrained levels. They can be slow to work out, so that waits for the end of a seek."""
    if look.seeking and not lab.known_untrained():
        return {}
    return lab.untrained_levels(hurried=look.fast)


def _untrained_levels(labs: list[Lab], measure: Measure, look: Look) -> list[Level]:
    """Return what each side scored before it learned anything. Sides that scored alike share one level."""
    scores = {}
    for side, lab in zip(SIDES, labs, strict=False):
        score = untrained_scores(lab, look).get(measure.name)
        if score is not None:
            scores[side] = score

    # A level is a dashed line across the chart. For a `by_luck` measure, it counts the lucky answers of naive
    # (untrained) neurons, which the measure itself does not.
    word = "by luck" if measure.by_luck else "untrained"
    shortest_word = "luck" if measure.by_luck else "naive"

    def level(name: str, score: float) -> Level:
        # The labels to try, longest first.
        return Level(score, [f" {name} {measure.format(score)}", name, shortest_word])

    scored_alike = len({measure.format(score) for score in scores.values()}) == 1
    if scored_alike:
        return [level(word, next(iter(scores.values())))]
    return [level(f"{side} {word}", score) for side, score in scores.items()]


def _levels(labs: list[Lab], measure: Measure, look: Look) -> list[Level]:
    """Return the level of the measure's trivial method, if it has one, and the untrained levels."""
    untrained = _untrained_levels(labs, measure, look)
    if not measure.trivial or measure.trivial.name not in labs[0].measure_names:
        return untrained
    score = labs[0].shown_measures(look.running)[measure.trivial.name]
    label = measure.trivial.label
    return [Level(score, [f" {label} {measure.format(score)}", label]), *untrained]


def charts_of(labs: list[Lab], look: Look, measures: Iterable[Measure]) -> list[Pane]:
    """Return the chart of each measure, in a colour of its own."""
    return [
        chart(labs, look, each, each.colour or colour) for each, colour in zip(measures, cycle(CURVE_COLOURS))
    ]


def chart(labs: list[Lab], look: Look, measure: Measure, colour: int) -> Pane:
    """Return the pane that charts a measure, with the present value of each side that has it in its title."""
    colours = SIDE_COLOURS if len(labs) > 1 else (colour,)
    sides = [
        (lab, tint) for lab, tint in zip(labs, colours, strict=True) if measure.name in lab.measure_names
    ]
    detail: list[Span] = []
    for lab, tint in sides:
        detail += [(" · ", DIM), (measure.format(lab.shown_measures(look.running)[measure.name]), tint)]

    def paint(canvas: Canvas) -> None:
        lines = [_line(lab, measure.name, tint, look.running) for lab, tint in sides]
        if len(lines) > 1:
            lines = _named_by_side(lines, labs, look, canvas)
        elif len(labs) == 1 and measure.companion:
            name, own_label, label = measure.companion
            companion = _line(labs[0], name, COMPANION_COLOUR, look.running)
            lines = [
                lines[0]._replace(name=own_label if canvas.width >= LONG_LEGEND_WIDTH else ""),
                companion._replace(name=label, dashed=look.plain, behind=True),
            ]
        lines += _earlier_lines(look, measure, canvas.width)
        _plot_measure(canvas, lines, labs, measure, look)

    return Pane(measure.title, paint, detail[1:], axis=True, help=measure.help)


def _line(lab: Lab, name: str, colour: int, running: bool) -> Line:
    """Return a measure's line: the samples that the lab has kept in `curves`, and then the present value."""
    values = np.append(lab.curves[name], lab.shown_measures(running)[name])
    return Line(np.append(lab.curves.steps, lab.step), values, colour)


def _named_by_side(lines: list[Line], labs: list[Lab], look: Look, canvas: Canvas) -> list[Line]:
    """Name two sides' lines for the legend, if there is room for one or colour cannot tell them apart."""
    least_width, least_height = FULL_LEGEND
    roomy = canvas.width >= least_width and canvas.height >= least_height
    if not roomy and not look.plain:  # `plain` means that the terminal has few colours
        return lines  # the title's colours say which is which
    names = list(SIDES)
    if roomy and (described := differences(labs)):
        names = [f"{side} {difference}".strip() for side, difference in zip(SIDES, described, strict=True)]
    first, second = lines
    return [first._replace(name=names[0]), second._replace(name=names[1], dashed=look.plain)]


def _earlier_lines(look: Look, measure: Measure, width: int) -> list[Line]:
    """Return the measure's curve from before an edit of the rule, if there is one."""
    earlier = look.earlier_curves
    if earlier is None or not len(earlier.steps) or measure.name not in earlier.measures:
        return []
    name = "before the edit" if width >= LONG_LEGEND_WIDTH else "before"
    values = earlier[measure.name]
    return [Line(earlier.steps, values, EARLIER_COLOUR, dashed=look.plain, name=name, behind=True)]


def _plot_measure(canvas: Canvas, lines: list[Line], labs: list[Lab], measure: Measure, look: Look) -> None:
    """Choose axes that suit the lines, and plot them with the user's commands and the untrained levels."""
    steps = np.concatenate([line.steps for line in lines])
    if steps.max() <= 0:
        canvas.centre((canvas.height - 1) // 2, "no steps yet", DIM)
        return
    marks = labs[0].curves.marks.tolist()  # the steps at which the user began a run of commands
    last_mark = marks[-1] if marks else 0
    across = step_scale(int(steps[steps > 0].min()), int(steps.max()), last_mark)

    levels = _levels(labs, measure, look)
    shown = [_values_from(line, across.low) for line in lines]
    shown.append(np.array([level.value for level in levels]))
    up = value_scale(np.concatenate(shown), measure.low, measure.high)
    plot(canvas, lines, across, up, marks, percent="%" in measure.format(1), levels=levels)


def _values_from(line: Line, step: float) -> np.ndarray:
    """Return a line's values from `step` on, and the last before it, where the line comes in from."""
    first = max(int(np.searchsorted(line.steps, step)) - 1, 0)
    return line.values[first:]
