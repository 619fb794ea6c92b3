"""Sums over rings, and synapses from a ring of pixels, on a square sheet whose edges join up.

A sheet is a grid of neurons, or nodes, with one over each pixel of the input.
"""

from tuisniff.models.primitives.rings.sums import around, ring_mask
from tuisniff.models.primitives.rings.synapses import RingSynapses

__all__ = ["RingSynapses", "around", "ring_mask"]
