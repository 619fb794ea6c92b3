"""From saving an edit of a rule to the screen: `python -m benchmarks.edits [CASE...]`.

Each lab runs a copy of its default rule for 1,000 steps, and is paused. The file is then saved three times,
with another comment each time. The first changed frame is the first that shows the replay, or its result.
"""

import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.watching import SIZE, new_user, print_table, seconds_until, watch
from tests.terminal import Terminal

SAVES = 3
STEPS = 1000
CASES = {
    "bank": ("bank", "classic"),
    "sheet": ("sheet", "rivalry"),
    "pooling": ("pooling", "union"),
    "book": ("pooling", "lexicon", "--data", "story"),
    "anomaly": ("anomaly", "errormap"),
    "layers": ("layers", "completion"),
    "stack": ("stack", "lasting"),
    "features": ("features", "hierarchy"),
    "model": ("model", "hopfield"),
}


def tuisniff(*arguments):
    subprocess.run([sys.executable, "-m", "tuisniff", *map(str, arguments)], check=True, capture_output=True)


def waits(home, lab, rule, *data):
    """Seconds to the first changed frame, and to the end of the replay, for each save."""
    file = home / "mine.py"
    tuisniff("new", "model" if lab == "model" else "rule", file, "--from", rule)
    slot = "model" if lab == "model" else "rule"
    tuisniff("run", lab, *data, "--set", f"{slot}={file}", "--steps", STEPS, "--save", home / "run.sniff")
    text = file.read_text()
    found = []
    with Terminal(home / "run.sniff", size=SIZE) as terminal:
        seconds_until(terminal, b"step 999", ",")
        watch(terminal, 1.5)
        for number in range(SAVES):
            seconds_until(terminal, b"All the" if number % 2 == 0 else b"Only the", "V")  # clears the notice
            watch(terminal, 0.5)
            start = len(terminal.output)
            began = time.perf_counter()
            file.write_text(f"{text}\n# {number}\n")
            terminal.until(lambda start=start: re.search(b"Seeking|Replayed", terminal.output[start:]))
            first = time.perf_counter() - began
            terminal.until(lambda start=start: b"Replayed" in terminal.output[start:])
            found.append((first, time.perf_counter() - began))
    return found


def main(cases=CASES):
    rows = {}
    for case in cases:
        with new_user() as home:
            firsts, ends = zip(*waits(Path(home), *CASES[case]), strict=True)
        rows[case] = {
            "First changed frame": f"{median(firsts):.2f}",
            "Slowest": f"{max(firsts):.2f}",
            f"{STEPS:,} steps replayed": f"{median(ends):.2f}",
        }
    print_table(rows, "Seconds")


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
