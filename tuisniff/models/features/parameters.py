"""Aliases of the plans in `wiring`."""

from tuisniff.models.features.wiring import NAIVE_WEIGHT as NAIVE_WEIGHT
from tuisniff.models.features.wiring import SHAPES as SHAPES
