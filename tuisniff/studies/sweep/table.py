"""Reads and writes a sweep's CSV file, from which an interrupted sweep also resumes.

A sweep trains a learner at each point, which is one combination of the values in `sweep.varied`, with the
settings in `sweep.fixed`. A run is one point with one seed, and its measures are the named numbers that it
ended with. Its row has the lab, the settings, the seed, the steps, the measures, the cause of any failure,
and `run.key`, a hash that identifies the run. `sweep.measures` is those of `all_measures` that apply.
"""

import codecs
import csv
from collections.abc import Sequence
from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.core.workers.child import Failure
from tuisniff.studies.sweep import Measures, Run, Sweep, as_typed
from tuisniff.studies.tables import csv_line, for_spreadsheets

LONGEST_LINE = 2**16  # bytes
LONGEST_CAUSE = 1000  # characters that are kept of why a run failed


class SweepTable:
    """The outcomes of a sweep's runs, kept in step with its file.

    Rows are appended as runs finish, so a kill loses none, and `rewrite` puts them in the sweep's order.
    Opening a table changes nothing, and refuses a file that holds anything but rows of this sweep. The runs
    that the file gives as failed are left to do again.
    """

    def __init__(self, sweep: Sweep, path: Path) -> None:
        self.sweep = sweep
        self.path = path
        self.done: dict[Run, Measures] = {}
        self.failed: dict[Run, str] = {}  # each with its cause
        self._appendable = False  # whether the file is known to end with a whole row
        self._last_stamp = self._stamp()
        if self._last_stamp:
            self._read()

    @property
    def remaining(self) -> list[Run]:
        """The runs that have neither finished nor failed."""
        return [run for run in self.sweep.runs if run not in self.done and run not in self.failed]

    def add(self, run: Run, outcome: Measures | Failure) -> None:
        """Record a run's measures or failure, and write its row."""
        if isinstance(outcome, Failure):
            self.failed[run] = outcome.cause[:LONGEST_CAUSE] or "no reason given"
        else:
            self.done[run] = outcome
        if not self._appendable:
            self.rewrite()
            return
        self._check_untouched()
        with self.path.open("ab") as file:
            file.write(self._finished_row(run))
        self._last_stamp = self._stamp()

    def rewrite(self) -> None:
        """Replace the file with the header and every finished run, in the sweep's order."""
        finished = (run for run in self.sweep.runs if run in self.done or run in self.failed)
        with atomic_write(self.path) as file:
            lines = [self._header(self.sweep.measures), *map(self._finished_row, finished)]
            file.write(for_spreadsheets(b"".join(lines)))
            self._check_untouched()
        self._last_stamp = self._stamp()
        self._appendable = True

    def _header(self, measure_names: Sequence[str]) -> bytes:
        """Return the first line. A heading is altered if a user's code has a name that clashes with it."""
        sweep = self.sweep
        taken = (*sweep.all_measures, "lab", "steps", "run")
        settings = [f"set_{name}" if name in taken else name for name in (*sweep.varied, *sweep.fixed)]
        problem = "problem_" if "problem" in (*settings, *sweep.all_measures) else "problem"
        return csv_line(["lab", *settings, "seed", "steps", *measure_names, problem, "run"]).encode()

    def _finished_row(self, run: Run) -> bytes:
        """Return the line for a run that is done or has failed."""
        return self._row(run, self.done.get(run, {}), self.failed.get(run, ""), self.sweep.measures)

    def _row(self, run: Run, measures: Measures, problem: str, measure_names: Sequence[str]) -> bytes:
        """Return a run's line of CSV. `problem` is why it failed, or ""."""
        results = [measures.get(name, "") for name in measure_names]
        return csv_line([*self._first_cells(run), *results, problem, run.key]).encode()

    def _first_cells(self, run: Run) -> list[object]:
        """Return the cells that say which run a row is: its lab, settings, seed and steps."""
        sweep = self.sweep
        return [sweep.lab, *map(as_typed, (*run.point, *sweep.fixed.values())), run.seed, sweep.steps]

    def _read(self) -> None:
        """Fill `done` from the file. An unfinished last row is ignored."""
        if not self.path.is_file():
            raise UserError(f"{self.path} is not an ordinary file; give --out another name")
        unread = {run.key: run for run in self.sweep.runs}
        with self.path.open("rb") as file:
            measure_names = self._measures_in(file.readline(LONGEST_LINE).removeprefix(codecs.BOM_UTF8))
            lines = iter(lambda: file.readline(LONGEST_LINE), b"")  # until the end of the file
            for number, line in enumerate(lines, start=2):
                if self._is_cut_short(line):
                    break
                try:
                    self._read_row(line, measure_names, unread)
                except (LookupError, ValueError, csv.Error):
                    raise self._wrong_file(f"line {number:,} is not one of its runs") from None

    def _measures_in(self, header: bytes) -> list[str]:
        """Return the names of the measures that the file has columns for, or refuse its header.

        The file may lack measures that have a meaning only at points which were added since it was written.
        """
        headings = header.decode(errors="replace").rstrip("\n").split(",")
        listed = [name for name in self.sweep.all_measures if name in headings]
        for measure_names in self.sweep.measures, listed:
            if header in (b"", self._header(measure_names)):
                return measure_names
        raise self._wrong_file("its columns differ")

    def _read_row(self, line: bytes, measure_names: Sequence[str], unread: dict[str, Run]) -> None:
        """Move a row's run from `unread` to `done`, unless it failed. Raise an error if it is no such run."""
        *cells, problem, key = next(csv.reader([line.decode()]))
        run = unread.pop(key)
        figures = zip(measure_names, cells[-len(measure_names) :], strict=True)
        measures = {name: float(cell) for name, cell in figures if cell}
        ours = self._row(run, measures, problem, measure_names)
        if line.replace(b'"', b"") != ours.replace(b'"', b""):  # earlier releases quoted fewer cells
            raise ValueError("this sweep would write the row differently")
        if measures and not problem:
            self.done[run] = measures

    def _is_cut_short(self, line: bytes) -> bool:
        """Return whether `line` is the start of a row that a crash or a full disk left unfinished."""
        if line.endswith(b"\n") or len(line) == LONGEST_LINE:
            return False
        for run in self.remaining:
            start = csv_line([*self._first_cells(run), ""]).encode().rstrip(b"\n")
            if start.startswith(line) or line.startswith(start):
                return True
        return False

    def _wrong_file(self, reason: str) -> UserError:
        return UserError(f"{self.path} is not this sweep's file: {reason}; give --out another name")

    def _stamp(self) -> tuple[int, int, int] | None:
        """Return a value that changes whenever the file does, or None if there is no file."""
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _check_untouched(self) -> None:
        """Raise a UserError if something else has changed the file since this table last saw it."""
        if self._stamp() != self._last_stamp:
            raise UserError(f"something else changed {self.path} during the sweep; it was left as it is")
