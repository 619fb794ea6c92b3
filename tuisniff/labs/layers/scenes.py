"""What the layers lab shows at a moment: a frame of the movie, its patch, and the network's answer.

That is usually the last step. But a frame is *rehearsed*, which is to run it and those before it with
learning off, if the user has changed something since, is drawing, or is running the lab too fast to follow.
"""

from typing import NamedTuple

import numpy as np

from tuisniff.labkit.view import Look
from tuisniff.labs.layers.exam import UNSEEN
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.models.custom.files import muted
from tuisniff.stimuli.movies import CLIP, film, velocities

SLOW_MOTION = 10  # frames a second
RUN_UP = 8  # frames that lead up to one of footage, or to a drawing


class Scene(NamedTuple):
    """One frame, and the network's answer to it."""

    frames: np.ndarray  # it is the last of these, which have any noise
    clean: np.ndarray  # the same frame without noise
    hidden: np.ndarray  # the mask of the patch
    spikes: np.ndarray
    guess: np.ndarray
    position: int
    direction: int


def scene_for(lab: LayersLab, look: Look) -> Scene:
    """Return the scene to show."""
    if look.drawing is not None and look.drawing.shape == lab.source.pad_shape:
        return of_drawing(lab, look.drawing)
    if is_slow_motion(look):
        return _at(lab, UNSEEN + int((look.clock or 0) * SLOW_MOTION))
    return present(lab)


def is_slow_motion(look: Look) -> bool:
    """Whether the lab is learning too fast to follow, so that other frames are played slowly instead."""
    return look.fast and look.clock is not None


def present(lab: LayersLab) -> Scene:
    """Return the scene of the frame in view."""
    if Scene not in lab.step_cache:
        source = lab.source
        is_last_step = source.seen.any() and not lab.last_message
        lab.step_cache[Scene] = _at(
            lab, max(source.position, 0), lab.learner.spikes if is_last_step else None
        )
    scene: Scene = lab.step_cache[Scene]
    return scene


def of_drawing(lab: LayersLab, drawing: np.ndarray) -> Scene:
    """Return the scene at the moment when a drifting drawing reaches its place."""
    direction = lab.source.direction
    ways = np.full(RUN_UP, direction)
    origin = 0.5 - (RUN_UP - 1) * velocities(ways)
    frames = film(0, origin, ways, lab.size, drawing)
    return _answered(lab, frames, frames[-1], 0, direction)


def _at(lab: LayersLab, position: int, spikes: np.ndarray | None = None) -> Scene:
    """Return the scene at a position in the movie. Its frame is rehearsed, unless its `spikes` are given."""
    source = lab.source
    count = min(RUN_UP, position + 1) if source.footage else position % CLIP + 1
    start = position + 1 - count
    clean, ways = source.frames(start, count)
    frames = source.noisy(clean, start).copy()
    if position == source.position and source.seen.any():
        frames[-1] = source.seen
    return _answered(lab, frames, clean[-1], position, int(ways[-1]), spikes)


def _answered(
    lab: LayersLab,
    frames: np.ndarray,
    clean: np.ndarray,
    position: int,
    direction: int,
    spikes: np.ndarray | None = None,
) -> Scene:
    hidden = lab.source.hidden
    if spikes is None:
        with muted():  # whatever a user's rule prints is dropped
            spikes = lab.learner.rehearse(frames, hidden)[-1]
    return Scene(frames, clean, hidden, spikes, lab.learner.guess(spikes, hidden), position, direction)
