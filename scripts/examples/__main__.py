"""Write the example sessions: `python -m scripts.examples [LAB...]`.

Each is saved rewound to its start and without snapshots. It then holds only its log, so it stays small,
and it replays on any processor. A script asserts what its notes say, and takes their figures from the run.
"""

import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from tuisniff.core.files import bundled
from tuisniff.labs import LABS
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START


def main():
    for lab in sys.argv[1:] or [*LABS, "reading"]:
        session = Session(Setup.of("pooling", path=Path("story")) if lab == "reading" else Setup.of(lab))
        import_module(f"scripts.examples.{lab}").script(session)
        recording = replace(session.as_saved(), now=START, snapshots=(), name=f"{lab} story")
        savefile.save(recording, bundled("saves") / f"{lab}.sniff")


if __name__ == "__main__":
    main()
