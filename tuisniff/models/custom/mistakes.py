"""Running a user's code, so that whatever goes wrong is told with their own line."""

import ctypes
import inspect
import os
import sys
import threading
import time
from functools import cache
from traceback import walk_stack, walk_tb
from types import FrameType, TracebackType
from typing import NamedTuple

import numpy as np

from tuisniff.core import heartbeat
from tuisniff.core.errors import UserError, printable

PATIENCE = 4  # seconds that one call may take
GLANCE = 0.2  # seconds between the watchdog's looks


class Code(NamedTuple):
    filename: str
    text: str
    origin: str = ""  # the file that its frames give, if that is not `filename`

    def holds(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename == (self.origin or self.filename)

    def mistake(self, line: int, cause: str) -> "Mistake":
        return Mistake(self, line, cause)

    def line_of(self, *wanted: str) -> int:
        """The first line that holds the first of `wanted`, or failing that the next."""
        lines = list(enumerate(self.text.split("\n"), 1))
        return next((number for words in wanted for number, line in lines if words in line), 0)

    def returning_line(self, method: str) -> int:
        """The first line at which a method returns or, failing that, its own first."""
        start = self.line_of(f"def {method}(")
        for number, line in enumerate(self.text.split("\n")[start:], start + 1):
            word = line.split()[:1]
            if word == ["return"]:
                return number
            if word == ["def"]:
                break
        return start


class Mistake(UserError):
    """Something wrong in a user's code. `line` counts from 1, and is 0 if no line is to blame."""

    def __init__(self, code: Code, line: int, cause: str, endless: bool = False) -> None:
        super().__init__(code, line, cause, endless)
        self.code = code
        self.line = line
        self.cause = printable(cause)[:400]
        self.endless = endless

    def __str__(self) -> str:
        if not (source := self.code.text.split("\n")[self.line - 1 : self.line] if self.line else []):
            return printable(f"{self.code.filename}: {self.cause}")
        return printable(f"{self.code.filename}, line {self.line}, `{source[0].strip():.100}`: {self.cause}")


class Overdue(BaseException):
    """Not an `Exception`, so that a loop which catches those is still stopped."""


class Guard:
    """A context for calls of `code`. With some `patience`, one call that outlasts it is interrupted.

    Add to `beats` between calls. `suspect` is the first line at which numpy met a NaN or an overflow.
    """

    def __init__(self, code: Code, patience: float | None) -> None:
        self.code = code
        self.patience = patience
        self.beats = self.suspect = 0
        self.watched = (-1, 0.0)  # the beats at the watchdog's last look, and when they last changed
        self._numerics = np.errstate(
            divide="call", over="call", invalid="call", under="ignore", call=self._note
        )

    def __enter__(self) -> "Guard":
        self._numerics.__enter__()
        if self.patience:
            _watchdog()
            _running[threading.get_ident()] = self
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        _running.pop(threading.get_ident(), None)
        self._numerics.__exit__(None, None, None)
        if error is None or isinstance(error, Mistake | KeyboardInterrupt):
            return
        lines = [line for frame, line in walk_tb(trace) if self.code.holds(frame)]
        line = lines[-1] if lines else 0
        if isinstance(error, Overdue):
            cause = f"it was still running after {self.patience:g} seconds; is this an endless loop?"
            raise Mistake(self.code, line, cause, endless=True) from None
        if isinstance(error, SyntaxError) and not lines:
            raise Mistake(self.code, error.lineno or 0, f"SyntaxError: {error.msg}") from None
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        if "read-only" in cause:
            cause = "only reset and learn may change the state"
        elif isinstance(error, UserError) and "NaN" in cause:  # a primitive refused what an earlier line made
            line = self.suspect or line
        elif isinstance(error, ModuleNotFoundError):
            cause += "; a rule is one file, so that a save can hold all of it"
        elif not lines and (method := cause.partition("() ")[0].rpartition(".")[2]):
            line = self.code.line_of(f"def {method}(")  # it was called with other arguments than it takes
        raise Mistake(self.code, line, cause) from error

    def _note(self, what: str, flag: int) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and not self.code.holds(frame):
            frame = frame.f_back
        self.suspect = self.suspect or (frame.f_lineno if frame else 0)


_running: dict[int, Guard] = {}  # by thread


@cache
def _watchdog() -> None:
    def watch() -> None:
        while True:
            time.sleep(GLANCE)
            for thread, guard in list(_running.items()):
                beats, since = guard.watched
                if guard.beats != beats or _is_compiling(thread):
                    guard.watched = guard.beats, heartbeat.clock()
                    heartbeat.beat()
                elif heartbeat.clock() - since > (guard.patience or 0) and _running.get(thread) is guard:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(Overdue)
                    )

    threading.Thread(target=watch, daemon=True).start()


def _is_compiling(thread: int) -> bool:
    """A primitive is compiled when it is first called, and that time is not the rule's."""
    frame = sys._current_frames().get(thread)
    modules = [each.f_globals.get("__name__", "") for each, _ in walk_stack(frame)] if frame else []
    return any(str(module).partition(".")[0] == "numba" for module in modules)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watchdog.cache_clear)  # a thread does not outlive a fork


def code_of(kind: type) -> Code:
    """The file that a class was written in, as far as Python knows."""
    function = kind.learn  # type: ignore[attr-defined]
    try:
        return Code(function.__code__.co_filename, "".join(inspect.findsource(function)[0]))
    except (OSError, AttributeError):
        return Code(kind.__name__, "")
