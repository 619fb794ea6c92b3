"""How well the top layer names sequences. Only these measures see labels; the pooler never does.

They rehearse, so they leave the pooler's synapses and its activity as they were.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, takewhile
from typing import NamedTuple

import numpy as np

from tuisniff.labkit.measure import Measures, measure
from tuisniff.labs.pooling.stints import Stints
from tuisniff.models.pooler import TemporalPooler, Trace
from tuisniff.stimuli.sequences import GAP, GAPS, encode, scatter

LEAD = 0.1  # by how much the true sequence must lead every other to count as identified
NO_GUESS = -1
IN_GAP = -1  # in place of a word, or of an anomaly score
RECOGNISED = 0.25  # a layer that does not pool resembles a word by only one part in its length
ENTRY = 3  # mid-entry starts at the fourth symbol, or halfway through a shorter word
SCORES = ("identified", "mid_entry", "prefix", "stability", "overlap")  # of a `Report`
LETTERS = 100  # about the most that can be measured without holding up the keys


class Trial(NamedTuple):
    """An input, and the steps in it that count: those where the symbols so far fit one word only."""

    bits: np.ndarray
    tape: np.ndarray  # the word in view at every step
    steps: np.ndarray
    words: np.ndarray  # at each of those
    positions: np.ndarray


@dataclass(frozen=True)
class Report:
    """A measure with no step to count is 0."""

    stability: float  # mean similarity within a sequence
    overlap: float  # mean similarity between sequences; a frozen layer scores 1 on both
    identified: float
    mid_entry: float
    prefix: float  # stability less overlap, among the words that share the longest beginning
    similarity: np.ndarray  # (words, words)
    signatures: np.ndarray  # (words, columns): each word's mean code, for `resemblance`


class Exam:
    """Each word is shown `showings` times to calibrate, to test, and from its middle. `seed` is the stream's.

    A symbol that stays for `dwell` steps is judged at the last of them.
    """

    def __init__(
        self,
        words: Sequence[str],
        seed: int,
        showings: int = 8,
        gaps: tuple[int, int] = GAPS,
        noise: float = 0,
        drawn: Mapping[str, np.ndarray] | None = None,
        dwell: int = 1,
    ) -> None:
        def trial(part: int, starts: list[int]) -> Trial:
            chance = np.random.default_rng([seed, part])
            telling = [_telling(words, index, start) for index, start in enumerate(starts)]
            text = ""
            tape: list[int] = []
            counted = []
            for index in chance.permutation(np.repeat(np.arange(len(words)), showings)):
                first = len(text) + dwell - 1
                counted += [(first + (at - starts[index]) * dwell, index, at) for at in telling[index]]
                text += slowed(words[index][starts[index] :], dwell)
                tape += [index] * (len(text) - len(tape))
                text += GAP * chance.integers(*gaps, endpoint=True)
                tape += [IN_GAP] * (len(text) - len(tape))
            bits = scatter(encode(text, seed, drawn), noise, seed, (part + 1) << 40)
            return Trial(bits, np.array(tape), *np.array(counted, int).reshape(-1, 3).T)

        whole = [0] * len(words)
        self.dwell = dwell
        self._count = len(words)
        self._calibration = trial(0, whole)
        self.test = trial(1, whole)
        self._entered = trial(2, [entry(word) for word in words])
        self._siblings = np.isin(np.arange(len(words)), _siblings(words))

    def report(self, pooler: TemporalPooler) -> Report:
        return self.report_on(lambda bits: pooler.rehearse(bits).top)

    def report_on(self, pool: Callable[[np.ndarray], np.ndarray]) -> Report:
        """`pool` takes the input bits of many steps, and returns a row of booleans for each."""
        calibration, test, entered = trials = self._calibration, self.test, self._entered
        known, tested, midway = (unit(pool(trial.bits)[trial.steps]) for trial in trials)

        @cache
        def elsewhere(position: int) -> np.ndarray:
            """Each word's mean code at other positions, or no pooling would score well too."""
            return _mean_by(
                np.where(calibration.positions == position, -1, calibration.words), known, self._count
            )

        def compared(trial: Trial, codes: np.ndarray) -> np.ndarray:
            """(steps, words): the mean similarity to each word."""
            scores = np.zeros((len(codes), self._count), np.float32)
            for position in set(trial.positions.tolist()):
                here = trial.positions == position
                scores[here] = codes[here] @ elsewhere(position).T
            return scores

        scores = compared(test, tested)
        own = np.arange(self._count) == test.words[:, None]
        among = self._siblings & self._siblings[test.words, None]
        return Report(
            stability=_mean(scores[own]),
            overlap=_mean(scores[~own]),
            identified=_mean(guess(scores) == test.words),
            mid_entry=_mean(guess(compared(entered, midway)) == entered.words),
            prefix=_mean(scores[among & own]) - _mean(scores[among & ~own]),
            similarity=_mean_by(test.words, scores, self._count),
            signatures=_mean_by(calibration.words, known, self._count),
        )


def slowed(word: str, dwell: int) -> str:
    return "".join(symbol * dwell for symbol in word)


