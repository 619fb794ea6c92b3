"""Reading a user's code for calls that would make a replay differ.

Rewinding a run replays its steps, so a learning rule must do the same each time. A `Script` is the text of a
rule's file.
"""

import ast
import os
import random
import time
from typing import Any

import numpy as np

from tuisniff.models.custom.files import Script

CLOCKS = (time.time, time.time_ns, time.perf_counter, time.monotonic, os.urandom)
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def unrepeatable_call(script: Script) -> tuple[int, str] | None:
    """Return the line and name of a call whose result is not the same each time, or None if none is seen.

    It looks for a clock, a random generator made with no seed, and a function that draws from a global one.
    """
    tree = ast.parse(script.text)
    namespace = script.load().namespace  # the file's globals, once it has run
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    in_functions = {node for function in functions for node in ast.walk(function)}
    arguments = {argument.arg for function in functions for argument in function.args.args}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call):
            continue
        name = ast.unparse(node.func)
        if name.split(".")[0] in arguments:  # such as `rng`, which is not the global of that name
            continue
        called = _look_up(name, namespace)
        makes_unseeded = called in (np.random.default_rng, *GENERATORS) and not (node.args or node.keywords)
        draws_from_global = node in in_functions and isinstance(getattr(called, "__self__", None), GENERATORS)
        if makes_unseeded or draws_from_global or called in CLOCKS:
            return node.lineno, name
    return None


def _look_up(dotted_name: str, namespace: dict[str, Any]) -> Any:
    """Return what a name such as `np.random.rand` means among a file's globals, or None."""
    first, *attributes = dotted_name.split(".")
    value = namespace.get(first)
    for attribute in attributes:
        value = getattr(value, attribute, None)
    return value
