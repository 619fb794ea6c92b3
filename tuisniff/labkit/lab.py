"""The base class of labs. A lab is one experiment: a source makes inputs, and a learner learns from them.

A step is one input. A measure is a named score, whose history is kept in `curves`. A verb is a method that a
user's command may call, and it returns a message to show. The rule is the learning rule, and `scripts` holds
the rule files in use. A naive learner has learned nothing yet. A kernel is a function that numba compiles. A
unit is one neuron, node or column, which the inspector pane can show in detail.
"""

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
from tuisniff.labkit.own import OwnMeasures, own_pictures
from tuisniff.labkit.source import Source
from tuisniff.models.custom.files import Scripts, muted
from tuisniff.models.custom.pictures import Figure
from tuisniff.models.custom.runner import Runner

Result = TypeVar("Result")
SourceType = TypeVar("SourceType", bound=Source)
Job = Callable[[], object]


class Afresh(NamedTuple):
    """What a verb returns to have its lab replaced by a naive one, which keeps the step count and curves."""

    label: str
    settings: Settings
    data: State


class NeedsNewSession(UserError):
    """Raised by a verb whose settings or data are for another variant of the lab. The screen starts one."""

    def __init__(self, message: str, settings: Settings, data: State) -> None:
        super().__init__(message)
        self.settings = settings
        self.data = data


class UntrainedLevels(NamedTuple):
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


