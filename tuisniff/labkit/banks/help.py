"""What `?` says of the panes that any lab with a bank has."""

BANK_PANES = {
    "Input": "The pattern in view, and the same as the neurons saw it, with noise.",
    "Patterns": (
        "The set that inputs are drawn from. Bright ones are in use, and a tick means that a neuron holds "
        "it. Click one to turn to it."
    ),
    "Neurons": (
        "Each tile is a neuron, showing the picture that it expects. Dim ones are naive: they have "
        "learned nothing yet. The bar is its confidence, and the last winner is framed in gold."
    ),
    "Winners": (
        "Which neuron won each recent step, in the colour of the pattern that was shown. Once the bank "
        "has learned, each neuron keeps to one colour."
    ),
    "Held": "How many patterns have a sure neuron with every one of their pixels right.",
    "Accuracy": (
        "How often a noisy pattern is answered by a neuron that stands for it. A naive neuron's answer "
        "counts as wrong. The untrained level is what naive neurons would score if theirs counted."
    ),
    "Mismatch": (
        "How far the answering neuron's picture is from the input, on average. White against black is 100%."
    ),
    "Recruited": "How many neurons have learned something.",
    "Inspector": (
        "One neuron: the picture that it expects, where that matches the input, and its confidence over time."
    ),
}
