"""Rerun the articles' claims, and rewrite their table in each lab's findings.

python -m benchmarks.claims [LAB...]
"""

import re
import sys
from io import StringIO
from pathlib import Path

from rich.console import Console

from tuisniff.cli.reproduce import PIPED_WIDTH, SEEDS, print_table
from tuisniff.labs import LABS
from tuisniff.studies.claims import reproduce

FINDINGS = Path(__file__).parent.parent / "docs" / "findings"


def page(lab):
    return FINDINGS / f"{lab}.md"


def block(lab):
    """Finds what the command printed, in the lab's page."""
    return re.compile(rf"(?<=^\$ tuisniff reproduce {lab}\n).*?(?=^```)", re.DOTALL | re.MULTILINE)


def table(lab, outcomes):
    console = Console(file=StringIO(), width=PIPED_WIDTH, force_terminal=False)
    print_table(console, lab, outcomes)
    return "".join(line.rstrip() + "\n" for line in console.file.getvalue().splitlines())


def main():
    for lab in sys.argv[1:] or [name for name, entry in LABS.items() if entry.claims]:
        before, after = block(lab).split(page(lab).read_text(encoding="utf-8"), maxsplit=1)
        page(lab).write_text(before + table(lab, reproduce(lab, SEEDS)) + after, encoding="utf-8")


if __name__ == "__main__":
    main()
