"""One seeded file for one reader. It must be read, and then work, or be refused in plain words."""

import re
import signal
import warnings
from contextlib import contextmanager
from random import Random

from tests.fuzz import missions, saves, tables
from tuisniff.core.errors import UserError
from tuisniff.models.custom.mistakes import Mistake

READERS = {
    "patterns": tables.patterns,
    "points": tables.points,
    "series": tables.series,
    "stream": tables.stream,
    "missions": missions.mission,
    "config": missions.config,
    "progress": missions.progress,
    "saves": saves.save,
}
PYTHON_WORDING = re.compile(
    r"NoneType|ndarray|operand|' object|index \S+ is out|dtype|np\.|could not convert"
)
OUT_OF_BOUNDS = "index is out of bounds"  # as numba says it
PATIENCE = 40  # seconds of CPU, which leaves time to compile kernels


class Hang(Exception):
    pass


class Trial(Random):
    """The chance, the folder and the story of what was damaged."""

    def __init__(self, reader, seed, folder):
        super().__init__(f"{reader} {seed}")
        self.reader, self.folder, self.story = reader, folder, []

    def run(self):
        """Return "read" or "refused". Anything that it raises is a fault."""
        before = signal.signal(signal.SIGPROF, _hang)
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            with warnings.catch_warnings(action="error"), self.refusable():
                warnings.simplefilter("ignore", ResourceWarning)
                READERS[self.reader](self)
                return "read"
            return "refused"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, before)

    @contextmanager
    def refusable(self):
        """Put up with a refusal, unless it is in Python's words or covers up something worse."""
        try:
            yield
        except UserError as error:
            cause = error
            while cause := cause.__context__:
                if isinstance(cause, Hang | Warning | MemoryError) or str(cause) == OUT_OF_BOUNDS:
                    raise cause from None
            if PYTHON_WORDING.search(str(error)) and not isinstance(error, Mistake):
                raise AssertionError(error) from error


def _hang(*_):
    raise Hang
