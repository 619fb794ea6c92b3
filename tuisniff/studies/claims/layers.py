"""The claims of the article Intra-Learning Networks about its full system, which it did not simulate.

The first three claims are tried on one layer of the default rule, in which several neurons share each pixel.
The rest are tried on `emulation`, which keeps closer to the article and has three layers above the pixels.
Each neuron learns to fire when its target, another neuron or a pixel, does. A column is the `depth` neurons
of a layer at one place. Suppression is one neuron's success slowing the learning of others, and an integrator
is a fading trace of a neuron's spikes.

Each network learns from a movie of moving bars, and is tested on one that it has not seen. A clip is CLIP
frames with one bar. `ponder` learns from frames, and `rehearse` returns the spikes and changes nothing. A
`Score` has the share of neurons `firing` at a step, the share `alive` (that ever fired), the `f1` of their
spikes against their targets', and as `control` the F1 that chance would give.

Each `@claim` function returns, for one seed, the number that its `figure` describes. The claim holds if the
mean over the seeds is from `least` to `most`.
"""

from typing import Any, NamedTuple

import numpy as np

from tuisniff.labkit.measure import f1_of_masks
from tuisniff.labs.layers.measures import Score, scores
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.models.layers.scattered import ScatteredCircuit
from tuisniff.stimuli.movies import CLIP, directions, movie
from tuisniff.studies.claims.claim import Claims, cached_per_seed

CLAIMS = Claims("Intra-Learning Networks, the full system", threaded=True)
claim = CLAIMS.add
BATCH = 500
TRAINING = 12_000  # frames
SHARED_TRAINING = 4000  # frames, for a network whose places all share their weights
UNSEEN = 1000  # the seed of the test movie; no network learns from it
DIRECTIONS = 8  # in which a bar moves, 45 degrees apart


class LayerTuning(NamedTuple):
    """What one layer's neurons respond to."""

    direction: float  # selectivity for the way in which a bar moves, from 0 (chance) to 1
    orientation: float  # selectivity for its angle, likewise
    run: float  # the mean number of steps for which a neuron fires without a break


class SpikeCounts(NamedTuple):
    """How a network fired during a movie. Alternate batches of frames count towards each of two halves."""

    spikes: np.ndarray  # (half, direction, neuron)
    clips: np.ndarray  # (half, direction, 1): how many were shown
    onsets: np.ndarray  # (neuron,): how often it began to fire


def train(network: IntraLearningNetwork, steps: int = TRAINING) -> IntraLearningNetwork:
    """Train the network, in place, on `steps` frames of its own seed's movie, and return it."""
    for position in range(0, steps, BATCH):
        network.ponder(movie(network.seed, position, BATCH, network.size))
    return network


def record(network: IntraLearningNetwork, frames: int = 3000) -> np.ndarray:
    """Play the test movie without learning, and return which neurons fired, as (frame, neuron)."""
    return network.rehearse(movie(UNSEEN, 0, frames, network.size))


@cached_per_seed
def trained(seed: int, **settings: Any) -> IntraLearningNetwork:
    """Return a new network of `emulation` with these settings, trained on TRAINING frames."""
    return train(IntraLearningNetwork(seed=seed, rule="emulation", **settings))


@cached_per_seed
def scored(seed: int, **settings: Any) -> list[Score]:
    """Return the trained network's scores on the test movie: for all layers together, then for 1 to 3."""
    network = trained(seed, **settings)
    return scores(network, record(network))


def overall_score(seed: int, **settings: Any) -> Score:
    """Return the trained network's score for all layers together."""
    return scored(seed, **settings)[0]


def untrained(seed: int) -> IntraLearningNetwork:
    """Return a control with random weights, scaled so that each layer fires as often as the trained one."""
    control = IntraLearningNetwork(seed=seed, rule="emulation")
    frames = movie(UNSEEN, 0, 400, trained(seed).size)
    random_weights = control.weights.copy()
    assert isinstance(control.circuit, ScatteredCircuit)
    listeners = control.circuit.listeners  # the neuron that each synapse belongs to
    control.weights[:] = 0
    for layer, wanted in zip(control.layers[1:], scored(seed)[1:], strict=True):  # layer 0 is the pixels
        synapses = np.flatnonzero((listeners >= layer.start) & (listeners < layer.stop))
        low = 0.0
        high = 2.0
        for _ in range(8):  # bisect for the scale
            scale = (low + high) / 2
            control.weights[synapses] = random_weights[synapses] * scale
            firing = control.rehearse(frames)[:, layer.neurons].mean()
            if firing > wanted.firing:
                high = scale
            else:
                low = scale
    return control


