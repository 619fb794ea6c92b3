"""The features lab's one-line status sentences: on the present frame, on its progress, and on a drawing.

A *feature* is a learned detector, and its score is the F1 with which it detects a shape. Each top feature
that fires *votes* for the shapes that it has lately detected, and a shape's total is its *support*. The top
layer *fills in* pixels that it expects but the frame lacks. A shape has *recruited* a feature once one scores
`KNOWN` for it. `UNLISTED` stands for no shape. Text in ‹› is shown as a key.
"""

import numpy as np

from tuisniff.drawing.charts import counted
from tuisniff.labkit.sources.patterns import UNLISTED
from tuisniff.labs.features.lab import Answer, FeaturesLab, filled_in
from tuisniff.labs.features.measures import KNOWN, SCORES

LEAST_SUPPORT = 0.2  # for which a shape is named


def describe_frame(lab: FeaturesLab) -> str:
    """Say what was shown last, and how the top layer votes on it."""
    source = lab.source
    answer = lab.answer(source.seen)
    if source.footage:
        firing = ", ".join(str(int(answer.fired[layer].sum())) for layer in lab.learner.layers)
        return f"Shown {source.name(source.current)}, this many features of each layer fire: {firing}"
    if source.beside != UNLISTED:  # a second shape is in the frame
        return f"Two shapes at once: the top layer {_vote(lab, answer, most=2)}"
    if source.hole.any():  # the mask of what was rubbed out
        filled = counted(int((filled_in(answer) & source.hole).sum()), "pixel")
        return f"Part rubbed out: the top layer fills in {filled} and {_vote(lab, answer)}"
    return f"Shown {source.name(source.current)}, the top layer {_vote(lab, answer)}"


def describe_progress(lab: FeaturesLab) -> str:
    """Say how well the user's latest drawing is known if it is in use, or else all the shapes."""
    source = lab.source
    if source.footage:
        measures = lab.measures()
        return (
            f"On unseen frames, layer 1's guess scores {measures['guessed']:.2f}, "
            f"and repeating the last one {measures['last_frame']:.2f}"
        )
    in_use = lab.settings["use_first"]  # the shapes in use are the first so many
    if UNLISTED < source.added < in_use:  # `added` is the index of the user's latest drawing
        feature, f1 = lab.best_feature(source.added)
        name = source.name(source.added)
        if f1 < KNOWN:
            return f"Recruiting for {name}: its best feature scores {f1:.2f}"
        return f"{name} has recruited feature {feature + 1}, which scores {f1:.2f}"
    measures = lab.measures()
    shapes = len(set(source.patterns.classes[:in_use].tolist()))  # patterns with one name count once
    state = f"{measures['known']} of {counted(shapes, 'shape')} have a feature of their own"
    if lab.settings.get("suppression") is False:
        return f"No suppression, so rivals learn alike: {state}"
    scores = ", ".join(f"{measures[name]:.2f}" for name in SCORES)
    return f"{state}; the layers score {scores}"


def describe_drawing(lab: FeaturesLab, drawing: np.ndarray) -> str:
    """Say how the top layer votes on a drawing."""
    frame = lab.source.framed(drawing)
    if not frame.any():
        return "Draw a shape to see who answers, or press ‹t› to trace one and rub out a part"
    answer = lab.answer(frame)
    words = f"The top layer {_vote(lab, answer)}"
    if filled_in(answer).any():
        words += "; gold is what it expects"
    return words


def _vote(lab: FeaturesLab, answer: Answer, most: int = 1) -> str:
    """Complete "the top layer ..." with the `most` shapes that have the most support, and their shares."""
    firing = int(answer.fired[lab.learner.layers[-1]].sum())
    if not firing:
        return "is silent"
    support = answer.support
    leaders = [index for index in np.argsort(-support)[:most] if support[index] >= LEAST_SUPPORT]
    if not leaders:
        return f"has no name for it, though {counted(firing, 'feature')} fired"
    shares = support / max(support.sum(), 1e-9)
    shapes = lab.shape_scores().shapes
    return "votes " + " and ".join(
        f"{lab.source.name(shapes[index])} ({shares[index]:.0%})" for index in leaders
    )
