"""The claims of the article Intra-Learning Networks about its first simulation, the error map.

An error map has a node for each pixel, which learns to predict it from the annulus, a ring of pixels around
it. `ponder` learns from images, and `respond` returns each pixel's anomaly score without learning. The
article had no objective measure. We plant faults in synthetic spectrograms of engines, and ask how well the
map finds them. AUROC is the chance that a faulty pixel scores higher than a sound one.

Each `@claim` function returns, for one seed, the number that its `figure` describes. The claim holds if the
mean over the seeds is from `least` to `most`.
"""

from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from tuisniff.labs.anomaly.evaluation import auroc
from tuisniff.models.errormap import ErrorMap
from tuisniff.stimuli.engines import FAULTS, fault, run_ups
from tuisniff.studies.claims.claim import Claims, cached_per_seed

CLAIMS = Claims("Intra-Learning Networks, simulation 1", threaded=True)
claim = CLAIMS.add
GOOD = 200  # images to learn from
PROBES = 30  # unseen images to test on
SHOWINGS = 600  # of good images, in training
BATCH = 50


class Engines(NamedTuple):
    """Spectrograms of engines, for training and for testing."""

    good: np.ndarray  # to learn from
    clean: np.ndarray  # good ones that are never learned
    faulty: dict[str, tuple[np.ndarray, np.ndarray]]  # by kind of fault: `clean` with it, and masks of where


@cached_per_seed
def engines(seed: int, good: int = GOOD, probes: int = PROBES, **options: float) -> Engines:
    """Generate `good` training images and `probes` unseen ones, and plant each kind of fault in those."""
    # `run_ups(seed, first, count)` returns good engines from number `first` on, as (count, height, width).
    clean = run_ups(seed, good, probes, **options)
    faulty = {}
    for kind in FAULTS:
        changes, masks = zip(*(fault(kind, seed, good + n) for n in range(probes)), strict=True)
        faulty[kind] = clean + np.array(changes), np.array(masks)
    return Engines(run_ups(seed, 0, good, **options), clean, faulty)


def train_error_map(good: np.ndarray, showings: int, seed: int, **settings: Any) -> ErrorMap:
    """Train a new error map on `showings` random picks from the `good` images, and return it."""
    learner = ErrorMap(good.shape[1:], **settings)
    batches = np.random.default_rng(seed).integers(len(good), size=(showings // BATCH, BATCH))
    for batch in batches:
        learner.ponder(good[batch])
    return learner


@cached_per_seed
def trained(seed: int, showings: int = SHOWINGS, **settings: Any) -> ErrorMap:
    """Return an error map trained on the seed's good engines."""
    return train_error_map(engines(seed).good, showings, seed, **settings)


def fault_auroc(seed: int, kind: str, **settings: Any) -> float:
    """Return how well the trained map's errors pick out the pixels of one kind of fault, as an AUROC."""
    probes, masks = engines(seed).faulty[kind]
    return auroc(trained(seed, **settings).respond(probes), masks)


def squared_error(seed: int, **settings: Any) -> float:
    """Return the trained map's mean squared error in predicting the pixels of unseen good engines."""
    clean = engines(seed).clean
    return np.square(trained(seed, **settings).predict(clean) - clean).mean()


@claim(
    "The annulus predicts a pixel better than the mean image does",
    article='"a useful image processing tool"',
    figure="{} of its squared error",
    style=".0%",
    most=0.9,
)
def annulus_predicts(seed: int) -> float:
    """Return the map's squared error as a share of that of always predicting the mean good image."""
    images = engines(seed)
    error_of_mean_image = np.square(images.good.mean(axis=0) - images.clean).mean()
    return squared_error(seed) / error_of_mean_image


@claim(
    "Learned weights predict better than even ones",
    article='"more accurately"',
    figure="{} of their squared error",
    style=".1%",
    most=0.99,
)
def learning_predicts(seed: int) -> float:
    """Return the squared error as a share of that at a learning rate of 0, where the weights stay even."""
    return squared_error(seed) / squared_error(seed, rate=0)


@claim(
    "The map shows an extra line",
    article='"correspond very neatly"',
    figure="pixel AUROC {}",
    style=".3f",
    least=0.92,
)
def extra_line(seed: int) -> float:
    return fault_auroc(seed, "extra line")


@claim(
    "The map shows a missing line",
    article='"correspond very neatly"',
    figure="pixel AUROC {}",
    style=".3f",
    least=0.92,
)
def missing_line(seed: int) -> float:
    return fault_auroc(seed, "missing line")


@claim(
    "The map shows a blob",
    article='"correspond very neatly"',
    figure="pixel AUROC {}",
    style=".3f",
    least=0.92,
)
def blob(seed: int) -> float:
    return fault_auroc(seed, "blob")


@claim(
    "The map's worst spot is on the fault",
    article='"correspond very neatly"',
    figure="{} of faults",
    style=".0%",
    least=0.9,
)
def worst_spot(seed: int) -> float:
    """Return the share of faulty images whose highest-scoring pixel lies on the fault."""
    hits = []
    for probes, masks in engines(seed).faulty.values():
        for errors, mask in zip(trained(seed).respond(probes), masks, strict=True):
            hits.append(mask.flat[errors.argmax()])
    return fmean(hits)


@claim(
    "Ten times the showings do not blind it to any fault",
    article='"repeatedly presented"',
    figure="AUROC {} at worst",
    style="+z.3f",
    least=-0.01,
)
def long_training(seed: int) -> float:
    """Return the change in AUROC from training ten times as long, for the fault that fares worst."""
    return min(fault_auroc(seed, kind, showings=10 * SHOWINGS) - fault_auroc(seed, kind) for kind in FAULTS)


@claim(
    "Learning the weights is what reveals the faults",
    article='"adjust its weights"',
    figure="AUROC {} over even weights",
    style="+z.3f",
    least=0.01,
)
def learning_reveals(seed: int) -> float:
    """Return the mean gain in AUROC over a map whose learning rate is 0."""
    return fmean(fault_auroc(seed, kind) - fault_auroc(seed, kind, rate=0) for kind in FAULTS)
