"""The bytes of a log that grows, and that may be emptied, rewritten or renamed and replaced."""

import io
import os
import time
from collections.abc import Iterator
from pathlib import Path

from tuisniff.stimuli.reading import MAX_LINE

CHUNK = 2**18  # bytes
POLL = 0.1  # seconds between looks at the file
RECENT = 2**16  # bytes by which the file is known again


def followed(file: io.FileIO, path: Path) -> Iterator[bytes | None]:
    """Whole lines, without end. None marks the start of another file, and drops a half-written line."""
    rest = b""  # of a line whose end has not come
    recent = b""  # what was read last
    emptied = False
    while True:
        place = file.tell()
        if place and not os.fstat(file.fileno()).st_size:
            emptied = True  # what is written next will show how the writer goes on
        elif emptied or os.pread(file.fileno(), len(recent), place - len(recent)) != recent:
            emptied = False
            recent = b""
            if not _hole_ends_at(file, place):
                file.seek(0)
                rest = b""
                yield None
        if not emptied and (chunk := file.read(CHUNK)):
            recent = (recent + chunk)[-RECENT:]
            chunk = (rest + chunk).lstrip(b"\0")
            cut = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
            rest = chunk[cut:].lstrip(b"\0")[:MAX_LINE]
            yield chunk[:cut]
        elif not _reopen_if_replaced(file, path):
            time.sleep(POLL)


def _hole_ends_at(file: io.FileIO, place: int) -> bool:
    """A writer that does not append keeps its place when its file is emptied, and leaves NULs before it."""
    around = os.pread(file.fileno(), 2, max(place - 1, 0))
    return len(around) == 2 and around[0] == 0 and around[1] != 0


def _reopen_if_replaced(file: io.FileIO, path: Path) -> bool:
    """Move to the same place in the file that now has the path, which may be a longer copy."""
    try:
        there = path.stat()
        # While the new one is empty, the writer may still be on the old one.
        if not there.st_size or os.path.samestat(there, os.fstat(file.fileno())):
            return False
        with io.FileIO(path) as new:
            new.seek(file.tell())
            os.dup2(new.fileno(), file.fileno(), inheritable=False)
    except FileNotFoundError:  # between two steps of a rotation
        return False
    return True
