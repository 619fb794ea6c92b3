"""Finds how every node of the sheet answers lines at each angle, by asking the rule's own `respond`.

The sheet is a square grid with a *node* at each pixel, and its edges join up. A node's inputs are its
*annulus*, a ring of pixels round its own. A *view* says which pixels of an annulus a line lights, and a
*placing* is where on the line the node lies. Nothing is learned here.
"""

from functools import lru_cache

import numpy as np

from tuisniff.models.primitives.rings import ring_mask
from tuisniff.models.primitives.rings.routes import Routes
from tuisniff.models.sheet import OrientationSheet
from tuisniff.stimuli.lines import LENGTH, WIDTH, draw_bars

PROBE_ANGLES = np.arange(16) * np.pi / 16
# At each angle there are so many placings. They form a Fibonacci lattice with this step.
PLACINGS = 34
LATTICE_STEP = 21

# For a sweep with whole lines:
LINE_SPACING = 2  # pixels from one line to the next
TIP = 3  # pixels at each end of a line, under which nodes see only half a line
TIP_WEIGHT = 0.05  # of those nodes' answers, where the others have 1
BATCH_PIXELS = 2**18


def tuning_curves(sheet: OrientationSheet) -> np.ndarray:
    """Return (angles, size, size): each node's mean output for lines over its pixel. Below 0 counts as 0.

    A node sees only its annulus, so the same few views of a line serve for all nodes. But if the rule lets
    nodes affect one another's outputs, whole lines must be shown one at a time, which is far slower.
    """
    views = _line_views(sheet.size, sheet.settings["annulus_inner"], sheet.settings["annulus_outer"])
    means = sheet.survey(views)  # each node's mean output by angle, or None if nodes affect one another
    if means is None:
        means = np.array([_sweep(sheet, angle) for angle in PROBE_ANGLES], np.float32)
    if means.min() < 0:
        return np.maximum(means, 0)
    return means


def weight_axes(sheet: OrientationSheet) -> np.ndarray:
    """Return the axis of each node's heaviest weights, as a complex number at twice its angle."""
    rows, columns = _offsets(sheet.annulus)
    doubled = 2 * np.arctan2(-rows, columns)
    # `project` gives the dot product of each node's weights with each row, as (2, size, size).
    real, imaginary = sheet.synapses.project(np.array([np.cos(doubled), np.sin(doubled)], np.float32))
    return real + 1j * imaginary


def _offsets(annulus: np.ndarray) -> np.ndarray:
    """Return the rows and the columns of an annulus's pixels, from its middle."""
    return (np.argwhere(annulus) - len(annulus) // 2).T


@lru_cache(maxsize=4)
def _line_views(size: int, inner: int, outer: int) -> Routes:
    """Return which pixels of a node's annulus are lit by lines over the node, at each angle and placing.

    `inner` and `outer` are the annulus's radii. `Routes` holds the views in an order that is quick to sum.
    """
    rows, columns = _offsets(ring_mask(inner, outer))
    # The lattice spreads the node's pixel evenly over the line's length and width.
    placings = np.arange(PLACINGS)[:, None]
    along = ((placings + 0.5) / PLACINGS - 0.5) * LENGTH * size
    across = ((placings * LATTICE_STEP % PLACINGS + 0.5) / PLACINGS - 0.5) * WIDTH
    cos = np.cos(PROBE_ANGLES)[:, None, None]
    sin = np.sin(PROBE_ANGLES)[:, None, None]
    within_length = np.abs(along + columns * cos - rows * sin) <= LENGTH * size / 2
    within_width = np.abs(across + columns * sin + rows * cos) <= WIDTH / 2
    return Routes.through(within_length & within_width)


def _sweep(sheet: OrientationSheet, angle: float) -> np.ndarray:
    """Return each node's mean output, as a line at `angle` is moved over the whole sheet."""
    area = sheet.size**2
    lines, shares = _covering_lines(sheet.size, angle)
    outputs = np.empty(lines.shape, np.float32)
    batch = BATCH_PIXELS // area
    for first in range(0, len(lines), batch):
        pixels = lines[first : first + batch]
        lit = pixels + area * np.arange(len(pixels))[:, None]  # as flat indices into `frames`
        frames = np.zeros((len(pixels), sheet.size, sheet.size), bool)
        frames.put(lit, True)
        outputs[first : first + batch] = sheet.respond(frames).take(lit)
    means = np.bincount(lines.ravel(), (shares * outputs).ravel(), area)
    return means.reshape(sheet.size, sheet.size)


@lru_cache(maxsize=len(PROBE_ANGLES))
def _covering_lines(size: int, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat pixels of lines that cover the sheet, and each one's share in its node's mean.

    Both are (lines, pixels in a line).
    """
    centre = np.full((1, 2), 0.25)
    line = draw_bars(size, centre, np.array([angle]), LENGTH * size, WIDTH)[0]
    without_tips = draw_bars(size, centre, np.array([angle]), LENGTH * size - 2 * TIP, WIDTH)[0]

    # Two lines end to end reach right across the sheet.
    sideways, lengthways = np.meshgrid(np.arange(0, size, LINE_SPACING), [0, size // 2])
    is_steep = abs(np.sin(angle)) > abs(np.cos(angle))
    down, right = (lengthways, sideways) if is_steep else (sideways, lengthways)
    rows, columns = np.nonzero(line)
    rows = (rows + down.reshape(-1, 1)) % size
    columns = (columns + right.reshape(-1, 1)) % size
    lines = rows * size + columns

    weights = np.broadcast_to(np.where(without_tips[line], 1, TIP_WEIGHT), lines.shape)
    node_totals = np.bincount(lines.ravel(), weights.ravel())
    return lines.astype(np.int32), (weights / node_totals[lines]).astype(np.float32)
