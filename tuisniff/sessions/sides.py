"""One lab, or two that differ in their learners and are shown the very same inputs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, digest, freeze, nest, unnest
from tuisniff.labkit import snapshots
from tuisniff.labkit.board import SIDES, Board, differences
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Afresh, Job, Lab
from tuisniff.labkit.registry import LabEntry
from tuisniff.sessions.setup import Setup


class Sides:
    """It holds the labs, so it is what replaces one that starts afresh or goes back to other settings."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.labs = [setup.build()]

    @property
    def entry(self) -> LabEntry:
        return self.setup.entry_for(self.labs[0].source.data)

    @property
    def step(self) -> int:
        return self.labs[0].step

    @property
    def board(self) -> Board:
        return Board(self.entry.view_class, self.labs)

    def differences(self) -> list[str]:
        return differences(self.labs)

    def background_job(self, stepping: bool = False) -> Job | None:
        return next(filter(None, (lab.background_job(stepping) for lab in self.labs)), None)

    def advance(self, count: int) -> None:
        for lab in self.labs:
            lab.advance(count)

    def apply(self, command: Command, replaying: bool = False) -> str:
        """Carry out a command, whole or not at all, and return a few words on what it did."""
        if command.verb == "single":
            self.labs = [self.labs[command.side or 0]]
            return self._say(f"Stopped comparing, and kept {SIDES[command.side or 0]}")
        if command.verb in ("twin", "become"):
            return self._say(
                self._twin(**command.arguments) if command.verb == "twin" else self._become(command)
            )
        if command.verb != "compare" and (
            len(self.labs) == 1 or command.verb not in ("tune", "switch", "load")
        ):
            return self._apply_to_all(command)
        before = freeze(self.state(), {})
        try:
            label = self._compare(command) if command.verb == "compare" else self._change(command)
            if command.verb == "compare" and not (
                replaying or self.differences()
            ):  # an edit may make them so
                raise UserError("both sides would be the same; choose another value")
            if len({lab.MEASURES for lab in self.labs}) > 1:
                raise UserError("those two have different measures, so they cannot be set side by side")
            if len({digest(unnest("stimuli", snapshots.state_of(lab))) for lab in self.labs}) > 1:
                raise UserError("the two sides could not be shown the same inputs with that setting")
        except (UserError, MemoryError):
            self.restore(before)
            raise
        return self._say(label)

    def _apply_to_all(self, command: Command) -> str:
        labels = [self._apply(side, command) for side in range(len(self.labs))]
        return labels[0]

    def _apply(self, side: int, command: Command) -> str:
        lab = self.labs[side]
        initial = lab.initial_settings
        outcome = lab.apply(command)
        if isinstance(outcome, str) and lab.initial_settings != initial and not command.in_place:
            label = f"Started afresh with {outcome.removeprefix('Set ')}"
            outcome = Afresh(label, lab.settings, lab.source.data)
        return self._start_afresh(side, outcome) if isinstance(outcome, Afresh) else outcome

    def _start_afresh(self, side: int, afresh: Afresh) -> str:
        fresh = self._build(afresh.settings, afresh.data)
        snapshots.carry_over(self.labs[side], fresh)
        self.labs[side], fresh.said, fresh.curves.disturbed = fresh, afresh.label, fresh.step
        return afresh.label

    def _build(self, settings: Settings, data: State) -> Lab:
        return replace(self.setup, settings=settings, data=data).build()

    def _change(self, command: Command) -> str:
        if command.side is None or not all(
            name in self.labs[command.side].PARAMETERS for name in command.arguments
        ):
            return self._apply_to_all(command)
        return f"{SIDES[command.side]}: {self._apply(command.side, command)}"

    def _compare(self, command: Command) -> str:
        first = self.labs[0]
        twin = self._restored(None, freeze(snapshots.state_of(first), {}))
        self.labs = [first, twin]
        self._apply(1, replace(command, verb="tune"))
        second = self.labs[1]
        changes = second.PARAMETERS.parse(command.arguments)  # which refuses any that are not the learner's
        afresh = second is not twin or any(second.PARAMETERS[name].rebuilds for name in changes)
        if afresh:
            self._start_afresh(0, Afresh("", first.settings, first.source.data))
        sides = " against ".join(self.differences()) or "twins"
        return f"Comparing {sides}, {'both afresh' if afresh else 'from here on'}"

    # Only sessions from format 1 have these two verbs; see migrations/.

    def _twin(self, afresh: bool) -> str:
        self.labs = [self.labs[0], self._restored(None, freeze(snapshots.state_of(self.labs[0]), {}))]
        if afresh:
            self._apply_to_all(Command("restart"))
        return "Comparing two detectors"

    def _become(self, command: Command) -> str:
        """Go from words to a series, or back."""
        settings = unnest("settings", command.arguments)
        data = unnest("data", command.arguments)
        step = self.step
        self.labs = [self._build(settings, data) for _ in self.labs]
        for lab in self.labs:
            lab.step = step
        return "Started afresh on new data"

    def _say(self, label: str) -> str:
        for lab in self.labs:
            lab.said, lab.curves.disturbed = label, lab.step
        return label

    def by_side(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        """One dictionary for each lab, joined. The second's names start with `b_`."""
        return {
            ("b_" if side else "") + name: v for side, part in enumerate(parts) for name, v in part.items()
        }

    def measures(self) -> dict[str, float]:
        return self.by_side([lab.meaningful_measures() for lab in self.labs])

    def digest(self) -> str:
        """A hash of the learners, the stimuli and the parameters."""
        ignored = ("notes.", "data.label")
        return digest(
            {name: value for name, value in self.state().items() if not name[2:].startswith(ignored)}
        )

    def state(self) -> State:
        sides = [nest(SIDES[side], snapshots.state_of(lab)) for side, lab in enumerate(self.labs)]
        return {name: value for side in sides for name, value in side.items()}

    def restore(self, state: State) -> None:
        sides = [unnest(side, state) for side in SIDES if f"{side}.step" in state] or [state]
        self.labs = [self._restored(lab, side) for lab, side in zip([*self.labs, None], sides, strict=False)]

    def check(self, states: Iterable[State]) -> None:
        """Go through states that came from a file, and refuse any that is damaged."""
        snapshots.check(self.labs[0])
        for state in states:
            known = self.labs[0].source.data
            self.restore(state)
            for lab in self.labs:
                snapshots.check(lab, data_too=lab.source.data is not known)

    def _restored(self, lab: Lab | None, state: State) -> Lab:
        settings = unnest("settings", state)
        data = unnest("data", state)
        if lab is None or settings != snapshots.settings_of(lab) or digest(data) != digest(lab.source.data):
            lab = self._build(settings, data)
        snapshots.restore(lab, state)
        return lab
