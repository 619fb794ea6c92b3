"""The bank beside MiniSom and scikit-learn: python -m benchmarks.bank_speed"""

import time
from statistics import median

import numpy as np
from minisom import MiniSom
from scipy.ndimage import zoom
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from tuisniff.models.bank import NeuronBank

SIZES = [((2, 13), 25), ((16, 16), 64), ((32, 32), 784)]  # MiniSom's grid, and the number of inputs
ROUNDS = 7
SIDE = 28
ROWS = 2000
BATCH = 250  # of the comparisons with scikit-learn
INPUTS = SIDE * SIDE
EAGER = {
    "tolerance": 0,
    "youth_tolerance": 0,
    "youth_noise": 0,
    "seniority": 0,
}  # any input recruits a neuron


def rate(learn, stream, seconds=0.05):
    start = time.process_time()
    steps = 0
    while (spent := time.process_time() - start) < seconds:
        learn(stream)
        steps += len(stream)
    return steps / spent


def filled(rule, neurons, stream):
    """A bank that has learned. Under `lasting` a naive neuron costs less, so none is left."""
    bank = NeuronBank(stream.shape[1], neurons, rule, **EAGER)
    bank.ponder(stream)
    bank.tune(**{name: bank.PARAMETERS[name].default for name in EAGER})
    assert rule == "classic" or not bank.naive.any()
    return bank


def contenders(grid, stream):
    som = MiniSom(*grid, stream.shape[1], random_seed=0)
    yield "MiniSom", lambda stream: [som.update(x, som.winner(x), 0, 1000) for x in stream]
    for rule in ("classic", "lasting"):
        bank = filled(rule, grid[0] * grid[1], stream)
        yield f"`{rule}`, batch", bank.ponder
        yield f"`{rule}`, one at a time", lambda stream, bank=bank: [bank.ponder(x) for x in stream]


def measure(grid, inputs):
    """Each contender's median rate, and its median ratio to MiniSom's in the same round."""
    chance = np.random.default_rng(0)
    neurons = grid[0] * grid[1]
    patterns = chance.uniform(-0.8, 0.8, (neurons, inputs))
    shown = patterns[chance.integers(neurons, size=max(2000, 3 * neurons))]
    stream = np.float32(shown + chance.uniform(-0.2, 0.2, shown.shape))
    part = stream[: max(50, 1_300_000 // patterns.size)]
    learners = dict(contenders(grid, stream))
    rounds = [{name: rate(learn, part) for name, learn in learners.items()} for _ in range(ROUNDS)]
    return {
        name: (median(r[name] for r in rounds), median(r[name] / r["MiniSom"] for r in rounds))
        for name in learners
    }


def clusters(neurons, chance):
    centres = chance.uniform(-0.8, 0.8, (neurons, INPUTS))
    return centres[chance.integers(neurons, size=ROWS)] + chance.uniform(-0.2, 0.2, (ROWS, INPUTS))


def noise(neurons, chance):
    return chance.uniform(-1, 1, (ROWS, INPUTS))


def binary(neurons, chance):
    return np.sign(clusters(neurons, chance))


def digits(neurons, chance):
    """Strokes on white, as in MNIST: scikit-learn's digits, enlarged and moved about."""
    strokes = np.clip(zoom(load_digits().images, (1, 2.5, 2.5), order=1) / 5 - 1.8, -1, 1)
    pictures = np.full((ROWS, SIDE, SIDE), -1.0)
    for picture, stroke in zip(pictures, chance.choice(strokes, ROWS), strict=True):
        top, left = chance.integers(2, 7, 2)
        picture[top : top + 20, left : left + 20] = stroke
    return pictures.reshape(ROWS, INPUTS)


def beside_kmeans(make, neurons):
    """For each job, the median of our rate and of its ratio to the peer's in the same round."""
    rows = np.float32(make(neurons, np.random.default_rng(0)))
    bank = filled("lasting", neurons, rows)
    centres = np.unique(rows, axis=0)[:neurons]
    given = {"init": centres, "n_init": 1, "random_state": 0}  # so no time goes on choosing centres
    kmeans = KMeans(neurons, max_iter=1, **given).fit(centres)
    online, unlabelled = (
        MiniBatchKMeans(neurons, compute_labels=on, **given).partial_fit(rows) for on in (True, False)
    )

    def batched(learn):
        return lambda part: [learn(batch) for batch in np.split(part, len(part) // BATCH)]

    def recruit(part):
        batched(NeuronBank(INPUTS, neurons, "lasting").ponder)(part)

    jobs = [
        (bank.respond, kmeans.predict),
        (batched(bank.ponder), batched(online.partial_fit)),
        (recruit, batched(online.partial_fit)),
        (batched(bank.ponder), batched(unlabelled.partial_fit)),
    ]
    for ours, theirs in jobs:
        rounds = [(rate(ours, rows, 0.02), rate(theirs, rows, 0.02)) for _ in range(ROUNDS)]
        yield median(own for own, _ in rounds), median(own / peer for own, peer in rounds)


def print_row(name, figures):
    print(
        f"| {name} |", " | ".join(f"{speed:,.0f} ({ratio:.1f}x)" for speed, ratio in figures), "|", flush=True
    )


@threadpool_limits.wrap(limits=1)
def main():
    columns = [measure(*size) for size in SIZES]
    print("| Neurons x inputs |", " | ".join(f"{a * b}x{inputs}" for (a, b), inputs in SIZES), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for name in columns[0]:
        print_row(name, [column[name] for column in columns])

    print("\n| `lasting`, rows/s | `respond` (to `KMeans.predict`) | `ponder` (to `partial_fit`) ", end="")
    print("| The same, from naive | `ponder` (to `partial_fit` without labels) |\n" + "|---" * 5 + "|")
    for make in clusters, digits, noise, binary:
        for neurons in 100, 1024:
            print_row(f"{make.__name__}, {neurons}x{INPUTS}", beside_kmeans(make, neurons))


if __name__ == "__main__":
    main()
