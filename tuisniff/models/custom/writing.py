"""Writes a class out as the text of one file, with the imports, values, functions and parents that it uses.

Functions are copied from their source. Everything else is written as it now is in memory, so a value that a
loop or a later cell has set is the one that the text holds. A library is an installed package, which the
text can import; whatever else the class uses is the program's own, and is written out with it.

A mistake's line number is of that text. A class cannot be written out if it:

- was given to `exec` or, before Python 3.13, typed at the plain prompt, where Python keeps no text;
- changes something outside itself, as by appending to one of the program's lists, or calls `breakpoint`;
- uses an object other than a number, a text, an array, a collection of those, a function or a plain class;
- uses one of the program's modules as a whole, by `import helpers` and not `from helpers import distances`.
"""

import ast
import builtins
import inspect
import sys
from functools import cached_property
from math import isfinite
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from tuisniff.core.parameters import Parameter
from tuisniff.models.custom.files import MAX_BYTES
from tuisniff.models.custom.kinds import kind_of
from tuisniff.models.custom.parameters import RuleMeta, param
from tuisniff.models.custom.sources import (
    Source,
    Unwritable,
    changed_names,
    indented,
    outside_names,
    source_of,
)
from tuisniff.models.primitives.luck import Luck

MARGIN = "    "
# The attributes that Python and `RuleMeta` give a class.
AUTOMATIC = {"__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__static_attributes__"}
AUTOMATIC |= {"__annotations__", "__annotate_func__", "__annotations_cache__", "__slotnames__"}
AUTOMATIC |= {"NAME", "PARAMETERS", "script", "namespace"}


def write_out(rule: RuleMeta) -> str:
    """Return the text of a file that defines the class last, or raise `Unwritable`."""
    writer = Writer()
    writer.expression(rule, rule.__name__)
    if kind_of(writer.text()) != rule.KIND:  # as when a mixin comes first among its parents
        writer.imports.add(f"from tuisniff import {rule.KIND.base} as {rule.KIND.base}")
    return writer.text(rule.__doc__ or f"{rule.__name__}, as a program defined it.")


