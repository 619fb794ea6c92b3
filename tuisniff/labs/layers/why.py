"""The layered network's last step, as one neuron lived it."""

from collections.abc import Iterator

import numpy as np

from tuisniff.drawing.canvas import Span, Text
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BRIGHT, DIM, TEAL
from tuisniff.drawing.layout import row
from tuisniff.labkit.exhibits import Mark, picture, relearned, signed, table, tint
from tuisniff.labkit.why import Stage, Step
from tuisniff.labs.layers import guesses, maps
from tuisniff.labs.layers.inspector import NEURON, TARGET, by_place, describe
from tuisniff.labs.layers.lab import LayersLab
from tuisniff.labs.layers.measures import FALSE_ALARM, HIT, MISS, SILENT, outcomes
from tuisniff.models.layers.wiring import FAST, RECURRENT, SLOW, SPIKE

FRAME = np.array([maps.NIGHT, BRIGHT], np.uint32)
HEARD = np.array([0x3A3A3A, 0x005F87, 0x0087AF, 0x00AFD7, 0x5FD7FF, 0xFFFFFF], np.uint32)
VERDICTS = {
    HIT: "It fired, and so did its target: it was right, and has nothing to learn.",
    FALSE_ALARM: "It fired, but its target did not: it was wrong.",
    MISS: "Its target fired, but it did not: it missed.",
    SILENT: "It kept quiet, and so did its target, so it has nothing to learn.",
}


def stages(step: Step[LayersLab]) -> Iterator[Stage]:
    one = Neuron(step)
    yield from (one.input(), one.hearing(), one.prediction(), one.error(), one.suppression(), one.learning())


def _telling(step: Step[LayersLab]) -> int:
    """A skilled neuron of the first layer that learned much from this step: a miss, if there is one."""
    network, layer = step.after.learner, step.after.learner.layers[1]
    kinds = outcomes(network, network.spikes)[layer.neurons]
    interest = np.array([0, 3, 2, 1])[kinds] + step.after.tally.skill()[layer.neurons] / 2
    likely = layer.start + np.argsort(-interest, kind="stable")[:8]

    def moved(neuron: int) -> int:
        return int((network.inputs(neuron).weights != step.before.learner.inputs(neuron).weights).sum())

    return max(likely.tolist(), key=moved)


class Neuron:
    def __init__(self, step: Step[LayersLab]) -> None:
        self.lab, self.network = step.after, step.after.learner
        network, size = self.network, self.lab.size
        last = len(network.targets) - 1
        self.neuron = _telling(step) if step.unit is None else min(step.unit + size**2, last)
        self.target, self.number = int(network.targets[self.neuron]), network.layer_of(self.neuron)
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
        now, on = self.inputs.signals == SPIKE, self.heard > 0
        words = (
            f"It cannot hear its target, only a patch round itself. Of its {len(on)} inputs, what is there "
            f"now came in on {(on & now).sum()}, and a fading trace of what was there before on "
            f"{(on & ~now).sum()}. The two together can tell which way things are moving."
        )
        legend: Text = [("■", int(HEARD[0])), " quiet ", ("■", BRIGHT), " loud"]
        panes = [
            picture(title, self._placed(self.heard, *signals), tint(HEARD, 0, 1), legend, marks=self.near)
            for title, signals in (("It hears now", [SPIKE]), ("and of the past", [FAST, SLOW, RECURRENT]))
        ]
        return Stage("Patch", words, row(*panes))

    def prediction(self) -> Stage:
        settings, drive, signals = (
            self.network.settings,
            self.heard * self.inputs.weights,
            self.inputs.signals,
        )
        parts = {
            "from now": drive[signals == SPIKE].sum(),
            "+ from the past": drive[np.isin(signals, [FAST, SLOW])].sum(),
            "+ from other neurons": min(drive[signals == RECURRENT].sum(), settings["recurrent_cap"]),
        }
        total, threshold = sum(parts.values()), settings["threshold"]
        guess = "passes" if self.network.spikes[self.neuron] else "does not pass"
        act = (
            "fires: “my target is on”"
            if self.network.spikes[self.neuron]
            else "keeps quiet: “my target is off”"
        )
        words = (
            f"It weighs each input and adds them up, to {total:.2f}. That {guess} the threshold of "
            f"{threshold:g}, so "
            f"it {act}. Blue places spoke for firing, and orange ones against."
        )
        rows: list[list[Span]] = [[name, f"{value:.2f}"] for name, value in parts.items()]
        rows += [
            [("= in all", TEAL), (f"{total:.2f}", TEAL)],
            [("threshold", DIM), (f"{threshold:.2f}", DIM)],
        ]
        return Stage(
            "Guess",
            words,
            row(signed("Input × weight", self._placed(drive), 0, self.near), table("Sum", rows)),
        )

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

    @property
    def _rivals(self) -> np.ndarray:
        """How many were right in each of the 3x3 columns round the neuron's own."""
        layer = self.network.layers[self.number]
        hits = (self.outcomes[layer.neurons] == HIT).reshape(layer.shape).sum(axis=2)
        y, x, _ = np.unravel_index(self.neuron - layer.start, layer.shape)
        return np.roll(hits, (1 - y, 1 - x), (0, 1))[:3, :3]

    @property
    def _plasticity(self) -> float:
        return max(0, 1 - self.network.settings["suppression"] * int(self._rivals.sum()))

    def suppression(self) -> Stage:
        each = self.network.settings["suppression"]
        words = (
            f"A neuron that is right slows its neighbours' learning from misses by {each:.0%}, so that "
            "they do not all "
            f"learn the same thing. With {counted(int(self._rivals.sum()), 'such neuron')} at or beside "
            "its place, it "
            f"{'learns' if self.outcome == MISS else 'would learn from a miss'} at {self._plasticity:.0%} "
            "of the full rate."
        )
        layer, right = self.network.layers[self.number], maps.OUTCOMES[HIT][1]
        hits = (self.outcomes[layer.neurons] == HIT).reshape(layer.shape).any(axis=2)
        levels = self._close(hits.repeat(layer.stride, 0).repeat(layer.stride, 1)).astype(int)
        colours = np.array([maps.NIGHT, right], np.uint32)
        rows: list[list[Span]] = [
            [(f" {n} ", right if n else DIM) for n in line] for line in self._rivals.tolist()
        ]
        close = picture("Where neurons were right", levels, colours.take, "", "", np.max, self.near[:1])
        return Stage("Suppression", words, row(close, table("How many, at and beside its place", rows)))

    def learning(self) -> Stage:
        settings, on = self.network.settings, counted(int((self.heard > 0).sum()), "input")
        rate, new = settings["learning_rate"], self.network.inputs(self.neuron).weights
        words = "Only a miss or a wrong guess teaches, so its weights stay as they were."
        if self.outcome == MISS:
            words = (
                f"To fire next time, it raises the weights of the {on} that it heard, each by {rate:g} × "
                f"{self._plasticity:.2f} = {rate * self._plasticity:.3f} times how loud it was."
            )
        elif self.outcome == FALSE_ALARM:
            words = (
                f"To keep quiet next time, it lowers the weights of the {on} that it heard, each by "
                f"{rate * settings['restraint']:.3f} times how loud it was."
            )
        rim = max(self.side // 2 - self.network.layers[self.number].reach - 1, 0)  # it has no inputs there
        inside, middle = (slice(rim, self.side - rim),) * 2, self.side // 2 - rim
        old, new = self._placed(self.inputs.weights)[inside], self._placed(new)[inside]
        return Stage("Learning", words, relearned(old, new, [((middle, middle), *NEURON)]))
