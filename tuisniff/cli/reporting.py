"""What the commands without a screen share: printing, a progress bar, and the handling of signals.

A session is a lab (a learner and its input) with its history. Its measures are named numbers that say how
well the learner is doing, and its digest is a hash of its state, which is equal for equal runs.
"""

import codecs
import io
import json
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tuisniff.core.errors import printable
from tuisniff.core.files import shorten

if TYPE_CHECKING:
    from tuisniff.sessions.session import Session


SIGNAL_STATUS = 128  # a program that a signal stops exits with this plus the signal's number


def replace_unencodable_output() -> None:
    """Keep standard output and error readable in an encoding that lacks some of their characters."""
    codecs.register_error("tuisniff", _replace_unencodable)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="tuisniff")


def _replace_unencodable(error: UnicodeError) -> tuple[str, int]:
    """Replace each character by a look-alike, or else by its escape code, which still tells names apart."""
    from tuisniff.drawing.glyphs import look_alike  # it imports numpy

    assert isinstance(error, UnicodeEncodeError)
    replacement = ""
    for character in error.object[error.start : error.end]:
        escape_code = ascii(character)[1:-1]  # without the quotes
        replacement += look_alike(character) or escape_code
    return replacement, error.end


def warn(message: str) -> None:
    print(f"tuisniff: {printable(message)}", file=sys.stderr)


def print_measures(session: "Session", as_json: bool, compared: int | None = None) -> None:
    """Print a session's lab, step, digest and measures.

    After `replay --check`, `compared` is the number of saved states that the replay was compared with.

    `session.drifts` then lists the steps at which they differed.
    """
    from tuisniff.api.runs import Run

    run = Run(session)
    lab = run.lab
    step = run.step
    digest = run.digest
    measures = run.measures
    column = session.lab.source.chosen_part  # the column of a table that is the input, or ""
    if as_json:
        facts: dict[str, object] = {"lab": lab, "step": step, "digest": digest, "measures": measures}
        if column:
            facts["column"] = column
        if compared is not None:
            facts["compared"] = compared
            facts["drifted"] = session.drifts
        print(json.dumps(facts))
        return

    if compared is None or session.drifts:
        verdict = ""
    elif compared:
        verdict = ": the replay matches the save"
    else:
        verdict = ": the save holds no state to compare with"
    of_column = f" of {printable(column)}" if column else ""
    print(f"{lab}{of_column} at step {step:,}, digest {digest}{verdict}")
    for name, value in measures.items():
        print(f"  {name:<21} {value:.4g}")


def report_backup(path: Path, backup: Path | None, as_json: bool = False) -> None:
    """Say where the file that `path` replaced is kept, if there was one. With JSON, use standard error."""
    if backup:
        message = f"The file that {shorten(path)} replaced is kept as {shorten(backup)}"
        print(printable(message), file=sys.stderr if as_json else sys.stdout)


@contextmanager
def noting_signals() -> Iterator[list[int]]:
    """Yield a list to which Ctrl+C, a kill or a hang-up adds its signal's number, and does nothing else.

    The caller can then stop between steps, and still save.
    """
    noted: list[int] = []
    with _handling(("SIGINT", "SIGTERM", "SIGHUP"), noted.append):
        yield noted


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Make a kill or a hang-up unwind the stack, as Ctrl+C does, so that scratch files are removed."""
    with _handling(("SIGTERM", "SIGHUP"), lambda number: sys.exit(SIGNAL_STATUS + number)):
        yield


@contextmanager
def _handling(names: tuple[str, ...], handler: Callable[[int], object]) -> Iterator[None]:
    """Within the block, call `handler` with the number of any of the named signals that arrives."""
    numbers = [number for number in signal.Signals if number.name in names]  # a platform may lack some
    with ExitStack() as stack:
        for number in numbers:
            if signal.getsignal(number) == signal.SIG_IGN:  # as it is under nohup
                continue
            previous = signal.signal(number, lambda number, frame: handler(number))
            stack.callback(signal.signal, number, previous)
        yield


@contextmanager
def progress_bar(total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes how much of `total` is done. The bar is shown on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task("", total=total)
    bar.start()
    try:
        yield lambda done: bar.update(task, completed=done)
    finally:
        with suppress(OSError):  # the terminal may have gone, and there may still be work to save
            bar.stop()
