"""The anomaly lab's measures: how the latest exam went, and the verdict on the image in view."""

from tuisniff.labkit.measure import Measures, measure
from tuisniff.labs.anomaly.exam import Marks
from tuisniff.labs.anomaly.verdict import Finding


@measure(label="Faults found", help="The share of some planted test faults that are flagged.")
def caught(marks: Marks) -> float:
    """The share of test faults that are flagged."""
    return marks.caught


@measure(high=0.25, help="The share of good images, never learned, that are flagged by mistake.")
def false_alarms(marks: Marks) -> float:
    """The share of good images that are flagged. For a sound, the threshold is set by the others."""
    return marks.false_alarms


@measure(
    label="Pixel AUROC",
    form="{:.2f}",
    low=0.5,
    help="How often a faulty pixel scores above a sound one, in the test faults. 1 is always, and 0.5 is "
    "chance.",
)
def auroc(marks: Marks) -> float:
    """The chance that a faulty pixel of the test faults scores higher than a sound one."""
    return marks.auroc


@measure(form="{:.3g}", high=None)
def score(finding: Finding | None) -> float:
    """The score of the image in view, for [the verdict](equations.md#the-verdict). It is 0 until something
    has been learned.
    """
    return 0.0 if finding is None else finding.score


@measure(form="{:.3g}", high=None)
def threshold(finding: Finding | None) -> float:
    """What the verdict compares that score with. It too is 0 until something has been learned."""
    return 0.0 if finding is None else finding.threshold


EXAM_MEASURES = Measures(caught, false_alarms, auroc)
VERDICT_MEASURES = Measures(score, threshold)
MEASURES = Measures(
    *EXAM_MEASURES.declared.values(),
    *VERDICT_MEASURES.declared.values(),
    introduction="The first three are taken on images that were never learned, at least every 512 steps.",
)
