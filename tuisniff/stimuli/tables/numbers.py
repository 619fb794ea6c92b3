"""Numbers in cells. pandas parses them, once any grouping, currency and unit are off."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tuisniff.stimuli.tables.units import ratio

MISSING = re.compile(
    r"(?i)[-–—.?]*|n[./]?a\.?|<na>|[-+]?nan|nat|null|none|unknown|unavailable|\\n|#n/?[av]|#[\w/¡]+[!?]"
)
_DRESSED = re.compile(
    r"(?:(?P<minus>-|\((?=.*\)$))|\+)?(?:[A-Z]{0,2}[$€£¥₹] ?(?P<late>-)?)?"
    r"(?P<digits>(?:[1-9]\d{0,2}(?:,\d\d)*(?:[,. '’]\d{3})+|\d+|(?=[.,]\d))(?:[.,]\d*)?(?:[eE][-+]?\d+)?)"
    r" ?(?:[%$€£¥₹]|(?P<unit>(?:[^\W\d_]|°)(?:[^\W\d_]|/|(?<=m)[23]){0,7}))?(?(minus)\)?)"
)
_CURRENCY = re.compile("[$€£¥₹]")
_NEITHER = "\x01"  # stands for the decimal mark where 1.200 is as doubtful as 1,200
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d\d)*([, '’]\d{3})+(\.\d*)?")


def undress(cell: str) -> tuple[str, str]:
    """The cell's signed digits, if it is a number, and its unit."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").strip()
    if not (parts := _DRESSED.fullmatch({"true": "1", "false": "0"}.get(text.lower(), text))):
        return "", ""
    return ("-" if parts["minus"] or parts["late"] else "") + parts["digits"], parts["unit"] or ""


def readings(cells: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """The numbers if decimals follow a point, and if they follow a comma. NaN where they cannot."""
    digits = [undress(cell)[0] for cell in cells]
    both = digits + [text.translate(str.maketrans(",.", ".,")) for text in digits]
    values = _parse([re.sub("[, '’]", "", text) if _GROUPED.fullmatch(text) else text for text in both])
    return values[: len(digits)], values[len(digits) :]


def _parse(texts: list[str] | np.ndarray) -> np.ndarray:
    return pd.to_numeric(np.asarray(texts, object), errors="coerce").astype(float)


def _proven_mark(cells: Iterable[str]) -> str:
    """The decimal mark, if cells such as 0.500 or 1,25 show it and agree."""
    point, comma = np.isfinite(readings(cells))
    marks = set(np.where(point, ".", ",")[point != comma].tolist())
    return marks.pop() if len(marks) == 1 else ""


def _currency_of(cell: str) -> str:
    found = _CURRENCY.search(cell)
    return found[0] if found else ""


def _first_unit(units: np.ndarray) -> str:
    """The first that can be converted to the commonest, so that one garbled cell does not decide."""
    commonest = Counter(units).most_common(1)[0][0]
    return next(unit for unit in units if not np.isnan(ratio(unit, commonest)))


@dataclass
class Numbers:
    """Reads batches of cells: NaN for a gap, infinity for a fault. All are put in the unit of the first."""

    decimal: str  # the mark in plain numbers
    proven: bool  # whether the other mark is known to group thousands
    unit: str | None = None
    currency: str = ""  # the sign of the first cell that had one

    @classmethod
    def for_columns(cls, columns: np.ndarray, delimiter: str) -> "Numbers":
        """With the decimal mark that some cells prove, or that semicolons and a column of commas suggest."""
        if mark := _proven_mark(pd.unique(columns.T.ravel())[:5000]):
            return cls(mark, True)
        if delimiter == ";" and any(all("," in cell for cell in cells) for cells in columns):
            return cls(",", True)
        return cls(_NEITHER if delimiter == ";" else ".", False)

    def read(self, cells: np.ndarray) -> np.ndarray:
        codes, cells = pd.factorize(cells)
        if self.decimal == _NEITHER and (mark := _proven_mark([c for c in cells if "." in c or "," in c])):
            self.decimal = mark
            self.proven = True
        mark = self.decimal
        values = _parse(cells if mark == "." else [c.replace(".", "_").replace(mark, ".") for c in cells])
        odd = np.flatnonzero(np.isnan(values))
        units = np.full(len(cells), "", object)
        for code, point, comma in zip(odd, *readings(cells[odd]), strict=True):
            cell = cells[code].strip()
            units[code] = undress(cells[code])[1]
            values[code] = comma if np.isnan(point) or (mark == "," and not np.isnan(comma)) else point
            doubtful = not self.proven and (point < comma or point > comma) and (mark != "." or "," in cell)
            is_unread = np.isnan(values[code]) and not MISSING.fullmatch(cell)
            if np.isfinite(values[code]):
                self.currency = self.currency or _currency_of(cell)
            if doubtful or is_unread or self._has_other_currency(cell):
                values[code] = np.inf
        sized = np.isfinite(values) & (values != 0)
        if not any(units[odd]) and not self.unit:  # the usual case, quickly
            self.unit = "" if sized.any() else self.unit
            return values[codes]
        if self.unit is None and sized.any():
            self.unit = _first_unit(units[codes][sized[codes]])
        ratios = {unit: ratio(unit, self.unit or "") for unit in set(units)}
        with np.errstate(over="ignore"):
            converted = values * np.array([ratios[unit] for unit in units])
        converted[np.isnan(converted)] = np.inf
        return np.where(sized, converted, values)[codes]

    def _has_other_currency(self, cell: str) -> bool:
        return bool(self.currency) and _currency_of(cell) not in ("", self.currency)

    def fault(self, cell: str) -> str:
        if not np.isfinite(readings([cell])).any():
            return f"{cell[:40]!r} is not a number"
        if self._has_other_currency(cell) or np.isnan(ratio(undress(cell)[1], self.unit or "")):
            return f"{cell[:40]!r} is not in the unit of the others; save the numbers without units"
        advice = "write decimals to two or four places, not three, and thousands with no separator"
        return f"{cell[:40]!r} is ambiguous; {advice}"
