"""The figures of docs/performance.md, each beside its peer from the same run: `python -m benchmarks`."""

import subprocess
import sys

# Each has a process to itself, so that none inherits another's threads or memory.
PARTS = (
    "starting",
    "keys",
    "edits",
    "pixels",
    "screen",
    "bank_speed",
    "pooling speed",
    "own_rules",
    "operations",
    "commands",
)

if __name__ == "__main__":
    for part in PARTS:
        print(f"\n## {part}\n", flush=True)
        subprocess.run([sys.executable, "-m", *f"benchmarks.{part}".split()], check=True)
