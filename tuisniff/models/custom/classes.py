"""Makes a `Script` of a class that a program hands over, so that it runs and is saved as a file's would be.

The class is written out as one text, with all that it uses, and it is that text which runs. So a save holds
exactly the code that made it, whatever the program redefines later. A class that cannot be written out runs
as it is, but cannot be saved.
"""

from dataclasses import dataclass, field
from pathlib import Path
from types import new_class
from typing import Any

from tuisniff.core.errors import UserError
from tuisniff.models.custom.files import MAX_BYTES, Script, is_rule, name_for
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.custom.sources import Unwritable
from tuisniff.models.custom.writing import write_out


@dataclass(eq=False)
class LiveScript(Script):
    """Stands for a class that has no text."""

    rule: Any = None
    obstacle: str = ""  # why it has none, and what would mend that
    _named: Any = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self.kind = self.rule.KIND

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it as a script that says why another process, such as the scorecard's, cannot run it."""
        base = self.kind.base
        text = f"from tuisniff import {base} as {base}, UserError\nraise UserError({self.obstacle!r})\n"
        return Script, (self.name, text, None, True)

    def load(self) -> Any:
        """Return a subclass that bears the script's name, which leaves the program's own class as it was."""
        if self._named is None:
            self._named = new_class(self.rule.__name__, (self.rule,))
            self._named.__doc__ = self.rule.__doc__
            self._named.NAME = self.name
        return self._named


def script_of(rule: RuleMeta) -> Script:
    """Return a trusted script whose class does what this one does."""
    if rule.script:
        return rule.script
    if not is_rule(rule, rule.KIND):
        raise UserError(f"give a class of your own that extends {rule.__name__}")
    name = name_for(Path(rule.__name__))
    try:
        return _written(name, rule)
    except Unwritable as error:
        obstacle = f"the class {rule.__name__} cannot be written out as a file: {error}"
        text = f"# The class at {id(rule):#x}.\n"  # this tells two of one name apart
        return LiveScript(name, text, trusted=True, doubt="", rule=rule, obstacle=obstacle)


def _written(name: str, rule: RuleMeta) -> Script:
    """Write a class out, run the text, and check that it gives the same class."""
    script = Script(name, write_out(rule), trusted=True)
    if len(script.text) > MAX_BYTES:
        raise Unwritable("with the values that it uses, it is over 1 MB")
    try:
        copy = script.load()
    except Mistake as mistake:
        raise Unwritable(f"on its own, it fails with {mistake.cause}") from None
    if copy.__name__ != rule.__name__:
        raise Unwritable(f"it would be taken for {copy.__name__}")
    return script
