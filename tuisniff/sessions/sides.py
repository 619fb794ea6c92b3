"""One lab, or two that differ in their learners and are shown the very same inputs.

A lab is a learner with its source of inputs, and each of the two is called a side: 0 is A, and 1 is B. A
command is a verb, such as `tune`, with its arguments. Its label is a few words on what it did. To start
afresh is to replace a lab with an untrained one at the same step. A state is a flat dictionary of arrays and
numbers; `nest` adds a prefix to its names, and `unnest` picks out those that have one.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, digest, freeze, nest, unnest
from tuisniff.labkit import snapshots
from tuisniff.labkit.board import Board
from tuisniff.labkit.charts import SIDES, differences
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Afresh, Job, Lab
from tuisniff.labkit.registry import LabEntry
from tuisniff.sessions.setup import Setup

UNDIGESTED = ("notes.", "data.label")  # the parts of a side's state that are only for display


class Sides:
    """Holds the labs, and replaces one when it starts afresh or goes back to other settings."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.labs = [setup.build()]

    @property
    def entry(self) -> LabEntry:
        """The labs' entry in the registry, which has their name and their classes."""
        return self.setup.entry_for(self.labs[0].source.data)

    @property
    def step(self) -> int:
        return self.labs[0].step

    @property
    def board(self) -> Board:
        """The panes that draw the labs on the screen."""
        return Board(self.entry.view_class, self.labs)

    def differences(self) -> list[str]:
        """Return a few words for each side on how its learner differs from the other."""
        return differences(self.labs)

    def background_job(self, stepping: bool = False) -> Job | None:
        """Return the first slow job that a lab needs before its next frame, or None if there is none.

        With `stepping`, a job that its next steps need counts too.
        """
        return next(filter(None, (lab.background_job(stepping) for lab in self.labs)), None)

    def advance(self, count: int) -> None:
        """Take `count` steps in each lab."""
        for lab in self.labs:
            lab.advance(count)

    def apply(self, command: Command, replaying: bool = False) -> str:
        """Carry out a command, whole or not at all, and return a few words on what it did."""
        match command.verb:
            case "single":
                label = self._keep_only(command.side or 0)
            case "twin":
                label = self._twin(**command.arguments)
            case "become":
                label = self._become(command)
            case "compare":
                with self._staying_comparable():
                    label = self._compare(command)
                    # In a replay, an edit of the rule may have made them the same.
                    if not replaying and not self.differences():
                        raise UserError("both sides would be the same; choose another value")
            case "tune" | "switch" | "load" if len(self.labs) > 1:  # `switch` toggles a setting
                with self._staying_comparable():
                    label = self._change(command)
            case _:
                return self._apply_to_all(command)
        for lab in self.labs:
            _announce(lab, label)
        return label

    @contextmanager
    def _staying_comparable(self) -> Iterator[None]:
        """Undo a change if it is refused, or if it leaves the sides with different inputs."""
        before = freeze(self.state(), {})
        try:
            yield
            inputs = {
                digest(unnest("stimuli", snapshots.state_of(lab)) | {"only": lab.source.only})
                for lab in self.labs
            }
            if len(inputs) > 1:
                raise UserError("the two sides could not be shown the same inputs with that setting")
        except (UserError, MemoryError):
            self.restore(before)
            raise

    def _keep_only(self, side: int) -> str:
        """End the comparison by dropping the other lab, and return the command's label."""
        self.labs = [self.labs[side]]
        return f"Stopped comparing, and kept {SIDES[side]}"

    def _apply_to_all(self, command: Command) -> str:
        """Apply a command to every lab, and return the first one's label."""
        labels = [self._apply(side, command) for side in range(len(self.labs))]
        return labels[0]

    def _apply(self, side: int, command: Command) -> str:
        """Apply a command to one lab, and return its label.

        The lab starts afresh if it returns an `Afresh`, or if a setting that its untrained learner was made
        from has changed. A command from an old save may be marked `in_place`, which turns off the second
        case.
        """
        lab = self.labs[side]
        initial = lab.initial_settings
        outcome = lab.apply(command)
        if isinstance(outcome, Afresh):
            return self._start_afresh(side, outcome)
        if lab.initial_settings != initial and not command.in_place:
            label = f"Started afresh with {outcome.removeprefix('Set ')}"
            return self._start_afresh(side, Afresh(label, lab.settings, lab.source.data))
        return outcome

    def _start_afresh(self, side: int, afresh: Afresh) -> str:
        """Replace one lab with an untrained one, as `afresh` describes it, and return the label."""
        fresh = self._build(afresh.settings, afresh.data)
        snapshots.carry_over(self.labs[side], fresh)  # the step and, if they fit, the curves and input order
        _announce(fresh, afresh.label)
        self.labs[side] = fresh
        return afresh.label

    def _build(self, settings: Settings, data: State) -> Lab:
        return replace(self.setup, settings=settings, data=data).build()

    def _change(self, command: Command) -> str:
        """Apply a command to both sides, unless it names one and sets only the learner's parameters."""
        side = command.side
        if side is not None and all(name in self.labs[side].PARAMETERS for name in command.arguments):
            return f"{SIDES[side]}: {self._apply(side, command)}"
        return self._apply_to_all(command)

    def _compare(self, command: Command) -> str:
        """Set a tuned copy beside the first lab. If the copy must start afresh, so does the first."""
        first = self.labs[0]
        twin = self._copy_of(first)
        self.labs = [first, twin]
        self._apply(1, replace(command, verb="tune"))
        second = self.labs[1]
        changes = second.PARAMETERS.parse(command.arguments)  # which refuses any that are not the learner's
        afresh = second is not twin or any(second.PARAMETERS[name].rebuilds for name in changes)
        if afresh:
            self._start_afresh(0, Afresh("", first.settings, first.source.data))
        sides = " against ".join(self.differences()) or "twins"
        return f"Comparing {sides}, {'both afresh' if afresh else 'from here on'}"

    def _copy_of(self, lab: Lab) -> Lab:
        return self._restored(None, freeze(snapshots.state_of(lab), {}))

    # Only sessions from format 1 have these two verbs; see migrations/.

    def _twin(self, afresh: bool) -> str:
        """Set an equal copy beside the first lab."""
        self.labs = [self.labs[0], self._copy_of(self.labs[0])]
        if afresh:
            self._apply_to_all(Command("restart"))
        return "Comparing two detectors"

    def _become(self, command: Command) -> str:
        """Replace each lab with a new one of another kind, to go from words to a series or back."""
        settings = unnest("settings", command.arguments)
        data = unnest("data", command.arguments)
        step = self.step
        self.labs = [self._build(settings, data) for _ in self.labs]
        for lab in self.labs:
            lab.step = step
        return "Started afresh on new data"

    # Measures and state.

    def by_side(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        """Join one dictionary for each lab. The second's names start with `b_`."""
        joined: dict[str, Any] = {}
        for prefix, part in zip(("", "b_"), parts, strict=False):
            joined |= {prefix + name: value for name, value in part.items()}
        return joined

    def measures(self) -> dict[str, float]:
        """Return the present value of each lab's measures, by name. The second's names start with `b_`."""
        return self.by_side([lab.meaningful_measures() for lab in self.labs])

    def digest(self) -> str:
        """Return a hash of the learners, the stimuli and the parameters."""
        ignored = tuple(f"{side}.{part}" for side in SIDES for part in UNDIGESTED)
        return digest({name: value for name, value in self.state().items() if not name.startswith(ignored)})

    def state(self) -> State:
        """Return the state of every lab, with each name under that of its side."""
        state = State()
        for side, lab in zip(SIDES, self.labs, strict=False):
            state |= nest(side, snapshots.state_of(lab))
        return state

    def restore(self, state: State) -> None:
        """Make the labs as `state` has them, reusing those that fit. A state with no sides is one lab's."""
        states = [unnest(side, state) for side in SIDES if f"{side}.step" in state] or [state]
        reusable = [*self.labs, None]
        self.labs = [self._restored(lab, own) for lab, own in zip(reusable, states, strict=False)]

    def copy(self) -> "Sides":
        """Return labs in the same state, which can be changed without touching these."""
        copy = Sides(self.setup)
        copy.restore(freeze(self.state(), {}))
        return copy

    def check(self, states: Iterable[State]) -> None:
        """Go through states that came from a file, and refuse any that is damaged."""
        snapshots.check(self.labs[0])
        for state in states:
            known = self.labs[0].source.data
            self.restore(state)
            for lab in self.labs:
                snapshots.check(lab, data_too=lab.source.data is not known)

    def _restored(self, lab: Lab | None, state: State) -> Lab:
        """Return `lab` in the given state, or a new lab if that has other settings or data."""
        settings = unnest("settings", state)
        data = unnest("data", state)
        if lab is None or settings != snapshots.settings_of(lab) or digest(data) != digest(lab.source.data):
            lab = self._build(settings, data)
        snapshots.restore(lab, state)
        return lab


def _announce(lab: Lab, label: str) -> None:
    """Make `label` the lab's status message, and note on its curves that a command came at this step."""
    lab.last_message = label
    lab.curves.last_command_step = lab.step
