"""What a user can tune in the series detector."""

from tuisniff.core.parameters import Parameter, Parameters

PARAMETERS = Parameters(
    Parameter("sensitivity", 1.0, "Higher misses less, and raises more false alarms", 0.1, 10, 0.1),
    Parameter("quiet", 144, "Most rows after an alarm that ignore small surprises", 0, 100_000, 12),
    Parameter("schedule", True, "Only spikes at the same time of day or week are routine", formerly=False),
)