class Lab(ABC, Generic[SourceType]):
    """A source of inputs and a learner, with the commands that change them and the measures of them.

    The seed, settings, data and commands decide everything that happens in it. Building one runs no kernel,
    so that the first frame does not wait for numba.
    """

    SOURCE: type[SourceType]
    PARAMETERS: Parameters  # the learner's: compared sides may differ in these
    MEASURES: tuple[str, ...]  # a `Measures`, or else bare names, whose values `measures` must then give
    DISPLAY_STATE: ClassVar[tuple[str, ...]] = ()  # attributes for display and measures, saved as "notes"
    EXTRAS: ClassVar[tuple[Extra, ...]] = ()  # its own actions, which the `x` key offers
    RULE: ClassVar[str] = "rule"  # the parameter that the `m` key steps through, if the lab has it
    NO_RULE_FILE: ClassVar[str] = "this lab's learner has no file to edit"  # shown by `E`, the key to edit it
    SPEED: int = 20  # steps a second
    UNTRAINED_DELAY: ClassVar[int] = 0  # steps for which a fast run puts off `untrained`, if it is slow

    learner: Any  # a `Learner`, or anything with its `tune`, `brainwash`, `state`, `restore` and `check`
    sample_every = 1  # the fewest steps between samples of the measures
    samples_per_doubling = 24  # of the steps since the last command

    def __init__(self, seed: int, settings: Settings, data: State, scripts: Scripts | None = None) -> None:
        self.seed = seed
        self.step = 0
        self.scripts = Scripts() if scripts is None else scripts
        # `settle` checks the given settings, and fills in the defaults of the others.
        self.settings = Parameters(*self.SOURCE.parameters_for(data), *self.PARAMETERS).settle(settings)
        self.source = self.SOURCE(seed, self.settings, data)
        self.last_message = ""  # what the last command did, until a step follows it
        self.step_cache: dict[object, Any] = {}
        self._untrained: UntrainedLevels | None = None
        self.build()
        self.curves = Curves(self.MEASURES)
        self.prepare()
        self.own_measures = OwnMeasures(self.runners(), self.measured_inputs, taken=self.MEASURES)
        if self.own_measures.names:
            self.curves = Curves(self.measure_names)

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
        """Learn from a batch of the source's inputs. `step` moves on afterwards."""
        self.learner.ponder(inputs)  # answer each input, and learn from it

    def prepare(self) -> None:
        """Derive what follows from the settings and data alone. It runs again whenever they change."""

    @classmethod
    def read(cls, path: Path | None, size: Size | None) -> tuple[State, Settings]:
        """Read a user's file, or else the built-in data. Return it with the settings that suit it."""
        return cls.SOURCE.read(path, size)

    @classmethod
    def default_data(cls, settings: Settings, scripts: Scripts) -> Path | None:
        """Return the bundled file to read if the user gives none, or None for the source's usual data."""
        return None

    @classmethod
    def reread(cls, data: State, settings: Settings) -> tuple[State, Settings]:
        """Return the data and settings for a new session, if a setting says how the data is to be read."""
        return data, settings

    def largest_batch(self) -> int:
        """Return the most steps that `learn` may be given at once."""
        return self.source.largest_batch

    def warm_up(self) -> None:
        """Run the kernels that the first step and frame need. It is called on a throwaway lab."""
        self.advance(1)
        self.measures()

    def warm_up_the_rest(self) -> None:
        """Run every other kernel that the lab may need. It follows `warm_up`, while the user goes on."""

    def warm_up_from_the_end(self) -> None:
        """Run the kernels that `warm_up` comes to last. On a first run, a second process calls this."""

    def background_job(self, stepping: bool) -> Job | None:
        """Return slow work that the next frame would wait for or, if the lab is `stepping`, its next steps.

        A job only fills caches. So the screen can run it in a thread while keys go on, and others need not.
        """
        return None

    def trace(self) -> np.ndarray:
        """Return a number for each unit, for the inspector to chart over time."""
        return np.empty(0)

    def table(self) -> dict[str, Sequence[Any]]:
        """Return the columns of an export to CSV."""
        return self.curves.table(self.step, self.meaningful_measures())

    def untrained(self) -> dict[str, float]:
        """Return what a naive learner scores on the present data and settings, for the charts to mark.

        A lab whose measures are tallies of recent steps gives its own. One that is left out has no mark.
        """
        return self.naive_lab().meaningful_measures()

    def naive_lab(self) -> Self:
        """Build a lab with the present data and settings, that has taken no step."""
        return type(self)(self.seed, dict(self.settings), self.source.data, self.scripts)

    @property
    def editing_caveat(self) -> str:
        """A warning for a user who edits the rule, if a part of the learner is not in the rule's file."""
        return ""

    def cautions(self) -> list[str]:
        """Return what someone who runs it without the screen should know before trusting its measures."""
        return []

    def drawings_in(self, painting: np.ndarray) -> dict[str, np.ndarray] | None:
        """If the pad's inks stand for classes, return a drawing for each class, and have the verb `paint`."""
        return None

    def runners(self) -> list[Runner]:
        """Return the runner of each class whose own pictures and measures are to be shown."""
        runner = getattr(self.learner, "runner", None)
        return [runner] if runner else []

    def pictured_input(self) -> np.ndarray:
        """Return what a rule's `pictures` is given: the present input, in the form that the rule gets it."""
        return np.array(getattr(self.source, "seen", self.source.pad), float)

    def measured_inputs(self) -> list[np.ndarray]:
        """Return the arguments of a rule's `measures`. The first is a stack of inputs."""
        return [self.pictured_input()[None]]

    @property
    def input_shape(self) -> tuple[int, ...]:
        """The shape in which a rule's picture is drawn, if that is of the input's size."""
        return self.pictured_input().shape

    def arrays(self) -> State:
        """Return what an export to `.npz` holds."""
        return self.learner.state()

    def writers(self) -> dict[str, Callable[[Path], None]]:
        """Return the functions for any more kinds of export, by the ending of the file's name."""
        return self.source.writers()

    def display_objects(self) -> dict[str, Any]:
        """Return other objects whose `STATE` attributes are saved with the lab, by their prefix there."""
        return {}

    def display_logs(self) -> dict[str, Any]:
        """Return the display objects that grow, by prefix. Each has `state`, and a `restore` that checks."""
        return {"notes.curves": self.curves}

    def ranges(self) -> Ranges:
        """Return the ranges that an opened save must keep to, beyond those of the source and the learner.

        Each is the least and the most that a value may be, under that value's name in the saved state.
        """
        return {}

    # What every lab does alike.

    @property
    def parameters(self) -> Parameters:
        """The source's parameters and the learner's."""
        return Parameters(*self.SOURCE.parameters_for(self.source.data), *self.PARAMETERS)

    @property
    def initial_settings(self) -> Settings:
        """The values that the naive learner was made from. A change to one shows only in a new learner."""
        return {p.name: self.settings[p.name] for p in self.PARAMETERS if p.initial}

    def starts_afresh(self, name: str) -> bool:
        """Whether changing a parameter replaces the learner: it reshapes it, or is an initial setting."""
        return self.parameters[name].rebuilds or name in self.initial_settings

    @property
    def learner_settings(self) -> Settings:
        return {name: value for name, value in self.settings.items() if name in self.PARAMETERS}

    def declared_measures(self) -> list[Measure]:
        """Return the declaration of each of `MEASURES`. A bare name gets a plain one."""
        if isinstance(self.MEASURES, Measures):
            return list(self.MEASURES.declared.values())
        return [Measure.undeclared(name) for name in self.MEASURES]

    @property
    def measure_names(self) -> tuple[str, ...]:
        """The names of the lab's `MEASURES`, and then of its rule's own."""
        return (*self.MEASURES, *self.own_measures.names)

    @cached_for_step
    def _own_values(self) -> dict[str, float]:
        return self.own_measures.take(self.runners(), self.measured_inputs)

    def all_measures(self) -> dict[str, float]:
        """Return the present value of each of `measure_names`."""
        return self.measures() | self._own_values()

    def shown_measures(self, running: bool) -> dict[str, float]:
        """Return the measures for the screen. A lab whose are slow to take may give slightly older ones."""
        return self.all_measures()

    @cached_for_step
    def own_pictures(self) -> dict[str, Figure]:
        """Return the pictures that the rule offers of the present input, by name."""
        return own_pictures(self.runners(), self.pictured_input)

    def meaningful_measures(self) -> dict[str, float]:
        """Return the present measures, without those that have no meaning for this data."""
        meaningless = self.meaningless
        return {name: value for name, value in self.all_measures().items() if name not in meaningless}

    def untrained_levels(self, hurried: bool = False) -> dict[str, float]:
        """Return `untrained()`, remembered until the settings or the data change.

        If `hurried`, none are worked out just after a command, so that its key is answered first.
        """
        if known := self.known_untrained():
            return known.levels
        if hurried and self.step < self.curves.last_command_step + self.UNTRAINED_DELAY:
            return {}
        # The settings are noted first, since in a background job a key may change them meanwhile.
        known = UntrainedLevels(dict(self.settings), self.source.data, {})
        with muted(), suppress(UserError):  # a rule's mistake is told where the real learner meets it
            known.levels.update(self.untrained())
        self._untrained = known
        return known.levels

    def known_untrained(self) -> UntrainedLevels | None:
        """Return the untrained levels, if they have been worked out for the present settings and data."""
        known = self._untrained
        is_current = known and known.settings == self.settings and known.data is self.source.data
        return known if is_current else None

    @classmethod
    def verbs(cls) -> dict[str, Callable[..., Any]]:
        """Return the source's verbs and the lab's own, by name."""
        return verbs_of(cls.SOURCE) | verbs_of(cls)

    def advance(self, count: int) -> None:
        """Take `count` steps of the source's stream, in batches that end wherever a sample is due."""
        end = self.step + count
        while self.step < end:
            batch_end = min(end, self._next_sample_step())
            steps = min(batch_end - self.step, self.largest_batch())
            self._take_steps(steps, self.source.stream, steps)

    def apply(self, command: Command) -> str | Afresh:
        """Carry out a verb of the lab's or, failing that, of its source's, and return the verb's result."""
        step_before = self.step
        data_before = self.source.data
        if command.verb not in self.verbs():
            raise UserError(f"this lab cannot {command.verb!r}")
        owner = self if command.verb in verbs_of(type(self)) else self.source
        outcome = call(getattr(owner, command.verb), command.verb, command.arguments)
        if isinstance(outcome, str):
            if self.source.data is not data_before:
                self.prepare()
            self.step_cache.clear()
            self.last_message = outcome if self.step == step_before else ""
            self.curves.last_command_step = self.step
        return outcome

    def step_on(self, inputs: Callable[..., np.ndarray], *arguments: Any) -> None:
        """Take a verb's one step, on what `inputs(step, *arguments)` returns."""
        self.curves.last_command_step = self.step
        self._take_steps(1, inputs, *arguments)

    def _take_steps(self, count: int, inputs: Callable[..., np.ndarray], *arguments: Any) -> None:
        """Learn from the batch that `inputs(step, *arguments)` returns, and count it as `count` steps."""
        if not len(self.curves.steps):
            self._sample_measures()
        due = self._next_sample_step()
        self.learn(inputs(self.step, *arguments))
        self.step += count
        self.last_message = ""
        self.step_cache.clear()
        heartbeat.beat()  # in a worker process, this reports that the job is making progress
        if self.step == due:
            self._sample_measures()

    def _next_sample_step(self) -> int:
        return self.curves.next_due(self.step, self.sample_every, self.samples_per_doubling)

    def _sample_measures(self) -> None:
        """Add the present measures, and each unit's number from `trace`, to the curves."""
        self.curves.add(self.step, self.meaningful_measures(), self.trace())

    @verb
    def linger(self) -> str:
        """Show the present stimulus again."""
        self.step_on(self.source.linger)
        number = self.source.chosen_number
        return f"Linger on #{number}" if number else "Linger"

    @verb
    def random(self) -> str:
        """Show one stimulus, chosen at random."""
        self.step_on(self.source.random)
        return "Random patch"

    @verb
    def show(self, picture: np.ndarray) -> str:
        """Show a drawing."""
        self.step_on(self.source.show, self.source.checked(picture))
        return "Show a drawing"

    @verb
    def brainwash(self) -> str:
        """Make the learner forget all that it has learned."""
        self.learner.brainwash()
        return "Brainwashed, and naive again"

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        """Change some settings. If the learner must be rebuilt for one, ask to start afresh."""
        parameters = self.parameters
        changes = parameters.parse(changes)
        label = ", ".join(
            f"{name.replace('_', ' ')} {parameters[name].show(value)}" for name, value in changes.items()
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
        """Turn a setting on if it is off, and off if it is on."""
        return self.tune(**{name: not self.settings.get(name)})

    @verb
    def load(self, **arguments: Any) -> Afresh:
        """Start afresh on what `read` returned, nested under `data` and `settings`."""
        data = unnest("data", arguments)
        # `use_first`, the number of stimuli in use, belongs to the old data, and so may other parameters.
        known = Parameters(*self.SOURCE.parameters_for(data), *self.PARAMETERS)
        kept = {name: value for name, value in self.settings.items() if name in known and name != "use_first"}
        return Afresh("Started afresh on new data", kept | unnest("settings", arguments), data)
