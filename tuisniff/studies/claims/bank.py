"""The claims of the Pattern Sniffer article about its bank of 26 neurons, which compete for each input.

A neuron has `expectations` (its weights) and a `confidence` from 0 to 1. It is sure from 0.7, and naive if it
has learned nothing. `ponder` returns the winning neuron for each input and learns, `respond` only returns the
winners, and `brainwash` forgets everything. "classic" is the article's learning rule, and "lasting" is ours.

PATTERNS is 25 pictures of 5x5 pixels as flat rows, and SIX is the first six. To linger is to show one pattern
several times running, 8 by default; `teach_in_noise` does so 15 times, at 50% noise. A pattern's owner is the
neuron that wins it. A pattern is held when a sure neuron has its sign at every pixel.

Each function is given a naive bank and a random generator, trains the bank, and returns the figure that its
`@claim` describes. The claim holds if the average is from `least` to `most`. A count of steps is infinite if
the awaited thing never happens.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from statistics import fmean, median
from typing import Any

import numpy as np
from numpy.random import Generator

from tuisniff.labkit.banks.measures import SURE, nearest
from tuisniff.models.bank import NeuronBank
from tuisniff.studies.claims.claim import Claims, Measure
from tuisniff.studies.claims.lessons import (
    BARS,
    IS_ARROW,
    LEARNERS_PER_SEED,
    LINGERS,
    PATTERNS,
    SIX,
    TOP_BAR,
    accuracy,
    holds_all,
    learner_seeds,
    linger,
    lingers_to_hold,
    noisy,
    random_order,
    shuffled,
    steps_to_forget,
    steps_to_hold,
    teach_in_noise,
    teach_owners,
)

CLAIMS = Claims("Pattern Sniffer")


def claim(
    says: str,
    *,
    rule: str = "classic",
    banks: int = LEARNERS_PER_SEED,
    average: Callable[[Sequence[float]], float] = fmean,
    **details: Any,
) -> Callable[[Measure], Measure]:
    """Declare a claim whose function takes a naive bank and a random generator, in place of a seed.

    A seed's value is the `average` over `banks` banks under `rule`. `details` go to `Claims.add`.
    """

    def declare(measure: Measure) -> Measure:
        @wraps(measure)
        def measure_seed(seed: int, rule: str = rule) -> float:
            values = []
            for bank_seed in learner_seeds(seed, banks):
                bank = NeuronBank(rule=rule, seed=bank_seed)
                rng = np.random.default_rng([bank_seed, 1])  # a different stream from the bank's own
                values.append(float(measure(bank, rng)))
            return average(values)

        return CLAIMS.add(says, average=average, **details)(measure_seed)

    return declare


@claim(
    "A naive neuron takes on a pattern in one step",
    article="nearly 100%",
    figure="{} of the way",
    style=".0%",
    least=0.9,
)
def one_step_conforms(bank: NeuronBank, rng: Generator) -> float:
    """Show one pattern once, and return the share of its distance from the winner that this closes."""
    pattern = SIX[0]
    distances_before = np.abs(bank.expectations - pattern).sum(axis=1)
    winner = bank.ponder(pattern)
    distance_after = np.abs(bank.expectations[winner] - pattern).sum()
    return 1 - distance_after / distances_before[winner]


@claim(
    "8 lingers make a neuron sure",
    article='"nearly full confidence"',
    figure="confidence {}",
    least=0.85,
)
def eight_lingers(bank: NeuronBank, rng: Generator) -> float:
    winner = linger(bank, SIX[0])[-1]
    return bank.confidence[winner]


@claim(
    "6 patterns are held after 8 lingers on each",
    article="48 steps",
    figure="{} of banks",
    style=".0%",
    least=0.9,
)
def six_by_lingering(bank: NeuronBank, rng: Generator) -> bool:
    linger(bank, SIX)
    return holds_all(bank, SIX)


@claim(
    "No two neurons learn the same pattern",
    article='"unique among its peers"',
    figure="{} sure neurons for 6 patterns",
    style=".1f",
    least=5.5,
    most=6.5,
)
def no_redundancy(bank: NeuronBank, rng: Generator) -> int:
    """Show the six in random order for 500 steps, and return how many neurons are sure."""
    bank.ponder(random_order(SIX, 500, rng))
    return (bank.confidence >= SURE).sum()


@claim(
    "The 19th pattern is as quick to learn as the first",
    article="8 steps each",
    figure="{} steps",
    style=".1f",
    most=8,
)
def linear_time(bank: NeuronBank, rng: Generator) -> float:
    """Teach 18 patterns, and return how many showings the 19th needs before it is held."""
    linger(bank, PATTERNS[:18])
    return lingers_to_hold(bank, PATTERNS[18])


@claim(
    "All 25 are held after 8 lingers on each",
    article="200 steps",
    figure="{} of banks",
    style=".0%",
    least=0.9,
)
def all_by_lingering(bank: NeuronBank, rng: Generator) -> bool:
    linger(bank, PATTERNS)
    return holds_all(bank, PATTERNS)


@claim(
    "6 take longer in random order",
    article="about 80 steps",
    figure="{} steps",
    style=",.0f",
    least=49,
    most=120,
    average=median,
)
def six_at_random(bank: NeuronBank, rng: Generator) -> float:
    return steps_to_hold(bank, SIX, rng)


@claim(
    "All 25 are learned in random order",
    article='"thousands of steps"',
    figure="{} steps",
    style=",.0f",
    least=1000,
    most=20_000,
    average=median,
    banks=9,
)
def all_at_random(bank: NeuronBank, rng: Generator) -> float:
    """Return the steps in random order until all 25 are held, which is checked every 10 steps."""
    return steps_to_hold(bank, PATTERNS, rng, limit=20_000, stride=10)


@claim(
    "The 21 that are not arrows are learned in random order",
    article='"thousands of steps"',
    figure="{} steps",
    style=",.0f",
    least=1000,
    most=20_000,
    average=median,
    banks=9,
)
def all_but_arrows(bank: NeuronBank, rng: Generator) -> float:
    return steps_to_hold(bank, PATTERNS[~IS_ARROW], rng, limit=20_000, stride=10)


@claim(
    "A neuron that won once loses its pattern by step 8",
    article='"a good chance"',
    figure="{} of banks",
    style=".0%",
    least=0.2,
)
def one_win_decays(bank: NeuronBank, rng: Generator) -> bool:
    """Show one pattern and then 7 steps of others, and return whether another neuron now answers it."""
    owner = bank.ponder(SIX[1])
    others = np.delete(SIX, 1, axis=0)
    bank.ponder(random_order(others, 7, rng))
    return bank.respond(SIX[1]) != owner


@claim(
    "A seventh is learned on the run, with no cue",
    article='"eventually"',
    figure="{} steps",
    style=",.0f",
    most=500,
    average=median,
)
def a_seventh(bank: NeuronBank, rng: Generator) -> float:
    """Teach the six, and return the steps of seven patterns in random order until all are held."""
    linger(bank, SIX)
    return steps_to_hold(bank, PATTERNS[:7], rng)


@claim(
    "Shuffling the pixels changes nothing",
    article='"no impact on behavior"',
    figure="6 held in {} of banks",
    style=".0%",
    least=0.9,
)
def shuffled_pixels(bank: NeuronBank, rng: Generator) -> bool:
    patterns = SIX[:, rng.permutation(bank.inputs)]
    linger(bank, patterns)
    return holds_all(bank, patterns)


@claim(
    "15 lingers at 50% noise teach the clean shape",
    article='"mostly noise-free"',
    figure="cosine {}",
    least=0.97,
)
def clean_from_noise(bank: NeuronBank, rng: Generator) -> float:
    """Teach the top bar through noise, and return the cosine between it and what its neuron expects."""
    teach_in_noise(bank, TOP_BAR[None], rng)
    learned = bank.expectations[bank.respond(TOP_BAR)]
    return learned @ TOP_BAR / np.linalg.norm(learned) / np.linalg.norm(TOP_BAR)


@claim(
    "Noise slows the growth of confidence",
    article='"more slowly"',
    figure="confidence {} after 8 lingers",
    style="+z.2f",
    most=-0.05,
)
def noise_slows_confidence(bank: NeuronBank, rng: Generator) -> float:
    """Return the confidence after lingering on the top bar at 50% noise, less that after no noise."""
    linger(bank, TOP_BAR)
    without_noise = bank.confidence.max()
    bank.brainwash()
    bank.ponder(noisy(np.tile(TOP_BAR, (LINGERS, 1)), 0.5, rng))
    return bank.confidence.max() - without_noise


@claim(
    "6 are held after lingering at 50% noise",
    article="90 steps",
    figure="{} of banks",
    style=".0%",
    least=0.9,
)
def six_in_noise(bank: NeuronBank, rng: Generator) -> bool:
    teach_in_noise(bank, SIX, rng)
    return holds_all(bank, SIX)


@claim(
    "6 are told apart at 50% noise",
    article="100%",
    figure="{} of steps",
    style=".1%",
    least=0.98,
)
def half_noise(bank: NeuronBank, rng: Generator) -> float:
    """Teach the six, and return the share of 60 further noisy inputs that their pattern's owner wins."""
    teach_in_noise(bank, SIX, rng)
    return accuracy(bank, noise=0.5, steps=60, rng=rng)


