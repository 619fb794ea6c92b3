"""Declares a measure once: its function, and all that the charts, the help and the manual say of it.

A measure is a named score of a lab, which is one experiment. Its chart marks the untrained level: what the
learner scores while it is naive, that is, before it has learned anything.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import getdoc
from typing import Any, NamedTuple, Self

import numpy as np

MeasureFunction = Callable[[Any], float]


class Companion(NamedTuple):
    """Another measure that shares a chart, with what the legend calls the first and what it calls this."""

    name: str
    first_label: str
    label: str


class Trivial(NamedTuple):
    """A measure that scores a trivial method, with a word or two for its level on a chart."""

    name: str
    label: str


@dataclass(frozen=True)
class Measure:
    """A named number that says how a lab is doing. The decorator `measure` makes one from a function."""

    name: str  # as it appears on the command line, in exports and in missions (guided exercises)
    function: MeasureFunction
    definition: str = ""  # the exact one, for the manual
    label: str = ""  # the title of its chart, if that is not its name
    short_label: str = ""  # the title of a narrow chart, if the usual one would not fit
    form: str = "{:.0%}"  # the format of a value
    short_form: str = ""  # the format on a narrow chart, if the usual one would not fit
    zero_text: str = ""  # shown in place of 0, if 0 means that there is nothing to measure yet
    low: float | None = 0  # the bottom of its chart. None follows the values
    high: float | None = 1  # the top, likewise. The scale also grows to hold any value that passes an end
    by_luck: bool = False  # whether its untrained level counts naive answers, which the measure does not
    help: str = ""  # what the `?` key shows while its chart is in focus
    colour: int | None = None  # of its curve, if that has a meaning in the lab
    companion: Companion | None = None
    trivial: Trivial | None = None

    @classmethod
    def undeclared(cls, name: str) -> Self:
        """Stand in for a measure that is known only by its name in a lab's own `measures()`."""
        return cls(name, lambda lab: lab.all_measures()[name], form="{:.3g}", high=None)

    @property
    def title(self) -> str:
        """The title of its chart, which is also the name of that pane."""
        return self.label or self.name.replace("_", " ").capitalize()

    def format(self, value: float) -> str:
        if self.zero_text and value == 0:
            return self.zero_text
        return self.form.format(value)

    def shortened(self) -> Self:
        """Return the same measure, with the label and the format for a narrow chart."""
        return replace(self, label=self.short_label or self.label, form=self.short_form or self.form)


def measure(**appearance: Any) -> Callable[[MeasureFunction], Measure]:
    """Declare a function as a measure. Its name is the measure's, and its docstring is the definition.

    The arguments are the fields of `Measure` from `label` on.
    """

    def declare(function: MeasureFunction) -> Measure:
        definition = " ".join((getdoc(function) or "").split())
        return Measure(function.__name__, function, definition, **appearance)

    return declare


class Measures(tuple[str, ...]):
    """The names of some measures, in order. It is a tuple of them, which also holds their declarations."""

    declared: dict[str, Measure]  # by name
    introduction: str  # Markdown on how they are taken, which the manual puts above their definitions
    details: str  # Markdown that it puts below them

    def __new__(cls, *measures: Measure, introduction: str = "", details: str = "") -> Self:
        names = super().__new__(cls, (each.name for each in measures))
        names.declared = {each.name: each for each in measures}
        names.introduction = introduction
        names.details = details
        return names

    def take(self, subject: object) -> dict[str, float]:
        """Call each measure's function on `subject`, and return the values by name."""
        return {name: each.function(subject) for name, each in self.declared.items()}


def f1_of_masks(guess: np.ndarray, truth: np.ndarray) -> float:
    """Return twice the right guesses, divided by all the guesses plus all that there was to guess."""
    both = int(np.count_nonzero(guess) + np.count_nonzero(truth))
    return 2 * int(np.count_nonzero(guess & truth)) / max(both, 1)
