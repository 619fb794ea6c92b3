"""Float32 as the bank's kernels use it: strictly for what counts, and roughly for what only bounds that."""

import numpy as np

from tuisniff.models.jit import jit

ZERO = np.float32(0)
ONE = np.float32(1)
NEVER = np.float32(np.inf)
EPSILON = np.finfo(np.float32).eps
LARGEST = np.finfo(np.float32).max
TINY = np.float32(1e-30)  # more than underflow can take from a sum

# A check for division by zero stops vectorising. Unless it is refused, fastmath is inherited from a caller.
kernel = jit(error_model="numpy", fastmath=False)
rough = jit(error_model="numpy", fastmath={"reassoc", "contract"})  # it adds in whatever order is quickest

# Two ways to split a loop up for free. Passing arrays would otherwise take as long as a step.
part = jit(error_model="numpy", fastmath=False, forceinline=True, _nrt=False)  # it counts no references
inlined = jit(error_model="numpy", fastmath=False, inline="always")  # it sees which arrays cannot overlap


@kernel
def sum_error(terms: int) -> np.float32:
    """Twice the share by which float32 can misjudge a sum of this many squares, in any order."""
    return np.float32(terms + 16) * EPSILON
