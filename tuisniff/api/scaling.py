"""Treats new rows as a run's own data was treated, so that its learner can be asked about them."""

from typing import Any

import numpy as np
import pandas as pd

from tuisniff.api.values import as_numbers, headings_of
from tuisniff.core.errors import UserError
from tuisniff.labkit.sources.cloud import CloudSource
from tuisniff.labkit.sources.patterns import PatternSource


def scaled(source: PatternSource, rows: Any) -> np.ndarray:
    """Return the rows from -1 to 1, as (rows, inputs)."""
    size = source.clean.size
    are_points = "plane" in source.data
    if are_points:
        assert isinstance(source, CloudSource)
        rows = _in_columns(rows, source.cloud.headings)
    given = as_numbers(rows, (2, 3), "an array with a row for each input").astype(float)
    if given[0].size != size:
        raise UserError(f"each row must be {size} numbers, not {given[0].size}")
    if np.isinf(given).any() or (np.isnan(given).any() and not are_points):
        raise UserError("each row must be finite numbers")
    inputs = source.scaled(given.reshape(-1, size))
    if np.isnan(inputs).any():
        medians = np.median(source.patterns.values.reshape(-1, size), axis=0)
        inputs = np.where(np.isnan(inputs), medians, inputs)
    return inputs


def _in_columns(rows: Any, wanted: list[str]) -> Any:
    """Pick the columns with the `wanted` headings. Those of an array are "column 1", "column 2" and so on."""
    table = rows
    if not isinstance(rows, pd.DataFrame):
        table = pd.DataFrame(as_numbers(rows, (2,), "an array of (rows, columns)"))
    width = table.shape[1]
    named = [heading.strip() for heading in headings_of(table, width)]
    numbered = headings_of(None, width)
    wanted = [heading.strip() for heading in wanted]
    if named == wanted:  # they need not all differ
        return table
    if len(set(wanted)) == len(wanted):
        for headings in named, numbered:
            if set(wanted) <= set(headings):
                return table.iloc[:, [headings.index(heading) for heading in wanted]]
    if width == len(wanted) and isinstance(table.columns, pd.RangeIndex):
        return table
    raise UserError(f"the rows need these {len(wanted):,} columns: {', '.join(wanted):.300}")
