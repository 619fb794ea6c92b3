"""The base class of an error map's rule: the numpy class, perhaps a user's, that says how the map learns.

The error map finds faults in images. Each pixel has a neuron, its node, that learns from good (faultless)
images to predict the pixel from a ring of others. The lab is the screen that shows it. `RuleMeta` collects
the parameters that a subclass declares.
"""

from typing import ClassVar

import numpy as np

from tuisniff.models.custom import kinds
from tuisniff.models.custom.parameters import RuleMeta
from tuisniff.models.primitives.images.annulus import AnnulusSynapses


class ErrorMapRule(metaclass=RuleMeta):
    """How good images are learned, and how any image is scored. Its state is its arrays and numbers.

    `x` is a grey image, (height, width), at a quarter of its own scale so that no difference can overflow.
    Scores have that shape too. They are 0 or more, and higher where a fault is likelier. The threshold
    follows them, but the verdict works best if a good image's are near 1.

    `self.synapses` joins each pixel's node to the ring from `self.inner_radius` to `self.outer_radius` around
    it. An image is 0 beyond its edges.

    - `drive(x)`: each node's weighted sum of its ring.
    - `power(x, plus=0)`: each node's sum of the squares of its ring, and `plus`.
    - `learn(x, lesson, leak=0)`: each weight goes a share, `leak`, back to where it started, and gains its
      node's `lesson` times its input.
    - `weights`: (row, input, column). They start as a plain average.

    `tuisniff` also has `rms(image)`, `scaled(image, unit)`, `smooth(image, width)` and `shrink(image, share,
    floor=0)`.

    The lab draws `self.mean`, the mean image, and `self.usual`, each pixel's usual error, if the rule has
    them as images. The charts' untrained level is what `respond` scores straight after `reset` or, if it
    fails then, that of finding nothing. On a user's pictures the texture layer judges too. Faults found is
    then its own, and the rule's map is shown only when it is the more alarmed.
    """

    KIND: ClassVar = kinds.ERROR_MAP  # the kind of network that it is for
    REQUIRED: ClassVar = ("reset", "learn", "respond", "predict")  # the methods that a subclass must write

    synapses: AnnulusSynapses  # from the ring around each pixel to that pixel's node
    inner_radius: int  # of the ring, in pixels
    outer_radius: int

    def reset(self, height: int, width: int, rng: np.random.Generator) -> None:
        """Make the state of a rule that has seen nothing."""

    def learn(self, x: np.ndarray, showings: int, rng: np.random.Generator) -> np.ndarray | None:
        """Learn from a good image. It may return the image's scores.

        `showings` is the number of images learned so far, including this one.
        """
        raise NotImplementedError

    def respond(self, x: np.ndarray) -> np.ndarray:
        """Return the score of each pixel, without learning."""
        raise NotImplementedError

    def predict(self, x: np.ndarray) -> np.ndarray:
        """The good image that was expected in place of `x`, on the same scale."""
        raise NotImplementedError
