"""The layered network, watching a movie."""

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

REHEARSAL = 6  # frames that a drawing is moved for, to preview the answer to it
TRIAL = 4 * CLIP  # frames that a network is scored on before it has taken a step


class LayersLab(ScriptedLab[MovieSource]):
    SOURCE = MovieSource
    KIND = IntraLearningNetwork.KIND
    PARAMETERS = IntraLearningNetwork.PARAMETERS
    MEASURES = MEASURES
    EXTRAS = (
        Extra("Switch the integrators off, or on", Command("switch", {"name": "integrators"})),
        Extra("Put your drawing away", Command("put_away")),
    )
    SPEED = 1000

    learner: IntraLearningNetwork
    sample_every = 20

    def build(self) -> None:
        self.learner = self._naive_network()
        self.tally = Tally(self.learner)
        self.size = self.learner.size

    def _naive_network(self) -> IntraLearningNetwork:
        return IntraLearningNetwork(seed=self.seed, **self.learner_settings)

    def learn(self, inputs: np.ndarray) -> None:
        self.tally.add(self.learner.ponder(inputs), self.source.ways)

    @verb
    def brainwash(self) -> str:
        self.tally = Tally(self.learner)
        return super().brainwash()

    def rehearse(self, drawing: np.ndarray) -> np.ndarray:
        """The spikes as a drawing drifts into its place. Nothing changes."""
        ways = np.full(REHEARSAL, self.source.direction)
        heading = DIRECTIONS[self.source.direction]
        origin = 0.5 - (REHEARSAL - 1) * np.array([-np.sin(heading), np.cos(heading)])
        with muted():
            return self.learner.rehearse(film(0, origin[None], ways, self.size, drawing))[-1]

    @cached_for_step
    def scores(self) -> list[Score]:
        """Of the recent steps or, until there has been one, of a trial."""
        tallied = self.tally.scores()
        if self.tally.steps:
            return tallied
        tried = self._trial(self.learner)
        return [score._replace(alive=so_far.alive) for score, so_far in zip(tried, tallied, strict=True)]

    def measures(self) -> dict[str, float]:
        return MEASURES.take(self.scores())

    def untrained(self) -> dict[str, float]:
        levels = MEASURES.take(self._trial(self._naive_network()))
        del levels["alive"]  # a trial is too short to tell
        return levels

    def _trial(self, network: IntraLearningNetwork) -> list[Score]:
        """Scores on the first few clips of the movie as it now is, with learning off."""
        frames = movie(self.seed, 0, TRIAL, self.size, self.settings["use_first"], self.source.shapes)
        frames = scatter(frames, self.settings["noise"] / 100, self.seed, 0)
        with muted():
            return scores(network, network.rehearse(frames))

    def arrays(self) -> State:
        return super().arrays() | {"targets": self.learner.targets, "skill": self.tally.skill()}

    def display_objects(self) -> dict[str, Any]:
        return {"notes.tally": self.tally}

    def ranges(self) -> Ranges:
        self.tally.check()
        return {"notes.tally.steps": (0, self.step)}
