"""A lab that shows patterns to a user's own model or classifier, and takes whatever measures apply to it.

The model is a class in the user's file, which learns from flat patterns. A classifier is also shown their
labels. `CustomModel` runs either, and raises `Mistake` for an error in it. A classifier, or a model with a
`code`, is tested on held-out patterns, which it is never taught. A verb is a method that a user's command may
call. It returns a message, or `Afresh` to have the learner replaced.
"""

from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, Settings
from tuisniff.core.state import State
from tuisniff.drawing.charts import counted
from tuisniff.labkit.banks.measures import fixed_sample
from tuisniff.labkit.commands import verb
from tuisniff.labkit.lab import Afresh, cached_for_step
from tuisniff.labkit.measure import Measure, Measures
from tuisniff.labkit.pattern_lab import MOST_MEASURED, PatternLab
from tuisniff.labkit.sketch import BLANK, INKS
from tuisniff.labkit.sources.cloud import CloudSource
from tuisniff.labkit.sources.patterns import UNLISTED, PatternSource
from tuisniff.labs.model.damage import Damage, can_recall
from tuisniff.labs.model.measures import (
    EVERY_MEASURE,
    OF_CLASSIFIERS,
    OF_CODES,
    ON_HELD_OUT,
    Evaluation,
    mended,
)
from tuisniff.labs.model.source import (
    HELD_OUT,
    Labels,
    ModelSource,
    after_insertion,
    count_different,
    why_unlabelled,
    with_held_out,
)
from tuisniff.labs.model.testing import Tests
from tuisniff.models.custom import containers
from tuisniff.models.custom.classifier import CustomClassifier
from tuisniff.models.custom.files import Scripts
from tuisniff.models.custom.kinds import MODEL
from tuisniff.models.custom.model import CustomModel
from tuisniff.models.custom.pictures import Figure
from tuisniff.models.interfaces.classifier import Classifier

FEW_TESTS = 10  # different held-out patterns
TESTED_SPEED = 300  # steps a second, for a learner that needs thousands
QUICK_SECONDS = 0.01  # measures that take no longer are taken for every frame
KEPT_FOR = 10  # times as long as they took, if they are slower
CLASS_INKS = [value for value in INKS.values() if value != BLANK]  # in a painting, those of the first classes


