"""Declares the pooler's parameters. Permanences and their changes count in steps of 0.005.

The pooler is a stack of HTM (hierarchical temporal memory) layers, each of columns of cells. The lowest
learns sequences by a memory, and those above pool them by a rule: numpy classes that the user chooses. A
segment is a group of synapses, and a permanence is a synapse's strength. A column's proximal segments
receive the input, and its field is the one that it is born with. A cell's distal segments predict it from its
own layer. A gap is an empty input, and a stable bit is one that the layer below predicted.

Each declaration gives a name, a default and help, and then perhaps the least value, the greatest and a step.
"""

from dataclasses import replace
from functools import partial

from tuisniff.core.parameters import Parameter, Parameters, of_rules
from tuisniff.models.custom.files import built_in
from tuisniff.models.custom.hosted import built_in_parameters
from tuisniff.models.custom.kinds import MEMORY, POOLING

RULES = POOLING.built_in  # the names of the built-in rules


def _for_rules_needing(need: str) -> partial[Parameter]:
    """Return a constructor for parameters that matter only to rules with `need` among their `NEEDS`.

    A rule's `NEEDS` names the optional parts of a layer that it uses, such as "distal" segments.
    """
    rules = tuple(name for name in RULES if need in built_in(name).load().NEEDS)
    return partial(Parameter, rules=rules)


_structural = partial(Parameter, rebuilds=True)  # changing one builds a new pooler
_permanence = partial(Parameter, step=0.005)
_for_field = _for_rules_needing("field")
_for_growth = _for_rules_needing("proximal")
_for_cells = _for_rules_needing("distal")
_for_votes = _for_rules_needing("votes")
_for_endings = _for_rules_needing("endings")
_for_htm = partial(Parameter, rules=("htm",))
_for_contexts = partial(Parameter, rules=("contexts",))

SIZES = Parameters(
    _structural("layers", 2, "Layers in the stack; the lowest never pools", 1, 3),
    _structural(
        "third_layer",
        "temporal",
        "Whether a third layer pools by the rule too, or is a plain spatial pooler",
        choices=("temporal", "spatial"),
        formerly="temporal",  # the value that does what the releases before this parameter did
    ),
    _structural("columns", 1000, "Columns in each layer", 16, 8192, 100),
    _for_htm("cells", 8, "Cells in a column of the lowest layer", 1, 64, rebuilds=True),
    _structural("active_columns", 20, "Columns that win each competition", 1, 200),
)

# Every parameter that is the pooler's, and not a rule's.
SHARED = Parameters(
    *SIZES,
    _for_contexts("feedback", False, "Tell the memory how long the layer above has held", formerly=False),
    # Finding the ends of sequences that no gap marks
    _for_htm("find_ends", True, "In input with no gaps, start afresh where anything may follow"),
    _for_htm("patience", 100, "Steps without a gap before the search for ends begins", 0, 10_000, 10),
    _for_htm("end_doubt", 1.5, "The doubt (usual number of wrong guesses) that marks an end", 0.1, 20, 0.1),
    _for_htm("surprise_doubt", 3.0, "A surprise counts as this many wrong guesses", 0, 20, 0.5),
    _for_htm("doubt_rate", 0.15, "How quickly doubt follows the number of wrong guesses", 0, 1, 0.05),
    _for_endings("ending", 0.1, "Going on is a fork where a gap follows this often", 0, 1, 0.05),
    _for_endings("ending_rate", 0.05, "How quickly the chance of a gap is learned", 0, 1, 0.01),
    # The upper layers
    _for_votes("label_votes", 64, "Columns that one input bit can vote for", 1, 255, 8, rebuilds=True),
    _for_cells("upper_cells", 5, "Cells in a column of an upper layer", 1, 64, rebuilds=True),
    _for_cells("upper_punishment", 0.005, "What a wrong prediction costs in an upper layer", step=0.005),
    _for_field(
        "upper_field_spacing", 4, "An upper column is born seeing one bit in this many", 1, 64, rebuilds=True
    ),
    _for_field("proximal_increment", 0.04, "What an active proximal synapse gains", step=0.005),
    _for_field("stable_increment", 0.15, "What it gains instead if its input was predicted", step=0.005),
    _for_field("proximal_decrement", 0.01, "What an inactive proximal synapse loses", step=0.005),
    _for_growth("proximal_synapses", 32, "Most synapses on a grown proximal segment", 1, 255, rebuilds=True),
    _for_growth("proximal_initial", 0.25, "Permanence of a new proximal synapse", step=0.005),
    Parameter("engage", 0.5, "Share of the input that must be stable to engage a layer", 0, 1, 0.05),
    # Both kinds of segment
    _structural("segments", 5, "Segments that a cell or column can grow", 1, 32),
    _permanence("connected", 0.2, "The permanence from which a synapse is connected", 0.005),
    Parameter("new_synapses", 12, "Synapses drawn for a new segment", 1, 100),
    Parameter("match_threshold", 7, "Active synapses, connected or not, that make a match", 1, 100),
    # Distal segments
    _structural("distal_synapses", 22, "Most synapses on a distal segment", 1, 100),
    Parameter("predict_threshold", 9, "Connected active synapses that make a cell predicted", 1, 100),
    Parameter("dominance", 4, "A cell that leads by this much fires alone", 0, 100),
    _permanence("distal_initial", 0.16, "Permanence of a new distal synapse"),
    _permanence("distal_increment", 0.05, "What an active distal synapse gains"),
    _permanence("distal_decrement", 0.01, "What an inactive distal synapse loses"),
    _for_htm("punishment", 0.02, "What a wrong prediction costs in the lowest layer", step=0.005),
    # Proximal segments
    _structural("field_spacing", 2, "A lowest column is born seeing one input bit in this many", 1, 64),
    _structural("field_low", 0.1, "Lowest permanence at birth", step=0.005),
    _structural("field_high", 0.25, "Highest permanence at birth", step=0.005),
    Parameter("overlap_threshold", 2, "A column with less overlap than this has none", 1, 100),
)


def _added_later(parameter: Parameter) -> Parameter:
    """Declare that older saves lack a parameter. Its default is then what they had."""
    return replace(parameter, formerly=parameter.default)


MEMORY_CHOICE = _added_later(
    _structural("memory", MEMORY.default, "How the lowest layer predicts", choices=MEMORY.built_in)
)
OF_MEMORIES = Parameters(
    *map(_added_later, of_rules({name: built_in(name).load().PARAMETERS for name in MEMORY.built_in}))
)

# The rules' own parameters come straight after the sizes, where they are soon found.
# `built_in_parameters` gives the choice of rule, then SIZES, and then the parameters of every built-in rule.
_rule_choice, *_sizes_and_rules = built_in_parameters(POOLING, SIZES)
PARAMETERS = Parameters(
    replace(_rule_choice, help="How the upper layers pool"),
    MEMORY_CHOICE,
    *(_added_later(each) if each.rules == ("lexicon",) else each for each in _sizes_and_rules),
    *OF_MEMORIES,
    *SHARED,
)
