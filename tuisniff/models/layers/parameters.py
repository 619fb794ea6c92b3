"""Every constant of the layered network."""

from tuisniff.core.parameters import Parameter, Parameters

PARAMETERS = Parameters(
    Parameter("size", 32, "Pixels along each side of a frame, a multiple of 4", 16, 64, 4, rebuilds=True),
    Parameter(
        "targets",
        "earlier",
        "Targets' layers: earlier; any, anchored to pixels; or any, freely",
        choices=("earlier", "anchored", "free"),
        rebuilds=True,
    ),
    Parameter("integrators", True, "Whether neurons also hear the recent past of the earlier layer"),
    Parameter("learning_rate", 0.04, "How far an error moves a weight", 0, 1, 0.01),
    Parameter("suppression", 0.2, "How much a hit slows neurons nearby in learning from misses", 0, 1, 0.05),
    Parameter("restraint", 0.8, "A false alarm teaches this many times as much as a miss", 0.1, 10, 0.1),
    Parameter("threshold", 1.0, "A neuron fires when its weighted input passes this", 0.1, 10, 0.1),
    Parameter("recurrent_cap", 0.8, "The most that the same and later layers can add", 0, 10, 0.1),
    Parameter("fast_time", 1.5, "Steps over which the first integrator follows spikes", 1, 20, 0.5),
    Parameter("slow_time", 3.0, "Steps over which the second integrator follows the first", 1, 20, 0.5),
    Parameter("crumble", 0.04, "An integrator that falls below this drops to 0", 0.01, 1, 0.01),
    Parameter("naive_weight", 0.1, "A naive weight is a random number up to this", 0, 1, 0.01, initial=True),
)
