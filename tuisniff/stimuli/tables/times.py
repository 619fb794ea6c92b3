"""Times in cells, on the local clock, which is what habits follow. Offsets from UTC are dropped."""

import re
import sys
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tuisniff.core.errors import UserError

MS = "datetime64[ms]"
_YEAR_FIRST = "%y %m %d"
# pandas' own guess misses two-digit years, and takes 01/02 for January without a doubt.
_DATES = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", _YEAR_FIRST, "%Y %b %d"),
    *("%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %m", "%m %Y", "%b %Y", "%Y"),
)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FRILLS = re.compile(rf"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)|(?<={_MONTHS})[a-z]+")
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)?(?:(?:[T_-]?| (?=\d{4}))(\d\d)(\d\d)?(\d\d)?Z?)?(?=$| \d\d?:)")
_CLOCK = re.compile(  # it may be followed by a zone, and then by the year
    r"(?i)(?:^|[\sT,_]+|(?<=/\d{4}):)([01]?\d|2[0-4]):([0-5]?\d)(?::([0-5]?\d|60)([.,]\d+)?)?"
    r"\s?(?:([ap])\.?m\.?)? ?[a-z]{0,5} ?(?:[-+]\d\d?(?::?\d\d)?)?(?: [a-z]{3,5}| ?[(\[].*[)\]])?( \d{4})?$"
)
_ISO = re.compile(
    r"(?am)^(\d{4}-\d\d-\d\d(?:[ T](?!24)\d\d:\d\d(?::\d\d(?:\.\d+)?+)?+)?+)(?:Z|[-+]\d\d:?\d\d| UTC)?$"
)
_PLAIN = re.compile(r"(?a)(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}) ([01]?\d:[0-5]\d|2[0-3]:[0-5]\d)(:[0-5]\d)?")
_SHORT_FIRST = re.compile(r"\d\d?[-/. ]")  # a day, a month or a short year
_TELLING_DATES = 13  # so many different dates have a day past the 12th, or else show their step
# Looser than what is read, so that a column of times in an unknown spelling is refused rather than missed.
LOOKS_LIKE_TIME = re.compile(
    r"(?i)([^\W\d]{2,9}[.,]? +){0,2}\[?(\d\d?:\d\d|\d\d?([-/]\d\d?[-/]|\. ?\d\d?\. ?)(\d\d){1,2}(?![\d.])"
    r"|(19|20)\d\d([-/. ]?[QWM]\d|[-/.年] ?\d\d?(?!\d))|\d{8}[T _-]\d{4}|Q\d[-/ ]\d{4}|\d\d?/\d{4}"
    rf"|\d\d?(\w\w)?[-/. ]+[^\W\d]{{3,9}}[-/., ]+\d\d|({_MONTHS})[a-z]*[-/. ]+\d\d?)[^;\t|]{{0,50}}"
)
# The range of times that are counted in each unit: a spreadsheet's days, then Unix times.
_COUNTS = {"D": (2e4, 6e4), "s": (1e8, 5e9), "ms": (1e11, 5e12), "us": (1e14, 5e15), "ns": (1e17, 5e18)}


class Ambiguous(UserError):
    """Dates have two readings, and no row so far says which is meant."""


def unit_of(numbers: np.ndarray) -> str:
    """The unit in which nearly all the numbers could count time, if there is one."""
    low, high = np.quantile(np.nan_to_num(numbers).clip(0, 1e30), (0.1, 0.9))
    return next((unit for unit, (least, most) in _COUNTS.items() if least <= low and high < most), "")


def counted(numbers: np.ndarray, unit: str) -> np.ndarray:
    counts = np.where((_COUNTS[unit][0] <= numbers) & (numbers < _COUNTS[unit][1]), numbers, np.nan)
    times = pd.to_datetime(counts, unit=unit, origin="1899-12-30" if unit == "D" else "unix")
    return times.round("ms").to_numpy(MS)


