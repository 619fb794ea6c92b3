"""Taking a rule through its steps."""

from typing import Any

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import frozen
from tuisniff.models.custom.hosted import HostedRunner
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.primitives.pooling.buffers import FeedBuffers, Live
from tuisniff.models.primitives.pooling.compiled import UPPER
from tuisniff.models.primitives.pooling.layer import PoolingLayer
from tuisniff.models.primitives.pooling.values import Below, Response

RULE_KEY = 3  # of the four keys to a step's random numbers, the one that the kernels leave to the rule
READ_ONLY = (
    "this array cannot be changed here. Make a new one in place of any that the rule is given; "
    "and make in rest, not in reset, any that respond changes"
)


class SteppedLayer(PoolingLayer):
    """The side of a `PoolingLayer` that a rule has no use for: what comes before and after its calls."""

    def resume(self, constants: np.ndarray, live: Live, before: Response) -> None:
        """Go on from this activity. `live` is then changed in place."""
        self._constants = constants
        self._live = live
        self._before = before

    def latest(self) -> Response:
        return self._before

    def run(
        self,
        runner: HostedRunner,
        guard: Guard,
        feed: FeedBuffers,
        learning: bool,
        output: FeedBuffers,
        kinds: np.ndarray,
    ) -> None:
        rule = runner.own
        self.learning = learning
        first_key = int(self._constants["key"][0]) + 4 * int(self._live.numbers["moment"][0]) + RULE_KEY
        try:
            for index, below in enumerate(self._unpacked(feed)):
                guard.beats += 1
                rng = np.random.default_rng(first_key + 4 * index) if runner.draws else None
                before = self._before
                now = self._respond(runner, below, rng)
                try:
                    if learning:
                        rule.learn(below, before, now, rng)
                finally:
                    self._finish(now, output, kinds, index)
        except ValueError as error:
            if "read-only" not in str(error):
                raise
            raise UserError(READ_ONLY).with_traceback(error.__traceback__) from None

    def _unpacked(self, feed: FeedBuffers) -> list[Below]:
        masks = np.zeros((2, len(feed.steps), *self._inputs), bool)
        UPPER.unpack(feed, masks[0], masks[1])
        frozen(masks)
        knows_endings = "endings" in self._needs
        belows = []
        for active, stable, step in zip(masks[0], masks[1], feed.steps.tolist(), strict=True):
            _, _, _, columns, foreseen, mistaken, went_on, _ = step
            expected_gap = bool(went_on) if knows_endings else None
            belows.append(Below(active, stable, columns, foreseen, mistaken, expected_gap))
        return belows

    def _respond(self, runner: HostedRunner, below: Below, rng: Any) -> Response:
        engaged = runner.own.is_engaged(below)
        if not isinstance(engaged, bool | np.bool_):
            raise runner.mistake("is_engaged must return True or False", "def is_engaged(")
        self.engaged = bool(engaged)
        self._response = None
        now = runner.own.respond(below, self._before, rng)
        if now is not self._response or now is None:
            raise runner.mistake("respond must end with return self.layer.response(...)", "def respond(")
        UPPER.begin(
            self._live, self._scratch, now.engaged, now.columns, now.active, now.winners, now.bursting
        )
        self._before = now
        self._has_responded = True
        return now

    def _finish(self, now: Response, output: FeedBuffers, kinds: np.ndarray, index: int) -> None:
        self._has_responded = False
        layer = self._constants, self._distal, self._live, self._scratch
        UPPER.finish(*layer, now.from_pooling, output, kinds, index)
