"""Compiled twins of the built-in rules, whose files take some microseconds a step even for a small bank."""

from typing import Any

from tuisniff.models.bank.twins.base import Twin
from tuisniff.models.bank.twins.classic import ClassicTwin
from tuisniff.models.bank.twins.lasting import LastingTwin, WideLastingTwin

# By the class in the rule's file.
TWINS: dict[Any, type[Twin]] = {twin.RULE: twin for twin in (ClassicTwin, LastingTwin)}
# The numbers of inputs at which it pays to rule neurons out by bounds on their distance. With fewer, the
# bounds cost more than they save; with more, they are too loose.
WIDE = range(256, 2**20)


def twin_for(rule: Any, inputs: int) -> type[Twin]:
    """The quickest twin of a built-in rule, for a bank with this many inputs."""
    if rule is LastingTwin.RULE and inputs in WIDE:
        return WideLastingTwin
    return TWINS[rule]
