"""A map grows out of noise, heals a wound, and coarsens under a wider ring."""

from tuisniff.labkit.commands import Command
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note
    note(
        "Each node sees lines at random angles, and learns to predict its own pixel. "
        "Its colour will be the angle that it prefers."
    )
    session.advance(1200)
    assert not measures()["formed"]
    note(
        "A node that predicts a line stops a ring of others from learning it. "
        "What will that do to these specks?",
        "Sort them into patches, one angle to each, as in the visual cortex.",
    )
    session.advance(10_800)
    grown = measures()
    assert grown["formed"]
    note(
        f"Nobody drew this map. Its colours repeat every {grown['spacing']:.0f} nodes, "
        f"and all of them meet at {grown['pinwheels']} pinwheels."
    )

    session.do(Command("wipe_middle"))
    note(
        "The middle has been wiped. Will it stay a scar?",
        "No. The wiped nodes go on learning, and join the map again.",
    )
    session.advance(10_000)
    assert measures()["selectivity"] >= grown["selectivity"]

    session.do(Command("tune", {"ring_inner": 11, "ring_outer": 20}))
    note(
        "Healed. Now the ring is made half as wide again. Will the patches shrink or grow?",
        "Grow: the ring sets how far apart two patches of one angle lie.",
    )
    session.advance(22_000)
    assert measures()["spacing"] > 1.2 * grown["spacing"]
    note(
        f"The colours now repeat every {measures()['spacing']:.0f} nodes, not {grown['spacing']:.0f}. "
        "Your turn: draw a line, and see who fires."
    )
