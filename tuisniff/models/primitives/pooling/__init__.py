"""The operations of an HTM layer: what pooling rules call, and what the lowest layer is compiled from.

Python code calls the compiled ones through `LOWEST_KERNELS` and `UPPER_KERNELS`.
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
