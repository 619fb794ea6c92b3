"""The pooling lab reads the bundled story with no spaces, finds its words, and then meets noise."""

from tuisniff.labkit.commands import Command
from tuisniff.labs.pooling.reading.words import FoundWords
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note

    note(
        "A story goes by with its spaces taken out. "
        "Every space on the page is a step at which the upper layer changed."
    )
    session.advance(300)
    assert measures()["boundaries"] < 0.6
    note(
        "So far the cuts are mostly wrong. What could tell it where a word begins?",
        "Doubt. Inside a word the next letter is easy to guess, and at its end any word may follow.",
    )
    session.advance(7700)
    found = FoundWords(session.lab.letters())
    assert measures()["boundaries"] > 0.8
    note(
        f"The spaces are coming back. It has found {len(found)} words, and {found.real} are real. "
        "It was never shown one."
    )

    session.do(Command("tune", {"noise": 10}))
    session.advance(600)
    note("One letter in ten is now replaced. A wrong letter is a surprise, and breaks its word in pieces.")
    session.do(Command("tune", {"noise": 0}))
    session.advance(900)
    note("With the noise gone, the words are whole again. Press P and type a few letters, and it writes on.")
