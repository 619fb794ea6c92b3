"""Six patterns by rote, heavy noise, and then a seventh that is drawn while the bank keeps going."""

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note
    note(
        f"These {session.lab.settings['neurons']} neurons know nothing yet. "
        "Watch one of them take the first pattern."
    )
    for number in range(1, 7):
        session.do(Command("pick", {"number": number}))
        session.do(*[Command("linger")] * 8)
        assert measures()["held"] == measures()["recruited"] == number
        if number == 1:
            note(
                "The neuron that matched best, framed in gold, moved towards the input. "
                "After eight looks, its tile is the pattern."
            )
    note("Six patterns, six neurons. Nobody said which should take which: they competed for them.")

    session.do(Command("tune", {"noise": 50}))
    note(
        "Now the noise goes up to 50%. Will the blurred inputs spoil what was learned?",
        "Hardly: the surer a neuron is, the less it moves. Watch the tiles hold.",
    )
    session.advance(60)
    assert (measures()["held"], measures()["accuracy"]) == (6, 1)

    diamond = np.add.outer(abs(np.arange(5) - 2), abs(np.arange(5) - 2)) == 2
    session.do(
        Command("keep", {"picture": frozen(np.where(diamond, 1, -1).astype(np.float32)), "name": "diamond"})
    )
    note(
        "All six held. Here comes a seventh, a diamond. Must one of the six be forgotten?",
        "No. An unused neuron can take it, and sure ones keep what they have.",
    )
    session.advance(150)
    assert measures()["held"] == measures()["recruited"] == 7
    note("Seven held, and the diamond was only ever seen through noise. Your turn: draw an eighth.")
