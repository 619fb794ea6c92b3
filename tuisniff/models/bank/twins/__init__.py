"""Compiled twins of the built-in rules, which take a few microseconds a step even in numpy.

They lie in one folder because a kernel's cache is stamped by the files beside it.
"""

from typing import Any

from tuisniff.models.bank.twins.base import Twin
from tuisniff.models.bank.twins.classic import ClassicTwin
from tuisniff.models.bank.twins.lasting import LastingTwin
from tuisniff.models.bank.twins.wide import WideLastingTwin

TWINS: dict[Any, type[Twin]] = {twin.RULE: twin for twin in (ClassicTwin, LastingTwin)}
WIDE = range(256, 2**20)  # inputs: with fewer, bounds cost more than they save; with more, they say nothing


def twin_for(rule: Any, inputs: int) -> type[Twin]:
    """The quickest twin of a built-in rule, for a bank with this many inputs."""
    if rule is LastingTwin.RULE and inputs in WIDE:
        return WideLastingTwin
    return TWINS[rule]
