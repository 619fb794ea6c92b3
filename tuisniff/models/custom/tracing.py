"""Recording what each line of a rule makes, as it takes one step."""

import ast
import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from tuisniff.models.custom.files import is_muted
from tuisniff.models.custom.mistakes import Code
from tuisniff.models.custom.statements import Statement, statements_by_line
from tuisniff.models.custom.watching import Seen, Watcher, is_same

TURNS = 3  # of a loop that are recorded line by line
MOST_LINES = 2000
MOST_EVENTS = 300_000  # tracing is slow, so a step that runs more lines than this finishes unwatched
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
RETURNED = "return"  # the name of what a function returns

_recording = ContextVar("recording", default=False)


def is_recording() -> bool:
    """A rule that has a compiled twin must then run its file too, or there would be no lines to see."""
    return _recording.get()


class Call(NamedTuple):
    """One call of the rule by its learner."""

    method: str
    repeat: int  # how many calls of that method came before it in the step, as for other layers


@dataclass(frozen=True, eq=False)
class RecordedLine:
    """A statement that ran, and all that its function could see just before it and just after it."""

    statement: Statement
    call: Call
    depth: int  # 0 in the method that the learner called, 1 in one that it called, and so on
    before: dict[str, Seen]
    after: dict[str, Seen]
    outcome: str = ""  # of a condition or a loop, in a few words

    @cached_property
    def made(self) -> list[str]:
        """The names that it set, and then any others whose values it changed."""
        named = [name for name in self.after if _root(name, (*self.statement.sets, RETURNED))]
        if self.statement.is_definition:
            plain = [name for name in named if name in self.statement.sets and self.after[name].shape]
            arguments = [name for name in named if not name.startswith("self.")]
            return [name for name in arguments if name in self.statement.sets] if plain else arguments
        changed = [name for name, old in self.before.items() if not is_same(old, self.after.get(name, old))]
        new = [name for name in self.after if name not in self.before and "." not in name]
        return list(dict.fromkeys(named + new + changed))

    @cached_property
    def changes(self) -> dict[str, np.ndarray]:
        """The difference that it made to each array of numbers that is an attribute, and so is state."""
        changes = {}
        for name in self.made:
            old = self.before.get(name)
            new = self.after[name]
            if "." not in name or not isinstance(old, np.ndarray) or not isinstance(new, np.ndarray):
                continue
            if old.shape == new.shape and bool not in (old.dtype, new.dtype):
                change = np.zeros(new.shape, np.result_type(new, np.float32))
                changes[name] = np.subtract(new, old, out=change, where=new != old, dtype=change.dtype)
        return changes

    @property
    def read(self) -> list[str]:
        """The names that it read. Of `x.sum`, that is `x`."""
        names = [_root(name, tuple(self.before)) for name in self.statement.reads]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def used(self) -> list[str]:
        """The names inside the objects whose methods it called, as `synapses.drive(x)` uses weights."""
        owners = {name.rpartition(".")[0] for name in self.statement.reads if name not in self.before}
        return [name for name in self.before if name.rpartition(".")[0] in owners - {"", "self"}]


def _root(name: str, roots: tuple[str, ...]) -> str:
    """The one of `roots` that a name is, or is a part of."""
    return next((root for root in roots if name == root or name.startswith((f"{root}.", f"{root}["))), "")


@dataclass
class Recording:
    code: Code
    lines: list[RecordedLine] = field(default_factory=list)
    is_whole: bool = True  # or else the step ran too many lines, and these are the first


@contextmanager
def record(recording: Recording) -> Iterator[None]:
    """Add each line of its code that runs in this thread, apart from those that are `muted`."""
    tracer = Tracer(recording)
    outer = sys.gettrace()
    token = _recording.set(True)
    sys.settrace(tracer.on_call)
    try:
        yield
    finally:
        sys.settrace(outer)
        _recording.reset(token)


def _constants(frame: FrameType) -> dict[str, Any]:
    """The numbers and arrays at the top of the file."""
    return {name: value for name, value in frame.f_globals.items() if isinstance(value, Real | np.ndarray)}


