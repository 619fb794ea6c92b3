"""Lets a pooler go on from a prompt, with learning off, and paints what it writes.

It works on a copy that starts at rest, so nothing changes. A *cut* is a step at which the top layer changes,
and so begins a word.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.drawing.canvas import Canvas, Text, length
from tuisniff.drawing.charts import EIGHTHS
from tuisniff.drawing.colours import BLUE, BRIGHT, DIM, ORANGE, PINK
from tuisniff.models.pooler import TemporalPooler, changes
from tuisniff.stimuli.sequences import GAP

CONTEXT = 4  # symbols that, when they come round again, show a loop
LOOP_PENALTY = 0.4  # what a symbol's chance is multiplied by, for each time that it has followed those


class Written(NamedTuple):
    """One symbol of a prompt, or of what follows it."""

    name: str
    chance: float | None  # that the memory gave it, unless it was typed
    is_cut: bool


def write(
    pooler: TemporalPooler,
    typed: Sequence[str],
    prompt: np.ndarray,
    candidates: tuple[Sequence[str], np.ndarray],
    count: int,
    least: float = 0,
) -> list[Written]:
    """Show a pooler the inputs of the `typed` symbols, and then up to `count` that it chooses itself.

    Each is the likeliest of the `candidates`, which are names and inputs, except that it steers out of loops.
    It stops when none has a chance above `least`.
    """
    twin = pooler.at_rest()
    names, inputs = candidates
    tops = list(twin.respond(prompt))
    written: list[tuple[str, float | None]] = [(name, None) for name in typed]
    chosen: list[int] = []
    followers: dict[tuple[int, ...], Counter[int]] = {}
    for _ in range(count):
        chances = twin.expects(inputs)
        if chances.max() <= least:
            break
        chances = chances * (chances > least)
        chances /= max(chances.sum(), 1)  # an HTM may be sure of several at once
        followed = followers.setdefault(tuple(chosen[-CONTEXT:]), Counter())
        scores = chances.copy()
        for candidate, times in followed.items():
            scores[candidate] *= LOOP_PENALTY**times
        best = int(scores.argmax())
        followed[best] += 1
        chosen.append(best)
        tops.append(twin.respond(inputs[best]))
        written.append((names[best], float(chances[best])))
    cuts = changes(np.zeros_like(tops[0]), np.array(tops)).tolist() if tops else []
    return [Written(name, chance, is_cut) for (name, chance), is_cut in zip(written, cuts, strict=True)]


def paint_prompt(
    canvas: Canvas, go_on: Callable[[int], list[Written]], shows_cuts: bool, padding: str = ""
) -> Text:
    """Paint what `go_on(count)` writes, over a bar for the chance of each symbol. Return the legend.

    With `shows_cuts`, a space goes wherever the upper layer began a word. `padding` follows each symbol.
    """
    try:
        written = go_on(canvas.width)
    except UserError as error:
        canvas.text(1, 0, str(error), ORANGE)
        return ""
    typed = [each for each in written if each.chance is None]
    while length("".join(each.name + padding for each in typed)) > canvas.width // 2:
        typed.pop(0)  # the end of a long prompt is enough
    x = 1
    for each in _with_accents_joined(typed + [each for each in written if each.chance is not None]):
        x += shows_cuts and each.is_cut and x > 1
        name = "↵" if each.name == GAP and padding else each.name
        width = length(name)
        if x + width >= canvas.width:
            break
        if each.chance is None:
            canvas.text(x, 0, name, PINK)
        else:
            bar = chr(EIGHTHS[max(round(8 * each.chance), 1)])
            canvas.text(x, 0, name, BRIGHT)
            canvas.text(x, 1, bar * width, BLUE)
        x += width + len(padding)
    if len(typed) == len(written) or written[-1].chance is None:
        canvas.text(x, 0, " it expects nothing to follow", DIM)
    return [("■", PINK), " yours  ", ("▂▅█", BLUE), " how sure it was"]


def _with_accents_joined(written: list[Written]) -> list[Written]:
    """Add each symbol that takes no cell, such as an accent, to the name of the one before it."""
    joined = written[:1]
    for each in written[1:]:
        if length(each.name):
            joined.append(each)
        else:
            joined[-1] = joined[-1]._replace(name=joined[-1].name + each.name)
    return joined
