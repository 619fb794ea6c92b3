"""A feature hierarchy that is shown shapes."""

from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labkit.sources.shapes import RECENT, ShapeSource
from tuisniff.labs.features.measures import MEASURES, LayerScores, best_feature_f1, f1_table, votes
from tuisniff.labs.features.portraits import Portraits
from tuisniff.models.custom.files import muted
from tuisniff.models.features import FeatureHierarchy

FEWEST = 40  # steps from which anything is scored
TRIAL = 160  # frames that are scored in their place until there have been that many


class Answer(NamedTuple):
    """What the network makes of one frame."""

    frame: np.ndarray
    spikes: np.ndarray  # (size, size, features)
    fired: np.ndarray  # (features,)
    drives: np.ndarray  # (features,): the hardest spike of each that fired
    support: np.ndarray  # the top layer's vote for each of the lab's `Signs.shapes`
    imagined: np.ndarray  # (size, size): the top layer's portraits, laid where their features fired


class Signs(NamedTuple):
    """Which features have signalled which shapes of late."""

    shapes: np.ndarray  # for each name that was shown, the first pattern that has it
    f1: np.ndarray  # (shapes, features)


class FeaturesLab(ScriptedLab[ShapeSource]):
    KIND = FeatureHierarchy.KIND
    SOURCE = ShapeSource
    PARAMETERS = FeatureHierarchy.PARAMETERS
    MEASURES = MEASURES
    DISPLAY_STATE = ("fired",)
    EXTRAS = (
        Extra("Rub out part of this shape", Command("rub_out"), key="H", hint="rub out"),
        Extra("Show two shapes at once", Command("show_two"), key="W", hint="two"),
        Extra("Switch suppression off, or on again", Command("switch", {"name": "suppression"})),
        Extra("Mix the sizes, or stop", Command("switch", {"name": "mixed_sizes"})),
        Extra("Draw with a shaky hand, or stop", Command("switch", {"name": "wobble"})),
    )
    SPEED = 300

    learner: FeatureHierarchy
    sample_every = 50

    def build(self) -> None:
        self.learner = FeatureHierarchy(seed=self.seed, **self.learner_settings)
        self._forget()

    def _forget(self) -> None:
        self.portraits = Portraits(self.learner)
        self.fired = np.zeros((RECENT, self.learner.features), bool)  # at each step of the source's `dealt`

    def learn(self, inputs: np.ndarray) -> None:
        peaks = self.learner.peaks(inputs, learn=True)
        self.portraits.add(self.step, inputs, peaks)
        self.fired = shifted(self.fired, peaks.fired)

    def warm_up(self) -> None:
        super().warm_up()
        self.portraits.imagined(self.source.seen, np.zeros(1), np.zeros(1))

    @verb
    def brainwash(self) -> str:
        self._forget()
        return super().brainwash()

    @verb
    def rub_out(self) -> str:
        self.step_on(self.source.rubbed)
        return "Rub out a part"

    @verb
    def show_two(self) -> str:
        if self.settings["use_first"] < 2:
            raise UserError("only one shape is in use; raise use first")
        self.step_on(self.source.two)
        return "Show two shapes"

    @cached_for_step
    def _recent(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of recent frames that held one shape in use: who fired, which of the names it had, and those."""
        dealt = self.source.dealt
        classes = self.source.patterns.classes
        listed = (dealt != UNLISTED) & (dealt < self.settings["use_first"])
        listed &= listed.sum() >= FEWEST
        names, shown = np.unique(classes[dealt[listed]], return_inverse=True)
        return self.fired[listed], shown, np.unique(classes, return_index=True)[1][names]

    @cached_for_step
    def signs(self) -> Signs:
        fired, shown, shapes = self._recent()
        return Signs(shapes, f1_table(fired, shown, len(shapes)))

    def best_sign(self, pattern: int) -> tuple[int, float]:
        """The top layer's best feature for a pattern's name, and its F1."""
        signs = self.signs()
        top = self.learner.layers[-1]
        classes = self.source.patterns.classes
        f1 = signs.f1[classes[signs.shapes] == classes[pattern], top].sum(axis=0)
        return top.start + int(f1.argmax()), float(f1.max())

    @cached_for_step
    def measures(self) -> dict[str, float]:
        """Each frame is scored by the answer that it got before it was learned from."""
        if self.step < FEWEST:
            fired, shown = self._trial()
            f1 = f1_table(fired, shown, int(shown.max()) + 1)
        else:
            fired, shown, _ = self._recent()
            f1 = self.signs().f1
        strokes, corners, shapes = best_feature_f1(fired, shown, self.learner.layers)
        return MEASURES.take(LayerScores(strokes, corners, shapes, f1[:, self.learner.layers[-1]]))

    def _trial(self) -> tuple[np.ndarray, np.ndarray]:
        """Who fires for frames that are not learned from, and which of the names each has."""
        source = ShapeSource(self.seed, self.settings, self.source.data)
        frames = source.stream(FEWEST, TRIAL)
        _, shown = np.unique(source.patterns.classes[source.dealt[-TRIAL:]], return_inverse=True)
        with muted():
            return self.learner.peaks(frames).fired, shown

    def answer(self, frame: np.ndarray) -> Answer:
        if Answer not in self.step_cache or not np.array_equal(self.step_cache[Answer].frame, frame):
            with muted():
                peaks = self.learner.peaks(frame)
                spikes = self.learner.respond(frame)
            top = self.learner.layers[-1]
            fired = peaks.fired[0]
            firing = top.start + np.flatnonzero(fired[top])
            imagined = self.portraits.imagined(frame, firing, peaks.pixels[0, firing])
            support = votes(fired[top], self.signs().f1[:, top])
            self.step_cache[Answer] = Answer(frame, spikes, fired, peaks.drives[0], support, imagined)
        return self.step_cache[Answer]

    def display_objects(self) -> dict[str, Any]:
        return {"notes.portraits": self.portraits}

    def ranges(self) -> Ranges:
        return dict.fromkeys(("notes.fired", "notes.portraits.means", "notes.portraits.exposure"), (0, 1))

    def arrays(self) -> State:
        weights = {f"weights{layer + 1}": self.learner.synapses(layer) for layer in range(3)}
        return weights | {"portraits": self.portraits.means}
