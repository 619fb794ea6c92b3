"""The texture layer of a live lab, which meets its good pictures one at a time."""

from collections import deque
from functools import cached_property, lru_cache

import numpy as np

from tuisniff.labkit.lab import Job
from tuisniff.labs.anomaly.detector import Standard, sheets_of, texture_scores
from tuisniff.labs.anomaly.folds import folds_by_view
from tuisniff.labs.anomaly.paper import Paper
from tuisniff.labs.anomaly.specimens import Specimens
from tuisniff.models.texture import TextureLayer, remembered
from tuisniff.stimuli.depth import as_floats

GROWTH = 1.25  # of the pictures shown, between one study of them all and the next

Chosen = tuple[int, ...]  # indices among all the good pictures


class Album:
    """Its state is which pictures it was shown, and which of those it has studied. The rest follows.

    Once it has studied them all, it is `complete`: its standard is then the very one that `check` sets,
    and a suspect file is judged as `check` judges it, by a layer that has the held-out pictures too.
    """

    STATE = ("shown", "studied", "suspect")

    def __init__(self, good: Specimens, paper: Paper) -> None:
        self.paper = paper
        self._good = good
        self._everything = tuple(range(len(good.originals)))
        self._sheets: dict[int, np.ndarray] = {}
        # Each is looked up by the pictures behind it, so that a rewind finds the right one.
        self._layer = lru_cache(3)(self._learn)
        self._results = lru_cache(8)(self._sit)
        self._small = lru_cache(2)(self._shrink)
        self._laid: deque[tuple[Paper, Chosen]] = deque(maxlen=3)  # whose results are at hand
        self.suspect = ""  # the name of the last suspect file
        self.brainwash()

    def brainwash(self) -> None:
        self.shown, self.studied = np.zeros((2, len(self._good.learnable)), bool)

    def add(self, indices: np.ndarray) -> None:
        for index in self._good.learnable[indices].tolist():
            self._sheet(index)  # now, which spreads the work over the steps
        self.shown[indices] = True

    def study(self, in_use: int) -> None:
        self.studied = self._worth_studying(self.shown, in_use).copy()

    def _worth_studying(self, shown: np.ndarray, in_use: int) -> np.ndarray:
        return shown if shown.sum() >= GROWTH * self.studied.sum() or shown[:in_use].all() else self.studied

    def background_job(self, coming: np.ndarray | None = None, in_use: int = 0) -> Job | None:
        """For its results as it stands, or else at the exam that follows the `coming` pictures."""
        studied = self.studied
        if coming is not None:
            shown = self.shown.copy()
            shown[coming] = True
            studied = self._worth_studying(shown, in_use)
        paper = self.paper
        chosen = self._indices(studied)

        def lay() -> None:
            try:
                self._results(paper, chosen), self._small(chosen), paper.greys
            finally:
                self._laid.append((paper, chosen))

        return lay if chosen and (paper, chosen) not in self._laid else None

    @property
    def complete(self) -> bool:
        return self._is_complete(self.paper, self._indices(self.studied))

    def _is_complete(self, paper: Paper, chosen: Chosen) -> bool:
        return len(chosen) == len(self._good.learnable) and not paper.noise

    def layer(self, is_suspect: bool = False) -> TextureLayer:
        return self._layer(self._chosen(is_suspect))

    def results(self) -> tuple[Standard, np.ndarray, np.ndarray]:
        """The standard, and the maps of the exam's good and faulty pictures."""
        if (key := (self.paper, self._chosen(False))) not in self._laid:
            self._laid.append(key)
        return self._results(*key)

    def recalled(self, picture: np.ndarray, is_suspect: bool) -> np.ndarray:
        """The good pictures, blended as the layer blends their features to match this one's."""
        weights = self.layer(is_suspect).recall(sheets_of(picture[None]))[0][0]
        return np.tensordot(weights, self._small(self._chosen(is_suspect)), 1)

    def _chosen(self, is_suspect: bool) -> Chosen:
        if is_suspect and self.complete:
            return self._everything
        return self._indices(self.studied)

    def _indices(self, studied: np.ndarray) -> Chosen:
        return tuple(self._good.learnable[studied].tolist())

    def _sheet(self, index: int) -> np.ndarray:
        if index not in self._sheets:
            self._sheets[index] = sheets_of(self._good.originals[index][None])[0]
        return self._sheets[index]

    def _learn(self, chosen: Chosen) -> TextureLayer:
        return TextureLayer.learn(np.stack([self._sheet(chosen[i]) for i in remembered(len(chosen))]))

    def _shrink(self, chosen: Chosen) -> np.ndarray:
        return as_floats(self._good.originals[np.take(chosen, remembered(len(chosen))), ::2, ::2])

    def _sit(self, paper: Paper, chosen: Chosen) -> tuple[Standard, np.ndarray, np.ndarray]:
        unseen, faulty = map(self._layer(chosen).respond, paper.sheets)
        if self._is_complete(paper, chosen):
            return self._final_standard, unseen, faulty
        return Standard.set_by(texture_scores(unseen), texture_scores(faulty), len(chosen)), unseen, faulty

    @cached_property
    def _final_standard(self) -> Standard:
        sheets = np.stack([*map(self._sheet, self._everything)])
        fold = folds_by_view(self._layer(self._everything), sheets)
        return Standard.by_folds(self._good.originals, sheets, fold)
