"""Works a line out for one unit, by putting that unit's own numbers in the place of the names.

The line belongs to a learning rule whose code the user is stepping through, and a unit is one of the
learner's neurons, nodes or columns. A `RecordedLine` holds the variables by name, `before` and `after` it
ran, with a single number as an array of no axes. A returned value is under the name `RETURNED`. `figure`
formats a number, and `dotted_name` gives a node's name, such as "self.rate", or else "".
"""

import ast
from collections.abc import Callable
from copy import deepcopy

import numpy as np

from tuisniff.labkit.stepper.palette import figure
from tuisniff.models.custom.statements import dotted_name
from tuisniff.models.custom.tracing import RETURNED, RecordedLine

NumberOf = Callable[[str, np.ndarray], np.generic | None]  # finds the unit's number in a named array
ELEMENTWISE = ("np.where", "np.clip", "np.round", "abs", "round")
ELEMENTWISE_METHODS = ("clip", "astype", "round", "copy")


def worked(line: RecordedLine, number_of: NumberOf) -> str:
    """Return a line in numbers, such as `0.3 * (1 - 0.2) = 0.24`, or nothing if the unit has none."""
    node = line.statement.node
    if isinstance(node, ast.If | ast.While):
        return _worked_condition(line, node.test, number_of)
    if isinstance(node, ast.Return) and node.value:
        return _worked_assignment(line, ast.Name(RETURNED), node.value, number_of)
    if isinstance(node, ast.Assign):
        return _worked_assignment(line, node.targets[0], node.value, number_of)
    if isinstance(node, ast.AugAssign):
        return _worked_assignment(line, node.target, ast.BinOp(node.target, node.op, node.value), number_of)
    return ""


def _worked_condition(line: RecordedLine, condition: ast.expr, number_of: NumberOf) -> str:
    """Return a condition in numbers, unless that is no different or leaves only one bare value."""
    in_numbers = _NumberSubstituter(line, None, number_of).visit(deepcopy(condition))
    text = ast.unparse(in_numbers)
    if text == ast.unparse(condition) or isinstance(in_numbers, ast.Name):
        return ""
    return text


def _worked_assignment(
    line: RecordedLine, target: ast.expr, expression: ast.expr, number_of: NumberOf
) -> str:
    """Return `expression` in numbers, and then the number that `target` was given."""
    result = _recorded_value(target, line.after)
    if result is None:
        return ""
    answer: np.ndarray | np.generic | None = result
    if result.ndim:
        name = dotted_name(target)
        answer = number_of(name, result) if name else None
    if answer is None:
        return ""
    substituter = _NumberSubstituter(line, result.shape if result.ndim else None, number_of)
    text = ast.unparse(substituter.visit(deepcopy(expression)))
    if not substituter.placed or text == figure(answer):
        return ""
    return f"{text} = {figure(answer)}"


def _recorded_value(node: ast.expr, seen: dict) -> np.ndarray | None:
    """Return the value of an integer, of a name in `seen`, or of one item of it, as in `wins[winner]`."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return np.asarray(node.value)
    if isinstance(node, ast.Subscript):
        array = _recorded_value(node.value, seen)
        index = _recorded_value(node.slice, seen)
        if array is None or index is None:
            return None
        is_one_item = array.ndim == 1 and index.ndim == 0 and index.dtype.kind in "iu"
        if is_one_item and -len(array) <= index < len(array):
            return np.asarray(array[index])
        return None
    value = seen.get(dotted_name(node))
    return value if isinstance(value, np.ndarray) else None


class _NumberSubstituter(ast.NodeTransformer):
    """Replaces the names in an expression with their numbers.

    An array gives way to the unit's number only where each unit's result comes from its own alone.
    """

    def __init__(self, line: RecordedLine, shape: tuple[int, ...] | None, number_of: NumberOf) -> None:
        self.placed = False  # whether any name has been replaced
        self._seen = line.before
        self._shape = shape  # of the result, while the expression is elementwise
        self._number_of = number_of

    def visit(self, node: ast.AST) -> ast.AST:
        """Return a node with its names replaced. Below an operation that is not elementwise, arrays stay."""
        if isinstance(node, ast.Lambda | ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.SetComp):
            return node  # its names are its own
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            number = self._number(node)
            if number is not None:
                self.placed = True
                return _figure_node(figure(number))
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
        """Return the number to put in a name's place, if there is one."""
        value = _recorded_value(node, self._seen)
        if value is None or not value.ndim:
            return value
        if self._shape is None or value.ndim != len(self._shape):
            return None
        return self._number_of(dotted_name(node), value)


def _figure_node(text: str) -> ast.expr:
    """Return a node that is written as `text`. A minus is an operator, so that it is bracketed if need be."""
    if text.startswith("-"):
        return ast.UnaryOp(ast.USub(), ast.Name(text[1:]))
    return ast.Name(text)


def _is_elementwise(node: ast.AST) -> bool:
    """Return whether an operation works on each element of its arrays apart from the others."""
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.MatMult)
    if isinstance(node, ast.Call):
        name = dotted_name(node.func)
        function = getattr(np, name.removeprefix("np."), None) if name.startswith("np.") else None
        return name in ELEMENTWISE or (isinstance(function, np.ufunc) and function.signature is None)
    return isinstance(node, ast.UnaryOp | ast.Compare | ast.IfExp)


def _is_elementwise_method(call: ast.Call) -> bool:
    """Return whether a call is like `(a - b).clip(0, 1)`: elementwise, and not on a bare name.

    A bare name would become a number before the dot, which reads badly.
    """
    method = call.func
    return (
        isinstance(method, ast.Attribute) and method.attr in ELEMENTWISE_METHODS and not dotted_name(method)
    )
