"""The decorators that say how the functions of the detector's kernel are compiled."""

from tuisniff.models.jit import jit

# LLVM inlines this one. It counts no references, which would be slow, and so it cannot allocate.
subroutine = jit(inner=True, error_model="numpy", forceinline=True, _nrt=False)
# For work that is done seldom, and so is better left out of the loop. It cannot allocate either.
seldom = jit(inner=True, error_model="numpy", forceinline=False, _nrt=False)
# For work that is done seldom, and needs an array of its own.
allocating = jit(inner=True, error_model="numpy", forceinline=False, _nrt=True)
