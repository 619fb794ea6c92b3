"""The layers lab's one-line status sentences: on a frame, and on how well the network has learned.

A `Scene` is a frame with the network's guess at it, and the *patch* hides a part of the frame from the
network. Text in ‹› is shown as a key.
"""

import numpy as np

from tuisniff.drawing.charts import counted
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.scenes import Scene


def describe_scene(scene: Scene) -> str:
    """Count what was filled in behind the patch, if anything is there, and otherwise what was guessed."""
    behind = scene.clean & scene.hidden
    if behind.any():
        right, wrong = _count(scene.guess & scene.hidden, behind)
        hidden = counted(int(behind.sum()), "lit pixel")
        return f"The patch hides {hidden}. The network fills in {right:,}, and invents {wrong:,} there"
    right, wrong = _count(scene.guess, scene.clean)
    if not scene.clean.any():
        return f"Nothing is lit, and the network invents {counted(wrong, 'pixel')}"
    lit = counted(int(scene.clean.sum()), "lit pixel")
    return f"From what lies round each, it guesses {right:,} of {lit}, and invents {wrong:,}"


def describe_progress(lab: LayersLab) -> str:
    """Say how well the network does on unseen clips, beside a trivial method."""
    measures = lab.shown_measures(running=True)
    if lab.source.footage and measures["last_frame"] > measures["guessed"]:
        return (
            f"Its guess scores {measures['guessed']:.2f} out of 1, "
            f"but repeating the last frame scores {measures['last_frame']:.2f}"
        )
    if lab.movie_repeats:
        return f"Its guess scores {measures['guessed']:.2f}, but the movie repeats, so it has seen the test"
    if lab.source.hidden.any():
        return (
            f"Behind a test patch its guess scores {measures['filled_in']:.2f} out of 1, "
            f"where a blur scores {measures['blur']:.2f}"
        )
    words = f"It guesses each pixel from those round it, and scores {measures['guessed']:.2f}"
    return f"{words}; ‹P› hides some" if lab.source.has_patch else words


def _count(guess: np.ndarray, lit: np.ndarray) -> tuple[int, int]:
    """Return how many guessed pixels are lit, and how many are dark."""
    return int((guess & lit).sum()), int((guess & ~lit).sum())
