"""The scorecard's tasks for a rule of the sheet. Each trains a sheet, and marks (scores) it from 0 to 1.

The sheet is a square of nodes that learn from pictures of lines, and each comes to prefer an angle. `probe`
tests it without teaching it, and returns an `OrientationMap` of those preferences. In that, `selectivity` is
how strongly the average node prefers one angle, `bias` is 1 if all prefer the same one, and `coverage` is 1
if all angles have equal shares. Columns are patches that prefer one angle, and a pinwheel is a point where
all the angles meet. `train(sheet, start, stop)` teaches the random lines of those steps.

These measures count only together: a silent sheet is perfectly smooth, random weights cover every angle, and
nodes that are all alike can be very selective. So every mark is tied to `tuning`, which those all lack.
"""

from functools import partial
from typing import Any

import numpy as np

from tuisniff.labs.sheet.measures import FORMED_SELECTIVITY, RANDOM_DIFFERENCE, OrientationMap, probe
from tuisniff.models.custom.kinds import SHEET
from tuisniff.models.sheet import OrientationSheet
from tuisniff.studies.claims.sheet import train
from tuisniff.studies.scorecard.suite import Build, Control, Suite, Task

SIZE = OrientationSheet.PARAMETERS["size"].default
FRAMES = 8000  # about twice what the bundled rule needs to form a map
FEW_FRAMES = 2000
NOISE = 0.15


def tuning(orientation_map: OrientationMap) -> float:
    """Return the selectivity, less the part of it that comes from all nodes preferring the same angle."""
    return orientation_map.selectivity * (1 - orientation_map.bias)


def layout_weight(orientation_map: OrientationMap) -> float:
    """Return a factor for the marks of a map's layout, which is 1 once it is as tuned as a formed map."""
    return min(tuning(orientation_map) / FORMED_SELECTIVITY, 1)


def evenness(orientation_map: OrientationMap) -> float:
    """Return how equally the angles share the map, weighted by its tuning."""
    return orientation_map.coverage * layout_weight(orientation_map)


def trained_map(build: Build, seed: int, frames: int = FRAMES, noise: float = 0) -> OrientationMap:
    """Train a new sheet on `frames` random lines, and return the map of its nodes' preferred angles."""
    return probe(train(build(seed=seed), 0, frames, noise=noise))


def tuned(build: Build, seed: int, frames: int = FRAMES, noise: float = 0) -> float:
    """Train a sheet, and mark its tuning."""
    return tuning(trained_map(build, seed, frames, noise))


def smooth(build: Build, seed: int) -> float:
    """Train a sheet, and mark how much nearer its neighbours' angles are than random ones would be."""
    orientation_map = trained_map(build, seed)
    return (1 - orientation_map.neighbour_difference / RANDOM_DIFFERENCE) * layout_weight(orientation_map)


def even(build: Build, seed: int) -> float:
    """Train a sheet, and mark how equally the angles share it."""
    return evenness(trained_map(build, seed))


def pinwheels(build: Build, seed: int) -> float:
    """Train a sheet, and mark how near its density of pinwheels is to pi."""
    orientation_map = trained_map(build, seed)
    if not orientation_map.has_columns:  # white noise has the cortex's density too
        return 0
    return (1 - abs(orientation_map.pinwheel_density / np.pi - 1)) * layout_weight(orientation_map)


def heal(build: Build, seed: int) -> float:
    """Train a sheet, wipe a disc in its middle, train it a little more, and mark the disc's tuning."""
    sheet = train(build(seed=seed), 0, FRAMES)
    rows, columns = np.indices((SIZE, SIZE)) - (SIZE - 1) / 2
    middle = np.hypot(rows, columns) <= SIZE / 4
    sheet.wipe(middle)  # gives those nodes new random weights
    train(sheet, FRAMES, FRAMES + FEW_FRAMES)
    wiped = probe(sheet).tuning[middle]  # (nodes, angles): each node's mean output at each angle
    return tuning(OrientationMap(wiped[None]))  # the disc's nodes, as a map of one row


def recover(build: Build, seed: int) -> float:
    """Train a sheet on vertical lines and then on all angles, and mark how equally the angles share it."""
    sheet = train(build(seed=seed), 0, FEW_FRAMES, use_first=1)  # only the first angle, which is vertical
    return evenness(probe(train(sheet, FEW_FRAMES, FRAMES)))


class UntrainedSheet(OrientationSheet):
    """A control, or baseline, with learning turned off."""

    def teach(self, x: Any) -> None:
        """Do nothing, where a sheet would learn from `x`."""


SUITE = Suite(
    kind=SHEET,
    learner=OrientationSheet,
    tunable=tuple(parameter for parameter in OrientationSheet.SHARED if parameter.name != "size"),
    method=f"{SIZE}x{SIZE} nodes",
    champion="rivalry",  # the built-in rule with the best mean
    tasks={
        "tuned": Task(f"Give each node an angle, and not all the same, in {FRAMES:,} lines", tuned),
        "smooth": Task("Give neighbours similar angles", smooth),
        "even": Task("Give every angle an equal share of the map", even),
        "pinwheels": Task("Have the cortex's density of pinwheels, which is pi", pinwheels),
        "quick": Task(f"Be tuned after only {FEW_FRAMES:,} lines", partial(tuned, frames=FEW_FRAMES)),
        "noise": Task(f"Grow tuned through {NOISE:.0%} noise", partial(tuned, noise=NOISE)),
        "heal": Task(f"Tune the wiped middle of a map again, in {FEW_FRAMES:,} lines", heal),
        "recover": Task(f"Grow an even map after {FEW_FRAMES:,} lines that were all vertical", recover),
    },
    controls=(
        Control(SHEET, "untrained", "rivalry, with learning off", UntrainedSheet),
        Control(SHEET, "no rivals", "rivalry, with no suppression", partial(OrientationSheet, suppression=0)),
    ),
)
