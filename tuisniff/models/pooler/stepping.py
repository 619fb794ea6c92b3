"""Takes a pooling rule through its steps: gives it each input, checks its response, and lets it learn.

A pooling rule is a numpy class, perhaps a user's, that runs an upper layer of an HTM (hierarchical temporal
memory) stack. It is given a `Below`, the activity of the layer below, and returns a `Response`, the masks of
its own layer's columns and cells. Its `reset` makes what it learns, and its `rest` makes what `respond`
changes. A runner holds the rule as `instance`, and `runner.mistake(cause, text)` makes an error that points
at the rule's line with that text. `UPPER_KERNELS` are compiled functions.
"""

from typing import Any

import numpy as np

from tuisniff.core.state import frozen
from tuisniff.models.custom.hosted import HostedRunner
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.primitives.pooling import UPPER_KERNELS
from tuisniff.models.primitives.pooling.buffers import GUESS_FIELDS, KEYS_PER_STEP, InputBatch, LiveActivity
from tuisniff.models.primitives.pooling.layer import PoolingLayer
from tuisniff.models.primitives.pooling.values import Below, Response


class SteppedLayer(PoolingLayer):
    """A rule's `self.layer`, with the methods that the pooler calls and the rule does not.

    The base class has the synapses, and the operations on them that the rule calls.
    """

    def resume(self, constants: np.ndarray, live: LiveActivity, before: Response) -> None:
        """Go on from the activity `live`, which is changed in place. `before` is the same, as masks.

        `constants` is an array of one record of the layer's settings. Its "key" seeds the random numbers.
        """
        self._constants = constants
        self._live = live
        self._before = before

    def latest(self) -> Response:
        """Return the rule's response at the latest step."""
        return self._before

    def run(
        self,
        runner: HostedRunner,
        guard: Guard,
        batch: InputBatch,
        learning: bool,
        output: InputBatch,
        kinds: np.ndarray,
        first_seed: int,
    ) -> None:
        """Call the rule's `respond` for each input of `batch`, and then its `learn` if `learning`.

        `output` gets what the layer above receives, and `kinds`, (steps, columns), gets a code for why each
        active column is on. `guard` interrupts a user's rule that takes too long. `first_seed` is that of
        the first step's random numbers.
        """
        rule = runner.instance
        self.learning = learning
        for index, below in enumerate(self._unpacked(batch)):
            guard.progress += 1  # shows that the rule is not stuck
            # `runner.draws` is false if the rule never reads its `rng`.
            rng = np.random.default_rng(first_seed + KEYS_PER_STEP * index) if runner.draws else None
            before = self._before
            now = self._respond(runner, below, rng)
            try:
                if learning:
                    rule.learn(below, before, now, rng)
            finally:
                self._finish(now, output, kinds, index)

    def _unpacked(self, batch: InputBatch) -> list[Below]:
        """Return each step's input in the form that a rule is given."""
        masks = np.zeros((2, len(batch.steps), *self._input_shape), bool)
        # The first gets the bits that are on, and the second those that are stable: predicted below.
        UPPER_KERNELS.unpack(batch, masks[0], masks[1])
        frozen(masks)
        # The rule is told the rest only if it has asked.
        unknown = [None] * len(batch.steps)
        counts = batch.steps[["active_columns", "stable_columns", "wrong_columns"]].tolist()
        gaps = batch.steps["expected_gap"].astype(bool).tolist() if "endings" in self._needs else unknown
        guesses = batch.steps[GUESS_FIELDS].tolist() if "guesses" in self._needs else [()] * len(unknown)
        inputs = []
        for active, stable, count, gap, guess in zip(*masks, counts, gaps, guesses, strict=True):
            fields = (*count, gap, *guess)
            inputs.append(Below(active, stable, *fields))
        return inputs

    def _respond(self, runner: HostedRunner, below: Below, rng: Any) -> Response:
        """Ask the rule for its response, check it, and make it the layer's activity."""
        engaged = runner.instance.is_engaged(below)  # whether the input counts as known
        if not isinstance(engaged, bool | np.bool_):
            raise runner.mistake("is_engaged must return True or False", "def is_engaged(")
        self.engaged = bool(engaged)
        self._response = None  # `self.response` sets it, when the rule calls that
        now = runner.instance.respond(below, self._before, rng)
        if now is not self._response or now is None:
            raise runner.mistake("respond must end with return self.layer.response(...)", "def respond(")
        UPPER_KERNELS.begin_step(
            self._live, self._scratch, now.engaged, now.columns, now.active, now.winners, now.bursting
        )
        self._before = now
        self._has_responded = True
        return now

    def _finish(self, now: Response, output: InputBatch, kinds: np.ndarray, index: int) -> None:
        """Write step `index` of `output` and `kinds`, and predict the next step."""
        self._has_responded = False
        UPPER_KERNELS.finish_step(
            self._constants, self._distal, self._live, self._scratch, now.from_pooling, output, kinds, index
        )
