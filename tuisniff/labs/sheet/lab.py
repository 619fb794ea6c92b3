"""The sheet lab: an orientation sheet that is shown lines, or the edges of a photograph.

The sheet is a square grid with a *node* at each pixel. A node learns to predict its own pixel from a ring of
pixels round it (its *annulus*), and so comes to prefer lines at one angle. A node that is right slows the
learning of those in a second ring round it, which is *suppression*. To *probe* the sheet is to show it test
lines with learning off. The setting `use_first` is how many angles the lines may have, starting with
vertical.

A `@verb` is a command that the user can give, and returns a few words on what it did. `tune` changes
settings, and `brainwash` makes the sheet forget everything.
"""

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
from tuisniff.labs.sheet.probing import weight_axes
from tuisniff.models.custom import kinds
from tuisniff.models.primitives.rings import RingSynapses, around
from tuisniff.models.sheet import OrientationSheet, SheetActivity
from tuisniff.stimuli import lines, strokes


def _ring_extra(label: str, inner: int, outer: int) -> Extra:
    """Return a menu entry that sets the radii of the ring within which a node suppresses others."""
    return Extra(label, Command("tune", {"ring_inner": inner, "ring_outer": outer}))


@lru_cache(maxsize=8)
def _untrained_measures(seed: int, **settings: Any) -> dict[str, float]:
    """Return the selectivity and the neighbour difference of a new sheet with these settings.

    It is cached, since noise and the source's other settings make no difference.
    """
    found = probe(OrientationSheet(seed=seed, **settings))
    return Measures(selectivity, neighbour_difference).take(found)


class SheetLab(ScriptedLab[LineSource]):
    """Shows lines to a sheet of nodes, and probes the map of preferred angles that they grow."""

    SOURCE = LineSource
    PARAMETERS = OrientationSheet.PARAMETERS
    KIND = kinds.SHEET
    MEASURES = MEASURES
    EXTRAS = (
        Extra("Rear a kitten: start again, on vertical lines alone", Command("rear")),
        Extra("Let it recover: show every angle", Command("release")),
        Extra("Switch suppression off, or on again", Command("switch_suppression")),
        _ring_extra("Widen the ring, for broad columns", 11, 20),
        _ring_extra("Narrow the ring, for fine columns", 5, 9),
        _ring_extra(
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
        """Choose how often the measures are sampled for the charts. It runs whenever the settings change."""
        self.sample_every = max(4 * self.size, self.size**2 // 20)  # measuring grows faster than learning
        self.samples_per_doubling = 12
        if not self.learner.is_pointwise:  # nodes affect one another, so a probe costs 1,000 steps
            self.sample_every *= 4
            self.samples_per_doubling = 4

    def learn(self, inputs: np.ndarray) -> None:
        self.learner.teach(inputs)

    def warm_up(self) -> None:
        """Run the kernels that the first step and frame need."""
        super().warm_up()
        self.weight_axes()

    def warm_up_from_the_end(self) -> None:
        """Run the kernels of a step, since the sheet is probed before it takes one."""
        dark = np.zeros((8, 8))
        synapses = RingSynapses(len(dark), 1, 2)
        synapses.learn(dark, dark)
        around(dark, 1, 2)
        synapses.drive(dark)

    @verb
    def rear(self) -> str:
        """Start again on vertical lines alone, like a kitten that is reared among stripes."""
        self._require_lines()
        self.tune(use_first=1)
        self.brainwash()
        self.source.pick(number=1)  # put the vertical line in view
        return "A newborn sheet, which will see nothing but vertical lines"

    @verb
    def release(self) -> str:
        """Show lines at every angle again."""
        self._require_lines()
        self.tune(use_first=lines.ANY_ANGLE)
        return "Lines may now have any angle"

    @verb
    def switch_suppression(self) -> str:
        """Switch suppression off or on, or say that the rule in use has none.

        It never raises an error, since the commands of a session must replay under a rule without it.
        """
        if "suppression" not in self.settings or self.PARAMETERS["suppression"].low > 0:
            return f"{self.rule_script.code.filename} has no parameter called suppression that can be 0"
        if self.settings["suppression"] > 0:
            self.tune(suppression=0)
            return "Suppression is off: nodes no longer compete"
        self.tune(suppression=self.PARAMETERS["suppression"].default)
        return "Suppression is on again"

    @verb
    def wipe(self, picture: np.ndarray) -> str:
        """Make the nodes under a drawing forget what they have learned."""
        region = strokes.to_frame(self.source.checked(picture), self.size)
        if not region.any():
            raise UserError("draw over the part of the map to wipe; ‹b› widens the brush")
        return self._wipe(region)

    @verb
    def wipe_middle(self) -> str:
        """Wipe a disc half as wide as the sheet."""
        centre = (self.size - 1) / 2
        rows, columns = np.indices(self.source.clean.shape)
        return self._wipe(np.hypot(rows - centre, columns - centre) <= self.size / 4)

    def _wipe(self, region: np.ndarray) -> str:
        """Give new random weights to the nodes in a (size, size) mask, and return a message that says so."""
        self.learner.wipe(region)
        return f"Wiped {region.sum():,} nodes, which will heal as the sheet goes on learning"

    def _require_lines(self) -> None:
        """Raise an error if the sheet is being shown a photograph."""
        if self.source.photograph:
            raise UserError("a photograph has its own angles; press ‹p› to go back to lines")

    @cached_for_step
    def map(self) -> OrientationMap:
        """Return the orientation map, as probing with lines finds it."""
        return probe(self.learner)

    @cached_for_step
    def weight_axes(self) -> np.ndarray:
        """Return the axis of each node's heaviest weights, as a complex number at twice its angle."""
        return weight_axes(self.learner)

    @cached_for_step
    def activity(self) -> SheetActivity:
        """Return each node's output, success and suppression for the last input, as the sheet now is."""
        return self.learner.activity(self.source.seen)

    @cached_for_step
    def measures(self) -> dict[str, float]:
        return MEASURES.take(self.map())

    def untrained(self) -> dict[str, float]:
        """Return two measures of a new sheet. The others say nothing of one that is nearly silent.

        Untrained nodes are alike all over, so a large sheet is judged by one of the usual size.
        """
        settings = self.learner_settings | {"size": min(self.size, self.PARAMETERS["size"].default)}
        return dict(_untrained_measures(self.seed, **settings))

    def arrays(self) -> State:
        """Return what an export to `.npz` holds: the orientation map, the weights and the annulus."""
        found = self.map()
        return {
            "preferences": found.preferences,
            "selectivities": found.selectivities,
            "tuning": np.ascontiguousarray(found.tuning),
            "weights": self.learner.incoming_weights().reshape(self.size, self.size, -1),
            "annulus": self.learner.annulus,
        }
