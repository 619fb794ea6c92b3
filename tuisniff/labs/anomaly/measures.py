"""The anomaly lab's measures: the results of the latest evaluation, and the verdict on the image in view.

A measure is a number that is charted and exported; its docstring is its definition in the manual. An
evaluation tests the learner on good images that it never learns, and on test faults: such images with a fault
added. An image is flagged if its score is above the threshold. A `Finding` holds one image's score and that
threshold, and is None until something has been learned.
"""

from tuisniff.labkit.measure import Measures, measure
from tuisniff.labs.anomaly.evaluation import ErrorMapEvaluation
from tuisniff.labs.anomaly.verdict import Finding


# In `@measure`, `form` is the format of a value, and `low` and `high` are the ends of the chart's scale. A
# `high` of None follows the values.
@measure(label="Faults found", help="The share of some planted test faults that are flagged.")
def caught(evaluation: ErrorMapEvaluation) -> float:
    """The share of test faults that are flagged."""
    return evaluation.caught


# "A sound" is a spectrogram. Each is judged by a threshold that is set from the other unlearned images.
@measure(high=0.25, help="The share of good images, never learned, that are flagged by mistake.")
def false_alarms(evaluation: ErrorMapEvaluation) -> float:
    """The share of good images that are flagged. For a sound, the threshold is set by the others."""
    return evaluation.false_alarms


@measure(
    label="Pixel AUROC",
    form="{:.2f}",
    low=0.5,
    help="How often a faulty pixel scores above a sound one, in the test faults. 1 is always, and 0.5 is "
    "chance.",
)
def auroc(evaluation: ErrorMapEvaluation) -> float:
    """The chance that a faulty pixel of the test faults scores higher than a sound one."""
    return evaluation.auroc


@measure(form="{:.3g}", high=None)
def score(finding: Finding | None) -> float:
    """The score of the image in view, for the verdict. It is 0 until something has been learned."""
    return 0.0 if finding is None else finding.score


@measure(form="{:.3g}", high=None)
def threshold(finding: Finding | None) -> float:
    """What the verdict compares that score with. It too is 0 until something has been learned."""
    return 0.0 if finding is None else finding.threshold


EVALUATION_MEASURES = Measures(caught, false_alarms, auroc)
VERDICT_MEASURES = Measures(score, threshold)
MEASURES = Measures(
    *EVALUATION_MEASURES.declared.values(),
    *VERDICT_MEASURES.declared.values(),
    introduction="The first three are taken on images that were never learned, at least every 512 steps.",
)