class Writer:
    """Gathers the statements of one file. Each comes after those that it needs."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.statements: list[str] = []
        self.bound: dict[str, object] = {}  # what each name in the file stands for

    def text(self, docstring: str = "") -> str:
        imports = sorted(self.imports, key=lambda line: ("__future__" not in line, line[0] == "f", line))
        heading = _docstring(docstring.strip().split("\n")[0]) + "\n\n" + "\n".join(imports)
        return "\n\n\n".join([heading, *self.statements]) + "\n"

    def bind(self, name: str, value: object) -> str:
        """Make `name` stand for `value` in the file, and return it."""
        if not self._is_new(name, value):
            return name
        if isinstance(value, ModuleType):
            self._import_module(name, value)
        elif home := _library_home(value):
            module, attribute = home
            self.imports.add(
                f"from {module} import {attribute}" + (f" as {name}" if name != attribute else "")
            )
        elif _defined_name(value) != name:
            self.statements.append(f"{name} = {self.expression(value, name)}")
        elif isinstance(value, type):
            self.statements.append(self._class(value))
        else:
            self.statements.append(indented(self._function(value), ""))
        return name

    def _is_new(self, name: str, value: object) -> bool:
        """Note what a name stands for, and return whether that is news."""
        if name not in self.bound:
            self.bound[name] = value
            return True
        if not _same(self.bound[name], value):
            raise Unwritable(f"it uses two different things called {name}; rename one")
        return False

    def expression(self, value: Any, name: str) -> str:
        """Return an expression for a value, and bind the names that it needs. `name` is for messages."""
        if home := _library_home(value):
            _, attribute = home
            return self.bind(attribute, value)
        if _defined_name(value) == "<lambda>":
            return self._function(value).text
        if defined_name := _defined_name(value):
            return self.bind(defined_name, value)
        if value is None or type(value) in (bool, int, str, bytes, range):
            return repr(value)
        if type(value) is slice:
            return "slice" + self._collection((value.start, value.stop, value.step), name)
        if type(value) is Luck and not value.neurons:  # a rule declares one, and is given another
            return self.expression(Luck, name) + "()"
        if type(value) is float:
            return repr(value) if isfinite(value) else f'float("{value}")'
        if type(value) is np.ndarray or isinstance(value, np.generic):
            return self._array(value, name)
        if type(value) is dict:
            pairs = [f"{self.expression(key, name)}: {self.expression(value[key], name)}" for key in value]
            return f"{{{', '.join(pairs)}}}"
        if type(value) in (list, tuple, set, frozenset):
            return self._collection(value, name)
        raise Unwritable(
            f"it uses {name}, which is or holds a {type(value).__name__}; "
            "only numbers, text, arrays, collections of those, functions and classes can be written"
        )

    def _collection(self, values: Any, name: str) -> str:
        items = [self.expression(value, name) for value in values]
        if isinstance(values, list):
            return f"[{', '.join(items)}]"
        if isinstance(values, tuple):
            return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
        return f"{type(values).__name__}([{', '.join(sorted(items))}])"

    def _array(self, array: Any, name: str) -> str:
        """Return an expression for an array, or for one of numpy's numbers."""
        if array.size > MAX_BYTES // 8:
            raise Unwritable(f"it uses {name}, which is too large an array; make it in reset")
        numpy = self.bind("np", np)
        made = f'{numpy}.array({self.expression(array.tolist(), name)}, "{array.dtype}")'
        if isinstance(array, np.generic):
            return f"{made}[()]"
        return made if array.size else f"{made}.reshape({array.shape})"

    def _import_module(self, name: str, module: ModuleType) -> None:
        if not _is_library(module.__name__):
            raise Unwritable(
                f"it uses your module {module.__name__}; write `from {module.__name__} import ...` instead"
            )
        self.imports.add(f"import {module.__name__}" + (f" as {name}" if name != module.__name__ else ""))

    def _class(self, cls: type) -> str:
        """Return the statement that defines one of the program's classes."""
        if type(cls) not in (type, RuleMeta):
            raise Unwritable(f"it uses {cls.__name__}, which is not a plain class")
        parents = [self.expression(parent, cls.__name__) for parent in cls.__bases__ if parent is not object]
        values = []
        methods = []
        for name, value in vars(cls).items():
            if name in AUTOMATIC:
                continue
            if _defined_name(value) == name and not isinstance(value, type):
                methods.append(indented(self._function(value), MARGIN))
            elif declared := _declared_by(cls, name):
                values.append(f"{MARGIN}{name} = {self._declaration(declared, value)}")
            else:
                values.append(f"{MARGIN}{name} = {self.expression(value, name)}")
        docstring = MARGIN + _docstring(cls.__doc__) if cls.__doc__ else ""
        body = "\n\n".join(filter(None, [docstring, "\n".join(values), *methods]))
        return f"class {cls.__name__}({', '.join(parents)}):\n{body or MARGIN + 'pass'}"

    def _declaration(self, parameter: Parameter, default: object) -> str:
        """Return the call of `param` that declares a parameter, with the default that its class now has."""
        arguments = [parameter.parse(default), parameter.help]
        if not isinstance(parameter.default, bool):
            arguments += [parameter.low, parameter.high, parameter.step]
        return self.bind("param", param) + self._collection(tuple(arguments), parameter.name)

    def _function(self, value: object) -> Source:
        """Return the source of one of the program's functions, and bind the names that it uses."""
        function = _function_in(value)
        assert function
        source = source_of(function)
        if (value is function) == bool(getattr(source.tree, "decorator_list", None)):
            raise Unwritable(f"{function.__name__} is wrapped, but not by a decorator with functools.wraps")
        if getattr(value, "fset", None):
            raise Unwritable(f"its property {function.__name__} has a setter")
        around = _surroundings(function)
        _check_heading(function, source, around)
        if function.__annotations__:  # they may name what only a type checker imports
            self.imports.add("from __future__ import annotations")
        changed = changed_names(source)
        for name in outside_names(source):
            if name in changed and not isinstance(around.get(name), ModuleType):
                raise Unwritable(f"it changes {name}, which is outside it; keep all state on self")
            self._bind_outside(name, around)
        self._import_submodules(source)
        return source

    def _bind_outside(self, name: str, around: dict[str, Any]) -> None:
        """Bind a name that a function takes from around it. One that has no value fails where it is used."""
        if name in ("breakpoint", "input") and name not in around:
            raise Unwritable(f"it calls {name}")
        if name in around and name != "__class__":
            self.bind(name, around[name])
        elif name in vars(builtins):
            self._is_new(name, vars(builtins)[name])  # so that no other module's name hides it

    def _import_submodules(self, source: Source) -> None:
        """Import the likes of `xml.dom`, which importing their package does not bring in."""
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Attribute) and (dotted := ast.unparse(node)) in sys.modules:
                package, _, _ = dotted.partition(".")
                if self.bound.get(package) is sys.modules[package]:
                    self.imports.add(f"import {dotted}")


