"""How a table is laid out: its delimiter, its header, what each column holds and which rows are data."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np
import pandas as pd

from tuisniff.core.errors import UserError
from tuisniff.stimuli.tables.numbers import MISSING, Numbers, readings, undress
from tuisniff.stimuli.tables.times import LOOKS_LIKE_TIME

HEAD = 120  # lines, comments aside, that show the layout
BATCH = 350_000  # cells that are read at once; a row costs as much as 40 more
MAX_COLUMNS = 20_000
NUMBER, AMOUNT, TIME, WORD, EMPTY = "number", "number with a unit", "time", "word", "empty"
_AS_TEXT = {"dtype": object, "na_filter": False, "skipinitialspace": True, "low_memory": False}

# Headings, in lower case with spaces between their words.
LABELS = ("label", "labels", "name", "class", "target", "digit")  # the likeliest first
COUNTER = re.compile(r"((?:.* )?id|index|idx|unnamed 0|#)|n[or]|row|record|step|epoch|iter(ation)?|seq|t")
DATE, CLOCK = r"date|datum|fecha|dato", r"time|(uhr)?zeit|heure|hora|ora|tijd|tid"
WHEN = re.compile(rf"(.* )?({DATE}|{CLOCK}|datetime|timestamp|zeitstempel|epoch|unix\w*|ts|ds|at$)( .*)?")
_KNOWN = re.compile("|".join([*LABELS, "value", COUNTER.pattern, WHEN.pattern]))
SUMMARY = re.compile(
    r'(?i)(\d{0,7}[,;\t|]){0,2}[ "]*((grand |sub)?totals?|sum|average|avg|mean|median|(min|max)(imum)?|count'
    r"|std|summe|gesamt|mittelwert|moyenne|somme|promedio|totale|totaal)\W{0,4}?(?=[,;\t|]| [-\d]|$)"
)
_COMMENT = re.compile(r'(?i)[ "]*(#(?!n/?[av]\b|[\w/]+[!?])|//|```)')  # unlike #N/A and #DIV/0!
_PLAINLY_DATA = re.compile(r"(?!/)[\d,;\t|]*+[-/.:]|[\d,;\t|]{17}|\d{8}")  # neither of those starts so
_PLAIN_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
QUOTED = re.compile(r'(?<![^,;\t| ])"[^"]*(""[^"]*)*"(?![^,;\t| ])')

Row = tuple[int, str]  # its line's number and its text


class Layout:
    """Found from the first lines. `rows` then gives them all."""

    def __init__(self, lines: Iterable[str]) -> None:
        rows, top, left = rows_of(lines), [], HEAD
        for row in islice(rows, 100 * HEAD):
            top.append(row)
            if not (left := left - (row[1][0] != "#")):
                break
        self.rows = chain(top, rows)
        self.delimiter = _delimiter([line for _, line in top])
        self.width = 1 + max((line.count(self.delimiter) for _, line in top), default=0)
        if self.width > MAX_COLUMNS:
            raise UserError(f"a table may have at most {MAX_COLUMNS:,} columns")
        cells = np.frompyfunc(str.strip, 1, 1)(self.split(top, range(self.width)))
        kinds = np.frompyfunc(kind, 1, 1)(cells)
        numeric = np.flatnonzero(np.isin(kinds, (NUMBER, AMOUNT)).any(1)).tolist()
        if not (body := [row for row in numeric if not self._is_aside(top[row][1])] or numeric):
            raise UserError("it holds no rows of numbers separated by commas, semicolons or tabs")
        self.kinds = [_usual_kind(list(column)) for column in kinds[body[len(body) // 2 :]].T]  # below titles
        header, start = self._find_header(cells, kinds)
        self.header = [] if header is None else list(cells[header])
        self.header[:1] = [re.sub("^# ?(?=.)", "", name) for name in self.header[:1]]
        used = (cells[start] != "") | ((cells[body] != "").mean(0) > 0.5)
        if self.header and self.delimiter == ",":  # digits past the last heading were cut from a number
            used = np.isin(self.kinds, (WORD, TIME))
        self.width = 1 + max((c for c, on in enumerate(used) if on or any(self.header[c : c + 1])), default=0)
        self.kinds, self.header = self.kinds[: self.width], self.header[: self.width]
        self.batch = 1 + BATCH // (self.width + 40)  # rows
        self.start = top[start][0]
        self.headings = [_heading(name) for name in self.header] or [""] * self.width
        if self.header and not self.header[0]:  # as pandas leaves it
            self.headings[0] = "index"
        # Tables that were joined end to end repeat these. A short row of column numbers could be data.
        self._repeats = {top[row][1] for row in range(start) if self.width > 3 or kinds[row, 0] != NUMBER}
        self.sample = cells[np.isin([n for n, _ in top], [n for n, _ in self.data(top)]), : self.width]

    def numbers(self) -> Numbers:
        return Numbers.for_columns(self.sample.T[~np.isin(self.kinds, (WORD, TIME))], self.delimiter)

    def counts_rows(self, column: int) -> bool:
        """Whether the heading says so. Any but an id must also rise, since T may be a temperature."""
        counter, cells = COUNTER.fullmatch(self.headings[column]), self.sample[:, column]
        if not counter or counter[1]:
            return bool(counter)
        whole = len(set(cells)) > 1 and all(map(str.isdecimal, cells))
        return (whole or not column) and pd.Series(np.fmin(*readings(cells))).is_monotonic_increasing

    def data(self, rows: Iterable[Row], names: int | None = None) -> Iterator[Row]:
        """The rows of data. In the column `names`, a cell such as `sum` or `#` may be a row's name."""
        for row in rows:
            number, line = row
            if (aside := not _PLAINLY_DATA.match(line) and self._is_aside(line)) and names is not None:
                cells = line.split(self.delimiter)
                rest = self.delimiter.join([*cells[:names], "0", *cells[names + 1 :]])
                aside = len(cells) < self.width or not all(cells[names : self.width]) or self._is_aside(rest)
            if not aside and number >= self.start and line not in self._repeats:
                yield row

    def batches(self, names: int | None = None) -> Iterator[list[Row]]:
        data = self.data(self.rows, names)
        while batch := list(islice(data, self.batch)):
            refuse(self.overlong(batch))
            yield batch

    def overlong(self, rows: Sequence[Row]) -> dict[int, str]:
        """By line, the rows in which a comma may have cut a number."""
        rows = [row for row in rows if row[1].count(self.delimiter) >= self.width]
        fault = f"this row has more than {self.width} cells; quote any commas"
        spare = self.split(rows, [self.width])[:, 0] if rows else np.empty(0, object)
        return {n: f"line {n}: {fault}" for (n, _), cell in zip(rows, spare, strict=True) if cell.strip()}

    def split(self, rows: Sequence[Row], columns: Sequence[int], **options: object) -> np.ndarray:
        """The cells, as text unless `options` for `read_csv` say otherwise."""
        text = "\n".join([self.delimiter.join(map(str, range(self.width + 1))), *(line for _, line in rows)])
        options = _AS_TEXT | {"sep": self.delimiter, "usecols": columns, "index_col": False} | options
        with suppress(pd.errors.ParserError):
            frame = pd.read_csv(io.BytesIO(text.replace("\0", "\ufffd").encode()), **options)
            if len(frame) == len(rows):
                return frame.to_numpy()[:, np.unique(columns, return_inverse=True)[1]]
        raise UserError(f"a quote is left open between lines {rows[0][0]} and {rows[-1][0]}")

    def _is_aside(self, line: str) -> bool:
        """Whether the row is a comment or a summary of others."""
        if SUMMARY.match(line):
            return all(kind(cell.strip(' "')) != TIME for cell in line.split(self.delimiter, 3)[:3])
        return bool(_COMMENT.match(line))

    def _find_header(self, cells: np.ndarray, kinds: np.ndarray) -> tuple[int | None, int]:
        """Which row is the header, if any is, and which is the first of data."""
        typed, wide = ~np.isin(self.kinds, (WORD, EMPTY)), len(self.kinds) - self.kinds.count(EMPTY)
        comment = np.array([bool(cell[1:] and _COMMENT.match(cell)) for cell in cells[:, 0]])
        like = (kinds == self.kinds)[:, typed].sum(1) * ~(comment & typed[0])  # cells that are as the data's
        start = int(np.argmax(2 * like > typed.sum() if 2 * like.max() > typed.sum() else like))
        for row in start, start - 1:
            headed = wide > 1 and row > 0 and (kinds[row - 1] == WORD).sum() >= wide  # by the row above
            if 0 <= row < len(cells) - 1 and not headed and self._counts_columns(cells[row:], kinds[row]):
                return row, row + 1
        # A faulty first row is data to be refused, not a heading or a title to be skipped.
        gaps = [cell.lower() == "inf" or (kind(cell) == EMPTY and cell != "-") for cell in cells[:, 0]]
        faulty = (like > 0) | (np.array(gaps) & (wide == 1))

        def merit(row: int) -> tuple[bool, int, int, bool, int]:
            headings = [_heading(cell) for cell in cells[row] if cell and cell[0] not in "(["]  # not units
            known = len(list(filter(_KNOWN.fullmatch, headings)))
            return not comment[row], known, len(headings), cells[row, 0] != "Ticker", row  # as in yfinance

        # A title fills a cell or two and a header about as many as the data does, or all but pandas' index.
        filled = (cells != "").sum(1)
        full = ~faulty & (2 * filled + (cells[:, 0] == "") > wide)
        if not (above := np.flatnonzero(full[:start]).tolist()):
            return None, next((r for r in range(start) if faulty[r] and filled[r] >= min(wide, 3) - 1), start)
        header = max(above, key=merit)
        faulty |= [typed[0] and bool(re.search(r"(^| )\d", cell)) for cell in cells[:, 0]]
        return header, next((row for row in range(header + 1, start) if faulty[row]), start)

    def _counts_columns(self, cells: np.ndarray, kinds: np.ndarray) -> bool:
        """Whether the first row is a header such as 0, 1, 2, which pandas writes, and unlike those below."""
        numbered = ~np.isin(kinds, (WORD, EMPTY))
        run, below = list(cells[0, numbered]), cells[1:, numbered]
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


