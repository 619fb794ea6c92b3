"""Reads the numbers in cells, whatever their decimal mark, grouping of thousands, currency and unit.

The decimal mark is the point or the comma before a number's decimals. `1,200` is ambiguous, since its comma
may be that mark or may group thousands. A cell that can be read in only one way, such as `1,25`, proves which
mark the table uses.

Units are converted to the first row's: `ns` to `hours`, `B` to `TiB`, `B/s` to `GiB/s`, and `m` to `G` before
`W`, `Wh`, `Hz`, `V` or `A`. Other mixtures are refused, such as `$` with `€`, or `kB` with `MB`, whose ratio
is in doubt.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

MISSING = re.compile(
    r"""
      [-–—.?]*  # nothing, or only dashes, dots and question marks
    | n[./]?a\.? | <na> | [-+]?nan | nat | null | none | unknown | unavailable
    | \\n       # \N, from a database
    | \#n/?[av] | \#[\w/¡]+[!?]  # a spreadsheet's #N/A, #DIV/0! or #NAME?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FORMATTED_NUMBER = re.compile(
    r"""
    (?: (?P<minus> - | \((?=.*\)$) ) | \+ )?                    # accountants write -5 as (5)
    (?: [A-Z]{0,2}[$€£¥₹] [ ]? (?P<minus_after_currency>-)? )?  # US$ 5 or $-5
    (?P<digits>
        (?: [1-9]\d{0,2} (?:,\d\d)* (?:[,. '’]\d{3})+           # 1,234,567 or 1'234, or India's 12,34,567
          | \d+
          | (?=[.,]\d) )                                        # nothing before the decimals, as in .5
        (?: [.,]\d* )?                                          # decimals
        (?: [eE][-+]?\d+ )?                                     # exponent
    )
    [ ]?
    (?: [%$€£¥₹]
      | (?P<unit> (?:[^\W\d_]|°) (?:[^\W\d_]|/|(?<=m)[23]){0,7} )  # kg, °C, km/h or m3
    )?
    (?(minus)\)?)
    """,
    re.VERBOSE,
)
_GROUPED_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d\d)*([, '’]\d{3})+(\.\d*)?")  # 1,234.5 or 1 234
_GROUP_SEPARATOR = re.compile("[, '’]")
_CURRENCY = re.compile("[$€£¥₹]")
_BOOLEANS = {"true": "1", "false": "0"}
_SWAP_COMMAS_AND_POINTS = str.maketrans(",.", ".,")
_UNKNOWN_MARK = "\x01"  # stands for the decimal mark where 1.200 is as doubtful as 1,200
_CELLS_SEARCHED_FOR_MARK = 5000

# The sizes of units that have an exact ratio to each other. MB is not here: it may be 1,000 or 1,024 kB.
_PREFIXES = {"m": 1e-3, "": 1, "k": 1e3, "M": 1e6, "G": 1e9}
_UNIT_FAMILIES: list[dict[str, float]] = [
    {"ns": 1, "us": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "min": 6e10, "mins": 6e10}
    | {"h": 3.6e12, "hour": 3.6e12, "hours": 3.6e12},
    {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40},
    {"B/s": 1, "KiB/s": 2**10, "MiB/s": 2**20, "GiB/s": 2**30},
    *({prefix + base: size for prefix, size in _PREFIXES.items()} for base in ("W", "Wh", "Hz", "V", "A")),
]


def digits_and_unit(cell: str) -> tuple[str, str]:
    """Split a cell such as `-1,5 kg` into `-1,5` and `kg`. Both are empty if it is not a number."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").strip()
    parts = _FORMATTED_NUMBER.fullmatch(_BOOLEANS.get(text.lower(), text))
    if not parts:
        return "", ""
    sign = "-" if parts["minus"] or parts["minus_after_currency"] else ""
    return sign + parts["digits"], parts["unit"] or ""


def is_number(cell: str) -> bool:
    digits, _ = digits_and_unit(cell)
    return bool(digits)


def parse_both_ways(cells: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells' values if decimals follow a point, and if they follow a comma.

    A value is NaN where its cell cannot be read in that way.
    """
    as_written = [digits for digits, _ in map(digits_and_unit, cells)]
    swapped = [text.translate(_SWAP_COMMAS_AND_POINTS) for text in as_written]
    values = _parse_plain([_without_grouping(text) for text in as_written + swapped])
    return values[: len(as_written)], values[len(as_written) :]


def parse_loosely(cells: Iterable[str]) -> np.ndarray:
    """Return each cell's value with whichever decimal mark fits it, or the lower value if both do."""
    return np.fmin(*parse_both_ways(cells))


@dataclass
class NumberReader:
    """Reads batches of cells, and converts them all to the unit of the first."""

    decimal: str  # the decimal mark
    proven: bool  # whether the other mark is known to group thousands
    unit: str | None = None  # None until a number other than zero has been read
    currency: str = ""  # the sign of the first cell that had one

    @classmethod
    def for_columns(cls, columns: np.ndarray, delimiter: str) -> "NumberReader":
        """Return a reader with the decimal mark that these cells, which are (columns, rows), show.

        It is the mark that some cells prove. Failing that it is a point, unless semicolons separate the
        cells. Then it is a comma if some column has one in every cell, and otherwise it is left unknown.
        """
        distinct = pd.unique(columns.T.ravel())
        if mark := _proven_mark(distinct[:_CELLS_SEARCHED_FOR_MARK]):
            return cls(mark, proven=True)
        if delimiter != ";":
            return cls(".", proven=False)
        for cells in columns:
            if all("," in cell for cell in cells):
                return cls(",", proven=True)
        return cls(_UNKNOWN_MARK, proven=False)

    def read(self, cells: np.ndarray) -> np.ndarray:
        """Return the values, with NaN for a missing one and infinity for a cell that cannot be read."""
        codes, distinct = pd.factorize(cells)  # so that each different text is parsed once
        if self.decimal == _UNKNOWN_MARK:
            self._look_for_mark(distinct)
        values = self._read_plain(distinct)

        formatted = np.flatnonzero(np.isnan(values))
        units = np.full(len(distinct), "", object)
        for code, with_point, with_comma in zip(
            formatted, *parse_both_ways(distinct[formatted]), strict=True
        ):
            _, units[code] = digits_and_unit(distinct[code])
            values[code] = self._read_formatted(distinct[code].strip(), with_point, with_comma)

        needs_unit = np.isfinite(values) & (values != 0)  # zero is the same in any unit
        if not any(units[formatted]) and not self.unit:  # the usual case, quickly
            if needs_unit.any():
                self.unit = ""
            return values[codes]
        if self.unit is None and needs_unit.any():
            self.unit = _first_usable_unit(units[codes][needs_unit[codes]])
        return np.where(needs_unit, self._convert(values, units), values)[codes]

    def fault(self, cell: str) -> str:
        """Say why `read` gave infinity for a cell."""
        if not np.isfinite(parse_both_ways([cell])).any():
            return f"{cell[:40]!r} is not a number"
        _, unit = digits_and_unit(cell)
        if self._has_other_currency(cell) or np.isnan(_unit_ratio(unit, self.unit or "")):
            return f"{cell[:40]!r} is not in the unit of the others; save the numbers without units"
        advice = "write decimals to two or four places, not three, and thousands with no separator"
        return f"{cell[:40]!r} is ambiguous; {advice}"

    def _look_for_mark(self, cells: np.ndarray) -> None:
        """Adopt the decimal mark that these cells prove, if they prove one."""
        if mark := _proven_mark([cell for cell in cells if "." in cell or "," in cell]):
            self.decimal = mark
            self.proven = True

    def _read_plain(self, cells: np.ndarray) -> np.ndarray:
        """Return the values of the cells that have only digits and the decimal mark, and NaN for others."""
        if self.decimal == ".":
            return _parse_plain(cells)
        # Here a point is no decimal mark, so it is turned into something that pandas will not read.
        return _parse_plain([cell.replace(".", "_").replace(self.decimal, ".") for cell in cells])

    def _read_formatted(self, cell: str, with_point: float, with_comma: float) -> float:
        """Return the value of a cell such as `$1,200`, given its readings with each decimal mark.

        It is NaN if the cell is missing, and infinity if it is ambiguous, unreadable or in another currency.
        The first currency is remembered.
        """
        prefers_comma = self.decimal == "," and not np.isnan(with_comma)
        value = with_comma if prefers_comma or np.isnan(with_point) else with_point
        if np.isfinite(value) and not self.currency:
            self.currency = _currency_of(cell)

        readings_differ = with_point < with_comma or with_point > with_comma  # false if either is NaN
        ambiguous = readings_differ and not self.proven and (self.decimal != "." or "," in cell)
        unreadable = np.isnan(value) and not MISSING.fullmatch(cell)
        if ambiguous or unreadable or self._has_other_currency(cell):
            return np.inf
        return value

    def _convert(self, values: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Return the values in this reader's unit, with infinity where they cannot be converted."""
        ratios = {unit: _unit_ratio(unit, self.unit or "") for unit in set(units)}
        with np.errstate(over="ignore"):
            converted = values * np.array([ratios[unit] for unit in units])
        converted[np.isnan(converted)] = np.inf
        return converted

    def _has_other_currency(self, cell: str) -> bool:
        return bool(self.currency) and _currency_of(cell) not in ("", self.currency)


def _parse_plain(texts: list[str] | np.ndarray) -> np.ndarray:
    """Parse texts such as -1.5e3, with NaN for any other."""
    return pd.to_numeric(np.asarray(texts, object), errors="coerce").astype(float)


def _without_grouping(digits: str) -> str:
    """Remove the separators of thousands from a number such as 1,234.5. Any other text stays as it is."""
    return _GROUP_SEPARATOR.sub("", digits) if _GROUPED_THOUSANDS.fullmatch(digits) else digits


def _proven_mark(cells: Iterable[str]) -> str:
    """Return the decimal mark if cells such as 0.500 or 1,25 show it and all agree, and otherwise ""."""
    fits_point, fits_comma = np.isfinite(parse_both_ways(cells))
    needs_point = (fits_point & ~fits_comma).any()
    needs_comma = (fits_comma & ~fits_point).any()
    if needs_point == needs_comma:
        return ""
    return "." if needs_point else ","


def _currency_of(cell: str) -> str:
    found = _CURRENCY.search(cell)
    return found[0] if found else ""


def _first_usable_unit(units: np.ndarray) -> str:
    """Return the first unit that converts to the commonest, so that one garbled cell does not decide."""
    [(commonest, _)] = Counter(units).most_common(1)
    return next(unit for unit in units if not np.isnan(_unit_ratio(unit, commonest)))


def _unit_ratio(unit: str, to: str) -> float:
    """Return how many of `to` make one `unit`, or NaN if that is not known."""
    if unit == to:
        return 1
    for sizes in _UNIT_FAMILIES:
        if unit in sizes and to in sizes:
            return sizes[unit] / sizes[to]
    return np.nan
