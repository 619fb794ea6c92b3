"""A time series, a row at each step. Whatever the user shows takes the place of the next rows' values."""

from dataclasses import replace
from mimetypes import guess_type
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Parameter, Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, frozen
from tuisniff.labkit.commands import picked, verb
from tuisniff.labkit.source import NOISE, Source
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.series import load_series, shop
from tuisniff.stimuli.series.table import MAX_ROWS
from tuisniff.stimuli.series.wording import moments

PAD = (16, 20)  # levels, and the rows that a drawing lasts
INCIDENTS = {"spike": 2, "dropout": 10, "drift": 72}  # and the rows that each lasts
BLOCK = 64  # rows that share one estimate of what is usual
RECENT = 512  # rows that the estimate is taken from
VAST = 1e300  # differences of larger values could overflow


def pack(values: np.ndarray, times: np.ndarray | None, names: list[str], title: str) -> State:
    """`values` has a column for each name."""
    clock = {} if times is None else {"times": frozen(times.view(np.int64))}
    return {"values": frozen(values), **clock, "label": printable(title), "label_of_values": "\n".join(names)}


class SeriesSource(Source):
    """Data with no values is the built-in series. Data that is `live` may gain rows at its end.

    So nothing here lets the rows that have not been played, or their number, decide what is shown.
    """

    PARAMETERS = Parameters(
        NOISE, Parameter("use_first", MAX_ROWS, "How many rows are played before starting over", 1)
    )
    STATE = ("turn", "row", "pending", "holding")

    def __init__(self, seed: int, settings: Settings, data: State) -> None:
        super().__init__(seed, settings, data)
        self.take(data)
        self.turn = 0  # how many rows of this pass have been played
        self.row = 0  # the one to linger on
        self.pending = np.zeros(len(INCIDENTS), np.int64)  # the rows that each incident has yet to last
        self.holding = False  # whether steps play no row

    def take(self, data: State) -> None:
        self.data = data
        self.live = bool(data.get("live"))
        if "values" not in data:
            series = shop.shop(self.seed)
            data = pack(series.values[:, None], series.times, [series.name], "")
        self.values: np.ndarray = data["values"]
        self.times: np.ndarray | None = data["times"].view("datetime64[ms]") if "times" in data else None
        self.names: list[str] = data["label_of_values"].split("\n")
        fits = self.values.dtype == float and self.values.shape[1:] == (len(self.names),) and len(self.values)
        if not fits or (self.times is not None and self.times.shape != self.values.shape[:1]):
            raise UserError("the values, their names and their times do not fit together")

    @classmethod
    def read(cls, path: Path | None, size: Size | None, column: str | None = None) -> tuple[State, Settings]:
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
        return len(data["values"]) if "values" in data else shop.ROWS

    @classmethod
    def parameters_for(cls, data: State) -> Parameters:
        rows = MAX_ROWS if data.get("live") else cls.count(data)
        first = replace(cls.PARAMETERS["use_first"], default=rows, high=rows, step=max(rows // 20, 1))
        return Parameters(*cls.PARAMETERS, first)

    @property
    def chosen_part(self) -> str:
        return ", ".join(self.names)

    @property
    def in_use(self) -> int:
        return min(self.settings["use_first"], self.stimulus_count)

    @property
    def steps_left(self) -> int:
        return max(self.in_use - self.turn, 0)

    @property
    def next_row(self) -> int:
        return self.turn if self.steps_left else 0

    def when(self, row: int) -> str:
        """As exact a time as the step between rows calls for."""
        if self.times is None:
            return f"row {row + 1:,}"
        near = self.times[max(row - 3, 0) : row + 4]
        return moments(near, shortest=True)[min(row, 3)]

    def usual(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """For each column, the low end of its values lately, and how far they reach from there."""
        last = row - row % BLOCK if row >= BLOCK else row
        recent = np.sort(self.values[max(last - RECENT, 0) : last + 1].clip(-VAST, VAST), axis=0)
        counts = np.maximum((recent == recent).sum(axis=0), 1)
        columns = np.arange(len(self.names))
        low, high = (
            np.nan_to_num(recent[ends, columns]) for ends in (counts // 50, counts - 1 - counts // 50)
        )
        return low, np.where(high > low, high - low, np.where(low, np.abs(low) / 10, 1))

    def stream(self, step: int, count: int) -> np.ndarray:
        """A batch ends with its pass."""
        return self.values[:0] if self.holding else self._play(step, self._coming(count))

    def linger(self, step: int) -> np.ndarray:
        self._require(1, "repeating a value")
        row = self.row
        values = self._play(step, self.values[row][None])
        self.row = row
        return values

    def random(self, step: int) -> np.ndarray:
        self._require(1, "a random value")
        row = int(uniforms(self.seed, step, 1, 1)[0, 0] * (self.next_row + 1))
        return self._play(step, self.values[row][None])

    def show(self, step: int, picture: np.ndarray) -> np.ndarray:
        self._require(PAD[1], "a drawing")
        return self._play(step, self.drawn(picture))

    def drawn(self, picture: np.ndarray) -> np.ndarray:
        """The coming values, moved to the middle of the ink in each column of the picture that has any."""
        (low, reach) = self.usual(self.next_row)
        values = self._coming(PAD[1]).copy()
        ink = (picture[::-1, : len(values)] + 1).astype(float)
        inked = ink.any(axis=0)
        heights = np.linspace(-0.5, 1.5, PAD[0])[:, None] * ink
        values[inked] = low + reach * (heights.sum(axis=0)[inked] / ink.sum(axis=0)[inked])[:, None]
        return values

    @property
    def pad(self) -> np.ndarray:
        """The coming values, for a drawing to start from."""
        (low, reach) = self.usual(self.next_row)
        values = self._coming(PAD[1])[:, 0].clip(-VAST, VAST)
        with np.errstate(over="ignore"):
            heights = np.rint(((values - low[0]) / reach[0] + 0.5).clip(0, 2) / 2 * (PAD[0] - 1))
        picture = np.full(PAD, -1, np.float32)
        picture[:, : len(values)][np.arange(PAD[0])[::-1, None] == heights] = 1
        return picture

    @property
    def pad_shape(self) -> tuple[int, ...]:
        return PAD

    def _coming(self, count: int) -> np.ndarray:
        return self.values[self.next_row : min(self.next_row + count, self.in_use)]

    def lacks(self, rows: int) -> bool:
        return self.live and self.turn + rows > self.stimulus_count

    def _require(self, rows: int, what: str) -> None:
        if self.lacks(rows):
            raise UserError(f"{what} uses up rows that have not come yet; rewind, or pause and wait")

    def _play(self, step: int, values: np.ndarray) -> np.ndarray:
        first = self.next_row
        values = values.copy()
        noise = self.settings["noise"] / 100
        self.turn = first + len(values)
        self.row = self.turn - 1
        if not noise and not self.pending.any():
            return values
        rows = np.arange(first, self.turn)
        blocks, which = np.unique(np.where(rows < BLOCK, rows, rows - rows % BLOCK), return_inverse=True)
        low, reach = np.array([self.usual(row) for row in blocks.tolist()])[which].transpose(1, 0, 2)
        spike, dropout, drift = (self.pending[:, None] - np.arange(len(values)))[:, :, None]
        self.pending = np.maximum(self.pending - len(values), 0)
        jitter = noise * (uniforms(self.seed, step, len(values), len(self.names), 1) - 0.5)
        ramp = np.where(drift > 0, 1 - (drift - 1) / INCIDENTS["drift"], 0)
        with np.errstate(over="ignore"):
            values += reach * (jitter + 1.5 * (spike > 0) + ramp)
        return np.where(dropout > 0, np.where(low > 0, 0, low - reach / 2), values)

    def begin(self, incident: str) -> None:
        if incident not in INCIDENTS:
            raise UserError(f"there is no incident {incident!r}; choose from {', '.join(INCIDENTS)}")
        self.pending[list(INCIDENTS).index(incident)] = INCIDENTS[incident]

    def pick(self, by: int = 0, number: int | None = None) -> str:
        among = max(self.turn, 1) if self.live else self.stimulus_count
        self.row = picked(self.row, by, number, among=among, noun="row")
        return f"Looking at {self.when(self.row)}"

    @verb
    def hold(self) -> str:
        self.holding = not self.holding
        return "Holding: steps play no row; ‹x› lets go" if self.holding else "Let go: the rows move on"

    def ranges(self) -> Ranges:
        rows = {"stimuli.turn": (0, self.stimulus_count), "stimuli.row": (0, self.stimulus_count - 1)}
        return rows | {"stimuli.pending": (0, max(INCIDENTS.values()))}
