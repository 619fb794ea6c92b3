"""The series lab: a detector that is shown a time series, and the record of what it found.

Each of a detector's layers watches one measurement of the series, and bursts when that is unfamiliar; how
hard it does so is its surprise. Bursts add to a fading level, which raises an alarm at a threshold. A pass is
one run through the table, and `source.turn` counts the rows of it that have been played. A `live` source is
one whose rows are still arriving. A naive detector has learned nothing. A `@verb` is a method that a user's
command calls; it returns a message for the screen.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import Ranges, State
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import Afresh, Lab, cached_for_step
from tuisniff.labkit.sources.series import SeriesSource
from tuisniff.labs.series.detectors import Detectors
from tuisniff.labs.series.measures import MEASURES, Played
from tuisniff.labs.series.record import FULL_BURST, Record, RecordedRows
from tuisniff.models.custom.files import Scripts
from tuisniff.models.learner import kernels
from tuisniff.models.series import LAYERS, SeriesDetector
from tuisniff.stimuli.series.wording import format_times, format_value

FOLLOWING = -1  # in place of the cursor's row, while the view follows the latest
FILE_SPEED = 1000  # steps a second, on a user's file
LIVE_SPEED = 100_000  # and on rows that are still arriving


class SeriesLab(Lab[SeriesSource]):
    """Plays a table's rows in order, one to a step, to a detector for each column that is watched.

    Each pass starts with naive detectors, since one that had seen the rows to come would be cheating.
    """

    SOURCE = SeriesSource
    PARAMETERS = SeriesDetector.PARAMETERS
    MEASURES = MEASURES
    NO_RULE_FILE = "the series detector is compiled, so it has no file to edit"
    DISPLAY_STATE = ("cursor", "column", "measured")  # attributes that are saved
    # The lab's own actions, each with its label, its command and perhaps a key.
    EXTRAS = (
        Extra("Inject a spike", Command("inject", {"incident": "spike"}), key="S", hint="spike"),
        Extra("Inject a dropout", Command("inject", {"incident": "dropout"}), key="O", hint="dropout"),
        Extra("Inject a drift", Command("inject", {"incident": "drift"}), key="D", hint="drift"),
        Extra("Go to the next alarm", Command("next_alarm"), key="j", hint="alarm"),
        Extra("Go to the alarm before", Command("previous_alarm"), key="k", hint="back"),
        Extra("Show the next column that is watched", Command("next_column")),
        Extra("Hold the rows still, or let go", Command("hold")),
        Extra("Start afresh from the first row", Command("restart")),
    )
    SPEED = 50  # steps a second

    learner: Detectors
    sample_every = 64  # the fewest steps between samples of the measures

    def __init__(self, seed: int, settings: Settings, data: State, scripts: Scripts | None = None) -> None:
        # Data names its lab only in a session from the old save format 1 that changed from words to a series.
        # Such a session has no settings for the detector, and is played with `schedule` off.
        if "lab" in data:
            settings = {"schedule": False} | settings
        super().__init__(seed, settings, data, scripts)

    def build(self) -> None:
        """Make a naive detector for each column, and an empty record."""
        columns = len(self.source.names)
        self.learner = Detectors(columns, self.seed, self.learner_settings)
        self.record = Record(columns)
        self.cursor = FOLLOWING  # the row that the user has turned to
        self.column = 0  # and its column
        self.measured = np.zeros((columns, len(LAYERS)))  # what the layers were last shown
        if "values" in self.source.data:  # it is not the built-in series
            self.SPEED = LIVE_SPEED if self.source.live else FILE_SPEED

    def display_logs(self) -> dict[str, Any]:
        """Return the growing logs that are saved with the lab, by their names in the save."""
        return super().display_logs() | {"notes.record": self.record}

    def ranges(self) -> Ranges:
        """Return the valid ranges of a save's cursor and column. Refuse a record of the wrong length."""
        if not self.source.turn <= len(self.record) <= self.source.stimulus_count:
            raise UserError("the saved scores do not fit the series")
        return {
            "notes.cursor": (FOLLOWING, self.source.stimulus_count - 1),
            "notes.column": (0, len(self.learner) - 1),
        }

    def largest_batch(self) -> int:
        """Return the most rows that `learn` may be given at once, so that a batch stays within one pass."""
        rows_left = self.source.in_use - self.source.next_row
        return min(self.source.largest_batch, rows_left)

    def learn(self, inputs: np.ndarray) -> None:
        """Score and learn a batch, (rows, columns), and record the results. A new pass first forgets all."""
        if not len(inputs):
            return
        first = self.source.turn - len(inputs)  # the source has already moved past these rows
        if first == 0:
            self.learner.brainwash()
        found = self.learner.ponder(inputs, self.times_of(first, self.source.turn))
        rows = RecordedRows(
            value=inputs,
            expected=found.expected,
            score=found.surprise.mean(axis=2),
            level=found.level,
            threshold=np.full(inputs.shape, self.learner[0].threshold),
            alarm=found.alarm,
            bursts=np.ceil(FULL_BURST * found.surprise).astype(np.uint8),
        )
        self.record.write(first, rows)
        self.measured = np.nan_to_num(found.measured[-1])
        if not self.source.live:  # there, a row that comes must not pull the user away from an alarm
            self.cursor = FOLLOWING

    def times_of(self, first: int, end: int) -> np.ndarray | None:
        """Return the times of the rows from `first` up to `end`, or None if the table has no times."""
        return None if self.source.times is None else self.source.times[first:end]

    def apply(self, command: Command) -> str | Afresh:
        """Carry out a command. One that is marked "aside" only takes a step that plays no row."""
        if command.arguments.get("aside"):  # only saves from the old format 1 have these
            self.step_on(lambda step: self.source.values[:0])
            return "A step aside"
        return super().apply(command)

    @property
    def row(self) -> int:
        """The row in view: the cursor's, or else the latest."""
        return max(self.source.turn - 1, 0) if self.cursor == FOLLOWING else self.cursor

    @cached_for_step
    def alarms(self) -> list[tuple[int, int]]:
        """Return the row and column of each alarm, in order."""
        return self.record.alarms()

    def describe(self, row: int, column: int) -> str:
        """Give a row's time and value and, once it has been played, what was expected and its level."""
        heading = f"{self.source.when(row)}: {self.source.names[column]:.20}"
        found = self.record.read(row, row + 1)
        if not len(found.value):
            return f"{heading} {format_value(self.source.values[row, column], 5)}"
        words = f"{heading} {format_value(found.value[0, column], 5)}"
        expected = found.expected[0, column]
        if np.isfinite(expected):
            words += f", expected {format_value(expected, 4)}"
        return f"{words}, level {found.level[0, column]:.1f}"

    def warm_up_from_the_end(self) -> None:
        """Compile the part of the detector that judges spikes."""
        kernels("series.kernel").compile_spikes()

    @verb
    def inject(self, incident: str) -> str:
        """Start a "spike", "dropout" or "drift" at the next row and, unless live, play that row."""
        self.source.begin(incident)
        if self.source.live:
            return f"A {incident} starts with the next row"
        self.step_on(self.source.stream, 1)
        return f"Inject a {incident}"

    @verb
    def pick(self, by: int = 0, number: int | None = None, column: int | None = None) -> str:
        """Move the cursor to row `number`, counted from 1, or else on `by` so many, and to any `column`."""
        self.source.pick(by, number)
        self.cursor = self.source.row
        if column is not None:
            self.column = column % len(self.learner)
        return self.describe(self.cursor, self.column)

    @verb
    def next_alarm(self) -> str:
        return self._turn_to_alarm(forwards=True)

    @verb
    def previous_alarm(self) -> str:
        return self._turn_to_alarm(forwards=False)

    def _turn_to_alarm(self, forwards: bool) -> str:
        """Turn to the next alarm or the one before, and past either end to the latest row."""
        alarms = self.alarms()
        here = (self.cursor, self.column)
        if self.cursor == FOLLOWING:
            index = 0 if forwards else len(alarms) - 1
        else:
            index = bisect_right(alarms, here) if forwards else bisect_left(alarms, here) - 1
        if not 0 <= index < len(alarms):
            self.cursor = FOLLOWING
            return "Back at the latest row" if alarms else "There is no alarm yet"
        self.cursor, self.column = alarms[index]
        return f"Alarm {index + 1:,}, {self.describe(*alarms[index])}"

    @verb
    def next_column(self) -> str:
        """Bring the table's next column into view, or after the last the first."""
        self.column = (self.column + 1) % len(self.learner)
        return f"Showing {self.source.names[self.column]}"

    @verb
    def restart(self, **changes: Any) -> str:
        """Make any `changes` to the settings, forget everything, and go back to the first row."""
        self.tune(**changes)
        self.source.turn = 0
        self.source.row = 0
        self.build()
        return "Started afresh from the first row"

    def measures(self) -> dict[str, float]:
        """Return the lab's measures by name: bursting, alarms, rows scored and the forecast's skill."""
        return MEASURES.take(Played(self.record, self.source.turn, self.alarms()))

    def untrained(self) -> dict[str, float]:
        """Return a naive detector's measures, for the charts to mark. It has no forecast, so that scores 0.

        Bursts and alarms are left out, since they are tallies of rows that a detector has learned from.
        """
        return {"foreseen": 0.0}

    def table(self) -> dict[str, Sequence[Any]]:
        """Return every scored row, as columns by heading, for export to CSV.

        Where several columns are watched, headings start with their names.
        """
        row_count = len(self.record)
        table: dict[str, Any] = {"row": range(1, row_count + 1)}
        times = self.times_of(0, row_count)
        if times is not None:
            table["time"] = format_times(times)
        found = self.record.read(0, row_count)
        fields = {
            "value": found.value,
            "score": found.score,
            "alarm": found.alarm.astype(int),
            "level": found.level,
            "threshold": found.threshold,
        }
        for column, name in enumerate(self.source.names):
            prefix = f"{name} " if len(self.source.names) > 1 else ""
            for heading, values in fields.items():
                table[prefix + heading] = values[:, column]
        return table
