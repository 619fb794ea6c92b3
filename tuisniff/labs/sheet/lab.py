"""An orientation sheet that is shown lines, or the edges of a photograph."""

from functools import lru_cache
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.measure import Measures
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.lines import LineSource
from tuisniff.labs.sheet.measures import (
    MEASURES,
    OrientationMap,
    neighbour_difference,
    probe,
    selectivity,
)
from tuisniff.labs.sheet.probing import leanings
from tuisniff.models.custom import kinds
from tuisniff.models.sheet import OrientationSheet, SheetActivity
from tuisniff.stimuli import lines, strokes


def _ring(label: str, inner: int, outer: int) -> Extra:
    return Extra(label, Command("tune", {"ring_inner": inner, "ring_outer": outer}))


@lru_cache(maxsize=8)
def _naive_measures(seed: int, **settings: Any) -> dict[str, float]:
    """Remembered, because the noise and the other settings of the source make no difference to it."""
    found = probe(OrientationSheet(seed=seed, **settings))
    return Measures(selectivity, neighbour_difference).take(found)


class SheetLab(ScriptedLab[LineSource]):
    SOURCE = LineSource
    PARAMETERS = OrientationSheet.PARAMETERS
    KIND = kinds.SHEET
    MEASURES = MEASURES
    EXTRAS = (
        Extra("Rear a kitten: start again, on vertical lines alone", Command("rear")),
        Extra("Let it recover: show every angle", Command("release")),
        Extra("Switch suppression off, or on again", Command("switch_suppression")),
        _ring("Widen the ring, for broad columns", 11, 20),
        _ring("Narrow the ring, for fine columns", 5, 9),
        _ring(
            "Go back to the usual ring", PARAMETERS["ring_inner"].default, PARAMETERS["ring_outer"].default
        ),
        Extra("Wipe the middle of the map", Command("wipe_middle")),
        Extra("Wipe with a brush", Command("wipe"), "drawing", "W", "wipe"),
    )
    SPEED = 1500

    learner: OrientationSheet

    def build(self) -> None:
        self.learner = OrientationSheet(seed=self.seed, **self.learner_settings)
        self.size = self.learner.size

    def prepare(self) -> None:
        self.sample_every = max(4 * self.size, self.size**2 // 20)  # measuring grows faster than learning
        self.samples_per_doubling = 12
        if not self.learner.is_pointwise:  # a probe then costs as much as a thousand steps
            self.sample_every *= 4
            self.samples_per_doubling = 4

    def learn(self, inputs: np.ndarray) -> None:
        self.learner.teach(inputs)

    def warm_up(self) -> None:
        super().warm_up()
        self.leanings()

    @verb
    def rear(self) -> str:
        self._need_lines()
        self.tune(use_first=1)
        self.brainwash()
        self.source.pick(number=1)
        return "A newborn sheet, which will see nothing but vertical lines"

    @verb
    def release(self) -> str:
        self._need_lines()
        self.tune(use_first=lines.ANY_ANGLE)
        return "Lines may now have any angle"

    @verb
    def switch_suppression(self) -> str:
        """It never fails, because a history must play under a rule that has other parameters."""
        if "suppression" not in self.settings or self.PARAMETERS["suppression"].low > 0:
            return f"{self.rule_script.code.filename} has no parameter called suppression that can be 0"
        was_on = self.settings["suppression"] > 0
        self.tune(suppression=0 if was_on else self.PARAMETERS["suppression"].default)
        return "Suppression is off: nodes no longer compete" if was_on else "Suppression is on again"

    @verb
    def wipe(self, picture: np.ndarray) -> str:
        region = strokes.to_frame(self.source.checked(picture), self.size)
        if not region.any():
            raise UserError("draw over the part of the map to wipe; ‹b› widens the brush")
        return self._wipe(region)

    @verb
    def wipe_middle(self) -> str:
        return self._wipe(
            np.hypot(*np.indices(self.source.clean.shape) - (self.size - 1) / 2) <= self.size / 4
        )

    def _wipe(self, region: np.ndarray) -> str:
        self.learner.wipe(region)
        return f"Wiped {region.sum():,} nodes, which will heal as the sheet goes on learning"

    def _need_lines(self) -> None:
        if self.source.photograph:
            raise UserError("a photograph has its own angles; press ‹p› to go back to lines")

    @cached_for_step
    def map(self) -> OrientationMap:
        return probe(self.learner)

    @cached_for_step
    def leanings(self) -> np.ndarray:
        return leanings(self.learner)

    @cached_for_step
    def activity(self) -> SheetActivity:
        return self.learner.activity(self.source.seen)

    @cached_for_step
    def measures(self) -> dict[str, float]:
        return MEASURES.take(self.map())

    def untrained(self) -> dict[str, float]:
        """The other measures say nothing of a sheet that is nearly silent.

        Naive nodes are alike all over, so a large sheet is judged by one of the usual size.
        """
        settings = self.learner_settings | {"size": min(self.size, self.PARAMETERS["size"].default)}
        return dict(_naive_measures(self.seed, **settings))

    def arrays(self) -> State:
        found = self.map()
        return {
            "preferences": found.preferences,
            "selectivities": found.selectivities,
            "tuning": np.ascontiguousarray(found.tuning),
            "weights": self.learner.incoming_weights().reshape(self.size, self.size, -1),
            "annulus": self.learner.annulus,
        }
