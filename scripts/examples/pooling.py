"""The stack learns six words, is surprised, enters one midway, and then learns a word with a drawn symbol."""

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note

    def says(words: str) -> bool:
        return words in session.sides.board.view(Look()).sentence(False)

    note(
        "Six words go by, a letter at a time. The lower layer learns to predict the next letter: "
        "red is surprise, blue is foreseen."
    )
    session.advance(1100)
    session.do(Command("pick", {"number": 3}))
    session.advance(6)
    assert measures()["identified"] == 1
    assert measures()["mid_entry"] > session.lab.untrained()["mid_entry"] + 0.5
    assert says("reads “mnopqrst”")
    note(
        "The lower layer changes with every letter, but the upper one, in gold, holds still. "
        "It knows that this is “mnopqrst”."
    )

    session.advance(1)
    note(
        "What will the upper layer do if the next letter is a wrong one?",
        "Let go. It holds only while the layer below predicts well.",
    )
    session.do(Command("surprise"))
    assert says("was a surprise; the upper layer is lost")
    note("There: the lower layer bursts in red, and the upper one is lost.")
    session.advance(30)

    session.do(Command("pick", {"number": 5}), Command("enter_midway"))
    session.advance(3)
    assert says("reads “hgfedcba”")
    note(
        "This word was entered in the middle, and is recognised all the same. "
        "Next comes a new one, with a drawn letter in it."
    )
    session.advance(27)

    ring = np.abs(np.hypot(*np.ogrid[-7:8, -10:10]) - 4) < 0.5
    session.do(Command("keep", {"picture": frozen(np.where(ring, 1, -1).astype(np.float32)), "name": "O"}))
    session.do(Command("add_words", {"text": "sOlitude"}))
    session.advance(60)
    surprised = measures()["anomaly"]
    session.advance(540)
    assert surprised > 2 * measures()["anomaly"]
    assert measures()["identified"] == 1
    note(
        "“sOlitude” came as a surprise while it was new, and then was learned. "
        "All seven words are now told apart."
    )
