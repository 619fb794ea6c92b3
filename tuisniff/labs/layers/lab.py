"""The layered network, watching a movie."""

from typing import Any

import numpy as np

from tuisniff.core.state import Ranges, State
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import momentary
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.movie import MovieSource
from tuisniff.labs.layers.measures import Score
from tuisniff.labs.layers.tally import Tally
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.stimuli.movies import DIRECTIONS, film

REHEARSAL = 6  # frames that a drawing is moved for, to preview the answer to it


class LayersLab(ScriptedLab[MovieSource]):
    SOURCE = MovieSource
    KIND = IntraLearningNetwork.KIND
    PARAMETERS = IntraLearningNetwork.PARAMETERS
    MEASURES = ("f1", "control", "firing", "alive", "f1_layer_1", "f1_layer_2", "f1_layer_3")
    EXTRAS = (
        Extra("Switch the integrators off, or on", Command("switch", {"name": "integrators"})),
        Extra("Put your drawing away", Command("put_away")),
    )
    SPEED = 1000

    learner: IntraLearningNetwork
    sample_every = 20

    def build(self) -> None:
        self.learner = IntraLearningNetwork(seed=self.seed, **self.learner_settings)
        self.tally, self.size = Tally(self.learner), self.learner.size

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
        return self.learner.rehearse(film(0, origin[None], ways, self.size, drawing))[-1]

    @momentary
    def scores(self) -> list[Score]:
        return self.tally.scores()

    def measures(self) -> dict[str, float]:
        whole, *layers = self.scores()
        values = whole.f1, whole.control, whole.firing, whole.alive, *(layer.f1 for layer in layers)
        return dict(zip(self.MEASURES, values, strict=True))

    def arrays(self) -> State:
        return super().arrays() | {"targets": self.learner.targets, "skill": self.tally.skill()}

    def notebooks(self) -> dict[str, Any]:
        return {"notes.tally": self.tally}

    def ranges(self) -> Ranges:
        self.tally.check()
        return {"notes.tally.steps": (0, self.step)}
