"""What Intra-Learning Networks says of its second simulation, the sheet of line detectors."""

from typing import Any

import numpy as np

from tuisniff.labs.anomaly.exam import auroc
from tuisniff.labs.sheet.measures import FORMED_DIFFERENCE, FORMED_SELECTIVITY, probe
from tuisniff.models.sheet import OrientationSheet
from tuisniff.stimuli.lines import ANY_ANGLE, random_lines, scatter
from tuisniff.studies.claims.claim import Claims, shared

CLAIMS = Claims("Intra-Learning Networks, simulation 2")
claim = CLAIMS.add
BATCH = 50
FRAMES = 40_000


def train(
    sheet: OrientationSheet, start: int, stop: int, use_first: int = ANY_ANGLE, noise: float = 0
) -> OrientationSheet:
    for step in range(start, stop, BATCH):
        lines = random_lines(sheet.seed, step, BATCH, sheet.size, use_first)
        sheet.teach(scatter(lines, noise, sheet.seed, step))
    return sheet


@shared
def grown(seed: int, **settings: Any) -> OrientationSheet:
    return train(OrientationSheet(seed=seed, **settings), 0, FRAMES)


def rear(seed: int) -> OrientationSheet:
    """A kitten, which has seen only vertical lines."""
    return train(OrientationSheet(seed=seed), 0, 10_000, use_first=1)


def likeness(sheet: OrientationSheet) -> float:
    """The mean cosine between two nodes' weights, which is the squared length of their mean direction."""
    weights = sheet.incoming_weights()
    return np.square((weights / np.linalg.norm(weights, axis=1, keepdims=True)).mean(axis=0)).sum()


@claim("A node learns to predict its pixel from the annulus", "its task", "AUROC {} on new lines", least=0.7)
def nodes_predict(seed: int) -> float:
    lines = random_lines(seed, FRAMES, 200, grown(seed).size)
    return auroc(grown(seed).respond(lines), lines)


@claim(
    "Nodes come to prefer one angle",
    '"sensitive to preferred orientations"',
    "selectivity {}",
    least=FORMED_SELECTIVITY,
)
def selective(seed: int) -> float:
    return probe(grown(seed)).selectivity


@claim(
    "Neighbours prefer similar angles",
    '"smoothly changing"',
    "{} degrees apart",
    ".1f",
    most=FORMED_DIFFERENCE,
)
def smooth(seed: int) -> float:
    return probe(grown(seed)).neighbour_difference


_NATURAL = 'like those "seen in nature"'


@claim("Every angle has its share of the map", _NATURAL, "coverage {}", least=0.5)
def covers_every_angle(seed: int) -> float:
    return probe(grown(seed)).coverage


@claim(
    "The map has the cortex's density of pinwheels, which is pi",
    _NATURAL,
    "density {}",
    ".1f",
    least=2.5,
    most=3.8,
)
def pinwheels(seed: int) -> float:
    found = probe(grown(seed))
    return found.pinwheel_density * found.has_columns


@claim("Without suppression, nodes prefer no angle", '"a vital part"', "selectivity {}", most=0.3)
def suppression_is_vital(seed: int) -> float:
    return probe(grown(seed, suppression=0)).selectivity


@claim(
    "Suppression keeps nodes from learning alike",
    'not "all learning the same thing"',
    "cosine between weights {}",
    "+z.2f",
    most=-0.1,
)
def suppression_divides(seed: int) -> float:
    return likeness(grown(seed)) - likeness(grown(seed, suppression=0))


@claim(
    "A map also forms if the nearest nodes are the ones suppressed",
    '"locally suppress"',
    "{} of sheets",
    ".0%",
    least=0.5,
)
def nearest_suppressed(seed: int) -> bool:
    return probe(grown(seed, ring_inner=1, ring_outer=6)).formed


@claim(
    "Reared on vertical lines, a sheet has no nodes for other angles",
    'cats do not develop "in the same way"',
    "{} prefer vertical",
    ".0%",
    least=0.9,
)
def kitten(seed: int) -> float:
    return probe(rear(seed)).histogram(4)[2]
