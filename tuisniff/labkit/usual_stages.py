"""Why? for a lab that gives no stages or forms of its own."""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Span
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import (
    DIM,
    GOLD,
    TEAL,
    TEXT,
)
from tuisniff.drawing.layout import row
from tuisniff.labkit.exhibits import picture, signed, table
from tuisniff.labkit.stepper.forms import Forms, LikeInput
from tuisniff.labkit.why import Stage, Step
from tuisniff.models.custom.tracing import Call


def forms(step: Step, call: Call) -> Forms:
    return Forms([LikeInput(step.after.source.pad.shape, greys=True)])


def stages(step: Step) -> Iterator[Stage]:
    source = step.after.source
    seen = getattr(source, "seen", None)
    shown = [picture("Input", source.pad)]
    if isinstance(seen, np.ndarray) and seen.shape == source.pad.shape and step.after.settings["noise"]:
        shown.append(picture("As seen", np.where(seen, 1, -1) if seen.dtype == bool else seen))
    yield Stage("Input", f"This is what step {step.after.step:,} showed to the learner.", row(*shown))
    yield _changes(step)
    yield _measures(step)


def _changes(step: Step) -> Stage:
    old = step.before.learner.state()
    new = step.after.learner.state()
    differences = {
        name: np.nan_to_num(np.asarray(value, float) - np.asarray(old[name], float))
        for name, value in new.items()
        if not isinstance(value, str) and name in old and np.shape(value) == np.shape(old[name])
    }
    counts = {name: int(np.count_nonzero(values)) for name, values in differences.items()}
    rows: list[list[Span]] = [[(word, DIM) for word in ("", "changed", "of", "by at most")]]
    for name in sorted(counts, key=lambda name: -counts[name]):
        values = differences[name]
        most = f"{np.abs(values).max():.3g}" if counts[name] else ""
        rows.append([name, (f"{counts[name]:,}", GOLD if counts[name] else DIM), f"{values.size:,}", most])
    panes = [table("The learner's memory", rows)]
    total = sum(counts.values())
    words = f"Learning changed {counted(total, 'number')} in its memory." if total else "It learned nothing."
    if total and differences[name := max(counts, key=lambda name: counts[name])].ndim:
        panes.append(signed(name, _folded(differences[name], step.after.source.pad.shape)))
        words += f" The picture is the change in “{name}”: blue went up, and orange went down."
    return Stage("Change", words, row(*panes))


def _folded(values: np.ndarray, like: tuple[int, ...]) -> np.ndarray:
    """Any array as a picture: shaped `like` the input, or as a matrix or, if that is too thin, a square."""
    matrix = values.reshape(like if values.size == np.prod(like) else (len(values), -1))
    if max(matrix.shape) <= 16 * min(matrix.shape):
        return matrix
    side = int(np.ceil(np.sqrt(values.size)))
    return np.pad(values.ravel(), (0, -values.size % side)).reshape(-1, side)


def _measures(step: Step) -> Stage:
    old = step.before.meaningful_measures()
    new = step.after.meaningful_measures()
    moved = [name for name in new if new[name] != old.get(name)]
    rows: list[list[Span]] = [[(word, DIM) for word in ("", "before", "after")]]
    for name, value in new.items():
        after = f"{value:.4g}", TEAL if name in moved else TEXT
        rows.append([name.replace("_", " "), f"{old.get(name, np.nan):.4g}", after])
    words = f"The step moved {len(moved)} of the lab's {counted(len(new), 'measure')}."
    return Stage("Measures", words, table("Measures", rows))
