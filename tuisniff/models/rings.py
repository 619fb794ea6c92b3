"""An alias of `primitives.rings.ring_mask`."""

from tuisniff.models.primitives.rings import ring_mask as ring_mask
