"""Follows a log as `tail -F` does, while it grows and is emptied, rewritten, or renamed and replaced.

A rotated log is read from its start, and the NULs that `copytruncate` leaves are passed over.
"""

import io
import os
import time
from collections.abc import Iterator
from pathlib import Path

from tuisniff.stimuli.reading import MAX_LINE

CHUNK = 2**18  # bytes
POLL = 0.1  # seconds between looks at the file
RECENT = 2**16  # the last bytes read, which are compared with the file to notice that it was rewritten


def follow_file(file: io.FileIO, path: Path) -> Iterator[bytes | None]:
    """Yield chunks of whole lines for ever.

    None marks the start of another file, at which any half-written line is dropped.

    `file` is open for reading, and `path` is where a file that replaces it would appear.
    """
    unfinished_line = b""
    recent = b""
    emptied = False
    while True:
        offset = file.tell()
        if offset > 0 and os.fstat(file.fileno()).st_size == 0:
            emptied = True  # what is written next will show how the writer goes on
        elif emptied or _bytes_before(file, offset, len(recent)) != recent:
            emptied = False
            recent = b""
            if not _hole_ends_at(file, offset):
                file.seek(0)
                unfinished_line = b""
                yield None
        if not emptied and (chunk := file.read(CHUNK)):
            recent = (recent + chunk)[-RECENT:]
            lines, unfinished_line = _split_at_last_line_end(unfinished_line + chunk)
            yield lines
        elif not _reopen_if_replaced(file, path):
            time.sleep(POLL)


def _bytes_before(file: io.FileIO, offset: int, count: int) -> bytes:
    """Return the `count` bytes that end at `offset`, without moving the file's position."""
    return _peek(file, offset - count, count)


def _peek(file: io.FileIO, offset: int, count: int) -> bytes:
    """Return up to `count` bytes from `offset`, and leave the file's position as it was."""
    position = file.tell()
    file.seek(offset)
    data = file.read(count)
    file.seek(position)
    return data


def _split_at_last_line_end(data: bytes) -> tuple[bytes, bytes]:
    """Return the whole lines, and the start of the next. Each loses any NULs before it."""
    data = data.lstrip(b"\0")
    end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    return data[:end], data[end:].lstrip(b"\0")[:MAX_LINE]


def _hole_ends_at(file: io.FileIO, offset: int) -> bool:
    """Whether the file has a NUL just before `offset`, and text from there.

    A writer that does not append keeps its offset when its file is emptied, and leaves such a hole.
    """
    around = _peek(file, max(offset - 1, 0), 2)
    return len(around) == 2 and around[0] == 0 and around[1] != 0


def _reopen_if_replaced(file: io.FileIO, path: Path) -> bool:
    """If another file now has the path, switch to it and return True.

    The offset is kept, since the new file may be a longer copy.
    """
    try:
        at_path = path.stat()
        # While the new one is empty, the writer may still be on the old one.
        if at_path.st_size == 0 or os.path.samestat(at_path, os.fstat(file.fileno())):
            return False
        with io.FileIO(path) as new:
            new.seek(file.tell())
            os.dup2(new.fileno(), file.fileno(), inheritable=False)
    except FileNotFoundError:  # between two steps of a rotation
        return False
    return True
