"""Finding how every node answers lines at each angle, by asking the rule's own `respond`."""

from functools import lru_cache

import numpy as np

from tuisniff.models.primitives.rings.routes import Routes
from tuisniff.models.rings import ring_mask
from tuisniff.models.sheet import OrientationSheet
from tuisniff.stimuli.lines import LENGTH, WIDTH, draw_bars

PROBE_ANGLES = np.arange(16) * np.pi / 16
PLACINGS = 34  # views of a line at each angle
GAP = 2  # pixels from one whole line to the next
TIP = 3  # pixels at each end of a whole line, under which nodes see only half a line
TIP_SHARE = 0.05  # of a vote, that their answers get
BATCH_PIXELS = 2**18


def tuning_curves(sheet: OrientationSheet) -> np.ndarray:
    """Each node's mean output for lines that cover its pixel, (angles, size, size). Below 0 counts as 0.

    A node sees only its annulus, so the same few views of a line serve for all nodes. But if the rule lets
    nodes affect one another's outputs, whole lines must be shown one at a time, which is far slower.
    """
    radii = sheet.settings["annulus_inner"], sheet.settings["annulus_outer"]
    means = sheet.survey(_views(sheet.size, *radii))
    if means is None:
        means = np.array([_sweep(sheet, angle) for angle in PROBE_ANGLES], np.float32)
    if means.min() < 0:
        return np.maximum(means, 0)
    return means


def leanings(sheet: OrientationSheet) -> np.ndarray:
    """The axis along which each node's weights are heaviest, as a complex number at twice its angle."""
    rows, columns = _offsets(sheet.annulus)
    doubled = 2 * np.arctan2(-rows, columns)
    real, imaginary = sheet.synapses.project(np.array([np.cos(doubled), np.sin(doubled)], np.float32))
    return real + 1j * imaginary


def _offsets(annulus: np.ndarray) -> np.ndarray:
    """The rows and the columns of its pixels, from its middle."""
    return (np.argwhere(annulus) - len(annulus) // 2).T


@lru_cache(maxsize=4)
def _views(size: int, inner: int, outer: int) -> Routes:
    """How lines through a node light its annulus."""
    rows, columns = _offsets(ring_mask(inner, outer))
    # A Fibonacci lattice spreads the node's pixel evenly over the line's length and width.
    placings = np.arange(PLACINGS)[:, None]
    along = ((placings + 0.5) / PLACINGS - 0.5) * LENGTH * size
    across = ((placings * 21 % PLACINGS + 0.5) / PLACINGS - 0.5) * WIDTH
    cos = np.cos(PROBE_ANGLES)[:, None, None]
    sin = np.sin(PROBE_ANGLES)[:, None, None]
    lit = np.abs(along + columns * cos - rows * sin) <= LENGTH * size / 2
    lit &= np.abs(across + columns * sin + rows * cos) <= WIDTH / 2
    return Routes.through(lit)


def _sweep(sheet: OrientationSheet, angle: float) -> np.ndarray:
    """Each node's mean output, as a line at `angle` is moved over the whole sheet."""
    area = sheet.size**2
    lines, shares = _lines(sheet.size, angle)
    answers = np.empty(lines.shape, np.float32)
    batch = BATCH_PIXELS // area
    for first in range(0, len(lines), batch):
        pixels = lines[first : first + batch]
        lit = pixels + area * np.arange(len(pixels))[:, None]
        frames = np.zeros((len(pixels), sheet.size, sheet.size), bool)
        frames.put(lit, True)
        answers[first : first + batch] = sheet.respond(frames).take(lit)
    return np.bincount(lines.ravel(), (shares * answers).ravel(), area).reshape(sheet.size, sheet.size)


@lru_cache(maxsize=len(PROBE_ANGLES))
def _lines(size: int, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The flat pixels of lines that together cover the sheet, and each one's share of its node's mean."""
    centre = np.full((1, 2), 0.25)
    line = draw_bars(size, centre, np.array([angle]), LENGTH * size, WIDTH)[0]
    trunk = draw_bars(size, centre, np.array([angle]), LENGTH * size - 2 * TIP, WIDTH)[0]
    # Two lines end to end reach right across the sheet.
    sideways, lengthways = np.meshgrid(np.arange(0, size, GAP), [0, size // 2])
    shifts = [sideways.reshape(-1, 1), lengthways.reshape(-1, 1)]
    if abs(np.sin(angle)) > abs(np.cos(angle)):
        shifts.reverse()
    rows, columns = np.nonzero(line)
    lines = (rows + shifts[0]) % size * size + (columns + shifts[1]) % size
    votes = np.broadcast_to(np.where(trunk[line], 1, TIP_SHARE), lines.shape)
    shares = votes / np.bincount(lines.ravel(), votes.ravel())[lines]
    return lines.astype(np.int32), shares.astype(np.float32)
