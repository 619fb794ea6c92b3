"""A sweep's CSV file, which is also its memory of what has been done."""

from pathlib import Path

from tuisniff.core.errors import UserError
from tuisniff.core.files import atomic_write
from tuisniff.studies.sweep import Measures, Run, Sweep
from tuisniff.studies.tables import csv_line

LONGEST_LINE = 2**16


class SweepTable:
    """Rows are appended as runs finish, so a kill loses none, and `tidy` puts them in the sweep's order.

    Opening one changes nothing, and refuses a file that holds anything but rows of this sweep.
    """

    def __init__(self, sweep: Sweep, path: Path) -> None:
        self.sweep, self.path = sweep, path
        self.done: dict[Run, Measures] = {}
        settings = [
            f"set_{name}" if name in (*sweep.measures, "lab", "steps", "run") else name
            for name in (*sweep.varied, *sweep.fixed)
        ]
        self._header = csv_line(["lab", *settings, "seed", "steps", *sweep.measures, "run"]).encode()
        self._appendable = False  # whether the file is known to end with a whole row
        self._seen = self._stamp()
        if self._seen:
            self._read()

    @property
    def remaining(self) -> list[Run]:
        return [run for run in self.sweep.runs if run not in self.done]

    def add(self, run: Run, measures: Measures) -> None:
        self.done[run] = measures
        if not self._appendable:
            return self.tidy()
        self._check_untouched()
        with self.path.open("ab") as file:
            file.write(self._row(run, measures))
        self._seen = self._stamp()

    def tidy(self) -> None:
        with atomic_write(self.path) as file:
            file.write(self._header)
            file.writelines(self._row(run, self.done[run]) for run in self.sweep.runs if run in self.done)
            self._check_untouched()
        self._seen, self._appendable = self._stamp(), True

    def _row(self, run: Run, measures: Measures) -> bytes:
        sweep = self.sweep
        values = (*run.point, *sweep.fixed.values())
        settings = [("off", "on")[value] if isinstance(value, bool) else value for value in values]
        results = [measures[name] for name in sweep.measures]
        return csv_line([sweep.lab, *settings, run.seed, sweep.steps, *results, run.key]).encode()

    def _read(self) -> None:
        if not self.path.is_file():
            raise UserError(f"{self.path} is not an ordinary file; give --out another name")
        runs, names = {run.key.encode(): run for run in self.sweep.runs}, self.sweep.measures
        with self.path.open("rb") as file:
            if file.readline(LONGEST_LINE) not in (b"", self._header):
                raise self._foreign("its columns differ")
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 2):
                if self._is_cut_short(line):
                    break
                *cells, key = line.rstrip(b"\n").split(b",")
                try:
                    run = runs[key]
                    measures = dict(zip(names, map(float, cells[-len(names) :]), strict=True))
                    is_ours = run not in self.done and line == self._row(run, measures)
                except (KeyError, ValueError):
                    is_ours = False
                if not is_ours:
                    raise self._foreign(f"line {number:,} is not one of its runs")
                self.done[run] = measures

    def _is_cut_short(self, line: bytes) -> bool:
        """Whether `line` is the start of a row that a crash or a full disk left unfinished."""
        if line.endswith(b"\n") or len(line) == LONGEST_LINE:
            return False
        blank = dict.fromkeys(self.sweep.measures, 0.0)
        starts = (self._row(run, blank).rsplit(b",", len(blank) + 1)[0] + b"," for run in self.remaining)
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
