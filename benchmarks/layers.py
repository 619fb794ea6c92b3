"""The layers beside trivial guesses: python -m benchmarks.layers [worlds] [wirings] [speed] [emulation]

`worlds` trains the default rule with no patch, and tests it on 2,000 unseen frames, which but for the
photograph's show the same shapes at other places. Each cell has `guessed`, and then `filled_in`. The last
frame is shown each pixel's own past, even behind the patch. The blur is a Gaussian 2 pixels wide, of what
lies outside the blind spot or the patch, cut at whichever level scores best on the test itself.

`emulation` shows 6,000 unseen frames with learning off. Its control is F1 against the targets 3,000 steps
away, and a neuron is alive if it fired at all. Untrained, the deeper layers fire in whole regions and so
score well by luck: read each F1 beside its control.
"""

import sys
from functools import partial
from time import process_time

import numpy as np
from sklearn.datasets import load_sample_image

from tuisniff.core.files import bundled
from tuisniff.labs.layers.exam import Exam
from tuisniff.labs.layers.measures import scores
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.models.layers.circuit import BLIND_SPOT
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.edge_movies import edge_movie
from tuisniff.stimuli.lines import draw_bars
from tuisniff.stimuli.movies import CLIP, MOVING, film, movie, plan, velocities
from tuisniff.studies.claims.layers import record, train

SIZE = 32
BATCH = 500
UNSEEN = 1000  # the seed of the test clips
TEST_FRAMES = 2000


# Worlds. Each returns `count` frames from `position` on.


def bars(seed, position, count):
    return movie(seed, position, count, SIZE)


def bars_at(speed, seed, position, count, any_way=False):
    """The same bars at another speed or, if `any_way`, in any direction at all."""
    origins, ways = plan(seed, position, count, SIZE, 8)
    heading = np.arctan2(*(velocities(ways) * [-1, 1]).T)
    if any_way:
        heading += origins[:, 0] % 1 * np.pi / 4
    ages = (position + np.arange(count)) % CLIP
    centres = origins + speed * ages[:, None] * np.column_stack([-np.sin(heading), np.cos(heading)])
    return draw_bars(SIZE, centres, heading + np.pi / 2, 14, 2) & (ages < MOVING)[:, None, None]


def shapes_of(name):
    shapes = Setup.of("layers", path=bundled("patterns") / f"{name}.txt").data["shapes"]

    def world(seed, position, count, speed=1):
        origins, ways = plan(seed, position, count, SIZE, 8)
        ahead = (speed - 1) * ((position + np.arange(count)) % CLIP)[:, None] * velocities(ways)
        return film(position, origins + ahead, ways, SIZE, shapes)

    return world


def panning():
    """A camera that wanders over a photograph. The test clips are a later part of the same shot."""
    photograph = load_sample_image("china.jpg").mean(axis=2).astype(np.uint8)
    times = np.arange(4 * TEST_FRAMES)
    tops = 117 + 115 * np.sin(0.031 * times)
    lefts = 224 + 220 * np.sin(0.023 * times)
    views = [photograph[int(top) :, int(left) :][:192, :192] for top, left in zip(tops, lefts, strict=True)]
    edges = edge_movie(np.array(views), SIZE).edges

    def world(seed, position, count):
        if seed == UNSEEN:
            return edges[-count:]
        return edges[(position + np.arange(count)) % (3 * TEST_FRAMES)]

    return world


def trained(world, steps, seed=0, **settings):
    network = IntraLearningNetwork(seed=seed, **settings)
    for position in range(0, steps, BATCH):
        network.ponder(world(seed, position, BATCH))
    return network


def pair(marks):
    return "{:.2f}, {:.2f}".format(*marks)


def report_worlds():
    """Only the first two worlds were used in making the rule."""
    outlines = shapes_of("outlines")
    worlds = {
        "Bars": (bars, 3),
        "The lab's outlines": (outlines, 3),
        "Bars at half the speed": (partial(bars_at, 0.5), 1),
        "Bars at twice the speed": (partial(bars_at, 2), 1),
        "Bars in any direction": (partial(bars_at, 1, any_way=True), 1),
        "Outlines at twice the speed": (partial(outlines, speed=2), 1),
        "`icons`": (shapes_of("icons"), 1),
        "`letters`": (shapes_of("letters"), 1),
        "`shapes`, one pixel thick": (shapes_of("shapes"), 1),
        "A pan over a photograph": (panning(), 1),
    }
    print("| Movie | 10,000 steps | 100,000 | Untrained | Last frame | Blur |")
    for name, (world, seeds) in worlds.items():
        exam = Exam(world(UNSEEN, 0, TEST_FRAMES))
        early = exam.sit(trained(world, 10_000))
        late = [exam.sit(trained(world, 100_000, seed)) for seed in range(seeds)]
        controls = (
            exam.sit(IntraLearningNetwork()),
            exam.repeating,
            (exam.blurring(BLIND_SPOT), exam.blurring_in),
        )
        cells = map(pair, [early, np.mean(late, axis=0), *controls])
        print(f"| {name} | {' | '.join(cells)} |  lowest seed {pair(np.min(late, axis=0))}", flush=True)


def report_wirings():
    """`guessed`, and `filled_in` behind patches of radius 3, 5 and 7, after 30,000 steps."""
    worlds = bars, shapes_of("outlines")
    exams = [[Exam(world(UNSEEN, 0, TEST_FRAMES), radius=radius) for radius in (3, 5, 7)] for world in worlds]
    for settings in [
        {},
        {"layers": 1},
        {"layers": 1, "per_target": 16},
        {"layers": 1, "reach": 8},
        {"layers": 3},
        {"per_target": 1},
        {"per_target": 32},
        {"integrators": False},
        {"rule": "emulation"},
    ]:
        cells = []
        for world, own_exams in zip(worlds, exams, strict=True):
            network = trained(world, 30_000, **settings)
            marks = [exam.sit(network) for exam in own_exams]
            cells += [f"{marks[0].guessed:.2f}", ", ".join(f"{each.filled_in:.2f}" for each in marks)]
        print(f"| {settings or 'Defaults'} | {' | '.join(cells)} |", flush=True)


def report_speed():
    """Steps for each second of CPU, in 100,000 steps of the lab with its measures."""
    for settings in {}, {"patch_width": 0}, {"bars": True}, {"layers": 1}:
        lab = Setup.of("layers", settings=settings).build()
        lab.naive_lab().warm_up()
        began = process_time()
        lab.advance(100_000)
        speed = lab.step / (process_time() - began)
        print(
            f"{settings or 'defaults'}: {speed:,.0f} steps a second; {pair(lab.result().marks)}", flush=True
        )


def report_emulation():
    """Firing, alive, F1 and its control, for all layers and then for each, after 30,000 steps."""
    for settings, steps, seeds in [
        ({}, 0, 5),
        ({}, 30_000, 5),
        ({"suppression": 0}, 30_000, 2),
        ({"targets": "anchored"}, 30_000, 2),
        ({"targets": "free"}, 30_000, 2),
    ]:
        networks = (IntraLearningNetwork(seed=seed, rule="emulation", **settings) for seed in range(seeds))
        runs = [scores(network, record(train(network, steps), 6000)) for network in networks]
        print(f"{settings or 'defaults'}, {steps:,} steps\n{np.mean(runs, axis=0).round(4)}", flush=True)


if __name__ == "__main__":
    parts = {
        "worlds": report_worlds,
        "wirings": report_wirings,
        "speed": report_speed,
        "emulation": report_emulation,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
