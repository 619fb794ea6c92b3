"""Flow control: how many bytes may be sent now, so that a key's answer never queues behind pictures.

Each frame ends with a query of the cursor's position. The time until the terminal answers measures the link.

The link is the connection to the terminal, such as ssh. Bytes are in flight from when they are sent until
their frame's query is answered, and the window is the most that may be in flight. `now` is in seconds.
"""

from collections import deque
from math import inf
from typing import NamedTuple

QUERY = "\x1b[6n"  # the terminal answers once it has drawn all that came before
FALLBACK_RATE = 20_000  # bytes a second, where the link cannot be measured
QUEUE_SECONDS = 0.16  # the most output to have waiting on the way
LEAST_WINDOW = 1200  # bytes
FIRST_BURST = 5000  # bytes that may be sent before anything is known of the link
LOST_SECONDS = 10  # after which an answer is taken to be lost
FIRST_ANSWER_SECONDS = 0.7  # after which a terminal that has never answered is not waited for


def describe(rate: float) -> str:
    """Return a number of bytes a second as text, such as `30 kB/s`."""
    if rate == inf:
        return "unlimited"
    if rate < 1e6:
        return f"{rate / 1e3:g} kB/s"
    return f"{rate / 1e6:g} MB/s"


class SentFrame(NamedTuple):
    """A frame whose query has not been answered yet."""

    time: float
    size: int  # in bytes
    in_flight: int  # all the unanswered bytes when it was sent, its own included


class Link:
    """Keeps the bytes in flight to what the link delivers in a round trip, or else to a fixed rate.

    A multiplexer such as tmux answers queries itself, at once, so a link behind one is not `measurable`.
    """

    def __init__(self, bandwidth: float | None, measurable: bool, now: float) -> None:
        self.bandwidth = bandwidth  # bytes a second; None finds it out
        self._measurable = measurable
        self._has_answered = False
        self._unanswered: deque[SentFrame] = deque()
        # For a measured link.
        self._window = float(FIRST_BURST)  # the most bytes to have in flight
        self._round_trip = inf  # the quickest answer so far, in seconds
        # For a fixed rate: a token bucket.
        self._credit = float(FIRST_BURST)  # the bytes that may be sent
        self._credited_at = now

    @property
    def rate(self) -> float | None:
        """The fixed rate in force, or None if the link is being measured."""
        if self.bandwidth:
            return self.bandwidth
        return None if self._has_answered else FALLBACK_RATE

    def start_over(self) -> None:
        """Give up on the answers that are awaited, and measure the link afresh."""
        self._unanswered.clear()
        self._window = LEAST_WINDOW
        self._round_trip = inf

    def allowance(self, now: float) -> float:
        """Return how many bytes the next frame may have."""
        if self._has_answered and self._unanswered and now > self._unanswered[0].time + LOST_SECONDS:
            self.start_over()
        if self.rate is None:
            return self._room_in_window()
        if self.rate == inf:
            return inf
        self._add_credit(self.rate, now)
        return self._credit

    def _room_in_window(self) -> float:
        """Return the bytes that the next frame may have on a measured link."""
        # One frame that filled the window would leave the link idle while its answer came back.
        largest_frame = self._window * QUEUE_SECONDS / (self._round_trip + QUEUE_SECONDS) / 2
        return min(self._window - self._in_flight(), max(largest_frame, LEAST_WINDOW))

    def _add_credit(self, rate: float, now: float) -> None:
        """Add the bytes that `rate` has earned since the last time, up to the bucket's limit."""
        most = max(QUEUE_SECONDS * rate, LEAST_WINDOW, self._credit)
        self._credit = min(self._credit + (now - self._credited_at) * rate, most)
        self._credited_at = now

    def sending(self, size: int, now: float) -> tuple[str, str]:
        """Count a frame of `size` bytes, and return the queries to send before and after it."""
        if self.rate not in (None, inf):
            self._credit -= size
        ignores_queries = bool(self._unanswered) and not self._has_answered
        if self.bandwidth or not self._measurable or ignores_queries:
            return "", ""
        before = ""
        if self._round_trip == inf and not self._unanswered:
            before = QUERY  # with nothing ahead of it, this one times the bare round trip
            self._unanswered.append(SentFrame(now, size=0, in_flight=0))
        self._unanswered.append(SentFrame(now, size, self._in_flight() + size))
        return before, QUERY

    def answered(self, now: float) -> None:
        """Take the answer to the oldest query. Shrink the window if it was late, or else let that grow."""
        if not self._unanswered:
            return
        frame = self._unanswered.popleft()
        took = max(now - frame.time, 1e-4)
        self._has_answered = True
        self._round_trip = min(self._round_trip, took)
        on_time = self._round_trip + QUEUE_SECONDS
        delivery_rate = frame.in_flight / took
        fitting = delivery_rate * on_time + 0.8 * LEAST_WINDOW  # and room for a frame
        if took > on_time:
            self._window = max(min(self._window, fitting), LEAST_WINDOW)
        else:
            self._window = max(self._window, min(fitting, 2 * self._window))

    def awaits_answer(self, now: float) -> bool:
        """Return whether an answer is still to come, which would land in the shell if the program ended."""
        if not self._unanswered:
            return False
        return self._has_answered or now < self._unanswered[0].time + FIRST_ANSWER_SECONDS

    def _in_flight(self) -> int:
        return sum(frame.size for frame in self._unanswered)
