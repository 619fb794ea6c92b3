"""The error map beside z-scores and PCA, and how often its verdict is wrong.

Usage: python -m benchmarks.anomaly [auroc] [leak] [verdicts]

The engines are synthetic 64x96 spectrograms, with eight order lines of 8 to 14 dB and two resonances. They
differ in level and tilt (3 dB), in each line (1.5 dB), by broad swells (1.5 dB) and by speckle (2.5 dB). The
faults are an extra 6 dB line, a missing line and an 8 dB blob. A seed has 200 good images and 30 probes of
each fault. At rate 0 the weights stay even.

`leak` shows that a wide range of leaks works, since they lead to an average and not to zero. `verdicts` sets
the threshold both as `check` does (`calibrate`) and as the lab does (`held_out`).
"""

import sys

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_sample_image
from sklearn.metrics import roc_auc_score

from tuisniff.labs.anomaly.verdict import Limits, calibrate, hold_out, summarise
from tuisniff.stimuli.engines import SHAPE
from tuisniff.studies.claims.anomaly import GOOD, PROBES, engines, train_error_map

SEEDS = range(100, 103)
COMPONENTS = (5, 20, 60, 150)


def photographs(seed, good, probes):
    """Like `engines`, for one view of a photograph, under changing light, with grain and a pixel of shake."""
    chance = np.random.default_rng(seed)
    scene = gaussian_filter(load_sample_image("china.jpg").mean(2) / 255, 1)[100::2, 100::2]
    shakes = chance.integers(0, 3, (good + probes, 2))
    views = np.array([scene[y : y + SHAPE[0], x : x + SHAPE[1]] for y, x in shakes])
    views = views * chance.uniform(0.8, 1.2, (len(views), 1, 1)) + chance.normal(0, 0.02, views.shape)
    masks = np.zeros((probes, *SHAPE), bool)
    for mask in masks:
        start = chance.uniform(16, np.array(SHAPE) - 16)
        angle = chance.uniform(0, np.pi)
        path = start + np.linspace(-12, 12, 50)[:, None] * (np.sin(angle), np.cos(angle))
        mask[*path.astype(int).T] = True
    return views[:good], views[good:], {"scratch": (views[good:] + 0.3 * masks, masks)}


def pca(good, components):
    """A scorer by what `components` leave unexplained; with none it gives z-scores.

    Its errors are blurred and weighed as the error map's are. The usual error comes from images outside the
    fit, since many components would explain their own images' noise.
    """

    def blur(images):
        return gaussian_filter(images, (0, 1, 1), mode="constant")

    def errors(images):
        flat = (images - mean).reshape(len(images), -1)
        return blur((flat - flat @ basis.T @ basis).reshape(images.shape)) ** 2

    fitted = good[:-30]
    spare = good[-30:]
    mean = fitted.mean(0)
    basis = np.linalg.svd((fitted - mean).reshape(len(fitted), -1), full_matrices=False)[2][:components]
    usual = errors(spare if components else good).mean(0)
    return lambda images: blur(errors(images) / (0.5 * usual + 0.5 * usual.mean()))


def compare(title, source, scorers):
    print(f"\n{title}: pixel AUROC, mean of {len(SEEDS)} seeds")
    results = {name: [] for name in scorers}
    for seed in SEEDS:
        good, _, faulty = source(seed, GOOD, PROBES)
        for name, build in scorers.items():
            score = build(good, seed)
            results[name].append([roc_auc_score(m.ravel(), score(x).ravel()) for x, m in faulty.values()])
    print(f"{'':28}" + "".join(f"{kind:>14}" for kind in faulty))
    for name, rows in results.items():
        print(f"{name:28}" + "".join(f"{value:14.3f}" for value in np.mean(rows, 0)), flush=True)


def error_map(showings, **settings):
    return lambda good, seed: train_error_map(good, showings, seed, **settings).respond


def auroc():
    scorers = {"error map, 6,000 showings": error_map(6000)}
    scorers["error map, rate 0"] = error_map(600, rate=0)
    scorers["z-score"] = lambda good, seed: pca(good, 0)
    scorers |= {f"PCA, {n} components": lambda good, seed, n=n: pca(good, n) for n in COMPONENTS}
    compare("Engines", engines, scorers)
    compare("Engines without swells", lambda *given: engines(*given, swell=0), scorers)
    compare("Photograph", photographs, scorers)


def leak():
    scorers = {f"leak {value}": error_map(6000, leak=value) for value in (0, 0.0003, 0.001, 0.003, 0.03)}
    compare("Engines, 6,000 showings", engines, scorers)
    compare("Photograph, 6,000 showings", photographs, scorers)


def held_out(good, seed):
    """As in a lab that has been left running."""
    learned, unseen = hold_out(len(good))
    learner = train_error_map(good[learned], 2000, seed)
    return learner, Limits.set_by(summarise(learner.respond(good[unseen])))


def verdicts(folders=12, probes=50):
    print(f"\nShare flagged, over {folders} folders with {probes} probes of each kind")
    for source, sizes in (engines, (5, 10, 20, 100)), (photographs, (5, 20)):
        for files in sizes:
            for method in calibrate, held_out:
                rows = []
                for seed in range(200, 200 + folders):
                    good, clean, faulty = source(seed, files, probes)
                    learner, limits = method(good, seed)
                    kinds = [clean, *(images for images, _ in faulty.values()), clean[:, ::-1]]
                    rows.append([limits.flags(learner.respond(x)).mean() for x in kinds])
                shares = zip(["good", *faulty, "upside down"], np.mean(rows, 0), strict=True)
                flagged = ", ".join(f"{kind} {share:.1%}" for kind, share in shares)
                print(f"{source.__name__:12}{files:4} files  {method.__name__:10} {flagged}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (auroc, leak, verdicts)}
    for name in sys.argv[1:] or parts:
        parts[name]()
