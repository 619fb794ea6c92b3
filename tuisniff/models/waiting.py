"""Lets the screen say why it has stopped, if a key needs a kernel that has not been compiled yet."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

PATIENCE_SECONDS = 0.15  # loading a kernel takes less

_listener: ContextVar[Callable[[], None] | None] = ContextVar("listener", default=None)


@contextmanager
def told_to(listener: Callable[[], None]) -> Iterator[None]:
    """Have `listener` called, in another thread, whenever the main thread waits long for a kernel."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def announced() -> Iterator[None]:
    """Tell the listener if this block keeps the main thread for long."""
    listener = _listener.get()
    if listener is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    timer = threading.Timer(PATIENCE_SECONDS, listener)
    timer.start()
    token = _listener.set(None)  # the kernels that this one calls are part of the same wait
    try:
        yield
    finally:
        _listener.reset(token)
        timer.cancel()
        timer.join()
