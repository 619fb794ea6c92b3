"""Recording what each line of a rule makes, as it takes one step.

A rule is a class in a Python file that says how a learner learns, and the learner calls its methods at each
step. The recording lets the user step through those lines afterwards. A turn is one iteration of a loop.

A `Statement` has the dotted names that it `reads` and `sets`, and it `governs` the lines of its body. For one
that has a body, it stands for only the heading, such as `for x in xs:`. A `Seen` is a copy of an array or a
number, or only the shape of an array that was too large to copy.
"""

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

RECORDED_TURNS = 3  # of a loop that are recorded line by line
MOST_LINES = 2000
MOST_EVENTS = 300_000  # tracing is slow, so a step that runs more lines than this finishes unwatched
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
RETURNED = "return"  # the name of what a function returns

_recording = ContextVar("recording", default=False)


def is_recording() -> bool:
    """Whether a step is being recorded. If so, a compiled rule must also run its Python, to have lines."""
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
        assigned = [name for name in self.after if _root_of(name, (*self.statement.sets, RETURNED))]
        if self.statement.is_definition:
            return self._arguments(assigned)
        new = [name for name in self.after if name not in self.before and "." not in name]
        changed = [name for name, old in self.before.items() if not is_same(old, self.after.get(name, old))]
        return list(dict.fromkeys(assigned + new + changed))

    def _arguments(self, assigned: list[str]) -> list[str]:
        """Return the arguments of a `def`. What is inside them counts only if none is an array itself."""
        arguments = [name for name in assigned if name in self.statement.sets]
        if any(self.after[name].shape for name in arguments):
            return arguments
        return [name for name in assigned if not name.startswith("self.")]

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
        names = [_root_of(name, tuple(self.before)) for name in self.statement.reads]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def used(self) -> list[str]:
        """The names inside the objects whose methods it called, as `synapses.drive(x)` uses weights."""
        owners = {_owner_of(name) for name in self.statement.reads if name not in self.before}
        owners -= {"", "self"}
        return [name for name in self.before if _owner_of(name) in owners]


def _owner_of(name: str) -> str:
    """Return all that comes before a name's last dot."""
    owner, _, _ = name.rpartition(".")
    return owner


def _root_of(name: str, roots: tuple[str, ...]) -> str:
    """Return the one of `roots` that a name is, or is a part of, or "" if there is none."""
    for root in roots:
        if name == root or name.startswith((f"{root}.", f"{root}[")):
            return root
    return ""


@dataclass
class Recording:
    """The lines of a rule's file that ran in one step, in order."""

    code: Code
    lines: list[RecordedLine] = field(default_factory=list)
    is_whole: bool = True  # or else the step ran too many lines, and these are the first


@contextmanager
def record(*recordings: Recording) -> Iterator[None]:
    """Add to each recording the lines of its code that run in this thread, except inside `muted()`."""
    tracers = [Tracer(recording) for recording in recordings]

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        hooks = (tracer.on_call(frame, event, argument) for tracer in tracers)
        return next(filter(None, hooks), None)

    outer = sys.gettrace()
    token = _recording.set(True)
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(outer)
        _recording.reset(token)


def _global_numbers(frame: FrameType) -> dict[str, Any]:
    """The numbers and arrays at the top of the file."""
    return {name: value for name, value in frame.f_globals.items() if isinstance(value, Real | np.ndarray)}