@claim(
    "6 are mostly told apart at 75% noise",
    article="7 of 8",
    figure="{} of steps",
    style=".1%",
    least=0.8,
)
def heavy_noise(bank: NeuronBank, rng: Generator) -> float:
    """Go on from the test at 50% noise, which trains the bank further, to one at 75%."""
    teach_in_noise(bank, SIX, rng)
    accuracy(bank, noise=0.5, steps=60, rng=rng)
    return accuracy(bank, noise=0.75, steps=8, rng=rng)


@claim(
    "At 100% noise the 6 look alike; chance is 17%",
    article="nearly alike",
    figure="{} are nearest their own",
    style=".0%",
    most=0.5,
)
def full_noise(bank: NeuronBank, rng: Generator) -> float:
    """Return the share of inputs that are nearest to the pattern that they came from. No bank is needed."""
    stream, labels = shuffled(SIX, steps=100, level=1, rng=rng)
    return np.mean(nearest(stream, SIX) == labels)


@claim(
    "An arrow takes over a bar's neuron",
    article='"in just a few steps"',
    figure="{} of banks",
    style=".0%",
    least=0.5,
)
def arrow_takes_bar(bank: NeuronBank, rng: Generator) -> bool:
    """Teach 19 patterns and then the arrows, and return whether any bar's neuron has lost its shape."""
    linger(bank, PATTERNS[:19])
    owners = bank.respond(BARS)
    linger(bank, PATTERNS[IS_ARROW])
    return (np.sign(bank.expectations[owners]) != BARS).any()


