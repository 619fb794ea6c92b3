"""Explains the anomaly lab's last step, for the screen that the `/` key opens.

That screen is a series of stages, each a title, a sentence or two and a picture. A `Step` holds copies of the
lab from `before` and `after` the step. The lab has two detectors, called layers: the error map, in which a
node predicts each pixel from a ring of pixels around it, and, for pictures, the texture layer. A finding is
the verdict on an image, with its map of scores and the `layer` that gave them. `lab.good` holds the
good images that are learned from. A probe is one that is held out, and a suspect is a file of the user's.
"""

from collections.abc import Iterator
from copy import copy
from functools import partial

import numpy as np

from tuisniff.drawing.canvas import Canvas, Text
from tuisniff.drawing.colours import HEAT
from tuisniff.drawing.layout import Pane, key, row
from tuisniff.labkit.exhibits import picture, signed
from tuisniff.labkit.stepper.forms import Forms, PerUnit, Synapses
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.anomaly.detector import grey
from tuisniff.labs.anomaly.gauge import format_score, paint_verdict
from tuisniff.labs.anomaly.heatmaps import Heatmap, heat, image_colours, resample
from tuisniff.labs.anomaly.lab import AnomalyLab
from tuisniff.labs.anomaly.verdict import Finding
from tuisniff.labs.anomaly.why_node import ErrorMapStages
from tuisniff.models.custom.tracing import Call


def stages(step: Step[AnomalyLab]) -> Iterator[Stage]:
    """Yield the input, the work of the layer that made the finding, and the verdict."""
    lab = step.after
    finding = lab.finding()
    input_pane = _image_pane("Input", lab.seen(), lab)  # `seen` is the image in view, with its noise
    if lab.source.probe_name:
        words = f"This one is on test, so it is never learned: {lab.source.probe_name}."
    else:
        words = f"This is {lab.good.name(lab.source.current)}, a good one."
    yield Stage("Input", words, input_pane)

    if finding is None:  # nothing has been learned yet
        return
    if finding.layer == "texture":
        yield from _texture_stages(lab, finding, input_pane)
    else:
        yield from ErrorMapStages(step).stages()
    yield _verdict_stage(lab, finding)


def _texture_stages(lab: AnomalyLab, finding: Finding, input_pane: Pane) -> Iterator[Stage]:
    """Yield two stages: the picture that the texture layer expected, and how the input differs from it."""
    image = lab.seen()
    expected = lab.expected(image, finding, lab.shows_suspect)
    words = "The texture layer blends the good pictures to match this one's colours and edges."
    yield Stage("Expectation", words, row(input_pane, _image_pane("Expected", expected, lab)))

    difference = resample(grey(image), lab.good.shape) - resample(grey(expected), lab.good.shape)
    # `alarm` is the map of scores, scaled so that 1 would make the image suspect.
    errors = picture("Map", finding.alarm, heat, key(HEAT, "usual", "fault"), reduce=np.max)
    words = (
        "An error of colour or of edges counts by how far it exceeds what is usual "
        f"at that place. The worst here is {format_score(finding.scores.max())} times the usual."
    )
    yield Stage("Errors", words, row(signed("Input less expected", difference), errors))


def _image_pane(title: str, image: np.ndarray, lab: AnomalyLab) -> Pane:
    """Return a pane that shows an image. A spectrogram is coloured on the same scale as the lab's input."""

    def paint(canvas: Canvas) -> Text:
        heatmap = Heatmap(canvas, lab.good.shape, lab.good.is_sound)
        sampled_input = heatmap.sample(grey(lab.seen()))
        heatmap.paint(image_colours(heatmap.sample(image), lab.good.is_sound, range_of=sampled_input))
        return ""

    return Pane(title, paint)


def _verdict_stage(lab: AnomalyLab, finding: Finding) -> Stage:
    """Return the stage that compares the image's score with the threshold, in words and on a gauge."""
    relation = "above" if finding.suspect else "below"
    words = (
        f"The map scores {format_score(finding.score)}, which is {relation} "
        f"the threshold of {format_score(finding.threshold)}, set by good ones that had not been learned."
    )
    if finding.verdict == "unsure":
        words += f" Yet it cannot tell: {finding.doubt}."
    unseen = lab.evaluation.unseen_scores  # those of good images that are never learned
    gauge = partial(paint_verdict, finding=finding, unseen=unseen, wide=lab.good.textured)
    return Stage("Verdict", words, Pane("Verdict", gauge))


def forms(step: Step[AnomalyLab], call: Call) -> Forms:
    """Say how to draw the arrays of the learning rule, while the user steps through its code.

    An array with a value for each node is drawn as an image, and one node's weights as its ring. The node
    that is followed is the one in the inspector (`step.unit`), or else the one with the worst score.
    """
    lab = step.after
    height, width = lab.good.shape

    def ring_of(weights: np.ndarray, node: int) -> np.ndarray:
        """Lay one node's weights out in a square around its pixel, with NaN outside the ring."""
        synapses = copy(lab.learner.runner.instance.synapses)  # the rule's own, which knows the ring's shape
        synapses.weights = weights
        return synapses.square(*divmod(node, width))

    def name_of(node: int) -> str:
        y, x = divmod(node, width)
        return f"row {y}, column {x}"

    finding = lab.finding()
    y, x = finding.spot if finding else (height // 2, width // 2)
    node = y * width + x if step.unit is None else step.unit
    image = PerUnit(height * width, width, pictures=("x", "self.mean"))
    # The weights are (row, input, column), so the sum over axis 1 gives one number for each node.
    weights = Synapses("self.synapses.weights", image, lambda weights: weights.sum(axis=1), ring_of)
    return Forms([weights, image], height * width, node, name_of)