class Tracer:
    """Follows each call by the learner, and the first call of each function that the rule calls itself."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.statements = statements_by_line(recording.code.text)
        self.watcher = Watcher()  # its `look` copies the arrays and numbers among some variables
        self.stack: list[FrameTracer] = []
        self.events = 0
        self._repeats: Counter[str] = Counter()  # calls by the learner so far, by method
        self._followed: set[tuple[CodeType, int]] = set()  # each function, with its `Call.repeat`

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        """The hook for `sys.settrace`. Return the hook for the new frame's lines, or None to pass over it."""
        function = frame.f_code
        if not self.recording.code.holds(frame) or is_muted():
            return None
        if function.co_name.startswith("<") or function.co_flags & RESUMABLE:
            return None  # a lambda, a comprehension or a generator is part of the statement that runs it
        if self.stack:
            caller = self.stack[-1]
            call = caller.call
            if caller.skipping or (function, call.repeat) in self._followed:
                return None
            self._followed.add((function, call.repeat))
        else:
            call = Call(function.co_name, self._repeats[function.co_name])
            self._repeats[function.co_name] += 1
        frame_tracer = FrameTracer(self, frame, call)
        self.stack.append(frame_tracer)
        return frame_tracer.on_event

    def count_event(self) -> bool:
        """Count an event, and return whether to record it. Past the limits, tracing is turned off."""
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
        self._is_at_heading = False  # of that loop

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        """The hook for this frame's events. Return itself, or None to hear no more of them."""
        if not self._tracer.count_event():
            return None
        if event == "line":
            self._on_line(frame)
        elif event == "return":
            self._finish(frame, self._outcome(next_line=0), returned=argument)
            self._tracer.stack.pop()
        return self.on_event

    def _on_line(self, frame: FrameType) -> None:
        """Record the running statement if this line begins another, unless a loop is being skipped."""
        line = frame.f_lineno
        running = self._running
        statement = self._tracer.statements.get(line)
        if self.skipping and running and (statement is running or running.governs(line)):
            self._count_skipped_turn(running, line)
            return
        if statement is running:
            return
        if running and running.is_loop and running.governs(line):
            self._turns[running] += 1
            if self._turns[running] > RECORDED_TURNS:
                self.skipping = True
                self._is_at_heading = False
                return
        self._finish(frame, self._outcome(line))
        self._running = statement

    def _count_skipped_turn(self, loop: Statement, line: int) -> None:
        """Count a turn each time that a loop goes from its heading into its body."""
        in_body = loop.governs(line)
        if in_body and self._is_at_heading:
            self._turns[loop] += 1
        self._is_at_heading = not in_body

    def _outcome(self, next_line: int) -> str | None:
        """Return what became of the running statement, which may be "". With None it is not recorded."""
        running = self._running
        if running is None:
            return None
        # Where a body shares the line of its heading, there is no telling whether it ran.
        if isinstance(running.node, ast.If) and running.node.body[0].lineno > running.last:
            return "true" if running.governs(next_line) else "false"
        if running.is_loop and not running.governs(running.last):
            return self._loop_outcome(running, next_line)
        return ""

    def _loop_outcome(self, loop: Statement, next_line: int) -> str | None:
        """Return words for the turn that begins or, if the loop has ended, for the turns that were skipped.

        Return None if it has ended after turns that were all recorded.
        """
        if loop.governs(next_line):
            return f"turn {self._turns[loop]}"
        turns = self._turns.pop(loop, 0)
        if self.skipping:
            first_skipped = RECORDED_TURNS + 1
            return f"turns {first_skipped} to {turns:,}" if turns > first_skipped else f"turn {turns}"
        if turns == 0:
            return "no turns"
        return None  # a loop's last look at its heading is not worth a line

    def _finish(self, frame: FrameType, outcome: str | None, returned: Any = None) -> None:
        """Record the running statement, with the variables as they now are."""
        seen = self._tracer.watcher.look({**_global_numbers(frame), **frame.f_locals, RETURNED: returned})
        if self._running and outcome is not None:
            line = RecordedLine(self._running, self.call, self._depth, self._seen, seen, outcome)
            self._tracer.recording.lines.append(line)
        self._seen = seen
        self.skipping = False
        for loop in list(self._turns):  # one that was left by `break` starts from its first turn next time
            if not loop.first <= frame.f_lineno <= (loop.node.end_lineno or 0):
                del self._turns[loop]
