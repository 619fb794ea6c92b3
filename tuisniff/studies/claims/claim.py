"""Defines a claim: something that an article says, a way to measure it, and the range in which it holds.

The articles are those that the labs (each a learner with its input) are based on. A claim's measure is its
experiment: a function from a seed to a number. The `reproduce` command runs them and prints a table.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from math import inf, isfinite
from statistics import fmean
from threading import local
from typing import Any, NamedTuple, TypeVar

Measure = Callable[..., Any]  # from a seed to a number, which is infinite if the awaited thing never happens
Result = TypeVar("Result")


@dataclass(frozen=True)
class Claim:
    """A claim holds if `measure`, averaged over the seeds, lies from `least` to `most`."""

    name: str  # that of its function, and its id in `reproduce --json`
    says: str  # the claim, in a sentence
    article: str  # the article's figure or words, in quotation marks where they are exact
    figure: str  # what we measure, with {} for the number
    style: str  # the number's format
    least: float
    most: float
    average: Callable[[Sequence[float]], float]  # over the seeds; this is what is judged
    measure: Measure
    controls: Mapping[str, Measure]  # the same figure for something simpler; it is shown, and not judged

    @property
    def criterion(self) -> str:
        """The range in which the claim holds, as text."""
        if self.most == inf:
            return f">= {self.show(self.least)}"
        if self.least == -inf:
            return f"<= {self.show(self.most)}"
        return f"{self.show(self.least)} to {self.show(self.most)}"

    def show(self, value: float) -> str:
        """Format a value in the claim's style. Infinity is "never"."""
        return format(value, self.style) if isfinite(value) else "never"

    def run(self, seeds: int, **settings: Any) -> "ClaimResult":
        """Measure the claim with seeds 0 to `seeds` - 1. `settings` go to its measure."""
        return ClaimResult.of(self, [self.read(seed, **settings) for seed in range(seeds)])

    def read(self, seed: int, **settings: Any) -> "Reading":
        """Measure the claim and its controls with one seed."""
        value = float(self.measure(seed, **settings))
        return Reading(value, {name: float(control(seed)) for name, control in self.controls.items()})


class Reading(NamedTuple):
    """What a claim and each of its controls measured with one seed."""

    value: float
    controls: dict[str, float]


@dataclass(frozen=True)
class ClaimResult:
    """What a claim measured over several seeds, and whether it holds."""

    claim: Claim
    values: Sequence[float]  # one for each seed
    controls: Mapping[str, float] = field(default_factory=dict)  # each averaged over the seeds

    @classmethod
    def of(cls, claim: Claim, readings: Sequence[Reading]) -> "ClaimResult":
        """Return the result for a claim's readings, one for each seed, with each control averaged."""
        controls = {}
        for name in claim.controls:
            controls[name] = claim.average([reading.controls[name] for reading in readings])
        return cls(claim, [reading.value for reading in readings], controls)

    @property
    def ours(self) -> float:
        """Our value, to set beside the article's: the average over the seeds."""
        return self.claim.average(self.values)

    @property
    def holds(self) -> bool:
        """Whether the average is finite and within the claim's range."""
        return isfinite(self.ours) and self.claim.least <= self.ours <= self.claim.most

    @property
    def figure(self) -> str:
        """Our value in words, such as "48 steps"."""
        return self.claim.figure.format(self.claim.show(self.ours)) if isfinite(self.ours) else "never"

    @property
    def spread(self) -> str:
        """The lowest and highest value of any seed, as text."""
        lowest = self.claim.show(min(self.values))
        highest = self.claim.show(max(self.values))
        return "every seed" if lowest == highest else f"{lowest} to {highest}"


class Claims(dict[str, Claim]):
    """One lab's claims by name, in the order of its table. `source` names the article."""

    def __init__(self, source: str, threaded: bool = False) -> None:
        super().__init__()
        self.source = source
        self.threaded = threaded  # whether seeds run in parallel; it pays only if long kernels free the GIL

    def add(
        self,
        says: str,
        article: str,
        figure: str,
        style: str = ".2f",
        *,
        least: float = -inf,
        most: float = inf,
        average: Callable[[Sequence[float]], float] = fmean,
        controls: Mapping[str, Measure] | None = None,
    ) -> Callable[[Measure], Measure]:
        """Return a decorator that declares the claim which its function measures. See `Claim`'s fields."""

        def declare(measure: Measure) -> Measure:
            name = measure.__name__
            self[name] = Claim(
                name=name,
                says=says,
                article=article,
                figure=figure,
                style=style,
                least=least,
                most=most,
                average=average,
                measure=measure,
                controls=controls or {},
            )
            return measure

        return declare


def cached_per_seed(experiment: Callable[..., Result]) -> Callable[..., Result]:
    """Cache an experiment, whose first argument is a seed, so that it runs once for all the claims.

    Each thread keeps only its latest seed's results, so memory does not grow with the seeds.
    """
    cache = local()

    @wraps(experiment)
    def cached(seed: int, *arguments: Any, **settings: Any) -> Result:
        if getattr(cache, "seed", None) != seed:
            cache.seed = seed
            cache.results = {}
        key = arguments, tuple(settings.items())
        if key not in cache.results:
            cache.results[key] = experiment(seed, *arguments, **settings)
        return cache.results[key]

    return cached
