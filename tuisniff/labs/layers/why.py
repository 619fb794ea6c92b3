"""The stages that explain one neuron's last step in the layers lab: what any rule did, and not how.

The `/` key replays the last step as *stages*: pages that each have a few words and a picture. A `Step` holds
copies of the lab from `before` and `after` the step, and the `unit` that the user is inspecting, if any.

Each neuron learns to fire when its *target*, a pixel or another neuron, does. Its *outcome* at a
step is a hit, a false alarm, a miss or silence, and its *skill* is its own F1. Each synapse carries one of
its source's *signals*: the present `SPIKE`, or one of the `PAST_SIGNALS`, which are traces of earlier spikes.
A *place* is a row and column of the frame, whose edges join up. A layer's `reach` is how many pixels away its
inputs may lie.
"""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Text
from tuisniff.drawing.colours import BRIGHT
from tuisniff.drawing.layout import row
from tuisniff.drawing.pictures import enlarge
from tuisniff.labkit.exhibits import Mark, picture, relearned, tint
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.layers import guesses, maps, scenes, sentences
from tuisniff.labs.layers.inspector import NEURON_MARK, TARGET_MARK, neuron_name
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS, SILENT, outcomes
from tuisniff.models.layers.circuit import FAST, RECURRENT, SLOW, SPIKE

SIGNAL_SHADES = np.array([0x3A3A3A, 0x005F87, 0x0087AF, 0x00AFD7, 0x5FD7FF, 0xFFFFFF], np.uint32)
VERDICTS = {
    HIT: "It fired, and so did its target: it was right.",
    FALSE_ALARM: "It fired, but its target did not: it was wrong.",
    MISS: "Its target fired, but it did not: it missed.",
    SILENT: "It kept quiet, and so did its target.",
}
INTEREST = np.array([0, 3, 2, 1])  # in following a neuron, by outcome: SILENT, MISS, FALSE_ALARM, HIT
CANDIDATES = 8  # the most interesting neurons, among which the one to follow is chosen
LEAST_REACH = 6  # of a close-up, in pixels
PAST_SIGNALS = (FAST, SLOW, RECURRENT)
ALL_SIGNALS = (SPIKE, *PAST_SIGNALS)


def stages(step: Step[LayersLab]) -> Iterator[Stage]:
    neuron = NeuronStages(step)
    yield neuron.input()
    yield neuron.hearing()
    yield neuron.error()
    yield neuron.learning()


def neuron_to_follow(step: Step[LayersLab]) -> int:
    """Return the inspected neuron, or else one of layer 1 that has a step worth explaining.

    Neurons are ranked by outcome, and then by skill. Of the first few, the one with the most changed weights
    is chosen. Misses come first, unless neurons share a target and so are meant to leave it to one another.
    """
    if step.unit is not None:
        return step.after.neuron_of(step.unit)
    network = step.after.learner
    layer = network.layers[1]
    found = outcomes(network, guesses.true_spikes(scenes.present(step.after)))[layer.neurons]
    interest = found if layer.planar else INTEREST[found]
    interest = interest + step.after.tally.skill()[layer.neurons] / 2  # skill only breaks ties
    candidates = layer.start + np.argsort(-interest, kind="stable")[:CANDIDATES]

    def weights_changed(neuron: int) -> int:
        return int((network.inputs(neuron).weights != step.before.learner.inputs(neuron).weights).sum())

    return max(candidates.tolist(), key=weights_changed)


def _mark(place: np.ndarray, glyph: str, ink: int) -> Mark:
    """Return the mark that puts a glyph, in the colour `ink`, at a place in a picture."""
    row, column = place.tolist()
    return (row, column), glyph, ink


