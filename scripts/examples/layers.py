"""A small network learns drifting bars, and is then compared with a copy that has lost its integrators."""

from tuisniff.labkit.commands import Command
from tuisniff.sessions.session import Session


def script(session: Session) -> None:
    measures = session.sides.measures
    note = session.note
    note(
        "Bars drift across the movie. "
        "Each neuron must guess when a far-off target fires, from what goes on near itself."
    )
    session.do(Command("tune", {"size": 16}))
    session.advance(6000)
    learned = measures()["f1_layer_1"]
    untrained = session.lab.untrained()["f1_layer_1"]
    assert learned > 1.5 * untrained
    note(
        f"On a scale where perfect guessing is 1, layer 1 scores {learned:.2f}. "
        f"Untrained, it scores {untrained:.2f}."
    )

    session.do(Command("compare", {"integrators": False}))
    note(
        "B is a copy without integrators, the fading traces of recent spikes. Will it notice?",
        "A little: a trace tells which way a bar is going. Watch the two lines part.",
    )
    session.advance(3008)
    kept = measures()["f1_layer_1"]
    lost = measures()["b_f1_layer_1"]
    assert kept > lost + 0.03
    assert lost > untrained
    note(
        f"With the traces it scores {kept:.2f}, and without them {lost:.2f}. "
        "They help, but most of the skill does not need them."
    )
