"""The features beside their controls: python -m benchmarks.hierarchy [PART...]

The parts are depth, controls, lasting, play and speed. A frame is a 32x32 torus with one shape at a random
place. Noise drops 5% of its lit pixels, and adds twice as many specks. For each shape, the feature whose
firing best signals it is chosen on 300 unseen frames, and its F1 is taken on 300 others. A figure is the mean
over the shapes and five seeds, after 3,000 frames. The constants were tuned on some thirty shapes of straight
strokes, many of them block capitals, which are not bundled.

With sizes mixed, a shape's height and width are each 9, 11 or 13. A shaky copy is warped by up to about two
pixels. The wide layer has the top layer's ring, patches and rule, and all 312 features, but hears the pixels.
In `play`, a 5x5 hole is filled by laying the top features' tiles where they fired, and a ninth shape has
recruited a feature once that has an F1 of 0.8.
"""

import sys
import time
from unittest.mock import patch

import numpy as np

from tuisniff import FeatureHierarchy
from tuisniff.core.files import bundled
from tuisniff.labkit.commands import Command
from tuisniff.labkit.sources.shapes import ShapeSource
from tuisniff.labs.features.lab import filled_in
from tuisniff.models.features.wiring import SHAPES
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.shapes import Shapes
from tuisniff.studies.claims.features import World

SEEDS = range(5)
FRAMES = 3000

SETS = {
    "Shapes 1 to 8": ("shapes", 0, 8),
    "Letters A to H": ("letters", 0, 8),
    "Icons 1 to 8": ("icons", 0, 8),
    "Figures 0 to 9": ("figures", 0, 10),
    "All 26 letters": ("letters", 0, 26),
}


def world_of(name):
    file, first, last = SETS[name]
    return World(
        Shapes(ShapeSource.read(bundled("patterns") / f"{file}.txt", None)[0]["patterns"][first:last] > 0)
    )


def grow(world, seed, **settings):
    return world.train(FeatureHierarchy(seed=seed, **settings), 0, FRAMES)


def row(*cells):
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells), "|", flush=True
    )


def depth():
    row(
        "Set", "Layer 1", "Layer 2", "Layer 3", "Worst seed", "15% noise", "Sizes mixed", "Shaky copies named"
    )
    for name in SETS:
        world = world_of(name)
        networks = [grow(world, seed) for seed in SEEDS]
        scores = np.array([world.scores(network) for network in networks])
        harder = [
            np.mean([other.scores(grow(other, seed))[-1] for seed in SEEDS])
            for other in (world._replace(noise=0.15), world._replace(mixed=True))
        ]
        named = np.mean([world.shaky_copies_named(network) for network in networks])
        row(name, *scores.mean(axis=0), scores[:, -1].min(), *harder, f"{named:.0%}")


def controls():
    row("Set", "Three layers", "Random weights", "No suppression", "One wide layer")
    for name in "Letters A to H", "Icons 1 to 8":
        world = world_of(name)
        tops = []
        for seed in SEEDS:
            network = grow(world, seed)
            wide = grow(world, seed, plans=[SHAPES._replace(features=network.features)])
            rivals = network, world.random_twin(network), grow(world, seed, suppression=False), wide
            tops.append([world.scores(rival)[-1] for rival in rivals])
        row(name, *np.mean(tops, axis=0))


def lasting():
    stops = (FRAMES, 10_000, 30_000, 100_000)
    world = world_of("Letters A to H")
    row("Seed", *(f"{stop:,}" for stop in stops))
    for seed in SEEDS:
        network = FeatureHierarchy(seed=seed)
        spans = zip((0, *stops), stops, strict=False)
        row(str(seed), *(world.scores(world.train(network, *span))[-1] for span in spans))


def play():
    """The lab as it opens, with no noise."""
    found = []
    for seed in SEEDS:
        lab = Setup.of("features", seed).build()
        lab.advance(FRAMES)
        shaky = world_of("Shapes 1 to 8")._replace(noise=0).shaky_copies_named(lab.learner)
        tally = np.zeros(4)
        for trial in range(40):
            lab.advance(5)
            lab.apply(Command("pick", {"number": trial % 8 + 1}))
            lab.apply(Command("rub_out"))
            whole = lab.source.framed(lab.source.clean)
            filled = filled_in(lab.answer(lab.source.seen))
            tally[:3] += (filled & whole).sum(), (whole & lab.source.hole).sum(), filled.sum()
            lab.apply(Command("show_two"))
            named = lab.shape_scores().shapes[np.argsort(-lab.answer(lab.source.seen).support)[:2]]
            tally[3] += set(named) == {lab.source.current, lab.source.beside}
        lab.apply(Command("tune", {"use_first": 9}))
        start = lab.step
        while lab.best_feature(8)[1] < 0.8 and lab.step < start + FRAMES:
            lab.advance(10)
        found.append([shaky, tally[0] / tally[1], tally[0] / tally[2], tally[3] / 40, lab.step - start])
    row(
        "Shaky copies named",
        "Rubbed-out pixels filled",
        "Filled pixels right",
        "Pairs named",
        "Steps to recruit",
    )
    row(*np.mean(found, axis=0))


@patch("tuisniff.sessions.playhead.perf_counter", time.process_time)  # or a busy machine takes more snapshots
def speed():
    def timed(work, *arguments):
        start = time.process_time()
        work(*arguments)
        return time.process_time() - start

    row("Size", "ponder, frames a second", "The lab, steps a second", "A step back, ms")
    for size in 32, 64:
        world = world_of("Icons 1 to 8")
        network = FeatureHierarchy(size)
        batches = np.split(world.sample(network, 0, FRAMES)[0], 30)
        network.respond(batches[0])
        learner = FRAMES / sum(timed(network.ponder, batch) for batch in batches)
        session = Session(Setup.of("features", settings={"size": size}))
        session.advance(1)
        lab = FRAMES / timed(session.advance, FRAMES)
        back = max(timed(session.seek, session.timeline.moment_at(FRAMES - 37 * n)) for n in range(20))
        row(str(size), f"{learner:,.0f}", f"{lab:,.0f}", f"{1000 * back:.0f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("depth", "controls", "lasting", "play", "speed"):
        globals()[part]()
        print()
