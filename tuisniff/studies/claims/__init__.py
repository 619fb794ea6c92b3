"""Reruns the claims of the articles that the labs (each a learner with its input) are based on.

A claim is a statement from an article, with an experiment that gives a number for each seed, and a range in
which the average must lie. A lab's entry in the registry has `claims`, the "module:name" of its `Claims`,
which is a dictionary of them. A `Reading` is one seed's result, and a `ClaimResult` gathers them all.
"""

from collections.abc import Callable
from itertools import count
from pkgutil import resolve_name

from joblib import Parallel, cpu_count, delayed

from tuisniff.core import processes
from tuisniff.core.errors import UserError
from tuisniff.labs import find_lab
from tuisniff.studies.claims.claim import ClaimResult, Claims, Reading


def claims_of(lab: str) -> Claims:
    """Import and return a lab's claims, or raise a UserError if it has none."""
    entry = find_lab(lab)
    if not entry.claims:
        raise UserError(f"the {entry.name} lab has no claims to rerun")
    return resolve_name(entry.claims)


def reproduce(
    lab: str, seeds: int, progress: Callable[[float], None] = lambda share: None
) -> list[ClaimResult]:
    """Measure each of a lab's claims with seeds 0 to `seeds` - 1. `progress` is told the share done."""
    claims = claims_of(lab)
    total = seeds * len(claims)
    finished = count(1)  # unlike `+= 1`, this is safe among threads

    def read_all(seed: int) -> dict[str, Reading]:
        """Measure every claim with one seed. They stay in one thread, since they share trained learners."""
        readings = {}
        for name, claim in claims.items():
            readings[name] = claim.read(seed)
            progress(next(finished) / total)
        return readings

    threads = min(seeds, cpu_count()) if claims.threaded else 1
    with processes.safe_trackers():  # on macOS even a pool of threads starts a resource tracker
        by_seed = Parallel(threads, require="sharedmem")(delayed(read_all)(seed) for seed in range(seeds))
    results = []
    for name, claim in claims.items():
        results.append(ClaimResult.of(claim, [readings[name] for readings in by_seed]))
    return results