def count_spikes(network: IntraLearningNetwork, movie_seed: int, frames: int) -> SpikeCounts:
    """Play a movie without learning, and count each neuron's spikes by the direction of the bar."""
    neurons = len(network.targets)
    spikes = np.zeros((2, DIRECTIONS, neurons))
    clips = np.zeros((2, DIRECTIONS, 1))
    onsets = np.zeros(neurons)
    for batch, position in enumerate(range(0, frames, BATCH)):
        half = batch % 2
        fired = network.rehearse(movie(movie_seed, position, BATCH, network.size))
        angles = directions(movie_seed, position, BATCH)[::CLIP]  # one for each clip
        clip_directions = np.rint(angles / (2 * np.pi / DIRECTIONS)).astype(int)
        for direction, clip in zip(clip_directions, fired.reshape(len(angles), CLIP, -1), strict=True):
            spikes[half, direction] += clip.sum(axis=0, dtype=np.uint8)
            clips[half, direction] += 1
        began = fired[1:] > fired[:-1]
        onsets += began.sum(axis=0, dtype=np.uint16) + fired[0]
    return SpikeCounts(spikes, clips, onsets)


def contrast(one: np.ndarray, other: np.ndarray) -> float:
    """Return the difference of two totals as a share of their sum."""
    return (one.sum() - other.sum()) / max(one.sum() + other.sum(), 1e-9)


