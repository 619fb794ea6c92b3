"""Following a mission's goals, which are met one after another.

A mission is a puzzle about a learner. Each goal has conditions (`when`) that must all be true at once, and
stay so for `hold` steps. A condition is a range for a measured number, and its shortfall is how far the
number lies outside that range, or 0 if it is met.
"""

from tuisniff.studies.missions.format import Goal


class GoalTracker:
    """Knows which goal is next, how near it is, and how long its conditions have held."""

    def __init__(self, goals: list[Goal]) -> None:
        self.met = 0  # how many goals have been met
        self._goals = goals
        self._nearness = 0.0  # to the current goal, from 0 to 1
        self._true_since: int | None = None  # the step from which all its conditions have been true
        self._worst_shortfalls: list[float] = []  # the furthest that each of them has been from true

    @property
    def current(self) -> Goal:
        """The next goal to meet, or the last if all are met."""
        return self._goals[min(self.met, len(self._goals) - 1)]

    @property
    def all_met(self) -> bool:
        return self.met == len(self._goals)

    @property
    def progress(self) -> float:
        """The share of all the goals that is done."""
        return (self.met + self._nearness) / len(self._goals)

    def steps_held(self, step: int) -> int:
        """Return for how long, at `step`, the current goal's conditions have all been true."""
        return 0 if self._true_since is None else step - self._true_since

    def update(self, values: list[float], step: int) -> bool:
        """Take the values of the current goal's conditions. If it is now met, move on and return True."""
        goal = self.current
        shortfalls = [condition.shortfall(value) for condition, value in zip(goal.when, values, strict=True)]
        if any(shortfalls):
            self._true_since = None
        elif self._true_since is None:
            self._true_since = step
        self._update_nearness(shortfalls, step)
        if any(shortfalls) or self.steps_held(step) < goal.hold:
            return False
        self.met += 1
        self._true_since = None
        self._worst_shortfalls = []
        return True

    def _update_nearness(self, shortfalls: list[float], step: int) -> None:
        """Set `_nearness` to the smallest share of its worst shortfall that any condition has made up.

        If the goal must be held, that counts for one half, and the share of the steps held for the other.
        """
        self._worst_shortfalls = list(map(max, self._worst_shortfalls or shortfalls, shortfalls))
        self._nearness = min(
            1 - shortfall / worst if worst else 1
            for shortfall, worst in zip(shortfalls, self._worst_shortfalls, strict=True)
        )
        if hold := self.current.hold:
            self._nearness = (self._nearness + self.steps_held(step) / hold) / 2
