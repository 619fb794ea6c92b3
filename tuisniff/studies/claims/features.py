"""What Intra-Learning Networks says that deeper layers will come to detect, against three controls."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from tuisniff.labkit.sources.shapes import ShapeSource
from tuisniff.labs.features.measures import best_feature_f1, f1_table, votes, winners
from tuisniff.models.features import FeatureHierarchy
from tuisniff.models.features.parameters import SHAPES
from tuisniff.stimuli.shapes import Shapes, choose, speckle
from tuisniff.studies.claims.claim import Claims, shared

CLAIMS = Claims("Intra-Learning Networks, its hierarchy of features", threaded=True)
claim = CLAIMS.add
FRAMES = 2000
BATCH = 500
UNSEEN = 10**9  # the step from which frames are kept for tests
EXAM = 600  # frames in a test


class World(NamedTuple):
    shapes: Shapes
    noise: float = 0.05
    mixed: bool = False
    wobbly: bool = False

    def deal(self, network: FeatureHierarchy, step: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Frames for a network, and the shape in each."""
        seed = network.seed
        shown = choose(network.seed, step, count, len(self.shapes))
        frames, _ = self.shapes.frames(shown, seed, step, network.size, self.mixed, self.wobbly)
        return speckle(frames, self.noise, seed, step), shown

    def train(self, network: FeatureHierarchy, start: int, stop: int) -> FeatureHierarchy:
        for step in range(start, stop, BATCH):
            network.peaks(self.deal(network, step, min(BATCH, stop - step))[0], learn=True)
        return network

    def scores(self, network: FeatureHierarchy) -> list[float]:
        """Each layer's best-feature F1 on unseen frames."""
        frames, shown = self.deal(network, UNSEEN, EXAM)
        return best_feature_f1(network.peaks(frames).fired, shown, network.layers)

    def shaky_copies_named(self, network: FeatureHierarchy) -> float:
        """The share that the top layer's vote names, though only steady shapes gave its features names."""
        steady, shown = self.deal(network, UNSEEN, EXAM // 2)
        shaky, copied = self._replace(wobbly=True).deal(network, 2 * UNSEEN, EXAM // 2)
        top = network.layers[-1]
        signs = f1_table(network.peaks(steady).fired[:, top], shown, len(self.shapes))
        return float(np.mean(winners(votes(network.peaks(shaky).fired[:, top], signs)) == copied))

    def random_twin(self, network: FeatureHierarchy) -> FeatureHierarchy:
        """Random weights, scaled so that each feature fires in as many frames as its learned twin."""
        twin = FeatureHierarchy(network.size, network.seed)
        frames = self.deal(network, 0, EXAM // 3)[0]
        twin.weights[:] = np.random.default_rng(network.seed).normal(size=len(twin.weights))
        counts = network.peaks(frames).fired.sum(axis=0)
        for layer, features in enumerate(twin.layers):
            drives = -np.sort(-twin.peaks(frames).drives[:, features], axis=0)
            weakest = np.take_along_axis(drives, np.maximum(counts[None, features] - 1, 0), axis=0)[0]
            twin.synapses(layer)[:] *= np.where(counts[features], 1.0001 / weakest, 0)
        return twin


@cache
def world() -> World:
    """The lab's first eight shapes, on which no constant was tuned."""
    return World(Shapes(ShapeSource.read(None, None)[0]["patterns"][:8] > 0))


@shared
def grown(seed: int, **settings: Any) -> FeatureHierarchy:
    return world().train(FeatureHierarchy(seed=seed, **settings), 0, FRAMES)


@shared
def scores(seed: int, **settings: Any) -> list[float]:
    return world().scores(grown(seed, **settings))


_HIGHER = '"increasingly high level features"'


@claim("The top layer has a detector for each whole shape", _HIGHER, "F1 {}", least=0.9)
def whole_shapes(seed: int) -> float:
    return scores(seed)[-1]


@claim("Each layer signals shapes better than the one below", _HIGHER, "F1 {} or more", "+.2f", least=0.1)
def deeper_is_better(seed: int) -> float:
    return np.diff(scores(seed)).min()


@claim("It beats random weights that fire as often", "a control of ours", "F1 {}", "+.2f", least=0.1)
def beats_chance(seed: int) -> float:
    return scores(seed)[-1] - world().scores(world().random_twin(grown(seed)))[-1]


@claim(
    "It beats one layer with the top's reach and as many features",
    "a control of ours",
    "F1 {}",
    "+.2f",
    least=0.1,
)
def depth_matters(seed: int) -> float:
    wide = SHAPES._replace(features=grown(seed).features)
    return scores(seed)[-1] - scores(seed, plans=(wide,))[-1]


@claim("Without suppression, no hierarchy forms", 'not "all learning" the same', "top F1 {}", most=0.3)
def suppression_is_vital(seed: int) -> float:
    return scores(seed, suppression=False)[-1]


@claim("A shaky copy of a shape is recognised", "nothing; our test", "{} named", ".0%", least=0.5)
def tolerant(seed: int) -> float:
    return world().shaky_copies_named(grown(seed))


@claim("Few neurons fire at a time", '"perhaps <1%"', "{} fire", ".2%", most=0.01)
def sparse(seed: int) -> float:
    return grown(seed).respond(world().deal(grown(seed), UNSEEN, 40)[0]).mean()
