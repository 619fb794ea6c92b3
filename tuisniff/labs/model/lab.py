"""A user's own model, shown patterns."""

import numpy as np

from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import State
from tuisniff.labkit.banks.measures import spread
from tuisniff.labkit.lab import momentary
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.patterns import PatternSource
from tuisniff.models.custom.kinds import MODEL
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
    sample_every, samples_per_doubling = 4, 8  # a user's measures may be slow

    def build(self) -> None:
        settings = self.learner_settings
        model = settings.pop("model")
        self.learner = CustomModel(model, self.source.clean.size, self.seed, **settings)
        self.prepare()
        self.MEASURES = tuple(self.learner.measures(self._patterns))

    def prepare(self) -> None:
        patterns = self.source.patterns.values[spread(self.settings["use_first"], MEASURED)]
        self._patterns = patterns.reshape(len(patterns), -1)

    @momentary
    def measures(self) -> dict[str, float]:
        measured = self.learner.measures(self._patterns)
        if measured.keys() != set(self.MEASURES):
            raise self.learner.runner.mistake(
                "measures must return the same names every time", "def measures("
            )
        return measured

    def pictures(self, x: np.ndarray) -> dict[str, np.ndarray]:
        if (key := x.tobytes()) not in self.memo:
            self.memo[key] = self.learner.respond(x)
        return self.memo[key]

    def arrays(self) -> State:
        return {key.partition(".")[2]: value for key, value in self.learner.state().items() if "." in key}
