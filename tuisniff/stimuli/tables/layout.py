"""How a table is laid out: its delimiter, its header, what each column holds and which rows are data."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from statistics import median_high

import numpy as np
import pandas as pd

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.delimiters import SPACES, count_cells, find_delimiter
from tuisniff.stimuli.tables.header import fit_long, fit_short, numbered_by_r, too_long, too_short
from tuisniff.stimuli.tables.kinds import AMOUNT, EMPTY, NUMBER, TIME, WORD, kind, usual_kind
from tuisniff.stimuli.tables.numbers import Numbers, readings
from tuisniff.stimuli.tables.records import Records, are_records
from tuisniff.stimuli.tables.rows import COMMENT, QUOTED, FaultyText, Row, row_text

HEAD = 120  # lines, comments aside, that show the layout
BATCH = 350_000  # cells that are read at once; a row costs as much as 40 more
MAX_COLUMNS = 20_000
_AS_TEXT = {"dtype": object, "na_filter": False, "skipinitialspace": True, "low_memory": False}

# Headings, in lower case with spaces between their words.
LABELS = ("label", "labels", "name", "class", "target", "digit")  # the likeliest first
COUNTER = re.compile(r"((?:.* )?id|index|idx|unnamed 0|#)|n[or]|row|record|step|epoch|iter(ation)?|seq|t")
DATE = r"date|datum|fecha|dato"
CLOCK = r"time|(uhr)?zeit|heure|hora|ora|tijd|tid"
WHEN = re.compile(rf"(.* )?({DATE}|{CLOCK}|datetime|timestamp|zeitstempel|epoch|unix\w*|ts|ds|at$)( .*)?")
_KNOWN = re.compile("|".join([*LABELS, "value", COUNTER.pattern, WHEN.pattern]))
SUMMARY = re.compile(
    r'(?i)(\d{0,7}[,;\t|]){0,2}[ "]*((grand |sub)?totals?|sum|average|avg|mean|median|(min|max)(imum)?|count'
    r"|std|summe|gesamt|mittelwert|moyenne|somme|promedio|totale|totaal)\W{0,4}?"
    r"(?=[,;\t|]| +[-\d]|(?<=:)  |$)"
)
_PLAINLY_DATA = re.compile(r"(?!/)[\d,;\t|]*+[-/.:]|[\d,;\t|]{17}|\d{8}")  # neither of those starts so
_LEADING_CLOCK = re.compile(r"\d\d:\d\d:\d\d( [AP]M)? +")


class Layout:
    """Found from the first rows. `rows` then gives them all."""

    def __init__(self, rows: Iterable[Row]) -> None:
        rows = iter(rows)
        top = _head(rows)
        self.rows = chain(top, rows)
        self._records = Records(top) if are_records(top) else None
        if self._records:
            top = [(0, row_text(self._records.keys) or "|"), *self._records.rows(top)]
        self.delimiter = "|" if self._records else find_delimiter([line for _, line in top])
        self.width = max([1, *(len(self._rough_cells(line)) for _, line in top)])
        if self.width > MAX_COLUMNS:
            raise UserError(f"a table may have at most {MAX_COLUMNS:,} columns")
        cells = np.frompyfunc(str.strip, 1, 1)(self.split(top, range(self.width)))
        kinds = np.frompyfunc(cache(kind), 1, 1)(cells)
        body = self._find_body(top, kinds)
        self.kinds = [usual_kind(list(column)) for column in kinds[body[len(body) // 2 :]].T]  # below titles
        header, start = (0, 1) if self._records else self._find_header(cells, kinds)
        self.start = top[start][0]
        self.header = self._fit_header(top, cells, header, [row for row in body if row >= start] or [start])
        self.width = self._find_width(cells[start], cells[body])
        self.kinds = self.kinds[: self.width]
        self.header = self.header[: self.width]
        self.batch = 1 + BATCH // (self.width + 40)  # rows
        self.headings = [_heading(name) for name in self.header] or [""] * self.width
        if self.header and not self.header[0]:  # as pandas and R leave it
            self.headings[0] = "index"
        # Tables that were joined end to end repeat these. A short row of column numbers could be data.
        self._repeats = {top[row][1] for row in range(start) if self.width > 3 or kinds[row, 0] != NUMBER}
        self._timed_repeats = {_untimed(line) for line in self._repeats} - self._repeats
        lines = [number for number, _ in top]
        self.sample = cells[np.isin(lines, [number for number, _ in self._data(top)]), : self.width]

    def numbers(self) -> Numbers:
        return Numbers.for_columns(self.sample.T[~np.isin(self.kinds, (WORD, TIME))], self.delimiter)

    def counts_rows(self, column: int) -> bool:
        """Whether the heading says so. Any but an id must also rise, since T may be a temperature."""
        counter = COUNTER.fullmatch(self.headings[column])
        cells = self.sample[:, column]
        if not counter or counter[1]:
            return bool(counter)
        whole = len(set(cells)) > 1 and all(map(str.isdecimal, cells))
        return (whole or not column) and pd.Series(np.fmin(*readings(cells))).is_monotonic_increasing

    def data(self, rows: Iterable[Row], names: int | None = None) -> Iterator[Row]:
        """The rows of data. In the column `names`, a cell such as `sum` or `#` may be a row's name."""
        return self._data(self._records.rows(rows) if self._records else rows, names)

    def batches(self, names: int | None = None) -> Iterator[list[Row]]:
        data = self.data(self.rows, names)
        while batch := list(islice(data, self.batch)):
            refuse(self.faults(batch))
            yield batch

    def faults(self, rows: Sequence[Row]) -> dict[int, str]:
        """By line, what is wrong with the rows whose cells cannot be put in their columns."""
        lines = list(map(itemgetter(1), rows))
        if self.delimiter == SPACES:
            # A quoted cell counts as one.
            bare = map(partial(QUOTED.sub, "x"), lines) if '"' in "".join(lines) else lines
            counts = np.fromiter(map(len, map(str.split, bare)), int)
            causes = self._short(list(compress(rows, (counts < self.width).tolist())))
        else:
            counts = 1 + np.fromiter(map(str.count, lines, repeat(self.delimiter)), int)
            causes = {}
        causes |= self._overlong(list(compress(rows, (counts > self.width).tolist())))
        if FaultyText in set(map(type, lines)):
            causes |= {number: line.cause for number, line in rows if isinstance(line, FaultyText)}
        return {number: f"line {number}: {cause}" for number, cause in causes.items()}

    def split(self, rows: Sequence[Row], columns: Sequence[int], **options: object) -> np.ndarray:
        """The cells, as text unless `options` for `read_csv` say otherwise."""
        separator = r"\s+" if self.delimiter == SPACES else self.delimiter
        options = _AS_TEXT | {"sep": separator, "usecols": columns, "index_col": False} | options
        header = self.delimiter.join(map(str, range(self.width + 1)))
        lines = list(map(itemgetter(1), rows))
        for attempt in lines, map(_without_open_quote, lines):
            text = "\n".join([header, *attempt]).replace("\0", "\ufffd")
            with suppress(pd.errors.ParserError):
                frame = pd.read_csv(io.BytesIO(text.encode(errors="replace")), **options)
                if len(frame) == len(rows):
                    return frame.to_numpy()[:, np.unique(columns, return_inverse=True)[1]]
        raise UserError(f"a quote is left open between lines {rows[0][0]} and {rows[-1][0]}")

    def _data(self, rows: Iterable[Row], names: int | None = None) -> Iterator[Row]:
        start = self.start
        repeats = self._repeats
        timed_repeats = self._timed_repeats
        plainly_data = _PLAINLY_DATA.match
        for row in rows:
            number, line = row
            if number < start or line in repeats or (timed_repeats and _untimed(line) in timed_repeats):
                continue
            if plainly_data(line) or not self._is_aside(line) or self._is_named_row(line, names):
                yield row

    def _is_named_row(self, line: str, names: int | None) -> bool:
        """Whether the row is whole, and only its name makes it look like a comment or a summary."""
        cells = self._rough_cells(line)
        if names is None or len(cells) < self.width or not all(cells[names : self.width]):
            return False
        return not self._is_aside(self.delimiter.join([*cells[:names], "0", *cells[names + 1 :]]))

    def _rough_cells(self, line: str) -> list[str]:
        """Parted with no regard for quotes."""
        return line.split() if self.delimiter == SPACES else line.split(self.delimiter)

    def _overlong(self, rows: Sequence[Row]) -> dict[int, str]:
        """Those that have a cell past the last column, as when a comma has cut a number."""
        cause = f"this row has more than {self.width} cells; quote any commas"
        spare = self.split(rows, [self.width])[:, 0] if rows else np.empty(0, object)
        return {number: cause for (number, _), cell in zip(rows, spare, strict=True) if cell.strip()}

    def _short(self, rows: Sequence[Row]) -> dict[int, str]:
        """Between spaces an empty cell cannot be seen, so those after it would move to other columns."""
        needed = 1 + max((c for c, held in enumerate(self.kinds) if held not in (WORD, EMPTY)), default=0)
        cause = f"this row has fewer than {needed} cells; write NA for a missing value"
        return {number: cause for number, line in rows if count_cells(line, SPACES) < needed}

    def _find_body(self, top: Sequence[Row], kinds: np.ndarray) -> list[int]:
        """The rows that hold numbers."""
        numeric = np.flatnonzero(np.isin(kinds, (NUMBER, AMOUNT)).any(1)).tolist()
        if self._records:
            numeric = [row for row in numeric if row]  # keys may be numbers
            if not numeric:
                raise UserError("it holds no JSON records with numbers; write each whole, on one line")
        if not numeric:
            raise UserError("it holds no rows of numbers separated by commas, semicolons, tabs or spaces")
        return [row for row in numeric if not self._is_aside(top[row][1])] or numeric

    def _fit_header(
        self, top: Sequence[Row], cells: np.ndarray, header: int | None, body: list[int]
    ) -> list[str]:
        """The name of each column, or none at all. It is refused if names could be over the wrong columns."""
        spaced = self.delimiter == SPACES
        lines = [top[row][1] for row in body]
        width = median_high([_filled_width(cells[row]) for row in body])
        if header is None:  # to `_find_header`, R's one heading above two columns is a title
            if not body[0] or width != 2 or count_cells(top[body[0] - 1][1], self.delimiter) != 1:
                return []
            above = body[0] - 1
            return fit_short([cells[above, 0]], [top[above][1], *lines], self.kinds[:2], False) or []
        number, line = top[header]
        names = list(cells[header, : count_cells(line, self.delimiter)])
        if spaced and names[0] == "#":
            del names[0]
        if spaced and _LEADING_CLOCK.match(line):
            names[0] = "time"
        names[:1] = [re.sub("^# ?(?=.)", "", name) for name in names[:1]]
        named = _filled_width(names)
        widest = width if spaced else max(count_cells(text, self.delimiter) for text in lines)
        if line.startswith('"') and all(map(numbered_by_r, lines)):  # its last column may be empty
            width = widest
        if len(names) < width:
            fitted = fit_short(names, [line, *lines], self.kinds[:width], spaced)
            misfit = too_short(number, top[body[0]][0], len(names))
        elif named > widest and not (spaced and any(count_cells(text, SPACES) >= named for text in lines)):
            fitted = fit_long(names[:named], widest)
            misfit = too_long(number, named, widest)
        else:
            return names
        if fitted is None and not COMMENT.match(line):
            raise misfit
        return fitted or []

    def _find_width(self, first: np.ndarray, body: np.ndarray) -> int:
        used = (first != "") | ((body != "").mean(0) > 0.5)
        if self.header and self.delimiter == ",":  # digits past the last heading were cut from a number
            used = np.isin(self.kinds, (WORD, TIME))
        if self.header:
            used = used[: len(self.header)]
        return max(1 + int(np.flatnonzero(used).max(initial=0)), _filled_width(self.header))

    def _is_aside(self, line: str) -> bool:
        """Whether the row is a comment or a summary of others."""
        if self._records:
            return False
        if SUMMARY.match(line):
            return all(kind(cell.strip(' "')) != TIME for cell in self._rough_cells(line)[:3])
        return bool(COMMENT.match(line))

    def _find_header(self, cells: np.ndarray, kinds: np.ndarray) -> tuple[int | None, int]:
        """Which row is the header, if any is, and which is the first of data."""
        typed = ~np.isin(self.kinds, (WORD, EMPTY))
        wide = len(self.kinds) - self.kinds.count(EMPTY)
        comment = np.array([bool(cell[1:] and COMMENT.match(cell)) for cell in cells[:, 0]])
        if self.delimiter == SPACES:
            comment |= cells[:, 0] == "#"
        like = (kinds == self.kinds)[:, typed].sum(1) * ~(comment & typed[0])  # cells that are as the data's
        start = int(np.argmax(2 * like > typed.sum() if 2 * like.max() > typed.sum() else like))
        if start and self._is_timed_header(cells[start - 1], kinds[start - 1]):
            return start - 1, start
        for row in start, start - 1:
            headed = wide > 1 and row > 0 and (kinds[row - 1] == WORD).sum() >= wide  # by the row above
            if 0 <= row < len(cells) - 1 and not headed and self._counts_columns(cells[row:], kinds[row]):
                return row, row + 1
        # A faulty first row is data to be refused, not a heading or a title to be skipped.
        gaps = [cell.lower() == "inf" or (kind(cell) == EMPTY and cell != "-") for cell in cells[:, 0]]
        faulty = (like > 0) | (np.array(gaps) & (wide == 1))

        def merit(row: int) -> tuple[bool, int, bool, int, bool, int]:
            headings = [_heading(cell) for cell in cells[row] if cell and cell[0] not in "(["]  # not units
            known = len(list(filter(_KNOWN.fullmatch, headings)))
            nearest = self.delimiter == SPACES and row == start - 1 and abs(len(headings) - wide) <= 1
            ticker = cells[row, 0] == "Ticker"  # as in yfinance
            return not comment[row], known, nearest, len(headings), not ticker, row

        # A title fills a cell or two and a header about as many as the data does, or all but pandas' index.
        filled = (cells != "").sum(1)
        full = ~faulty & (2 * filled + (cells[:, 0] == "") > wide)
        if not (above := np.flatnonzero(full[:start]).tolist()):
            return None, next((r for r in range(start) if faulty[r] and filled[r] >= min(wide, 3) - 1), start)
        header = max(above, key=merit)
        faulty |= [typed[0] and bool(re.search(r"(^| )\d", cell)) for cell in cells[:, 0]]
        return header, next((row for row in range(header + 1, start) if faulty[row]), start)

    def _is_timed_header(self, cells: np.ndarray, kinds: np.ndarray) -> bool:
        """Whether the row is a header that starts with the time of day, as those of sar and mpstat do."""
        over_numbers = kinds[np.array(self.kinds) == NUMBER]
        timed = self.delimiter == SPACES and _LEADING_CLOCK.match(cells[0] + " ")
        return bool(timed and len(over_numbers) > 1 and (over_numbers == WORD).all())

    def _counts_columns(self, cells: np.ndarray, kinds: np.ndarray) -> bool:
        """Whether the first row is a header such as 0, 1, 2, which pandas writes, and unlike those below."""
        numbered = ~np.isin(kinds, (WORD, EMPTY))
        run = list(cells[0, numbered])
        below = cells[1:, numbered]
        if run in ([], ["1"]) or run not in ([str(n + base) for n in range(len(run))] for base in (0, 1)):
            return False
        if any(kinds[c] == EMPTY != self.kinds[c] for c in range(1, len(kinds))):  # a gap in a row of data
            return False
        beside = [(self.kinds[c], cells[0, c].lower()) for c in np.flatnonzero(~numbered)]
        if any(held != EMPTY and (held != WORD or name in ("", *LABELS)) for held, name in beside):
            return True
        if len(run) > 3:  # unless the next row is a ramp too
            return len(steps := set(np.diff(np.fmin(*readings(below[0]))))) > 1 or steps == {0}
        return WORD not in kinds and below.size > 4 and any(min(map(len, column)) > 2 for column in below.T)


def _head(rows: Iterator[Row]) -> list[Row]:
    top = []
    left = HEAD
    for row in islice(rows, 100 * HEAD):
        top.append(row)
        left -= not row[1].startswith("#")
        if not left:
            break
    return top


def _filled_width(cells: Sequence[str] | np.ndarray) -> int:
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1]), 0)


def _without_open_quote(line: str) -> str:
    if '"' in QUOTED.sub("", line):
        return line.replace('"', "").replace("\n", " ")
    return line


def _untimed(line: str) -> str:
    clock = _LEADING_CLOCK.match(line)
    return line[clock.end() :] if clock else line


def refuse(faults: dict[int, str]) -> None:
    if faults:
        raise UserError(faults[min(faults)])


def _heading(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|^#$", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
