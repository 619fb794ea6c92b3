"""What missions can ask about the sheet lab, beyond its measures.

A mission is a guided exercise, whose goals can test these functions by name. The sheet is a grid of nodes,
each of which comes to answer lines at one angle.
"""

from tuisniff.core.errors import UserError
from tuisniff.labs.sheet.lab import SheetLab
from tuisniff.labs.sheet.probing import PROBE_ANGLES

LEAST_OUTPUT = 0.1  # the mean output from which a node counts as seeing a line


def seeing(lab: SheetLab, angle: float) -> float:
    """The share of nodes whose mean output passes 0.1 for lines at `angle` degrees; 90 is vertical."""
    if not isinstance(angle, int | float) or not 0 <= angle <= 180:
        raise UserError(f"an angle is a number of degrees from 0 to 180, not {angle!r}")
    nearest = round(angle / 180 * len(PROBE_ANGLES)) % len(PROBE_ANGLES)
    # `tuning` is (rows, columns, angles): each node's mean output for lines at each of `PROBE_ANGLES`.
    return float((lab.map().tuning[..., nearest] > LEAST_OUTPUT).mean())


FACTS = (seeing,)
