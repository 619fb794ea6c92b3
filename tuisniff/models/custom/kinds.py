"""The kinds of file that hold a learning rule, and the lab that each belongs to.

A lab is one of the program's experiments, with its own learner: the bank, the sheet, the error map and so on.
A rule says how that learner learns. A model is a whole learner of the user's own.
"""

import re
from typing import NamedTuple


class Kind(NamedTuple):
    """One kind of rule file."""

    base: str  # the class that such a file extends
    noun: str  # what messages call one
    lab: str  # the name of the lab that runs it
    default: str  # the file that its lab opens with
    built_in: tuple[str, ...] = ()  # the files that are part of the release, and so are never saved
    parameter: str = "rule"  # the lab's parameter that chooses the file
    other_bases: tuple[str, ...] = ()  # any other classes that such a file may extend


# Each gives its base class, noun, lab, default file and built-in files, in that order.
BANK = Kind("Rule", "rule of the bank", "bank", "classic", ("classic", "lasting"))
SHEET = Kind("SheetRule", "rule of the sheet", "sheet", "rivalry", ("rivalry",))
POOLING = Kind(
    "PoolingRule",
    "pooling rule",
    "pooling",
    "union",
    ("none", "hold", "segments", "union", "forks", "lexicon"),
)
MEMORY = Kind("Memory", "memory", "pooling", "htm", ("htm", "contexts", "ngram", "echo"), parameter="memory")
ERROR_MAP = Kind("ErrorMapRule", "rule of the error map", "anomaly", "errormap", ("errormap",))
LAYERS = Kind(
    "LayersRule",
    "rule of the layers",
    "layers",
    "completion",
    ("completion", "emulation"),
    other_bases=("RingRule",),
)
FEATURES = Kind("FeatureRule", "rule of the features", "features", "hierarchy", ("hierarchy",))
MODEL = Kind("Model", "model", "model", "hopfield", parameter="model", other_bases=("Classifier",))

KINDS = (BANK, SHEET, POOLING, MEMORY, ERROR_MAP, LAYERS, FEATURES, MODEL)
BUILT_IN = {name: kind for kind in KINDS for name in kind.built_in}  # the kind of each built-in file
CHOOSERS = {kind.parameter for kind in KINDS}  # the parameters whose value is a file


def kind_of(text: str) -> Kind:
    """Return a file's kind from its text alone, since listing a file must not run it.

    The kind is that of the base class which the file extends, or imports under another name, or else `BANK`.
    """
    for kind in KINDS:
        bases = "|".join([kind.base, *kind.other_bases])
        extends = rf"^class \w+\s*\(\s*(\w+\.)?({bases})\b"
        renames = rf"^from tuisniff .*\b({bases}) as "
        if kind != BANK and re.search(f"{extends}|{renames}", text, re.MULTILINE):
            return kind
    return BANK
