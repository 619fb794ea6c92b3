"""Reading a user's code for calls that would make a replay differ."""

import ast
import os
import random
import time
from functools import reduce

import numpy as np

from tuisniff.models.custom.files import Script

CLOCKS = (time.time, time.time_ns, time.perf_counter, time.monotonic, os.urandom)
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def unrepeatable_call(script: Script) -> tuple[int, str] | None:
    """The line and name of a call whose result is not the same each time, if one is plain to see."""
    tree = ast.parse(script.text)
    names = script.load().namespace
    methods = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    stepping = {inner for method in methods for inner in ast.walk(method)}
    own = {argument.arg for method in methods for argument in method.args.args}  # such as `rng`
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            first, *rest = (name := ast.unparse(node.func)).split(".")
            called = reduce(lambda owner, part: getattr(owner, part, None), rest, names.get(first))
            unseeded = called in (np.random.default_rng, *GENERATORS) and not (node.args or node.keywords)
            shared = node in stepping and isinstance(getattr(called, "__self__", None), GENERATORS)
            if first not in own and (unseeded or shared or called in CLOCKS):
                return node.lineno, name
    return None
