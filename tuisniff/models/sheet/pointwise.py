"""Finds, for all nodes of a sheet at once, what each would answer to a view of its own annulus.

A sheet is a square grid of neurons, or nodes. A node's inputs are its annulus, a ring of pixels round its
own, and its drive is their weighted sum. A view is a pattern of lit pixels on an annulus. A rule is a numpy
class, perhaps a user's, whose `respond(x)` turns `self.synapses.drive(x)` into the outputs for a frame `x`.

No frame shows all nodes the same view, so the rule's `respond` is run on drives that no frame gives. That is
right only if the rule is pointwise: a node's output follows from its own drive and its own state. The drives
are therefore wrapped in a type that allows nothing else, and a rule that tries anything else has to be shown
real frames. Here `rule` is always a read-only copy.
"""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tuisniff.models.learner import kernels
from tuisniff.models.primitives.rings.routes import Routes
from tuisniff.models.primitives.rings.sums import KERNELS
from tuisniff.models.primitives.rings.synapses import CHUNK_NODES


class Opaque(NDArrayOperatorsMixin):
    """An object that raises if it is used as an array or a number, even in a comparison."""

    def __array__(self, *arguments: Any, **options: Any) -> np.ndarray:
        raise TypeError("this is not one sheet")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return NotImplemented

    def __bool__(self) -> bool:
        raise TypeError("this is not one number")


FRAME = Opaque()  # what `respond` gets as `x`; it can only be passed on to `drive`


class Pointwise(Opaque):
    """Wraps (views, rows, size) values for some `rows` of a sheet, and allows only elementwise arithmetic."""

    def __init__(self, values: np.ndarray, rows: range) -> None:
        self._values = values
        self._rows = rows

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Apply a numpy ufunc, such as the one behind `+` or `>`, if it is elementwise with one result."""
        is_elementwise = method == "__call__" and not ufunc.signature and ufunc.nout == 1
        if not is_elementwise:
            return NotImplemented
        if "out" in options:
            (out,) = options["out"]
            options["out"] = out._values
        return self._apply(ufunc, *inputs, **options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        """Allow `np.clip` and `np.where(condition, a, b)`, and refuse numpy's other functions."""
        if function is np.clip or (function is np.where and len(inputs) == 3):
            return self._apply(function, *inputs, **options)
        return NotImplemented

    def clip(self, *limits: Any, **options: Any) -> "Pointwise":
        return self._apply(self._values.clip, *limits, **options)

    def astype(self, dtype: Any) -> "Pointwise":
        return self._apply(self._values.astype, dtype=dtype)

    def _apply(self, function: Any, *inputs: Any, **options: Any) -> "Pointwise":
        """Call `function` on the unwrapped inputs, and wrap its result if that has kept its shape."""
        values = function(*map(self._unwrap, inputs), **options)
        if values.shape != self._values.shape:
            raise TypeError("the result is not one value for each node")
        return Pointwise(values, self._rows)

    def _unwrap(self, value: Any) -> Any:
        """Return a plain operand. A whole sheet, such as each node's threshold, is cut to the same rows."""
        if isinstance(value, Pointwise):
            return value._values
        if isinstance(value, np.ndarray) and value.ndim:
            size = self._values.shape[-1]
            return np.broadcast_to(value, (size, size))[self._rows.start : self._rows.stop]
        return value


class _StandInSynapses:
    """Replaces a rule's synapses, so that its call of `drive` gets `drives(rows)`: (views, rows, size)."""

    def __init__(self, drives: Callable[[range], np.ndarray], rows: range) -> None:
        self._drives = drives
        self._rows = rows

    def drive(self, x: object) -> Pointwise:
        """Return the prepared drives, wrapped. `x` must be FRAME, the placeholder for the input."""
        if x is not FRAME:
            raise TypeError("only the input's drive is known")
        return Pointwise(self._drives(self._rows), self._rows)


def is_pointwise(rule: Any) -> bool:
    """Return whether `mean_outputs` works for this rule, by trying it on zeros. It needs no numba."""
    zeros = np.zeros((1, 1, rule.synapses.size), np.float32)
    return _outputs(rule, _StandInSynapses(lambda rows: zeros, range(1))) is not None


def mean_outputs(rule: Any, routes: Routes) -> np.ndarray | None:
    """Return each node's mean output for each group of views, as (groups, size, size).

    `routes` holds the views, and `routes.shares`, (groups, views), is each view's weight in each mean.
    Return None if the rule is not pointwise, or if an output is not finite.
    """
    synapses = rule.synapses
    size = synapses.size
    height = max(CHUNK_NODES // size, 1)
    means = np.empty((len(routes.shares), size**2), np.float32)
    for top in range(0, size, height):
        rows = range(top, min(top + height, size))
        # `synapses.survey(routes, rows)` gives the drive of each node of those rows for each view.
        outputs = _outputs(rule, _StandInSynapses(partial(synapses.survey, routes), rows))
        if outputs is None:
            return None
        by_view = outputs.reshape(routes.views, -1)
        # This writes `routes.shares @ by_view` into these nodes' columns of `means`.
        kernels(KERNELS).mix_rows(routes.shares, by_view, top * size, by_view.shape[1], means)
    if not kernels(KERNELS).is_finite(means):
        return None
    return means.reshape(-1, size, size)


def _outputs(rule: Any, synapses: _StandInSynapses) -> np.ndarray | None:
    """Return what the rule responds through the stand-in `synapses`, or None if it raises."""
    twin = copy(rule)
    twin.synapses = synapses
    try:
        return np.ascontiguousarray(twin.respond(FRAME)._values, np.float32)
    except Exception:  # if it is a mistake of the rule's, real frames will meet it too, and report it
        return None
