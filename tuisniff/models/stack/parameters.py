"""The stack's own constants. Those of the bank's rule apply to both of its levels."""

from dataclasses import replace

from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.models.bank import NeuronBank

SHARED = Parameters(
    Parameter("reward", False, "A sure upper neuron makes the lower ones that fed it surer"),
    Parameter("any_member", False, "An upper neuron answers to any one pattern of its sequence"),
    Parameter("moments", 2, "How many successive moments the upper bank sees", 2, 6, rebuilds=True),
    Parameter("upper_neurons", 15, "How many neurons compete for each sequence", 1, 1000, rebuilds=True),
    Parameter("neurons", 10, "How many lower neurons compete for each pattern", 1, 1000, rebuilds=True),
    Parameter("reward_size", 0.02, "The confidence that a reward adds", 0, 1, 0.01),
    Parameter("reward_from", 0.7, "The confidence from which an upper neuron rewards", 0, 1, 0.05),
    Parameter("habit_span", 500, "Steps over which any_member counts each neuron's wins", 10, 100_000, 50),
)


def parameters_over(bank: Parameters) -> Parameters:
    """Those of a stack whose banks have these."""
    return Parameters(bank["rule"], *SHARED, *(parameter for parameter in bank if parameter.rules))


PARAMETERS = parameters_over(
    Parameters(*NeuronBank.PARAMETERS, replace(NeuronBank.PARAMETERS["rule"], default="lasting"))
)
