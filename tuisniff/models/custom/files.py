"""The files that rules and models are written in, and the one place where their text is run.

A rule is a class that says how one of tuisniff's learners learns, and a model is a whole learner. A file's
`Kind` says which lab (experiment) it is for. Of the files that are bundled with tuisniff, the built-in ones
are the labs' own rules, and the rest are called the textbook. `receipts` records each text that the user has
run, so that code in someone else's save is not run without their consent. A mistake is an error in a file.

Consent is to one text. Only a file that the user gave as a rule is followed, so that saving it runs it. Their
own save opens with the text that it holds, and says if the file has changed since.
"""

import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from io import StringIO
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from tuisniff.core.errors import UserError, printable
from tuisniff.core.files import atomic_write, bundled, home
from tuisniff.models.custom import receipts
from tuisniff.models.custom.kinds import BUILT_IN, MEMORY, Kind, kind_of
from tuisniff.models.custom.mistakes import PATIENCE, Code, Guard
from tuisniff.models.custom.parameters import RuleMeta

MAX_BYTES = 2**20
# Added to a lab's default rule, this makes one that shows the lab but refuses to learn.
STAND_IN = """
from tuisniff.models.custom.mistakes import Code

class StandIn({parent}):
    def learn(self, *arguments):
        raise Code({filename!r}, "").mistake(0, "it has not run yet; mend it and save it")
"""
# A memory learns in its `step`.
STAND_IN_STEP = """
    def step(self, symbol, learning, rng):
        return self.learn() if learning else super().step(symbol, learning, rng)
"""

_muted = ContextVar("muted", default=False)


class Untrusted(UserError):
    """Raised for a script that the user has not agreed to run."""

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
    printed: deque[str] = field(default_factory=lambda: deque(maxlen=100))  # its latest lines of output
    is_built_in: bool = False
    _origin: str = field(default="", init=False, repr=False)  # the file that its frames name, once it has run
    _class: RuleMeta | None = field(default=None, init=False, repr=False)

    @classmethod
    def read(cls, path: Path, trusted: bool = False) -> "Script":
        """Read a file without running it. One of tuisniff's own is trusted, and is not followed for edits."""
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UserError(
                f"{path} is not a Python file of at most 1 MB; `tuisniff new rule {path}` makes one"
            )
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if path.absolute().parent == bundled("rules"):
            return cls(path.stem, text, trusted=True)
        return cls(name_for(path), text, path.absolute(), trusted)

    @classmethod
    def saved(cls, name: str, text: str, path_hash: str) -> "Script":
        """Make a script from the text that a save holds. `path_hash` is a hash of the path that it came from.

        It gets that `path`, and so is followed for edits, only if this user once ran that very text from
        there.
        """
        if not re.fullmatch(r"[\w-]{1,60}", name):
            raise UserError(f"{name!r} cannot be the name of a rule")
        if len(text) > MAX_BYTES:
            raise UserError(f"the rule {name} is over 1 MB")
        with suppress(UserError, OSError):
            if path := receipts.find_file(text, path_hash):
                return cls(name, text, path, outdated=cls.read(path).text != text)
        return cls(name, text)

    def stand_in(self) -> "Script":
        """Return a script that opens in place of this one while it has a mistake, and takes no step."""
        usual = _bundled_text(self.kind.default)
        parent = re.findall(r"^class (\w+)", usual, re.MULTILINE)[-1]
        text = usual + STAND_IN.format(parent=parent, filename=self.code.filename)
        if self.kind == MEMORY:
            text += STAND_IN_STEP
        return Script(self.name, text, self.path, trusted=True, doubt="")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a built-in script as its name, and any other as its text, without its loaded class."""
        if self.is_built_in:
            return built_in, (self.name,)
        return type(self), (self.name, self.text, self.path, self.trusted)

    @property
    def code(self) -> Code:
        """Its text and its file's name, for reporting mistakes."""
        filename = self.path.name if self.path else f"{self.name}.py"
        return Code(printable(filename), self.text, self._origin)

    @cached_property
    def kind(self) -> Kind:
        """The kind of rule or model that it is, judged from its text without running it."""
        return kind_of(self.text)

    @property
    def summary(self) -> str:
        """Its first line, without the marks of a docstring or a comment."""
        first_line, _, _ = self.text.lstrip('"# \n').partition("\n")
        return printable(first_line.rstrip('"'))[:200]

    def may_run(self) -> bool:
        """Whether it is trusted, has been run before, or has the text of a bundled file."""
        if self.trusted or receipts.has_run(self.text):
            return True
        return any(self.text == _bundled_text(path.stem) for path in bundled("rules").glob("*.py"))

    def load(self) -> Any:
        """Return the class that it defines, or the last of several. The text is run the first time."""
        if self._class is None:
            self._class = self._run()
        return self._class

    def _run(self) -> RuleMeta:
        """Run the text, if the user has agreed to that, and return its class."""
        if not self.may_run():
            raise Untrusted(self)
        self.trusted = True
        if not self.is_built_in:
            receipts.note_run(self.text, self.path)
        self._origin = str(self._file_of_text())
        names = self._new_namespace()
        patience = None if self.is_built_in else 4 * PATIENCE  # its imports may be slow
        with Guard(self.code, patience):  # reports any error, or a timeout, with its line in the file
            exec(compile(self.text, self._origin, "exec", dont_inherit=True), names)
        classes = [value for value in names.values() if is_rule(value, self.kind)]
        if not classes:
            raise self.code.mistake(0, "it has no class that extends Rule, Model or another of tuisniff's")
        rule = classes[-1]
        rule.NAME = self.name
        rule.script = self
        rule.namespace = names
        return rule

    def _new_namespace(self) -> dict[str, Any]:
        """Return the globals of a new module, in which `print` is captured and the keyboard is refused."""
        module = ModuleType(f"rules.{self.name}")
        sys.modules[module.__name__] = module
        names = vars(module)
        names["__file__"] = str(self.path or self.code.filename)
        names.update(print=self._print, input=_no_keyboard, breakpoint=_no_keyboard)
        return names

    def _file_of_text(self) -> Path:
        """Return a file that holds this very text, and write one in the cache if need be.

        numba's cache needs such a file, and the user's own may have changed since it was read.
        """
        if self.is_built_in:
            return bundled("rules") / f"{self.name}.py"
        text = self.text.encode(errors="replace")
        path = home() / "cache" / "rules" / sha256(text).hexdigest()[:32] / f"{self.name}.py"
        with suppress(OSError, UserError):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(path) as file:
                    file.write(text)
        return path

    def _print(self, *values: object, sep: str = " ", **ignored: object) -> None:
        """The script's `print`. It keeps the lines for the screen to show."""
        if _muted.get():
            return
        output = StringIO()
        print(*values, sep=sep, end="", file=output)
        text = output.getvalue()
        self.printed.extend(printable(line[:300]) for line in text.split("\n"))
        if self.ECHO:
            print(text, file=sys.stderr)


