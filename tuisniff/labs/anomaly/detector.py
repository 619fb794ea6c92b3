"""The whole anomaly detector, which the anomaly lab and the command `tuisniff check` share.

It has two layers, each of which gives a map of scores that is near 1 where an image is like the good ones.
The error map predicts each pixel from those around it. The texture layer, for pictures only, rebuilds their
colours and edges as a blend of the good pictures'. A `Finding` is the verdict on one image, and `Limits` are
the error map's thresholds. Planted faults are synthetic ones, added to good pictures as a test.

A spectrogram is (height, width). A picture is (height, width, colours), as bytes or with white at 1.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.state import State, nest, unnest
from tuisniff.labs.anomaly.folds import folds_by_likeness
from tuisniff.labs.anomaly.verdict import Finding, Limits, calibrate, check_enough, threshold
from tuisniff.models.errormap import ErrorMap
from tuisniff.models.texture import TextureLayer, describe
from tuisniff.stimuli.blemishes import planted
from tuisniff.stimuli.depth import as_floats

WORST_SHARE = 0.01  # of a texture map's places, whose mean is its score
HANDICAP = 2  # on pictures the error map is the weaker layer, and must pass its threshold by this factor
PLANTED_FAULTS = 48  # how many a cross-validation plants
LEAST_CAUGHT = 0.5  # a detector that catches a smaller share of planted faults cannot vouch for a picture
FEW_GOOD_FILES = 20  # with fewer, faint faults often pass


def grey(image: np.ndarray) -> np.ndarray:
    """Return what the error map sees: a spectrogram as it is, or a picture's brightness, fitted in size."""
    if image.ndim == 2:
        return image
    from tuisniff.stimuli.images import LUMA, fit_within, resize  # Pillow is slow to import
    from tuisniff.stimuli.recordings import GREY_SIDE

    image = as_floats(image)
    brightness = image @ LUMA if image.shape[2] == 3 else image[..., 0]
    return resize(brightness, fit_within(brightness.shape, GREY_SIDE))


def texture_features(pictures: np.ndarray) -> np.ndarray:
    """Return what the texture layer sees of each picture: maps of its colours and edges."""
    return np.stack([describe(as_floats(picture)) for picture in pictures])


def texture_scores(maps: np.ndarray) -> np.ndarray:
    """Score each texture map by the mean of its worst places."""
    places = np.sort(maps.reshape(len(maps), -1))
    worst_count = max(1, round(WORST_SHARE * places.shape[1]))
    return places[:, -worst_count:].mean(1, dtype=float)


class TextureCalibration(NamedTuple):
    """The threshold for the texture layer's scores, and how far it can be trusted."""

    threshold: float
    caught: float  # the share of planted faults that score above it
    files: int  # how many good ones the layer learned from

    @classmethod
    def from_scores(cls, unseen: np.ndarray, faulty: np.ndarray, files: int) -> "TextureCalibration":
        """Calibrate on the scores of good pictures that were not learned, and of such ones with faults."""
        limit = threshold(unseen, robust=True)
        return cls(limit, float((faulty > limit).mean()), files)

    @classmethod
    def cross_validated(
        cls, pictures: np.ndarray, features: np.ndarray, fold: np.ndarray
    ) -> "TextureCalibration":
        """Score each picture, and each fault planted on it, with a layer that never saw its fold.

        Return the calibration from those scores. `fold` has the number of each picture's fold.
        """
        hosts = np.arange(PLANTED_FAULTS) * len(pictures) // PLANTED_FAULTS  # the picture under each fault
        faulty_features = np.stack(
            [_features_with_fault(pictures[host], number) for number, host in enumerate(hosts)]
        )
        unseen_scores = np.empty(len(features))
        faulty_scores = np.empty(PLANTED_FAULTS)
        for left_out in np.unique(fold):
            in_fold = fold == left_out
            fault_in_fold = in_fold[hosts]
            layer = TextureLayer.learn(features[~in_fold])
            tested = np.concatenate([features[in_fold], faulty_features[fault_in_fold]])
            scores = texture_scores(layer.respond(tested))
            unseen_scores[in_fold] = scores[: in_fold.sum()]
            faulty_scores[fault_in_fold] = scores[in_fold.sum() :]
        return cls.from_scores(unseen_scores, faulty_scores, len(features))

    def doubt(self) -> str:
        """Say why a picture that passes cannot be called good, or return "" if it can."""
        if self.caught >= LEAST_CAUGHT:
            return ""
        cause = "are too few" if self.files < FEW_GOOD_FILES else "differ too much"
        return f"it finds {self.caught:.0%} of planted faults; the good ones {cause}"


