"""Every constant of the orientation sheet."""

from tuisniff.core.parameters import Parameter, Parameters

PARAMETERS = Parameters(
    Parameter("suppression", 0.15, "How much a success slows the learning of nodes in its ring", 0, 1, 0.05),
    Parameter("least_plasticity", 0.01, "The share of its learning that a node always keeps", 0, 1, 0.01),
    Parameter("ring_inner", 7, "Suppression starts this far from a success", 0, 32),
    Parameter("ring_outer", 13, "Suppression ends this far from a success", 1, 32),
    Parameter("learning_rate", 0.012, "How far an error moves a weight", 0, 0.02, 0.001),
    Parameter("forgetting", 0.002, "How far each use takes a weight back towards naive", 0, 0.01, 0.0005),
    Parameter("threshold", 0.5, "A node is silent until its weighted input passes this", 0, 5, 0.1),
    Parameter("success", 0.3, "A node whose pixel is lit succeeds if its output passes this", 0, 1, 0.05),
    Parameter("size", 64, "Nodes along each side of the sheet", 32, 256, 16, rebuilds=True),
    Parameter("annulus_inner", 3, "A node's nearest inputs are this far from its pixel", 1, 8, rebuilds=True),
    Parameter("annulus_outer", 5, "A node's farthest inputs are this far away", 1, 8, rebuilds=True),
    Parameter("naive_weight", 0.04, "A naive weight is a random number up to this", 0, 1, 0.01, initial=True),
)
