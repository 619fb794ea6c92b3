"""The layers lab: a network of three layers that watches a movie of drifting shapes.

Each neuron learns to fire when its *target*, a pixel or another neuron some way off, does. The frame's pixels
count as the first neurons, and a *unit* is a neuron's number without them. The movie is made of *clips*, in
each of which one shape moves one way. To *rehearse* is to run frames with learning off, changing nothing. A
`@verb` is a command that the user can give, and returns a few words on what it did.
"""

from typing import Any

import numpy as np

from tuisniff.core.state import Ranges, State
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.movie import MovieSource
from tuisniff.labs.layers.measures import MEASURES, Score, scores
from tuisniff.labs.layers.tally import Tally
from tuisniff.models.custom.files import muted
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.lines import scatter
from tuisniff.stimuli.movies import CLIP, DIRECTIONS, film, movie

PREVIEW_FRAMES = 6  # frames that a drawing is moved for, to preview the answer to it
TRIAL_FRAMES = 4 * CLIP  # frames that a network is scored on before it has taken a step


class LayersLab(ScriptedLab[MovieSource]):
    """Shows a movie to a layered network, and tallies how well each neuron predicts its target."""

    SOURCE = MovieSource
    KIND = IntraLearningNetwork.KIND
    PARAMETERS = IntraLearningNetwork.PARAMETERS
    MEASURES = MEASURES
    EXTRAS = (
        Extra("Switch the integrators off, or on", Command("switch", {"name": "integrators"})),
        Extra("Put your drawing away", Command("put_away")),
    )
    SPEED = 1000
    UNTRAINED_DELAY = 1000

    learner: IntraLearningNetwork
    sample_every = 20

    def build(self) -> None:
        self.learner = self._untrained_network()
        self.tally = Tally(self.learner)
        self.size = self.learner.size

    @property
    def pixels(self) -> int:
        """The pixels of a frame. They are the network's first neurons, in layer 0."""
        return self.size**2

    @property
    def units(self) -> int:
        """How many neurons are not pixels. The inspector numbers these from 0."""
        return self.learner.layers[-1].stop - self.pixels  # not from `targets`, which are slow to wire

    def neuron_of(self, unit: int) -> int:
        """Return the network's number for a unit, or for the last if there are no longer so many."""
        return self.pixels + min(unit, self.units - 1)

    def _untrained_network(self) -> IntraLearningNetwork:
        return IntraLearningNetwork(seed=self.seed, **self.learner_settings)

    def learn(self, inputs: np.ndarray) -> None:
        """Learn from a batch of frames, and tally the spikes that they caused."""
        # `ponder` learns and returns (steps, neurons) spikes. `ways` has each frame's direction of motion.
        self.tally.add(self.learner.ponder(inputs), self.source.ways)

    @verb
    def brainwash(self) -> str:
        """Make the network forget all that it has learned, and start a new tally."""
        self.tally = Tally(self.learner)
        return super().brainwash()

    def rehearse(self, drawing: np.ndarray) -> np.ndarray:
        """Return the spikes at the moment when a drifting drawing reaches its place. Nothing changes."""
        directions = np.full(PREVIEW_FRAMES, self.source.direction)
        heading = DIRECTIONS[self.source.direction]
        velocity = np.array([-np.sin(heading), np.cos(heading)])  # rows and columns, at each step
        origin = 0.5 - (PREVIEW_FRAMES - 1) * velocity
        # The frames of one clip, in which the drawing moves from `origin`.
        frames = film(0, origin[None], directions, self.size, drawing)
        with muted():  # whatever a user's rule prints is dropped
            return self.learner.rehearse(frames)[-1]

    @cached_for_step
    def scores(self) -> list[Score]:
        """Score the whole network and each layer: on the recent steps or, before the first, on a trial.

        A score's `alive`, the share of neurons that have fired lately, always comes from the tally.
        """
        tallied = self.tally.scores()
        if self.tally.steps:
            return tallied
        tried = self._trial(self.learner)
        return [score._replace(alive=so_far.alive) for score, so_far in zip(tried, tallied, strict=True)]

    def measures(self) -> dict[str, float]:
        return MEASURES.take(self.scores())

    def untrained(self) -> dict[str, float]:
        """Return the measures of a new network, for the charts to mark as a baseline."""
        levels = MEASURES.take(self._trial(self._untrained_network()))
        del levels["alive"]  # a trial is too short to tell
        return levels

    def _trial(self, network: IntraLearningNetwork) -> list[Score]:
        """Score a network on the first few clips of the movie as it now is, with learning off."""
        # The movie from frame 0, with `use_first` directions of motion. `scatter` adds noise.
        frames = movie(self.seed, 0, TRIAL_FRAMES, self.size, self.settings["use_first"], self.source.shapes)
        frames = scatter(frames, self.settings["noise"] / 100, self.seed, 0)
        with muted():
            return scores(network, network.rehearse(frames))

    def arrays(self) -> State:
        """Return what an export to `.npz` holds: the network's state, and each neuron's target and own F1."""
        return super().arrays() | {"targets": self.learner.targets, "skill": self.tally.skill()}

    def display_objects(self) -> dict[str, Any]:
        """Return the other objects that are saved with the lab, by their prefix in a save."""
        return {"notes.tally": self.tally}

    def ranges(self) -> Ranges:
        """Check a tally that was loaded from a save, and return the range that its step count must be in."""
        self.tally.check()
        return {"notes.tally.steps": (0, self.step)}
