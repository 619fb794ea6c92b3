"""The ring of pixels round a node, which the sheet and the error map both listen to."""

import numpy as np


def ring_mask(inner: float, outer: float) -> np.ndarray:
    """A square of booleans, true from `inner` to `outer` pixels away from its middle."""
    reach = int(outer)
    rows, columns = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    squared = rows**2 + columns**2
    return (inner**2 <= squared) & (squared <= outer**2)
