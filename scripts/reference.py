"""Write the pages that list every key, parameter and fact: `python -m scripts.reference`."""

import os
from inspect import getdoc, signature
from itertools import groupby
from pathlib import Path

from tuisniff.labs import LABS
from tuisniff.sessions.setup import Setup
from tuisniff.ui.actions import keymap
from tuisniff.ui.dialogs.help import ORDER

DOCS = Path(__file__).parent.parent / "docs" / "reference"
COLUMNS = ["Key", "Action", "Name, for [remapping](terminals.md#the-config-file)"]
ACTIONS = keymap({}).shared

KEYS = """# Keys

`?` lists these on the screen, and `:` or Ctrl+P searches them. Ctrl+C quits from anywhere. Keys act in
the order that they were typed, even while a lab is warming up. While the drawing pad or the tuning pane is
open, its keys come first and the rest still work.

With a mouse, click a tab, a key hint, a pattern or a neuron; drag on the drawing pad or the timeline; and
scroll any pane with the wheel.
"""
PARAMETERS = """# Parameters

Change these live with `t`, at the start with `--set NAME=VALUE`, or, for a learner's own, as keyword
arguments in Python. One marked ↺ changes the shape of what is learned, so the lab starts afresh; `z` undoes
that. The upper limit of `use_first` follows the data.
"""
FACTS = """# Facts and verbs

What a [mission](missions.md) can ask about each lab, and tell it to do. A lab's measures, which its own page
defines, and its numeric parameters are facts too.
"""


def call(name, function):
    """How a fact or a verb is called, without the lab that it is called on."""
    return f"`{name}({', '.join(list(signature(function).parameters)[1:])})`"


def key_row(action):
    parts = [a for a in ACTIONS.values() if not a.label and a.name.startswith(action.name.split("_")[0])]
    names = [a.name for a in [action, *(parts if len(action.shown_key) > 1 and action.shown else [])]]
    drawing = " while drawing" * (action.name not in ACTIONS and action.tool is not None)
    return [f"`{action.shown_key}`{drawing}", action.label, ", ".join(f"`{name}`" for name in names)]


def table(heading, columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return f"\n## {heading}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def pages():
    keys, parameters, facts = KEYS, PARAMETERS, FACTS
    listed = sorted((a for a in ACTIONS.values() if a.label), key=lambda action: ORDER.index(action.group))
    for group, actions in groupby(listed, lambda action: action.group):
        keys += table(group, COLUMNS, map(key_row, actions))
    for entry in LABS.values():
        lab = Setup.of(entry.name).build()
        if lab.EXTRAS:
            keys += table(f"In the {entry.name} lab", COLUMNS, map(key_row, keymap({}).own(entry)))
        rows = [
            [
                f"`{p.name}`" + " ↺" * p.rebuilds,
                p.show(lab.settings[p.name]),
                p.allowed.removeprefix("a number from ").replace("a whole number from", "whole,"),
                p.help + f" ({', '.join(p.rules)})" * bool(p.rules),
            ]
            for p in lab.parameters
        ]
        parameters += table(entry.name, ["Name", "Default", "Range", "Meaning"], rows)
        rows = [[call(*fact), getdoc(fact[1]).split("\n")[0]] for fact in entry.own_facts.items()]
        verbs = [call(*member) for member in sorted(lab.verbs().items())]
        facts += table(entry.name, ["Fact", "Meaning"], rows)
        facts += f"\nMeasures: `{'`, `'.join(lab.MEASURES)}`.\n\nVerbs: {', '.join(verbs)}.\n"
    return {DOCS / "facts.md": facts, DOCS / "keys.md": keys, DOCS / "parameters.md": parameters}


if __name__ == "__main__":
    os.environ["TUISNIFF_HOME"] = os.devnull  # or the user's own rules would be listed
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
