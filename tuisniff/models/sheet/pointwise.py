"""Asking every node at once what it would answer to a view of its own annulus.

No frame shows all nodes the same view, so the rule's `respond` is run on drives that no frame gives. That is
right only if a node's output follows from its own drive and its own state. The drives are therefore wrapped
in a type that allows nothing else, and a rule that tries anything else has to be shown real frames.
"""

from copy import copy
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tuisniff.models.learner import kernels
from tuisniff.models.primitives.rings.routes import Routes
from tuisniff.models.primitives.rings.sheets import KERNELS
from tuisniff.models.primitives.rings.synapses import BAND


class Opaque(NDArrayOperatorsMixin):
    """It refuses to be used as an array or a number, even in a comparison."""

    def __array__(self, *arguments: Any, **options: Any) -> np.ndarray:
        raise TypeError("this is not one sheet")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return NotImplemented

    def __bool__(self) -> bool:
        raise TypeError("this is not one number")


FRAME = Opaque()  # what `respond` gets as `x`; it can only be passed on to `drive`


class Pointwise(Opaque):
    """A stack of values for some `rows` of a sheet. It takes part only in arithmetic that is node by node."""

    def __init__(self, values: np.ndarray, rows: range) -> None:
        self._values = values
        self._rows = rows

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or ufunc.signature or ufunc.nout > 1:
            return NotImplemented
        if "out" in options:
            options["out"] = options["out"][0]._values
        return self._apply(ufunc, *inputs, **options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function is np.clip or (function is np.where and len(inputs) == 3):
            return self._apply(function, *inputs, **options)
        return NotImplemented

    def clip(self, *limits: Any, **options: Any) -> "Pointwise":
        return self._apply(self._values.clip, *limits, **options)

    def astype(self, dtype: Any) -> "Pointwise":
        return self._apply(self._values.astype, dtype=dtype)

    def _apply(self, function: Any, *inputs: Any, **options: Any) -> "Pointwise":
        values = function(*map(self._unwrap, inputs), **options)
        if values.shape != self._values.shape:
            raise TypeError("the result is not one value for each node")
        return Pointwise(values, self._rows)

    def _unwrap(self, value: Any) -> Any:
        """A whole sheet, such as a threshold for each node, is cut down to the same rows."""
        if isinstance(value, Pointwise):
            return value._values
        if isinstance(value, np.ndarray) and value.ndim:
            size = self._values.shape[-1]
            return np.broadcast_to(value, (size, size))[self._rows.start : self._rows.stop]
        return value


class _Surveyed:
    """Stands in for a rule's synapses."""

    def __init__(self, drives: Any, rows: range) -> None:
        self._drives = drives
        self._rows = rows

    def drive(self, x: object) -> Pointwise:
        if x is not FRAME:
            raise TypeError("only the input's drive is known")
        return Pointwise(self._drives(self._rows), self._rows)


def is_pointwise(rule: Any) -> bool:
    """Whether `mean_outputs` can speak for this onlooker. It loads no kernel of its own."""
    nothing = np.zeros((1, 1, rule.synapses.size), np.float32)
    return _outputs(rule, _Surveyed(lambda rows: nothing, range(1))) is not None


def mean_outputs(rule: Any, routes: Routes) -> np.ndarray | None:
    """Each node's mean output for each group of views, (groups, size, size), if the onlooker is pointwise."""
    synapses = rule.synapses
    size = synapses.size
    height = max(BAND // size, 1)
    means = np.empty((len(routes.shares), size**2), np.float32)
    for top in range(0, size, height):
        rows = range(top, min(top + height, size))
        outputs = _outputs(rule, _Surveyed(lambda rows: synapses.survey(routes, rows), rows))
        if outputs is None:
            return None
        band = outputs.reshape(routes.views, -1)
        kernels(KERNELS).blend(routes.shares, band, top * size, band.shape[1], means)
    if not kernels(KERNELS).is_finite(means):
        return None
    return means.reshape(-1, size, size)


def _outputs(rule: Any, synapses: _Surveyed) -> np.ndarray | None:
    twin = copy(rule)
    twin.synapses = synapses
    try:
        return np.ascontiguousarray(twin.respond(FRAME)._values, np.float32)
    except Exception:  # if it is a mistake of the rule's, real frames will meet it too, and report it
        return None
