"""Reads a user's time series from a table: a whole file with `load_series`, or a growing one by `stream`."""

from tuisniff.stimuli.series.table import Series, load_series

__all__ = ["Series", "load_series"]
