"""The sizes and constants of each layer of the feature hierarchy."""

from typing import NamedTuple

from tuisniff.core.parameters import Parameter, Parameters

SHARED = Parameters(
    Parameter("size", 32, "Pixels along each side of a frame", 24, 64, 8, rebuilds=True),
)


class Plan(NamedTuple):
    """One layer's wiring, and the constants that a rule can read from it. Lengths are in pixels."""

    features: int
    inner: float  # the radius of the blind spot
    outer: float  # how far it listens
    patch: int  # an input is the OR of one feature below, over a square this wide
    stride: int  # between the places at which it answers
    rate: float
    vigilance: float  # a target that drives no feature this hard is new, and goes to the idlest
    fatigue: float  # the drive that a feature forfeits for each fair share of the work that it does
    false_alarm: float  # how much it matters to fire with no target near
    rivalry: float  # how much it matters to fire for a target that a rival took
    once: bool  # whether a feature's best success in a frame suppresses its learning at other places


STROKES = Plan(8, 1, 2.5, 1, 1, 0.1, 0.6, 0.05, 2, 1.5, False)
CORNERS = Plan(48, 3, 5.5, 3, 1, 0.12, 0.7, 0.08, 2, 1.5, False)
SHAPES = Plan(256, 5, 12, 4, 2, 0.22, 0.9, 0.3, 2.5, 1.2, True)
PLANS = (STROKES, CORNERS, SHAPES)
NAIVE_WEIGHT = 0.01
