"""Rerun the articles' claims, and rewrite their table in each lab's page.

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

DOCS = Path(__file__).parent.parent / "docs"


def page(lab):
    return DOCS / {"bank": "reference/bank-rules.md", "features": "findings/features.md"}.get(
        lab, f"labs/{lab}.md"
    )


def block(lab):
    """Finds what the command printed, in the lab's page."""
    return re.compile(rf"(?<=^\$ tuisniff reproduce {lab}\n).*?(?=^```)", re.DOTALL | re.MULTILINE)


def table(lab, outcomes):
    console = Console(file=StringIO(), width=PIPED_WIDTH, force_terminal=False)
    print_table(console, lab, outcomes)
    return "".join(line.rstrip() + "\n" for line in console.file.getvalue().splitlines())


if __name__ == "__main__":
    for lab in sys.argv[1:] or LABS:
        before, after = block(lab).split(page(lab).read_text(encoding="utf-8"), maxsplit=1)
        page(lab).write_text(before + table(lab, reproduce(lab, SEEDS)) + after, encoding="utf-8")
