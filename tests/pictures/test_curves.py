"""A chart is read here as a user would read it: against the numbers on its own scale and axis."""

import re

import numpy as np
import pytest

from tests.internals import do, history, lab, start
from tests.pictures.reading import Seen, number
from tests.pictures.scenes import scene
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import BLUE, GOLD
from tuisniff.labkit.charts import EARLIER_COLOUR
from tuisniff.labkit.view import Look

CHARTS = [
    ("bank", "Held", "held"),
    ("bank", "Accuracy", "accuracy"),
    ("stack", "Told apart", "told_apart"),
    ("sheet", "Selectivity", "selectivity"),
    ("layers", "Neurons in use", "alive"),
    ("anomaly", "Faults found", "caught"),
    ("pooling", "Midway", "mid_entry"),
]


class Chart:
    def __init__(self, session, title, **look):
        canvas = Canvas(160, 45)
        session.sides.board.paint(canvas, Look(focus=title, maximised=True, **look))
        self.pane, edge = Seen(canvas.cells).pane(title), canvas.lines()[-1]
        left = self.pane.lines[-1].index("┤") + 1
        self.area, self.axis, self.logarithmic = self.pane.part(left), edge[left + 1 :], "log" in edge
        self.low, self.high = self.pane.scale
        self.ticks = {number(m[0]): (m.start() + m.end()) / 2 for m in re.finditer(r"[\d.,]+k?", self.axis)}
        self._warp = np.log if self.logarithmic else np.asarray
        inner = list(self.ticks)[1:-1]  # those at the ends are moved to fit
        self._fit = np.polyfit(self._warp(inner), [self.ticks[step] for step in inner], 1)

    def cell(self, step):
        return np.polyval(self._fit, self._warp(step))

    def near(self, step, ink=None):
        """The least and the most that the line shows within a cell or so of a step."""
        middle = round(2 * self.cell(step))
        values = self.low + (self.high - self.low) * self.area.line(ink)[max(middle - 4, 0) : middle + 4]
        slack = 0.03 * (self.high - self.low)
        return np.nanmin(values) - slack, np.nanmax(values) + slack

    def follows(self, steps, values, ink=None):
        ranges = np.array([self.near(step, ink) for step in steps])
        return np.mean((ranges[:, 0] <= values) & (values <= ranges[:, 1])) > 0.9


def samples(session, measure, side=0):
    return np.append(lab(session, side).curves.steps, session.now.step), history(session, measure, side)


@pytest.mark.parametrize(("name", "title", "measure"), CHARTS)
def test_a_curve_follows_its_measure(name, title, measure):
    chart, (steps, values) = Chart(scene(name), title), samples(scene(name), measure)
    assert np.ptp(values) > 0.2 * (chart.high - chart.low)
    assert chart.follows(steps, values)
    assert not chart.follows(steps, values[::-1])
    assert len(set(np.diff(list(chart.ticks)))) == 1


def test_a_charts_title_has_the_present_value():
    title = Chart(scene("bank"), "Accuracy").pane.title
    assert title == f"Accuracy {history(scene('bank'), 'accuracy')[-1]:.0%}"


def test_compared_sides_are_two_lines():
    chart = Chart(scene("compared"), "Accuracy")
    for side, ink, other in (0, BLUE, GOLD), (1, GOLD, BLUE):
        assert chart.follows(*samples(scene("compared"), "accuracy", side), ink)
        assert not chart.follows(*samples(scene("compared"), "accuracy", side), other)
    Chart(scene("compared"), "Accuracy", plain=True).area.where("⠒⠒⠒ A neurons 26 ⠒ ⠒ B neurons 4")


def test_a_long_run_is_plainly_logarithmic_until_an_action_brings_the_present_close():
    session = start("bank", noise=10)
    session.advance(20_000)
    chart, (steps, values) = Chart(session, "Held"), samples(session, "held")
    assert chart.logarithmic
    assert list(chart.ticks) == [1, 10, 100, 1000, 10_000]
    assert chart.follows(steps[1:], values[1:])

    do(session, "brainwash")
    session.advance(30)
    chart, (steps, values) = Chart(session, "Held"), samples(session, "held")
    assert not chart.logarithmic
    assert min(chart.ticks) > 19_000
    assert chart.follows(steps[-30:], values[-30:])
    assert chart.area.where("┊")[0] == pytest.approx(chart.cell(20_000), abs=1.5)


def test_marks_go_back_with_a_rewind():
    session = start("bank")
    session.advance(33)
    do(session, "brainwash")
    session.advance(20)
    assert "◆" in Chart(session, "Held").axis
    session.seek(session.timeline.moment_at(30))
    assert "◆" not in Chart(session, "Held").axis


def test_the_run_before_an_edit_is_a_dim_line_on_the_same_axes():
    before, session = scene("bank"), start("bank", neurons=2)
    session.advance(100)
    chart = Chart(session, "Accuracy", earlier_curves=lab(before).curves)
    steps, values = samples(before, "accuracy")
    assert chart.follows(steps[steps > 110], values[steps > 110], EARLIER_COLOUR)
    assert chart.follows(*samples(session, "accuracy"), BLUE)
    chart.area.where("before the edit")


def test_the_untrained_level_is_ruled_where_a_naive_learner_scores():
    session = start("layers", rule="emulation", bars=True, size=16)
    curve = session.sides.board.view(Look()).charted()[1]
    naive = lab(session).measures()[curve.name]
    session.advance(2000)
    assert 0.05 < naive != lab(session).measures()[curve.name]
    chart = Chart(session, curve.title)
    (row,) = [y for y, line in enumerate(chart.area.lines) if f"untrained {curve.format(naive)}" in line]
    pitch = (chart.high - chart.low) / len(chart.area.lines)
    assert chart.high - (row + 0.5) * pitch == pytest.approx(naive, abs=pitch)


def test_a_fast_run_puts_off_a_slow_untrained_level_and_never_shows_a_stale_one():
    session = start("layers")
    quiet = lab(session).untrained_levels()
    do(session, "tune", noise=20)
    assert lab(session).untrained_levels(hurried=True) == {}
    session.advance(lab(session).UNTRAINED_DELAY)
    noisy = start("layers", noise=20)
    assert lab(session).untrained_levels(hurried=True) == lab(noisy).untrained_levels() != quiet
