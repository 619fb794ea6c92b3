"""The default explanation of a learning step, for a lab (an experiment) that gives none of its own.

Why? is the screen that explains one step, in pages called stages. A `Stage` has a title, a sentence or two,
and some panes. A `Step` holds copies of the lab `before` and `after` the step. The code stage steps through
the learning rule's lines, and forms say how it draws their arrays. Measures are the lab's named scores.
"""

from collections.abc import Iterator
from math import ceil, prod, sqrt

import numpy as np

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Span
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import DIM, GOLD, TEAL, TEXT
from tuisniff.drawing.layout import row
from tuisniff.labkit.exhibits import picture, signed, table
from tuisniff.labkit.stepper.forms import THINNEST, Forms, LikeInput
from tuisniff.labkit.why import Stage, Step
from tuisniff.models.custom.containers import LAYOUT
from tuisniff.models.custom.tracing import Call


def forms(step: Step, call: Call) -> Forms:
    """Return forms that draw arrays of the input's size as pictures, and all others as matrices."""
    return Forms([LikeInput(step.after.source.pad.shape, greys=True)])


def stages(step: Step) -> Iterator[Stage]:
    """Yield what the step showed, what it changed in the learner, and how it moved the measures."""
    yield _input_stage(step)
    yield _change_stage(step)
    yield _measures_stage(step)


def _input_stage(step: Step) -> Stage:
    """Return the stage that shows the step's input, beside its noisy version if there is noise."""
    source = step.after.source
    panes = [picture("Input", source.pad)]  # `pad` is the stimulus as a picture, without noise
    seen = getattr(source, "seen", None)  # the last input with its noise, if the source keeps it
    if isinstance(seen, np.ndarray) and seen.shape == source.pad.shape and step.after.settings["noise"]:
        if seen.dtype == bool:
            seen = np.where(seen, 1, -1)
        panes.append(picture("As seen", seen))
    return Stage("Input", f"This is what step {step.after.step:,} showed to the learner.", row(*panes))


def _change_stage(step: Step) -> Stage:
    """Tabulate the changes in the learner's state, and draw the array in which most numbers changed."""
    differences = _differences(step.before.learner.state(), step.after.learner.state())
    counts = {name: int(np.count_nonzero(values)) for name, values in differences.items()}
    most_changed_first = sorted(counts, key=lambda name: -counts[name])
    rows = [_heading("", "changed", "of", "by at most")]
    for name in most_changed_first:
        values = differences[name]
        count = (f"{counts[name]:,}", GOLD if counts[name] else DIM)
        largest = f"{np.abs(values).max():.3g}" if counts[name] else ""
        rows.append([name, count, f"{values.size:,}", largest])
    panes = [table("The learner's memory", rows)]

    total = sum(counts.values())
    if not total:
        return Stage("Change", "It learned nothing.", row(*panes))
    words = f"Learning changed {counted(total, 'number')} in its memory."
    name = most_changed_first[0]
    if differences[name].ndim:
        panes.append(signed(name, _folded(differences[name], step.after.source.pad.shape)))
        words += f" The picture is the change in “{name}”: blue went up, and orange went down."
    return Stage("Change", words, row(*panes))


def _differences(old: State, new: State) -> dict[str, np.ndarray]:
    """Return the change in each number or array that both states hold in the same shape."""
    differences = {}
    for name, value in new.items():
        is_numbers = not isinstance(value, str) and not name.endswith(LAYOUT)
        if is_numbers and name in old and np.shape(value) == np.shape(old[name]):
            differences[name] = np.nan_to_num(np.asarray(value, float) - np.asarray(old[name], float))
    return differences


def _folded(values: np.ndarray, like: tuple[int, ...]) -> np.ndarray:
    """Reshape any array to a picture: `like` the input, or a matrix or, if that is too thin, a square."""
    shape = like if values.size == prod(like) else (len(values), -1)
    matrix = values.reshape(shape)
    if max(matrix.shape) <= THINNEST * min(matrix.shape):
        return matrix
    side = ceil(sqrt(values.size))
    padding = side * ceil(values.size / side) - values.size
    return np.pad(values.ravel(), (0, padding)).reshape(-1, side)


def _measures_stage(step: Step) -> Stage:
    """Return the stage that tabulates each measure before and after the step."""
    old = step.before.meaningful_measures()
    new = step.after.meaningful_measures()
    moved = [name for name in new if new[name] != old.get(name)]
    rows = [_heading("", "before", "after")]
    for name, value in new.items():
        before = f"{old.get(name, np.nan):.4g}"
        after = (f"{value:.4g}", TEAL if name in moved else TEXT)
        rows.append([name.replace("_", " "), before, after])
    words = f"The step moved {len(moved)} of the lab's {counted(len(new), 'measure')}."
    return Stage("Measures", words, table("Measures", rows))


def _heading(*titles: str) -> list[Span]:
    return [(title, DIM) for title in titles]
