"""The column headings that have a known meaning. Each is written as `normalise_heading` leaves it.

A heading is the name of a column in a table that a user has given, such as a CSV file.
"""

import re

LABEL_HEADINGS = ("label", "labels", "name", "class", "target", "digit")  # the likeliest first
COUNTER_HEADING = re.compile(
    r"""
    (?P<identifier> (?:.*[ ])?id | index | idx | unnamed[ ]0 | \# )  # these always number the rows
    | n[or] | row | record | step | epoch | iter(ation)? | seq | t   # these may also be measurements
    """,
    re.VERBOSE,
)
DATE_HEADING = re.compile(r"date|datum|fecha|dato")
TIME_OF_DAY_HEADING = re.compile(r"time|(uhr)?zeit|heure|hora|ora|tijd|tid")
# Any heading with a word for a date or a time in it, such as "start date", "unix time" or "created at".
TIME_HEADING = re.compile(
    rf"""
    (.*[ ])?
    ( {DATE_HEADING.pattern} | {TIME_OF_DAY_HEADING.pattern}
    | datetime | timestamp | zeitstempel | epoch | unix\w* | ts | ds | at$ )
    ([ ].*)?
    """,
    re.VERBOSE,
)
# Columns that place a row in the calendar, and so are neither measurements nor names of sensors.
DATE_PART_HEADINGS = ("year", "month", "day", "hour", "minute", "second")
CALENDAR_HEADINGS = (*DATE_PART_HEADINGS, "week", "weekday", "day of week", "quarter")

_CLASS_HEADING = re.compile(
    r"(.* )?(labels?|class|target|species|variety|type|category|group|cluster|digit|diagnosis|outcome)( id)?"
)
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD_OR_LONE_HASH = re.compile(r"[^\W_]+|^#$")


def normalise_heading(name: str) -> str:
    """Return a name's words in lower case with spaces between: `sensorID` and `Sensor_id` are `sensor id`."""
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", name)
    return " ".join(_WORD_OR_LONE_HASH.findall(spaced.casefold()))


def is_class_heading(heading: str) -> bool:
    return heading in LABEL_HEADINGS or bool(_CLASS_HEADING.fullmatch(heading))


def is_known_heading(heading: str) -> bool:
    """Whether it is a usual heading for labels, values, row numbers or times."""
    if heading in LABEL_HEADINGS or heading == "value":
        return True
    return bool(COUNTER_HEADING.fullmatch(heading) or TIME_HEADING.fullmatch(heading))
