"""The pooler's lowest layer. A step takes a few microseconds, so it is compiled whole.

The pooler is a stack of HTM (hierarchical temporal memory) layers, each of columns of cells. This one has
fixed synapses from the input (its "field") and learning ones between its cells ("distal"), by which it
predicts. The layers above pool its activity over time, by a rule that the user chooses. A gap is an empty
input. The base class keeps the synapses in `wiring`, and the activity that compiled code changes in `_live`.
"""

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.models.pooler.activity import Activity
from tuisniff.models.pooler.layer import HtmLayer
from tuisniff.models.primitives.pooling import LOWEST_KERNELS
from tuisniff.models.primitives.pooling.buffers import InputBatch


class LowestLayer(HtmLayer):
    """A sequence memory, the same under every rule. It learns to predict its input, and never pools."""

    PREFIX = ""  # it reads settings such as `cells`, and not `upper_cells`

    def __init__(self, inputs: int, settings: Settings, seed: int, learns_endings: bool) -> None:
        """If it `learns_endings`, each cell also learns how often a gap follows it."""
        needs = ("field", "distal", "endings") if learns_endings else ("field", "distal")
        super().__init__(inputs, settings, seed, height=0, needs=needs)
        self._single_input = InputBatch.blank(1, inputs)  # reused by every call that takes one step
        self.tune(settings)

    def sense(self, masks: np.ndarray) -> InputBatch:
        """List the bits that are on in contiguous (steps, inputs) booleans, in the form that `run` takes.

        The next call may overwrite the result.
        """
        steps, inputs = masks.shape
        batch = self._single_input if steps == 1 else InputBatch.blank(steps, inputs)
        LOWEST_KERNELS.sense(masks, batch)
        return batch

    def run(self, batch: InputBatch, learning: bool, kinds: np.ndarray) -> InputBatch:
        """Take a step for each input of `batch`, and return the active cells, for the layer above.

        `kinds` is a blank (steps, columns), and gets a code for each active column: predicted or not.
        """
        self._update_index()  # of the connected synapses by their source, if it is stale
        self._now = None  # drops the cached copy of the activity
        output = self._output_for(len(kinds))
        LOWEST_KERNELS.run(
            self._constants, self.wiring, self._live, self._scratch, batch, bool(learning), output, kinds
        )
        return output

    def _activity(self) -> Activity:
        """Return a copy of the latest activity. Its pooling excitation is all zeros, taken from `_rest`."""
        return Activity.of(
            self._live,
            pooling=self._rest.pooling,
            from_input=self._live.from_input.copy(),
            from_pooling=self._rest.from_pooling,
        )
