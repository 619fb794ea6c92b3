"""Three layers sharpen, a ninth shape recruits features, and a rubbed-out part is filled in."""

from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Look
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note
    note(
        "Eight shapes turn up anywhere in the frame. Three layers each learn to predict the one below. "
        "None is told a name."
    )
    session.advance(750)
    assert measures()["known"] < 8
    note("Each tile is what one feature has fired for. The higher the layer, the more of the frame it sees.")
    session.advance(750)
    assert measures()["known"] == 8

    session.do(Command("tune", {"use_first": 9}))
    note(
        "Each shape now has a top feature of its own. A ninth is added: will it cost one of the eight?",
        "No. It gets a feature too, and the eight keep theirs.",
    )
    session.advance(900)
    assert measures()["known"] == 9

    session.do(Command("pick", {"number": 2}))
    note(
        "Nine of nine. What will it make of a triangle with a part rubbed out?",
        "A triangle. And since features predict, it draws pixels back in.",
    )
    session.do(Command("rub_out"))
    said = session.sides.board.view(Look()).sentence(False)
    assert "fills in" in said
    assert "votes “triangle”" in said
    note(
        "The top layer still votes for the triangle, and fills in pixels that are not there. Your turn: "
        "draw a shape."
    )
