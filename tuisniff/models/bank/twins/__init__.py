"""Compiled twins of the bank's built-in rules, `classic` and `lasting`.

A bank is a group of neurons that compete for each input. Each rule is a file of numpy, which takes some
microseconds a step even for a small bank. Its twin does the same more quickly, in a loop that numba compiles.

A copy of `classic` gives its twin's very bits, if the bank has two neurons or more. A copy of `lasting` adds
its sums in another order, and differs by rounding.
"""

from typing import Any

from tuisniff.models.bank.twins.base import Twin
from tuisniff.models.bank.twins.classic import ClassicTwin
from tuisniff.models.bank.twins.lasting import LastingTwin, WideLastingTwin

# The twin of each rule, keyed by the class that the rule's file defines.
TWINS: dict[Any, type[Twin]] = {twin.RULE: twin for twin in (ClassicTwin, LastingTwin)}
# The numbers of inputs at which it pays to rule neurons out by bounds on their distance. With fewer, the
# bounds cost more than they save; with more, they are too loose.
WIDE = range(256, 2**20)


def twin_for(rule: Any, inputs: int) -> type[Twin]:
    """The quickest twin of a built-in rule, for a bank with this many inputs."""
    if rule is LastingTwin.RULE and inputs in WIDE:
        return WideLastingTwin
    return TWINS[rule]
