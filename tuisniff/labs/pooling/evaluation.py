"""Tests how well a pooler's top layer names words. Only this code sees the labels; the pooler never does.

The pooler is shown words a symbol at a time, with blank gaps between them, and its top layer should keep the
same columns (groups of cells) on throughout each. A test is a *rehearsal*, a run with learning off, so it
leaves the pooler's synapses and its activity as they were. A *code* is the top layer's active columns as a
unit vector, and the similarity of two codes is their cosine.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tuisniff.models.pooler import TemporalPooler
from tuisniff.stimuli.sequences import GAP, GAPS, encode, scatter

LEAD = 0.1  # by how much the true word must lead every other to count as identified
NO_GUESS = -1
IN_GAP = -1  # in place of a word, or of an anomaly score
ENTRY = 3  # mid-entry starts at the fourth symbol, or halfway through a shorter word
SCORES = ("identified", "mid_entry", "prefix", "stability", "overlap")  # the numbers in a `Report`
MOST_LETTERS = 100  # about the most that can be measured without holding up the keys
NOISE_STRIDE = 2**40  # each trial takes its noise from a multiple of this step, which no run reaches


class Trial(NamedTuple):
    """A stream of words, and its scored steps: those where the symbols so far fit one word only."""

    bits: np.ndarray  # the input at every step
    tape: np.ndarray  # the word in view at every step, or `IN_GAP`
    steps: np.ndarray  # the scored steps
    words: np.ndarray  # the word at each scored step
    positions: np.ndarray  # the position in that word


@dataclass(frozen=True)
class Report:
    """The results of an `Evaluation`. A score with no step to count is 0."""

    stability: float  # mean similarity within a word
    overlap: float  # mean similarity between words; a frozen layer scores 1 on both
    identified: float  # the share of scored steps at which the guess is right
    mid_entry: float  # the same, for words that are entered in the middle
    prefix: float  # stability less overlap, among the words that share the longest beginning
    similarity: np.ndarray  # (words, words)
    signatures: np.ndarray  # (words, columns): each word's mean code, for `resemblance`


class Evaluation:
    """Three trials: one to calibrate each word's code, one to test, and one that enters words in the middle.

    Each trial shows each word `showings` times. `seed` is that of the stream that the pooler learned from. A
    symbol that stays for `dwell` steps is scored at the last of them.

    `gaps` is the fewest and the most blank steps between words, `noise` goes from 0 to 1, and `drawn` has the
    bits of the symbols that the user drew.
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
        def make_trial(number: int, starts: list[int]) -> Trial:
            """Shuffle the words into a stream, entering each at its position in `starts`."""
            rng = np.random.default_rng([seed, number])
            unambiguous = [_unambiguous_positions(words, index, start) for index, start in enumerate(starts)]
            text = ""
            tape: list[int] = []
            scored = []
            for index in rng.permutation(np.repeat(np.arange(len(words)), showings)):
                start = starts[index]
                for position in unambiguous[index]:
                    last_step = len(text) + (position - start + 1) * dwell - 1
                    scored.append((last_step, index, position))
                symbols = slowed(words[index][start:], dwell)
                gap = GAP * rng.integers(*gaps, endpoint=True)
                text += symbols + gap
                tape += [index] * len(symbols) + [IN_GAP] * len(gap)
            # Turn the text into a row of bits for each step, and add noise.
            bits = scatter(encode(text, seed, drawn), noise, seed, (number + 1) * NOISE_STRIDE)
            steps, shown, positions = np.array(scored, int).reshape(-1, 3).T
            return Trial(bits, np.array(tape), steps, shown, positions)

        beginnings = [0] * len(words)
        self.dwell = dwell
        self._word_count = len(words)
        self._calibration = make_trial(0, beginnings)
        self.test = make_trial(1, beginnings)
        self._midway = make_trial(2, [entry_position(word) for word in words])
        self._shares_prefix = np.isin(np.arange(len(words)), _pair_with_longest_prefix(words))

    def report(self, pooler: TemporalPooler) -> Report:
        """Score a pooler's top layer."""
        return self.report_on(lambda bits: pooler.rehearse(bits).top)

    def report_on(self, pool: Callable[[np.ndarray], np.ndarray]) -> Report:
        """Score `pool`, which takes the input bits of many steps and returns a row of booleans for each."""
        calibration = self._calibration
        test = self.test
        midway = self._midway
        calibration_codes = normalised(pool(calibration.bits)[calibration.steps])

        @cache
        def codes_elsewhere(position: int) -> np.ndarray:
            """Return (words, columns): each word's mean code over all its positions but this one.

            If it were included, a layer that only echoes the present symbol would score well too.
            """
            words = np.where(calibration.positions == position, IN_GAP, calibration.words)
            return _group_means(words, calibration_codes, self._word_count)

        def similarities(trial: Trial) -> np.ndarray:
            """Run a trial, and return its (scored steps, words) mean similarities to each word."""
            codes = normalised(pool(trial.bits)[trial.steps])
            found = np.zeros((len(codes), self._word_count), np.float32)
            for position in set(trial.positions.tolist()):
                here = trial.positions == position
                found[here] = codes[here] @ codes_elsewhere(position).T
            return found

        scores = similarities(test)
        midway_scores = similarities(midway)
        is_true_word = np.arange(self._word_count) == test.words[:, None]
        in_pair = self._shares_prefix & self._shares_prefix[test.words, None]
        return Report(
            stability=mean_or_zero(scores[is_true_word]),
            overlap=mean_or_zero(scores[~is_true_word]),
            identified=mean_or_zero(guess(scores) == test.words),
            mid_entry=mean_or_zero(guess(midway_scores) == midway.words),
            prefix=mean_or_zero(scores[in_pair & is_true_word])
            - mean_or_zero(scores[in_pair & ~is_true_word]),
            similarity=_group_means(test.words, scores, self._word_count),
            signatures=_group_means(calibration.words, calibration_codes, self._word_count),
        )


