"""The stack learns twelve transitions, keeps them in noise, and is then taught others by hand."""

from tuisniff.labkit.commands import Command
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note
    note(
        "The lower bank learns patterns. "
        "The upper bank sees its last two answers, so it learns what follows what."
    )
    session.advance(4)
    note(
        "Six patterns lie on a ring, and each step goes on or back. How many upper neurons will that take?",
        "Twelve: one for each way out of each pattern.",
    )
    session.advance(76)
    assert (measures()["upper_recruited"], measures()["told_apart"]) == (12, 1)
    note("Twelve it is. Each upper tile reads from left to right: this, then that. Now for 50% noise.")

    session.do(Command("tune", {"noise": 50}))
    session.advance(60)
    assert measures()["upper_recruited"] == 15
    note(
        f"The noise used up the three spare neurons, but {measures()['told_apart']:.0%} of steps are still "
        "told apart. Next, a jump that the walk never makes."
    )

    for number in (3, 6) * 4:
        session.do(Command("pick", {"number": number}))
        session.do(Command("linger"))
    assert measures()["told_apart"] == 1
    note("Top bar to right bar, and back: the spares were taken over for them, and the twelve are unharmed.")
