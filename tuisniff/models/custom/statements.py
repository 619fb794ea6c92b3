"""The statements of a rule's file: where each lies, its comment, and the names that it reads and sets.

A rule is a Python file that says how a learner learns. The screen that steps through one line by line uses
this. The heading of a statement that has a body is the part before it, such as `for x in xs:`.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from tuisniff.models.custom.listing import LINE_BREAK

BODY_NODES = (ast.stmt, ast.excepthandler, ast.match_case)  # the children that are no part of a heading


@dataclass(frozen=True, eq=False)
class Statement:
    """One statement or, if it has a body as a loop does, only its heading. Lines count from 1."""

    node: ast.stmt
    top: int  # where the comment above it begins, or `first` if it has none
    first: int
    last: int
    reads: tuple[str, ...]  # such as `x` and `self.synapses.weights`
    sets: tuple[str, ...]

    @property
    def is_loop(self) -> bool:
        return isinstance(self.node, ast.For | ast.While)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef)

    @property
    def is_bare_return(self) -> bool:
        """Whether it only hands back what has been made already, and has no comment."""
        if not isinstance(self.node, ast.Return) or self.top < self.first:
            return False
        value = self.node.value
        if value is None:
            return True
        items = getattr(value, "elts", [value])  # those of a tuple or a list
        return all(dotted_name(item) for item in items)

    def governs(self, line: int) -> bool:
        """Whether a line is in its body. That of an `else` is not."""
        body = getattr(self.node, "body", None)
        return bool(body and body[0].lineno <= line <= body[-1].end_lineno)


def statements_by_line(text: str) -> dict[int, Statement]:
    """Return the statement that each line belongs to. Of two on one line, it is the outer or the first."""
    lines = LINE_BREAK.split(text)
    found: dict[int, Statement] = {}
    for node in ast.walk(ast.parse(text)):  # the outer ones come first
        if isinstance(node, ast.stmt):
            statement = _describe(node, lines)
            for line in range(statement.first, statement.last + 1):
                found.setdefault(line, statement)
    return found


def dotted_name(node: ast.AST) -> str:
    """Return a name such as `self.rate`, or "" if the expression is not just a name."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and (owner := dotted_name(node.value)):
        return f"{owner}.{node.attr}"
    return ""


def _describe(node: ast.stmt, lines: list[str]) -> Statement:
    """Return the `Statement` of a node. `lines` are those of its file."""
    decorators = getattr(node, "decorator_list", [])
    first = min(part.lineno for part in [node, *decorators])
    heading = [part for part in ast.iter_child_nodes(node) if not isinstance(part, BODY_NODES)]
    last = node.end_lineno or first
    if hasattr(node, "body") or isinstance(node, ast.Match):
        heading_ends = [getattr(inner, "end_lineno", first) for part in heading for inner in ast.walk(part)]
        last = max([node.lineno, *heading_ends])

    top = first
    while top > 1 and lines[top - 2].lstrip().startswith("#"):  # the line above is a comment
        top -= 1

    reads = [name for part in heading for name in _names_read(part)]
    sets = [name for part in heading for name in _names_set(part)]
    if isinstance(node, ast.AugAssign):
        reads = sets + reads
    return Statement(node, top, first, last, tuple(dict.fromkeys(reads)), tuple(dict.fromkeys(sets)))


def _names_read(node: ast.AST) -> Iterator[str]:
    """Yield each whole dotted name that an expression reads."""
    if name := dotted_name(node):
        if isinstance(getattr(node, "ctx", None), ast.Load):
            yield name
        return
    for child in ast.iter_child_nodes(node):
        yield from _names_read(child)


def _names_set(node: ast.AST) -> Iterator[str]:
    """Yield each argument, and each name that is assigned to. Of `x[i] = 0`, that is `x`."""
    for part in ast.walk(node):
        if isinstance(part, ast.arg):
            yield part.arg
        elif isinstance(getattr(part, "ctx", None), ast.Store):
            target = part
            while isinstance(target, ast.Subscript):
                target = target.value
            if name := dotted_name(target):
                yield name
