"""A user's own model, shown patterns."""

from contextlib import suppress

import numpy as np

from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import State
from tuisniff.labkit.banks.measures import spread
from tuisniff.labkit.lab import cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.labs.model.measures import RECALL, Damage, measures_of_model, mended
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.kinds import MODEL
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.model import CustomModel

MEASURED = 1000  # the most patterns that a model's measures are given


class ModelLab(ScriptedLab[PatternSource]):
    SOURCE = PatternSource
    KIND = MODEL
    PARAMETERS = Parameters(
        Parameter(
            "model", MODEL.default, "Which file's model this is", choices=(MODEL.default,), rebuilds=True
        )
    )
    MEASURES: tuple[str, ...] = ()
    RULE = "model"

    learner: CustomModel
    sample_every = 4  # a user's measures may be slow
    samples_per_doubling = 8

    def build(self) -> None:
        settings = self.learner_settings
        model = settings.pop("model")
        self.learner = CustomModel(model, self.source.clean.size, self.seed, **settings)
        self.prepare()
        self.own_measures = tuple(self.learner.measures(self._patterns))
        self.is_tested = mended.name not in self.own_measures and self._can_recall()
        self.MEASURES = measures_of_model(self.own_measures, self.is_tested)

    def _can_recall(self) -> bool:
        with suppress(Mistake):  # one in `pictures` is told when they are painted
            self._recall(self._patterns[0])
            return True
        return False

    def _recall(self, x: np.ndarray) -> np.ndarray:
        with muted():
            return self.learner.picture_like(x, RECALL)

    def prepare(self) -> None:
        patterns = self.source.patterns.values[spread(self.settings["use_first"], MEASURED)]
        self._patterns = patterns.reshape(len(patterns), -1)
        self._damage = Damage(self._patterns, self.seed)

    @cached_for_step
    def measures(self) -> dict[str, float]:
        measured = self.learner.measures(self._patterns)
        if measured.keys() != set(self.own_measures):
            raise self.learner.runner.mistake(
                "measures must return the same names every time", "def measures("
            )
        if self.is_tested:
            measured[mended.name] = mended.function(self._damage.wrong_pixels(self._recall))
        return measured

    def pictures(self, x: np.ndarray) -> dict[str, np.ndarray]:
        if (key := x.tobytes()) not in self.step_cache:
            self.step_cache[key] = self.learner.respond(x)
        return self.step_cache[key]

    def arrays(self) -> State:
        return {key.partition(".")[2]: value for key, value in self.learner.state().items() if "." in key}
