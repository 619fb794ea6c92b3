"""The orientation sheet: the quality of its maps over five seeds, and its speed against sparse numpy.

Usage: python -m benchmarks.sheet [maps] [play] [photographs] [age] [speed]

A sheet is 64x64 unless stated. A frame is one line, 3 pixels wide and three quarters of the side long, at a
random place and angle. Noise moves that share of the lit pixels to random places. The photographs are
scikit-learn's, and a fixed detector finds their edges. With `forgetting`, the columns go on shifting and
pinwheels cancel in pairs, so their density falls with age.
"""

import sys
from time import process_time

import numpy as np
from sklearn.datasets import load_sample_image

from tuisniff.labs.sheet.measures import probe
from tuisniff.models.sheet import OrientationSheet
from tuisniff.stimuli.lines import Views, find_edges, random_lines
from tuisniff.studies.claims.sheet import BATCH, train, train_on_vertical_lines

SEEDS = range(5)
NARROW = {"ring_inner": 5, "ring_outer": 9}
WIDE = {"ring_inner": 11, "ring_outer": 20}
MEASURES = ("selectivity", "neighbour_difference", "coverage", "spacing", "pinwheel_density")


class SparseNumpySheet:
    """The same rule in numpy, with tables made beforehand, and visiting only lit pixels and successes."""

    def __init__(self, sheet):
        self.settings = sheet.settings
        self.weights = sheet.weights.copy()
        self.listeners = self.neighbours(sheet.size, "annulus")
        self.rings = self.neighbours(sheet.size, "ring")

    def neighbours(self, size, name):
        inner = self.settings[f"{name}_inner"]
        outer = self.settings[f"{name}_outer"]
        down, right = np.mgrid[-outer : outer + 1, -outer : outer + 1]
        inside = (down**2 + right**2 >= inner**2) & (down**2 + right**2 <= outer**2)
        rows, columns = np.divmod(np.arange(size**2)[:, None], size)
        return (rows - down[inside]) % size * size + (columns - right[inside]) % size

    def ponder(self, frames):
        rule = self.settings
        outputs = []
        for frame in frames.reshape(len(frames), -1):  # booleans, which spares it every product with a pixel
            lit = frame.nonzero()[0]
            listeners = self.listeners.take(lit, 0)
            weights = self.weights.take(lit, 0)
            drive = np.bincount(listeners.ravel(), weights.ravel(), len(frame)).astype(np.float32)
            output = (drive - rule["threshold"]).clip(0, 1)
            rings = self.rings.take(lit[output[lit] > rule["success"]], 0)
            successes = np.bincount(rings.ravel(), minlength=len(frame)).astype(np.float32)
            plasticity = np.maximum(rule["least_plasticity"], 1 - rule["suppression"] * successes)
            lesson = rule["learning_rate"] * plasticity * (frame - output)
            weights *= 1 - rule["forgetting"]
            weights += (lesson + rule["forgetting"] * rule["naive_weight"] / 2).take(listeners)
            self.weights[lit] = weights
            outputs.append(output)
        return outputs


def spread(values):
    return f"{np.mean(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def report(title, grown):
    print(title)
    for name in MEASURES:
        print(f"  {name:22}{spread([getattr(each, name) for each in grown])}")


def maps():
    for frames, settings in [
        (40_000, {}),
        (400_000, {}),
        (400_000, {"forgetting": 0}),
        (40_000, NARROW),
        (40_000, WIDE),
        (40_000, {"size": 32}),
        (80_000, {"size": 128}),
    ]:
        grown = []
        formed = []
        for seed in SEEDS:
            sheet = OrientationSheet(seed=seed, **settings)
            step = 0
            while step < frames // 2 and not probe(sheet).formed:
                train(sheet, step, step := step + 250)
            formed += [step] if step < frames // 2 else []
            grown.append(probe(train(sheet, step, frames)))
        report(f"{settings or 'defaults'}, {frames:,} frames; formed at {formed}", grown)


