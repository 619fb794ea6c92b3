"""`/` shows the code that ran, beside the numbers that the learner really made."""

import textwrap
import warnings

import numpy as np
import pytest
from PIL import Image

from tests.internals import do, start
from tuisniff.core.errors import UserError
from tuisniff.drawing.canvas import INK, PAPER, Canvas
from tuisniff.drawing.raster import rasterise
from tuisniff.labkit.stepper.forms import FollowedUnit, PerUnit, Value
from tuisniff.labkit.stepper.palette import WARM, figure
from tuisniff.labkit.why import paint_stage
from tuisniff.labs import LABS
from tuisniff.models.custom.files import Scripts, built_in
from tuisniff.sessions.last_step import LastStep
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.export.stage import CELLS, export_stage

POOLING_RULES = ["none", "hold", "segments", "union", "forks"]
SETUPS = [(name, {}) for name in LABS if name not in ("series", "pooling")]
SETUPS += [("bank", {"rule": rule}) for rule in ("lasting", "som")]
SETUPS += [("pooling", {"rule": rule}) for rule in POOLING_RULES]


def explain_last_step(session, side=0):
    """Return the session's last step, and the stages that Why? makes of it."""
    step = LastStep(session, side).take(None)
    return step, session.entry.all_stages(step)


def text_of(stages, size=(158, 44)):
    """Paint the first stage, which is the code, and return its text."""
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
    step, stages = explain_last_step(session)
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
    step, stages = explain_last_step(session)
    code = stages[0]
    line = go_to_line_that_makes(code, "output")
    output = step.before.learner.respond(line.after["x"])
    assert np.array_equal(line.after["output"], output)

    code.panes(line).followed.choose(int(output.argmax()))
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
        _, stages = explain_last_step(session, side=side)
        code = stages[0]
        assert {float(line.after["self.rate"]) for line in code.lines} == {rate}
        assert sum("pull" in line.made for line in code.lines) == 1


def test_a_sheet_of_values_is_drawn_pixel_for_pixel_and_a_click_follows_a_unit():
    values = np.random.default_rng(0).integers(0, len(WARM), (20, 20))
    values[0, :2] = 0, len(WARM) - 1
    canvas = Canvas(20, 10)
    chosen = []
    PerUnit(400, 20).paint(canvas, Value("v", values), FollowedUnit(399, str, chosen.append))
    assert np.array_equal(canvas.cells[INK, :9], WARM[values[0:18:2]])
    assert np.array_equal(canvas.cells[PAPER, :9], WARM[values[1:18:2]])
    assert canvas.lines()[9].endswith("◆")
    canvas.spot_at(7, 3, "click").act(7, 3)
    assert chosen == [6 * 20 + 7]


def test_a_stage_is_exported_as_it_is_painted_or_as_a_film_of_its_lines(tmp_path):
    session = start("bank", rule="som")
    session.advance(5)
    _, stages = explain_last_step(session)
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


ODD_LINES = """
blank = np.full(np.shape({like}), np.nan)
endless = np.where(np.arange(blank.size).reshape(blank.shape) % 2, np.inf, -1e308)
mask = blank > 0
huge = np.full(blank.shape, 2**64 - 1, np.uint64)
small = np.ones(blank.shape, np.float16) * 6e4
huge //= 2
nothing, cube = np.zeros((0, 3)), np.ones((2, 3, 4, 5))
thin, one = np.arange(700)[None], np.zeros(1)
others = np.ma.masked_less([1.0, 2.0], 2), np.ones(3, complex), [[1], [2, 3]], {{1: 2}}, 10**30, "\\x1b[31m"
listed = [True, 2, 10**30]; größe = 1e400
if (walrus := 3) > 2: walrus += 1
try:
    failed = one[5]
except IndexError:
    del walrus
match größe:
    case 1: pass
    case _:
        twice = (lambda value: 2 * value)(one)
def inner():
    yield from (1, 2)
for first, second in zip(inner(), "ab"):
    continue
"""


@pytest.mark.parametrize(
    ("name", "rule", "like"),
    [
        ("bank", "classic", "shouts"),
        ("bank", "classic", "self.expectations"),
        ("sheet", "rivalry", "x"),
        ("pooling", "union", "now.charge"),
        ("layers", "completion", "drive"),
        ("layers", "emulation", "signals.spikes"),
        ("features", "hierarchy", "drive"),
    ],
)
def test_whatever_a_line_of_yours_makes_can_be_drawn(name, rule, like, tmp_path):
    head, learn, body = built_in(rule).text.partition("    def learn(")
    signature, _, body = body.partition("\n")
    odd = textwrap.indent(ODD_LINES.format(like=like), " " * 8)
    path = tmp_path / "mine.py"
    path.write_text(f"{head}{learn}{signature}{odd}{body}\nimport numpy as np\n", encoding="utf-8")
    scripts = Scripts()
    session = Session(Setup.of(name, settings={"rule": scripts.admit(str(path))}, scripts=scripts))
    session.advance(3)
    _, stages = explain_last_step(session)
    code = stages[0]
    made = set()
    for index, line in enumerate(code.lines[:60]):
        code.index = index
        made.update(line.made)
        with warnings.catch_warnings(action="error"):
            assert "\x1b" not in text_of(stages, (78, 20)) + text_of(stages)
    assert {"blank", "huge", "nothing", "thin", "größe", "twice", "first"} <= made
