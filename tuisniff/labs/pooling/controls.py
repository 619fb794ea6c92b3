"""What the measures give when nothing has been learned: for an untrained pooler, and for a plain OR."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.labs.pooling.measures import MEASURES, SCORES, Exam, Observations, anomalies_of
from tuisniff.labs.pooling.stints import count_stints
from tuisniff.models.custom.files import muted
from tuisniff.models.pooler import TemporalPooler
from tuisniff.stimuli.sequences import BITS


def plain_or(bits: np.ndarray) -> np.ndarray:
    """Pooling with no network: at each step, every input bit that has been on since the last gap."""
    pooled = bits.copy()
    for step in range(1, len(bits)):
        if bits[step].any():
            pooled[step] |= pooled[step - 1]
    return pooled


class Scores(NamedTuple):
    measures: dict[str, float]  # all of the lab's
    similarity: np.ndarray  # (words, words)


class UntrainedControl:
    """The scores of a new pooler, which are measured once, when they are first needed.

    It shares nothing with a lab, so a thread can measure it while the lab goes on.
    """

    def __init__(self, seed: int, settings: Settings, make_exam: Callable[[], Exam]) -> None:
        self._seed = seed
        self._settings = settings
        self._make_exam = make_exam
        self._outcome: Scores | UserError | None = None

    @property
    def is_measured(self) -> bool:
        return self._outcome is not None

    def measure(self) -> None:
        """A rule's mistake is kept for `scores` to raise, so that the work is not tried again and again."""
        if self.is_measured:
            return
        try:
            with muted():
                self._outcome = self._score()
        except UserError as error:
            self._outcome = error

    def scores(self) -> Scores:
        self.measure()
        if isinstance(self._outcome, UserError):
            raise self._outcome.with_traceback(None)
        assert self._outcome is not None
        return self._outcome

    def _score(self) -> Scores:
        pooler = TemporalPooler(BITS, seed=self._seed, **self._settings)
        exam = self._make_exam()
        report = exam.report(pooler)
        scores = {name: getattr(report, name) for name in SCORES}

        # The other measures are tallies of recent steps, for which a rehearsal stands in.
        trace = pooler.rehearse(exam.test.bits)
        stints = count_stints(trace.columns[:, -1], exam.test.tape, exam.dwell)
        measures = MEASURES.take(Observations(scores, anomalies_of(trace), stints))
        return Scores(measures, report.similarity)