def play():
    recovered = []
    wiped = []
    healed = []
    region = np.hypot(*np.ogrid[-32:32, -32:32]) <= 10
    for seed in SEEDS:
        recovered.append(probe(train(train_on_vertical_lines(seed), 10_000, 50_000)).histogram(4)[2])
        sheet = train(OrientationSheet(seed=seed), 0, 20_000)
        sheet.wipe(region)
        wiped.append(probe(sheet).selectivities[region].mean())
        healed.append(probe(train(sheet, 20_000, 25_000)).selectivities[region].mean())
    print(f"nodes preferring vertical in a kitten that has recovered: {spread(recovered)}")
    print(f"selectivity of a wiped disc: at once {spread(wiped)}, healed {spread(healed)}")
    for ring in WIDE, NARROW:
        sheets = [train(OrientationSheet(seed=seed), 0, 40_000) for seed in SEEDS]
        for sheet in sheets:
            sheet.tune(**ring)
        for step in range(40_000, 70_000, 10_000):
            spacings = [probe(train(sheet, step, step + 10_000)).spacing for sheet in sheets]
            print(f"spacing {step - 30_000:,} frames after a change to {ring}: {spread(spacings)}")
    for noise in 0.15, 0.3:
        noisy = [probe(train(OrientationSheet(seed=seed), 0, 40_000, noise=noise)) for seed in SEEDS]
        print(f"selectivity in {noise:.0%} noise: {spread([each.selectivity for each in noisy])}")


def age(frames=30_000_000, stride=100_000):
    sheet = OrientationSheet()
    grown = [probe(train(sheet, step, step + stride)) for step in range(0, frames, stride)]
    report("one sheet, through its first million frames", grown[:10])
    report(f"and the last million of {frames:,}", grown[-10:])


def photographs():
    for name in ("china.jpg", "flower.jpg"):
        views = Views(find_edges(load_sample_image(name).mean(axis=-1)), 64)
        grown = []
        for seed in SEEDS:
            sheet = OrientationSheet(seed=seed)
            for step in range(0, 40_000, BATCH):
                sheet.teach(views.frames(seed, step, BATCH))
            grown.append(probe(sheet))
        report(name, grown)


def quickest(jobs, rounds=15):
    """The least processor time that each job took, when they took turns."""
    times = np.empty((rounds, len(jobs)))
    for turn, job in np.ndindex(times.shape):
        start = process_time()
        jobs[job](turn)
        times[turn, job] = process_time() - start
    return times.min(axis=0)


def speed(size, frames=500):
    sheet = train(OrientationSheet(size), 0, 150 * size // BATCH * BATCH)
    peer = SparseNumpySheet(sheet)
    batches = [random_lines(1, step, BATCH, size) for step in range(0, frames, BATCH)]
    np.testing.assert_allclose(
        sheet.ponder(batches[0][:10]).reshape(10, -1), peer.ponder(batches[0][:10]), atol=1e-4
    )

    def show(learner):
        for batch in batches:
            learner.ponder(batch)

    bare, numpy, fed, noisy = quickest(
        [
            lambda _: show(sheet),
            lambda _: show(peer),
            lambda turn: train(sheet, turn * frames, (turn + 1) * frames),
            lambda turn: train(sheet, turn * frames, (turn + 1) * frames, noise=0.1),
        ]
    )
    print(
        f"{size}x{size}: {frames / bare:,.0f} frames/s, numpy {frames / numpy:,.0f} ({numpy / bare:.1f}x); "
        f"drawing lines too {frames / fed:,.0f}, with noise {frames / noisy:,.0f}"
    )


if __name__ == "__main__":
    parts = {
        "maps": maps,
        "play": play,
        "photographs": photographs,
        "age": age,
        "speed": lambda: [speed(size) for size in (32, 64, 128, 256)],
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