@contextmanager
def muted() -> Iterator[None]:
    """Within this context, drop what rules print, and record none of their lines.

    It wraps calls that only test or inspect a rule, whose output would bury that of the real steps.
    """
    token = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(token)


def is_muted() -> bool:
    return _muted.get()


def _no_keyboard(*arguments: object) -> None:
    raise UserError("the keyboard belongs to the lab; use print")


def is_rule(value: object, kind: Kind) -> bool:
    """Whether `value` is a class that extends the base of this kind."""
    return isinstance(value, RuleMeta) and kind == value.KIND and "KIND" not in vars(value)


@cache
def _bundled_text(name: str) -> str:
    return (bundled("rules") / f"{name}.py").read_text(encoding="utf-8")


@cache
def built_in(name: str) -> Script:
    """Return the script of a built-in rule. A save names it, and does not hold its text."""
    return Script(name, _bundled_text(name), trusted=True, doubt="", is_built_in=True)


@cache
def textbook() -> dict[str, Path]:
    """Return the bundled files that are not built-in rules, by name."""
    paths = sorted(bundled("rules").glob("*.py"))
    return {path.stem: path for path in paths if path.stem not in BUILT_IN}


def find_rule(kind: Kind, rule: object) -> Any:
    """Return the class that `rule` means: a class itself, a file, or the name of one in a `rules` folder."""
    if is_rule(rule, kind):
        return rule
    name = str(rule).strip().lower()
    if name in kind.built_in:
        return built_in(name).load()
    scripts = Scripts()
    name = scripts.admit(str(rule))
    if name not in scripts.names(kind):
        names = " or ".join(scripts.names(kind))
        raise UserError(
            f"{kind.parameter} must be {names}, a file, or a subclass of {kind.base}, not {rule!r}"
        )
    return scripts.load(name)


def name_for(path: Path) -> str:
    """What `rule=` calls a user's file. It never takes the name of one of ours."""
    name = re.sub(r"[^\w-]", "_", path.stem.lower())[:40]
    return f"my_{name}" if name in BUILT_IN or name in textbook() else name


def on_disk() -> dict[str, Script]:
    """Return the textbook's scripts, and then those in the user's own folder, by name. None is run."""
    scripts = []
    for path in [*textbook().values(), *sorted((home() / "rules").glob("[!._]*.py"))]:
        with suppress(UserError, OSError):
            scripts.append(Script.read(path))
    return {script.name: script for script in scripts}


class Scripts(dict[str, Script]):
    """The scripts that a session has used, by name. It keeps their text, whatever becomes of their files."""

    def names(self, kind: Kind) -> list[str]:
        """Return the name of every file of this kind that could be chosen, the built-in ones first."""
        others = [name for name, script in (on_disk() | self).items() if script.kind == kind]
        return list(dict.fromkeys([*kind.built_in, *others]))

    def load(self, name: str) -> Any:
        """Return the class of the script with this name, and keep that script."""
        script = self.get(name) or on_disk()[name]
        loaded = script.load()
        self[name] = script
        return loaded

    def admit(self, choice: str) -> str:
        """Trust the script that the user has chosen, by its name or its path. Return its name."""
        if choice.lower().endswith(".py"):
            return self._admit_file(Path(choice).expanduser())
        name = choice.strip().lower()
        if name not in self and (script := on_disk().get(name)):
            script.trusted = True
            self[name] = script
        return name

    def _admit_file(self, path: Path) -> str:
        """Read, trust and keep a file, and return its name. That is numbered if another script has it."""
        script = Script.read(path, trusted=True)
        if script.name in BUILT_IN:  # it was given by its path
            return script.name
        known = self.get(script.name, script)
        if (known.path, known.text) != (script.path, script.text):  # the history was made with that one
            numbered = (f"{script.name}-{number}" for number in count(2))
            script.name = next(name for name in numbered if name not in self)
        self[script.name] = script
        return script.name