@claim(
    "A bar moved by two pixels is a new pattern",
    article="no invariance",
    figure="{} of bars",
    style=".0%",
    least=0.5,
)
def no_invariance(bank: NeuronBank, rng: Generator) -> float:
    """Teach the six, and return the share of the bars that go to another neuron when they are moved."""
    linger(bank, SIX)
    moved = np.roll(BARS.reshape(-1, 5, 5), shift=(2, 2), axis=(1, 2)).reshape(BARS.shape)
    owners = bank.respond(BARS)
    return np.mean(owners != bank.ponder(moved))


@claim(
    "The first 2 patterns fade while 17 more are taught",
    article='"starting to degrade"',
    figure="confidence {}",
    style="+z.2f",
    most=-0.05,
)
def early_ones_fade(bank: NeuronBank, rng: Generator) -> float:
    """Return the change in the mean confidence of the first two patterns' neurons."""
    owners = teach_owners(bank, PATTERNS[:2])
    before = bank.confidence[owners].mean()
    linger(bank, PATTERNS[2:19])
    return bank.confidence[owners].mean() - before


@claim(
    "A neuron fades faster while nothing matches well",
    article='"a little faster"',
    figure="{} times as fast",
    least=1.05,
)
def novelty_hastens_fading(bank: NeuronBank, rng: Generator) -> float:
    """Return the confidence that an idle neuron loses among random inputs, over that among known ones."""

    def confidence_lost(stream: np.ndarray) -> float:
        bank.brainwash()
        owner, _ = teach_owners(bank, SIX[:2])
        before = bank.confidence[owner]
        bank.ponder(stream)
        return before - bank.confidence[owner]

    among_random = confidence_lost(rng.choice([-1, 1], (50, bank.inputs)))
    among_known = confidence_lost(np.tile(SIX[1], (50, 1)))
    return among_random / among_known if among_known else 1


@claim(
    "An unused neuron turns naive again",
    article='"within a few minutes"',
    figure="{} steps",
    style=",.0f",
    most=3000,
    average=median,
)
def unused_forgets(bank: NeuronBank, rng: Generator) -> float:
    """Return the steps until the owner of a pattern shown 8 times is naive, while only others are shown."""
    return steps_to_forget(bank, lingers=8, rng=rng)


@claim(
    "A neuron that won only once soon turns naive",
    article='"quickly forgotten"',
    figure="{} steps",
    style=",.0f",
    most=100,
    average=median,
)
def working_memory(bank: NeuronBank, rng: Generator) -> float:
    """Return the steps until the owner of a pattern shown once is naive, while only others are shown."""
    return steps_to_forget(bank, lingers=1, rng=rng)


@claim(
    "lasting: a bank with room keeps an unused pattern",
    article='"less likely to lose confidence"',
    figure="{} of banks, for 5,000 steps",
    style=".0%",
    least=0.9,
    rule="lasting",
)
def room_to_remember(bank: NeuronBank, rng: Generator) -> bool:
    """Teach the six, show only five of them for 5,000 steps, and return whether all six are held."""
    linger(bank, SIX)
    bank.ponder(random_order(SIX[1:], 5000, rng))
    return holds_all(bank, SIX)


@claim(
    "lasting, with care: a neuron discounts pixels that do not recur",
    article='"learn to ignore nonessentials"',
    figure="{} of the others' weight",
    style=".0%",
    most=0.5,
    rule="lasting",
)
def care_ignores(bank: NeuronBank, rng: Generator) -> float:
    """Teach the top bar with its first 5 pixels random, and return their weight over that of the rest."""
    stream = np.tile(TOP_BAR, (200, 1))
    stream[:, :5] = rng.choice([-1, 1], (200, 5))
    bank.tune(care=True)  # each neuron then learns `care`, a weight for each of its pixels
    winner = bank.ponder(stream)[-1]
    return bank.care[winner, :5].mean() / bank.care[winner, 5:].mean()
