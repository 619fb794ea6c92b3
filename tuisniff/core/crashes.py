"""Reports any exception to the user, and logs the traceback of one that is a bug in tuisniff."""

import traceback
from contextlib import suppress

from tuisniff.core.errors import FAILURES, explain, printable
from tuisniff.core.files import atomic_write, home, shorten


def report_error(error: BaseException) -> str:
    """Describe an error in one line. The traceback of an unforeseen one goes to a file, for a bug report."""
    if isinstance(error, FAILURES):  # bad input, a system error or too little memory: not a bug
        return explain(error)
    reason = printable(str(error)) or "no reason given"
    line = f"something unforeseen went wrong ({reason})"
    log = home() / "crash.log"  # in tuisniff's folder of user data
    with suppress(*FAILURES):
        log.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(log) as file:
            file.write("".join(traceback.format_exception(error)).encode(errors="replace"))
        line += f"; the details are in {shorten(log)}"
    return line
