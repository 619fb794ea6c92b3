"""The files that rules and models are written in, and the one place where their text is run."""

import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Literal

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import bundled, home
from tuisniff.models.custom import receipts
from tuisniff.models.custom.interface import Declaring, Model, Rule
from tuisniff.models.custom.mistakes import PATIENCE, Code, Guard

MAX_BYTES = 2**20
BUILT_IN = ("classic", "lasting")
STAND_IN = """
import numpy as np
from tuisniff import Model, Rule
from tuisniff.models.custom.mistakes import Code

class StandIn({}):
    def reset(self, *arguments): self.expectations = np.zeros(arguments[:-1])
    def shout(self, x): return self.expectations[:, 0]
    def pictures(self, x): return {{}}
    def learn(self, *arguments): raise Code({!r}, "").mistake(0, "it has not run yet; mend it and save it")
"""
Kind = Literal["rule", "model"]

_muted = ContextVar("muted", default=False)


class Untrusted(UserError):
    def __init__(self, script: "Script") -> None:
        super().__init__(script)
        self.script = script

    def __str__(self) -> str:
        return f"it holds Python code, {self.script.code.filename}, that you have not run before; see --trust"


@dataclass(eq=False)
class Script:
    """The text of one rule or model. It is run only if it is `trusted`, bundled, or has been run before."""

    ECHO: ClassVar[bool] = True  # whether what it prints also goes to standard error

    name: str
    text: str
    path: Path | None = None  # a file that this user gave as a rule; whatever is saved there is run
    trusted: bool = False
    doubt: str | None = None  # why it may not be repeatable, once that has been looked into
    outdated: bool = False  # whether its file had changed by the time that its save was opened
    printed: deque[str] = field(default_factory=lambda: deque(maxlen=100))

    @classmethod
    def read(cls, path: Path, trusted: bool = False) -> "Script":
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UserError(
                f"{path} is not a Python file of at most 1 MB; `tuisniff new rule {path}` makes one"
            )
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if path.parent == bundled("rules"):
            return cls(path.stem, text, None, True)
        return cls(name_for(path), text, path.absolute(), trusted)

    @classmethod
    def saved(cls, name: str, text: str, path_hash: str) -> "Script":
        """One from a save. It follows a file only if this user once gave that very text in that file."""
        if not re.fullmatch(r"[\w-]{1,60}", name) or name in BUILT_IN:
            raise UserError(f"{name!r} cannot be the name of a rule")
        if len(text) > MAX_BYTES:
            raise UserError(f"the rule {name} is over 1 MB")
        with suppress(UserError, OSError):
            if path := receipts.find_file(text, path_hash):
                return cls(name, text, path, outdated=cls.read(path).text != text)
        return cls(name, text)

    def stand_in(self) -> "Script":
        """One that opens in its place while it has a mistake, and takes no step."""
        return Script(self.name, STAND_IN.format(self.kind.title(), self.code.filename), self.path, True, "")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.text, self.path, self.trusted)

    @property
    def code(self) -> Code:
        return Code(printable(self.path.name if self.path else f"{self.name}.py"), self.text)

    @property
    def kind(self) -> Kind:
        """Read off the text, since listing a file must not run it."""
        return (
            "model"
            if re.search(
                r"^class \w+\s*\(\s*(\w+\.)?Model\b|^from tuisniff .*Model as ", self.text, re.MULTILINE
            )
            else "rule"
        )

    @property
    def summary(self) -> str:
        return printable(self.text.lstrip('"# \n').partition("\n")[0].rstrip('"'))[:200]

    def may_run(self) -> bool:
        if self.trusted or receipts.has_run(self.text):
            return True
        return any(self.text == Script.read(path).text for path in textbook().values())

    def load(self) -> Any:
        """The class that it defines, or the last if there are several."""
        return self._class

    @cached_property
    def _class(self) -> Declaring:
        if not self.may_run():
            raise Untrusted(self)
        self.trusted = True
        receipts.note_run(self.text, self.path)
        module = sys.modules[f"rules.{self.name}"] = ModuleType(f"rules.{self.name}")
        names = vars(module)
        names.update(__file__=str(self.path or self.code.filename), print=self._print)
        names.update(input=_no_keyboard, breakpoint=_no_keyboard)
        with Guard(self.code, 4 * PATIENCE):  # its imports may be slow
            exec(compile(self.text, self.code.filename, "exec", dont_inherit=True), names)
        base = Rule if self.kind == "rule" else Model
        kinds = [
            v for v in names.values() if isinstance(v, Declaring) and issubclass(v, base) and v is not base
        ]
        if not kinds:
            raise self.code.mistake(0, "it has no class that extends Rule or Model")
        kinds[-1].NAME, kinds[-1].script, kinds[-1].namespace = self.name, self, names
        return kinds[-1]

    def _print(self, *values: object, sep: str = " ", **ignored: object) -> None:
        if not _muted.get():
            print(*values, sep=sep, end="", file=(text := StringIO()))
            self.printed.extend(printable(line[:300]) for line in text.getvalue().split("\n"))
            if self.ECHO:
                print(text.getvalue(), file=sys.stderr)


@contextmanager
def muted() -> Iterator[None]:
    """For trials and measurements, whose printing would bury that of the real steps."""
    token = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(token)


def _no_keyboard(*arguments: object) -> None:
    raise UserError("the keyboard belongs to the lab; use print")


def textbook() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("rules").glob("*.py"))}


def name_for(path: Path) -> str:
    """What `rule=` calls a user's file. It never takes the name of one of ours."""
    name = re.sub(r"[^\w-]", "_", path.stem.lower())[:40]
    return f"my_{name}" if name in BUILT_IN or name in textbook() else name


def on_disk() -> dict[str, Script]:
    """The textbook's files, and then those in the user's own folder. None is run."""
    scripts = []
    for path in [*textbook().values(), *sorted((home() / "rules").glob("[!._]*.py"))]:
        with suppress(UserError, OSError):
            scripts.append(Script.read(path))
    return {script.name: script for script in scripts}


class Scripts(dict[str, Script]):
    """Those that a session has used, by name. It keeps to their text, whatever becomes of their files."""

    def names(self, kind: Kind) -> list[str]:
        return [name for name, script in (on_disk() | self).items() if script.kind == kind]

    def check_kind(self, name: str, kind: Kind) -> None:
        if name in self and self[name].kind != kind:
            raise UserError(f"{name} is a {self[name].kind}, not a {kind}; give it in place of the lab")

    def load(self, name: str) -> Any:
        script = self.get(name) or on_disk()[name]
        loaded, self[name] = script.load(), script
        return loaded

    def admit(self, choice: str) -> str:
        """The user has chosen this name or file, so it may be run. Return its name."""
        if choice.lower().endswith(".py"):
            script = Script.read(Path(choice).expanduser(), trusted=True)
            known = self.get(script.name, script)
            if (known.path, known.text) != (script.path, script.text):  # the history was made with that one
                script.name = next(f"{script.name}-{n}" for n in count(2) if f"{script.name}-{n}" not in self)
            self[script.name] = script
            return script.name
        if (name := choice.strip().lower()) not in self and (found := on_disk().get(name)):
            found.trusted, self[name] = True, found
        return name
