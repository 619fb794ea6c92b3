"""The sequence memory under every rule. A step takes a few microseconds, so it is compiled whole."""

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.layer import PoolerLayer
from tuisniff.models.primitives.pooling.buffers import FeedBuffers
from tuisniff.models.primitives.pooling.compiled import LOWEST


class LowestLayer(PoolerLayer):
    PREFIX = ""

    def __init__(self, inputs: int, settings: Settings, seed: int, learns_endings: bool) -> None:
        needs = ("field", "distal", "endings") if learns_endings else ("field", "distal")
        super().__init__(inputs, settings, seed, 0, needs)
        self._one_input = FeedBuffers.blank(1, inputs)  # for single steps
        self.tune(settings)

    def sense(self, batch: np.ndarray) -> FeedBuffers:
        """What it receives from contiguous (steps, inputs) booleans. That lasts until the next call."""
        feed = self._one_input if len(batch) == 1 else FeedBuffers.blank(*batch.shape)
        LOWEST.sense(batch, feed)
        return feed

    def run(self, feed: FeedBuffers, learning: bool, kinds: np.ndarray) -> FeedBuffers:
        self._chain()
        self._now = None
        output = self._output_for(len(kinds))
        LOWEST.run(
            self._constants, self.wiring, self._live, self._scratch, feed, bool(learning), output, kinds
        )
        return output

    def _activity(self) -> Activity:
        return Activity.of(
            self._live, self._rest.pooling, self._live.from_input.copy(), self._rest.from_pooling
        )
