"""The articles' claims, rerun. A lab's line in the registry names its `Claims`."""

from collections.abc import Callable
from itertools import count
from pkgutil import resolve_name

from joblib import Parallel, cpu_count, delayed

from tuisniff.core import processes
from tuisniff.core.errors import UserError
from tuisniff.labs import find_lab
from tuisniff.studies.claims.claim import Claim, Claims, Finding, Reading


def claims_of(lab: str) -> Claims:
    if not (entry := find_lab(lab)).claims:
        raise UserError(f"the {entry.name} lab has no claims to rerun")
    return resolve_name(entry.claims)


def reproduce(lab: str, seeds: int, advanced: Callable[[float], None] = lambda share: None) -> list[Finding]:
    """Measure a lab's claims with seeds from 0. `advanced` hears what share of the work is done."""
    claims = list(claims_of(lab).values())
    done = count(1)

    def measured(claim: Claim, seed: int) -> Reading:
        reading = claim.read(seed)
        advanced(next(done) / (seeds * len(claims)))
        return reading

    def row(seed: int) -> list[Reading]:
        """A seed's claims stay together, because they share their trained learners."""
        return [measured(claim, seed) for claim in claims]

    threads = min(seeds, cpu_count()) if claims_of(lab).threaded else 1
    with processes.safe_trackers():  # on macOS even a pool of threads starts one
        rows = Parallel(threads, require="sharedmem")(delayed(row)(seed) for seed in range(seeds))
    return list(map(Finding.of, claims, zip(*rows, strict=True)))
