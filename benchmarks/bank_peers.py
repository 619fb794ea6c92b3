"""The bank beside three online clusterers, all with 26 units: python -m benchmarks.bank_peers [WORD]

The bank keeps its defaults, and its figures are means of 100 seeds. Each peer gets its best setting for each
task, chosen on 2 seeds of its own, and runs on 10, so expect a few points of error. With WORD, only the tasks
whose names contain it are run. They are defined in `bank_tasks`.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
from minisom import MiniSom
from river.cluster import KMeans
from scipy.spatial.distance import cdist
from sklearn.cluster import MiniBatchKMeans
from sklearn.model_selection import ParameterGrid

from benchmarks.bank_tasks import TASKS
from tuisniff.models.bank import NeuronBank
from tuisniff.studies.scorecard.bank import input_rng

UNITS = 26
BANK_SEEDS = range(100)
PEER_SEEDS = range(10)
TUNING_SEEDS = (500, 501)
LONG = 10_000  # on a longer stream, peers are tuned on this much of it and run on two seeds
BANKS = {
    "`lasting`": {"rule": "lasting"},
    "with care": {"rule": "lasting", "care": True},
    "`discern` off": {"rule": "lasting", "discern": False},
    "`classic`": {"rule": "classic"},
}


class Peer:
    """Unlike the bank, a peer may look at its stream in advance, to start well and to plan its decay."""

    confidence = np.ones(UNITS)

    def __init__(self, seed, **setting):
        self.seed = seed
        self.setting = setting

    def respond(self, x):
        return cdist(x, self.expectations).argmin(axis=1)


class Som(Peer):
    GRID = ParameterGrid({"sigma": [0.3, 0.7, 1.5], "rate": [0.05, 0.3, 0.8], "sampled": [False, True]})

    def ponder(self, stream):
        sigma = self.setting["sigma"]
        rate = self.setting["rate"]
        som = MiniSom(2, UNITS // 2, stream.shape[1], sigma, rate, random_seed=self.seed)
        if self.setting["sampled"]:
            som.random_weights_init(stream[:100])
        winners = []
        for step, x in enumerate(stream):
            winners.append(som.winner(x))
            som.update(x, winners[-1], step, len(stream))
        self.expectations = som.get_weights().reshape(UNITS, -1)
        return np.ravel_multi_index(np.transpose(winners), (2, UNITS // 2))


class River(Peer):
    GRID = ParameterGrid({"halflife": [0.03, 0.1, 0.3, 0.7], "spread": [0, 0.1, 0.5]})  # 0 starts on samples

    def ponder(self, stream):
        mean = float(stream.mean())
        sigma = float(stream.std()) * self.setting["spread"]
        model = KMeans(UNITS, self.setting["halflife"], mean, sigma, seed=self.seed)
        if not sigma:
            for unit, x in enumerate(np.random.default_rng(self.seed).permutation(stream[:100])[:UNITS]):
                model.centers[unit].update(enumerate(x.tolist()))
        winners = [model.learn_predict_one(dict(enumerate(x))) for x in stream.tolist()]
        self.expectations = np.array(
            [[model.centers[i][j] for j in range(stream.shape[1])] for i in range(UNITS)]
        )
        return np.array(winners)


class MiniBatch(Peer):
    GRID = ParameterGrid({"batch": [26, 50, 100], "reassignment": [0, 0.01, 0.1]})

    def ponder(self, stream):
        size = self.setting["batch"]
        model = MiniBatchKMeans(
            UNITS, reassignment_ratio=self.setting["reassignment"], random_state=self.seed
        )
        winners = [model.partial_fit(stream[at : at + size]).labels_ for at in range(0, len(stream), size)]
        self.expectations = model.cluster_centers_
        return np.concatenate(winners)


PEERS = {"MiniSom": Som, "river KMeans": River, "MiniBatchKMeans": MiniBatch}


def bank_scores(task):
    scores = []
    for seed in BANK_SEEDS:
        lesson = task(input_rng(seed))
        bank = partial(NeuronBank, lesson.stream.shape[1], UNITS, seed=seed)
        scores.append([lesson.run(bank(**settings)) for settings in BANKS.values()])
    return np.mean(scores, axis=0)


def peer_score(task, peer):
    lessons = [task(input_rng(seed)) for seed in TUNING_SEEDS]
    long = len(lessons[0].stream) > LONG
    if long:
        lessons = [replace(lessons[0], stream=lessons[0].stream[:LONG])]
    best = max(peer.GRID, key=lambda setting: sum(lesson.run(peer(0, **setting)) for lesson in lessons))
    seeds = PEER_SEEDS[:2] if long else PEER_SEEDS
    return np.mean([task(input_rng(seed)).run(peer(seed, **best)) for seed in seeds])


def main(word=""):
    print("| Task, % |", " | ".join([*BANKS, *PEERS]), "|")
    print("|---" * (1 + len(BANKS) + len(PEERS)) + "|")
    for name, task in TASKS.items():
        if word.lower() in name.lower():
            scores = [f"{100 * score:.1f}" for score in bank_scores(task)]
            scores += [f"{100 * peer_score(task, peer):.0f}" for peer in PEERS.values()]
            print(f"| {name} |", " | ".join(scores), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
