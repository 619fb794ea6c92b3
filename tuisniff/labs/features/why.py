"""The stages that explain the features lab's last step: a frame's way up the layers, and what it taught.

The `/` key replays the last step as *stages*: pages that each have a few words and a picture. A `Step` holds
copies of the lab from `before` and `after` the step, and the `unit` that the user is inspecting, if any.

A *feature* is a detector that is tried at every place of the frame, and its *tile* is a picture of what it
has fired for. An `Answer` has the frame, which features `fired`, their `drives` (how strongly), and the top
layer's `support` (its vote) for each shape.
"""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BRIGHT, DIM, ORANGE, TEAL
from tuisniff.drawing.layout import Pane, row
from tuisniff.drawing.pictures import Viewport
from tuisniff.drawing.tiles import Tiles
from tuisniff.labkit.exhibits import picture, ranked, ranking, table
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.features.lab import Answer, FeaturesLab
from tuisniff.labs.features.panes import input_colours
from tuisniff.labs.features.tiles import BLACK, LAYER_STYLES, TILE_SIDES, LayerTiles

INPUT_NAMES = ("the pixels", "layer 1", "layer 2")  # by layer
TRIMMED_ROWS = 4  # at the top and the bottom of a frame, once its shape is in the middle
NAME_WIDTH = 12


def stages(step: Step[FeaturesLab]) -> Iterator[Stage]:
    """Yield a stage for the input, one for each layer, one for the vote and one for the learning."""
    answer = step.after.answer(step.after.source.seen)  # the one that the lab's panes show
    words = (
        f"Step {step.after.step:,} lit {counted(int(answer.frame.sum()), 'pixel')}. The network is told "
        "neither what they are nor where to look: every feature is tried at every place. The next stages "
        "show its answer as it now stands, and the last shows what this step changed."
    )
    yield Stage("Input", words, _frame_pane(step, "Input", np.where(answer.frame, BRIGHT, BLACK)))
    for layer in range(len(LAYER_STYLES)):
        yield _layer_stage(step, answer, layer)
    if not step.after.source.footage:  # a movie has no shapes to vote for
        yield _vote_stage(step.after, answer)
    yield _lesson_stage(step, answer)


def _frame_pane(step: Step[FeaturesLab], title: str, colours: np.ndarray) -> Pane:
    """Return a pane of a coloured frame, rolled round the torus to bring the shape to the middle."""
    source = step.after.source
    if source.footage:
        return picture(title, colours, lambda values: values, reduce=np.max)
    rolled = np.roll(colours, tuple(source.size // 2 - source.place), (0, 1))  # `place` is the shape's centre
    return picture(title, rolled[TRIMMED_ROWS:-TRIMMED_ROWS], lambda values: values, reduce=np.max)


def _layer_stage(step: Step[FeaturesLab], answer: Answer, layer: int) -> Stage:
    """Show where a layer fires, and which of its features do."""
    network = step.after.learner
    viewport = Viewport()
    layer_tiles = LayerTiles(step.after, layer, TILE_SIDES[layer])
    plan = network.plans[layer]  # `inner` and `outer` are the radii of the layer's ring of inputs
    order = ranked(answer.drives[layer_tiles.features])
    firing = order[answer.fired[layer_tiles.features][order]]

    def paint(canvas: Canvas) -> Text:
        """Paint the tiles of the features that fire, the most driven first, and return the legend."""
        if not len(firing):
            canvas.centre(canvas.height // 2, "none", DIM)
            return ""
        tiles = Tiles(canvas, len(firing), (layer_tiles.side, layer_tiles.side), viewport)
        tiles.paint(layer_tiles.colours(firing[tiles.visible]), {})
        return tiles.position() or "hardest driven first"

    words = (
        f"Each feature listens to {INPUT_NAMES[layer]} from {plan.inner:g} to {plan.outer:g} pixels away, "
        f"round a blind spot. Here {len(firing)} of the {len(layer_tiles)} fire, now that the "
        "step's lesson is learned."
    )
    where = _frame_pane(step, "Where", input_colours(answer, network.layers, [layer]))
    return Stage(layer_tiles.style.name, words, row(where, Pane("Who fires", paint)), viewport)


def _vote_stage(lab: FeaturesLab, answer: Answer) -> Stage:
    """Rank the shapes by their support from the top layer."""
    names = [lab.source.patterns.names[shape][:NAME_WIDTH] for shape in lab.shape_scores().shapes]
    viewport = Viewport()
    words = (
        "Each top feature that fires backs the shapes that it has lately signalled, by its score to the "
        "fourth power. Only this vote uses the names, and it teaches nothing."
    )
    if not answer.support.any():
        return Stage("Vote", words, table("Support", [[("no shape has any yet", DIM)]]))
    widest = max(map(len, names))
    inks = {int(answer.support.argmax()): TEAL}
    bars = ranking("Support", answer.support, lambda n: names[n].ljust(widest), inks, viewport, "{:.1f}")
    return Stage("Vote", words, bars, viewport)


def _lesson_stage(step: Step[FeaturesLab], answer: Answer) -> Stage:
    """Count each layer's features by how the step changed the sum of their weights."""
    rows: list[list[Span]] = [[(word, DIM) for word in ("features", "strengthened", "weakened", "unchanged")]]
    for layer, style in enumerate(LAYER_STYLES):
        # The weights are (features below, offsets, features).
        change = (step.after.learner.synapses(layer) - step.before.learner.synapses(layer)).sum(axis=(0, 1))
        strengthened = np.count_nonzero(change > 0)
        weakened = np.count_nonzero(change < 0)
        unchanged = np.count_nonzero(change == 0)
        rows.append(
            [(style.name, style.colour), (str(strengthened), TEAL), (str(weakened), ORANGE), str(unchanged)]
        )

    words = "These are the features whose weights rose or fell in sum, in this one step."
    top = step.after.learner.layers[-1]
    fired_before = int(step.after.fired[-1, top].sum())  # the step's own answer came before it learned
    gained = int(answer.fired[top].sum()) - fired_before
    if gained:
        direction = "more" if gained > 0 else "fewer"
        words += f" This lesson made {abs(gained)} {direction} of the top features fire for this frame."
    return Stage("Lesson", words, table("Weights", rows))
