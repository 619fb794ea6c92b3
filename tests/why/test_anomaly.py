import numpy as np
import pytest
from PIL import Image

from tests.internals import do, start
from tests.why.asking import Answer
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.why import Step, paint_stage
from tuisniff.labs.anomaly.why import stages
from tuisniff.sessions.setup import Setup


@pytest.mark.parametrize("pictures", [False, True])
def test_a_lesson_and_a_probe_are_told_apart_with_the_labs_own_figures(tmp_path, pictures):
    for number in range(8):
        paper = np.random.default_rng(number).normal(128, 4, (24, 32, 3))
        Image.fromarray(np.uint8(paper)).save(tmp_path / f"{number}.png")
    setup = Setup.of("anomaly", path=tmp_path if pictures else None)
    before, after = setup.build(), setup.build()
    before.advance(40), after.advance(40)
    for command, is_lesson in (Command("random"), True), (Command("inject", {"fault": "blob"}), False):
        after.apply(command)
        told = list(stages(Step(before, after)))
        words = {stage.title: stage.words for stage in told}
        assert ("texture layer" in told[1].words) == (after.finding().layer == "texture")
        assert f"scores {after.finding().score:.1f}" in words["Verdict"] or after.finding().score >= 1000
        assert ("above" in words["Verdict"]) == after.finding().suspect
        assert ("never learned" in words["Input"]) != is_lesson
        assert ("Weights" in words) == (is_lesson and after.finding().layer != "texture")
        for index in range(len(told)):
            paint_stage(Canvas(80, 20), told, index)
        before.apply(command)


def test_a_nodes_error_is_the_one_that_moved_its_weights_and_a_probes_is_the_maps():
    session = start("anomaly", noise=10, leak=0)
    session.advance(5)
    answer, lab = Answer(session), session.lab
    row, column = map(int, answer.figures("Ring", "row #, column #"))
    moved = lab.learner.annulus(row, column) - answer.step.before.learner.annulus(row, column)
    ring = (lab.seen() - lab.learner.mean_image)[row - 6 : row + 7, column - 6 : column + 7]
    pixel, error = answer.figures("Guess", "really # dB, an error of #")
    assert pixel == pytest.approx(lab.seen()[row, column], abs=0.06)
    power = np.sum(ring[np.isfinite(moved)] ** 2) + (4 * lab.learner.state()["spread"]) ** 2
    assert np.nansum(moved * ring) * power / np.sum(ring[np.isfinite(moved)] ** 2) / 0.02 == pytest.approx(
        error, abs=0.06
    )

    do(session, "inject", fault="blob")
    answer, finding = Answer(session), lab.finding()
    assert tuple(answer.figures("Ring", "row #, column #")) == finding.spot
    assert answer.figures("Guess", "guesses #") == pytest.approx(
        [lab.learner.predict(lab.seen())[finding.spot]], abs=0.06
    )
