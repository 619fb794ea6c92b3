"""A lab has a source and a learner, and shows the one to the other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from tuisniff.core import heartbeat
from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameters, Settings, Size
from tuisniff.core.state import Ranges, State, unnest
from tuisniff.labkit.commands import Command, Extra, call, verb, verbs_of
from tuisniff.labkit.curves import Curves
from tuisniff.labkit.measure import Measure, Measures
from tuisniff.labkit.source import Source
from tuisniff.models.custom.files import Scripts, muted

Result = TypeVar("Result")
Shown = TypeVar("Shown", bound=Source)
Job = Callable[[], None]


class Afresh(NamedTuple):
    """What a verb returns to have its lab replaced by a naive one, with the same step and past."""

    label: str
    settings: Settings
    data: State


class Untrained(NamedTuple):
    """What a naive learner scores with these settings and data."""

    settings: Settings
    data: State
    levels: dict[str, float]


def cached_for_step(method: Callable[[Any], Result]) -> Callable[[Any], Result]:
    """Remember in its owner's `step_cache` what a method returns, until the next step or command."""

    @wraps(method)
    def remembered(owner: Any) -> Result:
        if method not in owner.step_cache:
            owner.step_cache[method] = method(owner)
        return owner.step_cache[method]

    return remembered


class Lab(ABC, Generic[Shown]):
    """The seed, settings, data and commands decide everything that happens in it.

    Building one runs no kernel, so that the first frame does not wait for numba.
    """

    SOURCE: type[Shown]
    PARAMETERS: Parameters  # the learner's: compared sides may differ in these
    MEASURES: tuple[str, ...]  # a `Measures`, or else bare names, whose values `measures` must then give
    DISPLAY_STATE: ClassVar[
        tuple[str, ...]
    ] = ()  # attributes only for display and measures, saved as "notes"
    EXTRAS: ClassVar[tuple[Extra, ...]] = ()
    RULE: ClassVar[str] = "rule"  # the parameter that `m` steps through, if the lab has it
    NO_RULE_FILE: ClassVar[str] = "this lab's learner has no file to edit"  # what `E` then says
    SPEED: int = 20  # steps a second

    learner: Any  # a `Learner`, or anything with its `tune`, `brainwash`, `state`, `restore` and `check`
    sample_every = 1  # the fewest steps between samples of the measures
    samples_per_doubling = 24  # of the steps since the last command

    def __init__(self, seed: int, settings: Settings, data: State, scripts: Scripts | None = None) -> None:
        self.seed = seed
        self.step = 0
        self.scripts = Scripts() if scripts is None else scripts
        self.settings = Parameters(*self.SOURCE.parameters_for(data), *self.PARAMETERS).settle(settings)
        self.source = self.SOURCE(seed, self.settings, data)
        self.last_message = ""  # what the last command did, until a step follows it
        self.step_cache: dict[object, Any] = {}
        self._untrained: Untrained | None = None
        self.build()
        self.curves = Curves(self.MEASURES)
        self.prepare()

    # What a lab defines.

    @abstractmethod
    def build(self) -> None:
        """Make a naive `learner`, and give each of `DISPLAY_STATE` its first value."""

    # What it may redefine.

    def measures(self) -> dict[str, float]:
        """Return a finite number for each of `MEASURES`, changing neither the learner nor the source.

        Each measure's function is given the lab. Redefine this to give them something else.
        """
        if not isinstance(self.MEASURES, Measures):
            raise NotImplementedError("a lab whose MEASURES are bare names must define measures()")
        return self.MEASURES.take(self)

    @property
    def meaningless(self) -> tuple[str, ...]:
        """Those of `MEASURES` that have no meaning for this data, and so are never shown or reported."""
        return ()

    def learn(self, inputs: np.ndarray) -> None:
        """Take a batch from the source. `step` moves on afterwards."""
        self.learner.ponder(inputs)

    def prepare(self) -> None:
        """Derive what follows from the settings and data alone. It runs again whenever they change."""

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        return cls.SOURCE.read(path, size)

    def largest_batch(self) -> int:
        return self.source.largest_batch

    def warm_up(self) -> None:
        """Run every kernel that the lab and its view may need. It is called on a throwaway lab."""
        self.advance(1)
        self.measures()

    def background_job(self, stepping: bool) -> Job | None:
        """Slow work that the next look at the lab would wait for or, if it is `stepping`, its next steps.

        A job only fills caches. So the screen can run it in a thread while keys go on, and others need not.
        """
        return None

    def trace(self) -> np.ndarray:
        """A number for each unit, for the inspector to chart over time."""
        return np.empty(0)

    def table(self) -> dict[str, Sequence[Any]]:
        """The columns of an export to CSV."""
        return self.curves.table(self.step, self.meaningful_measures())

    def untrained(self) -> dict[str, float]:
        """What a naive learner scores on the present data and settings, for the charts to mark.

        A lab whose measures are tallies of recent steps gives its own. One that is left out has no mark.
        """
        return self.naive_lab().meaningful_measures()

    def naive_lab(self) -> Self:
        """One with the present data and settings, that has taken no step."""
        return type(self)(self.seed, dict(self.settings), self.source.data, self.scripts)

    @property
    def editing_caveat(self) -> str:
        """For `E` to add, if a part of the learner in use is not in the rule's file."""
        return ""

    def arrays(self) -> State:
        """What an export to `.npz` holds."""
        return self.learner.state()

    def display_objects(self) -> dict[str, Any]:
        """Other objects whose `STATE` attributes are saved with the lab, by their prefix in its state."""
        return {}

    def display_logs(self) -> dict[str, Any]:
        """Display objects that grow, by prefix. Each has its own `state`, and a `restore` that checks it."""
        return {"notes.curves": self.curves}

    def ranges(self) -> Ranges:
        """The ranges that an opened save must keep to, beyond those of the source and the learner."""
        return {}

    # What every lab does alike.

    @property
    def parameters(self) -> Parameters:
        return Parameters(*self.SOURCE.parameters_for(self.source.data), *self.PARAMETERS)

    @property
    def initial_settings(self) -> Settings:
        """The values that the naive learner was made from. A change to one shows only in a new learner."""
        return {p.name: self.settings[p.name] for p in self.PARAMETERS if p.initial}

    def starts_afresh(self, name: str) -> bool:
        """Whether changing a parameter replaces the learner."""
        return self.parameters[name].rebuilds or name in self.initial_settings

    @property
    def learner_settings(self) -> Settings:
        return {name: value for name, value in self.settings.items() if name in self.PARAMETERS}

    def declared_measures(self) -> list[Measure]:
        """Return the declaration of each of `MEASURES`. A bare name gets a plain one."""
        if isinstance(self.MEASURES, Measures):
            return list(self.MEASURES.declared.values())
        return [Measure.undeclared(name) for name in self.MEASURES]

    def meaningful_measures(self) -> dict[str, float]:
        meaningless = self.meaningless
        return {name: value for name, value in self.measures().items() if name not in meaningless}

    def untrained_levels(self) -> dict[str, float]:
        """What `untrained` returns, remembered until the settings or the data change."""
        known = self._untrained
        if known is None or known.settings != self.settings or known.data is not self.source.data:
            levels = {}
            with muted(), suppress(UserError):  # a rule's mistake is told where the real learner meets it
                levels = self.untrained()
            known = self._untrained = Untrained(dict(self.settings), self.source.data, levels)
        return known.levels

    @classmethod
    def verbs(cls) -> dict[str, Callable[..., Any]]:
        return verbs_of(cls.SOURCE) | verbs_of(cls)

    def advance(self, count: int) -> None:
        """Keep going for `count` steps."""
        end = self.step + count
        while self.step < end:
            due = min(end, self.curves.next_due(self.step, self.sample_every, self.samples_per_doubling))
            steps = min(due - self.step, self.largest_batch())
            self._take(steps, self.source.stream, steps)

    def apply(self, command: Command) -> str | Afresh:
        """Carry out a verb of the lab's or, failing that, of its source's."""
        step = self.step
        data = self.source.data
        if command.verb not in self.verbs():
            raise UserError(f"this lab cannot {command.verb!r}")
        owner = self if command.verb in verbs_of(type(self)) else self.source
        outcome = call(getattr(owner, command.verb), command.verb, command.arguments)
        if isinstance(outcome, str):
            if self.source.data is not data:
                self.prepare()
            self.step_cache.clear()
            self.last_message = outcome if self.step == step else ""
            self.curves.last_command_step = self.step
        return outcome

    def step_on(self, inputs: Callable[..., np.ndarray], *arguments: Any) -> None:
        """How a verb takes its one step: on what `inputs(step, *arguments)` returns."""
        self.curves.last_command_step = self.step
        self._take(1, inputs, *arguments)

    def _take(self, count: int, inputs: Callable[..., np.ndarray], *arguments: Any) -> None:
        if not len(self.curves.steps):
            self.curves.add(self.step, self.meaningful_measures(), self.trace())
        due = self.curves.next_due(self.step, self.sample_every, self.samples_per_doubling)
        self.learn(inputs(self.step, *arguments))
        self.step = self.step + count
        self.last_message = ""
        self.step_cache.clear()
        heartbeat.beat()
        if self.step == due:
            self.curves.add(self.step, self.meaningful_measures(), self.trace())

    @verb
    def linger(self) -> str:
        self.step_on(self.source.linger)
        return "Linger"

    @verb
    def random(self) -> str:
        self.step_on(self.source.random)
        return "Random patch"

    @verb
    def show(self, picture: np.ndarray) -> str:
        self.step_on(self.source.show, self.source.checked(picture))
        return "Show a drawing"

    @verb
    def brainwash(self) -> str:
        self.learner.brainwash()
        return "Brainwashed, and naive again"

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        parameters = self.parameters
        changes = parameters.parse(changes)
        label = ", ".join(
            f"{name.replace('_', ' ')} {parameters[name].show(v)}" for name, v in changes.items()
        )
        if any(parameters[name].rebuilds and value != self.settings[name] for name, value in changes.items()):
            return Afresh(f"Started afresh with {label}", self.settings | changes, self.source.data)
        self.learner.tune(**{name: value for name, value in changes.items() if name in self.PARAMETERS})
        self.settings.update(changes)
        self.source.prepare()
        self.prepare()
        return f"Set {label}"

    @verb
    def switch(self, name: str) -> str | Afresh:
        return self.tune(**{name: not self.settings.get(name)})

    @verb
    def load(self, **arguments: Any) -> Afresh:
        """Take what `read` returned, nested under `data` and `settings`."""
        kept = {name: value for name, value in self.settings.items() if name != "use_first"}
        settings = kept | unnest("settings", arguments)
        return Afresh("Started afresh on new data", settings, unnest("data", arguments))
