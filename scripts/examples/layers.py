"""A network learns to carry a bar behind a patch, and loses it when it is brainwashed."""

from tuisniff.labkit.commands import Command
from tuisniff.labs.layers import scenes
from tuisniff.sessions.session import Session


def hidden_and_filled(session: Session) -> tuple[int, int]:
    """Return how many lit pixels the patch hides just now, and how many of them the network fills in."""
    scene = scenes.present(session.lab)  # type: ignore[arg-type]
    behind = scene.clean & scene.hidden
    return int(behind.sum()), int((behind & scene.guess).sum())


def script(session: Session) -> None:
    note = session.note
    hidden, filled = hidden_and_filled(session)
    assert hidden > filled == 0
    note(
        f"The blue patch hides {hidden} pixels of this bar from the network, and its guess has none of them."
    )

    session.advance(6000)  # whole rounds of the six shapes, so this is a bar again
    hidden, filled = hidden_and_filled(session)
    measures = session.sides.measures()
    assert filled >= 0.8 * hidden > 0
    assert measures["filled_in"] > measures["blur"] + 0.2
    note(
        f"Now it fills in {filled} of {hidden}. On unseen clips it scores {measures['filled_in']:.2f} "
        f"behind a patch, and a blur scores {measures['blur']:.2f}."
    )

    session.do(Command("widen_patch"))
    hidden, filled = hidden_and_filled(session)
    assert filled > hidden / 2
    note(
        f"Under a wider patch it fills in {filled} of {hidden}. What will be left of that after a brainwash?",
        "Nothing.",
    )

    session.do(Command("brainwash"))
    assert hidden_and_filled(session) == (hidden, 0)
    note("The bar now ends at the patch's edge. All that was drawn there had been learned.")
