"""The pooler's constants. Permanences and their changes count in steps of 0.005."""

from functools import partial

from tuisniff.core.parameters import Parameter, Parameters, of_rules

_shape = partial(Parameter, rebuilds=True)
_permanence = partial(Parameter, step=0.005)

# For the rules whose layers have cells, and for those whose columns grow proximal segments.
CELLS = (
    Parameter("upper_cells", 5, "Cells in a column of an upper layer", 1, 64, rebuilds=True),
    Parameter("upper_punishment", 0.005, "What a wrong prediction costs in an upper layer", step=0.005),
    Parameter(
        "upper_field_spacing", 4, "An upper column is born seeing one bit in this many", 1, 64, rebuilds=True
    ),
    Parameter("proximal_increment", 0.04, "What an active proximal synapse gains", step=0.005),
    Parameter("stable_increment", 0.15, "What it gains instead if its input was predicted", step=0.005),
    Parameter("proximal_decrement", 0.01, "What an inactive proximal synapse loses", step=0.005),
)
GROWTH = (
    Parameter("proximal_synapses", 32, "Most synapses on a grown proximal segment", 1, 255, rebuilds=True),
    Parameter("proximal_initial", 0.25, "Permanence of a new proximal synapse", step=0.005),
)
MAX_POOLING = Parameter("max_pooling", 50.0, "Most pooling excitation in a cell", 0, 500, 5)

# The parameters that each rule reads, and not every rule does.
RULES = {
    "none": (*CELLS, *GROWTH),
    "hold": (
        Parameter("hold_gain", 1.1, "Pooling excitation per stable input bit", 0, 10, 0.1),
        Parameter(
            "hold_decay", 0.9, "Share of its pooling excitation that a column keeps each step", 0, 1, 0.02
        ),
        Parameter("hold_noise", 0.5, "Random excitation that breaks ties", 0, 5, 0.1),
        *CELLS,
    ),
    "segments": (
        Parameter("segments_gain", 5.0, "Pooling excitation added per stable input bit", 0, 50, 0.5),
        Parameter("segments_fall", 10.0, "Pooling excitation lost each step", 0, 100),
        Parameter("survive_defeat", True, "A beaten cell keeps its pooling excitation"),
        MAX_POOLING,
        *CELLS,
        *GROWTH,
    ),
    "union": (
        Parameter("union_fall", 5.0, "Pooling excitation lost each step", 0, 100),
        Parameter(
            "union_growth", 0.5, "Growth of the union each step, as a share of active_columns", 0, 5, 0.1
        ),
        Parameter("union_limit", 0.1, "Largest share of the columns in a union", 0, 1, 0.01),
        Parameter("reset_on_disengage", True, "Unrecognised input gets a union of its own"),
        MAX_POOLING,
        *CELLS,
        *GROWTH,
    ),
    "forks": (
        Parameter("fork", 0.5, "Wrong predictions per active column that make a fork", 0.05, 5, 0.05),
        Parameter("ending", 0.1, "Going on is a fork where a gap follows this often", 0, 1, 0.05),
        Parameter("ending_rate", 0.05, "How quickly the chance of a gap is learned", 0, 1, 0.01),
        Parameter("clear", 1.5, "Most active cells per predicted column that allow learning", 1, 10, 0.1),
        Parameter("recall", 0.25, "Share of the stable columns that must vote for a label", 0.05, 1, 0.05),
        Parameter("label_gain", 0.5, "How far a vote for the current label moves towards 1", 0, 1, 0.05),
        Parameter("label_decay", 0.8, "Share that a vote for another label keeps", 0, 1, 0.05),
        Parameter("label_votes", 64, "Columns that one input bit can vote for", 1, 255, 8, rebuilds=True),
    ),
}
LOWEST, _, HOLD, SEGMENTS, UNION, FORKS = range(-1, len(RULES))  # as the kernels know them

PARAMETERS = Parameters(
    _shape("rule", "union", "How the upper layers pool", choices=tuple(RULES)),
    _shape("layers", 2, "Layers in the stack; the lowest never pools", 1, 3),
    _shape("columns", 1000, "Columns in each layer", 16, 8192, 100),
    _shape("cells", 8, "Cells in a column of the lowest layer", 1, 64),
    _shape("active_columns", 20, "Columns that win each competition", 1, 200),
    # Finding the ends of sequences that no gap marks
    Parameter("find_ends", True, "In input with no gaps, start afresh where anything may follow"),
    Parameter("patience", 100, "Steps without a gap before the search for ends begins", 0, 10_000, 10),
    Parameter("end_doubt", 1.5, "The doubt (usual number of wrong guesses) that marks an end", 0.1, 20, 0.1),
    Parameter("surprise_doubt", 3.0, "A surprise counts as this many wrong guesses", 0, 20, 0.5),
    Parameter("doubt_rate", 0.15, "How quickly doubt follows the number of wrong guesses", 0, 1, 0.05),
    # The rules
    *of_rules(RULES),
    Parameter("engage", 0.5, "Share of the input that must be stable to engage a layer", 0, 1, 0.05),
    # Both kinds of segment
    _shape("segments", 5, "Segments that a cell or column can grow", 1, 32),
    _permanence("connected", 0.2, "The permanence from which a synapse is connected", 0.005),
    Parameter("new_synapses", 12, "Synapses drawn for a new segment", 1, 100),
    Parameter("match_threshold", 7, "Active synapses, connected or not, that make a match", 1, 100),
    # Distal segments
    _shape("distal_synapses", 22, "Most synapses on a distal segment", 1, 100),
    Parameter("predict_threshold", 9, "Connected active synapses that make a cell predicted", 1, 100),
    Parameter("dominance", 4, "A cell that leads by this much fires alone", 0, 100),
    _permanence("distal_initial", 0.16, "Permanence of a new distal synapse"),
    _permanence("distal_increment", 0.05, "What an active distal synapse gains"),
    _permanence("distal_decrement", 0.01, "What an inactive distal synapse loses"),
    _permanence("punishment", 0.02, "What a wrong prediction costs in the lowest layer"),
    # Proximal segments
    _shape("field_spacing", 2, "A lowest column is born seeing one input bit in this many", 1, 64),
    _shape("field_low", 0.1, "Lowest permanence at birth", step=0.005),
    _shape("field_high", 0.25, "Highest permanence at birth", step=0.005),
    Parameter("overlap_threshold", 2, "A column with less overlap than this has none", 1, 100),
)
