"""What `?` says of the pane in focus."""

_LAYER = (
    "Every neuron of the layer, where it sits over the movie. At first a neuron is yellow if it fired "
    "with its target (a hit), red if it fired alone (a false alarm), and blue if its target fired without "
    "it (a miss). ‹v› colours them in other ways."
)
_DEEPER = (
    "What this layer says that the layer before it is doing, drawn where the targets are. It is harder "
    "than guessing the movie, and is learned later."
)
_SCORE = (
    "The score is F1: twice the right guesses, divided by all guesses plus all that there was to guess, "
    "over the last 1,000 steps. 1 is perfect. Chance is what the same guesses score against the movie of "
    "three clips before."
)

PANES = {
    "Movie": (
        "What the network sees: a shape that drifts a pixel at each step. The edges join up, so what "
        "leaves on one side comes back on the other. The arrows are the directions in use."
    ),
    "Guess": (
        "What layer 1 says is in the movie. No neuron can see the pixel that it guesses. Yellow is a lit "
        "pixel that was guessed, red a dark one that was, and grey a lit one that nobody guessed. A guess "
        "is brighter if several neurons agree."
    ),
    "Guess 2": _DEEPER,
    "Guess 3": _DEEPER,
    "Layer 1": _LAYER,
    "Layer 2": _LAYER,
    "Layer 3": _LAYER,
    "Scores": _SCORE,
    "Score": f"How well layer 1 guesses the movie. {_SCORE}",
    "Neurons in use": ("The share of neurons that are alive: that have fired in the last 6,000 steps."),
    "Firing at once": ("The share of neurons that fire at one step. Few should: the movie is mostly dark."),
    "Inspector": (
        "One neuron (◆) and its target (●). Above are the average frame when it fires, and three steps "
        "before. Below are its weights on the present and on the past: gold makes it fire, and blue stops "
        "it."
    ),
}
