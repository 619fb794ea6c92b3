"""A lab that shows patterns to a user's own model, and takes whatever measures the model offers.

The model is a class in the user's file. It learns from flat patterns, and offers `pictures` (named arrays to
draw, for one input) and `measures` (named numbers to chart). `CustomModel` runs it, and raises `Mistake` for
an error in it. If it has a picture called Recall, the lab tests it: `mended` is the share of wrong pixels
that the recall removes from damaged patterns.
"""

import numpy as np

from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import State
from tuisniff.labkit.banks.measures import fixed_sample
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.labs.model.measures import RECALL, Damage, measures_of_model, mended
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.kinds import MODEL
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.model import CustomModel

MOST_MEASURED = 1000  # the most patterns that a model's measures are given


class ModelLab(ScriptedLab[PatternSource]):
    """Its measures are known only once the model is built: `own_measures`, and `mended` if `is_tested`."""

    SOURCE = PatternSource
    KIND = MODEL  # the kind of file that the user can give it
    PARAMETERS = Parameters(
        Parameter(
            "model", MODEL.default, "Which file's model this is", choices=(MODEL.default,), rebuilds=True
        )
    )
    MEASURES: tuple[str, ...] = ()
    RULE = "model"  # the parameter that names the file

    learner: CustomModel
    sample_every = 4  # the fewest steps between samples of the measures, which may be slow
    samples_per_doubling = 8  # samples while the steps since the last command double

    def build(self) -> None:
        """Make an untrained model, and find out which measures it has."""
        settings = self.learner_settings
        model = settings.pop("model")  # the model's class
        self.learner = CustomModel(model, self.source.clean.size, self.seed, **settings)
        self.prepare()
        self.own_measures = tuple(self.learner.measures(self._patterns))
        self.is_tested = mended.name not in self.own_measures and self._can_recall()
        self.MEASURES = measures_of_model(self.own_measures, self.is_tested)

    def _can_recall(self) -> bool:
        """Return whether the model has a picture called Recall, of the input's size."""
        try:
            self._recall(self._patterns[0])
        except Mistake:  # a mistake in the model's `pictures` is reported when they are painted
            return False
        return True

    def _recall(self, x: np.ndarray) -> np.ndarray:
        """Return the model's Recall picture for an input, flattened. Whatever the model prints is dropped."""
        with muted():
            return self.learner.picture_like(x, RECALL)

    def prepare(self) -> None:
        """Choose the patterns to measure on, from the first `use_first`, and make damaged copies of a few.

        It runs again whenever the settings or the data change.
        """
        patterns = self.source.patterns.values[fixed_sample(self.source.in_use, MOST_MEASURED)]
        self._patterns = patterns.reshape(len(patterns), -1)
        self._damage = Damage(self._patterns, self.seed)

    @cached_for_step
    def measures(self) -> dict[str, float]:
        """Return the model's own measures by name, with `mended` if its recall is tested."""
        measured = self.learner.measures(self._patterns)
        if measured.keys() != set(self.own_measures):
            problem = "measures must return the same names every time"
            raise self.learner.runner.mistake(problem, "def measures(")  # it points at that line of the file
        if self.is_tested:
            measured[mended.name] = mended.function(self._damage.wrong_pixels(self._recall))
        return measured

    def pictures(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """Return the model's pictures for an input, by name. They are cached until the next step."""
        key = x.tobytes()
        if key not in self.step_cache:
            self.step_cache[key] = self.learner.respond(x)
        return self.step_cache[key]

    def arrays(self) -> State:
        """Return the model's own attributes by name, for export and for the inspector.

        In its state their keys are "prefix.name". Entries with no prefix, such as the step, are left out.
        """
        arrays = {}
        for key, value in self.learner.state().items():
            if "." in key:
                _prefix, name = key.split(".", 1)
                arrays[name] = value
        return arrays