def entry(word: str) -> int:
    return min(ENTRY, len(word) // 2)


def can_enter_midway(words: Sequence[str]) -> bool:
    """Whether `mid_entry` has any step to count. Words may be too short, or end too much alike."""
    return any(_telling(words, index, entry(word)) for index, word in enumerate(words))


def anomalies_of(trace: Trace) -> np.ndarray:
    """The anomaly score of each step, or `IN_GAP` if no column was on."""
    return np.where(trace.columns[:, 0].any(axis=1), trace.anomaly, IN_GAP)


def mean_anomaly(anomalies: np.ndarray) -> float:
    return _mean(anomalies[anomalies != IN_GAP])


def judged(words: Sequence[str], most: int) -> list[int]:
    """Which words to measure as the lab runs: all if they are few, else the first and the newest."""
    from_ends = sorted(range(len(words)), key=lambda index: min(index, len(words) - 1 - index))[:most]
    letters = np.cumsum([len(words[index]) for index in from_ends])
    return sorted(from_ends[: max((letters <= LETTERS).sum(), 2)])


def resemblance(top: np.ndarray, signatures: np.ndarray) -> np.ndarray:
    """The mean similarity of the top layer's active columns (booleans) to each word."""
    return unit(top) @ signatures.T


def guess(resemblances: np.ndarray, least: float = 0) -> np.ndarray:
    """Along the last axis, the word that leads every other by `LEAD` and reaches `least`, or NO_GUESS."""
    ranked = np.sort(np.concatenate([resemblances, np.zeros((*resemblances.shape[:-1], 1))], axis=-1))
    runner_up = ranked[..., -2]
    best = ranked[..., -1]
    return np.where((best - runner_up >= LEAD) & (best >= least), resemblances.argmax(axis=-1), NO_GUESS)


def unit(top: np.ndarray) -> np.ndarray:
    """Active columns as codes of length 1 or 0, so that a product is a similarity: the cosine."""
    return top / np.sqrt(np.maximum(top.sum(axis=-1, keepdims=True), 1), dtype=np.float32)


def _telling(words: Sequence[str], index: int, start: int) -> list[int]:
    """The positions in a word, after `start`, at which the symbols since `start` fit no other word."""
    word = words[index]
    others = [*words[:index], *words[index + 1 :]]
    fits = str.__contains__ if start else str.startswith
    return [
        position
        for position in range(start + 1, len(word))
        if not any(fits(other, word[start : position + 1]) for other in others)
    ]


def _siblings(words: Sequence[str]) -> list[int]:
    """The two words with the longest beginning in common, if any have one."""
    shared = {
        (a, b): sum(takewhile(bool, map(str.__eq__, words[a], words[b])))
        for a, b in combinations(range(len(words)), 2)
    }
    return list(max(shared, key=shared.__getitem__)) if any(shared.values()) else []


def _mean_by(groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    members = (rows[groups == group] for group in range(count))
    return np.array([np.add.reduce(some) / max(len(some), 1) for some in members], np.float32)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else 0.0


class Observations(NamedTuple):
    """What the lab's measures are taken from."""

    scores: Mapping[str, float]  # the `SCORES` of the latest rehearsal
    anomalies: np.ndarray  # the anomaly score of each recent step, or `IN_GAP`
    stints: Stints


@measure(
    help="How often the upper layer names a word that it has seen from its first symbol, in a rehearsal with "
    "learning off. Merely gathering the symbols does much of that, so see where the untrained level is."
)
def identified(seen: Observations) -> float:
    """The share of steps at which the true word leads every other by 0.1."""
    return seen.scores["identified"]


@measure(
    label="Midway",
    help="How often the upper layer names a word whose opening it missed, in a rehearsal with learning off. "
    "That takes learning: the rest of the word must call up the code of the whole. ‹M› tries it.",
)
def mid_entry(seen: Observations) -> float:
    """The same as `identified`, for words that are entered at the fourth symbol, or halfway if that is
    sooner.
    """
    return seen.scores["mid_entry"]


@measure()
def prefix(seen: Observations) -> float:
    """Stability less overlap, among the words that share the longest beginning."""
    return seen.scores["prefix"]


@measure(
    label="Steadiness",
    help="Stability: how alike the upper layer looks at different symbols of one word. Higher is better.",
)
def stability(seen: Observations) -> float:
    """The similarity within a word."""
    return seen.scores["stability"]


@measure(
    label="Words alike", help="Overlap: how alike the upper layer looks in different words. Lower is better."
)
def overlap(seen: Observations) -> float:
    """The similarity between words. A frozen layer scores 1 on both this and `stability`."""
    return seen.scores["overlap"]


@measure(
    label="Surprise",
    help="The share of the lower layer's columns that had not predicted their symbol, lately: the anomaly "
    "score. After a gap, nothing foretells the first symbol of a word.",
)
def anomaly(seen: Observations) -> float:
    """The share of the lowest layer's columns that burst, over the last 64 steps."""
    return mean_anomaly(seen.anomalies)


@measure(form="{:.1f}", high=None)
def span(seen: Observations) -> float:
    """The mean length in symbols of a *stint*, for which one top column stays on, over the last four
    words.
    """
    stints = seen.stints
    return stints.active / stints.begun / stints.dwell if stints.active else 0.0


@measure()
def returns(seen: Observations) -> float:
    """The share of those stints in which a column comes back within one showing of a word."""
    stints = seen.stints
    return 1 - stints.columns / stints.begun if stints.active else 0.0


@measure()
def pooled(seen: Observations) -> float:
    """The share of the top layer's activity, in those words, that has pooling excitation behind it."""
    stints = seen.stints
    return stints.pooled / stints.active if stints.active else 0.0


MEASURES = Measures(
    identified,
    mid_entry,
    prefix,
    stability,
    overlap,
    anomaly,
    span,
    returns,
    pooled,
    introduction="""
    The first five come from a rehearsal with learning off, at least every 2,048 steps. They compare the top
    layer's columns, by cosine, with those at *other positions* of each word, and count only steps where the
    symbols so far fit one word. At most 12 words, or about 100 letters, are measured: the first and the last
    in use. With one word there is no `overlap` or `prefix`, and if no word can be told from its second half
    there is no `mid_entry`. At step 0, and after a brainwash, all nine come from a rehearsal of the
    untrained network.
    """,
)
