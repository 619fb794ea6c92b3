"""The features lab: a three-layer network that is shown shapes, and learns features of them with no labels.

A *feature* is a detector whose weights are tried at every place of a frame. It *spikes* (fires) where its
*drive*, the weighted sum of its inputs, is high enough. Features are numbered through all layers, and
`learner.layers` has each layer's slice of them. A feature's *average* is the mean picture round its spikes. A
*pattern* is one picture in the data, and only the first `use_first` are in use. `patterns.classes` numbers
each pattern's name, and patterns with one name are one *shape*.

A `@verb` is a command that the user can give, and returns a few words on what it did.
"""

from math import ceil
from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges, State, shifted
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.measure import f1_of_masks
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labkit.sources.shapes import RECENT, ShapeSource
from tuisniff.labs.features.averages import SpikeTriggeredAverages
from tuisniff.labs.features.measures import MEASURES, OF_MOVIES, LayerScores, best_feature_f1, f1_table, votes
from tuisniff.models.custom.files import muted
from tuisniff.models.features import FeatureHierarchy
from tuisniff.models.primitives.features.contests import take_turns
from tuisniff.models.primitives.features.shared import SharedSynapses, SharedWiring
from tuisniff.stimuli.edge_movies import EdgeMovie, runs

FEWEST_SCORED = 40  # steps from which anything is scored
TRIAL_FRAMES = 160  # that are scored instead, with learning off, before step FEWEST_SCORED
MOVIE_FRAMES = 20  # the most frames of a movie that are scored
FILLED = 0.5  # how strongly the top layer must expect a pixel for it to be filled in


class Answer(NamedTuple):
    """What the network makes of one frame."""

    frame: np.ndarray
    spikes: np.ndarray  # (size, size, features)
    fired: np.ndarray  # (features,)
    drives: np.ndarray  # (features,): the hardest spike of each that fired
    support: np.ndarray  # the top layer's vote for each of the lab's `ShapeScores.shapes`
    reconstruction: np.ndarray  # (size, size): the top layer's averages, laid where their features fired


def filled_in(answer: Answer) -> np.ndarray:
    """Return which pixels the top layer expects, though the frame lacks them."""
    return (answer.reconstruction >= FILLED) & ~answer.frame


class ShapeScores(NamedTuple):
    """How well each feature has signalled each shape of late. Patterns with one name are one shape."""

    shapes: np.ndarray  # for each name that was shown, the first pattern that has it
    f1: np.ndarray  # (shapes, features)


