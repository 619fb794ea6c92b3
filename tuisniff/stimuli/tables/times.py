"""Reads the dates and times in the cells of a table, as datetime64[ms].

They stay on the local clock, which is what people's habits follow, so offsets from UTC are dropped. A date
such as 01/02/24 fits several formats. A reading is the times that one format gives, and readings are ruled
out until those that remain agree. A step is the time from one row to the next.
"""

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tuisniff.core.errors import UserError

MS = "datetime64[ms]"
HOUR = 3_600_000  # milliseconds
DAY = 24 * HOUR

# Formats of a date whose parts have been separated by spaces. pandas' own guess misses two-digit years,
# and takes 01/02 for January without a doubt.
_ISO_FORMAT = "%Y %m %d"
_SHORT_YEAR_FIRST = "%y %m %d"
_DATE_FORMATS = (
    *(_ISO_FORMAT, "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", _SHORT_YEAR_FIRST, "%Y %b %d"),
    *("%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %m", "%m %Y", "%b %Y", "%Y"),
)
_ENOUGH_DATES = 13  # so many different dates have a day past the 12th, or else show their step
_EVEN_STEP = 4  # times run evenly if no step is longer than so many median steps
_LONGEST_TIME = 80  # characters of a cell that are looked at
# The range of times that are counted in each unit: a spreadsheet's days, then Unix times.
_COUNT_RANGES = {"D": (2e4, 6e4), "s": (1e8, 5e9), "ms": (1e11, 5e12), "us": (1e14, 5e15), "ns": (1e17, 5e18)}

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NEEDLESS_LETTERS = re.compile(
    rf"""
      ^(mon|tue|wed|thu|fri|sat|sun)[a-z]*  # a weekday
    | (?<=\d)(st|nd|rd|th)                  # the end of 31st
    | (?<={_MONTHS})[a-z]+                  # the rest of a month's name
    """,
    re.VERBOSE,
)
_DATE_PART = re.compile(r"\d+|[^\W\d_年月日]+")  # a number or a name; 年, 月 and 日 only separate them
_STARTS_WITH_SHORT_NUMBER = re.compile(r"\d\d?[-/. ]")  # a day, a month or a short year
# 202401, 20240131 or 20240131T235959Z
_COMPACT = re.compile(
    r"""
    ^(?P<year>\d{4}) (?P<month>\d\d) (?P<day>\d\d)?
    (?: (?: [T_-]? | [ ](?=\d{4}) ) (?P<hour>\d\d) (?P<minute>\d\d)? (?P<second>\d\d)? Z? )?
    (?= $ | [ ]\d\d?: )  # only an ordinary time of day may follow
    """,
    re.VERBOSE,
)
# The end of a cell, such as " 11:59:59.5 p.m. CET 2024"
_TIME_OF_DAY = re.compile(
    r"""
    (?: ^ | [\sT,_]+ | (?<=/\d{4}): )     # web servers write 31/Jan/2024:23:59
    (?P<hour>[01]?\d|2[0-4]) : (?P<minute>[0-5]?\d)
    (?: : (?P<second>[0-5]?\d|60) (?P<fraction>[.,]\d+)? )?
    \s? (?: (?P<half>[ap]) \.?m\.? )?
    [ ]? [a-z]{0,5}                       # a zone, such as Z or GMT
    [ ]? (?: [-+]\d\d? (?::?\d\d)? )?     # an offset, such as +01:00
    (?: [ ][a-z]{3,5} | [ ]?[(\[].*[)\]] )?  # a zone after the offset, such as CET or [Europe/Paris]
    (?P<year>[ ]\d{4})?$                  # the `date` command puts the year last
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A line such as 2024-01-31T23:59:59+01:00. Its group is the part before the offset.
_ISO = re.compile(
    r"""
    ^( \d{4}-\d\d-\d\d (?: [ T] (?!24)\d\d:\d\d (?: :\d\d (?:\.\d+)?+ )?+ )?+ )
    (?: Z | [-+]\d\d:?\d\d | [ ]UTC )?$
    """,
    re.ASCII | re.MULTILINE | re.VERBOSE,
)
# 31/01/2024 23:59 or 2024.1.31 9:05:00
_SIMPLE = re.compile(
    r"""
    (?P<date> \d{1,4}[-/.]\d\d?[-/.]\d{1,4} ) [ ]
    (?P<hour_and_minute> [01]?\d:[0-5]\d | 2[0-3]:[0-5]\d ) (?P<second> :[0-5]\d )?
    """,
    re.ASCII | re.VERBOSE,
)
# This is looser than what is read, so that a column of times in an unknown format is refused, not missed.
LOOKS_LIKE_TIME = re.compile(
    rf"""
    ( [^\W\d]{{2,9}} [.,]? [ ]+ ){{0,2}} \[?  # up to two words, such as a weekday, and a log's bracket
    ( \d\d?:\d\d                                                              # 23:59
    | \d\d? ( [-/]\d\d?[-/] | \.[ ]?\d\d?\.[ ]? ) (\d\d){{1,2}} (?![\d.])     # 31/1/24 or 31. 1. 2024
    | (19|20)\d\d ( [-/. ]?[QWM]\d | [-/.年][ ]?\d\d?(?!\d) )                 # 2024-Q1 or 2024-01
    | \d{{8}}[T _-]\d{{4}}                                                    # 20240131T2359
    | Q\d[-/ ]\d{{4}}                                                         # Q1 2024
    | \d\d?/\d{{4}}                                                           # 1/2024
    | \d\d?(\w\w)? [-/. ]+ [^\W\d]{{3,9}} [-/., ]+ \d\d                       # 31st January 24
    | ({_MONTHS})[a-z]* [-/. ]+ \d\d?                                         # January 31
    )
    [^;\t|]{{0,50}}
    """,
    re.IGNORECASE | re.VERBOSE,
)
LEADING_TIME_OF_DAY = re.compile(r"\d\d:\d\d:\d\d( [AP]M)? +")  # as sar and mpstat start each line


class AmbiguousDates(UserError):
    """Dates have two readings, and no row so far says which is meant."""


def time_unit_of(numbers: np.ndarray) -> str:
    """Return the unit in which nearly all the numbers could count time, or "" if there is none."""
    low, high = np.quantile(np.nan_to_num(numbers).clip(0, 1e30), (0.1, 0.9))
    for unit, (least, most) in _COUNT_RANGES.items():
        if least <= low and high < most:
            return unit
    return ""


def times_from_counts(numbers: np.ndarray, unit: str) -> np.ndarray:
    """Convert a spreadsheet's days or Unix times, with NaT for a number outside its unit's range."""
    least, most = _COUNT_RANGES[unit]
    counts = np.where((least <= numbers) & (numbers < most), numbers, np.nan)
    times = pd.to_datetime(counts, unit=unit, origin="1899-12-30" if unit == "D" else "unix")
    return times.round("ms").to_numpy(MS)


def dates_show_their_format(cells: Sequence[str]) -> bool:
    """Whether these are enough to tell what a date's parts are, without going by what is usual.

    They are if there are many different dates, or if none starts with a number of one or two digits.
    """
    dates = {date for date, _ in map(_split_date_and_time, cells)}
    return len(dates) >= _ENOUGH_DATES or not any(map(_STARTS_WITH_SHORT_NUMBER.match, dates))


class _DateReading(NamedTuple):
    """A batch of cells, as one format of dates reads them."""

    format: str
    times: np.ndarray
    steps: np.ndarray  # milliseconds between successive times, from the last of the batch before

    def distance(self) -> float:
        """Return the sum of the steps' lengths, which is least for times that are close and in order."""
        return np.abs(self.steps).sum()

    def runs_one_way(self) -> bool:
        """Whether the times only rise or only fall, but for the hour by which clocks are changed."""
        return bool((self.steps >= -HOUR).all() or (self.steps <= HOUR).all())

    def runs_evenly(self) -> bool:
        """Whether there are several steps, and none is much longer than the median."""
        lengths = np.abs(self.steps)
        return len(lengths) > 1 and lengths.max() <= _EVEN_STEP * np.median(lengths)


class TimeReader:
    """Reads batches of cells. One format of dates must fit them all.

    Unless they are `dated`, the cells hold only times of day.
    """

    def __init__(self, dated: bool = True) -> None:
        self._dated = dated
        self._formats = list(_DATE_FORMATS)  # those that are still possible
        self._last_time = np.empty(0, MS)  # it holds none or one

    def read(self, cells: np.ndarray, lines: Sequence[int]) -> np.ndarray:
        """Return the times, with NaT for a cell that cannot be read. `lines` number the cells in errors."""
        if self._dated and (local := _iso_without_offsets(cells)):  # the usual case, quickly
            self._formats = [_ISO_FORMAT]
            return pd.to_datetime(local, format="ISO8601", errors="coerce").to_numpy(MS)

        dates, times_of_day = np.fromiter(map(_split_date_and_time, cells), (object, 2), len(cells)).T
        codes, distinct = pd.factorize(times_of_day)
        since_midnight = pd.to_timedelta(distinct, errors="coerce").to_numpy("timedelta64[ms]")[codes]
        if self._dated:
            readings = _likeliest(self._best_fitting_readings(dates, since_midnight), dates[-1])
            _refuse_disagreement(readings, cells, lines)
            self._formats = [reading.format for reading in readings]
            times = readings[0].times
        else:
            times = self._read_undated(dates, since_midnight)
        self._last_time = self._after_last_time(times)[-1:].copy()
        return times

    def _best_fitting_readings(self, dates: np.ndarray, since_midnight: np.ndarray) -> list[_DateReading]:
        """Read the dates in each possible format, and return the readings that fail on the fewest."""
        codes, distinct = pd.factorize(dates)
        texts = [_separate_date_parts(date) for date in distinct]
        days = {}
        failures = {}
        for date_format in self._formats:
            days[date_format] = pd.to_datetime(texts, format=date_format, errors="coerce").to_numpy(MS)
            failures[date_format] = np.isnat(days[date_format])[codes].sum()

        readings = []
        for date_format in self._formats:
            if failures[date_format] == min(failures.values()):
                times = days[date_format][codes] + since_midnight
                steps = np.diff(self._after_last_time(times)).astype(float)
                readings.append(_DateReading(date_format, times, steps))
        return readings

    def _read_undated(self, dates: np.ndarray, since_midnight: np.ndarray) -> np.ndarray:
        """Return times that run on from 1 January 1970, with a new day at each midnight."""
        times = np.where(dates == "", np.datetime64(0, "ms") + since_midnight, np.datetime64("NaT"))
        unwrapped = np.unwrap(self._after_last_time(times).astype(np.int64), period=DAY)
        times[~np.isnat(times)] = unwrapped[len(self._last_time) :].astype(MS)
        return times

    def _after_last_time(self, times: np.ndarray) -> np.ndarray:
        """Return the last time of the batch before, followed by those of `times` that are not NaT."""
        return np.concatenate([self._last_time, times[~np.isnat(times)]])


def _likeliest(readings: list[_DateReading], last_date: str) -> list[_DateReading]:
    """Narrow down readings that disagree, to those that are customary, run in order and have even steps.

    A test that no reading passes is skipped. `last_date` is the batch's last date as it is written.
    """
    dotted = "." in last_date
    allows_year_first = _may_have_short_year_first(readings, last_date)

    def is_customary(reading: _DateReading) -> bool:
        """Whether people write dates in this reading's format, given the separators of the last date."""
        if reading.format == _SHORT_YEAR_FIRST:
            return allows_year_first
        return not (dotted and reading.format.startswith("%m"))  # nobody writes 01.31.2024

    for is_likely in is_customary, _DateReading.runs_one_way, _DateReading.runs_evenly:
        if len({reading.times.tobytes() for reading in readings}) == 1:
            break
        if likely := list(filter(is_likely, readings)):
            readings = likely
    return readings


def _may_have_short_year_first(readings: list[_DateReading], last_date: str) -> bool:
    """Whether to consider that a date such as 24-01-31 starts with its year, which is rare.

    It does if that puts the times closest together. A tie counts where nothing could rule it out: for a
    single row without dots, and for dates with hyphens, which may all be one day.
    """
    closest = min(readings, key=_DateReading.distance)
    if closest.format == _SHORT_YEAR_FIRST:
        return True
    tied_formats = [reading.format for reading in readings if reading.distance() == closest.distance()]
    is_single_row = len(closest.steps) == 0
    tie_counts = "-" in last_date or (is_single_row and "." not in last_date)
    return tie_counts and _SHORT_YEAR_FIRST in tied_formats


def _refuse_disagreement(readings: list[_DateReading], cells: np.ndarray, lines: Sequence[int]) -> None:
    """Raise `AmbiguousDates` for the first cell on which the readings differ."""
    first, *others = readings
    differs = np.zeros(len(cells), bool)
    for other in others:
        differs |= ~np.isnat(first.times) & (first.times != other.times)
    if not differs.any():
        return
    if any(reading.format == _SHORT_YEAR_FIRST for reading in readings):
        either = "year first or last"
    else:
        either = "day first or month first"
    row = int(differs.argmax())
    raise AmbiguousDates(f"line {lines[row]}: {cells[row]!r} may be {either}; write dates as 2024-01-31")


def _separate_date_parts(date: str) -> str:
    """Turn a date such as `Wed, 31st January 2024` into `31 jan 2024`."""
    text = " ".join(_DATE_PART.findall(_NEEDLESS_LETTERS.sub(" ", date.lower())))
    return text if re.search(r"\d", text) else ""  # pandas would read "now"


def _iso_without_offsets(cells: np.ndarray) -> list[str]:
    """Return the cells without their offsets if all are written as in ISO 8601, and otherwise nothing."""
    if not len(cells) or not _ISO.match(cells[0]):
        return []
    text = "\n".join(cells.tolist())
    local = _ISO.findall(text)
    line_count = text.count("\n") + 1  # a cell may have several
    return local if len(local) == len(cells) == line_count else []


def _split_date_and_time(cell: str) -> tuple[str, str]:
    """Return a cell's date as it is written, and its time of day in a form that `pd.to_timedelta` reads."""
    if simple := _SIMPLE.fullmatch(cell):  # the usual case, quickly
        date, hour_and_minute, second = simple.groups(":00")
        return date, hour_and_minute + second
    cell = cell.strip(" \t[]")[:_LONGEST_TIME]
    if not cell:
        return "", "NaT"
    if compact := _COMPACT.match(cell):
        cell = _with_separators(compact) + cell[compact.end() :]
    time_of_day = _TIME_OF_DAY.search(cell)
    if not time_of_day:
        return cell, "0:0:0"

    hour, minute, second, fraction, half, year = time_of_day.groups("")
    if half:
        hour = str(int(hour) % 12 + (12 if half in "pP" else 0))
    decimals = fraction[1:10]  # without the mark, and down to nanoseconds
    date = sys.intern(cell[: time_of_day.start()] + year)  # many rows share it
    return date, f"{hour}:{minute}:{second or 0}.{decimals or 0}"


def _with_separators(compact: re.Match[str]) -> str:
    """Turn a match of 20240131T2359 into `2024-01-31 23:59:00`."""
    year, month, day, hour, minute, second = compact.groups("00")
    if compact["hour"]:
        return f"{year}-{month}-{day} {hour}:{minute}:{second}"
    if compact["day"]:
        return f"{year}-{month}-{day}"
    return f"{year}-{month}"