class NeuronStages:
    """Explains one neuron's step: its input, what it heard, whether it was right, and what it learned."""

    def __init__(self, step: Step[LayersLab]) -> None:
        network = step.after.learner
        self.lab = step.after
        self.network = network
        self.scene = scenes.present(self.lab)
        self.frame = guesses.movie_levels(self.scene, trails=False)
        self.neuron = neuron_to_follow(step)
        self.target = int(network.targets[self.neuron])
        self.number = network.layer_of(self.neuron)
        self.layer = network.layers[self.number]
        # Each synapse's source neuron, signal and weight.
        self.inputs = step.before.learner.inputs(self.neuron)

        # A close-up is a square of this side, whose top left corner is here in the frame.
        place, target_place = network.places[[self.neuron, self.target]].astype(int)
        self.side = min(2 * max(self.layer.reach, LEAST_REACH) + 1, self.lab.size)
        self.corner = place - self.side // 2
        self.neuron_mark = _mark(place, *NEURON_MARK)
        self.target_mark = _mark(target_place, *TARGET_MARK)
        self.close_up_marks = [
            _mark(self._place_in_close_up(place), *NEURON_MARK),
            _mark(self._place_in_close_up(target_place), *TARGET_MARK),
        ]

    def _place_in_close_up(self, place: np.ndarray) -> np.ndarray:
        """Return where a place in the frame is in the close-up, or at its edge if it is outside."""
        return np.minimum((place - self.corner) % self.lab.size, self.side - 1)

    def _close_up(self, frame: np.ndarray) -> np.ndarray:
        """Cut the square round the neuron out of a frame."""
        return np.roll(frame, -self.corner, (0, 1))[: self.side, : self.side]

    def _synapse_map(self, values: np.ndarray, signals: tuple[int, ...]) -> np.ndarray:
        """Return a close-up of `values`, one for each synapse, summed where the synapses' sources lie.

        Only the synapses that carry one of `signals` count. A place that has none is NaN.
        """
        chosen = np.isin(self.inputs.signals, signals)
        sources = self.inputs.neurons[chosen]
        summed = maps.sum_by_place(self.network, sources, values[chosen])
        synapses = maps.sum_by_place(self.network, sources, np.ones(len(sources)))
        return self._close_up(np.where(synapses > 0, summed, np.nan))

    def input(self) -> Stage:
        """Show where the neuron and its target are in the movie."""
        words = (
            "Each neuron has a target that it cannot hear, and tries to fire just when that does. We follow "
            f"{neuron_name(self.lab, self.neuron)} (◆), whose target is {neuron_name(self.lab, self.target)} "
            "(●). To follow another, inspect it first."
        )
        marks = [self.neuron_mark, self.target_mark]
        movie = picture(
            "Movie", self.frame, guesses.COLOURS.take, "its edges join up", reduce=np.max, marks=marks
        )
        nearby = self._close_up(self.frame)
        close_up = picture("Close up", nearby, guesses.COLOURS.take, reduce=np.max, marks=self.close_up_marks)
        return Stage("Movie", words, row(movie, close_up))

    def hearing(self) -> Stage:
        """Show the signals that reached the neuron, of the present and of the past."""
        # `signals` is (signals, neurons), and after a step it still holds the values that the step used.
        heard = self.network.signals[self.inputs.signals, self.inputs.neurons]
        is_present = self.inputs.signals == SPIKE
        is_on = heard > 0
        words = (
            f"It cannot hear its target, only what lies round about. Of its {len(is_on)} inputs, "
            f"{(is_on & is_present).sum()} are lit now, and {(is_on & ~is_present).sum()} carry a trace of "
            "earlier frames."
        )
        if not is_present.all():
            words += " It takes both to tell which way things are moving."
        legend: Text = [("■", int(SIGNAL_SHADES[0])), " quiet ", ("■", BRIGHT), " loud"]
        colouring = tint(SIGNAL_SHADES, 0, 1)
        marks = self.close_up_marks
        present = picture("It hears now", self._synapse_map(heard, (SPIKE,)), colouring, legend, marks=marks)
        past = picture(
            "and of the past", self._synapse_map(heard, PAST_SIGNALS), colouring, legend, marks=marks
        )
        return Stage("Inputs", words, row(present, past))

    def error(self) -> Stage:
        """Show the guess beside the movie, and say how the neuron and the whole network did."""
        network = self.network
        found = outcomes(network, guesses.true_spikes(self.scene))
        words = (
            f"{VERDICTS[int(found[self.neuron])]} A pixel is guessed if any neuron fires that has it as its "
            f"target. {sentences.describe_scene(self.scene)}."
        )
        if self.number == 1:
            levels = guesses.guess_levels(network, self.scene)
            title = "The network's guess"
        else:
            levels = guesses.layer_levels(network, self.scene, self.number)
            levels = enlarge(levels, network.size // len(levels))
            title = f"Layer {self.number}'s guess"
        marks = [self.target_mark]
        movie = picture("Movie", self.frame, guesses.COLOURS.take, reduce=np.max, marks=marks)
        legend = guesses.key(right="right", wrong="wrong", missed="missed")
        guess = picture(title, levels, guesses.COLOURS.take, legend, reduce=np.max, marks=marks)
        return Stage("Error", words, row(movie, guess))

    def learning(self) -> Stage:
        """Show the neuron's weights before and after the step."""
        old = self.inputs.weights
        new = self.network.inputs(self.neuron).weights
        change = new - old
        words = "Its weights stay as they were."
        if change.any():
            words = (
                f"Of its {len(change)} weights, {(change > 0).sum()} rose and {(change < 0).sum()} fell, by "
                f"up to {np.abs(change).max():.3g}. Blue places speak for firing, and orange ones against."
            )
        if self.layer.planar:
            words += " Every place has these same weights, and teaches them."
        rim = max(self.side // 2 - self.layer.reach - 1, 0)  # it has no inputs there
        inside = slice(rim, self.side - rim)
        middle = self.side // 2 - rim
        before = self._synapse_map(old, ALL_SIGNALS)[inside, inside]
        after = self._synapse_map(new, ALL_SIGNALS)[inside, inside]
        return Stage("Learning", words, relearned(before, after, [((middle, middle), *NEURON_MARK)]))
