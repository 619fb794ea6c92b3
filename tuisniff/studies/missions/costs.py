"""What a mission has cost so far, and what it would cost if a drawing in progress were shown.

A mission is a puzzle that is played in a session: a lab (a learner and its input) with its history. A cost is
either a count, such as "steps", or a `Quantity`, which names a fact to measure on the lab. The player can
draw an input by hand, and showing it makes the learner take a step on it. `Sides` holds a session's lab.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import freeze
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.sessions.session import Session
from tuisniff.sessions.sides import Sides
from tuisniff.studies.missions.format import Cost, Quantity


class CostMeter:
    """Measures a mission's costs. Every frame asks, so it keeps its answer until something changes."""

    def __init__(self, costs: list[Cost]) -> None:
        self._costs = costs
        self._values: list[float] = []
        self._measured_for: object = None
        self._scratch: Sides | None = None  # a spare lab, to show drawings to

    def read(
        self, session: Session, value_of: Callable[[Cost], float], drawing: np.ndarray | None
    ) -> list[float]:
        """Return each cost as `value_of` gives it. With a drawing, facts are as they would be after it."""
        # `revision` rises whenever the session changes.
        situation = session.now, session.revision, None if drawing is None else drawing.tobytes()
        if situation == self._measured_for:
            return self._values
        preview = None
        if drawing is not None and any(isinstance(cost, Quantity) for cost in self._costs):
            preview = self._lab_shown(drawing, session.sides)
        values = []
        for cost in self._costs:
            if preview is not None and isinstance(cost, Quantity):
                values.append(session.entry.read_fact(preview, cost.fact, cost.of))
            else:
                values.append(value_of(cost))
        self._values = values
        self._measured_for = situation
        return values

    def _lab_shown(self, drawing: np.ndarray, sides: Sides) -> Lab:
        """Return a copy of the lab that has been shown the drawing."""
        self._scratch = self._scratch or Sides(sides.setup)
        self._scratch.restore(freeze(sides.state(), {}))
        with suppress(UserError):  # a lab whose inputs are points refuses an empty drawing
            self._scratch.apply(Command("show", {"picture": drawing}))
        return self._scratch.labs[0]
