"""A line worked out for one unit: its own numbers put in the place of the names."""

import ast
from collections.abc import Callable
from copy import deepcopy

import numpy as np

from tuisniff.labkit.stepper.palette import figure
from tuisniff.models.custom.statements import dotted_name
from tuisniff.models.custom.tracing import RETURNED, RecordedLine

NumberOf = Callable[[str, np.ndarray], np.generic | None]  # the chosen unit's, in an array of that name
ELEMENTWISE = ("np.where", "np.clip", "np.round", "abs", "round")
ELEMENTWISE_METHODS = ("clip", "astype", "round", "copy")


def worked(line: RecordedLine, number_of: NumberOf) -> str:
    """Such as `0.3 * (1 - 0.2) = 0.24`, or nothing if the line has no one number for the unit."""
    node = line.statement.node
    if isinstance(node, ast.If | ast.While):
        expression = _Numbers(line, None, number_of).visit(deepcopy(node.test))
        is_new = ast.unparse(expression) != ast.unparse(node.test)
        return ast.unparse(expression) if is_new and not isinstance(expression, ast.Name) else ""

    if isinstance(node, ast.Return) and node.value:
        target: ast.expr = ast.Name(RETURNED)
        expression = node.value
    elif isinstance(node, ast.Assign):
        target = node.targets[0]
        expression = node.value
    elif isinstance(node, ast.AugAssign):
        target = node.target
        expression = ast.BinOp(node.target, node.op, node.value)
    else:
        return ""

    name = dotted_name(target)
    result = _known(target, line.after)
    if result is None:
        return ""
    shape = result.shape if result.ndim else None
    answer = number_of(name, result) if shape else result
    if answer is None or (shape and not name):
        return ""
    numbers = _Numbers(line, shape, number_of)
    text = ast.unparse(numbers.visit(deepcopy(expression)))
    return f"{text} = {figure(answer)}" if numbers.placed and text != figure(answer) else ""


def _known(node: ast.expr, seen: dict) -> np.ndarray | None:
    """The value of a name, or of one item of it, as in `wins[winner]`."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return np.asarray(node.value)
    if isinstance(node, ast.Subscript):
        array = _known(node.value, seen)
        index = _known(node.slice, seen)
        if array is None or index is None or array.ndim != 1 or index.ndim or index.dtype.kind not in "iu":
            return None
        return np.asarray(array[index]) if -len(array) <= index < len(array) else None
    value = seen.get(dotted_name(node))
    return value if isinstance(value, np.ndarray) else None


class _Numbers(ast.NodeTransformer):
    """An array gives way to the unit's number only where each unit's result comes from its own alone."""

    def __init__(self, line: RecordedLine, shape: tuple[int, ...] | None, number_of: NumberOf) -> None:
        self.placed = False
        self._seen = line.before
        self._shape = shape  # of the result, while the expression is elementwise
        self._number_of = number_of

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Lambda | ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.SetComp):
            return node  # its names are its own
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            number = self._number(node)
            if number is not None:
                self.placed = True
                text = figure(number)
                return ast.UnaryOp(ast.USub(), ast.Name(text[1:])) if text[0] == "-" else ast.Name(text)
        if isinstance(node, ast.Call) and _is_elementwise_method(node):
            assert isinstance(node.func, ast.Attribute)
            node.func.value = self.visit(node.func.value)  # type: ignore[assignment]
            node.args = [self.visit(argument) for argument in node.args]  # type: ignore[misc]
            return node

        shape = self._shape
        if not _is_elementwise(node):
            self._shape = None
        self.generic_visit(node)
        self._shape = shape
        return node

    def _number(self, node: ast.expr) -> np.ndarray | np.generic | None:
        value = _known(node, self._seen)
        if value is None or not value.ndim:
            return value
        if self._shape is None or value.ndim != len(self._shape):
            return None
        return self._number_of(dotted_name(node), value)


def _is_elementwise(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.MatMult)
    if isinstance(node, ast.Call):
        name = dotted_name(node.func)
        function = getattr(np, name.removeprefix("np."), None) if name.startswith("np.") else None
        return name in ELEMENTWISE or (isinstance(function, np.ufunc) and function.signature is None)
    return isinstance(node, ast.UnaryOp | ast.Compare | ast.IfExp)


def _is_elementwise_method(call: ast.Call) -> bool:
    """As in `(a - b).clip(0, 1)`. A bare number before the dot would read badly."""
    method = call.func
    return (
        isinstance(method, ast.Attribute) and method.attr in ELEMENTWISE_METHODS and not dotted_name(method)
    )