def rows_of(lines: Iterable[str], first: int = 1) -> Iterator[Row]:
    """Those that are not empty. A quoted cell may run over several lines."""
    numbered = enumerate(lines, first)
    for number, line in numbered:
        line = line.strip(" \r\n\ufeff")
        odd = '"' in line and line.count('"') % 2
        if odd and line.startswith(("#", "//")):
            line = line.replace('"', "")
        elif odd and re.search(r'(^|[,;\t|]) ?"', QUOTED.sub("x", line)):
            for _, more in islice(numbered, 1000):
                line += "\n" + more.rstrip("\r\n")
                if more.count('"') % 2:
                    break
        if line.strip(',;\t|" '):
            yield number, line


def refuse(faults: dict[int, str]) -> None:
    if faults:
        raise UserError(faults[min(faults)])


def kind(cell: str) -> str:
    if _PLAIN_NUMBER.fullmatch(cell):  # the usual case, quickly
        return NUMBER
    digits, unit = undress(cell)
    if digits:
        return AMOUNT if unit else NUMBER
    return EMPTY if MISSING.fullmatch(cell) else TIME if LOOKS_LIKE_TIME.fullmatch(cell) else WORD


def _usual_kind(kinds: list[str]) -> str:
    return EMPTY if set(kinds) == {EMPTY} else max((NUMBER, TIME, AMOUNT, WORD), key=kinds.count)


def _heading(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|^#$", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _delimiter(top: Sequence[str]) -> str:
    """The mark that parts the last lines into the most numbers and times."""
    lines = [line.strip() for line in top if not _COMMENT.match(line)] or top
    body = [line for line in lines[len(lines) // 2 :] if re.search(r"\d", line)] or lines
    if all(line.count(",") < 3 and undress(line)[0] for line in body):  # 21,5 may be one number
        cut = [line for line in lines if "," in line and undress(line)[0]]
        steps = set(np.diff([int(line.split(",")[0]) for line in cut if re.match(r"\d{1,18},", line)]))
        uncut = any("," not in line for line in lines) or any(re.search(r",0\d", line) for line in cut)
        return ";" if cut and uncut and not (len(steps) == 1 and min(steps) > 0) else ","
    bare = [QUOTED.sub("0", line) for line in body[-5:]]
    if not (marks := [mark for mark in "\t;|," if mark in "".join(bare)]):
        return " " if all(" " in line and kind(line.split()[-1]) == NUMBER for line in bare) else ","
    return max(marks, key=lambda m: sum(kind(c.strip()) not in (WORD, EMPTY) for c in m.join(bare).split(m)))
