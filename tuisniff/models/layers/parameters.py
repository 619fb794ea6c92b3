"""How the layered network is built, whatever its rule."""

from tuisniff.core.parameters import Parameter, Parameters

SHARED = Parameters(
    Parameter("size", 32, "Pixels along each side of a frame, a multiple of 4", 16, 64, 4, rebuilds=True),
    Parameter(
        "targets",
        "earlier",
        "Targets' layers: earlier; any, anchored to pixels; or any, freely",
        choices=("earlier", "anchored", "free"),
        rebuilds=True,
    ),
    Parameter("naive_weight", 0.1, "A naive weight is a random number up to this", 0, 1, 0.01, initial=True),
)
