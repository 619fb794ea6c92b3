"""The pooling lab: a temporal pooler that is shown words, a symbol at each step, with gaps between them.

The pooler is a stack of layers of *columns* (groups of cells). The lowest predicts the next symbol, and those
above learn by a *rule* to keep the same columns on throughout a word. The *anomaly* score is the share of the
lowest layer's active columns that were not predicted. The *raster* is the screen's plot of columns against
time, and a word's *signature* is the top layer's mean activity during it.

A `@verb` is a command that the user can give, and returns a few words on what it did. One that returns
`Afresh` asks for a new, untrained lab with those settings and data.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import Ranges, shifted
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import Afresh, Job, cached_for_step
from tuisniff.labkit.sources.words import RECENT, WordSource
from tuisniff.labs.pooling.base import PROMPT, SPACES, PoolerLab
from tuisniff.labs.pooling.controls import UntrainedControl
from tuisniff.labs.pooling.evaluation import (
    IN_GAP,
    NO_GUESS,
    SCORES,
    Evaluation,
    can_enter_midway,
    entry_position,
    guess,
    resemblance,
    slowed,
    words_to_measure,
)
from tuisniff.labs.pooling.measures import MEASURES, Observations, anomalies_of, count_stints
from tuisniff.labs.pooling.prompting import Written, write
from tuisniff.labs.pooling.raster_order import rank_columns
from tuisniff.models.pooler import Column, TemporalPooler
from tuisniff.models.pooler.lowest import LIKELY
from tuisniff.stimuli.sequences import BITS, GAP, split_words

MOST_MEASURED = 12  # words
MOST_CANDIDATES = 64  # symbols that the next one is guessed among
SPELLING_WORDS = 1000  # that those are taken from
RECOGNISED = 0.25  # the least resemblance for a guess; without pooling it is one part in the word's length
ANOMALY_STEPS = RECENT // 4  # that the anomaly measure is averaged over
SURVEY_INTERVALS = {0: 1, 1: 32, 128: 128, 1280: 2048}  # in steps, from each value of `settled` on


class PoolingLab(PoolerLab[WordSource]):
    """Shows words to a temporal pooler, and records what its layers do.

    Now and then it takes a *survey*: a run through the words with learning off (a rehearsal), which refreshes
    what is too slow to work out for each frame. That is the evaluation's scores, and the order of the columns
    in the raster.
    """

    SOURCE = WordSource
    PARAMETERS = TemporalPooler.PARAMETERS
    MEASURES = MEASURES
    DISPLAY_STATE = (
        "activity",
        "anomalies",
        "settled",
        "ranks",
        "merits",
        "usage",
        "scores",
        "similarity",
        "signatures",
    )
    EXTRAS = (
        Extra("Add words of your own", Command("add_words"), "text", "W", "words"),
        Extra("Inject a surprise", Command("surprise"), key="S", hint="surprise"),
        Extra("Enter a word in the middle", Command("enter_midway"), key="M", hint="middle"),
        Extra("Hold this symbol in view, or let go", Command("hold"), key="H", hint="hold"),
        Extra("Start afresh on words of your own", Command("replace_words"), "text"),
        PROMPT,
        SPACES,
    )
    SPEED = 100

    sample_every = 8

    def build(self) -> None:
        self.learner = TemporalPooler(BITS, seed=self.seed, **self.learner_settings)
        shape = self.settings["layers"], self.settings["columns"]
        # The latest step comes last in both.
        self.activity = np.zeros((RECENT, *shape), np.uint8)  # (steps, layers, columns): off, or why on
        self.anomalies = np.full(RECENT, IN_GAP, np.float32)  # `IN_GAP` where no symbol was shown
        # From the last survey, for each column:
        self.ranks = np.zeros(shape, np.float32)  # its place in the raster
        self.merits = np.zeros(shape, np.float32)  # how well it keeps to one symbol or word
        self.usage = np.zeros(shape, np.float32)  # the steps for which it was active
        self.settled = 0  # steps since there was something new to learn
        self._clear_scores()

    def prepare(self) -> None:
        """Choose the words to measure, and set up their evaluation. It runs when settings or data change."""
        source = self.source
        self.measured_words = words_to_measure(self.words_in_use, MOST_MEASURED)  # as indices
        words = [source.words[index] for index in self.measured_words]
        self._can_enter_midway = can_enter_midway(words)
        self._make_evaluation = partial(
            Evaluation,
            words,
            self.seed,
            showings=1,
            gaps=source.order.gaps,
            noise=self.settings["noise"] / 100,
            drawn=source.drawn,
            dwell=source.order.dwell,
        )
        self._evaluation: Evaluation | None = (
            None  # made at the first survey, so the first frame need not wait
        )
        # The same evaluation of an untrained pooler, as a baseline.
        self._control = UntrainedControl(self.seed, self.learner_settings, self._make_evaluation)

    @property
    def words_in_use(self) -> Sequence[str]:
        return self.source.words[: self.settings["use_first"]]

    def background_job(self, stepping: bool) -> Job | None:
        """Return the scoring of the untrained pooler, for a thread to run, unless that is done."""
        return None if self._control.is_measured else self._control.measure

    def untrained(self) -> dict[str, float]:
        """Return the measures of a pooler that has learned nothing."""
        return dict(self._control.scores().measures)

    def largest_batch(self) -> int:
        """Return the most steps that `learn` may be given at once, so that it passes no survey."""
        return min(self._steps_until_survey(), RECENT)

    def learn(self, inputs: np.ndarray) -> None:
        """Learn from (steps, bits) inputs, record the activity, and take a survey if one is due."""
        trace = self.learner.trace(inputs)
        is_survey_due = len(inputs) == self._steps_until_survey()
        self.activity = shifted(self.activity, trace.columns)
        self.anomalies = shifted(self.anomalies, anomalies_of(trace))
        self.settled += len(inputs)
        if is_survey_due:
            self._survey()
            # A jump through the history runs no `background_job`, and keeps no snapshot while one is pending,
            # so the job is done here.
            self._control.measure()

    @verb
    def surprise(self) -> str:
        """Take one step on a symbol that does not come next in the word."""
        self.step_on(self.source.surprise)
        return "Inject a surprise"

    @verb
    def enter_midway(self) -> str:
        """Take one step in the middle of the word that is about to begin, or else of a random one."""
        source = self.source
        is_cued = source.here.position < 0
        word = source.here.word if is_cued else source.order.jump(source.here).word
        self.step_on(source.enter, word, entry_position(source.words[word]))
        return "Enter a word in the middle"

    @verb
    def add_words(self, text: str) -> str:
        """Add the words in `text` to those in use, and measure them too."""
        label = self.source.add_words(text)
        self.prepare()
        self._resurvey()
        return label

    @verb
    def replace_words(self, text: str) -> Afresh:
        """Start afresh on only the words in `text`."""
        typed = split_words(text, self.source.drawn)
        data = self.source.data | {"words": GAP.join(typed)}
        data.pop("text", None)  # it is no longer what the words are from
        return Afresh("Started afresh on your words", self.settings | {"use_first": len(typed)}, data)

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        """Keep a drawing as a symbol that words can be spelled with."""
        if self.source.bits(picture).sum() < self.settings["overlap_threshold"]:
            raise UserError("so little ink would be a gap; draw some more")
        label = self.source.keep(picture, name)
        self.settled = 0
        return label

    @verb
    def brainwash(self) -> str:
        """Make the pooler forget all that it has learned, and clear its scores."""
        self.settled = 0
        self._clear_scores()
        return super().brainwash()

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        """Change settings, and measure afresh if other words are then in use."""
        measured_before = self.measured_words
        outcome = super().tune(**changes)
        if not isinstance(outcome, Afresh):
            self.settled = 0
            if self.measured_words != measured_before:
                self._resurvey()
        return outcome

    # Surveys.

    def _steps_until_survey(self) -> int:
        """Return how many more steps there are to take before the next survey."""
        # Surveys are frequent while there is much to learn, and later cost little even at full speed.
        interval = max(steps for start, steps in SURVEY_INTERVALS.items() if start <= self.settled)
        return interval - self.settled % interval

    def _clear_scores(self) -> None:
        self.scores = np.zeros(len(SCORES), np.float32)
        self.similarity = np.zeros((MOST_MEASURED, MOST_MEASURED), np.float32)
        self.signatures = np.zeros((MOST_MEASURED, self.settings["columns"]), np.float32)

    def _resurvey(self) -> None:
        """Start the schedule of surveys again, after the measured words have changed."""
        self.settled = 0
        if self.age:
            self._survey()

    def _survey(self) -> None:
        self._evaluate()
        self._order_raster()

    def _evaluate(self) -> None:
        """Refresh the scores, the words' similarities and their signatures."""
        if self._evaluation is None:
            self._evaluation = self._make_evaluation()
        report = self._evaluation.report(self.learner)
        count = len(self.measured_words)
        self._clear_scores()
        self.scores[:] = [getattr(report, name) for name in SCORES]
        self.similarity[:count, :count] = report.similarity
        self.signatures[:count] = report.signatures

    def _order_raster(self) -> None:
        """Rehearse each measured word, and rank columns by symbol in the lowest layer and by word above."""
        source = self.source
        text = GAP.join(slowed(source.words[index], source.order.dwell) for index in self.measured_words)
        symbols = np.array([ord(symbol) for symbol in text])
        words = np.cumsum(symbols == ord(GAP))
        trace = self.learner.rehearse(source.encode(text))
        for height, columns in enumerate(trace.columns.swapaxes(0, 1)):
            groups = symbols if height == 0 else words
            self.ranks[height], self.merits[height] = rank_columns(columns > 0, groups)
            self.usage[height] = np.count_nonzero(columns, axis=0)

    # What the view and the missions read.

    @cached_for_step
    def measures(self) -> dict[str, float]:
        """Return the measures by name, from the last survey and the recent steps."""
        # The record of recent steps outlasts a brainwash, but only this learner's steps count.
        is_own_step = np.arange(RECENT) >= RECENT - self.age
        anomalies = np.where(is_own_step, self.anomalies, IN_GAP)
        if self.age < RECENT and (anomalies == IN_GAP).all():  # it has yet to see a symbol
            return self.untrained()
        # The source's `tape_words` has the index of the word at each recent step.
        words = np.where(is_own_step, self.source.tape_words, IN_GAP)
        scores = dict(zip(SCORES, self.scores.tolist(), strict=True))
        stints = count_stints(self.activity[:, -1], words, self.settings["dwell"])
        return MEASURES.take(Observations(scores, anomalies[-ANOMALY_STEPS:], stints))

    def similarities(self) -> np.ndarray:
        """Return how alike the top layer is for each pair of measured words."""
        return self.similarity if self.age else self._control.scores().similarity

    @property
    def meaningless(self) -> tuple[str, ...]:
        """The names of the measures that cannot be taken on these words, and so are not shown."""
        names: tuple[str, ...] = () if self._can_enter_midway else ("mid_entry",)
        if len(self.measured_words) < 2:
            names += ("prefix", "overlap")  # they compare words
        return names

    def resemblances(self, steps: int = 1) -> np.ndarray:
        """Return (steps, measured words): how like each word the top layer was at the latest steps."""
        return resemblance(self.activity[-steps:, -1] > 0, self.signatures[: len(self.measured_words)])

    def guesses(self, steps: int = 1) -> list[int | None]:
        """Return the top layer's guess at each of the latest steps, as an index into all words, or None."""
        places = guess(self.resemblances(steps), RECOGNISED).tolist()
        return [None if place == NO_GUESS else self.measured_words[place] for place in places]

    @cached_for_step
    def expected(self) -> list[str]:
        """Return the symbols that the lowest layer expects next, the likeliest first."""
        if not self.learner.lowest.predicted.size:
            return []
        candidates, inputs = self.candidates()
        shares = dict(zip(candidates, self.learner.expects(inputs), strict=True))
        likely = [symbol for symbol in candidates if shares[symbol] > self._least_expected]
        return sorted(likely, key=lambda symbol: (-shares[symbol], symbol))

    @property
    def _least_expected(self) -> float:
        """What `expects` must pass for a symbol to count: half of an HTM's columns, or else a fair chance."""
        return 0.5 if self.learner.lowest.is_htm else LIKELY

    def candidates(self) -> tuple[str, np.ndarray]:
        source = self.source
        spelled = source.words[source.here.word] + "".join(self.words_in_use[:SPELLING_WORDS])
        candidates = "".join(dict.fromkeys(spelled))[:MOST_CANDIDATES]
        return candidates, source.encode(candidates)

    def recent_symbols(self, steps: int) -> list[str]:
        return list(map(chr, self.source.tape[RECENT - steps :]))

    def go_on_from(self, prompt: str, count: int) -> list[Written]:
        """Return a prompt's symbols, and the rest of the word. Only a drawn symbol is a capital."""
        typed = "".join(symbol if symbol in self.source.drawn else symbol.lower() for symbol in prompt)
        inputs = self.source.encode(typed)
        return write(self.learner, typed, inputs, self.candidates(), count, self._least_expected)

    def ranges(self) -> Ranges:
        """Return the lowest and highest values that a loaded save may have, by their saved names."""
        return {"notes.activity": (0, max(Column)), "notes.settled": (0, 2**62)}
