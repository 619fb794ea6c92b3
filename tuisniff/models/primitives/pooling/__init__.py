"""The operations of an HTM layer: what pooling rules call, and what the lowest layer is compiled from.

HTM is hierarchical temporal memory. The lowest layer of a stack learns sequences. Each upper layer pools:
it tries to keep one pattern on for a whole sequence, by a rule that is written in numpy.

A kernel is a function that numba compiles. Python code calls them through `LOWEST_KERNELS`,
`UPPER_KERNELS` and `SYMBOL_KERNELS`, which stand for the modules `lowest`, `upper` and `symbols` of
`kernels`.
"""

from collections.abc import Callable
from typing import Any

from tuisniff.models.learner import kernels as load_kernels  # here `kernels` is the subpackage


class LazyKernels:
    """Offers the kernels of one module as attributes, and loads each when it is first called.

    Checking a call's types takes as long as a step, so they are not checked. Every call must give arrays
    that are contiguous, and of the same types as the first call did.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Return a stand-in that imports and compiles the kernel `name` when called, and then runs it."""
        if name.startswith("_"):
            raise AttributeError(name)

        def first_call(*arguments: Any) -> Any:
            kernel = getattr(load_kernels(f"primitives.pooling.kernels.{self._module}"), name)
            compiled = load_kernels("primitives.pooling.kernels").compile_for(kernel, arguments)
            setattr(self, name, compiled)  # so that later calls go straight to it
            return compiled(*arguments)

        return first_call


LOWEST_KERNELS = LazyKernels("lowest")
UPPER_KERNELS = LazyKernels("upper")
SYMBOL_KERNELS = LazyKernels("symbols")
