"""What a claim is: something that an article says, a way to measure it, and the range in which it holds."""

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
    name: str
    says: str
    article: str  # its figure or its words, in quotation marks where they are exact
    figure: str  # what we measure, with {} for the number
    style: str  # the number's format
    least: float
    most: float
    average: Callable[[Sequence[float]], float]  # over the seeds; this is what is judged
    measure: Measure
    controls: Mapping[str, Measure]  # the same figure for something simpler; it is shown, and not judged

    @property
    def criterion(self) -> str:
        if self.most == inf:
            return f">= {self.show(self.least)}"
        if self.least == -inf:
            return f"<= {self.show(self.most)}"
        return f"{self.show(self.least)} to {self.show(self.most)}"

    def show(self, value: float) -> str:
        return format(value, self.style) if isfinite(value) else "never"

    def run(self, seeds: int, **settings: Any) -> "Finding":
        return Finding.of(self, [self.read(seed, **settings) for seed in range(seeds)])

    def read(self, seed: int, **settings: Any) -> "Reading":
        value = float(self.measure(seed, **settings))
        return Reading(value, {name: float(control(seed)) for name, control in self.controls.items()})


class Reading(NamedTuple):
    """One seed's figures."""

    value: float
    controls: dict[str, float]


@dataclass(frozen=True)
class Finding:
    claim: Claim
    values: Sequence[float]  # one for each seed
    controls: Mapping[str, float] = field(default_factory=dict)  # each averaged over the seeds

    @classmethod
    def of(cls, claim: Claim, readings: Sequence[Reading]) -> "Finding":
        controls = {
            name: claim.average([reading.controls[name] for reading in readings]) for name in claim.controls
        }
        return cls(claim, [reading.value for reading in readings], controls)

    @property
    def ours(self) -> float:
        return self.claim.average(self.values)

    @property
    def holds(self) -> bool:
        return isfinite(self.ours) and self.claim.least <= self.ours <= self.claim.most

    @property
    def figure(self) -> str:
        return self.claim.figure.format(self.claim.show(self.ours)) if isfinite(self.ours) else "never"

    @property
    def spread(self) -> str:
        lowest = self.claim.show(min(self.values))
        highest = self.claim.show(max(self.values))
        return "every seed" if lowest == highest else f"{lowest} to {highest}"


class Claims(dict[str, Claim]):
    """One lab's claims by name, in the order of its table."""

    def __init__(self, source: str, threaded: bool = False) -> None:
        super().__init__()
        self.source = source
        self.threaded = threaded  # worth it only where the time goes on long kernels, which free the GIL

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
        """Declare the claim that the decorated function measures."""

        def declare(measure: Measure) -> Measure:
            name = measure.__name__
            self[name] = Claim(
                name, says, article, figure, style, least, most, average, measure, controls or {}
            )
            return measure

        return declare


def shared(experiment: Callable[..., Result]) -> Callable[..., Result]:
    """Run an experiment, whose first argument is a seed, once for all the claims that read it.

    Each thread keeps only its latest seed's results, so memory does not grow with the seeds.
    """
    kept = local()

    @wraps(experiment)
    def recall(seed: int, *arguments: Any, **settings: Any) -> Result:
        if getattr(kept, "seed", None) != seed:
            kept.seed = seed
            kept.results = {}
        key = arguments, tuple(settings.items())
        if key not in kept.results:
            kept.results[key] = experiment(seed, *arguments, **settings)
        return kept.results[key]

    return recall
