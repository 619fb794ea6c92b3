"""The claims of the article Intra-Learning Networks about what deeper layers come to detect.

The network is a hierarchy of layers of features, and a feature fires where its drive (weighted input) reaches
1. `network.peaks(frames)` gives `fired` and the strongest `drives`, both as (frames, features), and
`network.layers` has each layer's slice of the features. F1, from 0 to 1, says how well a feature's firing
signals one shape. Suppression is one feature's success slowing the learning of others.

Each `@claim` function returns, for one seed, the number that its `figure` describes. The claim holds if the
mean over the seeds is from `least` to `most`. The three controls, or baselines, are random weights, a single
layer, and no suppression.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from tuisniff.labkit.sources.shapes import ShapeSource
from tuisniff.labs.features.measures import best_feature_f1, f1_table, votes, winners
from tuisniff.models.features import FeatureHierarchy
from tuisniff.models.features.wiring import SHAPES
from tuisniff.stimuli.shapes import Shapes, choose, speckle
from tuisniff.studies.claims.claim import Claims, cached_per_seed

CLAIMS = Claims("Intra-Learning Networks, its hierarchy of features", threaded=True)
claim = CLAIMS.add
FRAMES = 2000  # of training
BATCH = 500
UNSEEN = 10**9  # the step from which frames are kept for tests
TEST_FRAMES = 600
SLIGHTLY_OVER_THRESHOLD = 1.0001  # a feature fires at a drive of 1


class World(NamedTuple):
    """A supply of frames that show shapes, and the ways to train and test a network on them."""

    shapes: Shapes
    noise: float = 0.05
    mixed: bool = False  # whether the shapes' heights and widths vary
    wobbly: bool = False  # whether they are drawn with a shaky hand

    def sample(self, network: FeatureHierarchy, step: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return `count` frames from `step` on, for the network's size and seed, and the shape in each."""
        seed = network.seed
        labels = choose(seed, step, count, len(self.shapes))
        frames, _ = self.shapes.frames(labels, seed, step, network.size, self.mixed, self.wobbly)
        return speckle(frames, self.noise, seed, step), labels

    def train(self, network: FeatureHierarchy, start: int, stop: int) -> FeatureHierarchy:
        """Train the network, in place, on the frames from step `start` to `stop`, and return it."""
        for step in range(start, stop, BATCH):
            frames, _ = self.sample(network, step, min(BATCH, stop - step))
            network.peaks(frames, learn=True)
        return network

    def scores(self, network: FeatureHierarchy) -> list[float]:
        """Return, for each layer, the F1 with which its best features signal the shapes in unseen frames."""
        frames, labels = self.sample(network, UNSEEN, TEST_FRAMES)
        return best_feature_f1(network.peaks(frames).fired, labels, network.layers)

    def shaky_copies_named(self, network: FeatureHierarchy) -> float:
        """Return the share of wobbly shapes that a vote of the top layer's features names correctly.

        What each feature votes for is decided on steady shapes alone.
        """
        steady, steady_labels = self.sample(network, UNSEEN, TEST_FRAMES // 2)
        shaky, shaky_labels = self._replace(wobbly=True).sample(network, 2 * UNSEEN, TEST_FRAMES // 2)
        top = network.layers[-1]
        # Each feature that fires votes for each shape, with a weight that grows with its F1 for that shape.
        f1 = f1_table(network.peaks(steady).fired[:, top], steady_labels, len(self.shapes))
        named = winners(votes(network.peaks(shaky).fired[:, top], f1))
        return float(np.mean(named == shaky_labels))

    def random_twin(self, network: FeatureHierarchy) -> FeatureHierarchy:
        """Return a control with random weights, scaled so that each feature fires as often as `network`'s."""
        twin = FeatureHierarchy(network.size, network.seed)
        frames, _ = self.sample(network, 0, TEST_FRAMES // 3)
        twin.weights[:] = np.random.default_rng(network.seed).normal(size=len(twin.weights))
        times_fired = network.peaks(frames).fired.sum(axis=0)
        for layer, features in enumerate(twin.layers):
            wanted = times_fired[features]
            # To fire in n frames, a feature must just reach its threshold at its nth strongest drive.
            strongest_first = -np.sort(-twin.peaks(frames).drives[:, features], axis=0)
            ranks = np.maximum(wanted - 1, 0)
            weakest_to_fire = strongest_first[ranks, np.arange(len(ranks))]
            twin.synapses(layer)[:] *= np.where(wanted > 0, SLIGHTLY_OVER_THRESHOLD / weakest_to_fire, 0)
        return twin


@cache
def world() -> World:
    """Return the world of the lab's first eight shapes, on which no constant was tuned."""
    data, _ = ShapeSource.read(None, None)  # with no path and no size, it reads the built-in shapes
    return World(Shapes(data["patterns"][:8] > 0))


@cached_per_seed
def trained(seed: int, **settings: Any) -> FeatureHierarchy:
    """Return a new hierarchy, trained on FRAMES frames of those shapes."""
    return world().train(FeatureHierarchy(seed=seed, **settings), 0, FRAMES)


@cached_per_seed
def layer_scores(seed: int, **settings: Any) -> list[float]:
    """Return the trained hierarchy's F1 at each layer, from the lowest up."""
    return world().scores(trained(seed, **settings))


def top_score(seed: int, **settings: Any) -> float:
    """Return the trained hierarchy's F1 at its top layer."""
    return layer_scores(seed, **settings)[-1]


@claim(
    "The top layer has a detector for each whole shape",
    article='"increasingly high level features"',
    figure="F1 {}",
    least=0.9,
)
def whole_shapes(seed: int) -> float:
    return top_score(seed)


@claim(
    "Each layer signals shapes better than the one below",
    article='"increasingly high level features"',
    figure="F1 {} or more",
    style="+.2f",
    least=0.1,
)
def deeper_is_better(seed: int) -> float:
    """Return the smallest gain in F1 from one layer to the next."""
    return np.diff(layer_scores(seed)).min()


@claim(
    "It beats random weights that fire as often",
    article="a control of ours",
    figure="F1 {}",
    style="+.2f",
    least=0.1,
)
def beats_chance(seed: int) -> float:
    """Return the top layer's F1, less that of its twin with random weights."""
    control = world().random_twin(trained(seed))
    return top_score(seed) - world().scores(control)[-1]


@claim(
    "It beats one layer with the top's reach and as many features",
    article="a control of ours",
    figure="F1 {}",
    style="+.2f",
    least=0.1,
)
def depth_matters(seed: int) -> float:
    """Return the top layer's F1, less that of a one-layer network with as many features as the whole."""
    # SHAPES is the top layer's plan of wiring.
    wide = SHAPES._replace(features=trained(seed).features)
    return top_score(seed) - top_score(seed, plans=(wide,))


@claim(
    "Without suppression, no hierarchy forms",
    article='not "all learning" the same',
    figure="top F1 {}",
    most=0.3,
)
def suppression_is_vital(seed: int) -> float:
    return top_score(seed, suppression=False)


@claim(
    "A shaky copy of a shape is recognised",
    article="nothing; our test",
    figure="{} named",
    style=".0%",
    least=0.5,
)
def tolerant(seed: int) -> float:
    return world().shaky_copies_named(trained(seed))


@claim(
    "Few neurons fire at a time",
    article='"perhaps <1%"',
    figure="{} fire",
    style=".2%",
    most=0.01,
)
def sparse(seed: int) -> float:
    """Return the share of all features, at all places, that fire in 40 unseen frames."""
    network = trained(seed)
    frames, _ = world().sample(network, UNSEEN, 40)
    return network.respond(frames).mean()
