"""Counts how much of a program has been changed, in statements, so that semicolons gain nothing."""

import ast
from collections.abc import Iterator
from copy import copy
from difflib import SequenceMatcher

BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")  # the fields of a node that hold statements


def statements_changed(before: str, after: str) -> int:
    """Count the statements that were added, deleted or replaced. Comments and docstrings are free."""
    old, new = (list(_statements_in(ast.parse(text))) for text in (before, after))
    count = 0
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            count += max(old_end - old_start, new_end - new_start)
    return count


def _statements_in(node: ast.AST) -> Iterator[str]:
    """Yield a description of each statement within a node, in order. Its indentation is left out."""
    for block in BLOCKS:
        for statement in getattr(node, block, []):
            yield from _own_parts(statement)
            yield from _statements_in(statement)


def _own_parts(statement: ast.AST) -> list[str]:
    """Describe a statement without the blocks under it. `a, b = x, y` is two, and a docstring is none."""
    match statement:
        case ast.Expr(ast.Constant(str())):
            return []
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return [
                ast.dump(ast.Assign([target], value)) for target, value in zip(targets, values, strict=True)
            ]
    header = copy(statement)
    for block in BLOCKS:
        if hasattr(header, block):
            setattr(header, block, [])
    return [ast.dump(header)]
