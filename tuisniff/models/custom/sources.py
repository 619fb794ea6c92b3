"""Finds the source of a function that a script, a notebook or `python -c` defined, and reads it."""

import ast
import dis
import inspect
import symtable
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import NamedTuple

Definition = ast.FunctionDef | ast.Lambda

# The methods by which a list, a dictionary, a set or an array is changed in place.
CHANGING = {"append", "extend", "insert", "pop", "remove", "clear", "update", "add", "setdefault", "fill"}
# The instructions whose arguments are names, constants and operators. The rest depend on what surrounds them.
TELLING = {*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hascompare, dis.opmap["BINARY_OP"]}


class Unwritable(Exception):
    """Says why some code cannot be written out as text that stands on its own."""


class Source(NamedTuple):
    """The text of one function, with its decorators, and that text parsed."""

    text: str
    tree: Definition


def source_of(function: FunctionType) -> Source:
    """Return a function's source, indented as it was written."""
    code = function.__code__
    whole = _text_of_file(function)
    if not whole:
        raise Unwritable(
            "Python keeps no text of what is typed at its prompt or given to exec; "
            "define it in a file, a notebook or IPython"
        )
    definitions, compiled = _parsed(whole)
    if not any(_outline(other) == _outline(code) for other in compiled if other.co_name == code.co_name):
        raise Unwritable(f"the text of {code.co_name} is not the code that was loaded; load it again")
    found = [tree for tree in definitions if _start_of(tree) == (code.co_name, code.co_firstlineno)]
    if len(found) != 1:
        raise Unwritable(f"the text of {code.co_name} cannot be singled out; give it a `def` of its own")
    [tree] = found
    if isinstance(tree, ast.Lambda):
        return Source(ast.unparse(tree), tree)
    lines = whole.split("\n")[code.co_firstlineno - 1 : tree.end_lineno]
    return Source("\n".join(lines), tree)


def indented(source: Source, margin: str) -> str:
    """Return a `def` at another margin, with its comments, and with its strings left as they are."""
    lines = source.text.split("\n")
    old_margin = lines[0].removesuffix(lines[0].lstrip())
    _, first = _start_of(source.tree)
    within_strings: set[int] = set()
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Constant | ast.JoinedStr):
            within_strings.update(range(node.lineno + 1, (node.end_lineno or 0) + 1))
    for index, line in enumerate(lines):
        if line.strip() and first + index not in within_strings:
            lines[index] = margin + line.removeprefix(old_margin)
    return "\n".join(lines)


def outside_names(source: Source) -> list[str]:
    """Return the names that a function takes from around it."""
    try:
        module = symtable.symtable(
            f"from __future__ import annotations\n{ast.unparse(source.tree)}", "", "exec"
        )
    except SyntaxError:  # on its own, only a `nonlocal` can fail
        raise Unwritable("it changes a variable that is outside it; keep all state on self") from None
    return list(dict.fromkeys(_global_names(module)))


def changed_names(source: Source) -> set[str]:
    """Return the names, its own too, whose values a function is seen to change."""
    names = {_changed_by(node) for node in ast.walk(source.tree)}
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Global):
            names.update(node.names)
    return names


def _changed_by(node: ast.AST) -> str:
    """Return the name whose value a node changes, as `log.append(x)` and `counts[0] += 1` do, or else ""."""
    is_assigned = isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
    # A call whose result is thrown away is made for its effect, unlike that of `np.append`.
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        node = node.value.func
        is_assigned = isinstance(node, ast.Attribute) and node.attr in CHANGING
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if is_assigned and isinstance(node, ast.Name) else ""


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_declared_global() or (symbol.is_global() and symbol.is_referenced()):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _global_names(child)


def _text_of_file(function: FunctionType) -> str:
    """Return the text of the file, cell or command that defined a function, or "" if it is not known."""
    filename = function.__code__.co_filename
    if filename == "<string>" and sys.argv[:1] == ["-c"]:
        return sys.orig_argv[-len(sys.argv)]
    try:
        lines, _ = inspect.findsource(function.__code__)
    except OSError:
        return ""
    return "".join(lines)


@lru_cache(maxsize=8)
def _parsed(text: str) -> tuple[list[Definition], list[CodeType]]:
    """Return every function in a text, both as a tree and compiled. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they were given when it was first compiled
            tree = ast.parse(text)
            module = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError:  # the file has been edited since
        return [], []
    return [node for node in ast.walk(tree) if isinstance(node, Definition)], list(_code_within(module))


def _code_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _code_within(constant)


def _outline(code: CodeType) -> list[object]:
    """Return what tells one version of a function from another, however its file was compiled."""
    outline: list[object] = [code.co_firstlineno]
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            outline.append(_outline(instruction.argval))
        elif instruction.opcode in TELLING:
            outline.append(instruction.argval)
    return outline


def _start_of(tree: Definition) -> tuple[str, int]:
    """Return the name and the first line that a definition's code has."""
    if isinstance(tree, ast.Lambda):
        return "<lambda>", tree.lineno
    return tree.name, tree.decorator_list[0].lineno if tree.decorator_list else tree.lineno
