"""What missions can ask about the sheet lab, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. The sheet is a grid of nodes,
each of which comes to answer lines at one angle. A node's selectivity goes from 0, if it answers every angle
alike, to 1 if it answers only one.
"""

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.labs.sheet.probing import PROBE_ANGLES
from tuisniff.stimuli.lines import central_line

LEAST_OUTPUT = 0.1  # the mean output from which a node counts as seeing a line
LEAST_SELECTIVITY = 0.5  # from which a node counts as tuned
TOLERANCE = np.pi / 8  # so that four directions share out all the angles


def _radians(angle: float) -> float:
    """Check an angle in degrees, and return it in radians."""
    if not isinstance(angle, int | float) or not 0 <= angle <= 180:
        raise UserError(f"an angle is a number of degrees from 0 to 180, not {angle!r}")
    return float(np.radians(angle))


def seeing(lab: SheetLab, angle: float) -> float:
    """The share of nodes whose mean output passes 0.1 for lines at `angle` degrees; 90 is vertical."""
    nearest = round(_radians(angle) / np.pi * len(PROBE_ANGLES)) % len(PROBE_ANGLES)
    # `tuning` is (rows, columns, angles): each node's mean output for lines at each of `PROBE_ANGLES`.
    return float((lab.map().tuning[..., nearest] > LEAST_OUTPUT).mean())


def tuned(lab: SheetLab, angle: float) -> int:
    """How many nodes see lines, have a selectivity of 0.5 or more, and prefer `angle` to within 22.5°."""
    found = lab.map()
    sees_lines = found.tuning.max(axis=-1) > LEAST_OUTPUT
    is_selective = found.selectivities >= LEAST_SELECTIVITY
    # The angles are doubled, since a line that is turned by 180° is the same line.
    is_near = np.cos(2 * (found.preferences - _radians(angle))) > np.cos(2 * TOLERANCE)
    return int(np.count_nonzero(sees_lines & is_selective & is_near))


def least_tuned(lab: SheetLab) -> int:
    """The least that `tuned` is, among the angles 0, 45, 90 and 135."""
    return min(tuned(lab, angle) for angle in (0, 45, 90, 135))


def predicted(lab: SheetLab, angle: float) -> float:
    """The share of its pixels that the sheet predicts, of a line through the middle at `angle` degrees."""
    line = central_line(lab.size, _radians(angle))
    return float(lab.learner.activity(line).successes[line].mean())


FACTS = (seeing, tuned, least_tuned, predicted)
