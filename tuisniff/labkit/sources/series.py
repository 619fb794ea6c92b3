"""A source of inputs for a learner, which plays a time series, a row at each step.

Whatever the user shows takes the place of the next rows' values. A pass is one run through the first
`use_first` rows. An incident is a fault that the user adds to the coming rows. The pad is the grid that the
user draws on: a column for each coming row and a row for each level, from -1 (blank) to 1 (ink). `stream`,
`linger`, `random` and `show` each return a batch, (rows, columns). A verb is a method that a user's command
may call.
"""

from dataclasses import replace
from mimetypes import guess_type
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, frozen
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source
from tuisniff.stimuli.randomness import uniforms
from tuisniff.stimuli.series import load_series, shop
from tuisniff.stimuli.series.table import MAX_ROWS
from tuisniff.stimuli.series.wording import format_times

PAD_LEVELS = 16
PAD_ROWS = 20  # of the series, that a drawing lasts
PAD = (PAD_LEVELS, PAD_ROWS)
# The pad's bottom and top, in usual ranges above the usual low end.
PAD_BOTTOM = -0.5
PAD_TOP = 1.5
SPIKE = 1.5  # its height, in usual ranges
INCIDENTS = {"spike": 2, "dropout": 10, "drift": 72}  # and the rows that each lasts
BLOCK = 64  # rows that share one estimate of what is usual
RECENT = 512  # rows that the estimate is taken from
OUTLIERS = 50  # one value in so many, at each end, is left out of that estimate
VAST = 1e300  # differences of larger values could overflow


def pack(values: np.ndarray, times: np.ndarray | None, names: list[str], title: str) -> State:
    """Return a series as a lab's data. `values` has a column for each name."""
    data: State = {"values": frozen(values)}
    if times is not None:
        data["times"] = frozen(times.view(np.int64))
    return data | {"label": printable(title), "label_of_values": "\n".join(names)}