def _features_with_fault(picture: np.ndarray, fault_number: int) -> np.ndarray:
    """Plant a fault on a picture, and return its texture features. The number sets the kind and place."""
    faulty, _ = planted(as_floats(picture), 0, fault_number)  # 0 is the seed
    return describe(faulty)


def add_texture(finding: Finding, texture_map: np.ndarray, calibration: TextureCalibration) -> Finding:
    """Combine the error map's finding with a texture map, in place, and return it.

    The layer that is further past its threshold gives the score and the map.
    """
    from tuisniff.stimuli.images import resize

    limit = calibration.threshold
    texture_score = float(texture_scores(texture_map[None])[0])
    error_score = finding.score / finding.threshold / HANDICAP * limit  # on the texture layer's scale
    if error_score > texture_score:
        # The arguments are the score, the threshold, the map scaled so that 1 is suspect, and whether the
        # image is wrong all over.
        finding.set_score(error_score, limit, finding.alarm / HANDICAP, finding.all_over)
    else:
        finding.layer = "texture"
        finding.scores = resize(texture_map, finding.scores.shape)
        all_over = bool(np.median(texture_map) > max(limit, texture_score / 10))
        finding.set_score(texture_score, limit, finding.scores / limit, all_over)
    finding.doubt = calibration.doubt()
    return finding


class Detector(NamedTuple):
    """A trained error map with its limits and, for pictures, a texture layer with its calibration."""

    errors: ErrorMap
    limits: Limits
    texture: tuple[TextureLayer, TextureCalibration] | None = None

    @classmethod
    def learn(
        cls, good: np.ndarray, progress: Callable[[float], object] = lambda done: None, **settings: Any
    ) -> "Detector":
        """Learn all the `good` images. `settings` are the error map's."""
        # `calibrate` trains an error map, here with the seed 0, and returns it with its limits.
        if good.ndim == 3:  # without an axis of colours, there is no texture layer
            return cls(*calibrate(good, 0, progress, **settings))
        check_enough(len(good))
        features = texture_features(good)
        layer = TextureLayer.learn(features)
        fold = folds_by_likeness(layer, features)
        greys = np.stack([grey(picture) for picture in good])
        errors, limits = calibrate(greys, 0, progress, fold, **settings)
        calibration = TextureCalibration.cross_validated(good, features, fold)
        return cls(errors, limits, (layer, calibration))

    def judge(self, image: np.ndarray) -> Finding:
        """Return the verdict on one image, from both layers if there are two. Nothing is learned."""
        finding = Finding(self.errors.respond(grey(image)), self.limits)
        if self.texture is None:
            return finding
        layer, calibration = self.texture
        texture_map = layer.respond(texture_features(image[None]))[0]
        return add_texture(finding, texture_map, calibration)

    def state(self) -> State:
        """Return all that was learned as one flat dictionary, with keys such as "errors.mean"."""
        state = nest("errors", self.errors.state()) | nest("limits", self.limits._asdict())
        if self.texture:
            layer, calibration = self.texture
            state |= nest("layer", layer._asdict()) | nest("standard", calibration._asdict())
        return state

    @classmethod
    def from_state(cls, state: State, **settings: Any) -> "Detector":
        """Rebuild a detector from what `state` returned. `settings` are the error map's."""
        errors = ErrorMap(state["errors.mean"].shape, **settings)
        errors.restore(unnest("errors", state))
        texture = None
        if layer_state := unnest("layer", state):
            texture = (TextureLayer(**layer_state), TextureCalibration(**unnest("standard", state)))
        return cls(errors, Limits(**unnest("limits", state)), texture)
