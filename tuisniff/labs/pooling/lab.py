"""A temporal pooler that is shown words."""

from functools import partial
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter
from tuisniff.core.state import Ranges, shifted
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import Afresh, Job, cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources.words import RECENT, WordSource
from tuisniff.labs.pooling.controls import UntrainedControl
from tuisniff.labs.pooling.lanes import arranged
from tuisniff.labs.pooling.measures import (
    IN_GAP,
    MEASURES,
    NO_GUESS,
    RECOGNISED,
    SCORES,
    Exam,
    Observations,
    anomalies_of,
    can_enter_midway,
    entry,
    guess,
    judged,
    resemblance,
    slowed,
)
from tuisniff.labs.pooling.stints import count_stints
from tuisniff.models.custom.kinds import POOLING
from tuisniff.models.pooler import Column, TemporalPooler
from tuisniff.stimuli.sequences import BITS, GAP, encode, split_words

MEASURED = 12  # the most words that are measured
GUESSED = 64  # the most symbols that the next one is guessed among
SURVEYS = {0: 1, 1: 32, 128: 128, 1280: 2048}  # the steps between surveys, from each value of `settled` on


class PoolingLab(ScriptedLab[WordSource]):
    KIND = POOLING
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
    )
    SPEED = 100

    learner: TemporalPooler
    sample_every = 8

    @classmethod
    def is_shared(cls, parameter: Parameter) -> bool:
        """Some of the layers' own parameters are marked with the built-in rules that have a use for them."""
        return parameter.name == cls.RULE or parameter.name in TemporalPooler.SHARED

    def build(self) -> None:
        self.learner = TemporalPooler(BITS, seed=self.seed, **self.learner_settings)
        shape = self.settings["layers"], self.settings["columns"]
        # The latest step comes last. One with no active column has an anomaly score of -1.
        self.activity = np.zeros((RECENT, *shape), np.uint8)
        self.anomalies = np.full(RECENT, -1, np.float32)
        # From the last survey: each column's place in the raster, its claim to it, and its active steps.
        self.ranks, self.merits, self.usage = np.zeros((3, *shape), np.float32)
        self.settled = 0  # steps since there was something new to learn
        self._forget_survey()

    def prepare(self) -> None:
        self.judged = judged(self.source.words[: self.settings["use_first"]], MEASURED)
        source = self.source
        words = [source.words[index] for index in self.judged]
        noise = self.settings["noise"] / 100
        self._can_enter_midway = can_enter_midway(words)
        self._make_exam = partial(
            Exam, words, self.seed, 1, source.order.gaps, noise, source.drawn, source.order.dwell
        )
        self._exam: Exam | None = None  # it is set at the first survey, so that the first frame need not wait
        self._control = UntrainedControl(self.seed, self.learner_settings, self._make_exam)

    def background_job(self, stepping: bool) -> Job | None:
        return None if self._control.is_measured else self._control.measure

    def untrained(self) -> dict[str, float]:
        return dict(self._control.scores().measures)

    @property
    def age(self) -> int:
        """The steps that this learner has taken, since it was built or brainwashed."""
        return self.learner.layers[0].now.moment

    def largest_batch(self) -> int:
        return min(self._until_survey(), RECENT)

    def learn(self, inputs: np.ndarray) -> None:
        trace = self.learner.trace(inputs)
        due = len(inputs) == self._until_survey()
        self.activity = shifted(self.activity, trace.columns)
        self.anomalies = shifted(self.anomalies, anomalies_of(trace))
        self.settled += len(inputs)
        if due:
            self._survey()
            self._control.measure()  # a seek does no background_job, and keeps no snapshot while some is left

    @verb
    def surprise(self) -> str:
        self.step_on(self.source.surprise)
        return "Inject a surprise"

    @verb
    def enter_midway(self) -> str:
        """Enter the cued word, or else a random one."""
        here = self.source.here
        word = here.word if here.position < 0 else self.source.order.jump(here).word
        self.step_on(self.source.enter, word, entry(self.source.words[word]))
        return "Enter a word in the middle"

    @verb
    def add_words(self, text: str) -> str:
        label = self.source.add_words(text)
        self.prepare()
        self._resurvey()
        return label

    @verb
    def replace_words(self, text: str) -> Afresh:
        typed = split_words(text, self.source.drawn)
        data = self.source.data | {"words": GAP.join(typed)}
        return Afresh("Started afresh on your words", self.settings | {"use_first": len(typed)}, data)

    @verb
    def keep(self, picture: np.ndarray, name: str) -> str:
        if self.source.bits(picture).sum() < self.settings["overlap_threshold"]:
            raise UserError("so little ink would be a gap; draw some more")
        label = self.source.keep(picture, name)
        self.settled = 0
        return label

    @verb
    def brainwash(self) -> str:
        self.settled = 0
        self._forget_survey()
        return super().brainwash()

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        before = self.judged
        if self.settings["layers"] == 1 and str(changes.get("rule", "none")).strip().lower() != "none":
            changes.setdefault("layers", 2)  # a rule needs a layer to act in
        if str(changes.get("third_layer")).strip().lower() == "spatial":
            changes.setdefault("layers", 3)  # or there would be no third layer to change
        if isinstance(outcome := super().tune(**changes), str):
            self.settled = 0
            if self.judged != before:
                self._resurvey()
        return outcome

    # A survey refreshes what is too dear to work out for each frame: the raster's order, and slow measures.

    def _until_survey(self) -> int:
        """Surveys are frequent while there is much to learn, and then cost little even at full speed."""
        stride = max(stride for start, stride in SURVEYS.items() if start <= self.settled)
        return stride - self.settled % stride

    def _forget_survey(self) -> None:
        self.scores = np.zeros(len(SCORES), np.float32)
        self.similarity = np.zeros((MEASURED, MEASURED), np.float32)
        self.signatures = np.zeros((MEASURED, self.settings["columns"]), np.float32)

    def _resurvey(self) -> None:
        """The words that are measured have changed."""
        self.settled = 0
        if self.age:
            self._survey()

    def _survey(self) -> None:
        source = self.source
        count = len(self.judged)
        words = [source.words[index] for index in self.judged]
        dwell = source.order.dwell
        self._exam = self._exam or self._make_exam()
        report = self._exam.report(self.learner)
        self._forget_survey()
        self.scores[:] = [getattr(report, name) for name in SCORES]
        self.similarity[:count, :count] = report.similarity
        self.signatures[:count] = report.signatures
        text = GAP.join(slowed(word, dwell) for word in words)
        symbols = np.array([*map(ord, text)])
        groups = [symbols, *[np.cumsum(symbols == ord(GAP))] * 2]  # by symbol below, and by word above
        for height, columns in enumerate(self.learner.rehearse(source.encode(text)).columns.swapaxes(0, 1)):
            self.ranks[height], self.merits[height] = arranged(columns > 0, groups[height])
            self.usage[height] = np.count_nonzero(columns, axis=0)

    @cached_for_step
    def measures(self) -> dict[str, float]:
        # The tape outlasts a brainwash, but only this learner's steps count.
        own = np.arange(RECENT) >= RECENT - self.age
        anomalies = np.where(own, self.anomalies, IN_GAP)
        if self.age < RECENT and (anomalies == IN_GAP).all():  # it has yet to see a symbol
            return self.untrained()
        words = np.where(own, self.source.tape_words, IN_GAP)
        scores = dict(zip(SCORES, self.scores.tolist(), strict=True))
        stints = count_stints(self.activity[:, -1], words, self.settings["dwell"])
        return MEASURES.take(Observations(scores, anomalies[-RECENT // 4 :], stints))

    def similarities(self) -> np.ndarray:
        """How alike the top layer is for each pair of judged words."""
        return self.similarity if self.age else self._control.scores().similarity

    @property
    def meaningless(self) -> tuple[str, ...]:
        names: tuple[str, ...] = () if self._can_enter_midway else ("mid_entry",)
        if len(self.judged) < 2:
            names += ("prefix", "overlap")  # they compare words
        return names

    def resemblances(self, steps: int = 1) -> np.ndarray:
        """(steps, judged words): how like each word the top layer was at the latest steps."""
        return resemblance(self.activity[-steps:, -1] > 0, self.signatures[: len(self.judged)])

    def guesses(self, steps: int = 1) -> list[int | None]:
        """The top layer's guess at each of the latest steps, as an index into all the words."""
        places = guess(self.resemblances(steps), RECOGNISED).tolist()
        return [None if place == NO_GUESS else self.judged[place] for place in places]

    @cached_for_step
    def expected(self) -> list[str]:
        """The symbols that the lowest layer expects next, the likeliest first."""
        if not self.learner.layers[0].predicted.size:
            return []
        source = self.source
        spelled = source.words[source.here.word] + "".join(source.words[: self.settings["use_first"]])
        symbols = "".join(dict.fromkeys(spelled))[:GUESSED]
        shares = dict(zip(symbols, self.learner.expects(source.encode(symbols)), strict=True))
        return sorted((s for s in symbols if shares[s] > 0.5), key=lambda s: (-shares[s], s))

    def warm_up(self) -> None:
        super().warm_up()
        _ = self.learner.layers[0].at_end  # which `/` asks
        for rule in "segments", "forks":  # between them they call every primitive
            TemporalPooler(BITS, rule, columns=64).ponder(encode("ab " * 6, seed=0))

    def ranges(self) -> Ranges:
        return {"notes.activity": (0, max(Column)), "notes.settled": (0, 2**62)}
