"""The base classes of the layered network's rules, and what a rule is given.

A rule is a numpy class, perhaps a user's, that says how the neurons fire and learn. Each neuron has a target,
a pixel or another neuron, that it learns to emulate: to fire when that one does. The base class decides the
wiring. `RuleMeta` collects the parameters that a subclass declares.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from tuisniff.core.parameters import Parameter
from tuisniff.core.state import frozen
from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.fanout import ColumnGrids, FanoutSynapses
from tuisniff.models.primitives.stencil import Stencil


class StencilLayers(tuple[Stencil, ...]):
    """The synapses of each layer of a `RingRule`, from the first on."""

    def read_only(self) -> "StencilLayers":
        """Return a copy that has the present weights, and cannot learn."""
        return StencilLayers(layer.read_only() for layer in self)


class RingRule(metaclass=RuleMeta):
    """How layers fire and learn, in which several neurons share each pixel, and hear a ring round it.

    Every place has the same weights. Layer 1 hears three signals of the pixels, and each later layer hears
    the neurons of the one before, in a wider ring. Any state of the rule's own is its attributes: arrays and
    numbers only. `rng` depends on the seed and the step alone.

    Each layer of `self.synapses` has:

    - `drive(heard)`: each neuron's weighted sum, (per_target, size, size). Layer 1 hears an array like
      `signals`, and a later layer one like its own drive. Only what is not 0 takes any time.
    - `learn(heard, error, rate)`: adds to each weight, for every place, `rate` times its input times its
      neuron's error.
    - `weights`, (per_target, signals or neurons heard, taps), and `taps`, each one's row and column.

    Every subclass has the parameters `layers`, `per_target` and `reach`. A line such as `per_target = 16`
    gives one another default.
    """

    KIND: ClassVar = kinds.LAYERS  # the kind of network that it is for
    REQUIRED: ClassVar = ("respond", "learn")  # the methods that a subclass must write

    # The network is built from these parameters, which every subclass has.
    layers = Parameter("", 2, "Layers of neurons; each hears a wider ring", 1, 3, rebuilds=True)
    per_target = Parameter("", 8, "Neurons in each layer that share a pixel", 1, 32, rebuilds=True)
    reach = Parameter("", 5.5, "Pixels within which layer 1's inputs lie", 3, 8, 0.5, rebuilds=True)

    synapses: StencilLayers  # each layer's `drive` sums weighted inputs, and its `learn` changes the weights

    def reset(self, size: int, rng: np.random.Generator) -> None:
        """Make any state of the rule's own. `size` is the side of a frame."""

    def respond(
        self, frame: np.ndarray, hidden: np.ndarray, last: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return this step's signals, drive and spikes. It must change no weight.

        `frame` is a square of 0 and 1, which is 0 wherever the mask `hidden` is True. Signals are (3, size,
        size): the pixels, and a fast and a slow trace of them. `last` has those of the last step. The drive
        and the spikes are (layers, per_target, size, size).
        """
        raise NotImplementedError

    def learn(
        self,
        frame: np.ndarray,
        hidden: np.ndarray,
        signals: np.ndarray,
        drive: np.ndarray,
        spikes: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """Change the weights, given what `respond` was shown and has just returned."""
        raise NotImplementedError


class Signals(NamedTuple):
    """What every neuron sends at one step. Each is a number for each neuron, with the pixels first.

    The next layer has synapses on `spikes`, and on the traces `fast` and `slow`. A neuron's own layer and the
    one before have them on `recurrent`.
    """

    spikes: np.ndarray  # 1 if it fired, or else 0; the next layer hears these
    fast: np.ndarray  # a trace of its past, for the next layer
    slow: np.ndarray  # a slower trace
    recurrent: np.ndarray  # what its own layer and the one before hear


class Neurons(ColumnGrids):
    """Which neurons make up each layer, and whom each emulates.

    `pixels` and each of `layers` is a slice of the neurons. The base class adds `around`, which sums values
    over nearby columns.
    """

    def __init__(self, shapes: Sequence[tuple[int, int]], choose_targets: Callable[[], np.ndarray]) -> None:
        """Each of `shapes` is a layer's columns along a side, and neurons in a column. Pixels come first.

        `choose_targets` is slow, so it is called when `targets` is first read.
        """
        super().__init__(shapes)
        # `_grids` has a row for each layer: the number of its first neuron, and then its shape.
        pixels, *layers = (
            slice(start, start + side**2 * depth) for start, side, depth in self._grids.tolist()
        )
        self.pixels = pixels
        self.layers = tuple(layers)
        self._choose_targets = choose_targets

    @cached_property
    def targets(self) -> np.ndarray:
        """The neuron that each emulates. A pixel's is itself."""
        return frozen(self._choose_targets().copy())


class LayersRule(metaclass=RuleMeta):
    """How three layers fire and learn, whose neurons each have random inputs, and weights of their own.

    Each layer is a square grid of columns of neurons. All are numbered in one sequence, after the pixels,
    which count as neurons that have no synapses. Any state of the rule's own is its attributes: arrays and
    numbers only. `rng` depends on the seed and the step alone.

    Every array but the frame has a number for each neuron, and a single number stands for all. The rule is
    not told of the patch, and sees it as dark. It is given:

    - `self.neurons.pixels` and `.layers`: a slice for the pixels, and one for each layer.
    - `self.neurons.targets`: the index of each neuron's target.
    - `self.neurons.around(values, radius=1)`: each neuron's sum of `values` in its own column and those up to
      `radius` away.
    - `self.synapses.drive(fast=..., slow=...)`: each neuron's weighted sum of the signals that are named.
      With `into=layer` only that layer hears them, and with `plus=drive` the sums go on from there.
    - `self.synapses.learn(signals, lesson)`: adds to each of `.weights` its signal times its neuron's lesson.

    Only signals that are not 0 take any time. The lab reads just the signals and the weights: a neuron has
    fired if its `spikes` is above 0, and the view of integrators shows the larger of `fast` and `slow`.
    """

    KIND: ClassVar = kinds.LAYERS  # the kind of network that it is for
    REQUIRED: ClassVar = ("respond", "learn")  # the methods that a subclass must write

    neurons: Neurons
    synapses: FanoutSynapses  # its `drive` sums weighted signals, and its `learn` changes the weights

    def reset(self, neurons: int, rng: np.random.Generator) -> None:
        """Make any state of the rule's own. `neurons` is how many there are, pixels included."""

    def respond(self, frame: np.ndarray, last: Signals) -> Signals:
        """Return this step's signals, given a square frame of 0 and 1 and the last step's signals.

        It must change no weight.
        """
        raise NotImplementedError

    def learn(self, signals: Signals, rng: np.random.Generator) -> None:
        """Change the weights, given what `respond` has just returned."""
        raise NotImplementedError