class FeaturesLab(ScriptedLab[ShapeSource]):
    """Shows shapes to a feature hierarchy, and records which features fire for what."""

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
    UNTRAINED_DELAY = 1000

    learner: FeatureHierarchy
    sample_every = 50

    def build(self) -> None:
        self.learner = FeatureHierarchy(seed=self.seed, **self.learner_settings)
        self._clear_history()

    def _clear_history(self) -> None:
        self.averages = SpikeTriggeredAverages(self.learner)
        self.fired = np.zeros((RECENT, self.learner.features), bool)  # at each of the recent steps

    def learn(self, inputs: np.ndarray) -> None:
        """Learn from a batch of frames, other than any that are held out, and record what fired for them."""
        for is_held_out, run in runs(self.source.held_out):
            peaks = self.learner.peaks(inputs[run], learn=not is_held_out)  # each feature's strongest spikes
            self.averages.add(self.step + run.start, inputs[run], peaks.pixels)
            self.fired = shifted(self.fired, peaks.fired)

    def warm_up_the_rest(self) -> None:
        """Run the kernel that the view needs once a feature of the top layer fires."""
        self.averages.reconstruct(self.source.seen, np.zeros(1), np.zeros(1))

    def warm_up_from_the_end(self) -> None:
        """Run the kernels that keep the averages, that learn, and that choose who learns."""
        no_spikes = np.full((1, self.learner.features), -1, np.int16)
        self.averages.add(0, self.source.seen[None], no_spikes)
        nowhere = np.zeros((1, 1), np.uint32)
        synapses = SharedSynapses(np.zeros((1, 1, 1), np.float32), SharedWiring(nowhere, nowhere, nowhere), 1)
        synapses.learn(np.zeros((0, 1)), 0)
        take_turns(np.zeros((1, 1)), np.zeros(1))

    @verb
    def brainwash(self) -> str:
        """Make the network forget all that it has learned, and clear the record of what fired."""
        self._clear_history()
        return super().brainwash()

    @verb
    def rub_out(self) -> str:
        """Take one step on the present shape, with a square of it erased."""
        self.source.require_shapes()
        self.step_on(self.source.rubbed)
        return "Rub out a part"

    @verb
    def show_two(self) -> str:
        """Take one step on the present shape, with another beside it."""
        self.source.require_shapes()
        if self.settings["use_first"] < 2:
            raise UserError("only one shape is in use; raise use first")
        self.step_on(self.source.two)
        return "Show two shapes"

    @cached_for_step
    def _recent_frames(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Gather the recent frames that held one shape in use, or none if they are too few.

        Return which features fired in each, the index of each one's shape, and each shape's first pattern.
        """
        patterns = self.source.dealt  # the one at each recent step; `UNLISTED` if not one whole pattern
        classes = self.source.patterns.classes
        is_scored = (patterns != UNLISTED) & (patterns < self.settings["use_first"])
        if is_scored.sum() < FEWEST_SCORED:
            is_scored[:] = False
        shown_classes, shown = np.unique(classes[patterns[is_scored]], return_inverse=True)
        _, first_patterns = np.unique(classes, return_index=True)
        return self.fired[is_scored], shown, first_patterns[shown_classes]

    @cached_for_step
    def shape_scores(self) -> ShapeScores:
        """Return the F1 of each feature as a detector of each shape, over the recent frames."""
        fired, shown, shapes = self._recent_frames()
        return ShapeScores(shapes, f1_table(fired, shown, len(shapes)))

    def best_feature(self, pattern: int) -> tuple[int, float]:
        """Return the top layer's best feature for a pattern's shape, and its F1."""
        scores = self.shape_scores()
        top = self.learner.layers[-1]
        f1 = scores.f1[self.is_shape_of(pattern), top].sum(axis=0)  # all 0, if it has not been shown lately
        return top.start + int(f1.argmax()), float(f1.max())

    def is_shape_of(self, pattern: int) -> np.ndarray:
        """Tell, for each of the shapes in `shape_scores`, whether a pattern has its name."""
        classes = self.source.patterns.classes
        return classes[self.shape_scores().shapes] == classes[pattern]

    @cached_for_step
    def measures(self) -> dict[str, float]:
        """Score each recent frame by the answer that it got before it was learned from."""
        if self.source.footage:
            return MEASURES.take(self._scores_on(self.source.footage))
        if self.step < FEWEST_SCORED:
            fired, shown = self._trial()
            f1 = f1_table(fired, shown, int(shown.max()) + 1)
        else:
            fired, shown, _ = self._recent_frames()
            f1 = self.shape_scores().f1
        strokes, corners, shapes = best_feature_f1(fired, shown, self.learner.layers)
        return MEASURES.take(LayerScores(strokes, corners, shapes, f1[:, self.learner.layers[-1]]))

    @property
    def meaningless(self) -> tuple[str, ...]:
        """A movie has no shapes to signal, and shapes come in no order."""
        return tuple(name for name in MEASURES if (name in OF_MOVIES) != bool(self.source.footage))

    def _scores_on(self, footage: EdgeMovie) -> LayerScores:
        """Score layer 1's guess at the frames of a movie that are never learned from."""
        positions = footage.held_out[:: ceil(len(footage.held_out) / MOVIE_FRAMES)]
        frames = footage.at(positions)
        with muted():
            spikes = self.learner.respond(frames)
        guess = np.asarray(spikes[..., self.learner.layers[0]].any(axis=-1))
        repeating = f1_of_masks(footage.at(positions - 1), frames)
        return LayerScores(0, 0, 0, np.zeros((0, 1)), f1_of_masks(guess, frames), repeating)

    def _trial(self) -> tuple[np.ndarray, np.ndarray]:
        """Show frames with learning off. Return which features fire for each, and the index of its shape."""
        source = ShapeSource(self.seed, self.settings, self.source.data)
        frames = source.stream(FEWEST_SCORED, TRIAL_FRAMES)
        _, shown = np.unique(source.patterns.classes[source.dealt[-TRIAL_FRAMES:]], return_inverse=True)
        with muted():
            return self.learner.peaks(frames).fired, shown

    def answer(self, frame: np.ndarray) -> Answer:
        """Return the network's answer to a frame, without learning. The latest is cached for this step."""
        cached = self.step_cache.get(Answer)
        if cached is None or not np.array_equal(cached.frame, frame):
            self.step_cache[Answer] = self._work_out_answer(frame)
        return self.step_cache[Answer]

    def _work_out_answer(self, frame: np.ndarray) -> Answer:
        """Run a frame through the network without learning, and gather the `Answer`."""
        with muted():
            peaks = self.learner.peaks(frame)
            spikes = self.learner.respond(frame)
        top = self.learner.layers[-1]
        fired = peaks.fired[0]
        firing = top.start + np.flatnonzero(fired[top])
        reconstruction = self.averages.reconstruct(frame, firing, peaks.pixels[0, firing])
        # Each top feature that fired votes for the shapes that it has lately signalled.
        support = votes(fired[top], self.shape_scores().f1[:, top])
        return Answer(frame, spikes, fired, peaks.drives[0], support, reconstruction)

    def display_objects(self) -> dict[str, Any]:
        """Return the other objects that are saved with the lab, by their prefix in a save."""
        return {"notes.portraits": self.averages}  # the name that saves have for them

    def ranges(self) -> Ranges:
        """Return the lowest and highest values that a loaded save may have, by their saved names."""
        return dict.fromkeys(("notes.fired", "notes.portraits.means", "notes.portraits.exposure"), (0, 1))

    def arrays(self) -> State:
        """Return what an export to `.npz` holds: each layer's weights, and the features' averages."""
        weights = {f"weights{layer + 1}": self.learner.synapses(layer) for layer in range(3)}
        return weights | {"portraits": self.averages.means}
