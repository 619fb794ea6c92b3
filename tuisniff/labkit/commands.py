"""Commands: the small values that describe each change to a lab (one experiment).

A command names a verb, which is a method marked `@verb` on the lab or on its source of inputs. Keys, the
command line and replays all send the same commands. A mission is a guided exercise, and a fact is a function
by which a mission reads a number from a lab.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from inspect import getmembers, signature
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import State

Verb = TypeVar("Verb", bound=Callable[..., Any])
# The annotations that an argument is checked against, and what an error calls each.
KINDS: dict[Any, str] = {
    int: "a whole number",
    int | None: "a whole number",
    str: "text",
    np.ndarray: "a picture",
}


@dataclass(frozen=True, eq=False)
class Command:
    """A call of one of a lab's verbs. Saves hold the names of verbs and arguments, so those never change."""

    verb: str
    arguments: State = field(default_factory=dict)
    side: int | None = None  # which of two compared learners it is for; None is both
    # Set by old saves: keep the learner, even if the command changes a parameter that it was first made from.
    in_place: bool = False


def verb(method: Verb) -> Verb:
    """Mark a method as one that commands may call.

    Such a method takes one learning step or none, and returns a few words on what it did. If it raises
    `UserError`, it has changed nothing.
    """
    method.is_verb = True  # type: ignore[attr-defined]
    return method


@cache
def verbs_of(kind: type) -> dict[str, Callable[..., Any]]:
    """Return a class's methods that are marked `@verb`, by name."""
    return dict(getmembers(kind, lambda member: hasattr(member, "is_verb")))


def call(method: Callable[..., Any], name: str, arguments: State) -> Any:
    """Check `arguments` against the signature of a verb or a fact, then call it and return its result.

    They may have come from a mission or a save, so a mismatch raises `UserError`, which mentions `name`.
    """
    declared = signature(method)
    try:
        declared.bind(**arguments)
    except TypeError:
        raise UserError(f"{name} takes {' and '.join(declared.parameters) or 'no arguments'}") from None
    for argument in declared.parameters.values():
        kind = argument.annotation
        value = arguments.get(argument.name, argument.default)
        if kind in KINDS and not isinstance(value, kind):
            raise UserError(f"the {argument.name} of {name} must be {KINDS[kind]}")
    return method(**arguments)


def picked(current: int, by: int, number: int | None, *, among: int, noun: str) -> int:
    """Return the index of the item that the user picks, out of `among` items that are each called a `noun`.

    It is item `number`, counted from 1, if that is given. Otherwise it is `by` places after `current`,
    wrapping round at the end.
    """
    if number is None:
        return (current + by) % among
    if not 1 <= number <= among:
        raise UserError(f"choose a {noun} from 1 to {among:,}")
    return number - 1


@dataclass(frozen=True)
class Extra:
    """One of a lab's own actions, offered in the menu of the `x` key and in the command palette.

    `asks` is what the user must give first. Text and a drawing reach the verb as `text` and `picture`;
    `read` turns the lab and a file into arguments. One that asks for a drawing has its key while drawing.
    A prompt is text that goes to the view's `Look`, so no command is given, and the history is untouched.
    """

    label: str
    command: Command
    asks: Literal["text", "file", "drawing", "prompt"] | None = None
    key: str = ""
    hint: str = ""  # a word or two that offer the key on the screen
    read: Callable[[Any, Path], State] | None = None
    needs: str = ""  # the user's own data that it cannot do without: on built-in data, it asks for that first
