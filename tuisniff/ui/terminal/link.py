"""How many bytes may be sent now, so that a key's answer never queues behind seconds of pictures."""

from collections import deque
from math import inf

QUERY = "\x1b[6n"  # the terminal answers once it has drawn all that came before
MODEST = 20_000  # bytes a second, where the link cannot be measured
QUEUE = 0.16  # the most seconds of output to have waiting on the way
LEAST_WINDOW = 1200
FIRST_BURST = 5000
GIVEN_UP = 10  # seconds, after which an answer is taken to be lost


def describe(rate: float) -> str:
    return "unlimited" if rate == inf else f"{rate / 1e3:g} kB/s" if rate < 1e6 else f"{rate / 1e6:g} MB/s"


class Link:
    """Keeps the bytes in flight to what the link delivers in a round trip, or else to a fixed rate.

    A multiplexer such as tmux answers queries itself, at once, so behind one they measure nothing.
    """

    def __init__(self, bandwidth: float | None, measurable: bool, now: float) -> None:
        self.bandwidth = bandwidth  # bytes a second; None finds it out
        self._measurable = measurable
        self._answers = False
        self._flights: deque[tuple[float, int, int]] = deque()  # when, its bytes, and all then in flight
        self._window = float(FIRST_BURST)
        self._round_trip = inf
        self._credit = float(FIRST_BURST)
        self._clock = now

    @property
    def rate(self) -> float | None:
        """The fixed rate in force, if the link is not being measured."""
        return self.bandwidth or (None if self._answers else MODEST)

    def start_over(self) -> None:
        """The answers that are awaited have been lost."""
        self._flights.clear()
        self._window = LEAST_WINDOW
        self._round_trip = inf

    def allowance(self, now: float) -> float:
        if self._flights and now > self._flights[0][0] + GIVEN_UP and self._answers:
            self.start_over()
        if self.rate is None:
            # One frame that filled the window would leave the link idle while its answer came back.
            frame = self._window * QUEUE / (self._round_trip + QUEUE) / 2
            return min(self._window - self._in_flight(), max(frame, LEAST_WINDOW))
        if self.rate == inf:
            return inf
        most = max(QUEUE * self.rate, LEAST_WINDOW, self._credit)
        self._credit = min(self._credit + (now - self._clock) * self.rate, most)
        self._clock = now
        return self._credit

    def sending(self, size: int, now: float) -> tuple[str, str]:
        """Count a frame of `size` bytes, and return what to send before and after it."""
        if self.rate not in (None, inf):
            self._credit -= size
        # A terminal that has not answered the first queries is not asked again.
        if self.bandwidth or not self._measurable or (self._flights and not self._answers):
            return "", ""
        first = self._round_trip == inf and not self._flights
        if first:  # with nothing ahead of it, this one times the bare round trip
            self._flights.append((now, 0, 0))
        self._flights.append((now, size, self._in_flight() + size))
        return QUERY if first else "", QUERY

    def answered(self, now: float) -> None:
        if not self._flights:
            return
        sent, _, ahead = self._flights.popleft()
        took = max(now - sent, 1e-4)
        self._answers = True
        self._round_trip = min(self._round_trip, took)
        fitting = ahead / took * (self._round_trip + QUEUE) + 0.8 * LEAST_WINDOW  # and room for a frame
        if took > self._round_trip + QUEUE:
            self._window = max(min(self._window, fitting), LEAST_WINDOW)
        else:
            self._window = max(self._window, min(fitting, 2 * self._window))

    def awaits_answer(self, now: float) -> bool:
        """Whether one is still to come, which would land in the shell if the program ended now."""
        return bool(self._flights) and (self._answers or now < self._flights[0][0] + 0.7)

    def _in_flight(self) -> int:
        return sum(size for _, size, _ in self._flights)