class Tracer:
    """Follows each call by the learner, and the first call of each function that the rule calls itself."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.statements = statements_by_line(recording.code.text)
        self.watcher = Watcher()
        self.stack: list[FrameTracer] = []
        self.events = 0
        self._repeats: Counter[str] = Counter()
        self._followed: set[tuple[CodeType, int]] = set()

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        function = frame.f_code
        if not self.recording.code.holds(frame) or is_muted():
            return None
        if function.co_name.startswith("<") or function.co_flags & RESUMABLE:
            return None  # a lambda, a comprehension or a generator is part of the statement that runs it
        if self.stack:
            call = self.stack[-1].call
            if self.stack[-1].skipping or (function, call.repeat) in self._followed:
                return None
            self._followed.add((function, call.repeat))
        else:
            call = Call(function.co_name, self._repeats[function.co_name])
            self._repeats[function.co_name] += 1
        self.stack.append(FrameTracer(self, frame, call))
        return self.stack[-1].on_event

    def has_room(self) -> bool:
        self.events += 1
        if self.events > MOST_EVENTS or len(self.recording.lines) >= MOST_LINES:
            self.recording.is_whole = False
            sys.settrace(None)
        return self.recording.is_whole


class FrameTracer:
    """Follows one call of one function. A statement has ended when the next begins."""

    def __init__(self, tracer: Tracer, frame: FrameType, call: Call) -> None:
        self.call = call
        self._depth = len(tracer.stack)
        self._tracer = tracer
        self._running = tracer.statements.get(frame.f_code.co_firstlineno)
        self._seen: dict[str, Seen] = {}
        self._turns: Counter[Statement] = Counter()  # of each loop that is under way
        self.skipping = False  # through the later turns of the loop that is running
        self._at_heading = False  # of that loop

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self._tracer.has_room():
            return None
        if event == "line":
            self._on_line(frame)
        elif event == "return":
            self._finish(frame, self._outcome(0), argument)
            self._tracer.stack.pop()
        return self.on_event

    def _on_line(self, frame: FrameType) -> None:
        line = frame.f_lineno
        running = self._running
        statement = self._tracer.statements.get(line)
        if self.skipping and running and (statement is running or running.governs(line)):
            self._turns[running] += self._begins_turn(running, frame)
            return
        if statement is running:
            return
        if running and running.is_loop and running.governs(line):
            self._turns[running] += 1
            if self._turns[running] > TURNS:
                self.skipping = True
                self._at_heading = False
                return
        self._finish(frame, self._outcome(line))
        self._running = statement

    def _begins_turn(self, loop: Statement, frame: FrameType) -> bool:
        in_body = loop.governs(frame.f_lineno)
        begins = in_body and self._at_heading
        self._at_heading = not in_body
        return begins

    def _outcome(self, next_line: int) -> str | None:
        """What became of the running statement. A loop's last look at its heading is not worth a line."""
        running = self._running
        if running is None:
            return None
        if isinstance(running.node, ast.If) and running.node.body[0].lineno > running.last:
            return "true" if running.governs(next_line) else "false"
        if not running.is_loop or running.governs(running.last):
            return ""
        if running.governs(next_line):
            return f"turn {self._turns[running]}"
        turns = self._turns.pop(running, 0)
        if self.skipping:
            return f"turns {TURNS + 1} to {turns:,}" if turns > TURNS + 1 else f"turn {turns}"
        return None if turns else "no turns"

    def _finish(self, frame: FrameType, outcome: str | None, returned: Any = None) -> None:
        seen = self._tracer.watcher.look({**_constants(frame), **frame.f_locals, RETURNED: returned})
        if self._running and outcome is not None:
            line = RecordedLine(self._running, self.call, self._depth, self._seen, seen, outcome)
            self._tracer.recording.lines.append(line)
        self._seen = seen
        self.skipping = False
        for loop in list(self._turns):  # one that was left by `break` starts from its first turn next time
            if not loop.first <= frame.f_lineno <= (loop.node.end_lineno or 0):
                del self._turns[loop]
