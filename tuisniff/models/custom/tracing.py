"""Recording what each line of a rule makes, as it takes one step."""

from contextvars import ContextVar

_recording = ContextVar("recording", default=False)


def is_recording() -> bool:
    """A rule that has a compiled twin must then run its file too, or there would be no lines to see."""
    return _recording.get()
