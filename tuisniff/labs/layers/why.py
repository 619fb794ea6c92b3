"""The layered network's last step, from one neuron's side. It shows what any rule did, and not how."""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Text
from tuisniff.drawing.colours import BRIGHT
from tuisniff.drawing.layout import row
from tuisniff.labkit.exhibits import Mark, picture, relearned, tint
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.layers import guesses, maps
from tuisniff.labs.layers.inspector import NEURON, TARGET, by_place, describe
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS, SILENT, outcomes
from tuisniff.models.layers.wiring import FAST, RECURRENT, SLOW, SPIKE

FRAME = np.array([maps.NIGHT, BRIGHT], np.uint32)
HEARD = np.array([0x3A3A3A, 0x005F87, 0x0087AF, 0x00AFD7, 0x5FD7FF, 0xFFFFFF], np.uint32)
VERDICTS = {
    HIT: "It fired, and so did its target: it was right.",
    FALSE_ALARM: "It fired, but its target did not: it was wrong.",
    MISS: "Its target fired, but it did not: it missed.",
    SILENT: "It kept quiet, and so did its target.",
}


def stages(step: Step[LayersLab]) -> Iterator[Stage]:
    one = Neuron(step)
    yield from (one.input(), one.hearing(), one.error(), one.learning())


def _telling(step: Step[LayersLab]) -> int:
    """A skilled neuron of the first layer that learned much from this step: a miss, if there is one."""
    network = step.after.learner
    layer = step.after.learner.layers[1]
    kinds = outcomes(network, network.spikes)[layer.neurons]
    interest = np.array([0, 3, 2, 1])[kinds] + step.after.tally.skill()[layer.neurons] / 2
    likely = layer.start + np.argsort(-interest, kind="stable")[:8]

    def moved(neuron: int) -> int:
        return int((network.inputs(neuron).weights != step.before.learner.inputs(neuron).weights).sum())

    return max(likely.tolist(), key=moved)


class Neuron:
    def __init__(self, step: Step[LayersLab]) -> None:
        self.lab = step.after
        self.network = step.after.learner
        network = self.network
        size = self.lab.size
        last = len(network.targets) - 1
        self.neuron = _telling(step) if step.unit is None else min(step.unit + size**2, last)
        self.target = int(network.targets[self.neuron])
        self.number = network.layer_of(self.neuron)
        self.inputs = step.before.learner.inputs(self.neuron)
        self.heard = network.signals[self.inputs.signals, self.inputs.neurons]  # a step leaves what it used
        self.outcomes = outcomes(network, network.spikes)
        self.outcome, self.frame = int(self.outcomes[self.neuron]), self.lab.source.seen.astype(int)
        self.side = min(2 * max(network.layers[self.number].reach, 6) + 1, size)
        here, there = network.places[[self.neuron, self.target]].astype(int)
        self.corner = here - self.side // 2
        self.far = self._marks(here, there)
        self.near = self._marks(*np.minimum((np.array([here, there]) - self.corner) % size, self.side - 1))

    @staticmethod
    def _marks(here: np.ndarray, there: np.ndarray) -> list[Mark]:
        return [((int(y), int(x)), *sign) for (y, x), sign in ((here, NEURON), (there, TARGET))]

    def _close(self, values: np.ndarray) -> np.ndarray:
        return np.roll(values, -self.corner, (0, 1))[: self.side, : self.side]

    def _placed(self, values: np.ndarray, *signals: int) -> np.ndarray:
        """A value for each synapse on some signals, summed where it listens. Where none does there is NaN."""
        chosen = np.isin(self.inputs.signals, signals or range(RECURRENT + 1))
        summed, wired = (
            by_place(self.network, self.inputs.neurons[chosen], v[chosen]) for v in (values, values * 0 + 1)
        )
        return self._close(np.where(wired > 0, summed, np.nan))

    def input(self) -> Stage:
        words = (
            f"Each neuron has a target some way off, and tries to fire just when that does. We follow "
            f"{describe(self.lab, self.neuron)} (◆), whose target is {describe(self.lab, self.target)} "
            "(●). To follow "
            "another, inspect it first."
        )
        frame = picture("Movie", self.frame, FRAME.take, "its edges join up", "", np.max, self.far)
        close = picture("Close up", self._close(self.frame), FRAME.take, "", "", np.max, self.near)
        return Stage("Input", words, row(frame, close))

    def hearing(self) -> Stage:
        now = self.inputs.signals == SPIKE
        on = self.heard > 0
        words = (
            f"It cannot hear its target, only a patch round itself. Of its {len(on)} inputs, what is there "
            f"now came in on {(on & now).sum()}, and what was there before on {(on & ~now).sum()}. It takes "
            "both to tell which way things are moving."
        )
        legend: Text = [("■", int(HEARD[0])), " quiet ", ("■", BRIGHT), " loud"]
        panes = [
            picture(title, self._placed(self.heard, *signals), tint(HEARD, 0, 1), legend, marks=self.near)
            for title, signals in (("It hears now", [SPIKE]), ("and of the past", [FAST, SLOW, RECURRENT]))
        ]
        return Stage("Patch", words, row(*panes))

    def error(self) -> Stage:
        counts = np.bincount(self.outcomes[self.network.layers[self.number].neurons], minlength=4)
        words = (
            f"{VERDICTS[self.outcome]} Of layer {self.number}'s neurons, {counts[HIT]:,} were right, "
            f"{counts[FALSE_ALARM]:,} wrong, and {counts[MISS]:,} missed. Each guess is drawn where its "
            "target is."
        )
        levels = guesses.guessed(self.network, self.network.spikes, self.number)
        if self.number == 1 and self.network.settings["targets"] == "earlier":
            right, wrong, missed = guesses.counts(levels)  # as the lab's sentence counts them
            if right + missed:
                words += (
                    f" Several share a pixel, so that is {right:,} of {right + missed:,} lit pixels guessed, "
                    f"and {wrong:,} dark ones."
                )
        stride = self.network.layers[self.number - 1].stride
        levels = levels.repeat(stride, 0).repeat(stride, 1)
        return Stage(
            "Error",
            words,
            row(
                picture("Movie", self.frame, FRAME.take, "", "", np.max, self.far[1:]),
                picture(
                    f"Layer {self.number}'s guess",
                    levels,
                    guesses.COLOURS.take,
                    guesses.KEY,
                    "",
                    np.max,
                    self.far[1:],
                ),
            ),
        )

    def learning(self) -> Stage:
        new = self.network.inputs(self.neuron).weights
        change = new - self.inputs.weights
        words = "Its weights stay as they were."
        if change.any():
            words = (
                f"Of its {len(change)} weights, {(change > 0).sum()} rose and {(change < 0).sum()} fell, by "
                f"up to {np.abs(change).max():.3g}. Blue places speak for firing, and orange ones against."
            )
        rim = max(self.side // 2 - self.network.layers[self.number].reach - 1, 0)  # it has no inputs there
        inside = (slice(rim, self.side - rim),) * 2
        middle = self.side // 2 - rim
        old = self._placed(self.inputs.weights)[inside]
        new = self._placed(new)[inside]
        return Stage("Learning", words, relearned(old, new, [((middle, middle), *NEURON)]))
