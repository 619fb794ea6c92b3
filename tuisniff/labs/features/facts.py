"""What missions can ask about the features lab, beyond its measures."""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labs.features.lab import FeaturesLab
from tuisniff.labs.features.panes import filled_in


def shape_f1(lab: FeaturesLab, number: int) -> float:
    """The F1 of the top layer's best feature for the shape of that `number`, over the last 600 steps."""
    return lab.best_sign(_index(lab, number))[1]


def drawing_f1(lab: FeaturesLab) -> float:
    """The same for the drawing that was added last, or 0 if none was."""
    return 0 if lab.source.added == UNLISTED else lab.best_sign(lab.source.added)[1]


def drawing_ink(lab: FeaturesLab) -> int:
    """The pixels of that drawing, once it is thinned to strokes."""
    return (
        0 if lab.source.added == UNLISTED else int((lab.source.patterns.values[lab.source.added] > 0).sum())
    )


def ink(lab: FeaturesLab) -> int:
    """The pixels lit in the present input."""
    return int(lab.source.seen.sum())


def support(lab: FeaturesLab, number: int) -> float:
    """How loudly the top layer votes for the shape of that `number`: about 1 for each sure feature."""
    classes = lab.source.patterns.classes
    own = classes[lab.signs().shapes] == classes[_index(lab, number)]
    return float(lab.answer(lab.source.seen).support[own].sum())


def vote(lab: FeaturesLab, number: int) -> float:
    """The share of the top layer's vote on the present input that goes to the shape of that `number`."""
    return support(lab, number) / max(float(lab.answer(lab.source.seen).support.sum()), 1e-9)


def filled(lab: FeaturesLab) -> float:
    """The share of the strokes just rubbed out that the top layer fills in, or 0 if none were."""
    missing = lab.source.framed(lab.source.clean) & lab.source.hole
    return float(np.mean(filled_in(lab.answer(lab.source.seen))[missing])) if missing.any() else 0


def _index(lab: FeaturesLab, number: int) -> int:
    if not 1 <= number <= lab.source.stimulus_count:
        raise UserError(f"choose a shape from 1 to {lab.source.stimulus_count:,}")
    return number - 1


FACTS = (shape_f1, drawing_f1, drawing_ink, ink, support, vote, filled)