class ModelLab(PatternLab[PatternSource]):
    """Which of its `MEASURES` apply is known only once the model is built."""

    SOURCE = ModelSource
    KIND = MODEL  # the kind of file that the user can give it
    PARAMETERS = Parameters(
        Parameter(
            "model", MODEL.default, "Which file's model this is", choices=(MODEL.default,), rebuilds=True
        )
    )
    MEASURES: Measures = EVERY_MEASURE
    RULE = "model"  # the parameter that names the file

    learner: CustomModel
    labels: Labels  # only if it `holds_out`
    tests: Tests  # likewise
    sample_every = 4  # the fewest steps between samples of the measures, which may be slow
    samples_per_doubling = 8  # samples while the steps since the last command double

    _shown_until = 0.0  # the time up to which the screen keeps the measures that it last showed

    def __init__(self, seed: int, settings: Settings, data: State, scripts: Scripts | None = None) -> None:
        super().__init__(seed, settings, data, scripts)
        if self.own_measures.mistake:
            raise self.own_measures.mistake

    @classmethod
    def _class_for(cls, settings: Settings, scripts: Scripts) -> Any:
        """Return the class of the model that the settings choose."""
        parameter = cls.parameters_given(settings, scripts)[cls.RULE]
        return scripts.load(parameter.parse(settings.get(cls.RULE, parameter.default)))

    @classmethod
    def default_data(cls, settings: Settings, scripts: Scripts) -> Path | None:
        """Return the bundled set that the model's `DATA` names, if it names one."""
        wanted = cls._class_for(settings, scripts).DATA
        named = [path for path in cls.SOURCE.library() if isinstance(wanted, str) and path.stem == wanted]
        return named[0] if named else None

    def build(self) -> None:
        """Make an untrained model, and find out which measures apply to it."""
        settings = self.learner_settings
        model = settings.pop("model")  # the model's class
        self.is_classifier = issubclass(model, Classifier)
        if self.is_classifier:
            self.learner = CustomClassifier(model, self.input_shape, self._classes(), self.seed, **settings)
        else:
            self.learner = CustomModel(model, self.input_shape, self.seed, **settings)
        reads_code = self.learner.has_code and HELD_OUT in self.source.data
        self.holds_out = self.is_classifier or reads_code
        self.is_tested = not self._has_points and can_recall(self.learner, self.source.clean)

        applying: list[Measure] = []
        if self.is_classifier:
            applying += OF_CLASSIFIERS
        if reads_code:
            applying += OF_CODES
        if self.is_tested:
            applying.append(mended)
        self.MEASURES = Measures(*applying)
        if self.holds_out:
            self.SPEED = TESTED_SPEED
            # A test calls the model as often as hundreds of steps do.
            self.sample_every = 32 if reads_code else 8
            self.samples_per_doubling = 1 if reads_code else 2

    def _classes(self) -> list[str]:
        """Return the names of the classes, or refuse data that has no labels."""
        source = self.source
        source.data = with_held_out(source.data)
        if HELD_OUT not in source.data:
            fault = f"{source.patterns.title} {why_unlabelled(source.patterns) or 'has no labels'}"
            cure = "Try digits or moons, or choose a table's classes with --column"
            raise UserError(f"{self.settings[self.RULE]} is a classifier, and {fault}. {cure}")
        return Labels(source.patterns, source.data[HELD_OUT]).names

    @property
    def _has_points(self) -> bool:
        """Whether the patterns are the rows of a table of measurements, which have no pixels to flip."""
        return "plane" in self.source.data

    def prepare(self) -> None:
        """Choose the patterns to teach and to test on. It runs whenever the settings or the data change."""
        source = self.source
        in_use = source.in_use
        taught = np.arange(in_use)
        if self.holds_out:
            self.labels = Labels(source.patterns, source.data[HELD_OUT])
            # A model that sees no labels can learn from a pattern that has none.
            self._may_teach = self.labels.is_teachable if self.is_classifier else ~self.labels.is_held_out
            every = np.flatnonzero(self._may_teach)
            taught = every[: max(np.searchsorted(every, in_use), 1)]
            source.only = taught
            self.tests = Tests(source, self.labels, taught)
        self._measured = taught[fixed_sample(len(taught), MOST_MEASURED)]
        if self.is_tested:
            self._damage = Damage(
                source.patterns.values[self._measured].reshape(-1, source.clean.size), self.seed
            )

    def may_teach(self, indices: np.ndarray) -> np.ndarray:
        """Return whether each of some patterns is learned when it is shown. A drawing has no label."""
        if not self.holds_out:
            return np.ones(np.shape(indices), bool)
        return np.where(indices == UNLISTED, not self.is_classifier, self._may_teach[indices])

    def learn(self, inputs: np.ndarray) -> None:
        """Teach the model a batch, without any held-out pattern that the user has shown it."""
        if not self.holds_out:
            self.learner.ponder(inputs)
            return
        indices = self.source.latest
        kept = self.may_teach(indices)
        if self.is_classifier:
            self.classifier.ponder(inputs[kept], self.labels.of_pattern[indices[kept]])
        else:
            self.learner.ponder(inputs[kept])

    @property
    def classifier(self) -> CustomClassifier:
        assert isinstance(self.learner, CustomClassifier)
        return self.learner

    # Measures and pictures.

    @cached_for_step
    def evaluation(self) -> Evaluation:
        evaluation = Evaluation(self.learner)
        if self.holds_out:
            evaluation.tests = self.tests
        if self.is_tested:
            evaluation.damage = self._damage
        return evaluation

    @cached_for_step
    def measures(self) -> dict[str, float]:
        return self.MEASURES.take(self.evaluation())

    def shown_measures(self, running: bool) -> dict[str, float]:
        """Return the measures for the screen. While it runs, slow ones are not taken again at each frame."""
        began = perf_counter()
        if not running or began >= self._shown_until:
            self._shown = self.all_measures()
            seconds = perf_counter() - began
            if seconds > QUICK_SECONDS:
                self._shown_until = began + KEPT_FOR * seconds
        return self._shown

    @property
    def meaningless(self) -> tuple[str, ...]:
        """The measures on held-out patterns, if the classes are too small to spare any."""
        return ON_HELD_OUT if self.holds_out and not self.labels.is_held_out.any() else ()

    def cautions(self) -> list[str]:
        """Say so if the scores rest on very few patterns, though the set has many."""
        if not self.holds_out:
            return []
        tested = self.tests.held_out.indices
        different = count_different(self.source.patterns.values[tested])
        if different >= min(FEW_TESTS, len(tested)):
            return []
        return [f"copies count as one, so the scores rest on only {counted(different, 'held-out pattern')}"]

    def measured_inputs(self) -> list[np.ndarray]:
        """Return the patterns that are being taught, a row each, and for a classifier alone their labels."""
        patterns = self.flat_patterns(self._measured)
        return [patterns, self.labels.of_pattern[self._measured]] if self.is_classifier else [patterns]

    def pictures(self, x: np.ndarray) -> dict[str, Figure]:
        """Return the model's pictures for an input, by name. They are cached until the next step."""
        key = x.tobytes()
        if key not in self.step_cache:
            self.step_cache[key] = self.learner.figures(x)
        return self.step_cache[key]

    def arrays(self) -> State:
        """Return the model's own attributes by name, for export and for the inspector.

        In its state their keys are "prefix.name". Entries with no prefix, such as the step, are left out.
        """
        arrays = {}
        for key, value in self.learner.state().items():
            if "." in key and key != containers.LAYOUT:
                _prefix, name = key.split(".", 1)
                arrays[name] = value
        return arrays

    # Verbs.

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        """Change some settings. A classifier brings its own data in place of a bundled set with no labels."""
        outcome = super().tune(**changes)
        if not isinstance(outcome, Afresh) or not self._is_bundled_and_unlabelled():
            return outcome
        path = self.default_data(outcome.settings, self.scripts)
        if path is None or not issubclass(self._class_for(outcome.settings, self.scripts), Classifier):
            return outcome
        data, suited = self.read(path, None)
        kept = {name: value for name, value in outcome.settings.items() if name != "use_first"}
        return Afresh(f"{outcome.label}, on {path.stem}, which has labels", kept | suited, data)

    def _is_bundled_and_unlabelled(self) -> bool:
        """Whether the patterns are a bundled set with no labels, to which the user has added nothing."""
        data = self.source.data
        same_title = [path for path in self.SOURCE.library() if path.stem == data["label"]]
        if HELD_OUT in data or not same_title:
            return False
        bundled, _ = self.read(same_title[0], None)
        return HELD_OUT not in bundled and np.array_equal(bundled["patterns"], data["patterns"])

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str | Afresh:
        """Add a drawing to the set, under a name. One that is a new class starts a classifier afresh."""
        if self.is_classifier:
            in_any_case = {known.casefold(): known for known in self.labels.names}
            name = name if name in self.labels.names else in_any_case.get(name.strip().casefold(), name)
        message = self._add(picture, name)
        if self.is_classifier and self._classes() != self.labels.names:
            return Afresh(f"Started afresh, with “{name}” as a new class", self.settings, self.source.data)
        return message

    @property
    def painted_classes(self) -> list[str]:
        """The classes that have an ink on the drawing pad: a classifier's first few, in a plane."""
        if not self.is_classifier or not isinstance(self.source, CloudSource):
            return []
        return self.labels.names[: len(CLASS_INKS)]

    def drawings_in(self, painting: np.ndarray) -> dict[str, np.ndarray] | None:
        """Split a painting into a drawing for each class in it, if the inks stand for classes."""
        if not self.painted_classes:
            return None
        inks = zip(self.painted_classes, CLASS_INKS, strict=False)
        return {name: np.where(painting == ink, 1, BLANK) for name, ink in inks if (painting == ink).any()}

    @verb
    def paint(self, picture: np.ndarray) -> str:
        """Add the points of a painting, in which each ink stands for a class."""
        drawings = self.drawings_in(picture) if picture.shape == self.source.pad_shape else {}
        if not drawings:
            raise UserError("the pad is empty; paint some points first")
        return "; ".join(self._add(drawing, name) for name, drawing in drawings.items())

    def _add(self, picture: np.ndarray, name: str) -> str:
        """Add a drawing's pattern or points to the set, and decide which of them are held out."""
        source = self.source
        first = self.settings["use_first"]
        message = source.keep(picture, name)
        if HELD_OUT in source.data:
            held_out = after_insertion(source.data[HELD_OUT], source.patterns, first)
            source.data = source.data | {HELD_OUT: held_out}
        return message
