"""What `?` says of the pane in focus."""

from tuisniff.labkit.banks.help import BANK_PANES

_APART = (
    "The share of noisy sequences that go to an upper neuron of their own. On the usual walk, knowing "
    "only the latest pattern would score 50%."
)

PANES = BANK_PANES | {
    "Upper": (
        "Each tile is an upper neuron, showing the short sequence of patterns that it has learned, the "
        "earliest on the left. Dim ones are naive: they have learned nothing yet. The bar is its "
        "confidence."
    ),
    "Lower": (
        "Each tile is a lower neuron, showing the one pattern that it has learned. What the last few "
        "winners expect is passed up, side by side, and is all that the upper bank sees."
    ),
    "Walk": (
        "Every move that the input can make from one pattern to the next, by their numbers or names. A "
        "move is told apart, and ticked, once it has an upper neuron to itself."
    ),
    "Apart": _APART,
    "Told apart": _APART,
    "Family": "How often patterns of one family get the same upper neuron, and no other family's.",
    "Answers": (
        "Which upper neuron answered at each recent step, in the colour of the pattern that was shown."
    ),
    "Inspector": "One neuron: what it expects, what it has just been given, and where the two match.",
}
