"""A Hopfield memory learns six patterns, and then recalls them through noise."""

import numpy as np

from tuisniff.labkit.commands import Command
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note
    note(
        "This lab is one short file of Python: a Hopfield memory. "
        "Pixels that are alike grow a link between them."
    )
    session.advance(150)
    assert measures()["recalled"] == 1
    session.do(Command("tune", {"rate": 0.0, "noise": 55}))
    note(
        "Learning is now off, and the noise is at 55%. Can it still recall the patterns?",
        "Yes. Each pixel follows those that it is linked to, until they settle on a pattern.",
    )
    for _ in range(100):
        session.advance(1)
        source = session.lab.source
        assert (np.sign(session.lab.pictures(source.seen.ravel())["Recall"]) == source.clean.ravel()).all()
    note(
        "A hundred out of a hundred. Your turn: "
        "edit the file, and this story is played again under your code."
    )
