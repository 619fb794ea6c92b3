"""The sheet lab's one-line status sentences: on the last input, on the map so far, and on a drawing.

The sheet has a *node* at each pixel, and a *success* is a node that fires for its own lit pixel. Nodes come
to prefer lines at one angle, and a node's *selectivity* says how strongly, from 0 to 1. *Suppression* is the
slowing of other nodes' learning by a success. Text in ‹› is shown as a key.
"""

import numpy as np

from tuisniff.drawing.wheel import BRIGHT_SELECTIVITY
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.labs.sheet.measures import ONE_ANGLE_BIAS
from tuisniff.stimuli import strokes

ONE_ANGLE_SELECTIVITY = 0.3  # above which a biased sheet is said to be ruled by one angle


def describe_step(lab: SheetLab) -> str:
    """Say how much of the last input the sheet predicts."""
    name = lab.source.shown.capitalize()  # such as "A line at 45°"
    frame = lab.source.seen
    predicted = np.count_nonzero(lab.activity().successes & frame)
    return f"{name} lights {frame.sum():,} pixels, and the sheet predicts {predicted or 'none'} of them"


def describe_map(lab: SheetLab) -> str:
    """Say whether a map has grown, and if not, what there is instead."""
    found = lab.map()
    if found.has_columns:  # there are patches of nodes that prefer the same angle
        return (
            f"A map has grown: neighbours like similar angles, which repeat every {found.spacing:.0f} nodes"
        )
    # `bias` goes from 0, if the nodes' preferences balance out, to 1 if they are all the same.
    if found.selectivity > ONE_ANGLE_SELECTIVITY and found.bias > ONE_ANGLE_BIAS:
        shares = found.histogram(4)  # of the nodes that prefer 0°, 45°, 90° and 135°
        degrees = 45 * shares.argmax()
        return f"One angle rules: {shares.max():.0%} of nodes like lines near {degrees}° best"
    if found.is_mostly_silent:
        return f"No map yet: {found.silence:.0%} of nodes answer no line at all"
    state = f"{np.mean(found.selectivities >= BRIGHT_SELECTIVITY):.0%} of nodes have a clear favourite angle"
    if lab.settings.get("suppression") == 0:
        return f"No suppression, and no map: {state}"
    return f"No map yet: {state}"


def describe_drawing(lab: SheetLab, drawing: np.ndarray) -> str:
    """Say how many of the nodes under a drawing fire."""
    frame = strokes.to_frame(drawing, lab.size)
    if not frame.any():
        return "Draw strokes to see who fires, or cover a region and press ‹W› to wipe it"
    firing = np.count_nonzero(lab.learner.activity(frame).successes & frame)
    return f"{firing:,} of {frame.sum():,} nodes under your strokes fire; ‹enter› teaches, ‹W› wipes"
