"""Reads a lab's tour from its TOML file, and tracks how far along it a user is.

A lab is a learner with its input, and its tour is a guided introduction in a series of stops. A stop says
something, may reveal panes (boxes on the screen), and may wait for actions (what keys do) or for a guess at a
multiple-choice question. A measure is a named number about the learner.

`enter` plays tours/LAB.toml. It has the keys of `TourFile`, and each `[[stop]]` has those of `Stop`. A stop
says up to two lines of 78 columns, in which `{held}` is a measure and `‹d›` is a key, and offers up to three
guesses. docs/reference/keys.md names the actions, and `when` has a mission's conditions. The tests play every
tour, and check those.
"""

from pathlib import Path

import msgspec

from tuisniff.core.files import bundled
from tuisniff.studies.missions.format import Condition


class Stop(msgspec.Struct, forbid_unknown_fields=True):
    """One stop of a tour. It waits for a guess if it has any, or for its keys, or else for Enter."""

    say: str  # `{name}` is a measure of the running lab
    reveal: list[str] = []  # panes, of which the first is put in focus; "*" is all the rest
    press: list[str] = []  # actions, in order
    steps: int = 0  # how many steps the action `go`, which lets the lab run, then takes
    speed: float = 0  # and how fast, if not at the lab's own speed
    guess: list[str] = []  # the choices that are offered
    answer: int = 0  # which of the last guesses this stop shows to be right, from 1
    when: list[Condition] = []  # what must be true of the lab for `say` to be; the tests check it


class TourFile(msgspec.Struct, forbid_unknown_fields=True):
    """The whole of a tour's TOML file."""

    stop: list[Stop]
    data: str = ""  # the name of a bundled set, if it is not taken on the lab's usual data
    settings: dict[str, bool | int | float | str] = {}


def tour_path(lab: str) -> Path:
    return bundled("tours") / f"{lab}.toml"


class Tour:
    """A tour that is being taken."""

    def __init__(self, lab: str) -> None:
        file = msgspec.toml.decode(tour_path(lab).read_bytes(), type=TourFile)
        self.stops = file.stop
        self.settings = file.settings
        self.data = Path(file.data) if file.data else None
        self.place = 0  # the index of the present stop
        self.pressed = 0  # how many of its actions have been pressed
        self.guessed = 0  # the last guess, from 1

    @property
    def stop(self) -> Stop:
        """The present stop."""
        return self.stops[self.place]

    @property
    def awaited(self) -> str | None:
        """The action to be pressed next, or None if this stop waits for no more."""
        remaining = self.stop.press[self.pressed :]
        return remaining[0] if remaining else None

    @property
    def finished(self) -> bool:
        """Whether this is the last stop and it awaits no action. Its text only names keys to try."""
        return self.stop is self.stops[-1] and not self.awaited

    def shows(self, pane: str) -> bool:
        """Whether this stop or an earlier one has revealed a pane."""
        reached = self.stops[: self.place + 1]
        return any(pane in stop.reveal or "*" in stop.reveal for stop in reached)

    def words(self, measures: dict[str, float]) -> str:
        """Return what the stop says, with the measures filled in, after the verdict on any guess.

        A wrong guess is told the right one, for which the stop must leave room.
        """
        text = self.stop.say.format_map(measures)
        if not self.stop.answer:
            return text
        if self.guessed == self.stop.answer:
            return f"Right. {text}"
        asked = next(stop for stop in reversed(self.stops[: self.place]) if stop.guess)
        return f"No, in fact: {asked.guess[self.stop.answer - 1]}. {text}"

    def go_on(self) -> bool:
        """Move to the next stop. Return whether there is one."""
        if self.place + 1 >= len(self.stops):
            return False
        self.place += 1
        self.pressed = 0
        return True
