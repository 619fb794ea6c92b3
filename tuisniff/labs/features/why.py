"""One frame's way up the layers, and what it taught them."""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BRIGHT, DIM, GOLD, ORANGE, TEAL
from tuisniff.drawing.layout import Pane, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.exhibits import picture, ranked, ranking, table
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.features.galleries import BLACK, ROOMS, Gallery
from tuisniff.labs.features.lab import Answer, FeaturesLab
from tuisniff.labs.features.panes import input_colours
from tuisniff.stimuli.thinning import BOX

HEARS = ("the pixels", "layer 1", "layer 2")


def stages(step: Step[FeaturesLab]) -> Iterator[Stage]:
    answer = step.after.answer(step.after.source.seen)  # the one that the lab's panes show
    words = (
        f"Step {step.after.step:,} lit {counted(int(answer.frame.sum()), 'pixel')}. The network is told "
        "neither what they are nor where to look: every feature is tried at every place. The next stages "
        "show its answer as it now stands, and the last shows what this step changed."
    )
    yield Stage("Input", words, _frame(step, "Input", np.where(answer.frame, BRIGHT, BLACK)))
    for layer in range(len(ROOMS)):
        yield _layer(step, answer, layer)
    yield _vote(step.after, answer)
    yield _lesson(step, answer)


def _frame(step: Step[FeaturesLab], title: str, colours: np.ndarray) -> Pane:
    """Rolled round the torus, to bring the shape to the middle."""
    source = step.after.source
    rolled = np.roll(colours, tuple(source.size // 2 - source.place), (0, 1))
    return picture(title, rolled[4:-4], lambda values: values, reduce=np.max)


def _layer(step: Step[FeaturesLab], answer: Answer, layer: int) -> Stage:
    network = step.after.learner
    viewport = Viewport()
    gallery = Gallery(step.after, layer, (5, 9, BOX + 2)[layer])
    plan = network.plans[layer]
    order = ranked(answer.drives[gallery.features])
    firing = order[answer.fired[gallery.features][order]]

    def paint(canvas: Canvas) -> Text:
        if not len(firing):
            canvas.centre(canvas.height // 2, "none", DIM)
            return ""
        tiles = Tiles(canvas, len(firing), (gallery.side,) * 2, viewport)
        tiles.paint(gallery.colours(firing[tiles.visible]), {})
        return tiles.position() or "hardest driven first"

    words = (
        f"Each feature listens to {HEARS[layer]} from {plan.inner:g} to {plan.outer:g} pixels away, round a "
        f"blind spot. Here {len(firing)} of the {len(gallery)} fire, now that the step's lesson is learned."
    )
    where = _frame(step, "Where", input_colours(answer, network.layers, [layer]))
    return Stage(gallery.room.name, words, row(where, Pane("Who fires", paint)), viewport)


def _vote(lab: FeaturesLab, answer: Answer) -> Stage:
    names = [lab.source.patterns.names[shape][:12] for shape in lab.signs().shapes]
    viewport = Viewport()
    words = (
        "Each top feature that fires backs the shapes that it has lately signalled, by its score to the "
        "fourth power. Only this vote uses the names, and it teaches nothing."
    )
    if not answer.support.any():
        return Stage("Vote", words, table("Support", [[("no shape has any yet", DIM)]]))
    widest = max(map(len, names))
    inks = {int(answer.support.argmax()): GOLD}
    bars = ranking("Support", answer.support, lambda n: names[n].ljust(widest), inks, viewport, "{:.1f}")
    return Stage("Vote", words, bars, viewport)


def _lesson(step: Step[FeaturesLab], answer: Answer) -> Stage:
    rows: list[list[Span]] = [[(word, DIM) for word in ("features", "strengthened", "weakened", "unchanged")]]
    for layer, room in enumerate(ROOMS):
        moved = (step.after.learner.synapses(layer) - step.before.learner.synapses(layer)).sum(axis=(0, 1))
        up, down, same = (str(which.sum()) for which in (moved > 0, moved < 0, moved == 0))
        rows.append([(room.name, room.colour), (up, TEAL), (down, ORANGE), same])
    words = "These are the features whose weights rose or fell in sum, in this one step."
    top = step.after.learner.layers[-1]
    gained = int(answer.fired[top].sum()) - int(step.after.fired[-1, top].sum())
    if gained:
        change = "more" if gained > 0 else "fewer"
        words += f" This lesson made {abs(gained)} {change} of the top features fire for this frame."
    return Stage("Lesson", words, table("Weights", rows))