def slowed(word: str, dwell: int) -> str:
    """Repeat each symbol `dwell` times."""
    return "".join(symbol * dwell for symbol in word)


def entry_position(word: str) -> int:
    """Return the position at which a word is entered in the middle."""
    return min(ENTRY, len(word) // 2)


def can_enter_midway(words: Sequence[str]) -> bool:
    """Tell whether `mid_entry` has any step to count. Words may be too short, or end too much alike."""
    return any(_unambiguous_positions(words, index, entry_position(word)) for index, word in enumerate(words))


def words_to_measure(words: Sequence[str], most: int) -> list[int]:
    """Return the indices of all the words if they are few, and else of some from each end of the list."""
    from_ends = sorted(range(len(words)), key=lambda index: min(index, len(words) - 1 - index))[:most]
    letters = np.cumsum([len(words[index]) for index in from_ends])
    count = max((letters <= MOST_LETTERS).sum(), 2)
    return sorted(from_ends[:count])


def resemblance(top: np.ndarray, signatures: np.ndarray) -> np.ndarray:
    """Return the mean similarity of the top layer's active columns (booleans) to each word."""
    return normalised(top) @ signatures.T


def guess(resemblances: np.ndarray, least: float = 0) -> np.ndarray:
    """Pick along the last axis the word that leads all others by `LEAD` and reaches `least`, or NO_GUESS."""
    zeros = np.zeros((*resemblances.shape[:-1], 1))  # the runner-up, if there is only one word
    ranked = np.sort(np.concatenate([resemblances, zeros], axis=-1))
    runner_up = ranked[..., -2]
    best = ranked[..., -1]
    is_clear = (best - runner_up >= LEAD) & (best >= least)
    return np.where(is_clear, resemblances.argmax(axis=-1), NO_GUESS)


def normalised(top: np.ndarray) -> np.ndarray:
    """Turn rows of active columns into codes of length 1, or 0 if none is active."""
    return top / np.sqrt(np.maximum(top.sum(axis=-1, keepdims=True), 1), dtype=np.float32)


def mean_or_zero(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else 0.0


def _unambiguous_positions(words: Sequence[str], index: int, start: int) -> list[int]:
    """Return the positions in a word, after `start`, at which the symbols since `start` fit no other word."""
    word = words[index]
    others = [*words[:index], *words[index + 1 :]]

    def fits_another(symbols: str) -> bool:
        if start == 0:
            return any(other.startswith(symbols) for other in others)
        return any(symbols in other for other in others)

    return [end for end in range(start + 1, len(word)) if not fits_another(word[start : end + 1])]


def _pair_with_longest_prefix(words: Sequence[str]) -> list[int]:
    """Return the indices of the two words with the longest beginning in common, if any two have one."""
    pair: list[int] = []
    longest = 0
    for first, second in combinations(range(len(words)), 2):
        shared = _common_prefix_length(words[first], words[second])
        if shared > longest:
            pair = [first, second]
            longest = shared
    return pair


def _common_prefix_length(first: str, second: str) -> int:
    shorter = min(len(first), len(second))
    return next((at for at in range(shorter) if first[at] != second[at]), shorter)


def _group_means(groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Return the mean row of each of groups 0 to `count` - 1, given each row's group. An empty one gets 0."""
    means = []
    for group in range(count):
        members = rows[groups == group]
        means.append(np.add.reduce(members) / max(len(members), 1))
    return np.array(means, np.float32)
