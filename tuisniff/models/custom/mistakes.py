"""Running a user's code, so that whatever goes wrong is reported with the line of theirs that caused it.

The code is a rule, which is a class in a Python file that says how a learner learns. A primitive is one of
the compiled building blocks that tuisniff offers to rules. A watchdog thread interrupts calls that never
return.
"""

import ctypes
import inspect
import os
import sys
import threading
import time
from functools import cache
from traceback import walk_stack, walk_tb
from types import FrameType, TracebackType
from typing import Any, NamedTuple

import numpy as np

from tuisniff.core import heartbeat
from tuisniff.core.errors import UserError, printable

PATIENCE = 4  # seconds that one call may take
WATCHDOG_INTERVAL = 0.2  # seconds between the watchdog's looks


class Code(NamedTuple):
    """The text of a rule's file, in which the line of a mistake is looked for. Lines count from 1."""

    filename: str
    text: str
    origin: str = ""  # the file that its frames give, if that is not `filename`

    def holds(self, frame: FrameType) -> bool:
        """Whether a frame is running this code."""
        return frame.f_code.co_filename == (self.origin or self.filename)

    def mistake(self, line: int, cause: str) -> "Mistake":
        return Mistake(self, line, cause)

    def line_of(self, *wanted: str) -> int:
        """Return the first line that holds the first of `wanted`, or failing that the next, or else 0."""
        for words in wanted:
            for number, line in enumerate(self.text.split("\n"), 1):
                if words in line:
                    return number
        return 0

    def returning_line(self, method: str) -> int:
        """Return the first line at which a method returns or, failing that, the line of its `def`."""
        start = self.line_of(f"def {method}(")
        for number, line in enumerate(self.text.split("\n")[start:], start + 1):
            first_word = next(iter(line.split()), "")
            if first_word == "return":
                return number
            if first_word == "def":
                break
        return start


class Mistake(UserError):
    """Something wrong in a user's code. `line` counts from 1, and is 0 if no line is to blame."""

    def __init__(self, code: Code, line: int, cause: str, endless: bool = False) -> None:
        super().__init__(code, line, cause, endless)
        self.code = code
        self.line = line
        self.cause = printable(cause)[:400]
        self.endless = endless  # whether the code was interrupted for taking too long

    def __str__(self) -> str:
        lines = self.code.text.split("\n")
        if not 1 <= self.line <= len(lines):
            return printable(f"{self.code.filename}: {self.cause}")
        source = lines[self.line - 1].strip()
        return printable(f"{self.code.filename}, line {self.line}, `{source:.100}`: {self.cause}")


class Overdue(BaseException):
    """Interrupts a call that takes too long. It is no `Exception`, which a user's loop might catch."""


class Guard:
    """A context for calls of `code`, which turns whatever they raise into a `Mistake`.

    With some `patience`, one call that outlasts so many seconds is interrupted.
    """

    def __init__(self, code: Code, patience: float | None) -> None:
        self.code = code
        self.patience = patience
        self.progress = 0  # the caller changes this between calls, to show that they do return
        self.nan_line = 0  # the first line at which numpy met a NaN or an overflow
        self._last_count = -1  # what the watchdog last saw of the caller's count
        self._last_change = 0.0  # and when
        self._numpy_errors = np.errstate(
            divide="call", over="call", invalid="call", under="ignore", call=self._note_bad_number
        )

    def __enter__(self) -> "Guard":
        self._numpy_errors.__enter__()
        if self.patience:
            _start_watchdog()
            _guards_in_use[threading.get_ident()] = self
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        """Raise any error from the context again as a `Mistake`, at the user's last line in its traceback."""
        _guards_in_use.pop(threading.get_ident(), None)
        self._numpy_errors.__exit__(None, None, None)
        if error is None or isinstance(error, Mistake | KeyboardInterrupt):
            return
        own_lines = [line for frame, line in walk_tb(trace) if self.code.holds(frame)]
        line = own_lines[-1] if own_lines else None
        if isinstance(error, Overdue):
            cause = f"it was still running after {self.patience:g} seconds; is this an endless loop?"
            raise Mistake(self.code, line or 0, cause, endless=True) from None
        if isinstance(error, SyntaxError) and line is None:
            raise Mistake(self.code, error.lineno or 0, f"SyntaxError: {error.msg}") from None
        raise self._explain(error, line) from error

    def _explain(self, error: BaseException, line: int | None) -> Mistake:
        """Word an error for the user. `line` is the last of theirs in its traceback, if any is there."""
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        if "read-only" in cause:
            cause = "only reset and learn may change the state"
        elif isinstance(error, UserError) and "NaN" in cause:  # a primitive refused what an earlier line made
            line = self.nan_line or line
        elif isinstance(error, ModuleNotFoundError):
            cause += "; a rule is one file, so that a save can hold all of it"
        elif line is None:
            # A method was called with other arguments than it takes: "Mine.learn() takes 3 positional ...".
            called, _, _ = cause.partition("() ")
            if method := called.split(".")[-1]:
                line = self.code.line_of(f"def {method}(")
        return Mistake(self.code, line or 0, cause)

    def _note_bad_number(self, what: str, flag: int) -> None:
        """Note the user's running line, if none is noted. numpy calls this at a NaN or an overflow."""
        frame: FrameType | None = sys._getframe()
        while frame and not self.code.holds(frame):
            frame = frame.f_back
        if frame and not self.nan_line:
            self.nan_line = frame.f_lineno

    def is_overdue(self, thread: int) -> bool:
        """Note any progress, and return whether the present call has outlasted the patience."""
        if self.progress != self._last_count or _is_compiling(thread):
            self._last_count = self.progress
            self._last_change = heartbeat.clock()
            heartbeat.beat()  # in a worker process, this tells the parent that the job is alive
            return False
        return heartbeat.clock() - self._last_change > (self.patience or 0)


_guards_in_use: dict[int, Guard] = {}  # by thread


@cache
def _start_watchdog() -> None:
    """Start the thread that interrupts overdue calls. Only the first call does anything."""
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    """The watchdog's loop: raise `Overdue` in each thread whose guarded call has taken too long."""
    while True:
        time.sleep(WATCHDOG_INTERVAL)
        for thread, guard in list(_guards_in_use.items()):
            if guard.is_overdue(thread) and _guards_in_use.get(thread) is guard:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))


def _is_compiling(thread: int) -> bool:
    """Whether a thread is inside numba. The time that a primitive takes to compile is not the rule's."""
    innermost = sys._current_frames().get(thread)
    if innermost is None:
        return False
    modules = [str(frame.f_globals.get("__name__", "")) for frame, _ in walk_stack(innermost)]
    return any(module == "numba" or module.startswith("numba.") for module in modules)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_watchdog.cache_clear)  # a thread does not outlive a fork


def code_of(rule_class: Any) -> Code:
    """Return the file that a class was written in, as far as Python knows."""
    try:
        method = getattr(rule_class, "learn", None) or rule_class.step  # a memory learns in its step
        lines, _ = inspect.findsource(method)
        return Code(method.__code__.co_filename, "".join(lines))
    except (OSError, AttributeError):
        return Code(rule_class.__name__, "")
