"""The pictures and measures of a lab's rule or model, as distinct from those that the lab itself has.

Any class that a lab runs may have the methods `pictures` and `measures`. A runner holds the class's instance.
A `Mistake` is an error in a user's file.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tuisniff.labkit.measure import Measure
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.pictures import Figure
from tuisniff.models.custom.reports import Arguments, measures_of, offers, pictures_of
from tuisniff.models.custom.runner import Runner

# The manual's definitions of the measures that bundled models bring.
BUNDLED_DEFINITIONS = {
    "recalled": "The bundled Hopfield network's: the share of clean patterns that come through a recall with "
    "every pixel right. Untrained, it hands back its input, and so scores 1.",
    "likeness": "The bundled Földiák network's: the cosine between an input and the sum of the filters that "
    "fire for it.",
}


class OwnMeasures:
    """The measures of the classes that a lab runs. A first call of them finds their `names`.

    If that call fails there are none, and `mistake` says why. The lab still runs, since a save may be from a
    release that never called them.
    """

    def __init__(self, runners: list[Runner], arguments: Arguments, taken: Sequence[str]) -> None:
        """`taken` are the names of the lab's measures. One of the same name gets an underscore after it."""
        self._taken = taken
        self.names: tuple[str, ...] = ()
        self.mistake: Mistake | None = None
        try:
            self.names = tuple(self._ask(runners, arguments))
        except Mistake as mistake:
            self.mistake = mistake.with_traceback(None)

    def _ask(self, runners: list[Runner], arguments: Arguments) -> dict[str, float]:
        measured: dict[str, float] = {}
        for runner in runners:
            for name, value in measures_of(runner, arguments).items():
                is_taken = name in self._taken or name in measured
                measured[f"{name}_" if is_taken else name] = value
        return measured

    def take(self, runners: list[Runner], arguments: Arguments) -> dict[str, float]:
        """Return the present value of each, by name."""
        if self.mistake:
            return {}
        measured = self._ask(runners, arguments)
        if measured.keys() != set(self.names):
            at_fault = next(runner for runner in runners if offers(runner, "measures"))
            raise at_fault.mistake("measures must return the same names every time", "def measures(")
        return measured

    def declared(self) -> list[Measure]:
        """Return a declaration of each. Nothing is known of its range."""
        return [
            replace(Measure.undeclared(name), low=None, definition=BUNDLED_DEFINITIONS.get(name, ""))
            for name in self.names
        ]


def own_pictures(runners: list[Runner], x: Callable[[], np.ndarray]) -> dict[str, Figure]:
    """Return the pictures of all the classes, for the input that `x` gives."""
    figures: dict[str, Figure] = {}
    for runner in runners:
        figures |= pictures_of(runner, lambda: [x()])
    return figures
