"""The way from Python into the kernels."""

from collections.abc import Callable
from typing import Any

from tuisniff.models.learner import kernels


class Kernels:
    """The kernels of one module, as attributes. Each is loaded when it is first called.

    Checking a call's types takes as long as a step, so they are not checked. Every call must give arrays
    that are contiguous, and of the same types as the first call did.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)

        def first_call(*arguments: Any) -> Any:
            kernel = getattr(kernels(f"primitives.pooling.kernels.{self._module}"), name)
            entry = kernels("primitives.pooling.kernels").unchecked(kernel, arguments)
            setattr(self, name, entry)
            return entry(*arguments)

        return first_call


LOWEST = Kernels("lowest")
UPPER = Kernels("upper")
