"""What Intra-Learning Networks says of its first simulation, the error map. It had no objective measure."""

from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from tuisniff.labs.anomaly.exam import auroc
from tuisniff.models.errormap import ErrorMap
from tuisniff.stimuli.engines import FAULTS, fault, run_ups
from tuisniff.studies.claims.claim import Claims, shared

CLAIMS = Claims("Intra-Learning Networks, simulation 1", threaded=True)
claim = CLAIMS.add
GOOD = 200
PROBES = 30
SHOWINGS = 600


class Engines(NamedTuple):
    good: np.ndarray  # to learn from
    clean: np.ndarray  # good ones that are never learned
    faulty: dict[str, tuple[np.ndarray, np.ndarray]]  # for each fault, those with it and their masks


@shared
def engines(seed: int, good: int = GOOD, probes: int = PROBES, **options: float) -> Engines:
    clean = run_ups(seed, good, probes, **options)
    faulty = {}
    for kind in FAULTS:
        changes, masks = zip(*(fault(kind, seed, good + n) for n in range(probes)), strict=True)
        faulty[kind] = clean + np.array(changes), np.array(masks)
    return Engines(run_ups(seed, 0, good, **options), clean, faulty)


def taught(good: np.ndarray, showings: int, seed: int, **settings: Any) -> ErrorMap:
    learner = ErrorMap(good.shape[1:], **settings)
    for chosen in np.random.default_rng(seed).integers(len(good), size=(showings // 50, 50)):
        learner.ponder(good[chosen])
    return learner


@shared
def trained(seed: int, showings: int = SHOWINGS, **settings: Any) -> ErrorMap:
    return taught(engines(seed).good, showings, seed, **settings)


def found(seed: int, kind: str, **settings: Any) -> float:
    probes, masks = engines(seed).faulty[kind]
    return auroc(trained(seed, **settings).respond(probes), masks)


def squared_error(seed: int, **settings: Any) -> float:
    clean = engines(seed).clean
    return np.square(trained(seed, **settings).predict(clean) - clean).mean()


@claim(
    "The annulus predicts a pixel better than the mean image does",
    '"a useful image processing tool"',
    "{} of its squared error",
    ".0%",
    most=0.9,
)
def annulus_predicts(seed: int) -> float:
    good, clean, _ = engines(seed)
    return squared_error(seed) / np.square(good.mean(axis=0) - clean).mean()


@claim(
    "Learned weights predict better than even ones",
    '"more accurately"',
    "{} of their squared error",
    ".1%",
    most=0.99,
)
def learning_predicts(seed: int) -> float:
    return squared_error(seed) / squared_error(seed, rate=0)


_NEATLY = '"correspond very neatly"', "pixel AUROC {}", ".3f"


@claim("The map shows an extra line", *_NEATLY, least=0.92)
def extra_line(seed: int) -> float:
    return found(seed, "extra line")


@claim("The map shows a missing line", *_NEATLY, least=0.92)
def missing_line(seed: int) -> float:
    return found(seed, "missing line")


@claim("The map shows a blob", *_NEATLY, least=0.92)
def blob(seed: int) -> float:
    return found(seed, "blob")


@claim("The map's worst spot is on the fault", _NEATLY[0], "{} of faults", ".0%", least=0.9)
def worst_spot(seed: int) -> float:
    return fmean(
        mask.flat[scores.argmax()]
        for probes, masks in engines(seed).faulty.values()
        for scores, mask in zip(trained(seed).respond(probes), masks, strict=True)
    )


@claim(
    "Ten times the showings do not blind it to any fault",
    '"repeatedly presented"',
    "AUROC {} at worst",
    "+z.3f",
    least=-0.01,
)
def long_training(seed: int) -> float:
    return min(found(seed, kind, showings=10 * SHOWINGS) - found(seed, kind) for kind in FAULTS)


@claim(
    "Learning the weights is what reveals the faults",
    '"adjust its weights"',
    "AUROC {} over even weights",
    "+z.3f",
    least=0.01,
)
def learning_reveals(seed: int) -> float:
    return fmean(found(seed, kind) - found(seed, kind, rate=0) for kind in FAULTS)
