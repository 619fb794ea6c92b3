"""Finds the suite of tasks for a kind of rule or a lab, and scores one rule on one task.

A lab is one kind of learner with its input; the bank, the stack, the sheet and pooling are labs. A rule is
the code by which a learner learns, and its `Kind` says which lab it is for. A suite holds the tasks on which
the scorecard compares the rules of one kind.
"""

from pkgutil import resolve_name
from typing import Any

from tuisniff.core.errors import UserError
from tuisniff.labkit.registry import LabEntry
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.models.custom import kinds
from tuisniff.models.custom.files import Scripts
from tuisniff.models.custom.kinds import BUILT_IN, Kind
from tuisniff.studies.scorecard.suite import Suite

# They are named, not imported, so that one lab's card does not wait for the others' learners.
SUITES = {
    kinds.BANK: "tuisniff.studies.scorecard.bank:SUITE",
    kinds.SHEET: "tuisniff.studies.scorecard.sheet:SUITE",
    kinds.POOLING: "tuisniff.studies.scorecard.pooling:SUITE",
    kinds.MEMORY: "tuisniff.studies.scorecard.memory:SUITE",
}


def no_tasks(subject: str) -> UserError:
    """Return the error which says that `subject` has no scorecard."""
    return UserError(f"{subject} has no scorecard; the bank, the sheet and pooling have one")


def suite_for(kind: Kind) -> Suite:
    """Import and return the suite for a kind of rule, or raise a UserError if it has none."""
    if kind not in SUITES:
        raise no_tasks(f"a {kind.noun}")
    return resolve_name(SUITES[kind])


def suite_for_lab(entry: LabEntry, slot: str = "rule") -> Suite:
    """Return the suite for a lab's kind of rule, or of memory. The stack's rules and tasks are the bank's."""
    lab = entry.lab_class
    kind = lab.slots().get(slot) if issubclass(lab, ScriptedLab) else None
    if kind not in SUITES:
        raise no_tasks(f"the {entry.name} lab")
    return suite_for(kind)


def score(rule: Any, task: str, seed: int = 0, **settings: Any) -> float:
    """Train a new learner under `rule` at a task of its lab, and return its score from 0 to 1.

    `rule` is a name, a file or a class. The seed decides both the learner's start and its input.
    """
    return suite_for(_kind_of(rule)).score(rule, task, seed, settings)


def _kind_of(rule: Any) -> Kind:
    """Return the kind of a rule's class, name or file.

    An unknown rule gets the bank's kind, so that the bank's learner reports the error.
    """
    if isinstance(rule, type):
        return getattr(rule, "KIND", kinds.BANK)
    scripts = Scripts()
    name = scripts.admit(str(rule))  # adds its script, if it is a file
    if name in scripts:
        return scripts[name].kind
    return BUILT_IN.get(name, kinds.BANK)