def _docstring(text: str) -> str:
    is_plain = text.replace("\n", "").isprintable() and not {'"', "\\"} & set(text)
    return f'"""{text}"""' if is_plain else repr(text)


def _same(first: object, second: object) -> bool:
    """Whether two values are one object, or are equal numbers or texts."""
    return first is second or (isinstance(first, int | float | str) and repr(first) == repr(second))


def _declared_by(cls: type, name: str) -> Parameter | None:
    """Return the parameter of this name, if the class has one."""
    return next((parameter for parameter in getattr(cls, "PARAMETERS", ()) if parameter.name == name), None)


def _function_in(value: Any) -> FunctionType | None:
    """Return the function that a value is, or that it wraps, as a property or a decorated function does."""
    if isinstance(value, property):
        value = value.fget
    if isinstance(value, cached_property):
        value = value.func
    if callable(value) or isinstance(value, classmethod):
        value = inspect.unwrap(value)
    return value if isinstance(value, FunctionType) else None


def _defined_name(value: object) -> str:
    """Return the name that `class` or `def` gave a value, or "" if it is neither a class nor a function."""
    if isinstance(value, type):
        return value.__name__
    function = _function_in(value)
    return function.__code__.co_name if function else ""


def _surroundings(function: FunctionType) -> dict[str, Any]:
    """Return what each name outside a function now stands for."""
    names = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            names[name] = cell.cell_contents
        except ValueError:
            raise Unwritable(f"it uses {name}, which has no value yet") from None
    return names


def _check_heading(function: FunctionType, source: Source, around: dict[str, Any]) -> None:
    """Refuse a function whose defaults or decorators were made from values that may have changed since."""
    arguments = source.tree.args
    defaults = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
    held = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    doubtful = list(getattr(source.tree, "decorator_list", ()))
    for default, value in zip(defaults, held, strict=True):
        if not isinstance(default, ast.Name):
            doubtful.append(default)
        elif not _same((vars(builtins) | around).get(default.id), value):
            raise Unwritable(
                f"a default of {function.__name__} is from {default.id}, which has changed since"
            )
    for name in [node.id for part in doubtful for node in ast.walk(part) if isinstance(node, ast.Name)]:
        if name in around and not (isinstance(around[name], ModuleType) or callable(around[name])):
            raise Unwritable(f"a default or decorator of {function.__name__} is made from {name}")


def _is_library(module_name: str) -> bool:
    package, _, _ = module_name.partition(".")
    if package == "tuisniff":
        return True
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return package != "__main__" and (package in sys.stdlib_module_names or bool(is_installed))


def _library_home(value: Any) -> tuple[str, str] | None:
    """Return the library's module and the name by which to import a function or a class, if it is one's.

    The module is the outermost that has it, which is the one least likely to change.
    """
    name = getattr(value, "__name__", None) if callable(value) else None
    if not isinstance(name, str):
        return None
    if home := getattr(value, "__module__", None):
        parts = home.split(".")
        modules = [".".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    else:  # a ufunc may not say where it is from
        exporting = [
            key for key, module in list(sys.modules.items()) if name in getattr(module, "__dict__", {})
        ]
        modules = sorted(exporting, key=lambda module: (module.count("."), module))
    for module in filter(_is_library, modules):
        if getattr(sys.modules.get(module), name, None) is value:
            return module, name
    return None
