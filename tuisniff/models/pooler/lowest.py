"""The pooler's lowest layer. A step takes a few microseconds, so it is compiled whole."""

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.layer import HtmLayer
from tuisniff.models.primitives.pooling import LOWEST_KERNELS
from tuisniff.models.primitives.pooling.buffers import InputBatch


class LowestLayer(HtmLayer):
    """A sequence memory, the same under every rule. It learns to predict its input, and never pools."""

    PREFIX = ""

    def __init__(self, inputs: int, settings: Settings, seed: int, learns_endings: bool) -> None:
        """If it `learns_endings`, each cell also learns how often a gap follows it."""
        needs = ("field", "distal", "endings") if learns_endings else ("field", "distal")
        super().__init__(inputs, settings, seed, height=0, needs=needs)
        self._single_input = InputBatch.blank(1, inputs)  # reused by every call that takes one step
        self.tune(settings)

    def sense(self, masks: np.ndarray) -> InputBatch:
        """Convert contiguous (steps, inputs) booleans for `run`. The next call may overwrite the result."""
        steps, inputs = masks.shape
        batch = self._single_input if steps == 1 else InputBatch.blank(steps, inputs)
        LOWEST_KERNELS.sense(masks, batch)
        return batch

    def run(self, batch: InputBatch, learning: bool, kinds: np.ndarray) -> InputBatch:
        self._update_index()
        self._now = None
        output = self._output_for(len(kinds))
        LOWEST_KERNELS.run(
            self._constants, self.wiring, self._live, self._scratch, batch, bool(learning), output, kinds
        )
        return output

    def _activity(self) -> Activity:
        return Activity.of(
            self._live,
            pooling=self._rest.pooling,
            from_input=self._live.from_input.copy(),
            from_pooling=self._rest.from_pooling,
        )
