"""Defines what a lab's scorecard is made of: its tasks, its controls, and the suite that holds them.

A lab is one kind of learner with its input, and a rule is the code by which that learner learns. The
scorecard is a table that gives each rule a mark, a score from 0 to 1, at each task. A `Kind` says which lab a
rule is for.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Settings
from tuisniff.core.state import State
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.kinds import Kind

Build = Callable[..., Any]  # makes an untrained learner, given its `seed` and any sizes that the task sets
Scene = Callable[
    [int], tuple[State, Settings]
]  # given a seed, the data and settings that give a lab a task's input


class Task(NamedTuple):
    """A column of the scorecard."""

    asks: str  # what the learner must do, in a sentence
    run: Callable[[Build, int], float]  # teaches a new learner under a seed, and marks it
    scene: Scene | None = None  # if its lab can show it


class Control(NamedTuple):
    """A row that shows what can be scored without a good rule."""

    kind: Kind
    name: str
    about: str
    build: Build


@dataclass(frozen=True, eq=False)
class Suite:
    """The tasks for one kind of rule."""

    kind: Kind
    learner: Build  # it also takes the rule, under its kind's parameter, and the settings
    tunable: tuple[Parameter, ...]  # the learner's own parameters that the tasks let the user set
    method: str  # a few words for the foot of the card
    champion: str  # the built-in rule with the best mean
    tasks: Mapping[str, Task]
    controls: tuple[Control, ...]

    def task(self, name: str) -> Task:
        """Return the task with this name, or raise a UserError that lists them."""
        if name not in self.tasks:
            raise UserError(f"there is no task {name!r}; choose from {', '.join(self.tasks)}")
        return self.tasks[name]

    def score(self, rule: Any, task: str, seed: int, settings: Settings) -> float:
        """Run one task, and return its mark from 0 to 1. `rule` is a control, or any rule of the learner."""
        chosen = {self.kind.parameter: rule}
        build = rule.build if isinstance(rule, Control) else partial(self.learner, **chosen, **settings)
        with muted():  # drops what the rule prints
            mark = float(self.task(task).run(build, seed))
        return min(max(mark, 0.0), 1.0)  # a difference of two measures can be negative
