"""The claims of the article Intra-Learning Networks about its second simulation, a sheet of nodes.

The sheet has a node for each pixel, which learns to predict it from the annulus, a ring of pixels around it,
and so comes to prefer lines at one angle. Suppression is a node's success slowing the learning of the nodes
from `ring_inner` to `ring_outer` away. `probe` tests a sheet without teaching it, and returns its map of
preferred angles. In that, `selectivity` is how strongly the average node prefers one angle, from 0 to 1, and
`coverage` is 1 if all angles have equal shares. A map is `formed` if it is selective and smooth enough.
Columns are patches that prefer one angle, and a pinwheel is a point where all the angles meet.

Each `@claim` function returns, for one seed, the number that its `figure` describes. The claim holds if the
mean over the seeds is from `least` to `most`.
"""

from typing import Any

import numpy as np

from tuisniff.labs.anomaly.evaluation import auroc
from tuisniff.labs.sheet.measures import FORMED_DIFFERENCE, FORMED_SELECTIVITY, probe
from tuisniff.models.sheet import OrientationSheet
from tuisniff.stimuli.lines import ANY_ANGLE, random_lines, scatter
from tuisniff.studies.claims.claim import Claims, cached_per_seed

CLAIMS = Claims("Intra-Learning Networks, simulation 2")
claim = CLAIMS.add
BATCH = 50
FRAMES = 40_000  # of training


def train(
    sheet: OrientationSheet, start: int, stop: int, use_first: int = ANY_ANGLE, noise: float = 0
) -> OrientationSheet:
    """Train the sheet, in place, on the random lines of steps `start` to `stop`, and return it.

    `use_first` limits the lines to the first so many angles, of which the very first is vertical.
    """
    for step in range(start, stop, BATCH):
        lines = random_lines(sheet.seed, step, BATCH, sheet.size, use_first)
        sheet.teach(scatter(lines, noise, sheet.seed, step))  # `scatter` adds the noise
    return sheet


@cached_per_seed
def trained(seed: int, **settings: Any) -> OrientationSheet:
    """Return a new sheet with these settings, trained on FRAMES lines at any angle."""
    return train(OrientationSheet(seed=seed, **settings), 0, FRAMES)


def train_on_vertical_lines(seed: int) -> OrientationSheet:
    """Return a new sheet trained only on vertical lines, as a kitten may be reared among vertical stripes."""
    return train(OrientationSheet(seed=seed), 0, 10_000, use_first=1)


def likeness(sheet: OrientationSheet) -> float:
    """Return the mean cosine between two nodes' weights: the squared length of their mean direction."""
    weights = sheet.incoming_weights()
    directions = weights / np.linalg.norm(weights, axis=1, keepdims=True)
    return np.square(directions.mean(axis=0)).sum()


@claim(
    "A node learns to predict its pixel from the annulus",
    article="its task",
    figure="AUROC {} on new lines",
    least=0.7,
)
def nodes_predict(seed: int) -> float:
    """Return the AUROC: the chance that a lit pixel's node has a higher output than an unlit one's."""
    lines = random_lines(seed, FRAMES, 200, trained(seed).size)
    return auroc(trained(seed).respond(lines), lines)


@claim(
    "Nodes come to prefer one angle",
    article='"sensitive to preferred orientations"',
    figure="selectivity {}",
    least=FORMED_SELECTIVITY,
)
def selective(seed: int) -> float:
    return probe(trained(seed)).selectivity


@claim(
    "Neighbours prefer similar angles",
    article='"smoothly changing"',
    figure="{} degrees apart",
    style=".1f",
    most=FORMED_DIFFERENCE,
)
def smooth(seed: int) -> float:
    return probe(trained(seed)).neighbour_difference


@claim(
    "Every angle has its share of the map",
    article='like those "seen in nature"',
    figure="coverage {}",
    least=0.5,
)
def covers_every_angle(seed: int) -> float:
    return probe(trained(seed)).coverage


@claim(
    "The map has the cortex's density of pinwheels, which is pi",
    article='like those "seen in nature"',
    figure="density {}",
    style=".1f",
    least=2.5,
    most=3.8,
)
def pinwheels(seed: int) -> float:
    """Return the number of pinwheels in a square whose side is the distance at which preferences repeat.

    A map without columns counts as 0, since white noise has the cortex's density too.
    """
    orientation_map = probe(trained(seed))
    return orientation_map.pinwheel_density if orientation_map.has_columns else 0


@claim(
    "Without suppression, nodes prefer no angle",
    article='"a vital part"',
    figure="selectivity {}",
    most=0.3,
)
def suppression_is_vital(seed: int) -> float:
    return probe(trained(seed, suppression=0)).selectivity


@claim(
    "Suppression keeps nodes from learning alike",
    article='not "all learning the same thing"',
    figure="cosine between weights {}",
    style="+z.2f",
    most=-0.1,
)
def suppression_divides(seed: int) -> float:
    return likeness(trained(seed)) - likeness(trained(seed, suppression=0))


@claim(
    "A map also forms if the nearest nodes are the ones suppressed",
    article='"locally suppress"',
    figure="{} of sheets",
    style=".0%",
    least=0.5,
)
def nearest_suppressed(seed: int) -> bool:
    return probe(trained(seed, ring_inner=1, ring_outer=6)).formed


@claim(
    "Reared on vertical lines, a sheet has no nodes for other angles",
    article='cats do not develop "in the same way"',
    figure="{} prefer vertical",
    style=".0%",
    least=0.9,
)
def kitten(seed: int) -> float:
    """Train on vertical lines alone, and return the share of the nodes that prefer vertical."""
    _horizontal, _diagonal, vertical, _other_diagonal = probe(train_on_vertical_lines(seed)).histogram(4)
    return vertical
