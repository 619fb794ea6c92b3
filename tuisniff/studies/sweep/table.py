"""A sweep's CSV file, which is also its memory of what has been done."""

import csv
from collections.abc import Sequence
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.core.workers.child import Failure
from tuisniff.studies.sweep import Measures, Run, Sweep, typed
from tuisniff.studies.tables import csv_line

LONGEST_LINE = 2**16
LONGEST_CAUSE = 1000


class SweepTable:
    """Rows are appended as runs finish, so a kill loses none, and `tidy` puts them in the sweep's order.

    Opening one changes nothing, and refuses a file that holds anything but rows of this sweep. The runs
    that failed in it are left to do again.
    """

    def __init__(self, sweep: Sweep, path: Path) -> None:
        self.sweep = sweep
        self.path = path
        self.done: dict[Run, Measures] = {}
        self.failed: dict[Run, str] = {}  # each with its cause
        self._appendable = False  # whether the file is known to end with a whole row
        self._seen = self._stamp()
        if self._seen:
            self._read()

    @property
    def remaining(self) -> list[Run]:
        return [run for run in self.sweep.runs if run not in self.done and run not in self.failed]

    def add(self, run: Run, outcome: Measures | Failure) -> None:
        if isinstance(outcome, Failure):
            self.failed[run] = outcome.cause[:LONGEST_CAUSE] or "no reason given"
        else:
            self.done[run] = outcome
        if not self._appendable:
            return self.tidy()
        self._check_untouched()
        with self.path.open("ab") as file:
            file.write(self._finished_row(run))
        self._seen = self._stamp()

    def tidy(self) -> None:
        finished = (run for run in self.sweep.runs if run in self.done or run in self.failed)
        with atomic_write(self.path) as file:
            file.write(self._header(self.sweep.measures))
            file.writelines(map(self._finished_row, finished))
            self._check_untouched()
        self._seen = self._stamp()
        self._appendable = True

    def _header(self, names: Sequence[str]) -> bytes:
        sweep = self.sweep
        taken = (*sweep.all_measures, "lab", "steps", "run")
        settings = [f"set_{name}" if name in taken else name for name in (*sweep.varied, *sweep.fixed)]
        problem = "problem_" if "problem" in (*settings, *sweep.all_measures) else "problem"
        return csv_line(["lab", *settings, "seed", "steps", *names, problem, "run"]).encode()

    def _finished_row(self, run: Run) -> bytes:
        return self._row(run, self.done.get(run, {}), self.failed.get(run, ""), self.sweep.measures)

    def _row(self, run: Run, measures: Measures, problem: str, names: Sequence[str]) -> bytes:
        results = [measures.get(name, "") for name in names]
        return csv_line([*self._first_cells(run), *results, problem, run.key]).encode()

    def _first_cells(self, run: Run) -> list[object]:
        sweep = self.sweep
        return [sweep.lab, *map(typed, (*run.point, *sweep.fixed.values())), run.seed, sweep.steps]

    def _read(self) -> None:
        if not self.path.is_file():
            raise UserError(f"{self.path} is not an ordinary file; give --out another name")
        unread = {run.key: run for run in self.sweep.runs}
        with self.path.open("rb") as file:
            names = self._measures_in(file.readline(LONGEST_LINE))
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 2):
                if self._is_cut_short(line):
                    break
                try:
                    self._read_row(line, names, unread)
                except (LookupError, ValueError, csv.Error):
                    raise self._foreign(f"line {number:,} is not one of its runs") from None

    def _measures_in(self, header: bytes) -> list[str]:
        """A table may lack measures that have a meaning only at the points that were added since."""
        headings = header.decode(errors="replace").rstrip("\n").split(",")
        listed = [name for name in self.sweep.all_measures if name in headings]
        for names in self.sweep.measures, listed:
            if header in (b"", self._header(names)):
                return names
        raise self._foreign("its columns differ")

    def _read_row(self, line: bytes, names: Sequence[str], unread: dict[str, Run]) -> None:
        *cells, problem, key = next(csv.reader([line.decode()]))
        run = unread.pop(key)
        figures = zip(names, cells[-len(names) :], strict=True)
        measures = {name: float(cell) for name, cell in figures if cell}
        if line != self._row(run, measures, problem, names):
            raise ValueError("we would not have written it so")
        if measures and not problem:
            self.done[run] = measures

    def _is_cut_short(self, line: bytes) -> bool:
        """Whether `line` is the start of a row that a crash or a full disk left unfinished."""
        if line.endswith(b"\n") or len(line) == LONGEST_LINE:
            return False
        starts = (csv_line([*self._first_cells(run), ""]).encode().rstrip(b"\n") for run in self.remaining)
        return any(start.startswith(line[: len(start)]) for start in starts)

    def _foreign(self, sign: str) -> UserError:
        return UserError(f"{self.path} is not this sweep's file: {sign}; give --out another name")

    def _stamp(self) -> tuple[int, int, int] | None:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _check_untouched(self) -> None:
        if self._stamp() != self._seen:
            raise UserError(f"something else changed {self.path} during the sweep; it was left as it is")
