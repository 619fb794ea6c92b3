"""The scorecard: the same tasks for every rule of a lab."""