class SeriesSource(Source):
    """An input is a row of values. Data with no values stands for the built-in series.

    Data that is `live` may gain rows at its end. So nothing here lets the rows that have not been played, or
    their number, decide what is shown.
    """

    PARAMETERS = Parameters(
        NOISE, Parameter("use_first", MAX_ROWS, "How many rows are played before starting over", 1)
    )
    STATE = ("turn", "row", "pending", "holding")  # the attributes that are saved

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.take(data)
        self.turn = 0  # how many rows of this pass have been played
        self.row = 0  # the one to linger on
        self.pending = np.zeros(len(INCIDENTS), np.int64)  # the rows that each incident has yet to last
        self.holding = False  # whether steps play no row

    def take(self, data: State) -> None:
        """Unpack the data, which may be a longer version of the present data, and check its shapes."""
        self.data = data
        self.live = bool(data.get("live"))
        if "values" not in data:
            series = shop.shop(self.seed)
            data = pack(series.values[:, None], series.times, [series.name], "")
        self.values: np.ndarray = data["values"]
        self.times: np.ndarray | None = data["times"].view("datetime64[ms]") if "times" in data else None
        self.names: list[str] = data["label_of_values"].split("\n")
        values_fit = self.values.dtype == float and self.values.shape[1:] == (len(self.names),)
        times_fit = self.times is None or self.times.shape == self.values.shape[:1]
        if not (values_fit and times_fit and len(self.values)):
            raise UserError("the values, their names and their times do not fit together")

    @classmethod
    def read(cls, path: Path | None, size: Size | None, column: str | None = None) -> tuple[State, Settings]:
        """Return one column of a table as data, and no settings. With no path, the data has no values."""
        if size is not None:
            raise UserError("a series has no size")
        if path is None:
            return {"label": ""}, {}
        if path.is_dir() or (guess_type(path)[0] or "").startswith(("image", "audio")):
            raise UserError(f"this lab takes a table, such as a CSV file, not {path.name}")
        series = load_series(path, column)
        return pack(series.values[:, None], series.times, [series.name], path.stem), {}

    @classmethod
    def count(cls, data: State) -> int:
        """Return the number of rows."""
        return len(data["values"]) if "values" in data else shop.ROWS

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        """Return the parameters, with all the rows as the default and the limit of `use_first`."""
        rows = MAX_ROWS if data.get("live") else cls.count(data)
        use_first = replace(cls.PARAMETERS["use_first"], default=rows, high=rows, step=max(rows // 20, 1))
        return Parameters(*cls.PARAMETERS, use_first)

    @property
    def chosen_part(self) -> str:
        """The names of the columns that are played, for results to mention."""
        return ", ".join(self.names)

    @property
    def in_use(self) -> int:
        """How many rows are played in each pass."""
        return min(self.settings["use_first"], self.stimulus_count)

    @property
    def steps_left(self) -> int:
        """How many rows this pass has yet to play."""
        return max(self.in_use - self.turn, 0)

    @property
    def next_row(self) -> int:
        """The index of the row to play next, which is 0 once a pass has ended."""
        return self.turn if self.steps_left else 0

    def when(self, row: int) -> str:
        """Return a row's time, as exactly as the step between rows calls for, or else its number."""
        if self.times is None:
            return f"row {row + 1:,}"
        start = max(row - 3, 0)
        neighbours = self.times[start : row + 4]
        return format_times(neighbours, shortest=True)[row - start]

    def usual(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each column, the low end of its values before `row`, and the size of their range."""
        last = row - row % BLOCK if row >= BLOCK else row
        recent = self.values[max(last - RECENT, 0) : last + 1].clip(-VAST, VAST)
        ordered = np.sort(recent, axis=0)  # NaN goes last
        known = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0), 1)
        left_out = known // OUTLIERS
        columns = np.arange(len(self.names))
        low = np.nan_to_num(ordered[left_out, columns])
        high = np.nan_to_num(ordered[known - 1 - left_out, columns])
        range_if_constant = np.where(low == 0, 1, np.abs(low) / 10)
        return low, np.where(high > low, high - low, range_if_constant)

    def stream(self, step: int, count: int) -> np.ndarray:
        """Play the next rows. The batch is short at the end of a pass, and empty while holding."""
        return self.values[:0] if self.holding else self._play(step, self._coming(count))

    def linger(self, step: int) -> np.ndarray:
        """Play the value of `row` again, in the next row's place."""
        self._require_rows(1, "repeating a value")
        row = self.row
        values = self._play(step, self.values[row][None])
        self.row = row
        return values

    def random(self, step: int) -> np.ndarray:
        """Play the value of a random row, up to the next one, in the next row's place."""
        self._require_rows(1, "a random value")
        row = int(uniforms(self.seed, step, count=1, width=1)[0, 0] * (self.next_row + 1))
        return self._play(step, self.values[row][None])

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        """Play the coming rows, with the values that a drawing gives them."""
        self._require_rows(PAD_ROWS, "a drawing")
        return self._play(step, self.drawn(picture))

    def drawn(self, picture: np.ndarray) -> np.ndarray:
        """Return the coming values, moved to the middle of the ink in each inked column of a drawing."""
        low, reach = self.usual(self.next_row)
        values = self._coming(PAD_ROWS).copy()
        ink = (picture[::-1, : len(values)] + 1).astype(float)  # from the bottom up, with 0 for none
        inked = ink.any(axis=0)
        weighted_heights = np.linspace(PAD_BOTTOM, PAD_TOP, PAD_LEVELS)[:, None] * ink
        mean_heights = weighted_heights.sum(axis=0)[inked] / ink.sum(axis=0)[inked]
        values[inked] = low + reach * mean_heights[:, None]
        return values

    @property
    def pad(self) -> np.ndarray:
        """The coming values of the first column, for a drawing to start from."""
        low, reach = self.usual(self.next_row)
        values = self._coming(PAD_ROWS)[:, 0].clip(-VAST, VAST)
        span = PAD_TOP - PAD_BOTTOM
        with np.errstate(over="ignore"):
            heights = (values - low[0]) / reach[0]
            levels = np.rint((heights - PAD_BOTTOM).clip(0, span) / span * (PAD_LEVELS - 1))
        level_of_row = np.arange(PAD_LEVELS)[::-1, None]
        picture = np.full(PAD, -1, np.float32)
        picture[:, : len(values)][level_of_row == levels] = 1
        return picture

    @property
    def pad_shape(self) -> tuple[int, ...]:
        return PAD

    def _coming(self, count: int) -> np.ndarray:
        """Return the next `count` rows, or as many as this pass has left."""
        return self.values[self.next_row : min(self.next_row + count, self.in_use)]

    def lacks(self, rows: int) -> bool:
        """Return whether so many more rows would go past what a live series has yet received."""
        return self.live and self.turn + rows > self.stimulus_count

    def _require_rows(self, rows: int, what: str) -> None:
        """Raise `UserError` if the rows that `what` would use up have not come yet."""
        if self.lacks(rows):
            raise UserError(f"{what} uses up rows that have not come yet; rewind, or pause and wait")

    def _play(self, step: int, values: np.ndarray) -> np.ndarray:
        """Move on by a row for each of `values`, and return them with any noise and incidents."""
        first = self.next_row
        self.turn = first + len(values)
        self.row = self.turn - 1
        if not self.settings["noise"] and not self.pending.any():
            return values.copy()
        return self._disturbed(step, values.copy(), np.arange(first, self.turn))

    def _disturbed(self, step: int, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Add noise and the pending incidents to `values`, in proportion to what is usual at their `rows`."""
        low, reach = self._usual_at_each(rows)
        rows_left = self.pending[:, None] - np.arange(len(rows))  # of each incident, at each row
        spike_left, dropout_left, drift_left = rows_left[:, :, None]
        self.pending = np.maximum(self.pending - len(rows), 0)

        noise = self.settings["noise"] / 100
        jitter = noise * (uniforms(self.seed, step, len(rows), width=len(self.names), channel=1) - 0.5)
        spike = np.where(spike_left > 0, SPIKE, 0)
        drift = np.where(drift_left > 0, 1 - (drift_left - 1) / INCIDENTS["drift"], 0)
        with np.errstate(over="ignore"):
            values += reach * (jitter + spike + drift)
        dropped = np.where(low > 0, 0, low - reach / 2)
        return np.where(dropout_left > 0, dropped, values)

    def _usual_at_each(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return `usual` for each of some rows, as two arrays. It is estimated once for each block."""
        block_starts = np.where(rows < BLOCK, rows, rows - rows % BLOCK)
        blocks, block_of_row = np.unique(block_starts, return_inverse=True)
        estimates = np.array([self.usual(row) for row in blocks.tolist()])
        low, reach = estimates[block_of_row].transpose(1, 0, 2)
        return low, reach

    def begin(self, incident: str) -> None:
        """Start one of `INCIDENTS` at the next row."""
        if incident not in INCIDENTS:
            raise UserError(f"there is no incident {incident!r}; choose from {', '.join(INCIDENTS)}")
        self.pending[list(INCIDENTS).index(incident)] = INCIDENTS[incident]

    def pick(self, by: int = 0, number: int | None = None) -> str:
        """Choose the row for `linger` to repeat: `number`, from 1, or else `by` rows on. Return a message."""
        among = max(self.turn, 1) if self.live else self.stimulus_count
        self.row = picked(self.row, by, number, among=among, noun="row")
        return f"Looking at {self.when(self.row)}"

    @verb
    def hold(self) -> str:
        """Make steps play no row, or let them play rows again."""
        self.holding = not self.holding
        return "Holding: steps play no row; ‹x› lets go" if self.holding else "Let go: the rows move on"

    def ranges(self) -> Ranges:
        """Return the least and the most that each value in an opened save may be."""
        rows = {"stimuli.turn": (0, self.stimulus_count), "stimuli.row": (0, self.stimulus_count - 1)}
        return rows | {"stimuli.pending": (0, max(INCIDENTS.values()))}
