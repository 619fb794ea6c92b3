"""What the headless commands print."""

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


def warn(words: str) -> None:
    print(f"tuisniff: {printable(words)}", file=sys.stderr)


def report(session: "Session", as_json: bool, compared: int | None = None) -> None:
    """`compared` is how many saved states a check had to compare with."""
    sides = session.sides
    facts = {
        "lab": session.entry.name,
        "step": sides.step,
        "digest": sides.digest(),
        "measures": sides.measures(),
    }
    if column := session.lab.source.chosen_part:
        facts["column"] = column
    if as_json:
        print(
            json.dumps(
                facts if compared is None else facts | {"compared": compared, "drifted": session.drifts}
            )
        )
        return
    verdict = ""
    if compared is not None and not session.drifts:
        verdict = ": the replay matches the save" if compared else ": the save holds no state to compare with"
    about = f" of {printable(column)}" if column else ""
    print(f"{session.entry.name}{about} at step {sides.step:,}, digest {facts['digest']}{verdict}")
    for name, value in sides.measures().items():
        print(f"  {name:<21} {value:.4g}")


def report_replacing(path: Path, kept: Path | None, as_json: bool = False) -> None:
    if kept:
        words = f"The file that {shorten(path)} replaced is kept as {shorten(kept)}"
        print(printable(words), file=sys.stderr if as_json else sys.stdout)


@contextmanager
def noting_signals() -> Iterator[list[int]]:
    """Only note Ctrl+C, a kill or a hang-up, so that the caller can stop between steps and still save."""
    noted: list[int] = []
    with _handling(("SIGINT", "SIGTERM", "SIGHUP"), noted.append):
        yield noted


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Make a kill or a hang-up unwind the stack, as Ctrl+C does, so that scratch files are removed."""
    with _handling(("SIGTERM", "SIGHUP"), lambda number: sys.exit(128 + number)):
        yield


@contextmanager
def _handling(names: tuple[str, ...], handler: Callable[[int], object]) -> Iterator[None]:
    with ExitStack() as stack:
        for number in (s for s in signal.Signals if s.name in names):
            if signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
                before = signal.signal(number, lambda number, frame: handler(number))
                stack.callback(signal.signal, number, before)
        yield


@contextmanager
def progress_bar(total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that moves the bar, which is shown on a terminal only."""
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
