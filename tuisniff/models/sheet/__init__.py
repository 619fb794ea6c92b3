"""The orientation sheet: simulation 2 of Reiss's Intra-Learning Networks. Its rule is rules/rivalry.py.

The sheet is a square grid of neurons, or nodes, one over each pixel. A node's inputs are its annulus, a ring
of pixels round its own, and its drive is their weighted sum. It succeeds if it fires when its own pixel is
lit, and a success suppresses (slows) the learning of nodes nearby. A naive weight is an untrained one.

A rule is the numpy class, perhaps a user's, that says how the nodes fire and learn. The base class's `runner`
holds it as `instance`, and turns its errors into mistakes that point at one of its lines.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import Ranges
from tuisniff.models.custom import kinds
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.hosted import HostedLearner, built_in_parameters
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.learner import VAST, as_batch, kernels
from tuisniff.models.primitives.arguments import as_sheet
from tuisniff.models.primitives.rings import RingSynapses, ring_mask
from tuisniff.models.primitives.rings.routes import Routes
from tuisniff.models.primitives.rings.sums import KERNELS
from tuisniff.models.sheet import pointwise

BYTES_PER_WEIGHT = 28  # the most that building a sheet takes

# The parameters that are the sheet's, and not a rule's.
SHARED = Parameters(
    Parameter("size", 64, "Nodes along each side of the sheet", 32, 256, 16, rebuilds=True),
    Parameter("annulus_inner", 3, "A node's nearest inputs are this far from its pixel", 1, 8, rebuilds=True),
    Parameter("annulus_outer", 5, "A node's farthest inputs are this far away", 1, 8, rebuilds=True),
    Parameter("naive_weight", 0.04, "A naive weight is a random number up to this", 0, 1, 0.01, initial=True),
)


class SheetActivity(NamedTuple):
    """What one frame does to a sheet. Each array is (size, size)."""

    outputs: np.ndarray
    successes: np.ndarray  # whether a node fired for its own lit pixel
    suppression: np.ndarray  # the share of each node's learning that is taken away, from 0 to 1
    # Whether the rule's `learn` returned the last two. If not, any output for a lit pixel counts as a
    # success, and nothing is suppressed.
    is_reported: bool = True


class OrientationSheet(HostedLearner):
    """A torus of nodes, each learning to predict its own pixel from an annulus of others.

    A frame is (size, size) numbers from 0 to 1. `rule` is a name, a file or a subclass of `SheetRule`.
    Other parameters are keyword arguments.

    Boolean frames are quickest. For example:

        line = np.eye(64, dtype=bool)
        sheet = OrientationSheet(size=64, suppression=0.15, seed=0)
        sheet.ponder([line, line[::-1]] * 10)
        sheet.activity(line)
        sheet.wipe(region=line)
    """

    KIND = kinds.SHEET
    SHARED = SHARED
    PARAMETERS = built_in_parameters(KIND, SHARED)
    STATE = ("weights", "wipes")  # the attributes that are saved, besides the rule's

    def __init__(
        self,
        size: int = SHARED["size"].default,
        suppression: float | None = None,
        seed: int = 0,
        *,
        rule: Any = KIND.default,
        **settings: Any,
    ) -> None:
        if suppression is not None:  # a user's rule may have no such parameter
            settings["suppression"] = suppression
        super().__init__(rule, seed, size=size, **settings)
        self.size: int = self.settings["size"]
        radii = self.settings["annulus_inner"], self.settings["annulus_outer"]
        self.annulus = ring_mask(*radii)  # which pixels round its own a node sees, as a square of booleans
        self._require_memory(
            self.size**2 * self.annulus.sum() * BYTES_PER_WEIGHT, "lower size or annulus_outer"
        )
        self.synapses = RingSynapses(self.size, *radii)
        self.wipes = 0  # calls of `wipe` so far. It seeds the naive weights, so that they differ each time
        self.brainwash()

    @property
    def weights(self) -> np.ndarray:
        """The live weights, as (pixel that they come from, place in the annulus)."""
        return self.synapses.weights

    @weights.setter
    def weights(self, weights: np.ndarray) -> None:
        self.synapses.weights[...] = weights

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from `x`, and return the outputs that it gave beforehand."""
        frames, single = self._frames(x)
        outputs = np.empty(frames.shape, np.float32)
        self._learn(frames, outputs)
        return outputs[0] if single else outputs

    def teach(self, x: ArrayLike) -> None:
        """Learn from `x`. This is quicker than `ponder`, because it keeps no outputs."""
        frames, _ = self._frames(x)
        self._learn(frames, outputs=None)

    def respond(self, x: ArrayLike) -> np.ndarray:
        """Return every node's output for `x`. Nothing is learned."""
        frames, single = self._frames(x)
        outputs = np.empty(frames.shape, np.float32)
        rule = self.runner.read_only_copy()
        with self._quietly() as guard:
            for step, frame in enumerate(frames):
                guard.progress = step  # shows that the rule is not stuck
                outputs[step] = self._output(rule, _as_input(frame))
        return outputs[0] if single else outputs

    def activity(self, frame: ArrayLike) -> SheetActivity:
        """Report which nodes fire for a frame, and whose learning is suppressed. Only a copy learns."""
        frames, single = self._frames(frame)
        if not single:
            raise UserError("activity takes one frame, not a batch")
        twin = copy(self.runner.instance)
        for name, value in self.runner.attributes().items():
            setattr(twin, name, deepcopy(value))
        twin.synapses = self.synapses.copy()
        with self._quietly():
            x = _as_input(frames[0])
            outputs = self._output(twin, x)
            report = twin.learn(x, outputs.copy(), np.random.default_rng([self.seed, 0, 1]))
        # A rule's `learn` may return the successes, and each node's plasticity: the share of its learning
        # that it kept.
        if report is None:
            successes = (frames[0] > 0) & (outputs > 0)
            return SheetActivity(outputs, successes, np.zeros_like(outputs), is_reported=False)
        if not isinstance(report, tuple | list) or len(report) != 2:
            raise self._bad_return("learn", "learn must return nothing, or success and plasticity")
        success, plasticity = (self._checked_sheet("learn", self._broadcast(part)) for part in report)
        return SheetActivity(outputs, success > 0, (1 - plasticity).clip(0, 1))

    @property
    def is_pointwise(self) -> bool:
        """Whether a node's output follows from its own drive and state alone, as `survey` needs."""
        with self._quietly():
            return pointwise.is_pointwise(self.runner.read_only_copy())

    def survey(self, routes: Routes) -> np.ndarray | None:
        """Return each node's mean output for each group of views, as (groups, size, size).

        A view is a pattern of lit pixels on an annulus, and `routes` holds the groups, such as one for each
        angle of a line. Return None unless the sheet `is_pointwise` and the outputs are finite.
        """
        with self._quietly():
            return pointwise.mean_outputs(self.runner.read_only_copy(), routes)

    def brainwash(self) -> None:
        """Forget everything that was learned: give all nodes new random weights, and make the rule afresh."""
        self.wipe(np.ones((self.size, self.size), bool))
        self.runner.reset(self.size, synapses=self.synapses)

    def wipe(self, region: ArrayLike) -> None:
        """Give new random weights to the nodes at which the (size, size) mask `region` is true."""
        mask = np.asarray(region, bool)
        if mask.shape != (self.size, self.size):
            raise UserError(f"the region must have shape {(self.size, self.size)}; it has {mask.shape}")
        self.wipes += 1
        shape = mask.sum(), self.annulus.sum()
        draws = np.random.default_rng([self.seed, self.wipes]).random(shape, np.float32)
        self.synapses.set_incoming(draws * self.settings["naive_weight"], mask)

    def incoming_weights(self) -> np.ndarray:
        """Return the weights into each node, (nodes, pixels of the annulus), both in reading order."""
        return self.synapses.incoming().reshape(self.size**2, -1)

    def receptive_field(self, row: int, column: int) -> np.ndarray:
        """Return one node's weights, laid out like `annulus` and 0 outside it."""
        field = np.zeros(self.annulus.shape, np.float32)
        field[self.annulus] = self.synapses.incoming((row, column))
        return field

    def _portrait(self) -> np.ndarray:
        """Return a notebook's picture: the receptive fields of 7 by 7 nodes, spread over the sheet."""
        places = np.linspace(0, self.size - 1, 9).astype(int)[1:-1]
        return np.array([self.receptive_field(row, column) for row in places for column in places])

    def _prepare(self) -> None:
        """Refuse radii that are in the wrong order, and pass the settings on to the rule.

        The "ring" is the built-in rule's: the nodes whose learning a success suppresses.
        """
        for name in ("ring", "annulus"):
            inner = self.settings.get(f"{name}_inner", -np.inf)  # a user's rule may have no ring
            outer = self.settings.get(f"{name}_outer", np.inf)
            if inner > outer:
                raise UserError(f"{name}_inner must not be above {name}_outer")
        super()._prepare()

    def _ranges(self) -> Ranges:
        """Return the least and the most that each saved array may hold."""
        return {"weights": (-VAST, VAST)}

    def _frames(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        """Return `x` as a batch, and whether it was one frame. Booleans stay so: they are quicker to read."""
        if isinstance(x, np.ndarray) and x.dtype == bool:
            return as_batch(x, (self.size, self.size), bool)
        frames, single = as_batch(x, (self.size, self.size))
        if frames.size and not 0 <= frames.min() <= frames.max() <= 1:
            raise UserError("every pixel must be a number from 0 to 1")
        return frames, single

    def _learn(self, frames: np.ndarray, outputs: np.ndarray | None) -> None:
        """Have the rule respond to each frame and learn from it. Fill `outputs`, if that is given."""
        rule = self.runner.instance
        with self.runner.steps(len(frames)) as rngs:  # a random generator for each step
            for step, rng in enumerate(rngs):
                x = _as_input(frames[step])
                output = self._output(rule, x)
                if outputs is not None:
                    outputs[step] = output
                rule.learn(x, output, rng)

    @contextmanager
    def _quietly(self) -> Iterator[Guard]:
        """Run the rule's code with its mistakes reported, and with whatever it prints discarded."""
        with muted(), self.runner.guard() as guard:
            yield guard

    def _output(self, rule: Any, x: np.ndarray) -> np.ndarray:
        """Return the rule's response to one frame, checked."""
        return self._checked_sheet("respond", rule.respond(x))

    def _broadcast(self, value: Any) -> Any:
        """Turn one number into a sheet of it. Return anything else as it is."""
        return np.full((self.size, self.size), value) if np.isscalar(value) else value

    def _checked_sheet(self, method: str, value: Any) -> np.ndarray:
        """Convert what the rule's `method` returned to a finite float32 sheet, or raise."""
        try:
            sheet = as_sheet(value, "what is returned", self.size)
        except ValueError as error:
            raise self._bad_return(method, str(error)) from None
        if not kernels(KERNELS).is_finite(sheet):
            raise self._bad_return(method, "what is returned holds a NaN or an infinity")
        return sheet

    def _bad_return(self, method: str, cause: str) -> UserError:
        """Return an error that points at the line at which the rule's `method` returns."""
        return self.runner.mistake(cause, line=self.runner.code.returning_line(method))


def _as_input(frame: np.ndarray) -> np.ndarray:
    """Return a float32 copy of a frame, so that the rule may keep it."""
    return frame.astype(np.float32)
