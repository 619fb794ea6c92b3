"""The whole judge: the error map and, for pictures, the texture layer. `check` and the lab share it.

A spectrogram is (height, width). A picture is (height, width, colours), as bytes or with white at 1.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.state import State, nest, unnest
from tuisniff.labs.anomaly.folds import folds_by_view
from tuisniff.labs.anomaly.verdict import Finding, Limits, calibrate, check_enough, threshold
from tuisniff.models.errormap import ErrorMap
from tuisniff.models.texture import TextureLayer, describe
from tuisniff.stimuli.blemishes import planted
from tuisniff.stimuli.depth import as_floats

WORST_SHARE = 0.01  # of a texture map's places make its score
HANDICAP = 2  # on pictures the error map is the weaker judge, and must pass its threshold by this much
PLANTED = 48
BLIND = 0.5  # a detector that catches a smaller share of planted faults cannot vouch for a picture
FEW = 20  # good files, below which faint faults often pass


def grey(image: np.ndarray) -> np.ndarray:
    """What the error map sees."""
    if image.ndim == 2:
        return image
    from tuisniff.stimuli.images import LUMA, fit_within, resize  # Pillow is slow to import
    from tuisniff.stimuli.recordings import GREY_SIDE

    image = as_floats(image)
    brightness = image @ LUMA if image.shape[2] == 3 else image[..., 0]
    return resize(brightness, fit_within(brightness.shape, GREY_SIDE))


def sheets_of(pictures: np.ndarray) -> np.ndarray:
    return np.stack([describe(as_floats(picture)) for picture in pictures])


def texture_scores(maps: np.ndarray) -> np.ndarray:
    places = np.sort(maps.reshape(len(maps), -1))
    return places[:, -max(1, round(WORST_SHARE * places.shape[1])) :].mean(1, dtype=float)


class Standard(NamedTuple):
    """What the texture layer's scores are held to, and how much that is worth."""

    threshold: float
    caught: float  # the share of planted faults that pass the threshold
    files: int  # good ones behind it

    @classmethod
    def set_by(cls, unseen: np.ndarray, faulty: np.ndarray, files: int) -> "Standard":
        """From the scores of good pictures that were not learned, and of such pictures with faults."""
        limit = threshold(unseen, robust=True)
        return cls(limit, float((faulty > limit).mean()), files)

    @classmethod
    def by_folds(cls, pictures: np.ndarray, sheets: np.ndarray, fold: np.ndarray) -> "Standard":
        """Each picture, and each fault planted on it, is scored by a layer that never saw its fold."""
        hosts = np.arange(PLANTED) * len(pictures) // PLANTED
        flawed = np.stack([describe(planted(as_floats(pictures[i]), 0, n)[0]) for n, i in enumerate(hosts)])
        unseen = np.empty(len(sheets))
        faulty = np.empty(PLANTED)
        for left_out in np.unique(fold):
            out = fold == left_out
            layer = TextureLayer.learn(sheets[~out])
            scores = texture_scores(layer.respond(np.concatenate([sheets[out], flawed[out[hosts]]])))
            unseen[out], faulty[out[hosts]] = np.split(scores, [out.sum()])
        return cls.set_by(unseen, faulty, len(sheets))

    def doubt(self) -> str:
        """Why a picture that passes may not be called good, if it may not."""
        if self.caught >= BLIND:
            return ""
        cause = "are too few" if self.files < FEW else "differ too much"
        return f"it finds {self.caught:.0%} of planted faults; the good ones {cause}"


def weigh(finding: Finding, texture: np.ndarray, standard: Standard) -> Finding:
    """The error map's finding, joined with a texture map. The more alarmed gives the score and the map."""
    from tuisniff.stimuli.images import resize

    score = float(texture_scores(texture[None])[0])
    limit = standard.threshold
    rival = finding.score / finding.threshold / HANDICAP * limit
    if rival > score:
        finding.settle(rival, limit, finding.alarm / HANDICAP, finding.all_over)
    else:
        finding.layer = "texture"
        finding.scores = resize(texture, finding.scores.shape)
        finding.settle(
            score, limit, finding.scores / limit, bool(np.median(texture) > max(limit, score / 10))
        )
    finding.doubt = standard.doubt()
    return finding


class Detector(NamedTuple):
    errors: ErrorMap
    limits: Limits
    texture: tuple[TextureLayer, Standard] | None = None

    @classmethod
    def learn(
        cls, good: np.ndarray, progress: Callable[[float], object] = lambda done: None, **settings: Any
    ) -> "Detector":
        """Learn all the `good` images. `settings` are the error map's."""
        if good.ndim == 3:
            return cls(*calibrate(good, 0, progress, **settings))
        check_enough(len(good))
        sheets = sheets_of(good)
        layer = TextureLayer.learn(sheets)
        fold = folds_by_view(layer, sheets)
        errors, limits = calibrate(np.stack([*map(grey, good)]), 0, progress, fold, **settings)
        return cls(errors, limits, (layer, Standard.by_folds(good, sheets, fold)))

    def judge(self, image: np.ndarray) -> Finding:
        scores = self.errors.respond(grey(image))
        if self.texture is None:
            return Finding(scores, self.limits)
        layer, standard = self.texture
        return weigh(Finding(scores, self.limits), layer.respond(sheets_of(image[None]))[0], standard)

    def state(self) -> State:
        state = nest("errors", self.errors.state()) | nest("limits", self.limits._asdict())
        if self.texture:
            state |= nest("layer", self.texture[0]._asdict()) | nest("standard", self.texture[1]._asdict())
        return state

    @classmethod
    def from_state(cls, state: State, **settings: Any) -> "Detector":
        errors = ErrorMap(state["errors.mean"].shape, **settings)
        layer = unnest("layer", state)
        errors.restore(unnest("errors", state))
        texture = (TextureLayer(**layer), Standard(**unnest("standard", state))) if layer else None
        return cls(errors, Limits(**unnest("limits", state)), texture)
