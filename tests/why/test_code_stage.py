"""`/` shows the code that ran, beside the numbers that the learner really made."""

import numpy as np
import pytest
from PIL import Image

from tests.internals import do, start
from tuisniff.core.errors import UserError
from tuisniff.drawing.canvas import INK, PAPER, Canvas
from tuisniff.drawing.raster import rasterise
from tuisniff.labkit.stepper.forms import Choice, PerUnit, Value
from tuisniff.labkit.stepper.palette import WARM, figure
from tuisniff.labkit.why import paint_stage
from tuisniff.labs import LABS
from tuisniff.sessions.last_step import LastStep
from tuisniff.studies.export.stage import CELLS, export_stage

POOLING_RULES = ["none", "hold", "segments", "union", "forks"]
SETUPS = [(name, {}) for name in LABS if name not in ("series", "pooling")]
SETUPS += [("bank", {"rule": rule}) for rule in ("lasting", "som")]
SETUPS += [("pooling", {"rule": rule}) for rule in POOLING_RULES]


def asked(session, unit=None, side=0):
    step = LastStep(session, side).take(unit)
    return step, session.entry.all_stages(step)


def text_of(stages, size=(158, 44)):
    canvas = Canvas(*size)
    paint_stage(canvas, stages, 0)
    return "\n".join(canvas.lines())


def go_to_line_that_makes(code, name):
    code.index = next(index for index, line in enumerate(code.lines) if name in line.made)
    return code.line


@pytest.mark.parametrize(("name", "settings"), SETUPS)
def test_every_rule_is_shown_a_line_at_a_time(name, settings):
    session = start(name, **settings)
    session.advance(12)
    step, stages = asked(session)
    code = stages[0]
    source = session.lab.rule_script.text.split("\n")
    assert code.title == "Code"
    assert step.after.learner.state().keys() == session.lab.learner.state().keys()
    for index, line in enumerate(code.lines):
        code.index = index
        first_words = source[line.statement.first - 1].strip()[:30]
        assert first_words in text_of(stages, (78, 20))
    for size in (0, 0), (9, 7), (48, 10), (124, 12), (158, 44):
        text_of(stages, size)


def test_the_sheets_lines_hold_its_output_and_the_change_in_its_weights():
    session = start("sheet")
    session.advance(300)
    step, stages = asked(session)
    code = stages[0]
    line = go_to_line_that_makes(code, "output")
    output = step.before.learner.respond(line.after["x"])
    assert np.array_equal(line.after["output"], output)

    code.panes(line).choice.choose(int(output.argmax()))
    assert f"output {figure(output.max())} " in text_of(stages)
    assert output.max() > 0

    change = go_to_line_that_makes(code, "self.synapses.weights").changes["self.synapses.weights"]
    learned = step.after.learner.synapses.weights - step.before.learner.synapses.weights
    assert learned.any()
    assert np.array_equal(change, learned)


def test_the_side_that_is_asked_about_is_the_one_recorded():
    session = start("bank", rule="som")
    do(session, "compare", rate=0.125)
    session.advance(2)
    for side, rate in enumerate([0.5, 0.125]):
        code = asked(session, side=side)[1][0]
        assert {float(line.after["self.rate"]) for line in code.lines} == {rate}
        assert sum("pull" in line.made for line in code.lines) == 1


def test_a_sheet_of_values_is_drawn_pixel_for_pixel_and_a_click_follows_a_unit():
    values = np.random.default_rng(0).integers(0, len(WARM), (20, 20))
    values[0, :2] = 0, len(WARM) - 1
    canvas = Canvas(20, 10)
    chosen = []
    PerUnit(400, 20).paint(canvas, Value("v", values), Choice(399, str, chosen.append))
    assert np.array_equal(canvas.cells[INK, :9], WARM[values[0:18:2]])
    assert np.array_equal(canvas.cells[PAPER, :9], WARM[values[1:18:2]])
    assert canvas.lines()[9].endswith("◆")
    canvas.spot_at(7, 3, "click").act(7, 3)
    assert chosen == [6 * 20 + 7]


def test_a_stage_is_exported_as_it_is_painted_or_as_a_film_of_its_lines(tmp_path):
    session = start("bank", rule="som")
    session.advance(5)
    stages = asked(session)[1]
    stages[0].move(3)
    for index in 0, 2:
        export_stage(stages, index, tmp_path / "stage.png")
        canvas = Canvas(*CELLS)
        paint_stage(canvas, stages, index)
        assert np.array_equal(Image.open(tmp_path / "stage.png"), rasterise(canvas, 12))
    export_stage(stages, 0, tmp_path / "code.gif")
    assert Image.open(tmp_path / "code.gif").n_frames == len(stages[0].lines)
    assert stages[0].index == 3
    with pytest.raises(UserError, match=r"\.png or \.gif"):
        export_stage(stages, 0, tmp_path / "code.csv")
