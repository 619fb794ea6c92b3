"""What is said of a fault in tuisniff itself."""

import traceback
from contextlib import suppress

from tuisniff.core.errors import FAILURES, explain, printable
from tuisniff.core.files import atomic_write, home, shorten


def account_for(error: BaseException) -> str:
    """One line on any error. The traceback of an unforeseen one goes to a file, for a bug report."""
    if isinstance(error, FAILURES):
        return explain(error)
    line = f"something unforeseen went wrong ({printable(str(error)) or 'no reason given'})"
    log = home() / "crash.log"
    with suppress(*FAILURES):
        log.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(log) as file:
            file.write("".join(traceback.format_exception(error)).encode(errors="replace"))
        line += f"; the details are in {shorten(log)}"
    return line
