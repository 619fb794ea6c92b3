"""What the measures give when nothing has been learned: for an untrained pooler, and for a plain OR.

These are baselines for the pooling lab. A *pooler* is shown words a symbol at a time, and its top layer
should hold still for each word. An `Evaluation` scores that in a *rehearsal*: a run with learning off.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.labs.pooling.evaluation import SCORES, Evaluation
from tuisniff.labs.pooling.measures import MEASURES, Observations, anomalies_of, count_stints
from tuisniff.models.custom.files import muted
from tuisniff.models.pooler import TemporalPooler
from tuisniff.stimuli.sequences import BITS


def plain_or(bits: np.ndarray) -> np.ndarray:
    """Pool with no network: return, at each step, every input bit that has been on since the last gap.

    `bits` is (steps, inputs) booleans, and a gap is a step with none on.
    """
    pooled = bits.copy()
    for step in range(1, len(bits)):
        if bits[step].any():
            pooled[step] |= pooled[step - 1]
    return pooled


class ControlScores(NamedTuple):
    """What an untrained pooler scores."""

    measures: dict[str, float]  # all of the lab's
    similarity: np.ndarray  # (words, words)


class UntrainedControl:
    """The scores of a new pooler, which are measured once, when they are first needed.

    It shares nothing with a lab, so a thread can measure it while the lab goes on.
    """

    def __init__(self, seed: int, settings: Settings, make_evaluation: Callable[[], Evaluation]) -> None:
        self._seed = seed
        self._settings = settings
        self._make_evaluation = make_evaluation
        self._outcome: ControlScores | UserError | None = None

    @property
    def is_measured(self) -> bool:
        return self._outcome is not None

    def measure(self) -> None:
        """Score the pooler, once. An error in the user's rule is kept for `scores` to raise, not retried."""
        if self.is_measured:
            return
        try:
            with muted():  # discard whatever the rule prints
                self._outcome = self._score()
        except UserError as error:
            self._outcome = error

    def scores(self) -> ControlScores:
        """Return the scores, measuring them first if need be, or raise the error that prevented it."""
        self.measure()
        if isinstance(self._outcome, UserError):
            raise self._outcome.with_traceback(None)
        assert self._outcome is not None
        return self._outcome

    def _score(self) -> ControlScores:
        """Build a new pooler, and take all of the lab's measures on it."""
        pooler = TemporalPooler(BITS, seed=self._seed, **self._settings)
        evaluation = self._make_evaluation()
        report = evaluation.report(pooler)
        scores = {name: getattr(report, name) for name in SCORES}

        # The other measures are tallies of recent steps, for which a rehearsal stands in.
        trace = pooler.rehearse(evaluation.test.bits)
        # Count the unbroken runs for which the top layer's columns stay on. `tape` has each step's word.
        stints = count_stints(trace.columns[:, -1], evaluation.test.tape, evaluation.dwell)
        measures = MEASURES.take(Observations(scores, anomalies_of(trace), stints))
        return ControlScores(measures, report.similarity)
