"""`check` on real defects, beside simple baselines and with parts of its learning taken away.

Usage: python -m benchmarks.defects FOLDER [--quick]

Each subfolder of FOLDER is a set, with good/, test-good/ and test-faulty/. Every method gets the same
pictures, and every threshold comes from the same folds of good/ alone. --quick measures only ours. The last
two columns pool the tests of all the sets. Near-copies share a fold: splitting them finds more faults, but
lowers the threshold until new views are flagged. Planted faults are not the real ones, so `check` may find a
set's defects and still call the rest unsure.

docs/findings/anomaly.md reports these public sets, with their authors' labels. Each is given with the size
used, and its numbers of good, test-good and test-faulty files.

    aliens      220x152   34, 24, 60      aws-samples/amazon-lookout-for-vision
    cookies     144x192   31, 14, 40      the same
    ballscrew   320x128   150, 100, 100   BSData (arXiv:2103.13003), tested at other places on the screw
    solar-mono  192x192   200, 100, 100   ELPV (Buerhop, Deitsch et al.), of defect probability 0 or 1
    solar-poly  192x192   200, 100, 100   the same

The texture layer's one setting was chosen with those five in view. A sixth to try is PIPED (Bianconi et al.
2014), of impurities in paper.
"""

import sys
import time
from pathlib import Path

import numpy as np

from tuisniff.labs.anomaly.detector import Detector, grey, texture_features, texture_scores
from tuisniff.labs.anomaly.evaluation import auroc
from tuisniff.labs.anomaly.folds import folds_by_likeness
from tuisniff.labs.anomaly.verdict import FOLDS, calibrate, summarise, threshold
from tuisniff.models.texture import POOLING, TextureLayer
from tuisniff.models.texture.features import blur, halve
from tuisniff.stimuli.depth import as_floats
from tuisniff.stimuli.folders import files_under
from tuisniff.stimuli.recordings import load_recordings, load_suspect

COMPONENTS = 20
NO_RECALL = 1e3  # so cautious that it recalls only the mean, which leaves a Gaussian for each place


def pca(good):
    """What the leading components leave unexplained, squared and blurred."""
    flat = good.reshape(len(good), -1)
    mean = flat.mean(0)
    basis = np.linalg.svd(flat - mean, full_matrices=False)[2][: min(COMPONENTS, len(good) - 1)]

    def respond(pictures):
        left = pictures.reshape(len(pictures), -1) - mean
        return blur(((left - left @ basis.T @ basis).reshape(pictures.shape) ** 2).mean(1), 2)

    return respond


def gaussian(sheets):
    layer = TextureLayer.learn(sheets, NO_RECALL)
    return layer._replace(unmixing=0 * layer.unmixing).respond


def mean_alone(sheets):
    """The distance from the mean sheet: no recall, and every error weighs the same."""
    layer = TextureLayer.learn(sheets)
    return lambda tests: (blur(layer.departures(tests), POOLING) ** 2).mean(1)


def recall_alone(sheets):
    layer = TextureLayer.learn(sheets)
    return layer._replace(precision=np.eye(len(layer.mean), dtype=np.float32)).respond


def texture(sheets):
    return TextureLayer.learn(sheets).respond


def ratios(learn, good, tests, fold):
    """Each test's score over the threshold."""
    unseen = [texture_scores(learn(good[fold != k])(good[fold == k])) for k in np.unique(fold)]
    return texture_scores(learn(good)(tests)) / threshold(np.concatenate(unseen), robust=True)


def error_map(good, tests, fold, **settings):
    learner, limits = calibrate(good, fold=fold, **settings)
    return limits.score(summarise(learner.respond(tests))) / limits.threshold


def rivals(good, tests):
    sheets = texture_features(good), texture_features(tests)
    fold = folds_by_likeness(TextureLayer.learn(sheets[0]), sheets[0])
    pixels = [halve(np.moveaxis(as_floats(pictures), -1, 1)) for pictures in (good, tests)]
    greys = [np.stack([*map(grey, pictures)]) for pictures in (good, tests)]
    return {
        "PCA": ratios(pca, *pixels, fold),
        "Plain Gaussian": ratios(gaussian, *sheets, fold),
        "Texture layer alone": ratios(texture, *sheets, fold),
        "... near-copies split": ratios(texture, *sheets, np.arange(len(good)) % FOLDS),
        "... errors unweighted": ratios(recall_alone, *sheets, fold),
        "... and no recall": ratios(mean_alone, *sheets, fold),
        "Error map alone": error_map(*greys, fold),
        "... rate 0": error_map(*greys, fold, rate=0),
    }


def measure(folder, quick):
    start = time.process_time()
    good = load_recordings(folder / "good", colour=True)
    detector = Detector.learn(good.images)
    seconds = time.process_time() - start
    paths = [*files_under(folder / "test-good"), *files_under(folder / "test-faulty")]
    faulty = np.array([path.is_relative_to(folder / "test-faulty") for path in paths])
    tests = np.stack([load_suspect(path, good.images.shape[1:], 0, good.scale) for path in paths])
    ours = np.array([finding.score / finding.threshold for finding in map(detector.judge, tests)])
    print(
        f"{folder.name}: {len(good.images)} good, learned in {seconds:.1f} s; {(~faulty).sum()} test-good, "
        f"{faulty.sum()} test-faulty; {detector.texture[1].caught:.0%} of planted faults caught",
        flush=True,
    )
    return faulty, {"check": ours} | ({} if quick else rivals(good.images, tests))


def main(folder, quick):
    sets = {path.name: measure(path, quick) for path in sorted(folder.iterdir()) if path.is_dir()}
    faulty = np.concatenate([labels for labels, _ in sets.values()])
    print("\nImage AUROC (false alarms, faults found)\n")
    print(f"| | {' | '.join(sets)} | Mean AUROC | False alarms | Found |")
    for method in next(iter(sets.values()))[1]:
        results = [(scores[method], labels) for labels, scores in sets.values()]
        cells = [f"{auroc(s, bad):.3f} ({(s[~bad] > 1).sum()}, {(s[bad] > 1).sum()})" for s, bad in results]
        flagged = np.concatenate([scores for scores, _ in results]) > 1
        totals = f"{np.mean([auroc(*result) for result in results]):.3f} | {flagged[~faulty].mean():.1%}"
        print(f"| {method} | {' | '.join(cells)} | {totals} | {flagged[faulty].mean():.0%} |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), "--quick" in sys.argv)
