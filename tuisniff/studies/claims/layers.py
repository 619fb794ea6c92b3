"""What Intra-Learning Networks expects of its full system. Its author did not simulate that."""

from typing import Any, NamedTuple

import numpy as np

from tuisniff.labs.layers.measures import Score, scores
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import CLIP, directions, movie
from tuisniff.studies.claims.claim import Claims, shared

CLAIMS = Claims("Intra-Learning Networks, the full system", threaded=True)
claim = CLAIMS.add
BATCH = 500
TRAINING = 12_000
UNSEEN = 1000  # the seed of the movie that examines; no network learns from it


class Features(NamedTuple):
    """What one layer's neurons stand for."""

    direction: float  # selectivity, from 0 (chance) to 1
    orientation: float
    run: float  # the mean number of steps for which a neuron fires without a break


def train(network: IntraLearningNetwork, steps: int = TRAINING) -> IntraLearningNetwork:
    for position in range(0, steps, BATCH):
        network.ponder(movie(network.seed, position, BATCH, network.size))
    return network


def record(network: IntraLearningNetwork, frames: int = 3000) -> np.ndarray:
    return network.rehearse(movie(UNSEEN, 0, frames, network.size))


@shared
def trained(seed: int, **settings: Any) -> IntraLearningNetwork:
    return train(IntraLearningNetwork(seed=seed, **settings))


@shared
def scored(seed: int, **settings: Any) -> list[Score]:
    network = trained(seed, **settings)
    return scores(network, record(network))


def untrained(seed: int) -> IntraLearningNetwork:
    """A control with random weights, each layer's scaled so that it fires as often as the trained one."""
    control = IntraLearningNetwork(seed=seed)
    frames = movie(UNSEEN, 0, 400, trained(seed).size)
    naive = control.weights.copy()
    listeners = control.listeners
    control.weights[:] = 0
    for layer, wanted in zip(control.layers[1:], scored(seed)[1:], strict=True):
        own = np.flatnonzero((listeners >= layer.start) & (listeners < layer.stop))
        low = 0.0
        high = 2.0
        for _ in range(8):
            control.weights[own] = naive[own] * (scale := (low + high) / 2)
            too_much = control.rehearse(frames)[:, layer.neurons].mean() > wanted.firing
            low, high = (low, scale) if too_much else (scale, high)
    return control


@shared
def features(seed: int, learned: bool, frames: int = 8000) -> list[Features]:
    """For layers 1 to 3. Favourite directions are chosen on half of the clips, and scored on the rest."""
    network = trained(seed) if learned else untrained(seed)
    exam = UNSEEN + seed  # selectivity depends on the movie too, and the spread should show that
    spikes = np.zeros((2, 8, len(network.targets)))
    shown = np.zeros((2, 8, 1))
    onsets = np.zeros(len(network.targets))
    for position in range(0, frames, BATCH):
        fired = network.rehearse(movie(exam, position, BATCH, network.size))
        eighths = np.rint(directions(exam, position, BATCH)[::CLIP] / (np.pi / 4)).astype(int)
        half = position // BATCH % 2
        for eighth, clip in zip(eighths, fired.reshape(len(eighths), CLIP, -1), strict=True):
            spikes[half, eighth] += clip.sum(axis=0, dtype=np.uint8)
            shown[half, eighth] += 1
        onsets += (fired[1:] > fired[:-1]).sum(axis=0, dtype=np.uint16) + fired[0]
    choosing, scoring = spikes / shown
    favourite = choosing.argmax(axis=0)
    best, left, opposite, right = (
        np.take_along_axis(scoring, (favourite[None] + turn) % 8, 0)[0] for turn in (0, 2, 4, 6)
    )

    def contrast(one: np.ndarray, other: np.ndarray) -> float:
        return (one.sum() - other.sum()) / max(one.sum() + other.sum(), 1e-9)

    return [
        Features(
            contrast(best[own], opposite[own]),
            contrast((best + opposite)[own], (left + right)[own]),
            spikes[..., own].sum() / max(onsets[own].sum(), 1),
        )
        for own in (layer.neurons for layer in network.layers[1:])
    ]


def lead(seed: int, layer: int, learned: bool) -> float:
    """How much more selective for direction a layer is than layer 1."""
    layers = features(seed, learned=learned)
    return layers[layer - 1].direction - layers[0].direction


def unison(network: IntraLearningNetwork) -> float:
    """The chance that a neuron of layer 1 fires, given that another in its column does."""
    layer = network.layers[1]
    together = np.bincount(np.flatnonzero(record(network, 1000)[:, layer.neurons]) // layer.depth)
    return (together * (together - 1)).sum() / max(together.sum() * (layer.depth - 1), 1)


@claim(
    "A neuron learns to fire with its target",
    '"learn to copy its target"',
    "F1 {} over chance",
    "+z.2f",
    least=0.2,
)
def emulates(seed: int) -> float:
    return scored(seed)[0].f1 - scored(seed)[0].control


@claim("Few neurons fire at once", "under 1%", "{} fire", ".2%", most=0.01)
def sparse(seed: int) -> float:
    return scored(seed)[0].firing


_BEYOND = "selectivity {} over random weights", "+z.2f"


@claim("Layer 1 learns to detect a bar's angle", '"detectors of low-level" patterns', *_BEYOND, least=0.05)
def low_level(seed: int) -> float:
    return features(seed, learned=True)[0].orientation - features(seed, learned=False)[0].orientation


@claim(
    "Layer 1 learns which way the bar moves, which takes a sequence",
    '"the sequence A-B"',
    *_BEYOND,
    least=0.05,
)
def sequences(seed: int) -> float:
    return features(seed, learned=True)[0].direction - features(seed, learned=False)[0].direction


_HIGHER = '"increasingly high level features"'


@claim("Layer 3 tells direction better than layer 1", _HIGHER, "selectivity {}", "+z.2f", least=0.1)
def deeper_direction(seed: int) -> float:
    return lead(seed, 3, learned=True)


@claim(
    "Layer 2 owes such a lead to learning, and not to depth alone",
    _HIGHER,
    "lead {} over random weights",
    "+z.2f",
    least=0.1,
)
def deeper_by_learning(seed: int) -> float:
    """In a random network, layer 3's selectivity varies too much between seeds to compare with."""
    return lead(seed, 2, learned=True) - lead(seed, 2, learned=False)


@claim("Layer 3 follows a moving bar for longer than layer 1", _HIGHER, "{} times as long", least=1.2)
def deeper_tolerance(seed: int) -> float:
    first, _, last = features(seed, learned=True)
    return last.run / first.run


@claim(
    "Suppression keeps a column's neurons from firing alike",
    'not all "the same things"',
    "{} of the unison without it",
    ".0%",
    most=0.9,
)
def suppression_divides(seed: int) -> float:
    return unison(trained(seed)) / unison(trained(seed, suppression=0))


@claim(
    "Leaky integrators help layer 1 to predict",
    'a "computationally useful" history',
    "F1 {} times that without",
    least=1.2,
)
def integrators_help(seed: int) -> float:
    return scored(seed)[1].f1 / scored(seed, integrators=False)[1].f1


@claim(
    "A target may be in any layer",
    '"earlier, later or in the same layer"',
    "{} as many neurons alive",
    ".0%",
    least=0.9,
)
def any_target(seed: int) -> float:
    return scored(seed, targets="free")[0].alive / scored(seed)[0].alive
