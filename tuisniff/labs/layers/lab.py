"""The layers lab: a network that guesses each pixel of a movie from those round it, and sees behind a patch.

Each neuron learns to fire when its *target*, a pixel or another neuron, does. The frame's pixels count as the
first neurons, and a *unit* is a neuron's number without them. The *patch* hides a part of the movie from the
network. To *rehearse* is to run frames with learning off, changing nothing, and an *exam* scores the network
in that way. A `@verb` is a command that the user can give, and returns a few words on what it did.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter
from tuisniff.core.state import Ranges, State, digest, freeze
from tuisniff.drawing.charts import counted
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import Job, cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.snapshots import restore, state_of
from tuisniff.labkit.sources.movie import PATCH, MovieSource
from tuisniff.labs.layers.exam import Exam, Examiner, Marks
from tuisniff.labs.layers.measures import MEASURES, MOST_LAYERS, Observations, Score, scores
from tuisniff.labs.layers.tally import Tally
from tuisniff.models.custom.files import muted
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.models.primitives.stencil import Stencil
from tuisniff.stimuli.edge_movies import runs
from tuisniff.stimuli.movies import CLIP

TRIAL_FRAMES = 4 * CLIP  # frames that the neurons are scored on before they have taken a step
LOOK_AHEAD = 50  # steps before a sample at which its exam is sat in a thread: more than a batch on the screen
STALE_SHARE = 200  # while paused, marks are shown for one step in so many of the run so far


class Result(NamedTuple):
    """The marks in an exam, and who got them when. It only saves time, and is never saved."""

    examiner: Examiner
    marks: Marks
    step: int
    brainwashes: int


class LayersLab(ScriptedLab[MovieSource]):
    """Shows a movie to a layered network, and tallies how well each neuron predicts its target."""

    SOURCE = MovieSource
    KIND = IntraLearningNetwork.KIND
    PARAMETERS = IntraLearningNetwork.PARAMETERS
    MEASURES = MEASURES
    EXTRAS = (
        Extra("Switch the integrators off, or on", Command("switch", {"name": "integrators"})),
        Extra("Put your drawing away", Command("put_away")),
        Extra("Take the patch off, or put it on", Command("toggle_patch"), key="P", hint="patch"),
        Extra("Make the patch wider", Command("widen_patch"), key="W", hint="wider"),
        Extra("Make the patch smaller", Command("shrink_patch"), key="S", hint="smaller"),
    )
    SPEED = 1000
    UNTRAINED_DELAY = 1000

    learner: IntraLearningNetwork
    sample_every = 400  # each sample is an exam, which takes as long as a few hundred steps
    samples_per_doubling = 1

    @classmethod
    def slot_of(cls, parameter: Parameter) -> str | None:
        """`targets` is the network's own, though only one of the built-in rules has a use for it."""
        return None if parameter.name in IntraLearningNetwork.SHARED else super().slot_of(parameter)

    def build(self) -> None:
        self.learner = self._untrained_network()
        self.tally = Tally(self.learner)
        self.size = self.learner.size
        self._examiner: Examiner | None = None
        self._latest: Result | None = None
        self._last_sitting: tuple[object, ...] | None = None  # what the last background job was for

    @property
    def pixels(self) -> int:
        """The pixels of a frame. They are the network's first neurons, in layer 0."""
        return self.size**2

    @property
    def units(self) -> int:
        """How many neurons are not pixels. The inspector numbers these from 0."""
        return self.learner.layers[-1].stop - self.pixels  # not from `targets`, which are slow to wire

    @property
    def layer_numbers(self) -> range:
        """The numbers of the layers above the pixels."""
        return range(1, len(self.learner.layers))

    def neuron_of(self, unit: int) -> int:
        """Return the network's number for a unit, or for the last if there are no longer so many."""
        return self.pixels + min(unit, self.units - 1)

    def _untrained_network(self) -> IntraLearningNetwork:
        return IntraLearningNetwork(seed=self.seed, **self.learner_settings)

    def learn(self, inputs: np.ndarray) -> None:
        """Learn from a batch of frames, other than any that are held out, and tally the spikes."""
        source = self.source
        hidden = source.hidden
        positions = source.position + np.arange(1 - len(inputs), 1)
        for is_held_out, run in runs(source.is_held_out(positions)):
            play = self.learner.respond if is_held_out else self.learner.ponder
            record = play(inputs[run], hidden)
            # A neuron is right or wrong by what was really behind the patch.
            record[:, : self.pixels] = inputs[run].reshape(-1, self.pixels)
            self.tally.add(record, source.ways[run])

    def warm_up_the_rest(self) -> None:
        """Run the kernels of both kinds of wiring, which are one rule apart."""
        for rule in self.KIND.default, "emulation":
            IntraLearningNetwork(16, rule=rule).ponder(np.zeros((2, 16, 16), bool))

    def warm_up_from_the_end(self) -> None:
        """Run the kernels that tally the spikes and that learn."""
        self.tally.add(np.zeros((1, len(self.learner.targets)), bool), np.zeros(1, np.int64))
        dark = np.zeros((1, 4, 4))
        Stencil(4, 1, 1, np.zeros((1, 2), int)).learn(dark, dark, 0)

    def pictured_input(self) -> np.ndarray:
        """A rule's own pictures and measures may not look behind the patch, either."""
        return np.array(self.source.seen & ~self.source.hidden, float)

    # Verbs.

    @verb
    def brainwash(self) -> str:
        """Make the network forget all that it has learned, and start a new tally."""
        self.tally = Tally(self.learner)
        return super().brainwash()

    @verb
    def move_patch(self, row: int, column: int) -> str:
        """Put the patch's middle on a pixel, counted from 0. If there is no patch, put one there."""
        middle = self.size // 2
        width = self._patch_width() or PATCH["patch_width"].default
        self.tune(patch_width=width, patch_x=column % self.size - middle, patch_y=row % self.size - middle)
        return f"Moved the patch to {column % self.size},{row % self.size}"

    @verb
    def toggle_patch(self) -> str:
        """Take the patch off, or put one of the usual size on."""
        return self._size_patch(0 if self._patch_width() else PATCH["patch_width"].default)

    @verb
    def widen_patch(self) -> str:
        """Add a pixel to each side of the patch, up to the most that it may have."""
        return self._size_patch(PATCH["patch_width"].nudge(self._patch_width() or 1, 2))

    @verb
    def shrink_patch(self) -> str:
        """Take a pixel from each side of the patch."""
        return self._size_patch(PATCH["patch_width"].nudge(self._patch_width(), -2))

    def _size_patch(self, width: int) -> str:
        self.tune(patch_width=width)
        return f"The patch is {counted(width, 'pixel')} across" if width else "Took the patch off"

    def _patch_width(self) -> int:
        if not self.source.has_patch:
            raise UserError("this movie was saved before there was a patch; pick one with ‹p›")
        return int(self.settings["patch_width"])

    # Measures.

    @cached_for_step
    def examiner(self) -> Examiner:
        """Return the exam for the present settings. The user's own patch has no part in it."""
        settings = {name: value for name, value in self.settings.items() if name not in PATCH}
        conditions = digest(settings | {"drawn": self.source.drawn, "naive": self.learner.brainwashes})
        if self._examiner is None or self._examiner.conditions != conditions:
            self._examiner = Examiner(conditions, Exam.on(self.source))
        return self._examiner

    @cached_for_step
    def result(self) -> Result:
        """Return the network's result in the exam, as it now stands."""
        examiner = self.examiner()
        self._latest = Result(examiner, examiner.sit(self.learner), self.step, self.learner.brainwashes)
        return self._latest

    @cached_for_step
    def scores(self) -> list[Score]:
        """Score all the neurons and each layer's: on the recent steps or, before the first, on a trial.

        A score's `alive`, the share of neurons that have fired lately, always comes from the tally.
        """
        tallied = self.tally.scores()
        if self.tally.steps:
            return tallied
        tried = self._trial(self.learner)
        return [score._replace(alive=so_far.alive) for score, so_far in zip(tried, tallied, strict=True)]

    def measures(self) -> dict[str, float]:
        result = self.result()
        return _measures_of(result.examiner.exam, result.marks, self.scores())

    def shown_measures(self, running: bool) -> dict[str, float]:
        """An exam is too slow for every frame, so show the latest result for as long as it will do."""
        latest = self._latest
        if latest is None or not self._will_do(latest, running):
            return self.all_measures()
        return _measures_of(latest.examiner.exam, latest.marks, self.scores()) | self._own_values()

    def _will_do(self, result: Result, running: bool) -> bool:
        age = self.step - result.step
        if age < 0 or result.brainwashes != self.learner.brainwashes:
            return False
        return running or (result.examiner is self.examiner() and age * STALE_SHARE < self.step)

    def background_job(self, stepping: bool) -> Job | None:
        """Return the exam that a run will soon need, for a copy of the lab to sit in a thread.

        That is the present one if the settings have changed, or else that of a sample which is near.
        """
        if not stepping:
            return None
        examiner = self.examiner()
        is_current = self._latest is not None and self._latest.examiner is examiner
        step = self._next_sample_step() if is_current else self.step
        # A move of the patch changes what is learned on the way to that sample, and so its marks.
        sitting = examiner.conditions, step, self.curves.last_command_step, dict(self.settings)
        if step - self.step > LOOK_AHEAD or sitting == self._last_sitting:
            return None
        build = partial(type(self), self.seed, dict(self.settings), self.source.data, self.scripts)
        state = freeze(state_of(self), {})

        def sit() -> None:
            try:
                twin = build()
                restore(twin, state)
                twin._examiner = examiner  # so that it keeps the marks
                with muted():
                    twin.advance(step - twin.step)
                    twin.measures()
                    twin.untrained()
                if not is_current:
                    self._latest = twin.result()
            finally:
                self._last_sitting = sitting  # even after a rule's mistake, which the lab will meet itself

        return sit

    @property
    def meaningless(self) -> tuple[str, ...]:
        """The scores of layers that the network lacks."""
        return tuple(f"f1_layer_{number}" for number in range(self.layer_numbers.stop, MOST_LAYERS + 1))

    @property
    def movie_repeats(self) -> bool:
        """Whether the exam is of frames that it has learned from."""
        footage = self.source.footage
        return bool(footage and footage.repeats)

    def cautions(self) -> list[str]:
        if not self.movie_repeats:
            return []
        return ["this movie repeats itself, so the scores are of frames that were learned"]

    def untrained(self) -> dict[str, float]:
        """Return the measures of a new network, for the charts to mark as a baseline."""
        examiner = self.examiner()
        if examiner.untrained is None:
            network = self._untrained_network()
            levels = _measures_of(examiner.exam, examiner.exam.sit(network), self._trial(network))
            del levels["alive"]  # a trial is too short to tell
            examiner.untrained = levels
        return examiner.untrained

    def _trial(self, network: IntraLearningNetwork) -> list[Score]:
        """Score a network's neurons on the first few clips of the exam, with learning off."""
        with muted():
            return scores(network, network.rehearse(self.examiner().exam.shown[:TRIAL_FRAMES]))

    # Saving.

    def arrays(self) -> State:
        """Return what an export to `.npz` holds: the network's state, and each neuron's target and own F1."""
        return super().arrays() | {"targets": self.learner.targets, "skill": self.tally.skill()}

    def display_objects(self) -> dict[str, Any]:
        """Return the other objects that are saved with the lab, by their prefix in a save."""
        return {"notes.tally": self.tally}

    def ranges(self) -> Ranges:
        """Check a tally that was loaded from a save, and return the range that its step count must be in."""
        self.tally.check()
        return {"notes.tally.steps": (0, self.step)}


def _measures_of(exam: Exam, marks: Marks, neurons: list[Score]) -> dict[str, float]:
    return MEASURES.take(Observations(marks, exam.repeating.guessed, exam.blurring_in, neurons))