@cached_per_seed
def tunings(seed: int, learned: bool, frames: int = 8000) -> dict[int, LayerTuning]:
    """Return the tuning of layers 1 to 3, by number, in the trained network or in its random control.

    Each neuron's favourite direction is chosen on half of the clips, and scored on the rest.
    """
    network = trained(seed) if learned else untrained(seed)
    # Selectivity depends on the movie too, and the spread over the seeds should show that.
    counts = count_spikes(network, UNSEEN + seed, frames)
    choosing, scoring = counts.spikes / counts.clips
    favourite = choosing.argmax(axis=0)

    def rate_at(quarter_turns: int) -> np.ndarray:
        """Return each neuron's spikes per clip, at so many quarter turns from its favourite direction."""
        direction = (favourite + quarter_turns * DIRECTIONS // 4) % DIRECTIONS
        return scoring[direction, np.arange(len(favourite))]

    preferred = rate_at(0)
    opposite = rate_at(2)
    along = preferred + opposite
    across = rate_at(1) + rate_at(3)
    by_layer = {}
    for number, layer in enumerate(network.layers[1:], start=1):
        neurons = layer.neurons
        by_layer[number] = LayerTuning(
            direction=contrast(preferred[neurons], opposite[neurons]),
            orientation=contrast(along[neurons], across[neurons]),
            run=counts.spikes[..., neurons].sum() / max(counts.onsets[neurons].sum(), 1),
        )
    return by_layer


def lead(seed: int, layer: int, learned: bool) -> float:
    """Return how much more selective for direction a layer is than layer 1."""
    by_layer = tunings(seed, learned=learned)
    return by_layer[layer].direction - by_layer[1].direction


def unison(network: IntraLearningNetwork) -> float:
    """Return the chance that a neuron of layer 1 fires, given that another in its column does."""
    layer = network.layers[1]
    fired = record(network, 1000)[:, layer.neurons]
    together = np.bincount(np.flatnonzero(fired) // layer.depth)  # spikes in each column at each frame
    pairs = (together * (together - 1)).sum()
    possible_pairs = together.sum() * (layer.depth - 1)
    return pairs / max(possible_pairs, 1)


class Guesses(NamedTuple):
    """The F1 of guesses at the test movie's pixels."""

    together: float  # of the OR over each pixel's neurons
    best_alone: float  # of the best of those neurons


@cached_per_seed
def guesses(seed: int, **settings: Any) -> Guesses:
    """Train one layer of the default rule, and score its guesses."""
    network = train(IntraLearningNetwork(seed=seed, layers=1, **settings), SHARED_TRAINING)
    frames = movie(UNSEEN, 0, 600, network.size)
    spikes = network.rehearse(frames)
    each_neuron = np.moveaxis(spikes[:, network.layers[1].numbers], -1, 0)
    alone = [f1_of_masks(fired, frames) for fired in each_neuron]
    return Guesses(f1_of_masks(network.guess(spikes), frames), max(alone))


@claim(
    "An OR joins neurons that each know one pattern",
    article='"combining them into a single output"',
    figure="F1 {} over the best one alone",
    style="+z.2f",
    least=0.2,
)
def or_combines(seed: int) -> float:
    return guesses(seed).together - guesses(seed).best_alone


@claim(
    "Eight neurons for each pixel guess better than one",
    article='"multiple nodes for each pixel"',
    figure="F1 {}",
    style="+z.2f",
    least=0.05,
)
def widening_helps(seed: int) -> float:
    return guesses(seed).together - guesses(seed, per_target=1).together


@claim(
    "They owe that to suppression",
    article='each "a different single one"',
    figure="F1 {} over eight without it",
    style="+z.2f",
    least=0.05,
)
def widening_needs_suppression(seed: int) -> float:
    return guesses(seed).together - guesses(seed, suppression=0).together


@claim(
    "A neuron learns to fire with its target",
    article='"learn to copy its target"',
    figure="F1 {} over chance",
    style="+z.2f",
    least=0.2,
)
def emulates(seed: int) -> float:
    return overall_score(seed).f1 - overall_score(seed).control


@claim(
    "Few neurons fire at once",
    article="under 1%",
    figure="{} fire",
    style=".2%",
    most=0.01,
)
def sparse(seed: int) -> float:
    return overall_score(seed).firing


@claim(
    "Layer 1 learns to detect a bar's angle",
    article='"detectors of low-level" patterns',
    figure="selectivity {} over random weights",
    style="+z.2f",
    least=0.05,
)
def low_level(seed: int) -> float:
    return tunings(seed, learned=True)[1].orientation - tunings(seed, learned=False)[1].orientation


@claim(
    "Layer 1 learns which way the bar moves, which takes a sequence",
    article='"the sequence A-B"',
    figure="selectivity {} over random weights",
    style="+z.2f",
    least=0.05,
)
def sequences(seed: int) -> float:
    return tunings(seed, learned=True)[1].direction - tunings(seed, learned=False)[1].direction


@claim(
    "Layer 3 tells direction better than layer 1",
    article='"increasingly high level features"',
    figure="selectivity {}",
    style="+z.2f",
    least=0.1,
)
def deeper_direction(seed: int) -> float:
    return lead(seed, layer=3, learned=True)


@claim(
    "Layer 2 owes such a lead to learning, and not to depth alone",
    article='"increasingly high level features"',
    figure="lead {} over random weights",
    style="+z.2f",
    least=0.1,
)
def deeper_by_learning(seed: int) -> float:
    """Return layer 2's lead over layer 1 in the trained network, less that in the random one.

    It uses layer 2, because a random network's layer 3 varies too much between seeds to compare with.
    """
    return lead(seed, layer=2, learned=True) - lead(seed, layer=2, learned=False)


@claim(
    "Layer 3 follows a moving bar for longer than layer 1",
    article='"increasingly high level features"',
    figure="{} times as long",
    least=1.2,
)
def deeper_tolerance(seed: int) -> float:
    """Return the mean length of an unbroken run of spikes in layer 3, divided by that in layer 1."""
    by_layer = tunings(seed, learned=True)
    return by_layer[3].run / by_layer[1].run


@claim(
    "Suppression keeps a column's neurons from firing alike",
    article='not all "the same things"',
    figure="{} of the unison without it",
    style=".0%",
    most=0.9,
)
def suppression_divides(seed: int) -> float:
    return unison(trained(seed)) / unison(trained(seed, suppression=0))


@claim(
    "Leaky integrators help layer 1 to predict",
    article='a "computationally useful" history',
    figure="F1 {} times that without",
    least=1.2,
)
def integrators_help(seed: int) -> float:
    return scored(seed)[1].f1 / scored(seed, integrators=False)[1].f1


@claim(
    "A target may be in any layer",
    article='"earlier, later or in the same layer"',
    figure="{} as many neurons alive",
    style=".0%",
    least=0.9,
)
def any_target(seed: int) -> float:
    """Return the share of neurons alive when targets may be in any layer, divided by the usual share."""
    return overall_score(seed, targets="free").alive / overall_score(seed).alive
