"""What missions can ask about the features lab, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. A *feature* is a learned
detector, and its F1 says how well its firing signals one shape. Each top feature that fires *votes* for the
shapes that it has lately signalled. The user can add a drawing as a shape: `source.added` is the index of the
latest, or `UNLISTED` if there is none. `source.seen` is the present frame, and `lab.answer` is the network's
response to a frame.
"""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labs.features.lab import FeaturesLab, filled_in


def shape_f1(lab: FeaturesLab, number: int) -> float:
    """The F1 of the top layer's best feature for the shape of that `number`, over the last 600 steps."""
    _, f1 = lab.best_feature(_index(lab, number))
    return f1


def drawing_f1(lab: FeaturesLab) -> float:
    """The same for the drawing that was added last, or 0 if none was."""
    if lab.source.added == UNLISTED:
        return 0
    _, f1 = lab.best_feature(lab.source.added)
    return f1


def drawing_ink(lab: FeaturesLab) -> int:
    """The pixels of that drawing, once it is thinned to strokes."""
    if lab.source.added == UNLISTED:
        return 0
    drawing = lab.source.patterns.values[lab.source.added]
    return int((drawing > 0).sum())


def ink(lab: FeaturesLab) -> int:
    """The pixels lit in the present input."""
    return int(lab.source.seen.sum())


def support(lab: FeaturesLab, number: int) -> float:
    """How loudly the top layer votes for the shape of that `number`: about 1 for each sure feature."""
    is_wanted = lab.is_shape_of(_index(lab, number))
    return float(lab.answer(lab.source.seen).support[is_wanted].sum())


def vote(lab: FeaturesLab, number: int) -> float:
    """The share of the top layer's vote on the present input that goes to the shape of that `number`."""
    total = float(lab.answer(lab.source.seen).support.sum())
    return support(lab, number) / max(total, 1e-9)


def filled(lab: FeaturesLab) -> float:
    """The share of the strokes just rubbed out that the top layer fills in, or 0 if none were."""
    # `clean` is the whole shape, `framed` puts it in a frame, and `hole` masks the part that was erased.
    missing = lab.source.framed(lab.source.clean) & lab.source.hole
    if not missing.any():
        return 0
    # The pixels that the top layer expects, but the frame lacks.
    is_filled = filled_in(lab.answer(lab.source.seen))
    return float(np.mean(is_filled[missing]))


def _index(lab: FeaturesLab, number: int) -> int:
    """Check a shape's number, which counts from 1, and return its pattern's index."""
    if not 1 <= number <= lab.source.stimulus_count:
        raise UserError(f"choose a shape from 1 to {lab.source.stimulus_count:,}")
    return number - 1


FACTS = (shape_f1, drawing_f1, drawing_ink, ink, support, vote, filled)
