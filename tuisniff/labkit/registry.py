"""The registry's entry for one lab. Its parts are named, not imported, so that listing labs costs nothing.

A lab is one experiment, and its view draws it. A measure is one of its named scores, and a fact is another
number that a mission (a guided exercise) can read from it. Why? is the screen that explains one learning
step, in pages called stages. Its code stage steps through the lines of the learning rule that ran.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from tuisniff.core.errors import UserError

if TYPE_CHECKING:
    from tuisniff.labkit.lab import Lab
    from tuisniff.labkit.view import View
    from tuisniff.labkit.why import AnyStage, Stage, Step
    from tuisniff.models.custom.tracing import Recording


@dataclass(frozen=True)
class LabEntry:
    """A lab's name, its key, and where its parts are. Each part is given as `"module:Name"`."""

    name: str
    key: str  # the key that opens the lab
    lab: str
    view: str
    facts: str = ""  # functions that take the lab and any arguments, change nothing, and return a number
    claims: str = ""  # the published results that `tuisniff reproduce` checks
    why: str = ""  # a function that turns a `Step` (the lab before and after one step) into `Stage`s
    forms: str = ""  # a function from a `Step` and a call of the rule to how that call's arrays are drawn
    variant: "LabEntry | None" = None  # the entry that takes its place, under its name, for one kind of data
    data_key: str = ""  # in a variant, what marks that data: a name that only it has
    topic: str = ""  # in a variant, what its tour, its example and its part of the manual are called

    def for_data(self, data: dict[str, Any]) -> "LabEntry":
        """Return the entry that runs some data: this one, or its variant."""
        return self.variant if self.variant and self.variant.data_key in data else self

    @property
    def title(self) -> str:
        """The name of its tour, and of its example."""
        return self.topic or self.name

    @property
    def lab_class(self) -> "type[Lab]":
        return resolve_name(self.lab)

    @property
    def view_class(self) -> "type[View]":
        return resolve_name(self.view)

    @property
    def own_facts(self) -> dict[str, Callable[..., Any]]:
        """The lab's facts by name: what missions can ask, beyond its measures and numeric parameters."""
        return {fact.__name__: fact for fact in resolve_name(self.facts)} if self.facts else {}

    def stages(self, step: "Step") -> "Iterable[Stage]":
        """Return the lab's own stages of Why? for a step, or else the usual ones."""
        return resolve_name(self.why or "tuisniff.labkit.usual_stages:stages")(step)

    def all_stages(self, step: "Step") -> "list[AnyStage]":
        """Return the stage of the rule's code, if any of it ran, the lab's own, and any other file's."""
        from tuisniff.labkit.stepper.stage import CodeStage

        forms = resolve_name(self.forms or "tuisniff.labkit.usual_stages:forms")

        def code_stages(recordings: "dict[str, Recording]") -> list[CodeStage]:
            stages = [CodeStage(lines, partial(forms, step), title) for title, lines in recordings.items()]
            return [stage for stage in stages if stage.lines]

        first = {"Code": step.recording} if step.recording else {}
        others = {slot.capitalize(): lines for slot, lines in step.other_recordings.items()}
        return [*code_stages(first), *self.stages(step), *code_stages(others)]

    def read_fact(self, lab: "Lab", fact: str, arguments: dict[str, Any]) -> float:
        """Return the present value of one of the lab's facts, measures or numeric parameters."""
        from tuisniff.labkit.commands import call  # it imports numpy

        if fact in self.own_facts:
            return float(call(partial(self.own_facts[fact], lab), fact, arguments))
        if fact in lab.measure_names:
            return lab.all_measures()[fact]
        if fact in lab.settings and not isinstance(lab.settings[fact], str):
            return float(lab.settings[fact])
        known = ", ".join([*lab.measure_names, *self.own_facts])
        raise UserError(f"there is no fact {fact!r}; choose a parameter, or from {known}")
