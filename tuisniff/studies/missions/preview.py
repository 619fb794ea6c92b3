"""How a mission's costs and conditions stand, and how they would if a drawing in progress were used.

A mission is a puzzle that is played in a session: a lab (a learner and its input) with its history. A cost is
either a count, such as "steps", or a `Quantity`, which names a fact to measure on the lab. A condition is a
`Quantity` too. The player can draw by hand, and then use the drawing by a command, such as `show`, which
makes the learner take a step on it. `Sides` holds a session's lab.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import freeze
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.sessions.session import Session
from tuisniff.sessions.sides import Sides
from tuisniff.studies.missions.format import Cost, Quantity


class Preview:
    """Measures a mission's quantities. Every frame asks, so it keeps its answers until something changes."""

    def __init__(self) -> None:
        self._values: dict[int, float] = {}  # by the `id` of each quantity
        self._measured_for: object = None
        self._scratch: Sides | None = None  # a spare lab, to use drawings on
        self._drawn_on: Lab | None = None  # its lab, once the present drawing has been used on it

    def read(
        self,
        session: Session,
        quantities: Sequence[Cost],
        value_of: Callable[[Cost], float],
        drawing: np.ndarray | None,
    ) -> list[float]:
        """Return each quantity as `value_of` gives it. With a drawing, facts are as they are after it."""
        # `revision` rises whenever the session changes.
        situation = session.now, session.revision, None if drawing is None else drawing.tobytes()
        if situation != self._measured_for:
            self._values = {}
            self._drawn_on = None
            self._measured_for = situation
        for quantity in quantities:
            if id(quantity) in self._values:
                continue
            if drawing is not None and isinstance(quantity, Quantity):
                self._drawn_on = self._drawn_on or self._lab_after(drawing, session)
                value = session.entry.read_fact(self._drawn_on, quantity.fact, quantity.of)
            else:
                value = value_of(quantity)
            self._values[id(quantity)] = value
        return [self._values[id(quantity)] for quantity in quantities]

    def _lab_after(self, drawing: np.ndarray, session: Session) -> Lab:
        """Return a copy of the lab on which the drawing has been used."""
        self._scratch = self._scratch or Sides(session.sides.setup)
        self._scratch.restore(freeze(session.sides.state(), {}))
        with suppress(UserError):  # a lab whose inputs are points refuses an empty drawing
            self._scratch.apply(_use_of(drawing, session))
        return self._scratch.labs[0]


def _use_of(drawing: np.ndarray, session: Session) -> Command:
    """Return the command by which the mission lets a drawing be used."""
    lab = session.lab
    verbs = ["show", "wipe", "keep"] if lab.drawings_in(drawing) is None else ["paint"]
    verb = next((verb for verb in verbs if verb in lab.verbs() and session.allows(verb)), "show")
    return Command(verb, {"picture": drawing, "name": "drawing"} if verb == "keep" else {"picture": drawing})
