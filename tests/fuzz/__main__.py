"""Feed the readers damaged files: `python -m tests.fuzz [READER] [--count N] [--first SEED]`.

With NUMBA_BOUNDSCHECK=1 and a NUMBA_CACHE_DIR of its own, it also finds kernels that leave their arrays.
"""

import faulthandler
import os
import resource
import sys
import tempfile
import traceback
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

from tests.fuzz.trials import READERS, Trial

MEMORY = 4 * 2**30


def fuzz(reader, seeds, folder):
    """Print each distinct fault, with the first seed that shows it, and return how many there were."""
    outcomes, seen = Counter(), set()
    for seed in seeds:
        trial = Trial(reader, seed, folder)
        try:
            outcomes[trial.run()] += 1
        except Exception as error:
            outcomes["faults"] += 1
            frames = traceback.extract_tb(error.__traceback__)
            last = next((f for f in reversed(frames) if "tuisniff" in Path(f.filename).parts), frames[-1])
            if (fault := f"{type(error).__name__} at {last.filename}:{last.lineno}") not in seen:
                print(
                    f"{reader} {seed}: {'; '.join(trial.story)[:300]}\n  {fault}: {error!s:.200}", flush=True
                )
            seen.add(fault)
            if len(seeds) == 1:
                traceback.print_exc()
    print(f"{reader}: {', '.join(f'{n:,} {word}' for word, n in sorted(outcomes.items()))}", flush=True)
    return len(seen)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--count", type=int, default=500, help="files for each reader")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first file")
    given = parser.parse_args()
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    with tempfile.TemporaryDirectory() as name:
        os.environ["TUISNIFF_HOME"] = f"{name}/home"
        seeds = range(given.first, given.first + given.count)
        sys.exit(any([fuzz(reader, seeds, Path(name)) for reader in given.readers or READERS]))  # noqa: C419
