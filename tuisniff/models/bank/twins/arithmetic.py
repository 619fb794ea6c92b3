"""The float32 constants of the bank's kernels, and the decorators that say how each is compiled.

The bank is a group of neurons that compete for each input. Its kernels are its inner loops, compiled by
numba.
"""

import numpy as np

from tuisniff.models.jit import jit

ZERO = np.float32(0)
ONE = np.float32(1)
INFINITY = np.float32(np.inf)
EPSILON = np.finfo(np.float32).eps
MAX_FLOAT = np.finfo(np.float32).max
TINY = np.float32(1e-30)  # more than underflow can take from a sum

# For results that must have the same bits everywhere. numpy's error model leaves out the check for division
# by zero, which stops vectorising. Unless it is refused, fastmath is inherited from a caller.
kernel = jit(error_model="numpy", fastmath=False)
# For estimates that only bound those results. It adds in whatever order is quickest.
approximate = jit(inner=True, error_model="numpy", fastmath={"reassoc", "contract"})

# Two ways to split a loop into functions for free. Passing arrays would otherwise take as long as a step.
# LLVM inlines this one, which counts no references and so cannot allocate.
subroutine = jit(inner=True, error_model="numpy", fastmath=False, forceinline=True, _nrt=False)
# numba inlines this one, and so sees which of the caller's arrays cannot overlap.
inlined = jit(error_model="numpy", fastmath=False, inline="always")


@subroutine
def sum_error(terms: int) -> np.float32:
    """Return twice the relative error that a float32 sum of `terms` squares can have, in any order."""
    return np.float32(terms + 16) * EPSILON