class Times:
    """Reads batches of cells, with NaT for those it cannot. One spelling of dates must fit them all."""

    def __init__(self, dated: bool = True) -> None:
        self._dated = dated
        self._spellings = list(_DATES)
        self._last = np.empty(0, MS)

    def read(self, cells: np.ndarray, lines: Sequence[int]) -> np.ndarray:
        if self._dated and (local := _local_iso(cells)):  # the usual case, quickly
            self._spellings = list(_DATES[:1])
            return pd.to_datetime(local, format="ISO8601", errors="coerce").to_numpy(MS)
        dates, clocks = np.fromiter(map(_split, cells), (object, 2), len(cells)).T
        codes, clocks = pd.factorize(clocks)
        since = pd.to_timedelta(clocks, errors="coerce").to_numpy("timedelta64[ms]")[codes]
        if self._dated:
            fits = self._on_dates(dates, since)
            times, *others = fits.values()
            if (doubt := np.any([~np.isnat(times) & (times != other) for other in others], 0)).any():
                place = f"line {lines[doubt.argmax()]}: {cells[doubt.argmax()]!r}"
                either = "year first or last" if _YEAR_FIRST in fits else "day first or month first"
                raise Ambiguous(f"{place} may be {either}; write dates as 2024-01-31")
            self._spellings = list(fits)
        else:  # times of day run on from 1 January 1970
            times = np.where(dates == "", np.datetime64(0, "ms") + since, np.datetime64("NaT"))
            run = np.r_[self._last, times[~np.isnat(times)]].astype(np.int64)
            times[~np.isnat(times)] = np.unwrap(run, period=86_400_000)[len(self._last) :].astype(MS)
        self._last = np.r_[self._last, times[~np.isnat(times)]][-1:].copy()
        return times

    def _on_dates(self, dates: np.ndarray, since: np.ndarray) -> dict[str, np.ndarray]:
        """The likeliest readings, by their spelling."""
        codes, distinct = pd.factorize(dates)
        words = [
            " ".join(re.findall(r"\d+|[^\W\d_年月日]+", _FRILLS.sub(" ", date.lower()))) for date in distinct
        ]
        words = [text if re.search(r"\d", text) else "" for text in words]  # pandas would read "now"
        days = {s: pd.to_datetime(words, format=s, errors="coerce").to_numpy(MS) for s in self._spellings}
        faults = {spelling: np.isnat(day)[codes].sum() for spelling, day in days.items()}
        fits = {s: day[codes] + since for s, day in days.items() if faults[s] == min(faults.values())}
        # Of several readings, only the right one runs in order and in even steps.
        steps = {s: np.diff(np.r_[self._last, t[~np.isnat(t)]]).astype(float) for s, t in fits.items()}
        spans = {s: np.abs(steps[s]).sum() for s in steps}
        tightest = min(spans, key=spans.__getitem__)
        dotted = "." in dates[-1]
        # A short year seldom comes first, but one row cannot rule it out, nor can one day with hyphens.
        open_yet = "-" in dates[-1] or not (dotted or len(steps[tightest]))
        year_first = tightest == _YEAR_FIRST or (open_yet and spans.get(_YEAR_FIRST) == spans[tightest])
        for likely in (
            lambda s: (year_first or s != _YEAR_FIRST) and not (dotted and s.startswith("%m")),
            lambda s: (steps[s] >= -36e5).all() or (steps[s] <= 36e5).all(),
            lambda s: len(steps[s]) > 1 and np.abs(steps[s]).max() <= 4 * np.median(np.abs(steps[s])),
        ):
            if len({times.tobytes() for times in fits.values()}) > 1:
                fits = {spelling: times for spelling, times in fits.items() if likely(spelling)} or fits
        return fits


def show_spelling(cells: Sequence[str]) -> bool:
    """Whether these are enough to tell what a date's parts are, without going by what is usual."""
    dates = {_split(cell)[0] for cell in cells}
    return len(dates) >= _TELLING_DATES or not any(map(_SHORT_FIRST.match, dates))


def _local_iso(cells: np.ndarray) -> list[str]:
    """The cells without their offsets, if all are written as in ISO 8601, or else nothing."""
    if not len(cells) or not _ISO.match(cells[0]):
        return []
    text = "\n".join(cells.tolist())
    local = _ISO.findall(text)
    return local if len(local) == len(cells) == text.count("\n") + 1 else []


def _split(cell: str) -> tuple[str, str]:
    """The date, and the time of day as pandas reads a span."""
    if plain := _PLAIN.fullmatch(cell):  # the usual case, quickly
        return plain[1], plain[2] + (plain[3] or ":00")
    cell = cell.strip(" \t[]")[:80]
    if compact := _COMPACT.match(cell):
        form = "{}-{}-{} {}:{}:{}" if compact[4] else "{}-{}-{}" if compact[3] else "{}-{}"
        cell = form.format(*compact.groups("00")) + cell[compact.end() :]
    if not (clock := _CLOCK.search(cell)):
        return cell, "0:0:0" if cell else "NaT"
    hour, minute, second, fraction, half, year = clock.groups("")
    hour = str(int(hour) % 12 + (12 if half in "pP" else 0)) if half else hour
    return sys.intern(cell[: clock.start()] + year), f"{hour}:{minute}:{second or 0}.{fraction[1:10] or 0}"
